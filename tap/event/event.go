// Package event is what a run reports about itself.
//
// Each report's [Meter] emits an [Event] once, and a [Handler] renders it: as a
// readable line, as JSON, as an Airbyte LOG or as a progress bar. No event holds
// a cell value or a secret.
package event

import (
	"time"

	"tap-workday-raas/tap/fault"
)

// Name is an event's stable name.
type Name string

// The events of a run. Progress is for live displays and is never logged.
const (
	SyncStarted         Name = "sync_started"
	ReportStarted       Name = "report_started"
	SchemaChecked       Name = "schema_checked"
	ExtractionCompleted Name = "extraction_completed"
	ReportCompleted     Name = "report_completed"
	SyncCompleted       Name = "sync_completed"
	SyncCancelled       Name = "sync_cancelled"
	Retry               Name = "retry"
	Wait                Name = "wait"
	Notice              Name = "notice"
	Progress            Name = "progress"
)

// Topic marks a sort of notice.
type Topic string

// IgnoredPrompt is the notice that a date prompt has no filter behind it.
const IgnoredPrompt Topic = "ignored_prompt"

// Level is an event's severity.
type Level string

// The levels.
const (
	Info    Level = "info"
	Warning Level = "warning"
	Error   Level = "error"
)

// Status is where a report or a run stands.
type Status string

// A report moves among the first three, and ends in one of the last three.
const (
	Waiting     Status = "waiting"
	Downloading Status = "downloading"
	Sending     Status = "sending"
	Succeeded   Status = "succeeded"
	Failed      Status = "failed"
	Cancelled   Status = "cancelled"
)

// Event is one moment of a run.
type Event struct {
	Name    Name
	Level   Level
	Time    time.Time
	RunID   string
	Topic   Topic          // what a notice is about, where a program needs to know
	Message string         // one readable sentence, without the report's name
	Err     *fault.Error   // why it failed, or why it is retried
	Also    []*fault.Error // a report's other failures, none of which outranks Err
	Reports int            // how many reports the run has
	Tally                  // the report's so far; on the run's own events, the total
}

// Failures lists Err and Also together.
func (e Event) Failures() []*fault.Error {
	if e.Err == nil {
		return nil
	}
	return append([]*fault.Error{e.Err}, e.Also...)
}

// Tally is what a report has done so far.
type Tally struct {
	Report   string
	Sync     string    // full, from_start, incremental, backfill, or a file drop's mode
	From, To time.Time // zero for a blank bound
	Status   Status
	Read     int64    // rows in the spool or past it, repeats included
	Size     int64    // the bytes that those rows came in
	Rows     int64    // sent to the target
	Bytes    int64    // read from the source, after decompression
	Done     float64  // an estimate from 0 to 1
	Expected *int64   // the control's count
	Changes  *Changes // nil unless only changes are sent
	Checks   []string // those that passed
	Notices  []string // what [Meter.Inform] was told, for a log that shows only how the report ended
	Notes    []string // for the summary, such as a check that could not run
	Duration time.Duration

	// Duration, split by the Status that the report was in.
	Waiting, Downloading, Sending time.Duration
}

// The names in [Tally.Checks], as the logs and the audit stream show them.
const (
	KeyCheck     = "key"
	CountCheck   = "control_count"
	SumsCheck    = "control_sums"
	GuardCheck   = "guard"
	MinRowsCheck = "min_rows"
)

// Handler receives events one at a time, in order.
type Handler func(Event)
