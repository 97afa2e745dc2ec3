package plan

import (
	"slices"
	"time"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/state"
)

// With window: auto, a bookmark this fresh still makes one request.
const routine = 35 * day

// whole reads all that the user asked for. It has no end but end_date, or a
// row that changes while Workday builds the report would be taken for deleted.
func (p Plan) whole() Plan {
	in := p.in
	p.Whole, p.Windowed, p.byDefault, p.postponed, p.ceiling = true, false, false, false, 0
	switch {
	case in.Report.Sync != config.Full:
		p.Range = Range{From: p.floor(p.Scope.Start.Time), To: in.Prompts.End.Floor(in.end())}
	case in.Prompts.Start.Name == "" && in.Prompts.End.Name != "":
		p.Range = Range{To: p.Until} // as of now
	default:
		p.Range = Range{}
	}
	// With no start, one request is always tried first, since only it sees undated rows.
	p.Windowed = p.CanHalve(p.Range) && (p.windowIsSet(0) || p.Known.LastRead == state.Large && !p.Range.From.IsZero())
	return p
}

// WholeBecause is the whole read of a report that has been loaded incrementally.
func (p Plan) WholeBecause(reason string) Plan {
	p.Reason = reason
	return p.whole()
}

// Clearing is the whole read that decides whether some columns have been emptied. If it passes, increments may leave them empty.
func (p Plan) Clearing(columns []string) Plan {
	p.cleared = slices.Concat(columns, p.in.State.Cleared)
	return p.WholeBecause("the changed rows lack values that most rows had")
}

// Increment goes on from the bookmark.
func (p Plan) Increment() Plan {
	in := p.in
	reached := earliest(in.State.Bookmark.Time, p.Until).In(in.Prompts.Zone)
	from := earliest(reached.Add(-in.lookback()), in.Prompts.Start.Before(reached))
	p.Whole, p.Reason, p.Windowed, p.byDefault, p.ceiling = false, "", false, false, 0
	p.Range = Range{From: p.floor(latest(from, p.Scope.Start.Time))}
	if in.Prompts.End.Name != "" {
		p.Range.To = p.Until
	}
	if in.Prompts.End.ByDay { // a filter may take the date for its midnight, or leave it out
		p.Range.To = config.StartOfDay(p.Until.Add(day + day/2))
		if end := in.Prompts.End.Floor(in.end()); !end.IsZero() {
			p.Range.To = earliest(p.Range.To, end)
		}
	}
	p.Windowed = p.CanHalve(p.Range) && p.windowIsSet(routine+in.lookback())
	return p
}

// Postponed is the increment that takes the place of a whole read which is due only by default, and proved too much.
func (p Plan) Postponed() Plan {
	p = p.Increment()
	p.postponed, p.Known.LastRead = true, state.Large
	return p
}

// ByDefault says whether nothing but the default of full_refresh_every makes the plan due.
func (p Plan) ByDefault() bool { return p.byDefault }

// resumeFirstLoad reads the windows that an earlier run did not reach.
func (p Plan) resumeFirstLoad() Plan {
	from := p.Increment().Range.From
	if p = p.whole(); p.CanCut() {
		p.Range.From, p.Windowed = from, true
	}
	return p
}

func (in Input) lookback() time.Duration {
	switch {
	case in.Report.Lookback != nil:
		return in.Report.Lookback.Duration
	case in.Prompts.ByDay(), in.Prompts.Untyped:
		return day
	}
	return time.Hour
}

