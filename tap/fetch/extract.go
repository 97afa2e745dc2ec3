package fetch

import (
	"context"
	"io"
	"iter"

	"tap-workday-raas/tap/internal/spool"
	"tap-workday-raas/tap/row"
)

// Part is one response or one file.
type Part struct {
	Label  string // for messages; empty if it is the report's only part
	File   string // its name, if it is a file
	Open   func(context.Context) (io.ReadCloser, error)
	Format row.Format
	Tries  Tries
	Enough int64 // stop once this many rows have come; 0 reads to the end
}

// Extract is a part that has been read to its end and is held in the spool.
type Extract struct {
	Part
	row.Stats
	Bytes int64 // read from the source

	encoder       *row.Encoder
	rows, digests *spool.Spool // a frame in each for every batch
}

// EachDigest passes every row's digest to do.
func (e *Extract) EachDigest(do func(row.Digest) error) error {
	for frame, err := range e.digests.Frames() {
		if err != nil {
			return err
		}
		for digest := range e.encoder.Digests(frame) {
			if err := do(digest); err != nil {
				return err
			}
		}
	}
	return nil
}

// EachBatch passes each batch of rows to do, with their keys if those are wanted. Both are valid only during the call.
func (e *Extract) EachBatch(withKeys bool, do func(rows []byte, keys []row.Key) error) error {
	nextDigests, stop := iter.Pull2(e.digests.Frames())
	defer stop()
	var keys []row.Key
	for batch, err := range e.rows.Frames() {
		if keys = keys[:0]; withKeys && err == nil {
			var frame []byte
			frame, err, _ = nextDigests()
			for digest := range e.encoder.Digests(frame) {
				keys = append(keys, digest.Key)
			}
		}
		if err == nil {
			err = do(batch, keys)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Take moves the rows to a new extract, which outlasts the Close of this one.
func (e *Extract) Take() *Extract {
	taken := *e
	taken.rows, taken.digests = e.rows.Take(), e.digests.Take()
	return &taken
}

// Close gives back the room in the spool. A nil extract has none.
func (e *Extract) Close() {
	if e != nil {
		e.rows.Close()
		e.digests.Close()
	}
}

// Extracts is the parts that make up one window or one snapshot.
type Extracts []*Extract

// Close closes each.
func (all Extracts) Close() {
	for _, e := range all {
		e.Close()
	}
}

// Size adds up the rows and the bytes that were read.
func (all Extracts) Size() (rows, bytes int64) {
	for _, e := range all {
		rows, bytes = rows+e.Rows, bytes+e.Bytes
	}
	return rows, bytes
}

func (e *Extract) appendDigests(batch row.Batch) error {
	if len(batch.Digests) == 0 {
		return nil
	}
	return e.digests.Append(batch.Digests)
}

// VisitDigests passes the digest of every row of every extract to do.
func (all Extracts) VisitDigests(do func(row.Digest)) error {
	for _, e := range all {
		if err := e.EachDigest(func(digest row.Digest) error { do(digest); return nil }); err != nil {
			return err
		}
	}
	return nil
}
