//go:build interop

package interop

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	wt "tap-workday-raas/tap/workdaytest"
)

// TestHistoryInSQL loads the page's own config, and runs its own queries.
func TestHistoryInSQL(t *testing.T) {
	d := newShell(t, "meltanolabs-target-postgres")
	d.usePostgres()
	d.writeJSON("target.json", object{"sqlalchemy_url": "postgresql+psycopg://", "default_target_schema": "public"})
	past := wt.Company{Seed: 1, Workers: 150, To: wednesday.AddDate(0, 0, -5)}.Past()
	tenant, err := wt.Start(past)
	check(t, err)
	t.Cleanup(tenant.Close)
	tenant.SetClock(wednesday)

	report := gjson.Parse(d.blocks("docs/history.md", "", "json")[0]).Value().(object)
	report["report_url"] = tenant.ReportURL(past.Name)
	d.writeJSON("config.json", object{"username": wt.Username, "password": wt.Password, "reports": []object{report}})
	queries := d.blocks("docs/history.md", "Headcount and attrition in SQL", "sql")
	syncAndCompare := func() (headcount, attrition string) {
		t.Helper()
		d.sh(`"$CHECKOUT/docs/examples/sync.sh" . target-postgres --config target.json`)
		headcount, attrition = monthlyTruth(t, tenant)
		d.inPostgres(queries[0], headcount)
		d.inPostgres(queries[1], attrition)
		return headcount, attrition
	}
	headcount, attrition := syncAndCompare()

	t.Log("a month ends")
	tenant.SetClock(wednesday.AddDate(0, 0, 22))
	tenant.ResetLog()
	syncAndCompare()
	d.equal("requests", fmt.Sprint(len(tenant.Requests(wt.Data, ""))), "1")

	t.Log("a whole read picks up a corrected cost center, and the rescinded hire of a leaver")
	rows := workersAsOf(t, tenant, wednesday)
	stayer := rows.Get(`#(Hire_Date<"2021")#|#(Active=="1").Employee_ID`).Str
	leaver := rows.Get(`#(Termination_Date>"2023").Employee_ID`).Str
	entered := tenant.Now()
	tenant.Edit(past.Name, func(r *wt.Report) {
		for _, change := range r.Timeline.ChangesTo(stayer) {
			r.Timeline.Correct(change, entered, wt.Row{"Cost_Center_ID": "CC999"})
		}
		for _, change := range r.Timeline.ChangesTo(leaver) {
			r.Timeline.Rescind(change, entered)
		}
	})
	tenant.SetClock(wednesday.AddDate(0, 0, 35))
	corrected, rescinded := syncAndCompare()
	if strings.Contains(headcount, "CC999") || !strings.Contains(corrected, "2022-01-31|CC999|1") || strings.HasPrefix(rescinded, attrition) {
		t.Error("the correction and the rescind did not change the past")
	}
	d.inPostgres(`select count(*) from workers_monthly where _sdc_deleted_at is null and "Employee_ID" = '`+leaver+`'`, "0")
}

func workersAsOf(t *testing.T, tenant *wt.Tenant, date time.Time) gjson.Result {
	var body strings.Builder
	check(t, tenant.Render(&body, wt.WorkersAsOf, "Effective_as_of_Date="+date.Format(time.DateOnly)))
	return gjson.Get(body.String(), "Report_Entry")
}

// monthlyTruth works out what the two queries must print from the workers' hire and termination
// dates as they are today. Only the cost centers come from the report as of each month's end.
func monthlyTruth(t *testing.T, tenant *wt.Tenant) (headcount, attrition string) {
	today := workersAsOf(t, tenant, tenant.Now()).Array()
	var atStart int64
	for next := time.Date(2022, time.February, 1, 0, 0, 0, 0, time.UTC); next.Before(tenant.Now()); next = next.AddDate(0, 1, 0) {
		last := next.AddDate(0, 0, -1)
		then, day, after := workersAsOf(t, tenant, last), last.Format(time.DateOnly), next.Format(time.DateOnly)
		var employed, leavers int64
		byCostCenter := map[string]int{}
		for _, worker := range today {
			left := worker.Get("Termination_Date").Str
			if strings.HasPrefix(left, last.Format("2006-01")) {
				leavers++
			}
			if worker.Get("Hire_Date").Str < after && (left == "" || left >= after) {
				employed++
				byCostCenter[then.Get(`#(Employee_ID=="`+worker.Get("Employee_ID").Str+`").Cost_Center_ID`).Str]++
			}
		}
		for _, costCenter := range slices.Sorted(maps.Keys(byCostCenter)) {
			headcount += fmt.Sprintf("%s|%s|%d\n", day, costCenter, byCostCenter[costCenter])
		}
		var percent string
		if atStart > 0 {
			percent = big.NewRat(100*leavers, atStart).FloatString(2)
		}
		attrition += fmt.Sprintf("%s|%d|%s\n", day, leavers, percent)
		atStart = employed
	}
	return headcount, attrition
}
