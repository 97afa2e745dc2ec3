package workdaytest

import (
	"testing"
	"time"
)

// leaves has one row a day, at noon from 1 to 5 March. Each ends two days later.
func leaves(typ Type) Report {
	report := Report{
		Name: "People",
		Columns: []Column{
			{Name: "ID"}, {Name: "First", Type: DateTime}, {Name: "Last", Type: Date},
			{Name: "Days", Type: Group, Children: []Column{{Name: "On", Type: Date}}},
		},
		Prompts: Range("From", "To", typ, "First"),
	}
	for i, id := range []string{"A", "B", "C", "D", "E"} {
		report.Rows = append(report.Rows, Row{
			"ID": id, "First": march(i + 1).Add(12 * time.Hour), "Last": march(i + 3), "Team": i % 2, "Hours": 8,
			"Days": []Row{{"On": march(i + 1)}, {"On": march(i + 2)}},
		})
	}
	return report
}

func TestPromptsAsAuthorsBuildThem(t *testing.T) {
	const days, noons = "From=2024-03-02&To=2024-03-04", "From=2024-03-02T12:00:00-08:00&To=2024-03-04T12:00:00-08:00"
	strict := func(from, to *Prompt) { from.Strict, to.Strict = true, true }
	defaults := func(from, to *Prompt) { from.Default, to.Default = DaysAgo(2), DaysAgo(0) }
	for _, tc := range []struct {
		name, query string
		typ         Type
		build       func(from, to *Prompt)
		want        string
	}{
		{"strict dates leave out both days", days, Date, strict, "C"},
		{"strict times leave out both instants", noons, DateTime, strict, "C"},
		{"a date can stand for its midnight", days, Date, func(from, to *Prompt) { from.Midnight, to.Midnight = true, true }, "BC"},
		{"after a midnight is that same day", days, Date, func(from, _ *Prompt) { from.Midnight, from.Strict = true, true }, "BCD"},
		{"the ends can filter different columns", days, Date, func(_, to *Prompt) { to.Column = "Last" }, "B"},
		{"default dates cover their days", "", Date, defaults, "BCD"},
		{"default times count from now", "From=", DateTime, defaults, "BC"},
		{"a value overrides its default", "From=2024-01-01", Date, defaults, "ABCD"},
		{"a default satisfies a required prompt", "", Date, func(from, _ *Prompt) { from.Required, from.Default = true, DaysAgo(0) }, "DE"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			report := leaves(tc.typ)
			tc.build(&report.Prompts[0], &report.Prompts[1])
			tenant := New(report)
			tenant.SetClock(march(4).Add(time.Hour))
			same(t, ids(t, render(t, tenant, "People", tc.query)), tc.want)
		})
	}
}

func TestOffsetsCanBeIgnored(t *testing.T) {
	tenant := New(leaves(DateTime))
	const newYork = "To=2024-03-02T13:00:00-05:00"
	same(t, ids(t, render(t, tenant, "People", newYork)), "A")
	tenant.Set(func(s *Settings) { s.IgnoreOffsets = true })
	same(t, ids(t, render(t, tenant, "People", newYork)), "AB")
}

func TestFarYears(t *testing.T) {
	tenant := start(t, leaves(Date))
	for answer, want := range map[FarYears]string{
		FarAccepted: "{}",
		FarRefused:  "400 : Validation error occurred. Invalid value for report parameter From",
		FarPlain500: "Internal Server Error",
	} {
		tenant.Set(func(s *Settings) { s.FarYears = answer })
		same(t, get(t, tenant, "format=json&From=2101-01-01").Body, want)
		same(t, get(t, tenant, "format=json&From=1899-12-31&To=1900-01-01").Body, want)
		same(t, ids(t, get(t, tenant, "format=json&From=1900-01-01&To=2100-12-31").Body), "ABCDE")
	}
}

func TestASubfilterTrimsAGroup(t *testing.T) {
	report := leaves(Date)
	report.Prompts[1].Subfilter = "Days.On"
	report.Generated = 1
	report.Columns[1].When = func(int) time.Time { return march(1) }
	report.Columns[3].Size = func(int) int { return 3 }
	report.Columns[3].Children[0].When = func(i int) time.Time { return march(2 + i) }
	tenant := New(report)
	same(t, list(t, render(t, tenant, "People", "To=2024-03-02"), "Days"),
		"[map[On:2024-03-02]] [map[On:2024-03-01] map[On:2024-03-02]] [map[On:2024-03-02]]")
	same(t, len(entries(t, render(t, tenant, "People", ""))[2]["Days"].([]any)), 2)
}

func TestAReportCanSumOverItsRange(t *testing.T) {
	report := leaves(Date)
	report.Total = &Total{By: "Team", Sums: []string{"Hours"}}
	tenant := New(report)
	same(t, list(t, render(t, tenant, "People", ""), "Team", "Total_Hours"), "0|24 1|16")
	same(t, list(t, render(t, tenant, "People", "From=2024-03-05"), "Team", "Total_Hours"), "0|8")
}

func TestEachExecutionHasItsOwnTime(t *testing.T) {
	for _, total := range []*Total{nil, {By: "Team"}} {
		report := leaves(Date)
		report.Total, report.Columns = total, append(report.Columns, Column{Name: "Run", Type: DateTime, ExecutionTime: true})
		tenant := New(report)
		tenant.SetClock(march(9))
		for _, want := range []any{"2024-03-09T00:00:00.000-08:00", "2024-03-09T00:00:00.001-08:00"} {
			rows := entries(t, render(t, tenant, "People", ""))
			same(t, []any{rows[0]["Run"], rows[1]["Run"]}, []any{want, want})
		}
	}
}

func TestALogForgets(t *testing.T) {
	report := leaves(Date)
	report.Retention, report.Rows = Retention{"First", 3}, append(report.Rows, Row{"ID": "U"})
	tenant := New(report)
	tenant.SetClock(march(6))
	same(t, ids(t, render(t, tenant, "People", "")), "CDEU")
	tenant.SetClock(march(8))
	same(t, ids(t, render(t, tenant, "People", "From=2024-01-01")), "E")
}
