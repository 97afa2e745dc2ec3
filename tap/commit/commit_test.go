package commit_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/commit"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/format"
	"tap-workday-raas/tap/format/csv"
	"tap-workday-raas/tap/internal/spool"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/state"
	"tap-workday-raas/tap/workday/control"
)

// The clock stands still, so a new version is 1000.
var now = time.UnixMilli(1000)

// recorder is a sink that writes down its calls.
type recorder struct {
	commit.Sink
	refuses string // the start of a call that fails
	calls   []string
	rows    []gjson.Result
}

func (r *recorder) record(format string, args ...any) error {
	call := fmt.Sprintf(format, args...)
	if r.refuses != "" && strings.HasPrefix(call, r.refuses) {
		return fault.Output.Errorf("the target has gone")
	}
	r.calls = append(r.calls, call)
	return nil
}

func (r *recorder) Schema(s catalog.Stream) error { return r.record("schema of %d", len(s.Columns)) }

func (r *recorder) Activate(_ string, version int64) error { return r.record("activate v%d", version) }

func (r *recorder) Checkpoint(_ string, s state.Stream, _ bool) error {
	return r.record("state v%d %v", s.Version, s.Files)
}

func (r *recorder) Rows(_ string, version int64, rows []byte) error {
	var short []string
	for line := range strings.Lines(string(rows)) {
		row := gjson.Parse(line)
		r.rows, short = append(r.rows, row), append(short, row.Get("ID").Str+row.Get("Pay").Str)
	}
	return r.record("v%d %s", version, strings.Join(short, " "))
}

// unit describes a unit, which adds its number to the state's files.
type unit struct {
	kind   source.Kind
	reads  []string // each a file, or rows as an ID and a Pay, such as "a1 b2"
	change func(*source.Unit)
}

func snapshot(reads ...string) unit { return unit{kind: source.Snapshot, reads: reads} }
func window(rows string) unit       { return unit{kind: source.Window, reads: []string{rows}} }
func addition(rows string) unit     { return unit{kind: source.Addition, reads: []string{rows}} }

func (u unit) with(change func(*source.Unit)) unit { u.change = change; return u }

// rechecked has the source say whether rows that two reads hold with different values clash.
func rechecked(clash bool) func(*source.Unit) {
	return func(u *source.Unit) { u.Recheck = func(source.Conflict) (bool, error) { return clash, nil } }
}

// scenario is one run of a stream with the columns ID and Pay.
type scenario struct {
	rules    *catalog.Rules // nil for the key ID
	settings func(*commit.Settings)
	every    time.Duration
	refuses  string
	units    []unit
	fallback []unit

	calls string
	fails *fault.Code
}

func (s scenario) run(t *testing.T) *recorder {
	t.Helper()
	if s.rules == nil {
		s.rules = &catalog.Rules{Key: []string{"ID"}}
	}
	shape, err := catalog.Resolve([]catalog.Column{{Name: "ID", Type: catalog.Text}, {Name: "Pay", Type: catalog.Text}}, *s.rules, nil, nil, false)
	must(t, err)
	settings := commit.Settings{
		Report: config.Report{MaxShrink: 0.5}, Shape: shape, Origin: "here", Activates: true, HashKey: "secret",
		RunID: "run", Now: func() time.Time { return now },
	}
	if s.settings != nil {
		s.settings(&settings)
	}
	sink, meter := &recorder{refuses: s.refuses}, event.NewMeter("pay", func(event.Event) {})
	committer, err := commit.New(settings, commit.NewOutput(sink, "pay"), meter)
	must(t, err)

	fetcher := fetch.New(spool.NewStore(), meter, new(fetch.Server), fetch.Budget{})
	read := func(text string) (fetch.Extracts, error) {
		part := fetch.Part{File: "pay.csv", Format: format.Detect(csv.Options{}), Tries: fetch.Usual, Open: func(context.Context) (io.ReadCloser, error) {
			return io.NopCloser(strings.NewReader(asFile(text))), nil
		}}
		return fetcher.All(t.Context(), []fetch.Part{part}, committer.Request().Encoder, 1)
	}
	follow := func(units []unit) (err error) {
		committer.Begin(source.Plan{CheckpointEvery: s.every})
		for i := 0; i < len(units) && err == nil; i++ {
			err = committer.Commit(t.Context(), units[i].build(t, i+1, read))
		}
		return committer.End(err)
	}
	if err = follow(s.units); s.fallback != nil {
		must(t, follow(s.fallback))
	}

	if s.fails == nil && err != nil || s.fails != nil && !errors.Is(err, s.fails) {
		t.Errorf("got the error %v, want %v", err, s.fails)
	}
	if got := strings.Join(sink.calls, ", "); got != s.calls {
		t.Errorf("the sink got\n%s, want\n%s", got, s.calls)
	}
	return sink
}

