package state

import (
	"cmp"
	"slices"
	"time"

	"tap-workday-raas/catalog"
)

// Every change to a state is one of the functions in this file. Each returns a
// new state, and leaves the old one and its lists as they were.

// Reshaped is why a snapshot is due when the table's old rows lack a column or are hashed another way.
const Reshaped = "the columns sent or their hashing changed"

// Table is what the config and the columns say of the table that rows are sent to.
type Table struct {
	Origin   string
	Key      []string
	ResyncID []string
	History  string
	Hashing  string
	Columns  catalog.Known
}

// Sent is what one unit held.
type Sent struct {
	Counts
	Reshaped bool // the table's older rows lack a column, or are hashed another way
}

// fromFormat1 upgrades a state of format 1, which did not record what the table holds. So it assumes
// that the table has rows that a read cannot see, and counts the version as activated only if the
// state shows a snapshot and no bookmark.
func (s Stream) fromFormat1() Stream {
	s.Format, s.HoldsOlder, s.HoldsUndated, s.Activated = Format, true, true, s.Bookmark.IsZero() && !s.SnapshotAt.IsZero()
	return s
}

// RowsSent follows any unit, and records the table that its rows went to.
func (s Stream) RowsSent(to Table) Stream {
	s.Origin, s.Key, s.ResyncID, s.Hashing, s.Known = to.Origin, to.Key, to.ResyncID, to.Hashing, to.Columns
	s.History = to.History
	return s
}

// ColumnsRenamed puts Workday's new names in place of the old, so that the key and the guard's baseline still apply.
func (s Stream) ColumnsRenamed(columns catalog.Known, moves catalog.Moves) Stream {
	if len(moves) == 0 {
		return s
	}
	for _, names := range []*[]string{&s.Key, &s.StoppedColumns, &s.Cleared, &s.Header, &s.Dropped} {
		*names = slices.Clone(*names)
		for i, name := range *names {
			(*names)[i] = cmp.Or(moves[name], name)
		}
	}
	for _, counts := range []*[]Filled{&s.Filled, &s.DateFilled} {
		filled := map[string]int64{}
		for _, f := range *counts {
			name := cmp.Or(moves[f.Column], f.Column)
			filled[name] = max(filled[name], f.Rows)
		}
		*counts = NewCounts(0, filled).Filled
	}
	s.Known = columns
	return s
}

// SnapshotSent makes a whole table, read at the given time, the guard's baseline.
func (s Stream) SnapshotSent(counts Counts, at time.Time) Stream {
	s.Counts, s.SnapshotAt, s.SnapshotDue, s.FirstLoad, s.Stop = counts, wholeSeconds(at), "", false, Stop{}
	return s
}

// SnapshotAsked makes the next read a whole one.
func (s Stream) SnapshotAsked(reason string) Stream {
	s.SnapshotDue = reason
	return s
}

// RowsRemoved records that the table now holds only the rows of the last snapshot.
func (s Stream) RowsRemoved() Stream {
	s.HoldsOlder, s.HoldsUndated = false, false
	return s
}

// VersionActivated records that the table now holds only the rows of that version.
func (s Stream) VersionActivated(version int64) Stream {
	s.Version, s.Activated = version, true
	return s.RowsRemoved()
}

// ActivationAsked is for a table that may have rows, or a newer version, that the change store and
// the state do not know. Rows carry no version until the next activation, since a target may drop an old one.
func (s Stream) ActivationAsked() Stream {
	s.Activated = false
	return s
}

// ChangesSent records the change store's generation. It is empty for rows that were sent without
// the store, whose digests then no longer describe the table.
func (s Stream) ChangesSent(generation string) Stream {
	s.Generation = generation
	return s
}

// OlderRowsKept records that the table holds rows from before the start of its reads.
func (s Stream) OlderRowsKept() Stream {
	s.HoldsOlder = true
	return s
}

// GuardStopped records a loss, so that a resync which is asked for later can accept it.
func (s Stream) GuardStopped(rows int64, columns, resyncID []string) Stream {
	if s.Format == 0 {
		s.ResyncID = resyncID // a first load is no resync, whatever resync_id holds
	}
	s.Stop = Stop{true, rows, columns, resyncID}
	return s
}

// Learned records how the report can be read.
func (s Stream) Learned(r Reading) Stream {
	s.Reading = r
	return s
}

// PromptWorked records when a history's dates last proved to differ, or with a zero time that they do not.
func (s Stream) PromptWorked(at time.Time) Stream {
	s.TestedAt = wholeSeconds(at)
	return s
}

