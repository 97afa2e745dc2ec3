package acceptance

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/workdaytest"
)

const oneDay = 24 * time.Hour

// timesheet is a pipeline with one incremental report, "hours", at a tenant whose clock stands still.
type timesheet struct {
	*pipeline
	tenant *workdaytest.Tenant
	report object // its settings
}

// newTimesheet starts at noon on 2 March 2026, Pacific time, with start_date 1 January 2024. The report may be empty.
func newTimesheet(p *pipeline, prompts workdaytest.Type) *timesheet {
	tenant := p.serve(workdaytest.Report{
		Name:    "Hours",
		Columns: []workdaytest.Column{{Name: "ID"}, {Name: "Hours", Type: workdaytest.Decimal}, {Name: "Updated", Type: workdaytest.DateTime}},
		Prompts: append(workdaytest.Range("From", "To", prompts, "Updated"), workdaytest.Instances("Team", "Teams")),
	})
	tenant.SetClock(rfc3339("2026-03-02T12:00:00-08:00"))
	s := &timesheet{p, tenant, object{
		"report_url": tenant.ReportURL("Hours"), "key_properties": []string{"ID"},
		"start_prompt": "From", "end_prompt": "To", "start_date": "2024-01-01", "min_rows": 0,
	}}
	p.reads(s.report)
	return s
}

func rfc3339(text string) time.Time {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		panic(err)
	}
	return t
}

func (s *timesheet) moment(text string) (m config.Moment) {
	s.must(m.UnmarshalText([]byte(text)))
	return m
}

// set changes the report's settings. Nil removes one.
func (s *timesheet) set(settings object) {
	maps.Copy(s.report, settings)
	maps.DeleteFunc(s.report, func(_ string, value any) bool { return value == nil })
}

func (s *timesheet) edit(change func(*workdaytest.Report)) { s.tenant.Edit("Hours", change) }

func (s *timesheet) put(id string, hours int, updated time.Time, teams ...string) {
	s.edit(func(r *workdaytest.Report) {
		r.Put("ID", workdaytest.Row{"ID": id, "Hours": hours, "Updated": updated, "Teams": teams})
	})
}

func (s *timesheet) remove(id string) { s.edit(func(r *workdaytest.Report) { r.Delete("ID", id) }) }

// fill adds the rows T1 to Tn, each some time older than the one before.
func (s *timesheet) fill(n int, apart time.Duration) {
	now := s.tenant.Now()
	s.edit(func(r *workdaytest.Report) {
		for i := 1; i <= n; i++ {
			r.Rows = append(r.Rows, workdaytest.Row{"ID": fmt.Sprint("T", i), "Hours": i, "Updated": now.Add(-time.Duration(i) * apart)})
		}
	})
}

// later moves the clock on, and forgets the requests so far.
func (s *timesheet) later(d time.Duration) {
	s.tenant.SetClock(s.tenant.Now().Add(d))
	s.tenant.ResetLog()
}

// asked lists the ranges of the data requests as "FROM..TO", without the tests that reach out to 1900 or 2099.
func (s *timesheet) asked() []string {
	var ranges []string
	for _, r := range s.tenant.Requests(workdaytest.Data, "Hours") {
		if asked := r.Prompts["From"] + ".." + r.Prompts["To"]; !strings.Contains(asked, "1900-") && !strings.Contains(asked, "2099-") {
			ranges = append(ranges, asked)
		}
	}
	return ranges
}

func (s *timesheet) askedFor(ranges ...string) {
	s.t.Helper()
	if got := s.asked(); !slices.Equal(got, ranges) {
		s.t.Errorf("asked for %q, want %q", got, ranges)
	}
}

func (s *timesheet) source() []string {
	var rows []string
	for _, row := range s.tenant.Report("Hours").Rows {
		rows = append(rows, fmt.Sprint(row["ID"], "|", row["Hours"]))
	}
	slices.Sort(rows)
	return rows
}

// holds requires the warehouse's rows, each as "ID|Hours".
func (s *timesheet) holds(rows ...string) {
	s.t.Helper()
	if got := s.table("hours", "ID", "Hours"); !slices.Equal(got, rows) {
		s.t.Errorf("the warehouse holds\n%v, want\n%v", got, rows)
	}
}

// sentOnce requires that a run sent each of the tenant's rows exactly once.
func (s *timesheet) sentOnce(r *result) *result {
	s.t.Helper()
	r.succeeds()
	s.holds(s.source()...)
	if sent := len(r.of("RECORD", "hours")); sent != len(s.source()) {
		s.t.Errorf("sent %d rows, want %d", sent, len(s.source()))
	}
	return r
}

// activates requires a snapshot's activation or its absence. Airbyte never has one.
func (s *timesheet) activates(r *result, want bool) {
	s.t.Helper()
	if got := len(r.of("ACTIVATE_VERSION", "hours")); (got == 1) != (want && !s.airbyte) || got > 1 {
		s.t.Errorf("got %d activations, want one: %t", got, want)
	}
}

func (s *timesheet) bookmarked(want string) {
	s.t.Helper()
	if got := s.bookmark("hours"); got != want {
		s.t.Errorf("the bookmark is %q, want %q", got, want)
	}
}

func (s *timesheet) stores(entry string) { s.state["hours"] = json.RawMessage(entry) }
