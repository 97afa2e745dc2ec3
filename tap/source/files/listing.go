package files

import (
	"context"
	"slices"
	"time"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/filestore"
)

const (
	// A file written this recently may be an upload that has paused. It is watched for settleTime before it is read.
	freshFor   = time.Minute
	settleTime = time.Second
)

// isFresh allows for a server whose clock is a little ahead.
func isFresh(file filestore.File) bool { return time.Since(file.Modified).Abs() < freshFor }

// listing is the files that match the pattern, oldest first.
type listing struct {
	present []filestore.File // all the finished ones
	pending []filestore.File // those that this run reads
	uploads []filestore.File // unfinished uploads; listed only in the mode replace
	others  int              // how many files do not match
}

// listSettled lists the files twice if any is fresh, since half an upload looks
// like a whole, shorter file, and half a delivery like a whole, smaller snapshot.
func (f *folder) listSettled(ctx context.Context) (listing, error) {
	l, err := f.list(ctx)
	before := slices.Concat(l.pending, l.uploads)
	if err == nil && slices.ContainsFunc(before, func(file filestore.File) bool { return time.Since(file.Modified) < freshFor }) {
		l, err = f.listUnchanged(ctx, before)
	}
	if err != nil {
		return l, err
	}
	// An upload that never began must not hold back the files after it.
	l.pending = slices.DeleteFunc(slices.Clone(l.pending), func(file filestore.File) bool {
		skipped := file.Size == 0 && f.appends()
		if skipped {
			f.in.Meter.Warn("%q is empty, so it is left until it has content", file.Name)
		}
		return skipped
	})
	if i := slices.IndexFunc(l.uploads, isFresh); i >= 0 {
		return l, stillWritten(l.uploads[i])
	}
	if len(l.present) == 0 && l.others > 0 && f.appends() {
		f.in.Meter.Warn("the folder has %s, but none matches %s; the only wildcards are * and ?", event.Count(l.others, "file"), f.Pattern)
	}
	if len(l.uploads) > 0 {
		f.in.Meter.Warn("%q is an unfinished upload, and is no part of this snapshot", l.uploads[0].Name)
	}
	return l, nil
}

func stillWritten(file filestore.File) error {
	return fault.FileChanging.Errorf("%q is still being written", file.Name)
}

func (f *folder) listUnchanged(ctx context.Context, before []filestore.File) (listing, error) {
	select {
	case <-time.After(settleTime):
	case <-ctx.Done():
		return listing{}, ctx.Err()
	}
	l, err := f.list(ctx)
	if err != nil {
		return l, err
	}
	_, changing := f.split(slices.Concat(l.pending, l.uploads), f.ids(before))
	for _, file := range changing {
		if err := f.postpone(stillWritten(file)); err != nil {
			return l, err
		}
	}
	_, l.pending = f.split(l.pending, f.ids(changing))
	return l, nil
}

func (f *folder) list(ctx context.Context) (l listing, err error) {
	var found filestore.Listing
	err = f.in.Fetcher.Lookup(ctx, fetch.Usual, func() (err error) {
		found, err = f.store.List(ctx)
		return err
	})
	l = listing{present: found.Files, pending: f.choose(found.Files)}
	if f.Mode == config.Replace {
		l.uploads = found.Uploads
	}
	if len(found.Uploads) == 0 {
		l.others = found.Others
	}
	return l, err
}

// choose applies the mode to the files that are present.
func (f *folder) choose(present []filestore.File) []filestore.File {
	_, current := f.split(present, f.in.State.Superseded)
	_, unread := f.split(current, f.in.State.Files)
	switch {
	case f.Mode == config.Latest:
		return present[max(0, len(present)-1):]
	case f.Mode == config.Replace && !f.DeleteAfterLoad:
		return present
	case f.Mode == config.Replace && len(unread) > 0: // the stored snapshot's files are no part of the next
		return unread
	case f.appends() && !f.in.Resync && f.overwritesRows():
		return f.withNewer(unread, current)
	case f.appends() && !f.in.Resync:
		return unread
	default:
		return current
	}
}

// kept lists the files with these ids, if they are still present and this run does not read them.
func (f *files) kept(ids ...[]string) []filestore.File {
	stored, _ := f.split(f.present, slices.Concat(ids...))
	_, stored = f.split(stored, f.ids(f.pending))
	return stored
}
