package spool

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"tap-workday-raas/tap/fault"
)

func newStore(t testing.TB) *Store {
	store := NewStore()
	t.Cleanup(func() {
		if err := store.Close(); err != nil {
			t.Error(err)
		}
	})
	return store
}

// newFullStore returns a store whose memory is spent.
func newFullStore(t testing.TB) *Store {
	store := newStore(t)
	store.memory.TryAcquire(memoryBudget)
	return store
}

func noise(seed int, sizes ...int) [][]byte {
	source := rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)})
	frames := make([][]byte, len(sizes))
	for i, size := range sizes {
		frames[i] = make([]byte, size)
		_, _ = source.Read(frames[i])
	}
	return frames
}

func fill(t testing.TB, s *Spool, frames [][]byte) *Spool {
	t.Helper()
	for _, frame := range frames {
		if err := s.Append(frame); err != nil {
			t.Error(err)
		}
	}
	return s
}

func wantFrames(t *testing.T, s *Spool, want [][]byte) {
	t.Helper()
	var got [][]byte
	for frame, err := range s.Frames() {
		if err != nil {
			t.Error(err)
		}
		got = append(got, bytes.Clone(frame))
	}
	if !slices.EqualFunc(got, want, bytes.Equal) {
		t.Errorf("the %d frames read differ from the %d appended", len(got), len(want))
	}
}

func readError(s *Spool) (last error) {
	for _, err := range s.Frames() {
		last = err
	}
	return last
}

