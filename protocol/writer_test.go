package protocol

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"tap-workday-raas/tap/fault"
)

var brackets = Envelope{Prefix: "[", Suffix: "]\n"}

// rowsOf makes count rows of width bytes each, newline included.
func rowsOf(count, width int) []byte {
	return bytes.Repeat([]byte(`{"a":"`+strings.Repeat("x", width-9)+"\"}\n"), count)
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestRecords(t *testing.T) {
	long := `{"a":"` + strings.Repeat("x", 3*maxChunkSize) + `"}`
	for name, c := range map[string]struct {
		empty, rows, want string
	}{
		"no rows write nothing":                 {"", "", ""},
		"each row gets the envelope":            {"", "{\"a\":1}\n{}\n", "[{\"a\":1}]\n[{}]\n"},
		"an empty row can be replaced":          {"null", "{}\n{\"a\":{}}\n", "[null]\n[{\"a\":{}}]\n"},
		"a row longer than a chunk stays whole": {"", "{}\n" + long + "\n{}\n", "[{}]\n[" + long + "]\n[{}]\n"},
	} {
		t.Run(name, func(t *testing.T) {
			var out bytes.Buffer
			envelope := brackets
			envelope.Empty = c.empty
			sent, err := NewWriter(t.Context(), &out).Records(envelope, []byte(c.rows))
			if err != nil || sent != strings.Count(c.want, "\n") || out.String() != c.want {
				t.Errorf("sent %d, error %v, output %.80q", sent, err, out.String())
			}
		})
	}
}

func TestWritesAreLargeAndHoldWholeLines(t *testing.T) {
	writes := 0
	w := NewWriter(t.Context(), writerFunc(func(p []byte) (int, error) {
		writes++
		if len(p) > maxChunkSize || !bytes.HasPrefix(p, []byte("[{")) || !bytes.HasSuffix(p, []byte("}]\n")) {
			t.Errorf("write %d has %d bytes, or a cut line", writes, len(p))
		}
		return len(p), nil
	}))
	if sent, err := w.Records(brackets, rowsOf(1024, 1022)); sent != 1024 || err != nil || writes != 8 {
		t.Errorf("sent %d rows in %d writes, error %v", sent, writes, err)
	}
}

func TestEachStreamKeepsItsOrderAmongAHundred(t *testing.T) {
	const streams, steps = 100, 20
	var out bytes.Buffer
	w := NewWriter(t.Context(), &out)
	var group sync.WaitGroup
	for stream := range streams {
		group.Go(func() {
			for step := 0; step < steps; step += 2 {
				_, err := w.Records(Envelope{Prefix: fmt.Sprintf("[%d,", stream), Suffix: "]\n"}, fmt.Appendln(nil, step))
				if err = errors.Join(err, w.Message([]int{stream, step + 1})); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	var next [streams]int
	for line := range strings.Lines(out.String()) {
		var stream, step int
		if _, err := fmt.Sscanf(line, "[%d,%d]\n", &stream, &step); err != nil || step != next[stream] {
			t.Fatalf("line %q is cut or out of order", line)
		}
		next[stream]++
	}
	if lines := strings.Count(out.String(), "\n"); lines != streams*steps {
		t.Errorf("got %d lines", lines)
	}
}

func TestAFailedWriteIsFinal(t *testing.T) {
	writes := 0
	w := NewWriter(t.Context(), writerFunc(func([]byte) (int, error) {
		writes++
		return 0, io.ErrClosedPipe
	}))
	sent, first := w.Records(brackets, rowsOf(1, 10))
	<-w.Closed()
	for _, err := range []error{first, w.Message("state"), w.Err()} {
		if !errors.Is(err, fault.Output) {
			t.Errorf("got %v, want an output fault", err)
		}
	}
	if sent != 0 || writes != 1 {
		t.Errorf("sent %d rows in %d writes", sent, writes)
	}
}

func TestAStoppedRunSendsMessagesButNoRows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		var out bytes.Buffer
		w := NewWriter(ctx, &out)
		stop()
		time.Sleep(time.Minute) // however long the run takes to wind down
		if sent, err := w.Records(brackets, rowsOf(1, 10)); sent != 0 || !errors.Is(err, context.Canceled) {
			t.Errorf("sent %d, error %v", sent, err)
		}
		if err := w.Message("<state>"); err != nil || out.String() != "\"<state>\"\n" {
			t.Errorf("error %v, output %q", err, out.String())
		}
	})
}

func TestASlowTargetHoldsUpOnlyARunThatGoesOn(t *testing.T) {
	for name, c := range map[string]struct {
		pause   time.Duration
		stopped bool
		took    time.Duration
		want    error
	}{
		"a run waits as long as it must":       {time.Hour, false, 10 * time.Hour, nil},
		"a stopped run leaves a stuck write":   {time.Hour, true, grace, fault.Output},
		"one grace is shared by all writes":    {grace * 2 / 5, true, grace, fault.Output},
		"a stopped run waits for quick writes": {grace / 20, true, grace / 2, nil},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, stop := context.WithCancel(t.Context())
				defer stop()
				w := NewWriter(ctx, writerFunc(func(p []byte) (int, error) {
					select {
					case <-time.After(c.pause):
					case <-t.Context().Done():
					}
					return len(p), nil
				}))
				if c.stopped {
					stop()
				}
				start := time.Now()
				var err error
				for range 10 {
					err = w.Message("state")
				}
				if took := time.Since(start); took != c.took || !errors.Is(err, c.want) {
					t.Errorf("took %v with error %v", took, err)
				}
			})
		})
	}
}

func TestWaitingRowsAreRefusedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		reader, stuck := io.Pipe()
		defer reader.Close()
		w := NewWriter(ctx, stuck)
		go w.Message("state") //nolint:errcheck // it only holds the turn
		synctest.Wait()
		start := time.Now()
		time.AfterFunc(time.Hour, stop)
		var group sync.WaitGroup
		for range 2 * bufferCount {
			group.Go(func() {
				if _, err := w.Records(brackets, rowsOf(1, 10)); !errors.Is(err, context.Canceled) || time.Since(start) != time.Hour {
					t.Errorf("got %v after %v", err, time.Since(start))
				}
			})
		}
		group.Wait()
	})
}
