package term

import (
	"github.com/jedib0t/go-pretty/v6/text"

	"tap-workday-raas/tap/event"
)

// terminalLog is the log for a person: live progress, a line for each
// warning, and a summary.
type terminalLog struct {
	verbositySetting
	screen         Screen
	rowsOnTerminal bool // so there is no progress bar
	tracker        tracker
	end            event.Event

	messages     Screen // prints above the bar while there is one
	stopProgress func()
}

func (l *terminalLog) Event(e event.Event) {
	l.tracker.record(e)
	switch {
	case e.Name == event.SyncStarted:
		if !l.rowsOnTerminal && l.verbosity != event.Quiet {
			l.messages.Writer, l.stopProgress = startProgress(l.screen, &l.tracker)
		}
	case endsSync(e):
		l.end = e
		l.endProgress()
	case e.Name == event.ReportCompleted: // left to Summarize and Fail
	case l.verbosity.Shows(e):
		color := text.FgYellow
		if e.Level == event.Info {
			color = text.FgCyan
		}
		l.messages.Labelled(color, string(e.Level)+":", e.Line())
	}
}

func (l *terminalLog) endProgress() {
	if l.stopProgress != nil {
		l.stopProgress()
		l.messages, l.stopProgress = l.screen, nil
	}
}

func (l *terminalLog) Summarize() {
	if l.verbosity != event.Quiet {
		l.screen.summary(l.tracker.status().tallies, l.end, l.verbosity)
	}
	l.tracker = tracker{}
}

func (l *terminalLog) Fail(err error) {
	l.endProgress()
	l.screen.Failures(err)
}
