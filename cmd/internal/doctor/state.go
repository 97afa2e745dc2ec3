package doctor

import (
	"fmt"
	"time"

	"tap-workday-raas/tap"
	"tap-workday-raas/tap/event"
)

const day = 24 * time.Hour

// checkState says what the next sync would do with a state that it accepts.
func (e *exam) checkState(next tap.NextSync) {
	switch {
	case !e.applies(stored):
	case !next.HasState && len(e.options.State) > 0:
		e.warn(stored, "the state has other reports but not this one, so the next sync is a first load",
			"if the report is not new, look for its failures in the log, or for a change to its report_name")
	case !next.HasState:
		e.pass(stored, "it is empty, so the next sync is a first load")
	case next.Stopped && e.options.Quick:
		e.warn(stored, "the guard stopped the last sync", "run doctor without --quick, to see whether it would stop the next")
	case next.Reason != "":
		e.pass(stored, "the next sync reads the whole report, because %s", next.Reason)
	case next.OnlyNew:
		e.pass(stored, "the next sync reads what is new")
	default:
		e.pass(stored, "the next sync reads the whole report")
	}
}

// checkOverdue warns of a table that is behind. The tap does not know its schedule, so the limit is the user's.
func (e *exam) checkOverdue(next tap.NextSync) {
	late := func(t time.Time) bool { return !t.IsZero() && next.Now.Sub(t) > e.options.Overdue }
	ago := func(t time.Time) string {
		return fmt.Sprintf("%s, %s ago", t.UTC().Format(time.RFC3339), age(next.Now.Sub(t)))
	}
	const orSlower = "; if it is meant to load less often, pass a longer --overdue"
	switch {
	case late(next.CurrentTo) && e.Report.Files != nil:
		e.warn(overdue, "the newest loaded file is from "+ago(next.CurrentTo), "check that Workday still delivers files, and that the sync runs and saves its state"+orSlower)
	case late(next.CurrentTo):
		e.warn(overdue, "the table is up to date only to "+ago(next.CurrentTo), "check that the sync runs, succeeds and saves its state"+orSlower)
	case late(next.WholeDue):
		e.warn(overdue, "a whole read has been due since "+ago(next.WholeDue), "look in the log for why it fails; until it passes, the table misses deleted and back-dated rows")
	case next.CurrentTo.IsZero():
		e.pass(overdue, "nothing is overdue")
	default:
		e.pass(overdue, "the table is up to date to %s", ago(next.CurrentTo))
	}
}

// age words a length of time in its largest unit that gives at least two.
func age(d time.Duration) string {
	switch {
	case d >= 2*day:
		return event.Count(int64(d/day), "day")
	case d >= 2*time.Hour:
		return event.Count(int64(d/time.Hour), "hour")
	}
	return event.Count(int64(max(d, 0)/time.Minute), "minute")
}
