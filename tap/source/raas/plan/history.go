package plan

import (
	"slices"
	"time"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/dates"
	"tap-workday-raas/tap/state"
)

const maxDates = 5000

// History is a plan whose range is read once for the last day of each period.
// Each date is the last moment of its day, in the config's zone.
type History struct {
	Plan
	all []time.Time // the dates of the table, oldest first
}

// NewHistory plans a run of a report that has history.
func NewHistory(in Input) (History, error) {
	p, err := New(in)
	if err != nil {
		return History{}, err
	}
	h, period := History{Plan: p}, in.Report.History
	for date := periodEnd(dates.Day(h.Scope.Start.Time), period); ; date = periodEnd(date.Add(day), period) {
		last := config.EndOfDay(date, in.Prompts.Zone)
		if last.After(in.until()) {
			break
		}
		if h.all = append(h.all, last); len(h.all) > maxDates {
			return h, fault.Config.Errorf("history: %s makes more than %d dates since the start", period, maxDates).
				WithFix("choose a longer period or a later start_date; if the table has been loaded, then %s", fault.ByResync)
		}
	}
	if h.all == nil && h.IsSnapshot() {
		return h, fault.Config.Errorf("no %s has ended between start_date and the end of the range, so the table would be empty", period).
			WithFix("set an earlier start_date, or a shorter period in history")
	}
	return h, nil
}

// periodEnd gives the last day of the period that holds a day. Both are midnight UTC.
func periodEnd(of time.Time, period config.Period) time.Time {
	months := 1
	switch period {
	case config.Day:
		return of
	case config.Week:
		return of.AddDate(0, 0, (7-int(of.Weekday()))%7)
	case config.Quarter:
		months = 3
	case config.Year:
		months = 12
	}
	last := (int(of.Month()) + months - 1) / months * months
	return time.Date(of.Year(), time.Month(last+1), 0, 0, 0, 0, 0, time.UTC)
}

// Following is the same history, read by another plan.
func (h History) Following(p Plan) History { return History{p, h.all} }

// IsSnapshot says whether all the dates make one unit. Otherwise each is sent and checkpointed alone.
func (h History) IsSnapshot() bool { return h.Whole && !h.FirstLoad() }

// Dates lists those that the plan reads, oldest first.
func (h History) Dates() []time.Time {
	in := h.in
	return slices.DeleteFunc(slices.Clone(h.all), func(date time.Time) bool {
		switch {
		case h.Sync == Backfill:
			return date.Before(in.From.Start(in.Now, in.Prompts.Zone)) || !in.To.IsZero() && date.After(in.To.End(in.Now, in.Prompts.Zone))
		case h.IsSnapshot() || !h.Resumes():
			return false
		case in.Report.Lookback != nil && !h.FirstLoad():
			return !h.isAfterBookmark(date, in.Report.Lookback.Duration)
		}
		return !h.isAfterBookmark(date, 0)
	})
}

// isAfterBookmark compares calendar days, so that a new timezone neither skips a date nor repeats one.
func (h History) isAfterBookmark(date time.Time, lookback time.Duration) bool {
	return dates.Day(date).After(dates.Day(h.in.State.Bookmark.Time).Add(-lookback))
}

// JustEnded says whether a date's period has ended since the last run of a table that is loaded.
func (h History) JustEnded(date time.Time) bool {
	was := h.in.State
	return h.Sync == config.Incremental && !was.Bookmark.IsZero() && !was.FirstLoad && h.isAfterBookmark(date, 0)
}

// CurrentTo is the first date that the table lacks, or zero if it lacks none or is not loaded.
func (h History) CurrentTo() time.Time {
	if i := slices.IndexFunc(h.all, func(date time.Time) bool { return h.isAfterBookmark(date, 0) }); i >= 0 && h.Resumes() {
		return h.all[i]
	}
	return time.Time{}
}

// IsLast says whether a date is the table's newest.
func (h History) IsLast(date time.Time) bool { return date.Equal(h.all[len(h.all)-1]) }

// TestDates lists the dates that test the prompt: the first, the last, and in a history of under a year,
// one a year before the first. There are none unless the plan reads the table from its start.
func (h History) TestDates() []time.Time {
	if !h.Whole || h.FirstLoad() && h.Resumes() || h.all == nil {
		return nil
	}
	first, last := h.all[0], h.all[len(h.all)-1]
	if last.Before(first.AddDate(1, 0, 0)) {
		return slices.CompactFunc([]time.Time{first, last, first.AddDate(-1, 0, 0)}, time.Time.Equal)
	}
	return []time.Time{first, last}
}

// lostValue says whether the table has the past of a partition value that values_from no longer lists, such as a closed organization.
func (h History) lostValue() bool {
	in := h.in
	listed := in.Report.Partition != nil && in.Report.Partition.ValuesFrom != nil
	return listed && !in.Resync && (in.State.HoldsOlder || slices.ContainsFunc(in.State.Partitions, h.Scope.Lacks()))
}

// WhyKeepsRows is [Plan.WhyKeepsRows], with one more reason.
func (h History) WhyKeepsRows(controlled bool) string {
	if h.lostValue() {
		return "a value has left the partition's list, and its past rows would be lost; have that list keep closed organizations, then " + fault.ByResync
	}
	return h.Plan.WhyKeepsRows(controlled)
}

// noteLostValue remembers it, since the state lists only today's values.
func (h History) noteLostValue(s state.Stream) state.Stream {
	if h.lostValue() {
		return s.OlderRowsKept()
	}
	return s
}

// AfterDate is the change to the state once a date and all before it have been sent. A backfill has none.
func (h History) AfterDate(date time.Time) func(state.Stream, state.Sent) state.Stream {
	if h.Sync == Backfill {
		return nil
	}
	window := state.Window{Scope: h.Scope, From: date, Bookmark: date, Last: h.IsLast(date), Resumed: h.Resumes(), Started: h.in.Now}
	if h.Resumes() && !h.isAfterBookmark(date, 0) {
		window.Bookmark = h.in.State.Bookmark.Time
	}
	return func(s state.Stream, sent state.Sent) state.Stream { return h.noteLostValue(s).WindowSent(window, sent) }
}

// AfterAllDates is the change to the state once every date has been sent as one unit.
func (h History) AfterAllDates() func(state.Stream, state.Sent) state.Stream {
	h.Until = h.all[len(h.all)-1]
	advance := h.AfterSnapshot(h.Range, h.Known)
	return func(s state.Stream, sent state.Sent) state.Stream { return advance(h.noteLostValue(s), sent) }
}
