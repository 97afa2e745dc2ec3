// Package singer speaks the Singer protocol, as Meltano and its targets expect it.
//
// [ReadCatalog] and [ReadState] take a run's input, and a [Sink] or a [BatchSink]
// writes its output. Every STATE holds the entries of all streams, read in this run or
// not, because Meltano replaces what it has stored with the last one.
package singer

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"tap-workday-raas/catalog"
	"tap-workday-raas/protocol"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/state"
)

// Sink writes a sync as Singer messages.
//
// Activations wait for [Sink.Close]. Most targets of the Meltano SDK act on one without
// storing their buffered rows first, so the table lacks those until the input ends.
type Sink struct {
	out    *protocol.Writer
	states *stateWriter

	mu      sync.Mutex
	waiting map[string]activation // by stream
}

// activation is a table version, and the state that is true once that version has been activated.
type activation struct {
	version int64
	entry   json.RawMessage
}

// NewSink starts from the incoming state, which it leaves unchanged.
func NewSink(out *protocol.Writer, incoming state.File) *Sink {
	return &Sink{out: out, states: newStateWriter(out, incoming), waiting: map[string]activation{}}
}

// Begin writes nothing: some targets drop a table as soon as they hear of its stream.
func (*Sink) Begin(string) error { return nil }

// Schema writes a SCHEMA.
func (s *Sink) Schema(stream catalog.Stream) error {
	return s.out.Message(struct {
		Type   string          `json:"type"`
		Stream string          `json:"stream"`
		Schema json.RawMessage `json:"schema"`
		Key    []string        `json:"key_properties"`
	}{"SCHEMA", stream.Name, Dialect.Schema(stream), keyOf(stream)})
}

// Rows writes a RECORD for each row.
func (s *Sink) Rows(stream string, version int64, rows []byte) error {
	suffix := `,"time_extracted":"` + timeExtracted() + "\"}\n"
	if version != 0 {
		suffix = fmt.Sprintf(`,"version":%d%s`, version, suffix)
	}
	prefix := `{"type":"RECORD","stream":` + protocol.Quote(stream) + `,"record":`
	_, err := s.out.Records(protocol.Envelope{Prefix: prefix, Suffix: suffix}, rows)
	return err
}

func timeExtracted() string { return time.Now().UTC().Format(time.RFC3339) }

// Activate leaves an ACTIVATE_VERSION for the end of the run.
func (s *Sink) Activate(stream string, version int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting[stream] = activation{version: version}
	return nil
}

// Checkpoint replaces the stream's entry in later STATE messages. If the stream's activation is
// waiting, so does the entry: a run that is killed before it must take the snapshot again.
func (s *Sink) Checkpoint(stream string, reached state.Stream, urgent bool) error {
	entry, err := json.Marshal(reached)
	if err != nil {
		return fault.Internal.Errorf("the state cannot be written as JSON: %v", err)
	}
	s.mu.Lock()
	waiting, waits := s.waiting[stream]
	if waits {
		s.waiting[stream] = activation{waiting.version, entry}
	}
	s.mu.Unlock()
	if waits {
		return nil
	}
	return s.states.set(stream, entry, urgent)
}

// End writes nothing: Singer has no message for how a stream ended.
func (*Sink) End(string, error) error { return nil }

// Close ends a sync, failed or not, with its activations and then a STATE: some targets
// forget one that a RECORD follows.
func (s *Sink) Close() error { return s.closeWith(state.File{}) }

// closeWith adds entries to the last STATE.
func (s *Sink) closeWith(entries state.File) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var activations []any
	for _, stream := range slices.Sorted(maps.Keys(s.waiting)) {
		waiting := s.waiting[stream]
		activations = append(activations, struct {
			Type    string `json:"type"`
			Stream  string `json:"stream"`
			Version int64  `json:"version"`
		}{"ACTIVATE_VERSION", stream, waiting.version})
		if waiting.entry != nil {
			entries[stream] = waiting.entry
		}
	}
	return s.states.close(activations, entries)
}

// keyOf is never nil, since targets refuse a null key_properties.
func keyOf(stream catalog.Stream) []string { return append([]string{}, stream.Key...) }
