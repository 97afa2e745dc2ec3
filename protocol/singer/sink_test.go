package singer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"tap-workday-raas/catalog"
	"tap-workday-raas/protocol"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/state"
)

func TestASnapshot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out bytes.Buffer
		incoming := state.File{"workers": []byte(`{"version":1}`), "removed": []byte("{\n  \"n\": 9007199254740993\n}")}
		sink := NewSink(protocol.NewWriter(t.Context(), &out), incoming)
		stream, reached := catalog.Stream{Name: "workers", Columns: workers.Columns}, state.Stream{Version: 7}
		if err := errors.Join(
			sink.Begin("workers"),
			sink.Schema(stream),
			sink.Rows("workers", 7, []byte("{\"ID\":\"1\"}\n{}\n")),
			sink.Activate("workers", 7),
			sink.Checkpoint("workers", reached, true),
			sink.End("workers", nil),
			sink.Rows(`a "b"`, 0, []byte("{}\n")),
			sink.End(`a "b"`, fault.Key.Errorf("no key")),
			sink.Close(),
		); err != nil {
			t.Fatal(err)
		}
		schema, _ := json.Marshal(Dialect.Schema(stream))
		saved, _ := json.Marshal(reached)
		last := `{"type":"STATE","value":{"bookmarks":{"removed":{"n":9007199254740993},"workers":` + string(saved) + `}}}`
		want := []string{
			`{"type":"SCHEMA","stream":"workers","schema":` + string(schema) + `,"key_properties":[]}`,
			`{"type":"RECORD","stream":"workers","record":{"ID":"1"},"version":7,"time_extracted":"2000-01-01T00:00:00Z"}`,
			`{"type":"RECORD","stream":"workers","record":{},"version":7,"time_extracted":"2000-01-01T00:00:00Z"}`,
			`{"type":"RECORD","stream":"a \"b\"","record":{},"time_extracted":"2000-01-01T00:00:00Z"}`,
			`{"type":"ACTIVATE_VERSION","stream":"workers","version":7}`,
			last,
			"",
		}
		if diff := cmp.Diff(want, strings.Split(out.String(), "\n")); diff != "" {
			t.Error(diff)
		}
		if string(incoming["workers"]) != `{"version":1}` {
			t.Error("the incoming state was changed")
		}
	})
}

func TestAStoppedRunStillEndsWithAState(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	var out bytes.Buffer
	sink := NewSink(protocol.NewWriter(ctx, &out), nil)
	stop()
	if err := sink.Rows("workers", 1, []byte("{}\n")); !errors.Is(err, context.Canceled) {
		t.Errorf("rows gave %v", err)
	}
	if err := sink.Close(); err != nil || out.String() != `{"type":"STATE","value":{"bookmarks":{}}}`+"\n" {
		t.Errorf("error %v, output %q", err, out.String())
	}
}

func TestAStateNeverLosesAnotherStreamsCheckpoint(t *testing.T) {
	var out bytes.Buffer
	sink := NewSink(protocol.NewWriter(t.Context(), &out), nil)
	var group sync.WaitGroup
	for i := range 50 {
		group.Go(func() {
			if err := sink.Checkpoint(fmt.Sprint("report_", i), state.Stream{}, true); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	for i, line := range strings.Split(strings.TrimSpace(out.String()), "\n") {
		if got := len(gjson.Get(line, "value.bookmarks").Map()); got != i+1 {
			t.Errorf("STATE %d has %d entries", i+1, got)
		}
	}
}

// timeline notes when each line is written: an activation, or the versions in a STATE.
type timeline struct {
	start time.Time
	lines []string
}

func (l *timeline) Write(text []byte) (int, error) {
	for line := range strings.Lines(string(text)) {
		what := gjson.Get(line, "value.bookmarks.@values.#.version").Raw + gjson.Get(line, "stream").Str
		l.lines = append(l.lines, fmt.Sprint(time.Since(l.start).Round(time.Second), " ", what))
	}
	return len(text), nil
}

func TestWhenAStateIsWritten(t *testing.T) {
	type step func(*Sink) error
	reach := func(stream string, version int64, urgent bool) step {
		return func(s *Sink) error { return s.Checkpoint(stream, state.Stream{Version: version}, urgent) }
	}
	wait := func(seconds time.Duration) step {
		return func(*Sink) error { time.Sleep(seconds * time.Second); return nil }
	}
	activate := func(s *Sink) error { return s.Activate("a", 9) }
	for name, c := range map[string]struct {
		padding int
		steps   []step
		want    string
	}{
		"a short run has one": {0, []step{reach("a", 2, false), reach("b", 3, false)}, "0s [2,3]"},
		"a change goes out within ten seconds, and nothing else does": {
			0, []step{reach("a", 2, false), wait(11), reach("a", 3, false), reach("b", 3, false), wait(60), reach("a", 4, false)},
			"10s [2], 20s [3,3], 1m11s [4,3], 1m11s [4,3]",
		},
		"each window of a small state goes out at once": {0, []step{reach("a", 2, true), reach("a", 3, true), wait(60)}, "0s [2], 0s [3], 1m0s [3]"},
		"those of a larger one do not":                  {smallState, []step{reach("a", 2, true), reach("a", 3, true), wait(60)}, "10s [3], 1m0s [3]"},
		"a very large one waits longer":                 {4 * largeState, []step{reach("a", 2, true), wait(60)}, "40s [2], 1m0s [2]"},
		"the earlier entry stands until the activation": {
			0, []step{activate, reach("a", 9, true), reach("b", 3, false), wait(60)}, "10s [1,3], 1m0s a, 1m0s [9,3]",
		},
		"or the last window does": {
			0, []step{reach("a", 2, false), activate, reach("a", 9, false), wait(60)}, "10s [2], 1m0s a, 1m0s [9]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				out := &timeline{start: time.Now()}
				incoming := state.File{"a": []byte(`{"version":1}`), "padding": []byte(`"` + strings.Repeat("x", c.padding) + `"`)}
				sink := NewSink(protocol.NewWriter(t.Context(), out), incoming)
				for _, step := range append(c.steps, (*Sink).Close, wait(3600)) {
					if err := step(sink); err != nil {
						t.Fatal(err)
					}
				}
				if got := strings.Join(out.lines, ", "); got != c.want {
					t.Errorf("got %s, want %s", got, c.want)
				}
			})
		})
	}
}
