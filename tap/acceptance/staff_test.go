package acceptance

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"tap-workday-raas/tap"
	sim "tap-workday-raas/tap/workdaytest"
)

const (
	staffSize   = 120
	staffMonths = 14 // from January 2025, which is before the first hire, to February 2026
)

// staff is an effective-dated report that is read with history: month.
type staff struct {
	*pipeline
	tenant *sim.Tenant
	report object
	hires  []sim.ChangeID
}

// noonOn is a moment of a day in the tenant's zone.
func noonOn(date string) time.Time {
	t, _ := time.ParseInLocation(time.DateOnly, date, sim.Pacific())
	return t.Add(12 * time.Hour)
}

func staffID(i int) string { return fmt.Sprintf("E%03d", i) }

func newStaff(p *pipeline) *staff {
	s := &staff{pipeline: p}
	report := sim.Report{
		Name:     "Staff",
		Columns:  []sim.Column{{Name: "ID"}, {Name: "Team"}, {Name: "Pay", Type: sim.Decimal}},
		Prompts:  []sim.Prompt{{Name: "As_Of", Type: sim.Date, Filter: sim.EffectiveAsOf}, sim.Instances("Team", "Team")},
		Timeline: sim.Timeline{Key: "ID"},
	}
	enter := func(on time.Time, cells sim.Row) sim.ChangeID {
		return report.Timeline.Enter(sim.Change{Entered: on, Effective: on, Cells: cells})
	}
	for i := range staffSize {
		s.hires = append(s.hires, enter(noonOn("2025-02-10"), sim.Row{"ID": staffID(i), "Team": fmt.Sprint("team", i%2), "Pay": 5000 + i}))
		enter(noonOn("2025-03-01").AddDate(0, 0, 3*i), sim.Row{"ID": staffID(i), "Team": fmt.Sprint("team", i%3)})
	}
	s.tenant = p.serve(report, sim.Control("Staff_Control", report, "Pay"), sim.Report{
		Name: "Teams", Columns: []sim.Column{{Name: "Team"}}, Rows: []sim.Row{{"Team": "team0"}, {"Team": "team1"}, {"Team": "team2"}},
	})
	s.on("2026-03-10")
	s.report = object{"report_url": s.tenant.ReportURL("Staff"), "key_properties": "ID", "end_prompt": "As_Of", "history": "month", "start_date": "2025-01-01"}
	p.reads(s.report)
	p.config["retry_for"] = "0"
	return s
}

func withStaff(t *testing.T, test func(t *testing.T, s *staff)) {
	inBothProtocols(t, func(t *testing.T, p *pipeline) { test(t, newStaff(p)) })
}

func (s *staff) on(date string)                { s.tenant.SetClock(noonOn(date)) }
func (s *staff) edit(change func(*sim.Report)) { s.tenant.Edit("Staff", change) }

// leave takes the first n workers out of the report from a date on.
func (s *staff) leave(n int, date string) {
	s.edit(func(r *sim.Report) {
		for i := range n {
			r.Timeline.Enter(sim.Change{Entered: noonOn(date), Effective: noonOn(date), Cells: sim.Row{"ID": staffID(i)}, Removes: true})
			// A transfer that is already entered would bring the worker back.
			if transfer := s.hires[i] + 1; noonOn("2025-03-01").AddDate(0, 0, 3*i).After(noonOn(date)) {
				r.Timeline.Rescind(transfer, noonOn(date))
			}
		}
	})
}

// correctPay changes a worker's pay on every date since the hire.
func (s *staff) correctPay(i, pay int) {
	now := s.tenant.Now()
	s.edit(func(r *sim.Report) { r.Timeline.Correct(s.hires[i], now, sim.Row{"Pay": pay}) })
}

// rescindHire takes a worker out of every date.
func (s *staff) rescindHire(i int) {
	now := s.tenant.Now()
	s.edit(func(r *sim.Report) {
		r.Timeline.Rescind(s.hires[i], now)
		r.Timeline.Rescind(s.hires[i]+1, now)
	})
}

func (s *staff) trim(trim sim.Trim) {
	s.edit(func(r *sim.Report) { r.Trim = map[string]sim.Trim{sim.Username: trim} })
}

// failOn answers every request for one date with a fault. An empty date ends that.
func (s *staff) failOn(date string, fault sim.Fault) {
	s.tenant.OnRequest(func(r sim.Request) sim.Fault {
		if asked := r.Prompts["As_Of"]; r.Kind == sim.Data && len(asked) >= 10 && asked[:10] == date {
			return fault
		}
		return nil
	})
}

// run is a sync, after which the tenant's log holds only that sync's requests.
func (s *staff) run(job ...tap.Job) *result {
	s.t.Helper()
	s.tenant.ResetLog()
	return s.sync(job...)
}

// asked lists the values that the last run gave the as-of prompt, sorted.
func (s *staff) asked() (values []string) {
	for _, r := range s.tenant.Requests(sim.Data, "Staff") {
		values = append(values, r.Prompts["As_Of"])
	}
	slices.Sort(values)
	return values
}

// monthEnds lists the first n from January 2025 on.
func monthEnds(n int) (dates []string) {
	for month := range n {
		dates = append(dates, time.Date(2025, time.Month(month+2), 0, 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
	}
	return dates
}

// truth is what the tenant shows on some dates, as [warehouse.table] lists it.
func (s *staff) truth(dates []string) (rows []string) {
	for _, date := range dates {
		var body bytes.Buffer
		s.must(s.tenant.Render(&body, "Staff", "As_Of="+date))
		for _, row := range gjson.GetBytes(body.Bytes(), "Report_Entry").Array() {
			rows = append(rows, fmt.Sprintf("%s|%s|%s|%s", date, row.Get("ID"), row.Get("Team"), row.Get("Pay")))
		}
	}
	slices.Sort(rows)
	return rows
}

func (s *staff) rows() []string { return s.table("staff", "_as_of", "ID", "Team", "Pay") }

// holds requires that the table is the tenant's truth on these dates, and has no other.
func (s *staff) holds(dates []string) {
	s.t.Helper()
	s.same("the table", s.rows(), s.truth(dates))
}

func (s *staff) same(what string, got, want any) {
	s.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		s.t.Fatalf("%s (-want +got):\n%.3000s", what, diff)
	}
}

// datesSent lists the dates of a run's rows in the order of sending, each once.
func (r *result) datesSent() (dates []string) {
	for _, m := range r.of("RECORD", "staff") {
		dates = append(dates, m.record.Get("_as_of").Str)
	}
	return slices.Compact(dates)
}
