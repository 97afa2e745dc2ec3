package raas

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/row"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/source/raas/plan"
	"tap-workday-raas/tap/workday/control"
)

// history reads a report once for each of its past dates.
type history struct {
	requester
	source  *raas
	control func() (*control.Control, error) // opens it on the first call
}

// dateRead is one place in the queue: a date to send, or else a probe of the prompt.
type dateRead struct {
	source.Date
	probe *probe
}

func (s *raas) planHistory(ctx context.Context, request source.Request) (source.Plan, error) {
	// Most runs have no date to read, and then need not run the report that lists a partition's values.
	q, err := s.newRequester(ctx, request.Encoder, true)
	if err != nil {
		return source.Plan{}, err
	}
	p, err := plan.NewHistory(s.planInput(q, request))
	if err == nil && len(p.Dates()) > 0 {
		if q, err = s.newRequester(ctx, request.Encoder, request.DryRun); err == nil {
			p, err = plan.NewHistory(s.planInput(q, request))
		}
	}
	if err != nil {
		return source.Plan{}, err
	}
	h := history{q, s, sync.OnceValues(func() (*control.Control, error) { return s.openControl(ctx, q.dates) })}
	return h.follow(p), nil
}

func (h history) follow(p plan.History) source.Plan {
	var span plan.Range
	var ranges []plan.Range
	for _, date := range p.Dates() {
		ranges = append(ranges, plan.Range{To: date})
		span = plan.Range{From: ranges[0].To, To: date}
	}
	return source.Plan{
		Mode: string(p.Sync), Reason: p.Reason, From: span.From, To: span.To, CurrentTo: p.CurrentTo(), WholeDue: p.WholeDue(),
		NeedsKey: "a history sends a date's rows again when they are corrected", Divisible: true,
		Requests: func() []string { return h.urls(ranges) },
		Sample: func() []fetch.Part {
			if ranges == nil {
				return nil
			}
			return h.partsAsOf(span.To, span.To) // the oldest dates may be empty
		},
		Units: source.Units(func(ctx context.Context, yield func(source.Unit) bool) error {
			h.source.in.Meter.Planned(string(p.Sync), span.From, span.To)
			return h.read(ctx, p, yield)
		}),
		Fallback: func(failure error) (source.Plan, bool) { return h.fallback(p, failure) },
	}
}

// fallback gives the plan to follow once p has failed, if there is one.
func (h history) fallback(p plan.History, failure error) (next source.Plan, ok bool) {
	emptied, isEmptied := errors.AsType[*source.Emptied](failure)
	increment := p.Following(p.Increment())
	switch {
	case isEmptied && p.CanReadWhole():
		next = h.follow(p.Following(p.Clearing(emptied.Columns)))
		next.Recovers = true
	case p.CanSendIncrementInstead() && len(increment.Dates()) > 0 && !errors.Is(failure, fault.Shrunk) && !errors.Is(failure, fault.Prompt):
		h.source.in.Meter.Warn("the whole read failed, so only the newest dates are sent")
		next = h.follow(increment)
	default:
		return next, false
	}
	return next, true
}

