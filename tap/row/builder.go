package row

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"strconv"
	"time"

	"tap-workday-raas/catalog"
)

// Builder encodes the rows of one chunk at a time. For each row a format calls
// Row.Begin, adds and sets the cells that the row has, and calls EndRow.
type Builder struct {
	Row      *Object
	Replaced int64 // characters of this chunk that became U+FFFD
	Parser   any   // whatever a format wants to reuse for the next chunk

	NoGroupsAsText bool // as in the [Layout]

	job      *job
	zone     *time.Location // of the body that the job is from
	asOf     []byte         // that body's date, if it is one of a history
	asOfCell *Cell          // nil if the layout has no column for that
	objects  []*Object      // Row, and every group that is sent
	rename   func(catalog.Path) string
	columns  int // in the layout, or found in this chunk
	digester digester
	mac      hash.Hash
	sum      [sha256.Size]byte
}

func newBuilder(layout Layout) *Builder {
	b := &Builder{NoGroupsAsText: layout.NoGroupsAsText, rename: layout.Rename, mac: hmac.New(sha256.New, layout.HashKey)}
	b.Row = b.newObject(layout.Columns, nil)
	b.Row.shortensNulls = layout.Fold
	b.asOfCell = b.Row.byKey[strconv.Quote(catalog.AsOf)]
	b.digester = newDigester(layout, b.Row)
	return b
}

// EndRow adds the current row and its digest to the chunk's batch.
func (b *Builder) EndRow() error {
	if c := b.asOfCell; b.asOf != nil && c != nil {
		b.Row.Add(c)
		if err := b.Row.Set(c, b.asOf); err != nil {
			return err
		}
	}
	out := &b.job.out
	start := len(out.Rows)
	out.Rows = append(b.Row.appendTo(out.Rows, b.Row.serial), '\n')
	if b.digester.wanted {
		digests, err := b.digester.appendDigest(out.Digests, b.Row, out.Rows[start:])
		if err != nil {
			out.Rows = out.Rows[:start]
			return err
		}
		out.Digests = digests
	}
	out.Count++
	return nil
}

// Count returns how many of the chunk's rows have been ended.
func (b *Builder) Count() int { return b.job.out.Count }

// Restart discards the chunk's rows and counts, so that it can be parsed again.
func (b *Builder) Restart() {
	b.endChunk()
	b.job.clearOutput()
}

// endChunk moves the counts to the job, and leaves the builder ready for any other.
func (b *Builder) endChunk() {
	j := b.job
	j.replaced, b.Replaced = b.Replaced, 0
	for _, o := range b.objects {
		for _, c := range o.sent {
			j.filled = append(j.filled, c.filledRows)
			c.filledRows = 0
		}
		for _, c := range o.found {
			j.found = append(j.found, foundColumn{c.Path, c.filledRows})
		}
		b.columns -= len(o.found)
		o.forgetFound()
	}
}

// ReplaceNUL replaces the one character that Postgres cannot store, and counts it.
func (b *Builder) ReplaceNUL(text []byte) []byte {
	if bytes.IndexByte(text, 0) < 0 {
		return text
	}
	b.Replaced += int64(bytes.Count(text, []byte{0}))
	return bytes.ReplaceAll(text, []byte{0}, []byte("\uFFFD"))
}

func (b *Builder) appendHash(dst, text []byte) []byte {
	b.mac.Reset()
	b.mac.Write(text)
	return append(hex.AppendEncode(append(dst, '"'), b.mac.Sum(b.sum[:0])), '"')
}
