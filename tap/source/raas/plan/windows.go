package plan

import (
	"cmp"
	"time"

	"tap-workday-raas/tap/config"
)

const (
	year = 365 * day
	// Without evidence that it is too large, a range this short is not cut.
	shortest = 7 * day
	// Windows shrink towards the present, where most changes lie, down to this.
	recent = 45 * day
	// With no start date, all that is older than this begins as one window.
	longAgo = 16 * year
	// A window with no end is not cut again once it starts this far ahead, so that cutting stops.
	future = 100 * year
	// A long range has at least this many windows, so that a load can resume.
	fewestWindows = 3
	// More than this would only add requests.
	mostParallel = 16
	// A window aims at this size, an eighth of Workday's limit.
	targetBytes = 256 << 20
	// A window with fewer rows was hardly worth its request.
	fewRows = 500
	// After this many such windows, a length that was too large is tried again.
	retryLongerAfter = 8
)

// No range with a blank start is halved before this.
var epoch = time.Date(1900, time.January, 1, 0, 0, 0, 0, time.UTC)

// Windows hands out a plan's requests from the oldest on, sizing each by what
// those before it held.
type Windows struct {
	plan    Plan
	next    time.Time
	done    bool
	ceiling time.Duration // half of the shortest window that was too large
	fitted  int           // windows of about that length since

	seen    Range // the latest window that has been read, and what it held
	rows    int64
	bytes   int64
	largest int64
}

// Windows starts cutting.
func (p Plan) Windows() *Windows {
	return &Windows{plan: p, next: p.Range.From, ceiling: p.ceiling}
}

// Next returns the next window up to the plan's Until, as long as there is one.
func (w *Windows) Next() (Range, bool) {
	if w.done {
		return Range{}, false
	}
	p := w.plan
	r := Range{From: w.next, To: p.firstEdge()}
	if !r.From.IsZero() {
		if r.To = p.Until; w.span() < r.To.Sub(r.From) {
			r.To = earliest(p.edgeAfter(r.From, w.span()), p.Until)
		}
	}
	w.next, w.done = r.To, r.To.Equal(p.Until)
	return r, true
}

// CatchUp is the window that follows all others of a whole read, for
// rows that are dated in the future or that changed during the read.
func (p Plan) CatchUp() (Range, bool) {
	return Range{From: p.Until, To: p.Range.To}, p.Whole && (p.Range.To.IsZero() || p.Range.To.After(p.Until))
}

// IsLast says whether no window follows w.
func (p Plan) IsLast(w Range) bool {
	if _, catchesUp := p.CatchUp(); catchesUp && p.Windowed {
		return w.To.Equal(p.Range.To)
	}
	return !p.Windowed || w.To.Equal(p.Until)
}

// Asked is the range of the request for a window. Neighbours overlap, so that a
// filter of "greater than" or "less than" loses no row. The outer bounds are the plan's own.
func (p Plan) Asked(w Range) Range {
	if p.IsLast(w) {
		w.To = p.Range.To
	}
	if !w.From.Equal(p.Range.From) {
		w.From = latest(p.in.Prompts.Start.Before(w.From.In(p.in.Prompts.Zone)), p.Range.From)
	}
	return w
}

// Across is a range around the edge between two windows, and about as long as they are. Its
// place changes with each turn, so that it can hold long rows that reach to either side.
func (p Plan) Across(before, after Range, turn int) Range {
	edge, start := after.From.In(p.in.Prompts.Zone), p.in.Prompts.Start
	eighths := [...]time.Duration{4, 1, 7}[turn%3]
	back, ahead := edge.Sub(before.From)/8*eighths, after.To.Sub(edge)/8*(8-eighths)
	if before.From.IsZero() {
		back = min(max(ahead, 0), year)
	}
	// It must begin before the later window's overlap, or it would test nothing.
	r := Range{From: latest(earliest(p.roundEdge(edge.Add(-back)), start.Before(start.Before(edge))), p.Range.From), To: after.To}
	// The catch-up is taken whole, since rows that span the present may end at any time.
	if edge.Before(p.Until) {
		r.To = earliest(p.edgeAfter(edge, ahead), after.To)
	}
	return r
}

// Narrowed is a range across an edge with half as much on each side.
func (p Plan) Narrowed(across Range, edge time.Time) Range {
	r := Range{From: latest(p.roundEdge(edge.Add(-edge.Sub(across.From)/2)), across.From), To: p.edgeAfter(edge, recent)}
	if !across.To.IsZero() {
		r.To = earliest(p.edgeAfter(edge, across.To.Sub(edge)/2), across.To)
	}
	return r
}

// firstEdge is the earliest bound that is not blank.
func (p Plan) firstEdge() time.Time {
	if p.Range.From.IsZero() {
		return p.roundEdge(p.Until.Add(-longAgo))
	}
	return p.Range.From
}

