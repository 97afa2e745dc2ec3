package term

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
)

var (
	noon    = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	trimmed = fault.Control.Errorf("read 940 rows, but the control report counts 1000").WithFix("grant access").Of("workers")
)

func started(reports int) event.Event {
	return event.Event{Name: event.SyncStarted, Level: event.Info, Time: noon, RunID: "r1", Message: "started", Reports: reports}
}

func completed(t event.Tally, err *fault.Error) event.Event {
	e := event.Event{Name: event.ReportCompleted, Level: event.Info, Time: noon, RunID: "r1", Message: "done", Tally: t}
	e.Status = event.Succeeded
	if err != nil {
		e.Level, e.Status, e.Message, e.Err = event.Error, event.Failed, "failed", err
	}
	return e
}

func progressed(report string, status event.Status, done float64) event.Event {
	return event.Event{Name: event.Progress, Tally: event.Tally{Report: report, Status: status, Done: done}}
}

var ended = event.Event{
	Name: event.SyncCompleted, Level: event.Info, Time: noon, RunID: "r1", Message: "finished",
	Tally: event.Tally{Rows: 1200, Bytes: 3_400_000, Duration: 95 * time.Second},
}

// logged plays a run into a log. A width of 0 is not a terminal.
func logged(format Format, width int, err error, events ...event.Event) string {
	return loggedAt(event.Normal, format, width, err, events...)
}

