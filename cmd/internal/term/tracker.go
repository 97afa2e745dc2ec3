package term

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"tap-workday-raas/tap/event"
)

// activities are the words for a running report's status.
var activities = map[event.Status]string{
	event.Waiting:     "waiting for Workday",
	event.Downloading: "downloading",
	event.Sending:     "being sent",
}

// tracker keeps the latest tally of each report of a sync, for readers on other
// goroutines. The zero value is ready for use.
type tracker struct {
	mu    sync.Mutex
	now   runStatus
	index map[string]int // of tallies, by report; nil before a sync
}

// runStatus is a run's progress at one moment.
type runStatus struct {
	started time.Time
	total   int
	tallies []event.Tally // in the order that the reports started
}

func (t *tracker) record(e event.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if e.Name == event.SyncStarted {
		t.now, t.index = runStatus{started: time.Now(), total: e.Reports}, map[string]int{}
	}
	// An extraction completes between downloading and sending, which must not show as waiting.
	if t.index == nil || e.Report == "" || e.Status == "" || e.Name == event.ExtractionCompleted {
		return
	}
	if i, known := t.index[e.Report]; known {
		t.now.tallies[i] = e.Tally
		return
	}
	t.index[e.Report] = len(t.now.tallies)
	t.now.tallies = append(t.now.tallies, e.Tally)
}

func (t *tracker) status() runStatus {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := t.now
	now.tallies = slices.Clone(now.tallies)
	return now
}

// running lists the unfinished reports, those that are moving rows first.
func (s runStatus) running() []event.Tally {
	return slices.Concat(s.with(event.Sending, event.Downloading), s.with(event.Waiting))
}

func (s runStatus) with(statuses ...event.Status) []event.Tally {
	return slices.DeleteFunc(slices.Clone(s.tallies), func(t event.Tally) bool {
		return !slices.Contains(statuses, t.Status)
	})
}

func (s runStatus) finished() int { return len(s.tallies) - len(s.running()) }

func (s runStatus) percent() int {
	done := float64(s.finished())
	for _, t := range s.running() {
		done += t.Done
	}
	return int(100 * done / float64(max(s.total, 1)))
}

func (s runStatus) reportsDone() string {
	return fmt.Sprintf("%d of %s done", s.finished(), event.Count(s.total, "report"))
}

func (s runStatus) elapsed() string { return shortDuration(time.Since(s.started)) }
