package workdaytest

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func march(day int) time.Time { return time.Date(2024, time.March, day, 0, 0, 0, 0, Pacific()) }

// list gives some columns of each row, as in "A|1 B|2". Times are cut to their month and day.
func list(t *testing.T, body string, columns ...string) string {
	t.Helper()
	var rows []string
	for _, row := range entries(t, body) {
		var cells []string
		for _, column := range columns {
			cell := fmt.Sprint(row[column])
			if at, err := time.Parse(time.RFC3339, cell); err == nil {
				cell = at.Format("01-02")
			}
			cells = append(cells, cell)
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return strings.Join(rows, " ")
}

func TestTimeline(t *testing.T) {
	const raise, hire ChangeID = 0, 1
	correct := func(r *Report) { r.Timeline.Correct(raise, march(20), Row{"Pay": 3}) }
	rescind := func(r *Report) { r.Timeline.Rescind(raise, march(20)) }
	leave := func(r *Report) {
		r.Timeline.Enter(Change{Entered: march(4), Effective: march(18), Cells: Row{"ID": "A"}, Removes: true})
	}
	backDate := func(r *Report) {
		r.Timeline.Enter(Change{Entered: march(20), Effective: march(5), Cells: Row{"ID": "A", "Pay": 7}})
	}
	for _, tc := range []struct {
		name, query string
		today       int
		edit        func(*Report)
		updates     bool
		want        string
	}{
		{name: "nothing shows before it is entered", today: 1, want: "A|1|03-01"},
		{name: "an entry moves the date at once", today: 5, want: "A|1|03-02"},
		{name: "taking effect does not move it", today: 15, want: "A|2|03-02 B|5|03-03"},
		{name: "so a filter on it misses the change", today: 15, query: "From=2024-03-09"},
		{name: "a change can remove a row", today: 25, edit: leave, want: "B|5|03-03"},
		{name: "a past date still shows that row", today: 25, edit: leave, query: "On=2024-03-10", want: "A|2|03-04"},
		{name: "a future date shows what is entered", today: 5, query: "On=2024-03-31", want: "A|2|03-02 B|5|03-03"},
		{name: "a back-dated change yields to a later one", today: 25, edit: backDate, want: "A|2|03-20 B|5|03-03"},
		{name: "and shows before it", today: 25, edit: backDate, query: "On=2024-03-09", want: "A|7|03-20"},
		{name: "a correction changes the past", today: 25, edit: correct, query: "On=2024-03-10", want: "A|3|03-02"},
		{name: "and can move the date", today: 25, edit: correct, updates: true, want: "A|3|03-20 B|5|03-03"},
		{name: "an earlier entry moment hides it", today: 25, edit: correct, updates: true, query: "Known=2024-03-19", want: "A|2|03-02 B|5|03-03"},
		{name: "a rescind undoes a change", today: 25, edit: rescind, want: "A|1|03-02 B|5|03-03"},
		{name: "and can move the date too", today: 25, edit: rescind, updates: true, want: "A|1|03-20 B|5|03-03"},
		{name: "but not before it is entered", today: 19, edit: rescind, updates: true, want: "A|2|03-02 B|5|03-03"},
		{name: "a rescinded hire is gone", today: 25, edit: func(r *Report) { r.Timeline.Rescind(hire, march(20)) }, want: "A|2|03-02"},
		{name: "an ignored as-of prompt shows today", today: 15, edit: func(r *Report) { r.RemoveFilter("On") }, query: "On=2024-03-01", want: "A|2|03-02 B|5|03-03"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			report := people()
			report.Rows = []Row{{"ID": "A", "Pay": 1, "Updated": march(1)}}
			report.Prompts = append(report.Prompts,
				Prompt{Name: "On", Type: Date, Filter: EffectiveAsOf}, Prompt{Name: "Known", Type: Date, Filter: EnteredAsOf})
			report.Timeline = Timeline{Key: "ID", Updated: "Updated", CorrectionsUpdate: tc.updates, RescindsUpdate: tc.updates}
			report.Timeline.Enter(Change{Entered: march(2), Effective: march(10), Cells: Row{"ID": "A", "Pay": 2}})
			report.Timeline.Enter(Change{Entered: march(3), Effective: march(12), Cells: Row{"ID": "B", "Pay": 5}})
			tenant := New(report)
			if tenant.SetClock(march(tc.today)); tc.edit != nil {
				tenant.Edit("People", tc.edit)
			}
			same(t, list(t, render(t, tenant, "People", tc.query), "ID", "Pay", "Updated"), tc.want)
		})
	}
}

func TestAControlCountsTheTimelineOnItsDate(t *testing.T) {
	report := Report{Name: "R", Prompts: []Prompt{{Name: "On", Type: Date, Filter: EffectiveAsOf}}, Timeline: Timeline{Key: "ID"}}
	for day := 1; day <= 9; day++ {
		report.Timeline.Enter(Change{Entered: march(1), Effective: march(day), Cells: Row{"ID": day}})
	}
	same(t, list(t, render(t, New(report, Control("C", report)), "C", "On=2024-03-04"), CountColumn), "4")
}
