package term

import (
	"strings"
	"time"

	"tap-workday-raas/tap/event"
)

// textLog is the log for a file or an orchestrator: one readable line an event.
type textLog struct {
	heartbeat
	verbositySetting
	screen Screen
	notes  Notes
}

func newTextLog(screen Screen) *textLog {
	l := &textLog{screen: Screen{Writer: screen.Writer}}
	l.print = l.printEvent
	return l
}

func (l *textLog) printEvent(e event.Event) {
	if l.verbosity.Shows(e) {
		l.screen.printf("%s %s %s\n", e.Time.UTC().Format(time.RFC3339), strings.ToUpper(string(e.Level)), e.Tagged())
	}
	if e.Name != event.ReportCompleted || l.verbosity == event.Quiet {
		return
	}
	for _, m := range metrics(e) {
		l.screen.printf("INFO METRIC: %s\n", encode(m))
	}
	l.notes.Add(e.Report, e.Notes...)
}

func (l *textLog) Summarize() { l.screen.notes(&l.notes, l.verbosity) }

// Fail repeats each cause beside its fix, since an orchestrator may show only a log's last lines.
func (l *textLog) Fail(err error) { l.screen.Failures(err) }