func loggedAt(verbosity event.Verbosity, format Format, width int, err error, events ...event.Event) string {
	var out strings.Builder
	log := NewLog(Screen{Writer: &out, Width: width, Height: 24}, format, true)
	log.SetVerbosity(verbosity)
	for _, e := range events {
		log.Event(e)
	}
	log.Summarize()
	log.Fail(err)
	return out.String()
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(strings.TrimPrefix(want, "\n"), got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestFailures(t *testing.T) {
	var refused []error
	for i := range 100 {
		refused = append(refused, fault.Login.Errorf("refused").WithFix("check it").Of(fmt.Sprint("r", i)))
	}
	for _, c := range []struct {
		name  string
		width int
		err   error
		want  string
	}{
		{"success prints nothing", 0, nil, ""},
		{"cause, fix and code", 0, trimmed, `
error: report workers: read 940 rows, but the control report counts 1000
  fix: grant access
 code: control
`},
		{"a terminal wraps under the label, and keeps a URL whole", 30, fault.Host.Errorf("no answer from https://example.com/a/very/long/path at all").WithFix("wait"), `
error: no answer from
       https://example.com/a/very/long/path
       at all
  fix: wait
 code: host
`},
		{"one failure of 100 reports is printed once", 0, errors.Join(refused...), `
error: reports r0, r1, r2 and 97 more: refused
  fix: check it
 code: login
`},
	} {
		t.Run(c.name, func(t *testing.T) { same(t, logged(Auto, c.width, c.err), c.want) })
	}
}

func TestAnErrorLineHasItsCauseAndTheLogEndsWithTheFix(t *testing.T) {
	same(t, loggedAt(event.Quiet, Text, 0, trimmed, started(1), completed(event.Tally{Report: "workers"}, trimmed), ended), `
2026-03-02T12:00:00Z ERROR workers: failed: read 940 rows, but the control report counts 1000 [kind=failed code=control run_id=r1]
error: report workers: read 940 rows, but the control report counts 1000
  fix: grant access
 code: control
`)
}

func TestVerbosity(t *testing.T) {
	tally := event.Tally{Report: "workers", Status: event.Waiting, Notices: []string{"deleted 2 files"}, Notes: []string{"no baseline"}}
	run := []event.Event{
		started(1),
		{Name: event.SchemaChecked, Level: event.Info, Message: "a step", Tally: tally},
		{Name: event.Notice, Level: event.Warning, Message: "a warning", Tally: tally},
		completed(tally, nil), ended,
	}
	for _, c := range []struct {
		verbosity event.Verbosity
		format    Format
		want      string
	}{
		{event.Quiet, Text, "a warning"},
		{event.Normal, Text, "a warning, deleted 2 files, no baseline, METRIC"},
		{event.Verbose, Text, "a step, a warning, deleted 2 files, no baseline, METRIC"},
		{event.Quiet, Auto, "a warning"},
		{event.Normal, Auto, "a warning, deleted 2 files, no baseline, Result"},
		{event.Verbose, Auto, "a step, a warning, deleted 2 files, no baseline, Result"},
	} {
		log := loggedAt(c.verbosity, c.format, 200, nil, run...)
		shown := slices.DeleteFunc([]string{"a step", "a warning", "deleted 2 files", "no baseline", "METRIC", "Result"},
			func(words string) bool { return !strings.Contains(log, words) })
		if got := strings.Join(shown, ", "); got != c.want {
			t.Errorf("%s %s shows %q, want %q:\n%s", c.verbosity, c.format, got, c.want, log)
		}
	}
	same(t, loggedAt(event.Quiet, JSON, 0, nil, run...), loggedAt(event.Verbose, JSON, 0, nil, run...))

	meltanoAsks(t, `{"()":"singer_sdk.logging.StructuredFormatter"}`)
	for verbosity, want := range map[event.Verbosity]string{
		event.Quiet:   `["debug","debug","warning","debug","debug","debug","debug"]`,
		event.Normal:  `["info","debug","warning","info","info","info","info"]`,
		event.Verbose: `["info","info","warning","info","info","info","info"]`,
	} {
		same(t, gjson.Get(loggedAt(verbosity, Auto, 0, nil, run...), "..#.level").Raw, want)
	}
}

func TestOnlyAVerboseNoteNamesEveryReport(t *testing.T) {
	for verbosity, want := range map[event.Verbosity]string{event.Normal: "reports a, b, c and 1 more: x", event.Verbose: "reports a, b, c, d: x"} {
		var notes Notes
		for report := range strings.FieldsSeq("d b a c") {
			notes.Add(report, "x")
		}
		same(t, strings.Join(notes.Take(verbosity), "\n"), want)
	}
}

func TestNotesThatDifferOnlyInTheReportToResyncShareALine(t *testing.T) {
	var notes Notes
	notes.Add("a", "run --resync a", "or --resync a")
	notes.Add("b c", "run --resync 'b c'")
	same(t, strings.Join(notes.Take(event.Normal), "; "), "reports a, b c: run --resync NAME; report a: or --resync a")
}

func TestAFailureIsToldOnce(t *testing.T) {
	for _, format := range []Format{Auto, JSON} {
		got := logged(format, 200, trimmed, started(1), completed(event.Tally{Report: "workers"}, trimmed), ended)
		if n := strings.Count(got, trimmed.Cause); n != 1 {
			t.Errorf("%s tells the cause %d times:\n%s", format, n, got)
		}
	}
}

func TestOutsideTextStaysText(t *testing.T) {
	const forged = "x\nFORGED\r\x1b[2J\u009b1A\x7f\u0085\u202e"
	failure := fault.Response.Errorf("%s", forged).WithFix("%s", forged)
	for _, format := range []Format{Auto, Text, JSON} {
		got := logged(format, 200, failure, started(1),
			event.Event{Name: event.Retry, Level: event.Warning, Message: forged, Err: failure},
			completed(event.Tally{Report: forged, Notes: []string{forged}, Checks: []string{forged}}, nil), ended)
		if strings.ContainsAny(got, "\r\x1b\u009b") || strings.Contains(got, "\nFORGED") {
			t.Errorf("%s lets control characters through: %q", format, got)
		}
		if format == JSON && gjson.Get(got, "..1.message").Str != forged {
			t.Errorf("JSON does not keep the text: %s", got)
		}
	}
}

func TestLinesHaveMetricsAndNoProgress(t *testing.T) {
	got := logged(Auto, 0, nil, progressed("workers", event.Waiting, 0),
		completed(event.Tally{Report: "workers", Rows: 12_000_000, Duration: 1500 * time.Millisecond, Notes: []string{"no baseline"}}, nil))
	same(t, got, `
2026-03-02T12:00:00Z INFO workers: done [run_id=r1]
INFO METRIC: {"type":"counter","metric":"record_count","value":12000000,"tags":{"stream":"workers"}}
INFO METRIC: {"type":"timer","metric":"sync_duration","value":1.5,"tags":{"status":"succeeded","stream":"workers"}}
note: report workers: no baseline
`)
}

func TestJSONCarriesTheTallyAndTheFailure(t *testing.T) {
	tally := event.Tally{Report: "workers", Sync: "incremental", From: noon.Add(-time.Hour), To: noon, Bytes: 9, Expected: new(int64(1000)), Duration: 2 * time.Second}
	lines := strings.Split(logged(JSON, 0, errors.Join(trimmed, fault.Output.Errorf("closed")), completed(tally, trimmed)), "\n")
	same(t, lines[0], `{"time":"2026-03-02T12:00:00Z","level":"error","message":"failed","event":"report_completed","run_id":"r1",`+
		`"report":"workers","sync":"incremental","from":"2026-03-02T11:00:00Z","to":"2026-03-02T12:00:00Z","status":"failed",`+
		`"rows":0,"bytes":9,"duration_seconds":2,"waiting_seconds":0,"downloading_seconds":0,"sending_seconds":0,"expected_rows":1000,`+
		`"error":{"kind":"failed","code":"control","cause":"read 940 rows, but the control report counts 1000","fix":"grant access"}}`)
	same(t, gjson.Get(lines[2], "metric.tags.status").Str, "failed")
	same(t, gjson.Get(lines[3], "[event,run_id,error.code]").Raw, `["error","r1","output"]`)
}

func meltanoAsks(t *testing.T, formatter string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "logging.json")
	if err := os.WriteFile(path, []byte(`{"formatters":{"default":`+formatter+`}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SINGER_SDK_LOG_CONFIG", path)
}

func TestMeltanoGetsItsFormOnlyWhenItAsks(t *testing.T) {
	done := completed(event.Tally{Report: "workers", Rows: 5}, nil)
	meltanoAsks(t, `{"format":"%(message)s"}`)
	if got := logged(Auto, 0, nil, done); strings.HasPrefix(got, "{") {
		t.Errorf("Meltano asked for text, and got %s", got)
	}

	meltanoAsks(t, `{"()":"singer_sdk.logging.StructuredFormatter"}`)
	got := logged(Auto, 0, trimmed, done)
	for line := range strings.Lines(got) {
		var record map[string]any
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			t.Fatal(err)
		}
		for key := range strings.FieldsSeq("level pid logger_name ts thread_name app_name stream_name message") {
			if _, has := record[key]; !has {
				t.Errorf("no %s in %s", key, line)
			}
		}
	}
	same(t, gjson.Get(got, "..0.[ts,stream_name,extra.tap.event]").Raw, `[1772452800,"workers","report_completed"]`)
	same(t, gjson.Get(got, "..1.[message,metric_info.value]").Raw, `["METRIC",5]`)
	if message := gjson.Get(got, "..3.message").Str; strings.Count(message, trimmed.Cause) != 1 || !strings.Contains(message, trimmed.Fix) {
		t.Errorf("a failure's message is %q", message)
	}
}

func TestAHeartbeatComesEachMinuteOfASync(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		signs := make(chan string, 10)
		handle := (&heartbeat{print: func(e event.Event) {
			if e.Name == event.Wait {
				signs <- e.Message
			}
		}}).Event
		handle(started(4))
		handle(completed(event.Tally{Report: "a"}, nil))
		handle(progressed("b", event.Waiting, 0))
		handle(progressed("c", event.Downloading, 0.6))
		time.Sleep(150 * time.Second)
		handle(ended)
		time.Sleep(time.Hour)

		if len(signs) != 2 {
			t.Fatalf("got %d signs, want 2", len(signs))
		}
		same(t, <-signs, "still running after 1m00s: 40%, 1 of 4 reports done; waiting for Workday: b; downloading: c")
	})
}

func TestJSONTellsEachOfAReportsFailuresOnce(t *testing.T) {
	first, second := fault.Access.Errorf("a").Of("workers"), fault.Key.Errorf("b").Of("workers")
	failed := event.Event{Name: event.ReportCompleted, Level: event.Error, Err: first, Also: []*fault.Error{second}}
	log := logged(JSON, 0, errors.Join(first, second), failed)
	same(t, gjson.Get(log, "..#(error)#.[error.code,other_errors.#.code]").Raw, `[["access",["key"]]]`)
}
