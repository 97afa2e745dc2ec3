package plan

import (
	"fmt"
	"time"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/state"
)

// WhyKeepsRows says why a whole read removes no row, and what would let it. It is empty if the read
// covers all that the table was loaded from. Wiping history is far worse than keeping a deleted row.
func (p Plan) WhyKeepsRows(controlled bool) string {
	in, was := p.in, p.in.State
	incremental := in.Report.Sync == config.Incremental
	// A catalog's full refresh counts as a first load until the state shows what the table holds.
	first := p.FirstLoad() || incremental && in.FullRefresh && (was.SnapshotAt.IsZero() || was.HoldsOlder)
	asked := in.Report.FullRefreshEvery.Every > 0 || p.NewScope()
	var why string
	switch {
	case p.endsBeforeBookmark():
		return "end_date lies before the bookmark; to remove the rows that Workday has deleted, remove end_date"
	case in.Resync:
		return ""
	case first && p.Range != Range{}:
		why = "a first load with a start_date or an end_date leaves that to later whole reads"
	case p.Sync == config.Incremental && p.every() == 0:
		why = "full_refresh_every is never"
	case p.Resumes() && !asked && (was.HoldsOlder || in.Report.StartDate.Rolls()):
		return fmt.Sprintf("the table may hold older rows than this read; if it should not, set full_refresh_every, such as %dd", p.every()/day)
	case p.Windowed && p.Range.From.IsZero() && !controlled && (was.HoldsUndated || was.Origin == ""):
		why = "windows cannot see rows whose date field is empty"
	default:
		return ""
	}
	return why + "; to remove the rows that this read lacks, " + fault.ByResync
}

// Partial says whether a whole read may have fewer rows than the last for a reason that is no fault.
func (p Plan) Partial() bool {
	was := p.in.State
	forgets := p.every() == 0 || was.HoldsOlder && was.LastRead == "" // a log, or an old baseline from state format 1
	return p.endsBeforeBookmark() || p.Resumes() && forgets && p.WhyKeepsRows(true) != ""
}

func (p Plan) endsBeforeBookmark() bool {
	end := p.in.end()
	return p.Sync == config.Incremental && !end.IsZero() && end.Before(p.in.State.Bookmark.Time)
}

// noteOlderRows records that a first load leaves out rows which the table has. The incoming
// state shows that if it is from another sync mode with an earlier start, or from another tap.
func (p Plan) noteOlderRows(s state.Stream) state.Stream {
	was := p.in.State
	if loaded := was.Origin != "" || was.Version > 0; loaded && p.FirstLoad() && !p.in.Resync && was.Start.Before(p.Scope.Start.Time) {
		return s.OlderRowsKept()
	}
	return s
}

// AfterSnapshot is the change to the state once the whole range has been sent as one unit.
func (p Plan) AfterSnapshot(asked Range, known state.Reading) func(state.Stream, state.Sent) state.Stream {
	read := state.Snapshot{Scope: p.Scope, Started: p.in.Now, Undated: asked == Range{} && !p.Windowed, Cleared: p.cleared}
	if p.Sync == config.Incremental {
		read.Bookmark = p.Bookmark(p.Until)
	}
	return func(s state.Stream, _ state.Sent) state.Stream {
		return p.noteOlderRows(s).RangeCovered(read).Learned(known)
	}
}

// AfterWindow is the change to the state once w and all before it have been sent. A backfill has none.
func (p Plan) AfterWindow(w Range, known state.Reading) func(state.Stream, state.Sent) state.Stream {
	if p.Sync == Backfill {
		return nil
	}
	window := state.Window{Scope: p.Scope, From: w.From, Bookmark: p.Bookmark(w.To), Last: p.IsLast(w), Resumed: p.Resumes(), Started: p.in.Now}
	return func(s state.Stream, sent state.Sent) state.Stream {
		if s = p.noteOlderRows(s).WindowSent(window, sent).Learned(known); p.postponed && window.Last {
			return s.SnapshotPostponed(p.in.Now)
		}
		return s
	}
}

// Bookmark is where the next run goes on from, once every row up to a time has been sent. A run that
// dies inside its lookback leaves the bookmark where it was, and so does an end_date that is set back.
func (p Plan) Bookmark(sent time.Time) time.Time {
	was := p.in.State.Bookmark.Time
	switch {
	case p.endsBeforeBookmark():
		return was
	case sent.IsZero() || !sent.Before(p.Until):
		return p.Until
	case p.Resumes():
		return latest(sent, earliest(was, p.Until))
	}
	return sent
}
