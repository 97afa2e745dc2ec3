package state_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/state"
)

type stream = state.Stream

func march(day int) state.Time { return utc(2026, time.March, day, 0, 0) }

func counts(rows int64) state.Counts { return state.NewCounts(rows, map[string]int64{"ID": rows}) }

// spare gives a list room to grow, where a careless append would write.
func spare(items ...string) []string { return append(items, "", "")[:len(items)] }

// loaded is the state of a report that has been loaded.
func loaded() stream {
	return stream{
		Format: 1, Version: 7, Origin: "here", Key: spare("ID"), ResyncID: spare("r1"),
		Bookmark: march(10), Scope: state.Scope{Start: march(1), Prompts: "p", Partitions: spare("a", "b")},
		SnapshotAt: march(9), SnapshotDue: "it is time", Counts: counts(100),
		Known: catalog.Known{Columns: spare("ID:text")}, Hashing: "h",
		Files: spare("f2"), Superseded: spare("f1"), Header: spare("ID"), Dropped: spare("Z"),
	}
}

func TestTransitions(t *testing.T) {
	scope, other := loaded().Scope, state.Scope{Start: march(2), Prompts: "q", Partitions: []string{"b", "c"}}
	now := march(20).Add(time.Millisecond)
	// window sends 5 rows, and reaches 12 March.
	window := func(w state.Window, reshaped bool) func(stream) stream {
		w.Bookmark, w.Started = march(12).Time, now
		return func(s stream) stream { return s.WindowSent(w, state.Sent{Counts: counts(5), Reshaped: reshaped}) }
	}
	inFirstLoad := func(s *stream) { s.FirstLoad = true }

	for name, test := range map[string]struct {
		given, want func(*stream) // each changes what the one before it gave
		apply       func(stream) stream
	}{
		"sent rows record their table": {
			apply: func(s stream) stream {
				return s.RowsSent(state.Table{Origin: "there", Key: []string{"K"}, ResyncID: []string{"r2"}, Hashing: "i", Columns: catalog.Known{Guarded: true}})
			},
			want: func(s *stream) {
				s.Origin, s.Key, s.ResyncID, s.Hashing, s.Known = "there", []string{"K"}, []string{"r2"}, "i", catalog.Known{Guarded: true}
			}},
		"a snapshot is the new baseline, and ends a first load": {
			given: inFirstLoad,
			apply: func(s stream) stream { return s.SnapshotSent(counts(3), now) },
			want:  func(s *stream) { s.Counts, s.SnapshotAt, s.SnapshotDue, s.FirstLoad = counts(3), march(20), "", false }},
		"a covered range replaces the scope and the bookmark": {
			apply: func(s stream) stream {
				return s.RangeCovered(state.Snapshot{Scope: other, Started: now, Bookmark: march(19).Time})
			},
			want: func(s *stream) { s.Scope, s.SnapshotAt, s.Bookmark = other, march(20), march(19) }},
		"a snapshot that no increment follows clears the bookmark": {
			apply: func(s stream) stream { return s.RangeCovered(state.Snapshot{Scope: scope, Started: now}) },
			want:  func(s *stream) { s.SnapshotAt, s.Bookmark = march(20), state.Time{} }},
		"an increment moves only the bookmark": {
			apply: window(state.Window{Scope: scope, From: march(10).Time, Last: true, Resumed: true}, false),
			want:  func(s *stream) { s.Bookmark = march(12) }},
		"an increment forgets prompts and partition values that it lacked, and adds none": {
			apply: window(state.Window{Scope: other, Resumed: true}, false),
			want:  func(s *stream) { s.Bookmark, s.Prompts, s.Partitions = march(12), "", []string{"b"} }},
		"an increment with new columns makes a snapshot due": {
			apply: window(state.Window{Scope: scope, Resumed: true}, true),
			want:  func(s *stream) { s.Bookmark, s.SnapshotDue = march(12), state.Reshaped }},
		"with no bookmark, a window begins a first load": {
			given: func(s *stream) { s.Bookmark = state.Time{} },
			apply: window(state.Window{Scope: other}, true),
			want: func(s *stream) {
				s.Bookmark, s.Scope, s.Counts, s.SnapshotDue, s.FirstLoad = march(12), other, counts(5), "", true
			}},
		"a first load adds up its windows": {
			given: inFirstLoad,
			apply: window(state.Window{Scope: scope, From: march(10).Time}, false),
			want:  func(s *stream) { s.Bookmark, s.Counts = march(12), counts(105) }},
		"a first load does not count a window that reaches back before the bookmark": {
			given: inFirstLoad,
			apply: window(state.Window{Scope: scope, From: march(9).Time, Resumed: true}, false),
			want:  func(s *stream) { s.Bookmark = march(12) }},
		"the last window makes a first load count as a snapshot": {
			given: inFirstLoad,
			apply: window(state.Window{Scope: scope, From: march(10).Time, Last: true}, false),
			want: func(s *stream) {
				s.Bookmark, s.Counts, s.FirstLoad, s.SnapshotAt = march(12), counts(105), false, march(20)
			}},
		"a read with both prompts left out may bring undated rows": {
			apply: func(s stream) stream {
				return s.RangeCovered(state.Snapshot{Scope: scope, Started: now, Undated: true, Cleared: []string{"Pay"}})
			},
			want: func(s *stream) {
				s.SnapshotAt, s.Bookmark, s.HoldsUndated, s.Cleared = march(20), state.Time{}, true, []string{"Pay"}
			}},
		"after an activation the table holds no row that a read cannot see": {
			given: func(s *stream) { s.HoldsOlder, s.HoldsUndated = true, true },
			apply: func(s stream) stream { return s.VersionActivated(8) },
			want:  func(s *stream) { s.Version, s.Activated, s.HoldsOlder, s.HoldsUndated = 8, true, false, false }},
		"a table that awaits an activation keeps its version, so that the next is higher": {
			given: func(s *stream) { s.Version, s.Activated = 8, true },
			apply: stream.ActivationAsked,
			want:  func(s *stream) { s.Activated = false }},
		"the guard's stop leaves a resync pending": {
			apply: func(s stream) stream { return s.GuardStopped(12, nil, []string{"r2"}) },
			want:  func(s *stream) { s.Stop = state.Stop{Stopped: true, StoppedRows: 12, StoppedResyncID: []string{"r2"}} }},
		"a stopped first load is no resync": {
			given: func(s *stream) { s.Format = 0 },
			apply: func(s stream) stream { return s.GuardStopped(0, nil, []string{"r2"}) },
			want: func(s *stream) {
				s.ResyncID, s.Stop = []string{"r2"}, state.Stop{Stopped: true, StoppedResyncID: []string{"r2"}}
			}},
		"a snapshot ends the guard's stop": {
			given: func(s *stream) { s.Stopped = true },
			apply: func(s stream) stream { return s.SnapshotSent(counts(100), march(9).Time) },
			want:  func(s *stream) { s.Stopped, s.SnapshotDue = false, "" }},
		"a postponed snapshot counts from now": {
			apply: func(s stream) stream { return s.Learned(state.Reading{LastRead: state.Large}).SnapshotPostponed(now) },
			want:  func(s *stream) { s.LastRead, s.SnapshotAt = state.Large, march(20) }},
		"loaded files replace both lists": {
			apply: func(s stream) stream { return s.FilesLoaded([]string{"f3"}, nil) },
			want:  func(s *stream) { s.Files, s.Superseded = []string{"f3"}, nil }},
		"a header replaces the last, and dropped columns add up": {
			apply: func(s stream) stream { return s.HeaderSent([]string{"K"}, []string{"Z", "A"}) },
			want:  func(s *stream) { s.Header, s.Dropped = []string{"K"}, []string{"A", "Z"} }},
		"a run that sent nothing changes only the files": {
			apply: func(s stream) stream { return stream{Origin: "there", Files: []string{"f3"}}.NothingSent(s) },
			want:  func(s *stream) { s.Files, s.Superseded = []string{"f3"}, nil }},
		"an empty resync is recorded, and frees the key and the header": {
			apply: func(s stream) stream { return s.ResyncedEmpty([]string{"r2"}) },
			want:  func(s *stream) { s.Origin, s.ResyncID, s.Header = "", []string{"r2"}, nil }},
	} {
		t.Run(name, func(t *testing.T) {
			input, want := loaded(), loaded()
			if test.given != nil {
				test.given(&input)
				test.given(&want)
			}
			got := test.apply(input)
			toCapacity := cmp.Transformer("toCapacity", func(list []string) [4]string { return [4]string(append(list[:cap(list):cap(list)], "", "", "", "")) })
			if diff := cmp.Diff(want, input, toCapacity); diff != "" {
				t.Errorf("the input changed:\n%s", diff)
			}
			test.want(&want)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
