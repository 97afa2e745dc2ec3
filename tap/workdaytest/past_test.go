package workdaytest

import (
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

func TestACompanysPastLeadsUpToItsWorkers(t *testing.T) {
	company := Company{Seed: 1, Workers: 300, To: time.Date(2026, time.June, 10, 0, 0, 0, 0, time.UTC)}
	tenant := New(append(company.Reports(), company.Past())...)
	tenant.SetClock(company.To.Add(2 * day))
	rows := func(report, query string) map[string]gjson.Result {
		var body strings.Builder
		if err := tenant.Render(&body, report, query); err != nil {
			t.Fatal(err)
		}
		byID := map[string]gjson.Result{}
		for _, row := range gjson.Get(body.String(), "Report_Entry").Array() {
			byID[row.Get("Employee_ID").Str] = row
		}
		return byID
	}

	today, then := rows(WorkersAsOf, ""), rows(WorkersAsOf, "Effective_as_of_Date=2023-06-10")
	seen := map[string]int{}
	for id, worker := range rows(Workers, "") {
		const cells = "[Last_Name,Hire_Date,Active,Termination_Date,Base_Pay,"
		if got, want := today[id].Get(cells+"Cost_Center_ID]").Raw, worker.Get(cells+"Cost_Center_-_ID]").Raw; got != want {
			t.Errorf("%s is %s today, but %s in Workers", id, got, want)
		}
		was, employed := then[id]
		for change, happened := range map[string]bool{
			"hire":     !employed,
			"transfer": employed && was.Get("Cost_Center_ID").Str != today[id].Get("Cost_Center_ID").Str,
			"raise":    employed && was.Get("Base_Pay").Float() < today[id].Get("Base_Pay").Float(),
			"leaver":   was.Get("Active").Bool() && !today[id].Get("Active").Bool(),
		} {
			if happened {
				seen[change]++
			}
		}
	}
	if min(seen["hire"], seen["transfer"], seen["raise"], seen["leaver"]) < 5 {
		t.Errorf("three years had too few changes: %v", seen)
	}
	if name := rows(WorkersAsOf, "Entry_Date=2026-06-01")["0000001"].Get("Last_Name").Str; name != "Unknown" {
		t.Errorf("before the correction, the first worker's name was %s", name)
	}
}
