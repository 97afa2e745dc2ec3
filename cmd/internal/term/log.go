package term

import (
	"bytes"
	"os"

	"github.com/jedib0t/go-pretty/v6/text"

	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
)

// Log reports a run on stderr.
type Log interface {
	// SetVerbosity comes before the first event.
	SetVerbosity(event.Verbosity)
	// Event is an [event.Handler].
	Event(event.Event)
	// Summarize follows a sync, once its last row is out.
	Summarize()
	// Fail comes last, and prints each failure in err once.
	Fail(err error)
}

// verbositySetting holds a log's verbosity, which may not be known until the config is read.
type verbositySetting struct{ verbosity event.Verbosity }

func (s *verbositySetting) SetVerbosity(verbosity event.Verbosity) { s.verbosity = verbosity }

// Format is what the user asked the log to look like.
type Format string

// The formats. Auto is whatever suits the reader: a terminal, Meltano or a file.
const (
	Auto Format = "auto"
	Text Format = "text"
	JSON Format = "json"
)

// NewLog picks the log for a format and a reader. Progress bars would be mixed
// into the rows if those went to the terminal too, so the caller says if they do.
func NewLog(stderr Screen, format Format, rowsOnTerminal bool) Log {
	switch {
	case format != Text && meltanoWantsJSON():
		return newJSONLog(stderr, meltanoLayout)
	case format == JSON:
		return newJSONLog(stderr, plainLayout)
	case format == Auto && stderr.IsTerminal():
		return &terminalLog{screen: stderr, messages: stderr, rowsOnTerminal: rowsOnTerminal}
	default:
		return newTextLog(stderr)
	}
}

// meltanoWantsJSON reads the logging config that Meltano writes for every tap.
// It names the SDK's formatter only when Meltano will parse what that prints.
func meltanoWantsJSON() bool {
	config, err := os.ReadFile(os.Getenv("SINGER_SDK_LOG_CONFIG"))
	return err == nil && bytes.Contains(config, []byte("StructuredFormatter"))
}

// Failures prints each distinct failure with its fix and its code.
func (s Screen) Failures(err error) {
	var all byReport[fault.Error]
	for _, e := range fault.All(err) {
		all.add(fault.Error{Code: e.Code, Cause: e.Cause, Fix: e.Fix}, e.Report)
	}
	for _, e := range all {
		s.Labelled(text.FgRed, "error:", e.prefix(maxNamed)+e.message.Cause)
		s.Labelled(text.FgGreen, "  fix:", e.message.Fix)
		s.Labelled(text.Faint, " code:", e.message.Code.Name)
	}
}
