package commit

import (
	"bytes"
	"fmt"
	"slices"
	"sort"
	"strings"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/internal/keyindex"
	"tap-workday-raas/tap/row"
	"tap-workday-raas/tap/source"
)

// A source is asked again about so many keys of so many pairs of requests for each range.
const (
	mostConflicts    = 8
	mostConflictKeys = 100
)

// request is where a run of rows came from.
type request struct {
	part   fetch.Part
	window int    // the requests for one range share a number
	first  uint32 // the position of its first row
}

// keySet knows each row by its key and by its position, counted over all requests.
// A nil keySet knows of no repeats.
type keySet struct {
	streaming bool // earlier windows have been sent, and are each counted alone
	keyless   bool // equal rows in one request are distinct
	laterWins bool // a later request's row replaces an earlier one, equal or not, and that is no conflict

	// conflicts holds keys whose earlier row a later request has replaced, until they have been rechecked.
	conflicts []*conflict
	atFault   []uint32 // the positions of the two rows that the last failure is about

	seen      keyindex.Index
	repeats   keyindex.Repeats // nil if later rows are not known yet
	requests  []request
	rows      uint32
	unsent    keyindex.Bitset
	uncounted keyindex.Bitset
	current   keyindex.Bitset // earlier rows that the latest request has too
}

type conflict struct {
	source.Conflict
	firsts [2]uint32 // of the two requests
	rows   []uint32  // the positions of the first two rows that differ
	clash  *clash    // if it is one
}

// clash is two different rows with one key.
type clash struct {
	first, second string   // where they are
	key           []string // its columns, if known
	acrossWindows bool     // the two rows are in different windows, so those sent before are in doubt
}

func newClash(then *request, earlier uint32, now *request, this uint32) *clash {
	return &clash{first: then.place(earlier), second: now.place(this)}
}

func (c *clash) Error() string { return c.Unwrap().Error() }

func (c *clash) Unwrap() error {
	key := "key"
	if c.key != nil {
		key += " (" + strings.Join(c.key, ", ") + ")"
	}
	return fault.Key.Errorf("%s and %s have the same %s but different values", c.first, c.second, key)
}

// UniqueKeys returns a check that fails, as a sync would, once two different rows share a key.
func UniqueKeys() func(row.Batch) error {
	var keys keySet
	keys.begin(request{})
	return func(batch row.Batch) error {
		for digest := range row.Digests(batch.Digests, 0) {
			if err := keys.add(digest); err != nil {
				return err
			}
		}
		return nil
	}
}

// begin starts a request and returns the position of its first row.
func (k *keySet) begin(r request) uint32 {
	r.first, k.current = k.rows, nil
	k.requests = append(k.requests, r)
	return k.rows
}

// expect drops the keys so far, but not which of their rows are repeats. The rows
// of these extracts come next, and only those whose keys may repeat are remembered.
func (k *keySet) expect(all fetch.Extracts) error {
	rows, _ := all.Size()
	k.seen, k.repeats = keyindex.Index{}, keyindex.NewRepeats(rows)
	return all.VisitDigests(func(digest row.Digest) { k.repeats.Add(digest.Key) })
}

// add takes the request's next row. It fails with a [*clash].
func (k *keySet) add(digest row.Digest) error {
	if k.rows == keyindex.MaxRows {
		return fault.Limit.Errorf("one run of a keyed report can hold %d rows", k.rows)
	}
	this := k.rows
	if k.rows++; !k.repeats.Has(digest.Key) {
		return nil
	}
	known, found := k.seen.Add(digest.Key)
	if !found {
		known.Set(this, digest.Content)
		return nil
	}

	earlier := known.Position()
	now, then := &k.requests[len(k.requests)-1], k.requestOf(earlier)
	same := known.Content() == digest.Content
	switch {
	case !same && (then == now || k.current.Has(earlier)):
		k.atFault = []uint32{earlier, this}
		return newClash(then, earlier, now, this)
	case then == now:
		return k.addCopy(earlier, this, digest)
	case k.laterWins:
		k.unsent.Add(earlier)
	case k.keyless && now.window > then.window+1:
		// Only neighbours overlap, so this is another row that looks the same.
	case same && k.streaming && then.window != now.window:
		k.unsent.Add(this)
	case same:
		k.unsent.Add(this)
		k.uncounted.Add(this)
		if k.current.Add(earlier); !k.keyless {
			return nil
		}
	default:
		k.unsent.Add(earlier)
		k.uncounted.Add(earlier)
		k.addConflict(then, earlier, now, this, digest.Key)
	}
	known.Set(this, digest.Content)
	return nil
}

// addCopy takes a row that is identical to an earlier one of the same request.
func (k *keySet) addCopy(earlier, this uint32, digest row.Digest) error {
	if !k.keyless && slices.ContainsFunc(digest.Sums, func(amount []byte) bool { return bytes.ContainsAny(amount, "123456789") }) {
		r := k.requestOf(this)
		k.atFault = []uint32{earlier, this}
		return fault.Key.Errorf("%s and %s are identical, so only one would be sent, and the table would not add up to the control's sums", r.place(earlier), r.place(this)).
			WithFix("add a column that tells such lines apart to the report and to key_properties; %s", fault.ForNewKey)
	}
	if !k.keyless || k.unsent.Has(earlier) {
		k.unsent.Add(this)
	}
	if k.uncounted.Has(earlier) {
		k.uncounted.Add(this)
	}
	return nil
}

func (k *keySet) addConflict(then *request, earlier uint32, now *request, this uint32, key row.Key) {
	firsts := [2]uint32{then.first, now.first}
	at := slices.IndexFunc(k.conflicts, func(c *conflict) bool { return c.firsts == firsts })
	switch {
	case at >= 0 && len(k.conflicts[at].Keys) < mostConflictKeys:
		k.conflicts[at].Keys = append(k.conflicts[at].Keys, key)
	case at < 0 && len(k.conflicts) < mostConflicts:
		pair := source.Conflict{Earlier: then.part, Later: now.part, Keys: []row.Key{key}, Apart: now.window - then.window}
		k.conflicts = append(k.conflicts, &conflict{pair, firsts, []uint32{earlier, this}, newClash(then, earlier, now, this)})
	}
}

// sends says whether the row at a position is sent, which a repeat is not.
func (k *keySet) sends(position uint32) bool { return k == nil || !k.unsent.Has(position) }

// counts says whether a control report for the same range counts the row too.
func (k *keySet) counts(position uint32) bool { return k == nil || !k.uncounted.Has(position) }

// tally says how many of n rows from a position on are sent, and how many counted.
func (k *keySet) tally(position uint32, n int64) (sent, counted int64) {
	if k == nil {
		return n, n
	}
	return n - k.unsent.Count(position, n), n - k.uncounted.Count(position, n)
}

func (k *keySet) requestOf(position uint32) *request {
	return &k.requests[sort.Search(len(k.requests), func(i int) bool { return k.requests[i].first > position })-1]
}

func (r *request) place(position uint32) string {
	if r.part.Label == "" {
		return fmt.Sprintf("row %d", position-r.first+1)
	}
	return fmt.Sprintf("row %d of %s", position-r.first+1, r.part.Label)
}
