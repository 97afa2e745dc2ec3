package commit

import (
	"cmp"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/row"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/state"
	"tap-workday-raas/tap/workday/control"
)

// deduper knows which of a unit's rows are repeats, and adds up the others.
// Its zero value finds no repeats.
type deduper struct {
	keys  *keySet                   // nil if rows cannot be told apart
	first map[*fetch.Extract]uint32 // where each extract of the unit starts among the keys
	reads int                       // how many reads the keys come from
	sums  int                       // how many columns the control totals
}

func newDeduper(layout row.Layout, keyless bool) *deduper {
	d := &deduper{first: map[*fetch.Extract]uint32{}, sums: len(layout.Sums)}
	if keyless || len(layout.Key) > 0 && !catalog.IsRowHash(layout.Key) {
		d.keys = &keySet{keyless: keyless}
	}
	return d
}

// reset forgets every key.
func (d *deduper) reset(streaming bool) {
	if d.keys != nil {
		d.keys, d.reads = &keySet{streaming: streaming, keyless: d.keys.keyless}, 0
	}
}

// add takes in a unit's keys, and fails if two different rows share one. Only windows are compared with earlier units.
func (d *deduper) add(u source.Unit) error {
	if d.keys == nil {
		return nil
	}
	clear(d.first)
	if isWindow := u.Kind == source.Window && u.Dates == nil; !isWindow || !d.keys.streaming {
		d.reset(isWindow)
	}
	if !d.keys.streaming && u.Dates == nil {
		if err := d.keys.expect(u.Extracts()); err != nil {
			return err
		}
	}
	for _, read := range u.Reads {
		if d.reads++; u.Dates != nil { // no other date has these keys, and memory must not grow with the dates
			if err := d.keys.expect(read); err != nil {
				return err
			}
		}
		for _, e := range read {
			d.first[e] = d.keys.begin(request{part: e.Part, window: d.reads})
			if err := e.EachDigest(d.keys.add); err != nil {
				return err
			}
		}
		if err := d.recheck(u); err != nil {
			return err
		}
	}
	if !d.keys.streaming {
		return d.keys.expect(nil) // sending needs the room
	}
	return nil
}

// recheck has the source tell rows that changed between two requests from rows that clash.
func (d *deduper) recheck(u source.Unit) (err error) {
	defer func() { d.keys.conflicts = nil }()
	for _, c := range d.keys.conflicts {
		clashes := u.Recheck == nil
		if !clashes {
			clashes, err = u.Recheck(c.Conflict)
		}
		if clashes {
			d.keys.atFault, c.clash.acrossWindows = c.rows, c.Apart > 0
			return cmp.Or(err, error(c.clash))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// count gives the rows that will be sent, and how many of them have a value in each sent column.
func (d *deduper) count(all fetch.Extracts, columns []catalog.Column) state.Counts {
	var rows int64
	for _, e := range all {
		sent, _ := d.keys.tally(d.first[e], e.Rows)
		rows += sent
	}
	// The encoder counted repeats too. Rounding up keeps a filled column from looking empty.
	filled := map[string]int64{}
	listSent(filled, columns, "")
	for _, e := range all {
		for path, n := range e.Filled() {
			filled[path] += n
		}
	}
	read, _ := all.Size()
	for path, n := range filled {
		filled[path] = (n*rows + max(read-1, 0)) / max(read, 1)
	}
	return state.NewCounts(rows, filled)
}

func listSent(paths map[string]int64, columns []catalog.Column, prefix string) {
	for _, c := range columns {
		if c.Use == catalog.Sent {
			paths[prefix+c.Name] = 0
			listSent(paths, c.Children, prefix+c.Name+".")
		}
	}
}

// total adds up what a control for the same range counts, and says how many of those rows are repeats.
func (d *deduper) total(all fetch.Extracts) (totals control.Totals, repeats int64, err error) {
	totals = control.NewTotals(d.sums)
	for _, e := range all {
		position := d.first[e]
		sent, counted := d.keys.tally(position, e.Rows)
		totals.Rows, repeats = totals.Rows+counted, repeats+counted-sent
		if d.sums == 0 || err != nil {
			continue
		}
		err = e.EachDigest(func(digest row.Digest) error {
			if position++; !d.keys.counts(position - 1) {
				return nil
			}
			return totals.Add(digest.Sums)
		})
	}
	return totals, repeats, err
}
