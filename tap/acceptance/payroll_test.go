package acceptance

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/state"
	"tap-workday-raas/tap/workdaytest"
)

// payroll is a pipeline of one report, pay, with a row for each worker. The checks' tests start from it.
type payroll struct {
	*pipeline
	tenant *workdaytest.Tenant
	report object // its entry in the config
}

var payday = time.Date(2026, time.February, 24, 12, 0, 0, 0, workdaytest.Pacific())

// payRow is worker i, last changed on one of the 20 midnights before payday.
func payRow(i int) workdaytest.Row {
	return workdaytest.Row{
		"ID": fmt.Sprint("E", i), "Dept": []string{"Sales", "Legal"}[i%2], "Pay": "7303.2",
		"Updated": payday.Add(-12*time.Hour).AddDate(0, 0, -i%20), "Org": fmt.Sprint("org", i%2),
	}
}

// withPayroll runs a test in both protocols, on a full report of some workers that is keyed by ID.
func withPayroll(t *testing.T, workers int, test func(t *testing.T, p *payroll)) {
	t.Helper()
	inBothProtocols(t, func(t *testing.T, p *pipeline) {
		report := workdaytest.Report{
			Name: "Pay",
			Columns: []workdaytest.Column{
				{Name: "ID"}, {Name: "Dept"}, {Name: "Pay", Type: workdaytest.Decimal}, {Name: "Updated", Type: workdaytest.DateTime},
			},
			Prompts: append(workdaytest.Range("From", "To", workdaytest.DateTime, "Updated"), workdaytest.Instances("Org", "Org")),
		}
		for i := range workers {
			report.Rows = append(report.Rows, payRow(i))
		}
		tenant := p.serve(report, workdaytest.Control("Pay_Control", report, "Pay"))
		tenant.SetClock(payday)
		entry := object{"report_url": tenant.ReportURL("Pay"), "key_properties": []string{"ID"}}
		p.reads(entry)
		test(t, &payroll{p, tenant, entry})
	})
}

// incremental has the report read by its date prompts, from a month before payday, and whole once a week.
func (p *payroll) incremental(window string) {
	p.report["start_prompt"], p.report["end_prompt"], p.report["start_date"], p.report["window"] = "From", "To", "2026-01-25", window
	p.report["full_refresh_every"] = "7d"
}

// withState makes Airbyte keep a full report's state, by asking for every stream as incremental as PyAirbyte does.
func (p *payroll) withState() {
	if p.airbyte {
		p.discover()
		p.entry("pay")["sync_mode"] = "incremental"
	}
}

// controlled gives the report a control with a count and a sum, and returns its settings.
func (p *payroll) controlled() object {
	control := object{
		"report_url": p.tenant.ReportURL("Pay_Control"), "count_column": "Count",
		"sums": []object{{"column": "Pay", "control_column": "Total_Pay"}},
	}
	p.report["control"] = control
	return control
}

// trim has the report read by an account that lacks something, and its control by one that does not.
func (p *payroll) trim(trim workdaytest.Trim) {
	p.edit(func(r *workdaytest.Report) { r.Trim = map[string]workdaytest.Trim{workdaytest.TrimmedUsername: trim} })
	p.config["username"], p.config["password"] = workdaytest.TrimmedUsername, workdaytest.TrimmedPassword
	if control, ok := p.report["control"].(object); ok {
		control["credentials"] = object{"username": workdaytest.Username, "password": workdaytest.Password}
	}
}

// hide trims the rows from one number up to another.
func (p *payroll) hide(from, to int) {
	p.trim(workdaytest.Trim{Rows: func(r workdaytest.Record) bool { return r.Index >= from && r.Index < to }})
}

func (p *payroll) edit(change func(*workdaytest.Report)) { p.tenant.Edit("Pay", change) }

// addColumn gives every worker a value in a new column, and leaves the time of their last change alone.
func (p *payroll) addColumn(column workdaytest.Column, value any) {
	p.edit(func(r *workdaytest.Report) {
		r.Columns = append(r.Columns, column)
		for _, row := range r.Rows {
			row[column.Name] = value
		}
	})
}

func (p *payroll) renameColumn(from, to string) {
	p.edit(func(r *workdaytest.Report) {
		r.Columns[slices.IndexFunc(r.Columns, func(c workdaytest.Column) bool { return c.Name == from })].Name = to
		for _, row := range r.Rows {
			row[to] = row[from]
			delete(row, from)
		}
	})
}

// hire adds a worker who was changed just now.
func (p *payroll) hire(i int) {
	row := payRow(i)
	row["Updated"] = p.tenant.Now()
	p.edit(func(r *workdaytest.Report) { r.Put("ID", row) })
}

func (p *payroll) nextDay() { p.tenant.SetClock(p.tenant.Now().AddDate(0, 0, 1)) }

// halts runs a sync that must fail safely: nothing sent, and the state as it was but for what the guard records.
func (p *payroll) halts(code *fault.Code, phrases ...string) *result {
	p.t.Helper()
	before := withoutStop(p.t, p.state["pay"])
	r := p.sync().fails(code, phrases...).sendsNothing("pay")
	if after := withoutStop(p.t, p.state["pay"]); after != before {
		p.t.Errorf("the state moved from\n%s\nto\n%s", before, after)
	}
	return r
}

func withoutStop(t *testing.T, entry json.RawMessage) string {
	s, err := state.Parse(entry)
	if err != nil {
		t.Fatal(err)
	}
	s.Stop = state.Stop{}
	text, _ := json.Marshal(s)
	return string(text)
}

// sends runs a sync that must succeed with some number of rows.
func (p *payroll) sends(rows int) *result {
	p.t.Helper()
	r := p.sync().succeeds()
	if sent := len(r.of("RECORD", "pay")); sent != rows {
		p.t.Errorf("sent %d rows, want %d\n%s", sent, rows, r.log())
	}
	return r
}

// holds requires that every row in the warehouse has this JSON in a column. Empty means no such column.
func (p *payroll) holds(column, want string) {
	p.t.Helper()
	if len(p.tables["pay"]) == 0 {
		p.t.Error("the table is empty")
	}
	for _, row := range p.tables["pay"] {
		if got := row.record.Get(column).Raw; got != want {
			p.t.Fatalf("%s is %q, want %q, in %s", column, got, want, row.record.Raw)
		}
	}
}

func (r *result) payTally() event.Tally {
	return r.events[slices.IndexFunc(r.events, func(e event.Event) bool { return e.Name == event.ReportCompleted && e.Report == "pay" })].Tally
}

// passedChecks requires exactly these checks in the summary.
func (r *result) passedChecks(want ...string) *result {
	r.t.Helper()
	if got := slices.Sorted(slices.Values(r.payTally().Checks)); !slices.Equal(got, want) {
		r.t.Errorf("the checks passed are %v, want %v\n%s", got, want, r.log())
	}
	return r
}

// neverShows requires that neither the output, the log nor a failure holds any of the texts.
func (r *result) neverShows(texts ...string) *result {
	r.t.Helper()
	all := r.stdout + r.log()
	for _, e := range fault.All(r.err) {
		all += e.Error() + e.Fix
	}
	for _, text := range texts {
		if at := strings.Index(all, text); at >= 0 {
			r.t.Errorf("%q shows in ...%s", text, all[max(0, at-200):at+len(text)])
		}
	}
	return r
}
