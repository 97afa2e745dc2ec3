package cdc

import (
	"context"
	"time"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/keyindex"
	"tap-workday-raas/tap/internal/spool"
)

// A deleted key is kept this long, so that a state from before its delete gets that delete again.
const keepDeleted = 90 * 24 * time.Hour

// keys is the chain as one list of entries. Only their digests are in memory.
type keys struct {
	list    *spool.Spool // blocks of entries, in the order of their positions
	entries uint32
	index   keyindex.Index // each key's last entry, with its value

	// By position:
	replaced, unknown, deleted, absent keyindex.Bitset
	anySent                            bool
}

func (k *keys) close() {
	if k != nil {
		k.list.Close()
	}
}

func (s *Store) forgetKeys() {
	s.keys.close()
	s.keys = &keys{list: s.Spools.New()}
}

// load reads the chain, whose first files are confirmed, and merges it into one file in which no key is in doubt unless it says so.
func (s *Store) load(ctx context.Context, read Read, confirmed int) error {
	s.forgetKeys()
	if len(s.chain) > 0 { // then the store likely has at least the keys of the read
		s.keys.index = keyindex.WithRoom(read.Rows)
	}
	otherKey, err := s.readKeys(ctx, read.Key, confirmed)
	if err != nil {
		return err
	}
	if otherKey {
		s.Warn("the key's columns have changed, so rows that were sent under the old key get no delete record")
	}
	if len(s.chain) > 1 || confirmed == 0 || otherKey {
		if err := s.merge(ctx, read.Key, confirmed > 0); err != nil {
			return err
		}
	}
	return s.removeGarbage(ctx)
}

// readKeys adds the entries of the files that have this key, and says whether any file has another.
// An entry that the target may not have received becomes unknown.
func (s *Store) readKeys(ctx context.Context, key string, confirmed int) (otherKey bool, _ error) {
	// A delete has arrived if the state is younger. With no state, it has if an earlier run has merged it.
	arrivedUntil := s.named.at
	if arrivedUntil == 0 && len(s.chain) > 0 {
		arrivedUntil = s.chain[0].at
	}
	isOfKey := func(h header) bool {
		otherKey = otherKey || h.Key != key
		return h.Key == key
	}
	var resolved []byte
	adding := lookahead{index: &s.keys.index, do: s.keys.add}
	for n := range s.chain {
		err := s.read(ctx, n, isOfKey, func(block []byte) error {
			resolved = resolved[:0]
			for e := range entries(block) {
				if e.status == sent && n >= confirmed {
					e.status, e.value = unknown, 0
				} else if e.status == deleted && int64(e.value) > arrivedUntil {
					e.status, e.value, e.absent = unknown, 0, true
				}
				if err := adding.add(e); err != nil {
					return err
				}
				resolved = e.appendTo(resolved)
			}
			return s.keys.list.Append(resolved)
		})
		if err != nil {
			return false, err
		}
	}
	err := adding.flush()
	return otherKey, err
}

func (k *keys) add(e entry) error {
	if k.entries == keyindex.MaxRows {
		return fault.Limit.Errorf("the change store can hold %d keys of one report", k.entries)
	}
	last, found := k.index.Add(e.key)
	if found {
		k.replaced.Add(last.Position())
	}
	last.Set(k.entries, e.value)
	switch e.status {
	case sent:
		k.anySent = true
	case unknown:
		k.unknown.Add(k.entries)
	case deleted:
		k.deleted.Add(k.entries)
	}
	if e.absent {
		k.absent.Add(k.entries)
	}
	k.entries++
	return nil
}

// each passes the last entry of each key to do.
func (k *keys) each(do func(position uint32, e entry) error) error {
	var position uint32
	for block, err := range k.list.Frames() {
		if err != nil {
			return err
		}
		for e := range entries(block) {
			if position++; k.replaced.Has(position - 1) {
				continue
			}
			if err := do(position-1, e); err != nil {
				return err
			}
		}
	}
	return nil
}

// merge replaces the chain by one file. If the state was trusted, the file keeps
// its generation's ID, since a run that dies now must still find it.
func (s *Store) merge(ctx context.Context, key string, trusted bool) error {
	merged := s.next()
	if merged.listsAll = true; trusted {
		merged.id = s.named.id
	}
	w, err := s.newWriter(header{File: merged.file(), Key: key})
	if err != nil {
		return err
	}
	defer w.discard()
	err = s.keys.each(func(_ uint32, e entry) error {
		if e.status != deleted || merged.at-int64(e.value) < keepDeleted.Milliseconds() {
			w.add(e)
		}
		return nil
	})
	if err == nil {
		err = w.put(ctx, merged.file())
	}
	if err == nil {
		s.garbage, s.chain = append(s.garbage, files(s.chain)...), []generation{merged}
	}
	return err
}

func (s *Store) removeGarbage(ctx context.Context) error {
	for ; len(s.garbage) > 0; s.garbage = s.garbage[1:] {
		if err := s.Storage.Delete(ctx, s.garbage[0]); err != nil {
			return err
		}
	}
	return nil
}
