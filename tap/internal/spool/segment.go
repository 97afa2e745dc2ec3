package spool

import (
	"encoding/binary"
	"slices"
	"sync"
)

const (
	// pieceSize is the most that is encrypted at once, so that writing a huge
	// frame needs no second copy of it.
	pieceSize = 256 << 10
	tagSize   = 16 // what encryption adds to a piece
	// framesAhead is how many decrypted frames may wait for the caller.
	framesAhead = 4
)

// segment is one spool's part of the encrypted file: its frames, one after
// another, in a list of blocks that need not be neighbours.
type segment struct {
	file   *encryptedFile
	blocks []block
	frames []frameLocation
	size   int64
}

// frameLocation is where a frame lies in its segment.
type frameLocation struct {
	offset int64
	size   int    // before encryption
	serial uint64 // its pieces' nonces count up from here
}

// buffer is working memory. It is pooled, so that idle spools hold none.
type buffer struct {
	bytes []byte
	nonce [12]byte
}

var buffers = sync.Pool{New: func() any { return new(buffer) }}

func (buf *buffer) nonceFor(serial uint64) []byte {
	binary.BigEndian.PutUint64(buf.nonce[:], serial)
	return buf.nonce[:]
}

func (s *segment) append(frame []byte) error {
	buf := buffers.Get().(*buffer)
	defer buffers.Put(buf)

	f := frameLocation{offset: s.size, size: len(frame)}
	pieces := uint64((len(frame) + pieceSize - 1) / pieceSize)
	f.serial = s.file.nonces.Add(pieces) - pieces
	offset, serial := f.offset, f.serial
	for piece := range slices.Chunk(frame, pieceSize) {
		buf.bytes = s.file.cipher.Seal(buf.bytes[:0], buf.nonceFor(serial), piece, nil)
		end := offset + int64(len(buf.bytes))
		s.blocks = s.file.extend(s.blocks, end)
		if err := s.transfer(s.file.disk.WriteAt, buf.bytes, offset); err != nil {
			return err
		}
		offset, serial = end, serial+1
	}
	s.frames, s.size = append(s.frames, f), offset
	return nil
}

// read decrypts a frame into buf.bytes.
func (s *segment) read(f frameLocation, buf *buffer) error {
	buf.bytes = slices.Grow(buf.bytes[:0], f.size+tagSize)[:f.size]
	offset, serial := f.offset, f.serial
	for start := 0; start < f.size; start += pieceSize {
		// A piece is decrypted in place, and the next one overwrites its tag.
		encrypted := buf.bytes[start : min(start+pieceSize, f.size)+tagSize]
		if err := s.transfer(s.file.disk.ReadAt, encrypted, offset); err != nil {
			return err
		}
		if _, err := s.file.cipher.Open(encrypted[:0], buf.nonceFor(serial), encrypted, nil); err != nil {
			return err
		}
		offset, serial = offset+int64(len(encrypted)), serial+1
	}
	return nil
}

// transfer reads or writes p at an offset of the segment, with one call for each
// run of neighbouring blocks.
func (s *segment) transfer(move func([]byte, int64) (int, error), p []byte, offset int64) error {
	for len(p) > 0 {
		first, within := int(offset/blockSize), int(offset%blockSize)
		n := blockSize - within
		for next := first + 1; n < len(p) && s.blocks[next] == s.blocks[next-1]+1; next++ {
			n += blockSize
		}
		n = min(n, len(p))
		if _, err := move(p[:n], int64(s.blocks[first])*blockSize+int64(within)); err != nil {
			return err
		}
		p, offset = p[n:], offset+int64(n)
	}
	return nil
}

// readAll yields each frame.
func (s *segment) readAll(yield func([]byte, error) bool) {
	// Only one segment reads ahead: with two being read the cores are busy, and only memory would grow.
	if len(s.frames) > framesAhead && s.file.readingAhead.TryLock() {
		defer s.file.readingAhead.Unlock()
		s.readAhead(yield)
		return
	}
	buf := buffers.Get().(*buffer)
	defer buffers.Put(buf)
	for _, f := range s.frames {
		if err := s.read(f, buf); err != nil {
			yield(nil, err)
			return
		}
		if !yield(buf.bytes, nil) {
			return
		}
	}
}

// readAhead reads and decrypts on another core while the caller sends.
func (s *segment) readAhead(yield func([]byte, error) bool) {
	empty, full := make(chan *buffer, framesAhead), make(chan *buffer, framesAhead)
	for range framesAhead {
		empty <- buffers.Get().(*buffer)
	}
	var err error // owned by the goroutine until it closes full
	go func() {
		defer close(full)
		for _, f := range s.frames {
			buf, wanted := <-empty
			if !wanted {
				return
			}
			if err = s.read(f, buf); err != nil {
				return
			}
			full <- buf
		}
	}()
	// The segment's blocks may be reused as soon as this returns, so the reader must be done.
	defer func() {
		close(empty)
		for buf := range full {
			buffers.Put(buf)
		}
		for buf := range empty {
			buffers.Put(buf)
		}
	}()
	for buf := range full {
		if !yield(buf.bytes, nil) {
			return
		}
		empty <- buf
	}
	if err != nil {
		yield(nil, err)
	}
}
