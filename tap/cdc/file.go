package cdc

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"

	"filippo.io/age"
	"github.com/klauspost/compress/zstd"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/spool"
)

// A file is an age file whose passphrase is hash_key. Inside is a zstd stream of blocks,
// each after its length: first the header as JSON, and then the entries.
const (
	format    = 1
	blockSize = 64 << 10
	// hash_key is a long random secret, so it needs next to no stretching, which every file would pay for.
	workFactor = 5
)

type header struct {
	Format int    `json:"format"`
	File   string `json:"file"`
	After  string `json:"after"` // the file before it in the chain, so that a lost one shows
	Key    string `json:"key"`   // a digest of the key's columns; entries of another key are of no use
}

// writer builds a file in the temporary folder. It keeps its first failure for put.
type writer struct {
	store     *Store
	file      *os.File
	encrypted io.WriteCloser
	packed    *zstd.Encoder
	block     []byte
	err       error
}

func (s *Store) newWriter(h header) (w *writer, err error) {
	w, h.Format = &writer{store: s}, format
	passphrase, err := age.NewScryptRecipient(s.Secret)
	if err != nil {
		return nil, err
	}
	passphrase.SetWorkFactor(workFactor)
	if w.file, err = spool.CreateUnnamed(); err != nil {
		return nil, err
	}
	w.encrypted, w.err = age.Encrypt(w.file, passphrase)
	w.packed, _ = zstd.NewWriter(w.encrypted, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(blockSize))
	w.block, _ = json.Marshal(h) // text and a number always encode
	w.flush()
	return w, nil
}

func (w *writer) add(e entry) {
	if w.block = e.appendTo(w.block); len(w.block) >= blockSize {
		w.flush()
	}
}

func (w *writer) flush() {
	if w.err == nil {
		w.err = binary.Write(w.packed, binary.LittleEndian, uint32(len(w.block)))
	}
	if w.err == nil {
		_, w.err = w.packed.Write(w.block)
	}
	w.block = w.block[:0]
}

func (w *writer) put(ctx context.Context, name string) error {
	if w.flush(); w.err == nil {
		w.err = cmp.Or(w.packed.Close(), w.encrypted.Close())
	}
	size, err := w.file.Seek(0, io.SeekCurrent)
	if err = cmp.Or(w.err, err); err != nil {
		return spool.Fault(err)
	}
	return w.store.Storage.Put(ctx, name, io.NewSectionReader(w.file, 0, size))
}

func (w *writer) discard() { _ = w.file.Close() }

// read passes the blocks of the chain's nth file to do, if its header is wanted.
// A resync only warns of a file that is of no use.
func (s *Store) read(ctx context.Context, n int, wanted func(header) bool, do func(block []byte) error) error {
	name := s.chain[n].file()
	body, err := s.Storage.Open(ctx, name)
	if err != nil {
		return err
	}
	defer body.Close()
	var h header
	err = eachBlock(body, s.Secret, func(block []byte) (more bool, err error) {
		if h.Format != 0 {
			return true, do(block)
		}
		switch err := json.Unmarshal(block, &h); {
		case err != nil || h.Format != format:
			return false, errNewer
		case h.File != name || n > 0 && h.After != s.chain[n-1].file() && s.Use != Resync:
			return false, errGap
		}
		return wanted(h), nil
	})
	if _, isFault := errors.AsType[*fault.Error](err); err == nil || isFault || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), err)
	}
	failure := s.unusable("has a damaged file, %s", name)
	if _, otherKey := errors.AsType[*age.NoIdentityMatchError](err); otherKey {
		failure = s.unusable("was written under another hash_key").
			WithFix("set the hash_key of the last run; to start again without the deletes that the store holds, %s, or with no state, remove the store", fault.ByResync)
	} else if errors.Is(err, errNewer) || errors.Is(err, errGap) {
		failure = s.unusable("%v, at %s", err, name)
	}
	if s.Use != Resync {
		return failure
	}
	s.Warn("%s; the resync goes on without it, so a row that has left since then gets no delete record", failure.Cause)
	return nil
}

var (
	errNewer = errors.New("comes from a newer version of the tap")
	errGap   = errors.New("lacks a file")
)

func eachBlock(body io.Reader, secret string, do func(block []byte) (more bool, err error)) error {
	passphrase, err := age.NewScryptIdentity(secret)
	if err != nil {
		return err
	}
	passphrase.SetMaxWorkFactor(workFactor)
	decrypted, err := age.Decrypt(body, passphrase)
	if err != nil {
		return err
	}
	unpacked, err := zstd.NewReader(decrypted, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return err
	}
	defer unpacked.Close()
	var block []byte
	for more := true; more && err == nil; {
		var size uint32
		if err = binary.Read(unpacked, binary.LittleEndian, &size); err == io.EOF { //nolint:errorlint // only a bare one is the true end
			return nil
		} else if err != nil {
			return err
		}
		block = slices.Grow(block[:0], int(size))[:size]
		if _, err = io.ReadFull(unpacked, block); err == nil {
			more, err = do(block)
		}
	}
	return err
}
