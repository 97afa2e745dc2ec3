package term

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"tap-workday-raas/tap/event"
)

// heartbeatEvery keeps a log from looking dead while Workday builds a report.
const heartbeatEvery = time.Minute

// heartbeat feeds a log that has no progress bar. In place of progress events,
// it prints one line of progress each minute of a sync.
type heartbeat struct {
	print   event.Handler
	mu      sync.Mutex
	tracker tracker
	runID   string      // of the latest event
	timer   *time.Timer // nil outside a sync
}

func (h *heartbeat) Event(e event.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.runID = e.RunID
	h.tracker.record(e)
	if e.Name == event.SyncStarted {
		h.timer = time.AfterFunc(heartbeatEvery, h.beat)
	} else if endsSync(e) && h.timer != nil {
		h.timer.Stop()
		h.timer = nil
	}
	if e.Name != event.Progress {
		h.print(e)
	}
}

func (h *heartbeat) beat() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.timer == nil {
		return
	}
	now := h.tracker.status()
	h.print(event.Event{
		Name: event.Wait, Level: event.Info, Time: time.Now(), RunID: h.runID,
		Message: heartbeatMessage(now), Reports: now.total,
	})
	h.timer.Reset(heartbeatEvery)
}

func heartbeatMessage(now runStatus) string {
	parts := []string{fmt.Sprintf("still running after %s: %d%%, %s", now.elapsed(), now.percent(), now.reportsDone())}
	for _, status := range []event.Status{event.Waiting, event.Downloading, event.Sending} {
		var names []string
		for _, t := range now.with(status) {
			names = append(names, t.Report)
		}
		if names != nil {
			parts = append(parts, activities[status]+": "+Some(names, maxNamed))
		}
	}
	return strings.Join(parts, "; ")
}

func endsSync(e event.Event) bool {
	return e.Name == event.SyncCompleted || e.Name == event.SyncCancelled
}