func (w *Windows) span() time.Duration {
	p := w.plan
	parallel := time.Duration(min(max(p.in.Parallel, fewestWindows), mostParallel))
	left := p.Until.Sub(w.next)
	span := max(left/parallel, min(max(p.span()/parallel, shortest), p.span()/fewestWindows, recent))
	switch {
	case w.seen.To.IsZero():
	case w.rows == 0 && left > 10*year:
		span = max(span, left/2)
	case w.rows == 0:
		span = max(span, left/3)
	case !w.seen.From.IsZero():
		fits := float64(w.seen.To.Sub(w.seen.From)) * targetBytes / float64(w.bytes)
		span = time.Duration(min(float64(span), fits))
	}
	if left-span < span/4 {
		span = left // so that the last window is not tiny
	}
	return min(span, cmp.Or(w.ceiling, span), cmp.Or(p.in.Report.Window.Longest, span))
}

// RecordSize records what a window turned out to hold.
func (w *Windows) RecordSize(r Range, rows, bytes int64) {
	if r.To.After(w.seen.To) {
		w.seen, w.rows, w.bytes = r, rows, bytes
	}
	// One crowded hour, or one bad connection, must not make every window after it an hour long.
	if r.To.Sub(r.From) > w.ceiling/2 && w.ceiling < longAgo {
		if w.fitted++; bytes < w.largest/4 || rows < fewRows && w.fitted >= retryLongerAfter {
			w.ceiling, w.fitted = w.ceiling*2, 0
		}
	}
	w.largest = max(w.largest, bytes)
}

// Halve cuts a window that was too large, unless it is as small as can be.
func (w *Windows) Halve(r Range) (first, second Range, ok bool) {
	middle, ok := w.plan.middle(r)
	if ok && !r.From.IsZero() && !r.To.IsZero() {
		half := r.To.Sub(r.From) / 2
		w.ceiling, w.fitted = min(half, cmp.Or(w.ceiling, half)), 0
	}
	return Range{From: r.From, To: middle}, Range{From: middle, To: r.To}, ok
}

// CanHalve says whether a request for r could be replaced by smaller ones.
func (p Plan) CanHalve(r Range) bool {
	if !p.Windowed {
		r.To = p.Until
	}
	_, ok := p.middle(r)
	return ok && p.CanCut()
}

func (p Plan) middle(r Range) (time.Time, bool) {
	if r.From.IsZero() {
		middle := p.roundEdge(r.To.Add(-max(p.Until.Sub(r.To), year)))
		return middle, middle.After(epoch)
	}
	if r.To.IsZero() {
		ahead := r.From.Sub(p.Until)
		return p.edgeAfter(r.From, max(ahead, recent)), ahead < future
	}
	middle := p.edgeAfter(r.From, r.To.Sub(r.From)/2)
	return middle, middle.Before(r.To)
}

// roundEdge rounds an edge down to a day for date prompts, and otherwise to a minute.
func (p Plan) roundEdge(t time.Time) time.Time {
	if t = t.In(p.in.Prompts.Zone); p.in.Prompts.ByDay() {
		return config.StartOfDay(t)
	}
	return t.Truncate(time.Minute)
}

// edgeAfter is the edge about span after from, and at least the next edge.
func (p Plan) edgeAfter(from time.Time, span time.Duration) time.Time {
	step := time.Minute
	if p.in.Prompts.ByDay() {
		step = day + day/2 // some days have 25 hours
	}
	return latest(p.roundEdge(from.Add(span)), p.roundEdge(p.roundEdge(from).Add(step)))
}

// Share is how much of the plan's range lies before t, from 0 to 1.
func (p Plan) Share(t time.Time) float64 {
	from := latest(p.Range.From, p.Until.Add(-longAgo))
	if t.IsZero() || !t.Before(p.Until) {
		return 1
	}
	return max(0, float64(t.Sub(from))/float64(max(p.Until.Sub(from), 1)))
}

// Requests lists the ranges that the plan asks for, as they would be if no answer changed them.
func (p Plan) Requests() (ranges []Range) {
	if !p.Windowed {
		return []Range{p.Range}
	}
	windows := p.Windows()
	for w, ok := windows.Next(); ok; w, ok = windows.Next() {
		ranges = append(ranges, p.Asked(w))
	}
	if catchUp, ok := p.CatchUp(); ok {
		ranges = append(ranges, p.Asked(catchUp))
	}
	return ranges
}

// Samples lists ranges for a preview: the newest first, and each four times as
// long as the last. They share no edge, since nothing would drop a repeat.
func (p Plan) Samples() []Range {
	if !p.Windowed && (p.Sync == config.Full || !p.CanCut()) {
		return []Range{p.Range}
	}
	var ranges []Range
	for to, span := p.Until, 30*day; ; span *= 4 {
		from := p.roundEdge(to.Add(-span))
		if span > longAgo || !from.After(p.Range.From) {
			return append(ranges, Range{From: p.Range.From, To: to})
		}
		ranges, to = append(ranges, Range{From: from, To: to}), from.Add(-time.Millisecond)
	}
}
