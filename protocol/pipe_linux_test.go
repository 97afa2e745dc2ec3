package protocol

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"tap-workday-raas/tap/fault"
)

// newPipe is a blocking pipe, as a shell makes it.
func newPipe(t testing.TB) (reader, writer *os.File) {
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
		t.Fatal(err)
	}
	reader, writer = os.NewFile(uintptr(ends[0]), "reader"), os.NewFile(uintptr(ends[1]), "writer")
	t.Cleanup(func() { _, _ = reader.Close(), writer.Close() })
	return reader, writer
}

// flood sends rows until they are refused, and returns once the pipe takes no more.
func flood(w *Writer, width int) (result func() (int, error)) {
	var sent int
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		sent, err = w.Records(brackets, rowsOf(4*pipeSize/width, width))
	}()
	for w.pipe.fits(max(w.chunkSize, width), records) {
		time.Sleep(time.Millisecond)
	}
	return func() (int, error) { <-done; return sent, err }
}

func TestStoppingWithATargetThatReadsNothing(t *testing.T) {
	for name, width := range map[string]int{"short rows": 20, "usual rows": 1077, "rows longer than a chunk": 300_000} {
		t.Run(name, func(t *testing.T) {
			ctx, stop := context.WithCancel(t.Context())
			reader, writer := newPipe(t)
			w := NewWriter(ctx, writer)
			if w.pipe.size != pipeSize {
				t.Fatalf("the pipe holds %d bytes", w.pipe.size)
			}
			result := flood(w, width)
			stop()
			sent, err := result()
			if !errors.Is(err, context.Canceled) {
				t.Fatalf("rows ended with %v", err)
			}
			closing := strings.Repeat("s", w.pipe.size/10) + "\n"
			if err := errors.Join(w.Text(closing), writer.Close()); err != nil {
				t.Fatal(err)
			}
			row := "[" + strings.TrimSpace(string(rowsOf(1, width))) + "]\n"
			if got, _ := io.ReadAll(reader); sent == 0 || string(got) != strings.Repeat(row, sent)+closing {
				t.Errorf("the pipe's %d bytes are not %d rows and the closing line", len(got), sent)
			}
		})
	}
}

func TestAMessageThatDoesNotFitIsLeftOutWhole(t *testing.T) {
	t.Parallel()
	ctx, stop := context.WithCancel(t.Context())
	reader, writer := newPipe(t)
	w := NewWriter(ctx, writer)
	stop()
	if err := w.Text("first\n"); err != nil {
		t.Fatal(err)
	}
	if err := w.Text(strings.Repeat("s", pipeSize) + "\n"); !errors.Is(err, fault.Output) {
		t.Errorf("got %v, want an output fault", err)
	}
	_ = writer.Close()
	if got, _ := io.ReadAll(reader); string(got) != "first\n" {
		t.Errorf("the pipe holds %.20q", got)
	}
}

func TestAWriteThatFitsNeverBlocks(t *testing.T) {
	reader, writer := newPipe(t)
	p, fd, page := growPipe(writer), int(writer.Fd()), os.Getpagesize()
	if err := unix.SetNonblock(fd, true); err != nil {
		t.Fatal(err)
	}
	random, data := rand.New(rand.NewPCG(1, 2)), make([]byte, maxChunkSize)
	for name, length := range map[string]func() int{
		"just over half a page": func() int { return page/2 + 1 },
		"just over a page":      func() int { return page + 1 },
		"any short length":      func() int { return 1 + random.IntN(2*page) },
		"any length":            func() int { return 1 + random.IntN(min(maxChunkSize, p.size)) },
	} {
		for range 2000 {
			n := length()
			for !p.fits(n, messages) {
				if _, err := reader.Read(data[:1+random.IntN(page)]); err != nil {
					t.Fatal(err)
				}
			}
			if written, err := unix.Write(fd, data[:n]); written != n {
				t.Fatalf("%s: wrote %d of %d bytes: %v", name, written, n, err)
			}
		}
	}
}

func TestALineLongerThanThePipeGetsThrough(t *testing.T) {
	reader, writer := newPipe(t)
	rows := rowsOf(3, 2*pipeSize)
	go func() {
		if _, err := NewWriter(t.Context(), writer).Records(Envelope{Suffix: "\n"}, rows); err != nil {
			t.Error(err)
		}
		_ = writer.Close()
	}()
	if got, _ := io.ReadAll(reader); !bytes.Equal(got, rows) {
		t.Errorf("got %d of %d bytes", len(got), len(rows))
	}
}

func TestAReaderThatGoesAwayIsNoticed(t *testing.T) {
	t.Run("while nothing is being written", func(t *testing.T) {
		reader, writer := newPipe(t)
		w := NewWriter(t.Context(), writer)
		if err := errors.Join(w.Message("log"), reader.Close()); err != nil {
			t.Fatal(err)
		}
		<-w.Closed()
		if !errors.Is(w.Err(), fault.Output) {
			t.Errorf("got %v, want an output fault", w.Err())
		}
	})
	t.Run("while rows wait for room", func(t *testing.T) {
		reader, writer := newPipe(t)
		result := flood(NewWriter(t.Context(), writer), 100)
		_ = reader.Close()
		if _, err := result(); !errors.Is(err, fault.Output) {
			t.Errorf("got %v, want an output fault", err)
		}
	})
}

// BenchmarkRecords sets the writer beside plain blocking writes to the same pipe.
func BenchmarkRecords(b *testing.B) {
	const count = 1000
	rows := rowsOf(count, 1077)
	envelope := Envelope{Prefix: `{"type":"RECORD","stream":"workers","record":`, Suffix: `,"version":1767225600000}` + "\n"}
	drained := func(b *testing.B) io.Writer {
		reader, writer := newPipe(b)
		go func() {
			for buffer := make([]byte, 128<<10); ; {
				if _, err := reader.Read(buffer); err != nil {
					return
				}
			}
		}()
		growPipe(writer)
		return writer
	}
	for name, output := range map[string]func(*testing.B) io.Writer{
		"discard":       func(*testing.B) io.Writer { return io.Discard },
		"pipe":          drained,
		"blocking pipe": func(b *testing.B) io.Writer { return struct{ io.Writer }{drained(b)} },
	} {
		b.Run(name, func(b *testing.B) {
			w := NewWriter(b.Context(), output(b))
			b.SetBytes(int64(len(rows)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := w.Records(envelope, rows); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N*count)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
