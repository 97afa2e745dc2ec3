package raas

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/source/raas/plan"
	"tap-workday-raas/tap/state"
	"tap-workday-raas/tap/workday/control"
)

// reader follows plans, and changes them when the report turns out to need that.
type reader struct {
	requester
	report     config.Report
	in         source.Input
	request    source.Request
	clock      func() time.Time
	unfiltered atomic.Bool                      // a date prompt has proved to have no filter
	control    func() (*control.Control, error) // opens it on the first call, since a preview needs none
}

// errRangeDependent ends a plan whose shortcut has failed its test, before any more of it is sent.
var errRangeDependent = errors.New("only one request for the whole range gives the right rows")

func (r *reader) follow(p plan.Plan) source.Plan {
	rechecker := &rechecker{requester: r.requester}
	var countedOnce bool // the last unit has only the control's later reading
	return source.Plan{
		Mode: string(p.Sync), Reason: p.Reason, From: p.Range.From, To: p.Range.To,
		NeedsKey: p.NeedsKey(), Divisible: p.CanCut() || r.partition != "", CurrentTo: p.CurrentTo(), WholeDue: p.WholeDue(),
		Requests: func() []string { return r.urls(p.Requests()) },
		Sample: func() (parts []fetch.Part) {
			for _, sample := range p.Samples() {
				parts = append(parts, r.parts(sample, "", fetch.Usual)...)
			}
			return parts
		},
		Units: source.Units(func(ctx context.Context, yield func(source.Unit) bool) error {
			return r.read(ctx, p, func(u source.Unit) bool {
				u.Recheck = func(conflict source.Conflict) (bool, error) { return rechecker.recheck(ctx, conflict) }
				countedOnce = u.Readings != nil && u.Readings.Single
				return yield(u)
			})
		}),
		Fallback: func(failure error) (source.Plan, bool) { return r.fallback(p, failure, rechecker.clashed, countedOnce) },
	}
}

// fallback gives the plan to follow once p has failed, if there is one.
func (r *reader) fallback(p plan.Plan, failure error, clashed, countedOnce bool) (next source.Plan, ok bool) {
	emptied, isEmptied := errors.AsType[*source.Emptied](failure)
	_, controlErr := r.control()
	switch {
	case countedOnce && errors.Is(failure, fault.Control):
		r.in.Meter.Inform("reading the report again, because a row may have changed just before the control was read")
		next = r.follow(p)
		next.Recovers = true
	case p.Sync == plan.Backfill:
		return next, false
	case isEmptied:
		next = r.follow(p.Clearing(emptied.Columns))
		next.Recovers = true
	case clashed && !p.Known.RangeDependent:
		r.in.Meter.Warn("two windows hold different rows with one key, so the report is read in one request")
		next = r.follow(p.InOneRequest())
		next.Recovers = true
	case p.CanSendIncrementInstead() && controlErr == nil && !errors.Is(failure, fault.Shrunk):
		// The whole read stays due, but the warehouse need not go stale meanwhile.
		r.in.Meter.Warn("the snapshot failed, so only what has changed is sent")
		next = r.follow(p.Increment())
	default:
		return next, false
	}
	return next, true
}

// read yields a plan's units: of one request if it can, and else of windows.
func (r *reader) read(ctx context.Context, p plan.Plan, yield func(source.Unit) bool) error {
	ctl, err := r.control()
	if err != nil {
		return err
	}
	r.in.Meter.Planned(string(p.Sync), p.Range.From, p.Range.To)
	u := &units{reader: r, plan: p, ctl: ctl, yield: yield, began: r.clock()}
	if p.Windowed {
		err = u.ofWindows(ctx, u.windows(0))
	} else {
		err = u.ofOneRequest(ctx)
	}
	// Windows would cost an overwrite its undated rows, so one failure is not enough to turn to them.
	if tooMuch(err) && !p.Windowed && p.Range.From.IsZero() && p.CanCut() && r.in.Overwrites() {
		err = u.ofOneRequest(ctx)
	}
	// A daily whole read that nobody asked for is not worth cutting, until it is a week late.
	if tooMuch(err) && !u.plan.Windowed && p.CanHalve(p.Range) && (!p.ByDefault() || p.Known.LastRead == state.Large) {
		r.in.Meter.Warn("one request was too much (%s), so the range is read in windows", fault.From(err).Cause)
		timeouts := 0
		if errors.Is(err, fault.Timeout) {
			timeouts = 1
		}
		u.switchToWindows()
		err = u.ofWindows(ctx, u.windows(timeouts))
	}

	switch {
	case errors.Is(err, errRangeDependent) && p.Sync == plan.Backfill:
		return plan.NoBackfill()
	case errors.Is(err, errRangeDependent):
		r.in.Meter.Warn("the report's rows depend on the range that is asked for, so it is read whole in one request from now on")
		return r.read(ctx, u.plan.InOneRequest(), yield)
	case errors.Is(err, errUnfiltered):
		return r.read(ctx, u.plan.WithoutWindows(), yield)
	case errors.Is(err, errUntested):
		r.in.Meter.Inform("reading the whole report, because the changed rows could not be compared with a wider range")
		return r.read(ctx, u.plan.WholeBecause(err.Error()), yield)
	case tooMuch(err) && p.ByDefault():
		r.in.Meter.Warn("the whole read was too much (%s), so only what has changed is sent, and the next is in a week", fault.From(err).Cause)
		return r.read(ctx, p.Postponed(), yield)
	}
	return r.explainSize(p, err)
}

// explainSize says why a request that is too large cannot be cut further.
func (r *reader) explainSize(p plan.Plan, err error) error {
	failure := fault.From(err)
	switch {
	case !errors.Is(err, fault.TooLarge) || r.report.StartPrompt == "":
		return err
	case p.Known.RangeDependent:
		return failure.WithFix("windows would not add up to the whole: add a partition, or have both prompts filter one date of rows that are no totals and then %s", fault.ByResync)
	case r.report.EndPrompt == "":
		return failure.WithFix("add an end prompt with its filter and set end_prompt, so that the report is read in windows")
	case r.report.Window.None:
		return failure.WithFix("remove window: none, or add a partition, so that the report is read in pieces")
	case !r.request.Keyed:
		return failure.WithFix("set key_properties to the report's own columns, so that it can be read in windows")
	}
	return failure.WithFix("the range cannot be cut further: check that both prompts have filters, then add a partition or take columns out of the report")
}

// testFilters warns of each date prompt that does not filter, with at most maxRequests. It fails if
// the two are swapped, which needs no test if a request with both bounds has had rows.
func (r *reader) testFilters(ctx context.Context, q requester, p plan.Plan, boundedHadRows bool, maxRequests int) (filters bool, err error) {
	if r.unfiltered.Load() {
		return false, nil
	}
	if q.dates.End.Name == "" {
		maxRequests, boundedHadRows = 1, false
	}
	found, _, err := q.findIgnored(ctx, p, maxRequests)
	if err == nil && !boundedHadRows && (len(found) > 0 || q.dates.End.Name != "") {
		err = r.checkOrder(ctx, p) // for every value, since most may have no rows
	}
	if err != nil {
		return false, err
	}
	for _, each := range found {
		r.in.Meter.WarnOf(event.IgnoredPrompt, "the report ignores its prompt %s, so every request returns more rows than it needs to; on its Filter tab, add the date field %q the value of %[1]s",
			each.prompt, each.comparison)
	}
	r.unfiltered.Store(found != nil)
	return found == nil, nil
}