func (u unit) build(t *testing.T, number int, read func(string) (fetch.Extracts, error)) source.Unit {
	built := source.Unit{Kind: u.kind, Advance: func(s state.Stream, _ state.Sent) state.Stream {
		return s.FilesLoaded(append(s.Files, fmt.Sprint(number)), nil)
	}}
	for _, text := range u.reads {
		all, err := read(text)
		must(t, err)
		built.Reads = append(built.Reads, all)
	}
	if u.change != nil {
		u.change(&built)
	}
	return built
}

func asFile(text string) string {
	if strings.ContainsAny(text, "\n{") {
		return text
	}
	body := "ID,Pay\n"
	for row := range strings.FieldsSeq(text) {
		body += row[:1] + "," + row[1:] + "\n"
	}
	return body
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func stored(s state.Stream) func(*commit.Settings) {
	return func(settings *commit.Settings) { settings.Incoming = s }
}

func counted(rows int64) func(*source.Unit) {
	return func(u *source.Unit) {
		u.Readings = &control.Readings{Before: control.Totals{Rows: rows}, After: control.Totals{Rows: rows}}
	}
}

func TestCommit(t *testing.T) {
	earlier := state.Stream{Version: 7, Activated: true, Origin: "here", Files: []string{"0"}}
	large := state.Stream{Origin: "here", SnapshotAt: state.Time{Time: now}, Counts: state.Counts{Rows: 100}}
	inLoad := func(u *source.Unit) { u.InFirstLoad = true }
	endsLoad := func(u *source.Unit) { u.InFirstLoad, u.EndsFirstLoad = true, true }
	keeps := func(u *source.Unit) { u.Keeps = "it is a log" }
	atLeast3 := func(s *commit.Settings) { s.Report.MinRows = new(int64(3)) }
	hashBonus := &catalog.Rules{Key: []string{"ID"}, Add: []string{"Bonus"}, Hash: []string{"Bonus"}}
	const withBonus, lacksPay = `{"Report_Entry":[{"ID":"b","Pay":"1","Bonus":"9"}]}`, "ID\nb\n"

	for name, test := range map[string]scenario{
		"a snapshot is schema, rows, activation and then state": {
			units: []unit{snapshot("a1 b1")}, calls: "schema of 2, v1000 a1 b1, activate v1000, state v1000 [1]"},
		"activation can be turned off": {
			settings: func(s *commit.Settings) { s.Activates = false },
			units:    []unit{snapshot("a1")}, calls: "schema of 2, v0 a1, state v0 [1]"},
		"rows that the sink refuses get no state": {
			refuses: "v0 b1", units: []unit{window("a1"), window("b1")}, calls: "schema of 2, v0 a1, state v0 [1]", fails: fault.Output},
		"a refused activation gets no state": {
			refuses: "activate", units: []unit{snapshot("a1")}, calls: "schema of 2, v1000 a1", fails: fault.Output},
		"a unit with no Advance gets no state": {
			units: []unit{window("a1").with(func(u *source.Unit) { u.Advance = nil })}, calls: "schema of 2, v0 a1"},

		"a clash in the last read sends nothing":            {units: []unit{snapshot("a1", "b1 b2")}, fails: fault.Key},
		"a control that disagrees sends nothing":            {units: []unit{snapshot("a1").with(counted(2))}, fails: fault.Control},
		"a shrunken snapshot sends only the record of that": {settings: stored(large), units: []unit{snapshot("a1")}, calls: "state v0 []", fails: fault.Shrunk},
		"too few rows send nothing":                         {settings: atLeast3, units: []unit{snapshot("a1")}, fails: fault.Shrunk},
		"an unseen hashed column sends nothing":             {rules: hashBonus, units: []unit{snapshot("a1")}, fails: fault.Drift},

		"a snapshot's version passes the stored one, whatever the clock": {
			settings: stored(state.Stream{Version: 5000}),
			units:    []unit{snapshot("a1")}, calls: "schema of 2, v5001 a1, activate v5001, state v5001 [1]"},
		"a snapshot that removes nothing keeps the activated version": {
			settings: stored(earlier), units: []unit{snapshot("a1").with(keeps)}, calls: "schema of 2, v7 a1, state v7 [0 1]"},
		"rows carry no version that was never activated": {
			settings: stored(state.Stream{Version: 7}), units: []unit{window("a1")}, calls: "schema of 2, v0 a1, state v7 [1]"},
		"a window keeps the activated version": {
			settings: stored(earlier), units: []unit{window("a1")}, calls: "schema of 2, v7 a1, state v7 [0 1]"},

		"a row in two windows is sent once, and each one's control counts it": {
			units: []unit{window("a1"), window("a1 b1").with(counted(2))},
			calls: "schema of 2, v0 a1, state v0 [1], v0 b1, state v0 [1 2]"},
		"additions may repeat or change a row": {
			units: []unit{addition("a1 b1"), addition("a1 b2")},
			calls: "schema of 2, v0 a1 b1, state v0 [1], v0 a1 b2, state v0 [1 2]"},
		"of a row that changed between two reads, only the later is sent": {
			units: []unit{snapshot("a1 b1", "a2").with(rechecked(false))}, calls: "schema of 2, v1000 b1, v1000 a2, activate v1000, state v1000 [1]"},
		"a clash that the source confirms sends nothing": {
			units: []unit{snapshot("a1 b1", "a2").with(rechecked(true))}, fails: fault.Key},
		"a fallback sends the rows that the failed plan only read": {
			units: []unit{window("a1").with(counted(2))}, fallback: []unit{window("a1")},
			calls: "schema of 2, v0 a1, state v0 [1]", fails: fault.Control},

		"a clash across windows rolls the state back": {
			settings: stored(earlier), units: []unit{window("a1"), window("a2").with(rechecked(true))},
			calls: "schema of 2, v7 a1, state v7 [0 1], state v7 [0]", fails: fault.Key},
		"a clash within a window does not": {
			settings: stored(earlier), units: []unit{window("a1"), window("b1 b2")},
			calls: "schema of 2, v7 a1, state v7 [0 1]", fails: fault.Key},
		"a first load with too few rows rolls back": {
			settings: atLeast3, units: []unit{window("a1").with(inLoad), window("b1").with(endsLoad)},
			calls: "schema of 2, v0 a1, state v0 [1], state v0 []", fails: fault.Shrunk},
		"a first load counts the rows of its earlier runs": {
			settings: func(s *commit.Settings) {
				s.Report.MinRows, s.Incoming.FirstLoad, s.Incoming.Rows = new(int64(3)), true, 2
			},
			units: []unit{window("a1").with(endsLoad)}, calls: "schema of 2, v0 a1, state v0 [1]"},

		"a held-back state is written at the end": {
			every: time.Hour, units: []unit{addition("a1"), addition("b1")}, calls: "schema of 2, v0 a1, v0 b1, state v0 [1 2]"},
		"a held-back state is written after a failure too": {
			every: time.Hour, units: []unit{addition("a1"), addition("b1 b2")}, calls: "schema of 2, v0 a1, state v0 [1]", fails: fault.Key},

		"a first run with no unit writes nothing":      {},
		"a later run with no unit repeats its state":   {settings: stored(earlier), calls: "state v7 [0]"},
		"a resync with no unit writes that it is done": {settings: func(s *commit.Settings) { s.Resync = true }, calls: "state v0 []"},

		"an addition may not lack a column of the one before": {
			units: []unit{addition("a1"), addition(lacksPay)}, calls: "schema of 2, v0 a1, state v0 [1]", fails: fault.Drift},
		"an addition may not lack a column of the stored header": {
			settings: stored(state.Stream{Header: []string{"ID", "Pay"}}), units: []unit{addition(lacksPay)}, fails: fault.Drift},
		"an addition may lack a column that was dropped": {
			settings: stored(state.Stream{Header: []string{"ID", "Pay"}, Dropped: []string{"Pay"}}),
			units:    []unit{addition(lacksPay)}, calls: "schema of 2, v0 b, state v0 [1]"},
		"a resync lets an addition lack a column": {
			settings: func(s *commit.Settings) { s.Incoming.Header, s.Resync = []string{"ID", "Pay"}, true },
			units:    []unit{addition(lacksPay)}, calls: "schema of 2, v0 b, state v0 [1]"},
		"a snapshot's files may not differ in their columns": {units: []unit{snapshot("a1", lacksPay)}, fails: fault.Drift},
		"a new column widens the schema before its rows": {
			units: []unit{addition("a1"), addition(withBonus)},
			calls: "schema of 2, v0 a1, state v0 [1], schema of 3, v0 b1, state v0 [1 2]"},
	} {
		t.Run(name, func(t *testing.T) { test.run(t) })
	}
}

func TestRowsCarryTheTapsOwnColumns(t *testing.T) {
	rows := scenario{
		rules:    &catalog.Rules{Key: []string{catalog.RowHash}},
		settings: func(s *commit.Settings) { s.Added = []string{catalog.SourceFile, catalog.ExtractedAt, catalog.RunID} },
		units:    []unit{snapshot("a1 a1", "b1")},
		calls:    "schema of 6, v1000 a1 a1, v1000 b1, activate v1000, state v1000 [1]",
	}.run(t).rows

	var got []string
	hashes := map[string]bool{}
	for _, row := range rows {
		got = append(got, row.Get(catalog.SourceFile).Str+" "+row.Get(catalog.RunID).Str+" "+row.Get(catalog.ExtractedAt).Str)
		hashes[row.Get(catalog.RowHash).Str] = true
	}
	// A later file has a later time, even if the clock has not moved.
	want := []string{"pay.csv run 1970-01-01T00:00:01.000000Z", "pay.csv run 1970-01-01T00:00:01.000000Z", "pay.csv run 1970-01-01T00:00:01.000001Z"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if len(hashes) != 3 || hashes[""] {
		t.Errorf("got the row hashes %v, want one for each row, equal rows too", hashes)
	}
}
