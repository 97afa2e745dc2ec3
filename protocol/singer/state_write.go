package singer

import (
	"encoding/json"
	"maps"
	"sync"
	"time"

	"tap-workday-raas/protocol"
	"tap-workday-raas/tap/state"
)

// Every STATE repeats all the entries, so they are spaced out.
const (
	stateEvery = 10 * time.Second
	// An urgent checkpoint is written at once while the state is smaller than this.
	smallState = 64 << 10
	// A state larger than this waits longer, in proportion.
	largeState = 256 << 10
)

// stateWriter holds each stream's entry, and decides when a STATE is written.
type stateWriter struct {
	out *protocol.Writer

	mu        sync.Mutex // held until a STATE is out, so that an older one never follows it
	bookmarks state.File
	written   time.Time   // when the last STATE went out, or the run began
	due       *time.Timer // nil unless a change awaits its STATE
}

func newStateWriter(out *protocol.Writer, incoming state.File) *stateWriter {
	s := &stateWriter{out: out, bookmarks: state.File{}, written: time.Now()}
	maps.Copy(s.bookmarks, incoming)
	return s
}

// set replaces an entry, and writes a STATE now or sees that one follows.
func (s *stateWriter) set(stream string, entry json.RawMessage, urgent bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bookmarks[stream] = entry
	wait := s.wait()
	if wait <= 0 || urgent && s.size() < smallState {
		return s.write()
	}
	if s.due == nil {
		s.due = time.AfterFunc(wait, s.writeIfDue)
	}
	return s.out.Err()
}

func (s *stateWriter) writeIfDue() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if wait := s.wait(); s.due != nil && wait > 0 { // the state has grown
		s.due.Reset(wait)
	} else if s.due != nil {
		_ = s.write() // the writer keeps its failure for the next caller
	}
}

// close writes the activations and the last STATE, with their entries. They leave in one
// write, so that a target is most unlikely to get an activation without its entry.
func (s *stateWriter) close(activations []any, entries state.File) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.Copy(s.bookmarks, entries)
	return s.write(activations...)
}

func (s *stateWriter) write(before ...any) error {
	if s.due != nil {
		s.due.Stop()
	}
	err := s.out.Message(append(before, struct {
		Type  string                `json:"type"`
		Value map[string]state.File `json:"value"`
	}{"STATE", map[string]state.File{"bookmarks": s.bookmarks}})...)
	s.written, s.due = time.Now(), nil
	return err
}

// wait is how long it is until the next STATE may go out.
func (s *stateWriter) wait() time.Duration {
	return stateEvery*time.Duration(max(s.size(), largeState))/largeState - time.Since(s.written)
}

func (s *stateWriter) size() (bytes int) {
	for stream, entry := range s.bookmarks {
		bytes += len(stream) + len(entry)
	}
	return bytes
}
