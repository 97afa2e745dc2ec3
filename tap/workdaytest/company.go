package workdaytest

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"
)

// The reports of a Company.
const (
	Workers        = "Workers"         // key Employee_ID; prompts Updated_From, Updated_To and Organization
	WorkersControl = "Workers_Control" // Count and Total_Base_Pay, under the same prompts
	CostCenters    = "Cost_Centers"    // key Cost_Center_ID
	JournalLines   = "Journal_Lines"   // key Line_ID; date prompts Posted_From and Posted_To
	Organizations  = "Organizations"   // workdayID holds the values for Organization!WID
)

// Company is a made-up employer. Its rows follow from the seed and are made as
// they are sent, so any number of them takes the same memory. The trimmed
// account misses about 6% of its workers.
//
//	company := workdaytest.Company{Seed: 1, Workers: 1000, JournalLines: 5000}
//	tenant, err := workdaytest.Start(company.Reports()...)
//	config := company.Config(tenant, workdaytest.Username)
type Company struct {
	Seed                  uint64
	Workers, JournalLines int

	// Change times and posting dates are spread evenly from From to To, but for
	// a share of Recent that falls in the last year. Left zero, To is the start
	// of yesterday in UTC and From is five years earlier.
	From, To time.Time
	Recent   float64
}

// Reports returns the company's reports.
func (c Company) Reports() []Report {
	workers := c.workers()
	return []Report{
		workers, Control(WorkersControl, workers, "Base_Pay"),
		c.costCenters(), c.journalLines(), c.organizations(),
	}
}

// Config returns a config that reads the cost centers in full, and the workers
// and journal lines incrementally, as one of the tenant's accounts. The workers'
// control always runs as the full account.
func (c Company) Config(t *Tenant, username string) []byte {
	type object = map[string]any
	control := object{
		"report_url":   t.ReportURL(WorkersControl),
		"count_column": CountColumn,
		"sums":         []object{{"column": "Base_Pay", "control_column": SumPrefix + "Base_Pay"}},
	}
	if username != Username {
		control["credentials"] = object{"username": Username, "password": Password}
	}
	account, _ := t.Account(username)
	from, _ := c.period()
	doc, _ := json.MarshalIndent(object{
		"username":   username,
		"password":   account.Password,
		"start_date": from.In(Pacific()).Format(dateLayout),
		"reports": []object{
			{"report_url": t.ReportURL(CostCenters), "key_properties": []string{"Cost_Center_ID"}},
			{
				"report_url": t.ReportURL(Workers), "key_properties": []string{"Employee_ID"},
				"start_prompt": "Updated_From", "end_prompt": "Updated_To", "control": control,
			},
			{
				"report_url": t.ReportURL(JournalLines), "key_properties": []string{"Line_ID"},
				"start_prompt": "Posted_From", "end_prompt": "Posted_To",
			},
		},
	}, "", "  ")
	return append(doc, '\n')
}

// Changes says how many workers are affected by a day's business.
type Changes struct {
	Promoted, Hired int
	Left            int       // they stay in the report, with a Termination_Date
	At              time.Time // zero: the tenant's clock, to the second as in its Date header
}

// Change applies changes to the Workers report of a tenant, each to a different worker.
func (c Company) Change(t *Tenant, changes Changes) {
	at := cmp.Or(changes.At, t.Now().Truncate(time.Second)).In(Pacific())
	t.Edit(Workers, func(r *Report) {
		first := c.random("changes").intN(len(r.Rows), max(r.Generated, 1))
		for n := range min(changes.Promoted+changes.Left, r.Generated) {
			row := worker(r, (first+n)%r.Generated)
			row["Last_Updated"] = at
			if n < changes.Promoted {
				row["Job_Title"], row["Base_Pay"] = "Team Lead", 165_000+500*n
			} else {
				row["Active"], row["Termination_Date"] = false, at
			}
		}
		for range changes.Hired {
			row := generate(r.Columns, r.Generated+len(r.Rows))
			row["Last_Updated"], row["Hire_Date"], row["Active"], row["Termination_Date"] = at, at, true, nil
			r.Rows = append(r.Rows, row)
		}
	})
}

// worker returns generated row i in a form that can change, as it may have before.
func worker(r *Report, i int) Row {
	id := string(employeeID(nil, i))
	if n := slices.IndexFunc(r.Rows, func(row Row) bool { return row["Employee_ID"] == id }); n >= 0 {
		return r.Rows[n]
	}
	return r.Expand(i)
}

func (c Company) period() (from, to time.Time) {
	to = cmp.Or(c.To, time.Now().UTC().Truncate(day).Add(-day))
	return cmp.Or(c.From, to.AddDate(-5, 0, 0)), to
}

// moments spreads rows over the company's period.
func (c Company) moments(name string) func(int) time.Time {
	const grain = 1_000_000
	from, to := c.period()
	lastYear := max(from.UnixMilli(), to.AddDate(-1, 0, 0).UnixMilli())
	era, when, zone := c.random(name+" era"), c.random(name), Pacific()
	return func(i int) time.Time {
		start, end := from.UnixMilli(), to.UnixMilli()
		if era.intN(i, grain) < int(c.Recent*grain) {
			start = lastYear
		} else if c.Recent > 0 {
			end = lastYear
		}
		return time.UnixMilli(start + int64(when.bits(i)%uint64(end-start+1))).In(zone)
	}
}
