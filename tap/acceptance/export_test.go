package acceptance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"tap-workday-raas/tap"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/sink/file"
	sim "tap-workday-raas/tap/workdaytest"
)

// export writes the only report as JSON lines, and returns the rows that its file then holds.
func (p *pipeline) export() (*result, []gjson.Result) {
	p.t.Helper()
	path := filepath.Join(p.dir, "export.jsonl")
	to, err := file.NewDestination(path, "")
	p.must(err)
	r := &result{t: p.t}
	r.err = p.tap(func(e event.Event) { r.events = append(r.events, e) }).Export(p.t.Context(), tap.Job{}, file.NewSink(to))
	content, _ := os.ReadFile(path) // a failure leaves none
	var rows []gjson.Result
	for line := range strings.Lines(string(content)) {
		rows = append(rows, gjson.Parse(line))
	}
	return r, rows
}

// exports requires a file that holds each of the report's rows once.
func (s *trial) exports() *result {
	s.t.Helper()
	r, rows := s.export()
	r.succeeds()
	got, want := rowsByID{}, s.answer()
	for _, row := range rows {
		got.add(row)
	}
	if diff := cmp.Diff(want, got); diff != "" || len(rows) != len(want) {
		s.t.Errorf("the file has %d rows, want %d\n%s", len(rows), len(want), diff)
	}
	return r
}

func TestAnExportInWindowsHoldsEachRowOnce(t *testing.T) {
	t.Parallel()
	s := newTrial(newPipeline(t, false))
	s.fill(300, oneDay)
	s.control()
	s.limit(150, sim.TooLarge406)
	s.exports().says("read in windows")
}

func TestOneRefusalCostsAnExportNoUndatedRow(t *testing.T) {
	t.Parallel()
	s := newTrial(newPipeline(t, false))
	s.fill(50, oneDay)
	s.addUndated(20)
	s.tenant.Inject(sim.Data, "Hours", sim.Status(406))
	s.exports()
}

func TestAnExportThatFailsItsControlWritesNoFile(t *testing.T) {
	t.Parallel()
	s := newTrial(newPipeline(t, false))
	s.fill(50, oneDay)
	s.control()
	s.tenant.Edit("Hours", func(r *sim.Report) { r.Body = []byte(`{"Report_Entry":[{"ID":"T1"}]}`) })
	if r, rows := s.export(); rows != nil {
		t.Errorf("the file has %d rows", len(rows))
	} else {
		r.fails(fault.Control)
	}
}

func TestAnExportHasTheColumnsThatAreOnlyInTheRows(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, false)
	tenant := p.serve(sim.Report{
		Name: "Staff",
		Columns: []sim.Column{
			{Name: "ID"}, {Name: "Late", Unlisted: true},
			{Name: "Jobs", Type: sim.Group, Children: []sim.Column{{Name: "Title"}, {Name: "Grade", Unlisted: true}}},
		},
		Rows: []sim.Row{{"ID": "1", "Jobs": []sim.Row{{"Title": "a"}}}, {"ID": "2", "Late": "x", "Jobs": []sim.Row{{"Grade": "g"}}}},
	})
	report := object{"report_url": tenant.ReportURL("Staff")}
	p.reads(report)
	r, rows := p.export()
	const want = `{"ID":"1","Jobs":[{"Title":"a","Grade":null}],"Late":null}`
	if r.succeeds(); len(rows) != 2 || rows[0].Get("@ugly").Raw != want {
		t.Errorf("the rows are %v, and the first should be %s", rows, want)
	}

	// A sync would send it from its next run on, which an export does not have.
	p.config["hash_key"], p.config["schema_changes"], report["hash_columns"] = strings.Repeat("k", 32), "add", []string{"Jobs"}
	r, _ = p.export()
	r.succeeds().says("column Late is new, and is held back; to send it, name it in add_columns")
	report["add_columns"] = []string{"Late"}
	if r, rows := p.export(); rows[1].Get("Late").Str != "x" {
		t.Errorf("the rows are %v (%v)", rows, r.err)
	}
}
