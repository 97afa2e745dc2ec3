package raas

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"time"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/source/raas/plan"
	"tap-workday-raas/tap/state"
	"tap-workday-raas/tap/workday/control"
)

const (
	// A whole read that takes longer is made weekly, not daily.
	longRead = 30 * time.Minute
	// A first load skips optional tests of the prompts once tests have cost this many extra requests.
	firstLoadTests = 3
)

// errUntested ends an increment whose test could not be completed.
var errUntested = errors.New("the increment could not be tested")

// units makes the units of one plan.
type units struct {
	*reader
	plan  plan.Plan
	ctl   *control.Control
	yield func(source.Unit) bool
	began time.Time
	raced bool // one request for the whole range runs beside the windows
}

// switchToWindows changes the plan to windows, since one request was too much.
func (u *units) switchToWindows() {
	if u.plan = u.plan.InWindows(); u.plan.Whole {
		u.plan.Known.LastRead = state.Large
	}
}

// rangeControl is the control for a part of the whole range, if it can count one.
func (u *units) rangeControl() *control.Control {
	if u.ctl != nil && !u.ctl.TakesRange() {
		u.in.Meter.Note("the control report lacks the date prompts, so only snapshots are checked against it")
		return nil
	}
	return u.ctl
}

// readOne reads the plan's range in one request. It leaves u as it is, since windows may be running beside it.
func (u units) readOne(ctx context.Context, answered func()) (w *window, err error) {
	p, q, ctl := u.plan, u.requester, u.ctl
	if q.answered = answered; !p.Whole {
		ctl = u.rangeControl()
	}
	w = &window{Range: p.Range}
	w.readings, err = ctl.Around(ctx, p.Range, func() (_ plan.Range, err error) {
		w.answer, err = q.read(ctx, p, p.Range, "", p.CanHalve(p.Range) || p.ByDefault())
		return w.asked, err
	})
	if err == nil && u.report.Sync != config.Full {
		err = u.testPrompts(ctx, q, w.answer)
	}
	if err != nil {
		w.Close()
	}
	return w, err
}

// testPrompts tests the date prompts after one request. Their filters are tested once. Their order is tested whenever
// the answer leaves it in doubt, since an author may swap them on any day. An increment leaves that to the next whole read, if one is to come.
func (u units) testPrompts(ctx context.Context, q requester, a answer) error {
	p := u.plan
	// A start prompt that stands alone has rows either way round, unless its date is before them all.
	inOrder := a.boundedHadRows && (q.dates.End.Name != "" || p.Range.From.IsZero())
	switch {
	case p.Whole && p.NewScope():
		optional := 0 // a prompt with no filter slows only increments
		if p.Sync == config.Incremental && a.boundedHadRows {
			optional = firstLoadTests - a.tests
		}
		_, err := u.testFilters(ctx, q.only(busiest(a.Extracts)), p, a.boundedHadRows, optional)
		return err
	case inOrder, !p.Whole && p.ReadsWholeAgain():
		return nil
	}
	return q.checkOrder(ctx, p)
}

func (u *units) sendOne(ctx context.Context, w *window) error {
	if !u.plan.Whole {
		_, err := u.sendWindow(ctx, w)
		return err
	}
	defer w.Close()
	if u.plan.Known.LastRead = state.Quick; u.clock().Sub(u.began) > longRead {
		u.plan.Known.LastRead = state.Slow
	}
	return u.sendSnapshot([]*window{w}, w.readings)
}

// sendsEachWindow says whether each window is a unit, so that a run which dies goes on where it stopped.
// A first load is one unit if its control cannot count a window.
func (u *units) sendsEachWindow() bool {
	return !u.plan.Whole || u.plan.FirstLoad() && (u.plan.Resumes() || u.ctl == nil || u.ctl.TakesRange())
}

// windows yields the plan's windows once they have been tested.
func (u *units) windows(timeouts int) func(context.Context) iter.Seq2[*window, error] {
	ws := &windows{requester: u.requester, plan: u.plan, cutter: u.plan.Windows(), timeouts: timeouts, spare: 1}
	if u.raced {
		ws.spare++
	}
	if u.sendsEachWindow() {
		ws.ctl = u.rangeControl()
	}
	return func(ctx context.Context) iter.Seq2[*window, error] {
		return func(yield func(*window, error) bool) {
			filters, err := u.testFilters(ctx, u.first(valuesTested), ws.plan, false, 2)
			if err == nil && !filters {
				err = errUnfiltered
			}
			if err != nil {
				yield(nil, err)
				return
			}
			ws.tested(ctx, yield)
		}
	}
}

// errUnfiltered ends a plan of windows that would each hold most of the report.
var errUnfiltered = errors.New("a date prompt has no filter")

