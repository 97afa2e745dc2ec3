package airbyte

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tap-workday-raas/catalog"
	"tap-workday-raas/protocol"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/state"
)

// emptyRow stands in for a row with no columns, which the platform would drop
// while the destination waited for it.
const emptyRow = `{"_empty":null}`

// Sink writes a read as Airbyte messages, and keeps the platform's heartbeat
// going until it is closed.
type Sink struct {
	out       *protocol.Writer
	streams   map[string]*stream // fixed at the start
	heartbeat sync.WaitGroup
	quiet     atomic.Bool // the heartbeat logs nothing
	closing   chan struct{}
}

// stream is what the platform has been told of one stream.
type stream struct {
	out         *protocol.Writer
	name        string
	fullRefresh bool

	mu           sync.Mutex // keeps a heartbeat from coming between records and their count
	status       string
	state        json.RawMessage
	uncounted    int   // records since the last STATE
	checkpointed bool  // a checkpoint covers every record
	held         error // a failure that is written at the end of the read
}

// NewSink serves the streams of a catalog, starting from the incoming state.
func NewSink(out *protocol.Writer, selections []catalog.Selection, incoming state.File) *Sink {
	s := &Sink{out: out, streams: map[string]*stream{}, closing: make(chan struct{})}
	for _, selection := range selections {
		saved := incoming[selection.Stream]
		if saved == nil || selection.FullRefresh {
			saved = json.RawMessage(noCursor)
		}
		s.streams[selection.Stream] = &stream{out: out, name: selection.Stream, fullRefresh: selection.FullRefresh, state: saved}
	}
	s.heartbeat.Go(s.sendHeartbeats)
	return s
}

// Begin marks the stream as started.
func (s *Sink) Begin(name string) error {
	return s.withStream(name, func(st *stream) error { return st.setStatus(started) })
}

// Schema writes nothing: the destination has its schemas from the catalog.
func (*Sink) Schema(catalog.Stream) error { return nil }

// Rows writes a RECORD for each row.
func (s *Sink) Rows(name string, _ int64, rows []byte) error {
	return s.withStream(name, func(st *stream) error {
		if err := st.setStatus(running); err != nil {
			return err
		}
		sent, err := s.out.Records(protocol.Envelope{
			Prefix: `{"type":"RECORD","record":{"stream":` + protocol.Quote(name) + `,"data":`,
			Suffix: fmt.Sprintf(`,"emitted_at":%d}}`+"\n", time.Now().UnixMilli()),
			Empty:  emptyRow,
		}, rows)
		st.uncounted += sent
		st.checkpointed = false
		return err
	})
}

// Activate writes nothing: the platform replaces a table when the read exits with 0.
func (*Sink) Activate(string, int64) error { return nil }

// Checkpoint writes a STATE. That of a full refresh is empty, as it is never read back.
func (s *Sink) Checkpoint(name string, reached state.Stream, _ bool) error {
	saved, err := json.Marshal(reached)
	if err != nil {
		return fault.Internal.Errorf("the state cannot be written as JSON: %v", err)
	}
	return s.withStream(name, func(st *stream) error {
		if !st.fullRefresh {
			st.state = saved
		}
		st.checkpointed = true
		return st.writeState()
	})
}

// End writes the stream's last STATE or its error, and then its final status. The platform
// retries by the first error that it sees, so one that allows a retry waits for [Sink.Close].
func (s *Sink) End(name string, failure error) error {
	return s.withStream(name, func(st *stream) error {
		if failure != nil && failureType(failure) != configError && fault.From(failure).Code != fault.Cancelled {
			st.held = failure
			return nil
		} else if failure != nil {
			return st.fail(failure)
		}
		if !st.checkpointed {
			if err := st.writeState(); err != nil {
				return err
			}
		}
		return st.setStatus(complete)
	})
}

// Close stops the heartbeat, writes the errors that have waited, and reports whether the output has failed. Call it once.
func (s *Sink) Close() error {
	close(s.closing)
	s.heartbeat.Wait()
	for _, name := range slices.Sorted(maps.Keys(s.streams)) {
		if st := s.streams[name]; st.held != nil {
			_ = st.fail(st.held) // the writer keeps its failure
		}
	}
	return s.out.Err()
}

func (s *Sink) withStream(name string, do func(*stream) error) error {
	st := s.streams[name]
	if st == nil { // the platform would fail the whole sync, and say less
		return fault.Internal.Errorf("stream %q is not in the catalog", name)
	}
	st.mu.Lock()
	defer st.mu.Unlock()
	return do(st)
}

// The statuses of a stream, in order. It ends in one of the last two.
const (
	started    = "STARTED"
	running    = "RUNNING"
	complete   = "COMPLETE"
	incomplete = "INCOMPLETE"
)

func (st *stream) setStatus(status string) error {
	if st.status == status {
		return nil
	}
	st.status = status
	return writeTrace(st.out, "STREAM_STATUS", "stream_status", object{"stream_descriptor": st.descriptor(), "status": status})
}

func (st *stream) writeState() error {
	count := json.Number(fmt.Sprintf("%d.0", st.uncounted)) // the protocol's count is a double
	st.uncounted = 0
	return st.out.Message(message{Type: "STATE", State: object{
		"type":        "STREAM",
		"stream":      object{"stream_descriptor": st.descriptor(), "stream_state": st.state},
		"sourceStats": object{"recordCount": count},
	}})
}

// fail ends a failed stream. One that was only cancelled gets no error, since
// the platform retries by the first error it sees, and that must be the cause.
func (st *stream) fail(failure error) error {
	if fault.From(failure).Code != fault.Cancelled {
		trace := describeFailure(failure)
		trace["stream_descriptor"] = st.descriptor()
		if err := writeTrace(st.out, "ERROR", "error", trace); err != nil {
			return err
		}
	}
	return st.setStatus(incomplete)
}

func (st *stream) descriptor() object { return object{"name": st.name} }
