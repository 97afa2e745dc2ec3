package compare

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"
	"github.com/zeebo/xxh3"

	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/row"
)

// Asker makes requests again.
type Asker struct {
	Fetch   func(context.Context, []fetch.Part) (fetch.Extracts, error)
	Encoder *row.Encoder
	Renew   bool // an answer that is asked for again takes the new rows
}

// Verdict is what asking again has shown.
type Verdict struct {
	Diff          // the differences that last
	Volatile bool // every row that was asked about differs from one execution to the next
}

// Confirm tells real differences from edits made between two requests. It repeats the
// requests of have and, if rows still differ, those of want. A difference counts only if
// want gave the same value both times, since the value then held while have was read again.
func (a Asker) Confirm(ctx context.Context, want, have fetch.Extracts, keys []row.Key) (v Verdict, err error) {
	wanted, err := a.read(want, keys)
	if err != nil {
		return v, err
	}
	had, err := a.read(have, keys)
	if err != nil {
		return v, err
	}
	has, err := a.again(ctx, have, keys)
	if err != nil {
		return v, err
	}
	unstable := map[row.Key]map[string]bool{}
	markUnstable(unstable, had, has)
	v.Volatile = len(had) > 0 && len(unstable) == len(had)
	if !lacking(wanted, has, unstable).Any() {
		return v, nil
	}

	still, err := a.again(ctx, want, keys)
	markUnstable(unstable, wanted, still)
	maps.DeleteFunc(wanted, func(key row.Key, _ []cells) bool { return still[key] == nil })
	v.Diff = lacking(wanted, has, unstable)
	return v, err
}

// cells is a row as a digest of each value, by its path.
type cells map[string]uint64

// rows holds the rows with some keys. A key has several if requests overlap.
type rows map[row.Key][]cells

func lacking(wanted, has rows, unstable map[row.Key]map[string]bool) (diff Diff) {
	for key, copies := range wanted {
		differs := func(want cells) bool {
			return !slices.ContainsFunc(has[key], func(have cells) bool {
				return !slices.ContainsFunc(differing(want, have), func(path string) bool { return !unstable[key][path] })
			})
		}
		if has[key] == nil {
			diff.Missing = append(diff.Missing, key)
		} else if slices.ContainsFunc(copies, differs) {
			diff.Changed = append(diff.Changed, key)
		}
	}
	return diff
}

// markUnstable notes the cells that differ between two answers to the same requests.
func markUnstable(unstable map[row.Key]map[string]bool, first, second rows) {
	for key, copies := range first {
		for i := range min(len(copies), len(second[key])) {
			for _, path := range differing(copies[i], second[key][i]) {
				if unstable[key] == nil {
					unstable[key] = map[string]bool{}
				}
				unstable[key][path] = true
			}
		}
	}
}

func differing(a, b cells) (paths []string) {
	for _, side := range []cells{a, b} {
		for path := range side {
			if a[path] != b[path] {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func (a Asker) again(ctx context.Context, all fetch.Extracts, keys []row.Key) (rows, error) {
	var parts []fetch.Part
	for _, e := range all {
		parts = append(parts, e.Part)
	}
	newer, err := a.Fetch(ctx, parts)
	if err != nil {
		return nil, err
	}
	defer newer.Close()
	found, err := a.read(newer, keys)
	for i := 0; a.Renew && i < len(all); i++ {
		*all[i], *newer[i] = *newer[i], *all[i]
	}
	return found, err
}

func (a Asker) read(all fetch.Extracts, keys []row.Key) (rows, error) {
	found, wanted, rewriter := rows{}, map[row.Key]bool{}, a.Encoder.Rewriter(nil)
	for _, key := range keys {
		wanted[key] = true
	}
	for _, e := range all {
		err := e.EachBatch(true, func(batch []byte, keys []row.Key) error {
			for line := range bytes.Lines(rewriter.Rewrite(batch, nil)) {
				if key := keys[0]; wanted[key] && len(found[key]) < most {
					c := cells{}
					c.add("", gjson.ParseBytes(line))
					found[key] = append(found[key], c)
				}
				keys = keys[1:]
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// add takes in a value, or each of those in a row or a group.
func (c cells) add(path string, value gjson.Result) {
	if value.Type != gjson.JSON {
		c[path] = xxh3.HashString(value.Raw)
		return
	}
	i := 0
	for name, inner := range value.ForEach {
		if i++; value.IsArray() {
			name.Raw = strconv.Itoa(i)
		}
		c.add(path+"/"+name.Raw, inner)
	}
}