// read yields each date as a unit, or all of them as one snapshot.
func (h history) read(ctx context.Context, p plan.History, yield func(source.Unit) bool) error {
	meter, dates := h.source.in.Meter, p.Dates()
	if len(dates) == 0 {
		if p.Whole || p.Sync == plan.Backfill { // for an increment, that is usual
			meter.Note("no " + string(h.source.report.History) + " has ended in the range, so there is nothing to read")
		}
		return nil
	}
	ctl, err := h.control()
	if err != nil {
		return err
	}
	rechecker := &rechecker{requester: h.requester}
	recheck := func(conflict source.Conflict) (bool, error) { return rechecker.recheck(ctx, conflict) }
	snapshot := source.Unit{Kind: source.Snapshot, Recheck: recheck, Partial: p.Partial(), RowsMayMove: len(h.values) > 1, Advance: p.AfterAllDates()}
	defer func() { snapshot.Extracts().Close() }()

	done, test := 0, h.newAsOfTest(p)
	err = h.eachDate(ctx, p, ctl, test, func(date source.Date, all fetch.Extracts) bool {
		rows, bytes := all.Size()
		meter.ExtractedDate(rows, bytes, date.Day)
		done++
		if p.IsSnapshot() {
			snapshot.Dates, snapshot.Reads = append(snapshot.Dates, date), append(snapshot.Reads, all)
			meter.Progress(float64(done) / float64(2*len(dates)))
			return true
		}
		defer all.Close()
		defer meter.Progress(float64(done) / float64(len(dates)))
		return yield(test.recordIn(source.Unit{
			Kind: source.Window, Dates: []source.Date{date}, Reads: []fetch.Extracts{all}, Recheck: recheck, Cut: true,
			InFirstLoad: p.Whole, EndsFirstLoad: p.Whole && p.IsLast(date.Day), Advance: p.AfterDate(date.Day),
		}))
	})
	if err == nil && p.IsSnapshot() {
		snapshot.Keeps = cmp.Or(p.WhyKeepsRows(ctl != nil), test.doubt)
		yield(test.recordIn(snapshot))
	}
	return err
}

// eachDate reads the plan's dates in parallel, and passes them in order to take, which must close them.
// If the prompt is to be tested, the requests for that come first.
func (h history) eachDate(ctx context.Context, p plan.History, ctl *control.Control, test *asOfTest, take func(source.Date, fetch.Extracts) bool) error {
	var reads []*dateRead
	for _, each := range test.probes {
		reads = append(reads, &dateRead{probe: each})
	}
	for _, date := range p.Dates() {
		reads = append(reads, &dateRead{Date: source.Date{Day: date, JustEnded: p.JustEnded(date)}})
	}
	queue := fetch.NewQueue(reads, h.parallelRanges(), func(ctx context.Context, r *dateRead) (fetch.Extracts, error) {
		if r.probe != nil {
			return nil, test.read(ctx, r.probe)
		}
		return h.readDate(ctx, r, ctl)
	})
	queue.Ahead *= lookahead
	for result := range queue.Results(ctx) {
		err := result.Err
		if err == nil && result.Job == reads[len(test.probes)] {
			err = test.judge(result.Extracts)
		}
		if err != nil {
			result.Extracts.Close()
			return err
		}
		if result.Job.probe == nil && !take(result.Job.Date, result.Extracts) {
			break
		}
	}
	return nil
}

func (h history) readDate(ctx context.Context, r *dateRead, ctl *control.Control) (all fetch.Extracts, err error) {
	asked := plan.Range{To: r.Day}
	r.Readings, err = ctl.Around(ctx, asked, func() (_ plan.Range, err error) {
		all, err = h.all(ctx, h.partsAsOf(r.Day, r.Day))
		return asked, err
	})
	if r.Readings != nil {
		r.Readings.Range = "" // a failure names the date instead
	}
	return all, explainDateSize(err)
}

// explainDateSize replaces the usual fix, since one date cannot be cut into windows.
func explainDateSize(err error) error {
	if errors.Is(err, fault.TooLarge) {
		return fault.From(err).WithFix("add a partition, or take columns out of the report")
	}
	return err
}

// partsAsOf lists the requests for one date, whose rows get day in _as_of.
func (q requester) partsAsOf(asked, day time.Time) []fetch.Part {
	parts := q.parts(plan.Range{To: asked}, "the date "+asked.Format(time.DateOnly), fetch.Usual)
	for i, part := range parts {
		parts[i].Format = func(ctx context.Context, e *row.Encoder, body io.Reader, emit func(row.Batch) error) (row.Stats, error) {
			return part.Format(ctx, e.AsOf(day), body, emit)
		}
	}
	return parts
}
