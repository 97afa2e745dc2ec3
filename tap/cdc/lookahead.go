package cdc

import (
	"tap-workday-raas/tap/internal/keyindex"
	"tap-workday-raas/tap/row"
)

const lookaheadEntries = 256

// lookahead holds entries back until there are enough to prefetch their keys, and then passes them on in order.
type lookahead struct {
	index *keyindex.Index
	do    func(entry) error

	entries []entry
	keys    []row.Key
	cells   []byte // copies, since a caller reuses its own
}

func (l *lookahead) add(e entry) error {
	l.cells = append(l.cells, e.cells...)
	e.cells = l.cells[len(l.cells)-len(e.cells):]
	if l.entries, l.keys = append(l.entries, e), append(l.keys, e.key); len(l.entries) < lookaheadEntries {
		return nil
	}
	return l.flush()
}

// flush must follow the last entry.
func (l *lookahead) flush() error {
	l.index.Prefetch(l.keys)
	for _, e := range l.entries {
		if err := l.do(e); err != nil {
			return err
		}
	}
	l.entries, l.keys, l.cells = l.entries[:0], l.keys[:0], l.cells[:0]
	return nil
}