// SnapshotPostponed counts the time to the next whole read from now.
func (s Stream) SnapshotPostponed(now time.Time) Stream {
	s.SnapshotAt = wholeSeconds(now)
	return s
}

// Snapshot is a whole read of a report's range.
type Snapshot struct {
	Scope    Scope
	Bookmark time.Time // zero if no increment will follow
	Started  time.Time // when the run began
	Undated  bool      // it left both prompts out
	Cleared  []string
}

// RangeCovered records which rows a snapshot asked for.
func (s Stream) RangeCovered(read Snapshot) Stream {
	s.Scope, s.SnapshotAt, s.Bookmark = read.Scope, wholeSeconds(read.Started), Time{read.Bookmark}
	s.HoldsUndated, s.Cleared = s.HoldsUndated || read.Undated, read.Cleared
	return s
}

// Window is one range of an increment or of a first load.
type Window struct {
	Scope    Scope
	From     time.Time
	Bookmark time.Time // where the next run goes on from
	Last     bool      // no window follows in this run
	Resumed  bool      // the run began with a bookmark
	Started  time.Time // when the run began
}

// WindowSent moves the bookmark past a window.
func (s Stream) WindowSent(w Window, sent Sent) Stream {
	if s.Bookmark.IsZero() {
		s.Scope, s.Counts, s.SnapshotDue, s.FirstLoad = w.Scope, Counts{}, "", true
	}
	// A value that leaves the partition and comes back has missed the changes in between.
	s.Partitions = slices.DeleteFunc(slices.Clone(s.Partitions), w.Scope.Lacks())
	// Prompts that change and change back have missed them too, if the snapshot in between failed.
	if s.Prompts != w.Scope.Prompts {
		s.Prompts = ""
	}
	if w.Resumed && sent.Reshaped {
		s.SnapshotDue = Reshaped
	}
	// A first load builds the guard's baseline. Rows that a resumed one reads again would make that too high.
	if s.FirstLoad && !w.From.Before(s.Bookmark.Time) {
		s.Counts = s.Plus(sent.Counts)
	}
	if s.FirstLoad && w.Last {
		s.FirstLoad, s.SnapshotAt, s.Stop = false, wholeSeconds(w.Started), Stop{}
	}
	s.Bookmark = Time{w.Bookmark}
	return s
}

// DateSent makes a history's newest date the baseline for the next. One that has just ended adds to the table's size.
func (s Stream) DateSent(counts Counts, justEnded bool) Stream {
	if s.LastDate = (LastDate{counts.Rows, counts.Filled}); justEnded {
		s.Counts = s.Plus(counts)
	}
	return s
}

// FilesLoaded records the files that the target has, and those of earlier snapshots that await deletion.
func (s Stream) FilesLoaded(files, superseded []string) Stream {
	s.Files, s.Superseded = files, superseded
	return s
}

// Delivered records where and when the loaded files were delivered.
func (s Stream) Delivered(d Deliveries) Stream {
	s.Deliveries = d
	return s
}

// FileAppended makes a file the guard's baseline, or adds it to that if it is too small to be one.
func (s Stream) FileAppended(counts Counts, small bool) Stream {
	if small {
		counts = s.Plus(counts)
	}
	s.Counts, s.Stop = counts, Stop{}
	return s
}

// FilesRestarted forgets the last file's columns and counts, since older files come next.
func (s Stream) FilesRestarted() Stream {
	s.Header, s.Counts = nil, Counts{}
	return s
}

// HeaderSent records an appended file's header, and lets later files lack the dropped columns.
func (s Stream) HeaderSent(header, dropped []string) Stream {
	s.Header, s.Dropped = header, slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Dropped, dropped))))
	return s
}

// NothingSent ends a run that had no unit. It keeps the columns and the key of the
// incoming state, since no row has shown any, and takes only the list of files from s.
func (s Stream) NothingSent(incoming Stream) Stream {
	return incoming.FilesLoaded(s.Files, nil).Delivered(s.Deliveries)
}

// ResyncedEmpty accepts a resync that found nothing to send. With no origin, the next rows set the key anew.
func (s Stream) ResyncedEmpty(resyncID []string) Stream {
	s.Origin, s.ResyncID, s.Header = "", resyncID, nil
	return s
}

func wholeSeconds(t time.Time) Time { return Time{t.UTC().Truncate(time.Second)} }
