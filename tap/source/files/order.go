package files

import (
	"slices"
	"strings"
	"time"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/filestore"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/state"
)

// overwritesRows says whether an appended row takes the place of an earlier one with its key.
func (f *folder) overwritesRows() bool {
	keyed := len(f.report.Key) > 0 || f.in.Selection != nil && len(f.in.Selection.Key) > 0
	return keyed && !f.in.Appends()
}

// withNewer adds to the unread files those that are newer than a late one. Read again after it, their rows win.
func (f *folder) withNewer(unread, present []filestore.File) []filestore.File {
	first := slices.IndexFunc(unread, func(file filestore.File) bool { return file.Size > 0 })
	if first < 0 {
		return unread
	}
	newer := slices.DeleteFunc(slices.Clone(present), func(file filestore.File) bool { return !file.Modified.After(unread[first].Modified) })
	both, _ := f.split(present, f.ids(slices.Concat(unread, newer)))
	return both
}

func (f *folder) deliveries(loaded []filestore.File, goneUntil int64) state.Deliveries {
	d := state.Deliveries{Folder: filestore.Where(f.Files), GoneUntil: goneUntil}
	for _, file := range loaded {
		d.FileTimes = append(d.FileTimes, file.Modified.Unix())
	}
	return d
}

// goneUntil gives the time of the newest loaded file that is not present. A resync forgets it.
func (f *folder) goneUntil(present []filestore.File) int64 {
	s := f.in.State
	if f.in.Resync {
		return 0
	}
	has, until := map[string]bool{}, s.GoneUntil
	for _, id := range f.ids(present) {
		has[id] = true
	}
	for i, modified := range s.FileTimes[:min(len(s.FileTimes), len(s.Files))] {
		if !has[s.Files[i]] {
			until = max(until, modified)
		}
	}
	return until
}

// newestLoaded gives the time of the newest file that the target has, or zero.
func (f *folder) newestLoaded() time.Time {
	if newest := slices.Max(append([]int64{f.in.State.GoneUntil}, f.in.State.FileTimes...)); newest > 0 {
		return time.Unix(newest, 0)
	}
	return time.Time{}
}

// checkOrder stops a run that would put old rows in the place of newer ones, whose file is gone.
func (f *folder) checkOrder(l listing) error {
	if len(l.pending) == 0 || f.in.Resync {
		return nil
	}
	oldest := l.pending[0]
	late := oldest.Modified.Unix() < f.goneUntil(l.present)
	switch {
	case f.Mode == config.Latest && (late || slices.Contains(f.in.State.Superseded, f.id(oldest))):
		return fault.NotFound.Errorf("the last snapshot's file has left the folder, and the newest one there, %q, is older", oldest.Name).
			WithFix("have Workday deliver the report again; to go back to the older file, run once with --resync %s", f.report.Name)
	case late && f.appends() && f.overwritesRows():
		return fault.NotFound.Errorf("%q is older than a loaded file that has left the folder, so its rows could overwrite newer ones", oldest.Name).
			WithFix("remove it; or to load it all the same, give it a new modification time, or run once with --resync %s", f.report.Name)
	}
	return nil
}

// checkOneDelivery stops a snapshot of the files that have come since the last one, if they came
// too far apart. After a missed run they are two deliveries, and their keys need not show it.
// An inspection with no state cannot tell, since it does not know which files are loaded.
func (f *files) checkOneDelivery() error {
	_, unread := f.split(f.pending, f.in.State.Files)
	if f.Mode != config.Replace || !f.DeleteAfterLoad || f.in.Resync || f.in.StateUnknown || len(unread) == 0 {
		return nil
	}
	oldest, newest := unread[0], unread[len(unread)-1]
	sinceLast := 24 * time.Hour
	if times := f.in.State.FileTimes; len(times) > 0 {
		sinceLast = oldest.Modified.Sub(time.Unix(slices.Max(times), 0))
	}
	apart := newest.Modified.Sub(oldest.Modified)
	if apart <= max(time.Hour, sinceLast/4) {
		return nil
	}
	return fault.Key.Errorf("%q came %s before %q, as if they belonged to two deliveries", oldest.Name, apart.Round(time.Minute), newest.Name).
		WithFix("if they do, as after a missed run, remove the files of the older one, and if each delivery is one file, "+
			"set files.mode to latest; if they belong to one, run once with --resync %s", f.report.Name)
}

// rehash has the appended files that are still there read again, once their rows are hashed another way.
func (f *files) rehash(request source.Request) error {
	if !request.Rehashed || !f.appends() || f.in.Resync {
		return nil
	}
	keyIsHashed := slices.ContainsFunc(f.report.Key, func(key string) bool {
		return slices.ContainsFunc(f.report.HashColumns, func(hashed string) bool { return strings.EqualFold(hashed, key) })
	})
	if len(f.stillLoaded()) > 0 && (keyIsHashed || !f.overwritesRows()) {
		return fault.Drift.Errorf("the hashing has changed, and with no key in clear to merge by, the rows that were loaded cannot be replaced").
			WithFix("delete from the table the rows whose _source_file is still in the folder, then run once with --resync %s", f.report.Name)
	}
	gone := f.goneUntil(f.present)
	again := slices.DeleteFunc(f.stillLoaded(), func(file filestore.File) bool { return file.Modified.Unix() < gone })
	f.pending, _ = f.split(f.present, f.ids(slices.Concat(again, f.pending)))
	f.restarted = len(again) > 0
	f.in.Meter.Warn("the hashing has changed, so loaded files are read again; rows keep their old form if their file, or a newer one, has left the folder")
	return nil
}
