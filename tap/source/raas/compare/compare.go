// Package compare tells whether two answers of a report hold the same rows.
//
// [Rows] compares their digests. A row may differ only because it changed in
// between, or has a cell that differs on every execution, so [Asker.Confirm]
// asks again and compares cell by cell. No cell value leaves the package.
package compare

import (
	"cmp"
	"encoding/binary"
	"slices"

	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/row"
)

// Differences are listed up to this many of each sort.
const most = 100

// Diff is how an answer falls short of the rows that are wanted.
type Diff struct {
	Missing []row.Key // it lacks them
	Changed []row.Key // it holds them with other values
	Shared  int64     // how many of the wanted keys it holds
}

// Any says whether the answer falls short at all.
func (d Diff) Any() bool { return len(d.Missing)+len(d.Changed) > 0 }

// Keys lists the rows that are missing or changed.
func (d Diff) Keys() []row.Key { return slices.Concat(d.Missing, d.Changed) }

// entry is a row in 16 bytes.
type entry struct{ key, content uint64 }

func entryOf(d row.Digest) entry { return entry{binary.LittleEndian.Uint64(d.Key[:]), d.Content} }

func byKey(a, b entry) int   { return cmp.Compare(a.key, b.key) }
func inOrder(a, b entry) int { return cmp.Or(byKey(a, b), cmp.Compare(a.content, b.content)) }

// Rows looks for each wanted row in an answer.
func Rows(want, have fetch.Extracts) (diff Diff, err error) {
	rows, _ := have.Size()
	index := make([]entry, 0, rows)
	if err := have.VisitDigests(func(d row.Digest) { index = append(index, entryOf(d)) }); err != nil {
		return diff, err
	}
	slices.SortFunc(index, inOrder)
	err = want.VisitDigests(func(d row.Digest) {
		list := &diff.Missing
		if _, found := slices.BinarySearchFunc(index, entryOf(d), inOrder); found {
			diff.Shared++
			return
		}
		if _, found := slices.BinarySearchFunc(index, entryOf(d), byKey); found {
			diff.Shared++
			list = &diff.Changed
		}
		if len(*list) < most {
			*list = append(*list, d.Key)
		}
	})
	return diff, err
}

// ByRequest compares the two answers request by request, and lists the places of those that fall short.
func ByRequest(want, have fetch.Extracts) (places []int, all Diff, _ error) {
	for i := range want {
		diff, err := Rows(want[i:i+1], have[i:i+1])
		if err != nil {
			return nil, all, err
		}
		if all.Shared += diff.Shared; diff.Any() {
			places, all.Missing, all.Changed = append(places, i), append(all.Missing, diff.Missing...), append(all.Changed, diff.Changed...)
		}
	}
	return places, all, nil
}

// HoldsAny says whether an answer holds one of some keys.
func HoldsAny(all fetch.Extracts, keys []row.Key) (holds bool, err error) {
	err = all.VisitDigests(func(d row.Digest) { holds = holds || slices.Contains(keys, d.Key) })
	return holds, err
}
