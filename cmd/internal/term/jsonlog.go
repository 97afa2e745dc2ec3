package term

import (
	"encoding/json"
	"os"
	"strings"
	"time"

	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
)

const program = "tap-workday-raas"

// The JSON log's own events.
const (
	errorEvent  event.Name = "error" // a failure that was in no report's event
	metricEvent event.Name = "metric"
)

// jsonLog is the log for a program: one JSON object a line, and nothing else.
// It has every event, whatever the verbosity.
type jsonLog struct {
	heartbeat
	verbositySetting
	screen Screen
	layout layout
	logged []*fault.Error // the failures that reports ended with
}

// layout returns what to encode for one line. The metric is nil on all but metric lines.
type layout func(event.Event, *metric, event.Verbosity) any

func newJSONLog(screen Screen, layout layout) *jsonLog {
	l := &jsonLog{screen: screen, layout: layout}
	l.print = l.printEvent
	return l
}

func (l *jsonLog) printEvent(e event.Event) {
	if e.Name == event.ReportCompleted {
		l.logged = append(l.logged, e.Failures()...)
	}
	l.write(e, nil)
	for _, m := range metrics(e) {
		l.write(event.Event{Name: metricEvent, Level: event.Info, Time: e.Time, RunID: e.RunID, Message: "METRIC"}, &m)
	}
}

func (l *jsonLog) write(e event.Event, m *metric) {
	l.screen.printf("%s\n", encode(l.layout(e, m, l.verbosity)))
}

// encode escapes the control characters that JSON allows. Printable writes them
// as JSON does, except for DEL.
func encode(value any) string {
	encoded, _ := json.Marshal(value) // only strings, times and finite numbers
	return event.Printable(strings.ReplaceAll(string(encoded), "\x7f", `\u007f`))
}

// Summarize has nothing to add: each report's last event holds its tally.
func (l *jsonLog) Summarize() {}

func (l *jsonLog) Fail(err error) {
	for _, e := range fault.Except(err, l.logged...) {
		l.write(event.Event{
			Name: errorEvent, Level: event.Error, Time: time.Now(), RunID: l.runID,
			Message: "failed", Err: e, Tally: event.Tally{Report: e.Report},
		}, nil)
	}
}

func plainLayout(e event.Event, m *metric, _ event.Verbosity) any {
	return struct {
		Time    time.Time   `json:"time"`
		Level   event.Level `json:"level"`
		Message string      `json:"message"`
		eventFields
		Metric *metric `json:"metric,omitempty"`
	}{e.Time.UTC(), e.Level, e.Message, fieldsOf(e), m}
}

// meltanoLayout has every key that Meltano needs to parse a line, even as a null.
// Meltano passes the keys of extra to its logger as arguments, and one named
// "event" crashes the run, so the fields go a level down.
func meltanoLayout(e event.Event, m *metric, verbosity event.Verbosity) any {
	record := map[string]any{
		"level": e.Level, "pid": os.Getpid(), "logger_name": program, "app_name": program,
		"ts": float64(e.Time.UnixMilli()) / 1000, "thread_name": nil, "stream_name": nil,
		"message": e.Line(), "extra": map[string]eventFields{"tap": fieldsOf(e)},
	}
	if !verbosity.Shows(e) { // Meltano hides it, unless its own --log-level is debug
		record["level"] = "debug"
	}
	if e.Report != "" {
		record["stream_name"] = e.Report
	}
	if e.Level == event.Error && e.Err != nil { // Meltano's console shows only the message
		parts := []string{e.Line()}
		for _, each := range e.Failures() {
			parts = append(parts, event.Printable(each.Fix))
		}
		record["message"] = strings.Join(parts, "; fix: ")
	}
	if m != nil {
		record["metric_info"] = m
	}
	return record
}

// eventFields are an event's fields, under the names that the manual gives.
type eventFields struct {
	Event   event.Name   `json:"event"`
	RunID   string       `json:"run_id,omitempty"`
	Reports int          `json:"reports,omitempty"`
	Report  string       `json:"report,omitempty"`
	Sync    string       `json:"sync,omitempty"`
	From    time.Time    `json:"from,omitzero"`
	To      time.Time    `json:"to,omitzero"`
	Status  event.Status `json:"status,omitempty"`
	*tallyFields
	Expected *int64         `json:"expected_rows,omitempty"`
	Changes  *event.Changes `json:"changes,omitempty"`
	Checks   []string       `json:"checks,omitempty"`
	Notes    []string       `json:"notes,omitempty"`
	Error    *errorFields   `json:"error,omitempty"`
	Others   []errorFields  `json:"other_errors,omitempty"`
}

type tallyFields struct {
	Read        int64   `json:"rows_read,omitempty"`
	Rows        int64   `json:"rows"`
	Bytes       int64   `json:"bytes"`
	Duration    float64 `json:"duration_seconds"`
	Waiting     float64 `json:"waiting_seconds"`
	Downloading float64 `json:"downloading_seconds"`
	Sending     float64 `json:"sending_seconds"`
}

type errorFields struct {
	Kind  string `json:"kind"`
	Code  string `json:"code"`
	Cause string `json:"cause"`
	Fix   string `json:"fix"`
}

func fieldsOf(e event.Event) eventFields {
	f := eventFields{
		Event: e.Name, RunID: e.RunID, Reports: e.Reports, Report: e.Report, Sync: e.Sync,
		From: e.From, To: e.To, Status: e.Status, Expected: e.Expected, Changes: e.Changes, Checks: e.Checks, Notes: e.Notes,
	}
	if e.Status != "" {
		f.tallyFields = &tallyFields{e.Read, e.Rows, e.Bytes, seconds(e.Duration), seconds(e.Waiting), seconds(e.Downloading), seconds(e.Sending)}
	}
	var failures []errorFields
	for _, each := range e.Failures() {
		failures = append(failures, errorFields{each.Code.Kind.String(), each.Code.Name, each.Cause, each.Fix})
	}
	if failures != nil {
		f.Error, f.Others = &failures[0], failures[1:]
	}
	return f
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }
