package airbyte

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"tap-workday-raas/catalog"
	"tap-workday-raas/protocol"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/state"
)

var (
	selections = []catalog.Selection{{Stream: "known"}, {Stream: "fresh"}, {Stream: "full", FullRefresh: true}}
	incoming   = state.File{"known": []byte(`{"version":1}`), "full": []byte(`{"version":1}`)}
	twoRows    = []byte("{\"a\":1}\n{\"a\":2}\n")
)

// sketch gives a few words for each message. A STATE has its stream, its count, and its version if it has one.
func sketch(output string) string {
	var lines []string
	for line := range strings.Lines(output) {
		var words []string
		for _, found := range gjson.GetMany(line, "record.stream", "log.level", "trace.stream_status.status",
			"trace.error.failure_type", "trace.error.stream_descriptor.name",
			"state.stream.stream_descriptor.name", "state.sourceStats.recordCount", "state.stream.stream_state.version") {
			if found.Exists() {
				words = append(words, strings.Trim(found.Raw, `"`))
			}
		}
		lines = append(lines, strings.Join(words, ":"))
	}
	return strings.Join(lines, " ")
}

func run(t *testing.T, name string, failure error, steps func(*Sink) error) string {
	return written(t, func(w *protocol.Writer) error {
		s := NewSink(w, selections, incoming)
		return errors.Join(s.Begin(name), steps(s), s.End(name, failure), s.Close())
	})
}

func TestAFullRefresh(t *testing.T) {
	got := run(t, "full", nil, func(s *Sink) error {
		return errors.Join(s.Schema(catalog.Stream{Name: "full"}), s.Rows("full", 7, []byte("{\"a\":1}\n{}\n")),
			s.Activate("full", 7), s.Checkpoint("full", state.Stream{Version: 7}, false))
	})
	status := func(status string) string {
		return `{"type":"TRACE","trace":{"emitted_at":946684800000,"stream_status":{"status":"` + status + `","stream_descriptor":{"name":"full"}},"type":"STREAM_STATUS"}}`
	}
	want := []string{
		status("STARTED"),
		status("RUNNING"),
		`{"type":"RECORD","record":{"stream":"full","data":{"a":1},"emitted_at":946684800000}}`,
		`{"type":"RECORD","record":{"stream":"full","data":{"_empty":null},"emitted_at":946684800000}}`,
		`{"type":"STATE","state":{"sourceStats":{"recordCount":2.0},"stream":{"stream_descriptor":{"name":"full"},"stream_state":{"__ab_no_cursor_state_message":true}},"type":"STREAM"}}`,
		status("COMPLETE"),
		"",
	}
	if diff := cmp.Diff(want, strings.Split(got, "\n")); diff != "" {
		t.Error(diff)
	}
}

func TestAStream(t *testing.T) {
	rows := func(s *Sink) error { return s.Rows("known", 0, twoRows) }
	checkpoint := func(s *Sink) error { return s.Checkpoint("known", state.Stream{Version: 2}, false) }
	for name, c := range map[string]struct {
		steps   []func(*Sink) error
		failure error
		want    string
	}{
		"a count starts again at each state": {
			[]func(*Sink) error{rows, rows, checkpoint, rows, checkpoint}, nil,
			"RUNNING known known known known known:4.0:2 known known known:2.0:2 COMPLETE",
		},
		"with no checkpoint it ends on its incoming state": {
			[]func(*Sink) error{rows}, nil, "RUNNING known known known:2.0:1 COMPLETE",
		},
		"with no rows it still ends on a state": {nil, nil, "known:0.0:1 COMPLETE"},
		"a failure gives no state past the last checkpoint": {
			[]func(*Sink) error{checkpoint, rows}, fault.Cut.Errorf("cut"),
			"known:0.0:2 RUNNING known known transient_error:known INCOMPLETE",
		},
		"being cancelled is not the error that decides a retry": {nil, context.Canceled, "INCOMPLETE"},
	} {
		t.Run(name, func(t *testing.T) {
			got := sketch(run(t, "known", c.failure, func(s *Sink) (err error) {
				for _, step := range c.steps {
					err = errors.Join(err, step(s))
				}
				return err
			}))
			if got != "STARTED "+c.want {
				t.Errorf("got %q, want STARTED and %q", got, c.want)
			}
		})
	}
}

func TestTheHeartbeatRepeatsTheStateOfUnfinishedStreams(t *testing.T) {
	got := sketch(run(t, "known", nil, func(s *Sink) error {
		err := errors.Join(s.Begin("full"), s.End("full", nil), s.Rows("known", 0, twoRows))
		time.Sleep(20*time.Minute + time.Second)
		return errors.Join(err, s.Checkpoint("known", state.Stream{Version: 2}, false))
	}))
	want := "STARTED STARTED full:0.0 COMPLETE RUNNING known known known:2.0:1 known:0.0:1 known:0.0:2 COMPLETE"
	if strings.Count(got, "INFO") != 20 || strings.ReplaceAll(got, " INFO", "") != want {
		t.Errorf("got %q, want 20 logs among %q", got, want)
	}
}

func TestAQuietHeartbeatHasOnlyItsStates(t *testing.T) {
	got := sketch(run(t, "known", nil, func(s *Sink) error {
		s.SetVerbosity(event.Quiet)
		time.Sleep(10*time.Minute + time.Second)
		return nil
	}))
	if want := "STARTED known:0.0:1 known:0.0:1 COMPLETE"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheHeartbeatInventsNoState(t *testing.T) {
	got := run(t, "fresh", context.Canceled, func(*Sink) error {
		time.Sleep(11 * time.Minute)
		return nil
	})
	if strings.Count(got, `"stream_state":`+noCursor) != 1 {
		t.Errorf("got %s", got)
	}
}

func TestNothingIsSaidOfAStreamOutsideTheCatalog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := NewSink(protocol.NewWriter(t.Context(), io.Discard), selections, nil)
		if err := errors.Join(s.Rows("other", 0, twoRows), s.Close()); !errors.Is(err, fault.Internal) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAFailedCheckIsTheFirstErrorThatThePlatformSees(t *testing.T) {
	for _, code := range []*fault.Code{fault.Key, fault.Control, fault.Shrunk, fault.Drift, fault.Value} {
		got := sketch(run(t, "known", code.Errorf("wrong"), func(s *Sink) error {
			return errors.Join(s.Begin("full"), s.End("full", fault.Server.Errorf("busy")))
		}))
		if want := "STARTED STARTED config_error:known INCOMPLETE transient_error:full INCOMPLETE"; got != want {
			t.Errorf("%s: got %q, want %q", code.Name, got, want)
		}
	}
}
