package spool

import (
	"bytes"
	"io/fs"
	"iter"
)

// frameCost is the memory that a frame takes beside its bytes. It keeps tiny
// frames within the budget too.
const frameCost = 32

// Spool is a sequence of frames, each a slice of bytes. One goroutine may use it at a time.
type Spool struct {
	store    *Store
	inMemory [][]byte // the first frames, in memory
	memory   int64    // their share of the store's budget
	segment  *segment // the frames after them; nil while all are in memory
	closed   bool
}

// Append adds a copy of frame. A failure leaves the spool as it was.
func (s *Spool) Append(frame []byte) error {
	if s.closed {
		return Fault(fs.ErrClosed)
	}
	if s.segment == nil {
		if cost := int64(len(frame) + frameCost); s.store.memory.TryAcquire(cost) {
			s.inMemory = append(s.inMemory, bytes.Clone(frame))
			s.memory += cost
			return nil
		}
		file, err := s.store.openFile()
		if err != nil {
			return Fault(err)
		}
		s.segment = &segment{file: file}
	}
	return Fault(s.segment.append(frame))
}

// Frames yields the frames in order, and may be called again. A frame is valid
// until the next one, and must not be changed. An error ends the sequence.
func (s *Spool) Frames() iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		if s.closed {
			yield(nil, Fault(fs.ErrClosed))
			return
		}
		for _, frame := range s.inMemory {
			if !yield(frame, nil) {
				return
			}
		}
		if s.segment == nil {
			return
		}
		for frame, err := range s.segment.readAll {
			if !yield(frame, Fault(err)) {
				return
			}
		}
	}
}

// Take moves the frames to a new spool, and leaves this one closed.
func (s *Spool) Take() *Spool {
	taken := *s
	*s = Spool{store: s.store, closed: true}
	return &taken
}

// Close gives the spool's memory and disk back to the store. It may be called
// again.
func (s *Spool) Close() {
	s.store.memory.Release(s.memory)
	if s.segment != nil {
		s.segment.file.free(s.segment.blocks)
	}
	*s = Spool{store: s.store, closed: true}
}
