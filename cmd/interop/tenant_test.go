//go:build interop

package interop

import (
	"encoding/json"
	"os/exec"
	"sync/atomic"
	"testing"
	"time"

	wt "tap-workday-raas/tap/workdaytest"
)

type object = map[string]any

// wednesday is far from Workday's weekly maintenance, when the tap would wait a failure out.
var wednesday = time.Date(2026, 6, 10, 18, 0, 0, 0, time.UTC)

var company = wt.Company{Seed: 1, Workers: 60, JournalLines: 100, From: wednesday.AddDate(0, -3, 0), To: wednesday.AddDate(0, 0, -5)}

// payments holds values that a careless loader changes: leading zeros, more digits
// than a float has, a date with an offset, and the hour that autumn repeats.
var payments = wt.Report{
	Name: "Payments",
	Columns: []wt.Column{
		{Name: "ID"},
		{Name: "Payee"},
		{Name: "Amount", Type: wt.Decimal},
		{Name: "Due", Type: wt.Date},
		{Name: "Paid_At", Type: wt.DateTime},
		{Name: "Approved", Type: wt.Boolean},
		{Name: "Bank_-_Code"},
		{Name: "Lines", Type: wt.Group, Children: []wt.Column{{Name: "Memo"}, {Name: "Part", Type: wt.Decimal}}},
	},
	Rows: []wt.Row{
		{
			"ID": "001", "Payee": `Zoë "田中", O’Neil`, "Amount": "12345678901234567.891", "Due": "2024-01-31-08:00",
			"Paid_At": "2024-11-03T01:30:00.123-07:00", "Approved": "1", "Bank_-_Code": "0042",
			"Lines": []wt.Row{{"Memo": "rent", "Part": "12345678901234567.89"}, {"Part": "0.001"}},
		},
		{"ID": "002", "Payee": "Søren", "Amount": "-0.1", "Due": "2024-02-29", "Paid_At": "2024-11-03T01:30:00.123-08:00", "Approved": "0"},
		{"ID": "003"},
	},
}

// A workday is a tenant with the company's reports and the payments.
type workday struct {
	*wt.Tenant
	config object
}

// startWorkday also writes the shell's config.json.
func (d *shell) startWorkday() workday {
	d.t.Helper()
	tenant, err := wt.Start(append(company.Reports(), payments)...)
	check(d.t, err)
	d.t.Cleanup(tenant.Close)
	started := time.Now()
	tenant.Set(func(s *wt.Settings) {
		s.Now = func() time.Time { return wednesday.Add(time.Since(started)) }
	})
	w := workday{Tenant: tenant}
	check(d.t, json.Unmarshal(company.Config(tenant, wt.Username), &w.config))
	w.config["retry_for"] = "0s"
	w.config["reports"] = append(w.config["reports"].([]any), w.paymentsEntry())
	d.writeJSON("config.json", w.config)
	return w
}

func (w workday) paymentsEntry() object {
	return object{"report_name": "payments", "report_url": w.ReportURL(payments.Name), "key_properties": []string{"ID"}}
}

// workADay promotes three workers and hires two.
func (w workday) workADay() { company.Change(w.Tenant, wt.Changes{Promoted: 3, Hired: 2}) }

func (w workday) deletePayment(id string) {
	w.Edit(payments.Name, func(r *wt.Report) { r.Delete("ID", id) })
}

// cutPayments has answers break off, after a row that no table has, until the test ends.
func (w workday) cutPayments(t *testing.T) {
	w.Edit(payments.Name, func(r *wt.Report) { r.Body = []byte(`{"Report_Entry":[{"ID":"999"},{"ID":"0`) })
	t.Cleanup(func() { w.Edit(payments.Name, func(r *wt.Report) { r.Body = nil }) })
}

// duringRequest runs a command while the next request for payments waits, and
// returns the way to get its output.
func (w workday) duringRequest(cmd *exec.Cmd) func() string {
	output := make(chan []byte, 1)
	var asked atomic.Bool
	w.OnRequest(func(r wt.Request) wt.Fault {
		if r.Kind == wt.Data && r.Report == payments.Name && !asked.Swap(true) {
			text, _ := cmd.CombinedOutput() // the caller judges by the text
			output <- text
		}
		return nil
	})
	return func() string { return string(<-output) }
}
