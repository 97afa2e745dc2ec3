// Package protocol holds what Singer and Airbyte share: above all the [Writer],
// the one owner of stdout.
//
// Rows and messages leave as whole lines, in the order of the calls, and a call
// returns only once its lines are out, so a state never goes out before its rows.
// A target that stops reading can delay a run, but cannot keep it from stopping.
package protocol

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"time"

	"tap-workday-raas/tap/fault"
)

const (
	// grace is how long a stopped run waits for its target, over all its writes.
	grace = 600 * time.Millisecond
	// watchEvery is how often an idle output is checked for a reader that has gone.
	watchEvery = 100 * time.Millisecond
)

// Writer sends lines to a target. It is safe for concurrent use.
//
// Once its context ends, rows are refused with the context's error, while
// messages still go out unless the target keeps them waiting. Any other failure
// is a [fault.Output], and every later call returns it too.
type Writer struct {
	run    context.Context
	broken context.Context // ends with the first failure as its cause
	fail   context.CancelCauseFunc

	buffers   chan []byte // for wrapping rows; taking one bounds the memory of many streams
	chunkSize int

	lock      chan struct{} // guards the fields below; a channel, so that waiting can be cancelled
	out       io.Writer
	pipe      *pipe // nil unless the output's free space can be measured
	graceLeft time.Duration
}

// NewWriter takes over out for a run that stops when ctx ends.
func NewWriter(ctx context.Context, out io.Writer) *Writer {
	w := &Writer{
		run:       ctx,
		buffers:   make(chan []byte, bufferCount),
		chunkSize: maxChunkSize,
		lock:      make(chan struct{}, 1),
		out:       out,
		graceLeft: grace,
	}
	w.broken, w.fail = context.WithCancelCause(context.Background())
	for range bufferCount {
		w.buffers <- nil
	}
	if file, ok := out.(*os.File); ok {
		if w.pipe = growPipe(file); w.pipe != nil {
			w.chunkSize = min(maxChunkSize, w.pipe.size/4)
		}
		go w.watch(file)
	}
	return w
}

// Closed is closed when the output has failed. On Unix that includes a reader
// that went away while nothing was being written.
func (w *Writer) Closed() <-chan struct{} { return w.broken.Done() }

// Err says why the output has failed, or is nil.
func (w *Writer) Err() error { return context.Cause(w.broken) }

// Message sends each value as one line of JSON, all in one write.
func (w *Writer) Message(values ...any) error { return w.encode("", values...) }

// Document sends a value as indented JSON.
func (w *Writer) Document(value any) error { return w.encode("  ", value) }

// Text sends lines as they are. The text must end with a newline.
func (w *Writer) Text(lines string) error { return w.send([]byte(lines), messages) }

func (w *Writer) encode(indent string, values ...any) error {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	for _, value := range values {
		if err := encoder.Encode(value); err != nil {
			return fault.Internal.Errorf("a message cannot be written as JSON: %v", err)
		}
	}
	return w.send(lines.Bytes(), messages)
}

// lineKind is what a write carries. Once a run stops, only messages are written.
type lineKind bool

const (
	records  lineKind = true
	messages lineKind = false
)

// send writes all of the lines or none, unless the output fails halfway.
func (w *Writer) send(lines []byte, kind lineKind) error {
	var refused <-chan struct{}
	if kind == records {
		refused = w.run.Done()
	}
	select {
	case w.lock <- struct{}{}:
		defer func() { <-w.lock }()
	case <-refused:
		return w.checkWritable(kind)
	}
	if err := w.checkWritable(kind); err != nil {
		return err
	}
	if w.pipe != nil && len(lines) <= w.chunkSize && w.pipe.fits(len(lines), kind) {
		return w.write(lines) // it cannot block
	}
	done := make(chan error, 1)
	// A blocked write cannot be interrupted, so it runs in a goroutine that can be abandoned.
	go func() { done <- w.writeWhenRoom(lines, kind) }()
	return w.await(done)
}

// checkWritable fails if lines of this kind can no longer be written.
func (w *Writer) checkWritable(kind lineKind) error {
	if err := w.Err(); err != nil || kind == messages {
		return err
	}
	return w.run.Err()
}

func (w *Writer) writeWhenRoom(lines []byte, kind lineKind) error {
	if w.pipe != nil {
		if err := w.pipe.awaitRoom(len(lines), kind, func() error { return w.checkWritable(kind) }); err != nil {
			return err
		}
	}
	return w.write(lines)
}

func (w *Writer) write(lines []byte) error {
	if _, err := w.out.Write(lines); err != nil {
		w.fail(fault.Output.Errorf("the output cannot be written: %v", err))
		return w.Err()
	}
	return nil
}

// await waits for a write: without limit while the run lasts, and then for what
// is left of the grace. Only time spent here counts, so a run that is slow to
// wind down still gets its last state to a target that is reading.
func (w *Writer) await(done <-chan error) error {
	select {
	case err := <-done:
		return err
	case <-w.run.Done():
	}
	start := time.Now()
	select {
	case err := <-done:
		w.graceLeft -= time.Since(start)
		return err
	case <-time.After(w.graceLeft):
		w.fail(fault.Output.Errorf("the run was stopped, and the target did not read its last lines"))
		return w.Err()
	}
}

func (w *Writer) watch(file *os.File) {
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	for !hungUp(file) {
		select {
		case <-ticker.C:
		case <-w.run.Done():
			return
		}
	}
	w.fail(fault.Output.Errorf("the target closed its input"))
}