func (p Plan) backfill() (Plan, error) {
	in, start := p.in, p.Scope.Start.Time
	from, end := start, in.until()
	if !in.From.IsZero() {
		from = in.From.Start(in.Now, in.Prompts.Zone)
	}
	if !in.To.IsZero() {
		end = in.To.End(in.Now, in.Prompts.Zone)
	}
	switch {
	case from.Before(start):
		return p, fault.Usage.Errorf("--from is before start_date, and the next snapshot would remove those rows").
			WithFix("move start_date back; the report is then read whole once")
	case from.After(end):
		return p, fault.Usage.Errorf("--from is after the end of the range, %s", end.Format(time.RFC3339)).
			WithFix("give an earlier --from or a later --to")
	case !in.To.IsZero() && in.Prompts.End.Name == "":
		return p, fault.Usage.Errorf("--to needs an end_prompt").WithFix("leave --to out, or set end_prompt")
	case p.Known.RangeDependent, in.Report.Sync == config.FromStart && in.Report.Window.None:
		return p, NoBackfill()
	}
	p.Sync, p.Until = Backfill, in.Prompts.End.Floor(end)
	if p.Range.From = p.floor(from); in.Prompts.End.Name != "" {
		p.Range.To = p.Until
	}
	p.Windowed = p.CanHalve(p.Range) && p.windowIsSet(0)
	return p, p.checkWindows()
}

// NoBackfill refuses to read part of a report whose rows depend on the range.
func NoBackfill() error {
	return fault.Usage.Errorf("a backfill would replace this report's totals with those of part of its range").
		WithFix("leave this report out with --select")
}

// windowIsSet says whether the window setting cuts the range. With auto, that takes a range longer than short.
func (p Plan) windowIsSet(short time.Duration) bool {
	w := p.in.Report.Window
	return w.Auto && p.span() > short || w.Longest > 0 && p.span() > w.Longest
}

// CanCut says whether the range may be read in windows.
func (p Plan) CanCut() bool {
	in := p.in
	return in.Prompts.Start.Name != "" && in.Prompts.End.Name != "" && !in.Report.Window.None && in.Keyed && !p.Known.RangeDependent
}

// Races says whether windows are started beside one request that is slow to answer.
func (p Plan) Races() bool { return p.CanCut() && !p.Range.From.IsZero() && p.span() > shortest }

// InWindows is the plan to try when one request is too much.
func (p Plan) InWindows() Plan {
	if p.Windowed = true; !p.Range.From.IsZero() {
		p.ceiling = p.span() / 2
	}
	return p
}

// WithoutWindows is the plan for a report that ignores a date prompt, so that each window would hold most of it.
func (p Plan) WithoutWindows() Plan {
	if p.in.Report.Window, p.Windowed = (config.Window{None: true}), false; p.Whole {
		byDefault := p.byDefault
		p = p.whole()
		p.byDefault = byDefault
	}
	return p
}

// CanSendIncrementInstead says whether an increment may be sent in place of this whole read, if it fails.
func (p Plan) CanSendIncrementInstead() bool {
	return p.Reason != "" && p.Resumes() && !p.in.State.FirstLoad && !p.in.State.Stopped && !p.Known.RangeDependent && p.cleared == nil
}

// CanReadWhole says whether a whole read may take the place of this increment.
func (p Plan) CanReadWhole() bool { return p.Sync != Backfill && !p.postponed }

// InOneRequest is the plan for a report whose windows do not add up to the whole.
func (p Plan) InOneRequest() Plan {
	if p.Known.RangeDependent = true; !p.Whole {
		p.Reason = RangeDependent
	}
	return p.whole()
}

// FirstLoad says whether the plan starts or goes on with an incremental report's first load.
func (p Plan) FirstLoad() bool { return p.Whole && p.Sync == config.Incremental && p.Reason == "" }

// Resumes says whether the report has a bookmark that still holds.
func (p Plan) Resumes() bool { return p.in.resumes() }

// floor rounds a time down to one that the start prompt can take, no later than p.Until.
func (p Plan) floor(from time.Time) time.Time {
	return p.in.Prompts.Start.Floor(earliest(from, p.Until).In(p.in.Prompts.Zone))
}

func (p Plan) span() time.Duration { return p.Until.Sub(p.Range.From) }

func earliest(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
