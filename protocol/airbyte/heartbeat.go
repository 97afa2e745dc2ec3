package airbyte

import (
	"fmt"
	"time"

	"tap-workday-raas/tap/event"
)

// A LOG tells people that the read is alive. The platform counts only a RECORD or a STATE.
const (
	logEvery   = time.Minute
	stateEvery = 10 * time.Minute
)

// SetVerbosity decides whether the LOG of each minute is written. The STATE always is.
func (s *Sink) SetVerbosity(verbosity event.Verbosity) { s.quiet.Store(verbosity == event.Quiet) }

// sendHeartbeats runs until the sink is closed. The writer keeps any failure for Close.
func (s *Sink) sendHeartbeats() {
	start := time.Now()
	logs, states := time.NewTicker(logEvery), time.NewTicker(stateEvery)
	defer logs.Stop()
	defer states.Stop()
	for {
		select {
		case <-s.closing:
			return
		case <-logs.C:
			if !s.quiet.Load() {
				_ = writeLog(s.out, event.Info, fmt.Sprintf("still running after %s", time.Since(start).Round(time.Second)))
			}
		case <-states.C:
			for _, st := range s.streams {
				st.repeatState()
			}
		}
	}
}

// repeatState writes an unfinished stream's state again, unchanged.
func (st *stream) repeatState() {
	st.mu.Lock()
	defer st.mu.Unlock()
	if st.held == nil && (st.status == started || st.status == running) {
		_ = st.writeState()
	}
}