func onDisk(t *testing.T, store *Store) []byte {
	t.Helper()
	content, err := io.ReadAll(io.NewSectionReader(store.file.disk, 0, 1<<40))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func setTempDir(t *testing.T, folder string) {
	t.Setenv("TMPDIR", folder)
	t.Setenv("TMP", folder)
}

func TestFramesComeBack(t *testing.T) {
	for name, sizes := range map[string][]int{
		"no frames":                       nil,
		"empty frames keep their place":   {0, 5, 0, 0, 1, 0},
		"frames at the edge of a block":   {blockSize - tagSize, blockSize, blockSize - 1, blockSize + 1},
		"frames at the edge of a piece":   {pieceSize - 1, pieceSize, pieceSize + 1, 2 * pieceSize},
		"a small frame after a spill":     {10, memoryBudget + 1, 10},
		"more tiny frames than one block": slices.Repeat([]int{7}, 2000),
	} {
		t.Run(name, func(t *testing.T) {
			frames := noise(1, sizes...)
			for _, store := range []*Store{newStore(t), newFullStore(t)} {
				s := fill(t, store.New(), frames)
				s.Frames()(func([]byte, error) bool { return false }) // a reader that stops early
				wantFrames(t, s, frames)
				wantFrames(t, s, frames)
			}
		})
	}
}

func TestAppendCopies(t *testing.T) {
	frame := []byte("before")
	s := fill(t, newStore(t).New(), [][]byte{frame})
	copy(frame, "after!")
	wantFrames(t, s, [][]byte{[]byte("before")})
}

func TestSpoolsShareAStoreAtOnce(t *testing.T) {
	store := newStore(t)
	store.memory.TryAcquire(memoryBudget - 1<<20)
	var workers sync.WaitGroup
	for worker := range 8 {
		workers.Go(func() {
			for round := range 10 {
				frames := noise(worker*10+round, 100, 70_000*worker, 9_000*round, 300_000)
				s := fill(t, store.New(), frames)
				wantFrames(t, s, frames)
				s.Close()
			}
		})
	}
	workers.Wait()
}

func TestClosedSpoolsMakeRoom(t *testing.T) {
	frames := noise(1, 1<<20)
	t.Run("in memory", func(t *testing.T) {
		store := newStore(t)
		for range 20 {
			s := fill(t, store.New(), frames)
			s.Close()
			s.Close()
		}
		if allFree := store.memory.TryAcquire(memoryBudget); store.file != nil || !allFree {
			t.Errorf("made a file: %v; all memory is free: %v", store.file != nil, allFree)
		}
	})
	t.Run("on disk", func(t *testing.T) {
		store := newFullStore(t)
		for range 10 {
			first, second := fill(t, store.New(), frames), fill(t, store.New(), frames)
			wantFrames(t, first, frames)
			first.Close()
			first.Close()
			second.Close()
		}
		if size := len(onDisk(t, store)); size > 2*(1<<20+blockSize) {
			t.Errorf("two megabytes at a time took %d bytes", size)
		}
	})
}

func TestTheFileGivesNothingAway(t *testing.T) {
	folder := t.TempDir()
	setTempDir(t, folder)
	store := newFullStore(t)
	frame := bytes.Repeat([]byte("salary: 123456.7"), 2*pieceSize/16)
	fill(t, store.New(), [][]byte{frame}).Close()
	reused := onDisk(t, store)
	fill(t, store.New(), [][]byte{frame, frame})
	fill(t, store.New(), [][]byte{frame})

	content := onDisk(t, store)
	if bytes.Contains(content, []byte("salary")) {
		t.Error("the file holds clear text")
	}
	// All pieces are equal in clear, so a repeated nonce would repeat bytes.
	second := content[pieceSize+tagSize:]
	if bytes.Contains(content, reused[:32]) || bytes.Count(content, content[:32]) != 1 || bytes.Count(content, second[:32]) != 1 {
		t.Error("a nonce was used twice")
	}
	if names, _ := os.ReadDir(folder); len(names) > 0 && runtime.GOOS != "windows" {
		t.Errorf("the file has a name: %v", names)
	}
}

func TestDiskFaults(t *testing.T) {
	frames := noise(1, 100, 100)
	for name, failure := range map[string]func(*testing.T, *Store) error{
		"a missing folder": func(t *testing.T, store *Store) error {
			setTempDir(t, filepath.Join(t.TempDir(), "missing"))
			return store.New().Append(frames[0])
		},
		"the room in a missing folder": func(t *testing.T, _ *Store) error {
			setTempDir(t, filepath.Join(t.TempDir(), "missing"))
			_, err := Free()
			return err
		},
		"a failed write": func(t *testing.T, store *Store) error {
			s := fill(t, store.New(), frames)
			_ = store.Close()
			return s.Append(frames[0])
		},
		"a damaged file": func(t *testing.T, store *Store) error {
			s := fill(t, store.New(), frames)
			_, _ = store.file.disk.WriteAt(make([]byte, 16), 150)
			return readError(s)
		},
		"a closed spool never passes for an empty one": func(t *testing.T, store *Store) error {
			s := fill(t, store.New(), frames)
			s.Close()
			return readError(s)
		},
	} {
		t.Run(name, func(t *testing.T) {
			err := failure(t, newFullStore(t))
			if !errors.Is(err, fault.Disk) || !strings.Contains(err.Error(), os.TempDir()) {
				t.Errorf("got %v, want a disk fault that names the folder", err)
			}
		})
	}
}

func TestFree(t *testing.T) {
	if room, err := Free(); room == 0 || err != nil {
		t.Errorf("got %d, %v", room, err)
	}
}

func BenchmarkSpool(b *testing.B) {
	const total = 64 << 20
	for _, size := range []int{1 << 10, 256 << 10} {
		frames := slices.Repeat(noise(1, size), total/size)
		store := newFullStore(b)
		b.Run(fmt.Sprint("append/", size), func(b *testing.B) {
			b.SetBytes(total)
			for b.Loop() {
				fill(b, store.New(), frames).Close()
			}
		})
		b.Run(fmt.Sprint("release to a pipe/", size), func(b *testing.B) {
			s := fill(b, store.New(), frames)
			target := drainedPipe(b)
			b.SetBytes(total)
			for b.Loop() {
				for frame, err := range s.Frames() {
					if _, failed := target.Write(frame); err != nil || failed != nil {
						b.Fatal(err, failed)
					}
				}
			}
		})
	}
}

func drainedPipe(b *testing.B) io.Writer {
	r, w, err := os.Pipe()
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = w.Close() })
	go func() {
		defer r.Close()
		_, _ = io.Copy(io.Discard, r)
	}()
	return w
}