func (u *units) ofWindows(ctx context.Context, windows func(context.Context) iter.Seq2[*window, error]) error {
	if p := &u.plan; p.Whole && p.Known.LastRead != state.Large {
		p.Known.LastRead = state.Slow
	}
	if u.sendsEachWindow() {
		for w, err := range windows(ctx) {
			more := err == nil
			if more {
				more, err = u.sendWindow(ctx, w)
			}
			if !more {
				return err
			}
		}
		return nil
	}

	var all heldWindows
	defer all.close()
	readings, err := u.ctl.Around(ctx, u.plan.Range, func() (plan.Range, error) {
		for w, err := range windows(ctx) {
			if err != nil {
				return plan.Range{}, err
			}
			all = append(all, w)
			u.in.Meter.Progress(u.plan.Share(w.To) / 2)
		}
		return plan.Range{From: all[0].asked.From, To: all[len(all)-1].asked.To}, nil
	})
	if err != nil {
		return err
	}
	return u.sendSnapshot(all, u.withoutControlDefaults(ctx, readings))
}

// withoutControlDefaults counts the whole range again with explicit bounds, in case the control's prompts have
// defaults. A much higher count replaces both readings. A slightly higher one may be new rows, so it replaces only the later.
func (u *units) withoutControlDefaults(ctx context.Context, readings *control.Readings) *control.Readings {
	if start, end := u.plan.LeavesOut(u.plan.Range); !u.ctl.TakesRange() || !start && !end {
		return readings
	}
	for _, r := range u.plan.Explicit(u.plan.Range) {
		wide, err := u.ctl.Read(ctx, r)
		if err != nil {
			continue
		}
		more := wide.After.Rows - readings.After.Rows
		if more > readings.After.Rows/100+1 {
			return wide
		}
		if more > 0 {
			readings.After = wide.After
		}
		break
	}
	return readings
}

// sendSnapshot yields the whole range as one unit.
func (u *units) sendSnapshot(all []*window, readings *control.Readings) error {
	unit := source.Unit{Kind: source.Snapshot, Readings: readings, Keeps: u.plan.WhyKeepsRows(readings != nil), Partial: u.plan.Partial()}
	for _, w := range all {
		if err := u.recordTests(w); err != nil {
			return err
		}
		if unit.Reads = append(unit.Reads, w.Extracts); w.untested != nil {
			unit.Keeps = cmp.Or(unit.Keeps, "the read could not be tested; a later one that can be will remove them")
		}
	}
	if u.plan.Windowed && all[0].asked.From.IsZero() {
		unit.ShortfallCause = "if the missing rows have an empty date, which no window sees, use a partition with window: none"
	}
	if unit.RowsMayMove = len(unit.Extracts()) > 1; u.plan.Routine() {
		unit.Increment = func(ctx context.Context) (fetch.Extracts, error) {
			return u.all(ctx, u.parts(u.plan.Increment().Range, "", fetch.Few))
		}
	}
	unit.Advance = u.plan.AfterSnapshot(plan.Range{From: all[0].asked.From, To: all[len(all)-1].asked.To}, u.plan.Known)
	u.in.Meter.Extracted(unit.Extracts().Size())
	u.yield(unit)
	return nil
}

// sendWindow yields one range as a unit, closes it, and says whether to go on.
func (u *units) sendWindow(ctx context.Context, w *window) (more bool, err error) {
	defer w.Close()
	p := &u.plan
	rows, bytes := w.Size()
	// An increment needs no test if its rows have no key to overwrite others by, or if it begins where the whole read does.
	if !p.Whole && !p.Trusted() && !w.proved && rows > 0 && u.hasKey && w.asked.From.After(p.Scope.Start.Time) {
		switch w.proved, err = u.testIncrement(ctx, *p, w.answer, u.in.State.Rows); {
		case err == nil:
		case errors.Is(err, errRangeDependent), endsRun(err), !p.CanReadWhole():
			return false, err
		default:
			return false, errUntested
		}
	}
	if err := u.recordTests(w); err != nil {
		return false, err
	}
	u.in.Meter.ExtractedWindow(rows, bytes, w.Range)
	more = u.yield(source.Unit{
		Kind: source.Window, Reads: []fetch.Extracts{w.Extracts}, Readings: w.readings, Cut: p.Windowed,
		InFirstLoad: p.Whole, EndsFirstLoad: p.Whole && p.IsLast(w.Range), Advance: p.AfterWindow(w.Range, p.Known),
	})
	u.in.Meter.Progress(p.Share(w.To))
	return more, nil
}

// recordTests takes in what the tests of a range have shown, and warns of what they have not.
func (u *units) recordTests(w *window) error {
	if w.proved {
		u.plan.Known.TestedAt = state.Time{Time: u.now.UTC().Truncate(time.Second)}
	}
	if u.plan.Windowed && w.asked.From.IsZero() && u.plan.Whole {
		u.in.Meter.Warn("the report is read in windows, which cannot see a row whose date field is empty")
	}
	switch failure := fault.From(w.untested); {
	case failure == nil:
	case u.in.Overwrites() && failure.Code != fault.Prompt: // the table cannot keep its old rows
		return failure
	default:
		u.in.Meter.Warn("a request that tests the date prompts failed (%s), so rows may be missing", failure.Cause)
	}
	return nil
}
