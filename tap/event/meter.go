package event

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"tap-workday-raas/tap/fault"
)

const (
	progressEvery = 200 * time.Millisecond

	// A report may have thousands of small windows or files. After the first
	// few, one is logged now and then, and the tally counts the rest.
	unitsLogged = 20
	unitEvery   = 10 * time.Second
)

// Meter keeps one report's [Tally] and emits its events. Downloads only count, and a
// ticker emits their progress, so a slow log cannot stall a response. It is safe for concurrent use.
type Meter struct {
	emit    Handler
	stop    chan struct{}
	ticking sync.WaitGroup

	mu     sync.Mutex
	tally  Tally
	since  time.Time // when the tally's durations were last updated
	active map[Status]int

	units      int       // read to their end
	unitLogged time.Time // when one was last logged
}

// NewMeter makes the meter of one report.
func NewMeter(report string, emit Handler) *Meter {
	return &Meter{
		emit: emit, stop: make(chan struct{}), active: map[Status]int{},
		tally: Tally{Report: report, Status: Waiting},
	}
}

// Start begins the clock and the progress events, which run until [Meter.Finish].
func (m *Meter) Start(mode string) {
	m.since, m.tally.Sync = time.Now(), mode
	m.info(ReportStarted, "started")
	m.ticking.Go(func() {
		for ticks := time.Tick(progressEvery); ; {
			select {
			case <-ticks:
				m.info(Progress, "")
			case <-m.stop:
				return
			}
		}
	})
}

// Finish reports the outcome and returns the final tally.
func (m *Meter) Finish(failure error) Tally {
	close(m.stop)
	m.ticking.Wait()
	e := Event{Name: ReportCompleted, Tally: m.update(func(t *Tally) { t.Done = 1 })}
	switch {
	case failure == nil:
		e.Status, e.Message = Succeeded, fmt.Sprintf("sent %s in %s", Count(e.Rows, "row"), Brief(e.Duration))
		if e.Changes != nil {
			e.Message += ": " + e.Changes.String()
		}
	case errors.Is(failure, fault.Cancelled):
		e.Status, e.Message = Cancelled, "cancelled"
	default:
		e.Status, e.Message, e.Level, e.Err = Failed, "failed", Error, fault.From(failure)
		e.Also = slices.DeleteFunc(fault.All(failure), func(each *fault.Error) bool { return *each == *e.Err })
	}
	m.emit(e)
	return e.Tally
}

func (m *Meter) event(name Name, level Level, message string) Event {
	tally := m.Tally()
	return Event{Name: name, Level: level, Message: fault.WithReport(message, tally.Report), Tally: tally}
}

func (m *Meter) info(name Name, message string) {
	m.emit(m.event(name, Info, message))
}

// SchemaChecked reports that the columns are decided.
func (m *Meter) SchemaChecked(columns int) {
	m.info(SchemaChecked, "schema checked: "+Count(columns, "column"))
}

// Extracted reports that a unit has been read to its end.
func (m *Meter) Extracted(rows, bytes int64) { m.extracted(rows, bytes, "") }

// ExtractedWindow is Extracted for one of a run's ranges.
func (m *Meter) ExtractedWindow(rows, bytes int64, window fmt.Stringer) {
	m.extracted(rows, bytes, " from "+window.String())
}

// ExtractedDate is Extracted for one date of a history.
func (m *Meter) ExtractedDate(rows, bytes int64, date time.Time) {
	m.extracted(rows, bytes, " as of "+date.Format(time.DateOnly))
}

func (m *Meter) extracted(rows, bytes int64, where string) {
	due := false
	m.update(func(t *Tally) {
		t.Read, t.Size = t.Read+rows, t.Size+bytes
		m.units++
		if due = m.units <= unitsLogged || time.Since(m.unitLogged) >= unitEvery; due {
			m.unitLogged = time.Now()
		}
	})
	if due {
		m.info(ExtractionCompleted, fmt.Sprintf("read %s (%s)%s", Count(rows, "row"), humanize.Bytes(uint64(bytes)), where))
	}
}

// Retrying reports a pause after a failure, as a [Retry] event or, during maintenance, a [Wait] event.
func (m *Meter) Retrying(name Name, failure *fault.Error, message string) {
	e := m.event(name, Warning, message)
	e.Err = failure
	m.emit(e)
}

// Inform reports something that needs no action. The report's last line repeats it.
func (m *Meter) Inform(message string) {
	m.update(func(t *Tally) { t.Notices = with(t.Notices, fault.WithReport(message, t.Report)) })
	m.info(Notice, message)
}

// Warn reports something that a person should look at.
func (m *Meter) Warn(format string, args ...any) { m.WarnOf("", format, args...) }

// WarnOf is Warn for a notice that programs must be able to pick out.
func (m *Meter) WarnOf(topic Topic, format string, args ...any) {
	e := m.event(Notice, Warning, fmt.Sprintf(format, args...))
	e.Topic = topic
	m.emit(e)
}
