package main

import (
	"context"

	"tap-workday-raas/cmd/internal/term"
	"tap-workday-raas/protocol"
	"tap-workday-raas/protocol/airbyte"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
)

// useAirbyteLog moves the log from stderr, all of which the platform shows as errors, to stdout.
func (c *console) useAirbyteLog(ctx context.Context) *protocol.Writer {
	out := c.output(ctx)
	c.log = &airbyteLog{Log: c.log, out: out}
	return out
}

// airbyteLog writes events as LOG messages and failures as traces.
type airbyteLog struct {
	term.Log // on stderr, for when stdout has failed
	out      *protocol.Writer
	traced   []*fault.Error // the sink writes a trace for each of these

	verbosity event.Verbosity
	notes     term.Notes
}

func (l *airbyteLog) SetVerbosity(verbosity event.Verbosity) { l.verbosity = verbosity }

func (l *airbyteLog) Event(e event.Event) {
	if l.verbosity.Shows(e) {
		airbyte.Log(l.out)(e)
	}
	if e.Name == event.ReportCompleted {
		l.traced = append(l.traced, e.Failures()...)
		l.notes.Add(e.Report, e.Notes...)
	}
	if e.Name == event.SyncCompleted || e.Name == event.SyncCancelled {
		for _, note := range l.notes.Take(l.verbosity) {
			l.Event(event.Event{Name: event.Notice, Level: event.Info, RunID: e.RunID, Message: note})
		}
	}
}

func (l *airbyteLog) Fail(err error) {
	if rest := fault.Join(fault.Except(err, l.traced...)); rest != nil && airbyte.WriteError(l.out, rest) != nil {
		l.Log.Fail(err)
	}
}
