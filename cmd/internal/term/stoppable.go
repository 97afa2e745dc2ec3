package term

import (
	"bytes"
	"context"
	"io"
	"sync"
	"time"
)

// stopGrace is how long a stopped run waits for the reader of its log, over all its writes.
const stopGrace = 500 * time.Millisecond

// Stoppable returns a screen that cannot keep a run from ending. Once ctx has ended,
// a reader that keeps it waiting gets nothing more.
func (s Screen) Stoppable(ctx context.Context) Screen {
	s.Writer = &stoppableWriter{out: s.Writer, run: ctx, graceLeft: stopGrace}
	return s
}

type stoppableWriter struct {
	out io.Writer
	run context.Context

	mu        sync.Mutex
	graceLeft time.Duration
}

func (w *stoppableWriter) Write(text []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.graceLeft <= 0 {
		return 0, w.run.Err()
	}
	// A blocked write cannot be interrupted, so it runs in a goroutine that can be abandoned.
	done := make(chan error, 1)
	go func(text []byte) {
		_, err := w.out.Write(text)
		done <- err
	}(bytes.Clone(text))
	select {
	case err := <-done:
		return len(text), err
	case <-w.run.Done():
	}
	defer func(start time.Time) { w.graceLeft -= time.Since(start) }(time.Now())
	select {
	case err := <-done:
		return len(text), err
	case <-time.After(w.graceLeft):
		return 0, w.run.Err()
	}
}
