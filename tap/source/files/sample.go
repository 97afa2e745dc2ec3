package files

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/filestore"
	"tap-workday-raas/tap/format"
)

// sampledFiles is how many files give the columns: the oldest and the newest.
// A column that only another file has is found in its rows, as text.
const sampledFiles = 20

// sample is what the starts of some files show.
type sample struct {
	files  int
	names  []string // of all the sampled files
	newest []string // the names in the newest file that could be read
	isJSON bool     // at least one file is JSON
}

// readSample reads the column names of some files. The expected names help to find a CSV
// header, and settle its spelling. An append run passes over a bad file, which
// then fails in its turn, after the files before it.
func (f *folder) readSample(ctx context.Context, pending []filestore.File, expected []string) (sample, error) {
	var s sample
	var failures error
	for i := range pending {
		if i >= sampledFiles && (len(s.names) > 0 || failures != nil) || s.isJSON && f.XSDFile != "" {
			break
		}
		next := pending[(len(pending)-i)%len(pending)]
		names, isJSON, err := f.readNames(ctx, next, slices.Concat(expected, s.names))
		if err != nil {
			if failures = errors.Join(failures, fault.Within(strconv.Quote(next.Name), err)); !f.appends() || ctx.Err() != nil || errors.Is(err, filestore.ErrDeleted) {
				return s, failures
			}
			continue
		}
		if s.files < 2 {
			s.newest = names
		}
		s.files, s.names, s.isJSON = s.files+1, append(s.names, catalog.Without(names, s.names)...), s.isJSON || isJSON
	}
	if len(s.names) == 0 && failures != nil {
		return s, f.postpone(fault.From(failures))
	}
	return s, nil
}

func (f *folder) readNames(ctx context.Context, listed filestore.File, expected []string) (names []string, isJSON bool, err error) {
	expected = slices.Compact(slices.Sorted(slices.Values(expected)))
	err = f.in.Fetcher.Download(ctx, fetch.Usual, func() error {
		start, err := f.openStart(ctx, listed)
		if err != nil {
			return err
		}
		content := &endWatcher{Reader: start, file: listed}
		names, isJSON, err = format.ColumnNames(ctx, content, f.options, expected)
		return cmp.Or(f.giveBackSampled(listed.Name), content.explain(err))
	})
	return names, isJSON, err
}
