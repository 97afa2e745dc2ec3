package cdc

import (
	"context"
	"time"

	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/internal/keyindex"
	"tap-workday-raas/tap/row"
)

// Read is the rows of one unit, which have passed every check.
type Read struct {
	// EachRow passes the digest of each row that is no repeat, always in the same order. Equal rows have equal contents.
	EachRow func(do func(row.Digest) error) error
	Rows    int64
	Key     string // stands for the key's columns
	// Resend takes every key as unknown. It counts in a run's first read, and in a whole one.
	Resend bool

	Whole       bool // it is the whole table
	Removes     bool // a key that it lacks has left the report
	RowsMayMove bool // unless that row moved from one of its requests to another
}

// Diff is what must be sent of a read. It is valid until the next comparison.
type Diff struct {
	event.Changes
	// At is the time to send it with. It is later than any before, even if the clock has been set back.
	At time.Time
	// SendsAll says that no row was known to be in the target, so every row is sent.
	SendsAll bool
	// Waiting is how many keys are gone if the next whole read lacks them too.
	Waiting int64
	// Differing is how many rows are new or changed, and not only sent again to be sure.
	Differing int64

	sends, differs keyindex.Bitset // by a row's number in the read
	gone           keyindex.Bitset // by position among the keys
	keys           *keys
}

// Sends says whether the read's nth row must be sent. A nil diff sends all.
func (d *Diff) Sends(n uint32) bool { return d == nil || d.sends.Has(n) }

// Count says how many of some rows must be sent.
func (d *Diff) Count(first uint32, rows int64) int64 {
	if d == nil {
		return rows
	}
	return d.sends.Count(first, rows)
}

// Differs says whether the nth row is among the Differing.
func (d *Diff) Differs(n uint32) bool { return d.differs.Has(n) }

// EachGone passes the cells of each key that needs a delete record.
func (d *Diff) EachGone(do func(cells []byte) error) error {
	if d.Deleted == 0 {
		return nil
	}
	return d.keys.each(func(position uint32, e entry) error {
		if !d.gone.Has(position) {
			return nil
		}
		return do(e.cells)
	})
}

// Compare works out what must be sent of a read, and records that it is about to be.
// After a failure of either, the store may only be closed.
func (s *Store) Compare(ctx context.Context, read Read) (*Diff, error) {
	confirmed := s.confirmed()
	if s.Use != Sync || read.Resend {
		confirmed = 0
	}
	switch {
	case read.Rows == 0 && !read.Whole && confirmed > 0: // an idle run need not load millions of keys
		return &Diff{}, nil
	case s.Use == Backfill: // it needs no keys, and must not merge them, since it may run without the state
		s.forgetKeys()
	case s.keys == nil, read.Whole: // the index lacks the new keys of this run's earlier units
		if err := s.load(ctx, read, confirmed); err != nil {
			return nil, err
		}
	}
	next := s.next()
	c := comparison{Diff: &Diff{At: time.UnixMilli(next.at), SendsAll: !s.keys.anySent, keys: s.keys}, store: s, key: read.Key, next: next}
	defer func() {
		if c.file != nil {
			c.file.discard()
		}
	}()
	rows := lookahead{index: &s.keys.index, do: c.compareRow}
	err := read.EachRow(func(d row.Digest) error { return rows.add(entry{key: d.Key, cells: d.Cells, value: d.Content}) })
	if err == nil {
		err = rows.flush()
	}
	if err == nil && read.Removes && c.held < c.keys.entries {
		err = s.keys.each(func(position uint32, e entry) error { return c.checkGone(position, e, read.RowsMayMove) })
	}
	if err != nil || c.file == nil {
		return c.Diff, err
	}
	if err := c.file.put(ctx, c.next.file()); err != nil {
		return nil, err
	}
	s.chain = append(s.chain, c.next)
	return c.Diff, nil
}

// comparison is the work of one call to Compare.
type comparison struct {
	*Diff
	store *Store
	key   string
	next  generation
	file  *writer // nil until there is something to record

	rows, held uint32          // of the read, and how many of them the store has
	present    keyindex.Bitset // the positions of those
}

func (c *comparison) compareRow(e entry) error {
	n, k := c.rows, c.keys
	c.rows++
	if c.store.Use == Backfill {
		e.status, e.value = unknown, 0
		return c.send(n, e, &c.Changed, false)
	}
	last := k.index.Find(e.key)
	if last == nil {
		return c.send(n, e, &c.New, true)
	}
	position := last.Position()
	c.present.Add(position)
	c.held++
	switch {
	case k.deleted.Has(position):
		return c.send(n, e, &c.New, true)
	case k.unknown.Has(position):
		return c.send(n, e, &c.Changed, false)
	case last.Content() != e.value:
		last.Set(position, e.value) // a later window may bring the old row back
		return c.send(n, e, &c.Changed, true)
	}
	if c.Unchanged++; k.absent.Has(position) {
		return c.record(e)
	}
	return nil
}

func (c *comparison) send(n uint32, e entry, count *int64, differs bool) error {
	*count++
	if c.sends.Add(n); differs {
		c.differs.Add(n)
		c.Differing++
	}
	return c.record(e)
}

func (c *comparison) checkGone(position uint32, e entry, rowsMayMove bool) error {
	switch {
	case e.status == deleted, c.present.Has(position):
		return nil
	case rowsMayMove && !e.absent:
		e.absent = true
		c.Waiting++
	default:
		e.status, e.value, e.absent = deleted, uint64(c.next.at), false
		c.gone.Add(position)
		c.Deleted++
	}
	return c.record(e)
}

func (c *comparison) record(e entry) (err error) {
	if s := c.store; c.file == nil {
		h := header{File: c.next.file(), Key: c.key}
		if len(s.chain) > 0 {
			h.After = s.newest().file()
		}
		if c.file, err = s.newWriter(h); err != nil {
			return err
		}
	}
	c.file.add(e)
	return nil
}
