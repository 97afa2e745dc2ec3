package plan

import (
	"time"

	"tap-workday-raas/tap/state"
)

// WideRanges lists explicit stand-ins for "no limit", the widest first. Their years
// are ordinary, since nobody knows how a tenant answers an impossible one.
func (p Plan) WideRanges() []Range {
	in := p.in
	on := func(year int, month time.Month, day int) time.Time {
		return time.Date(year, month, day, 0, 0, 0, 0, in.Prompts.Zone)
	}
	now := in.Now.Year()
	return []Range{
		{From: on(1900, time.January, 1), To: on(2099, time.December, 31)}, // Workday itself uses 1900 for "since always"
		{From: on(1971, time.January, 1), To: on(now+10, time.December, 31)},
		{From: on(now-25, time.January, 1), To: on(now+1, time.December, 31)},
	}
}

// LeavesOut says which of the report's date prompts a request for r leaves out.
func (p Plan) LeavesOut(r Range) (start, end bool) {
	return r.From.IsZero() && p.in.Prompts.Start.Name != "", r.To.IsZero() && p.in.Prompts.End.Name != ""
}

// Explicit lists r with a value for each prompt that it leaves out, the widest first.
func (p Plan) Explicit(r Range) (ranges []Range) {
	start, end := p.LeavesOut(r)
	for _, wide := range p.WideRanges() {
		filled := r
		if start {
			filled.From = wide.From
		}
		if end {
			filled.To = wide.To
		}
		if (filled.To.IsZero() || !filled.From.After(filled.To)) && (ranges == nil || filled != ranges[len(ranges)-1]) {
			ranges = append(ranges, filled)
		}
	}
	return ranges
}

// NearBound lists the week and the day of an open-ended window that lie next to its one bound.
func NearBound(w Range) []Range {
	if w.From.IsZero() {
		return []Range{{From: w.To.Add(-week), To: w.To}, {From: w.To.Add(-day), To: w.To}}
	}
	return []Range{{From: w.From, To: w.From.Add(week)}, {From: w.From, To: w.From.Add(day)}}
}

// Wider lists ranges to compare an increment with, the widest first.
func (p Plan) Wider(narrow Range) (ranges []Range) {
	whole := p.whole().Range
	if p.Known.LastRead != state.Large {
		ranges = p.Explicit(Range{From: earliest(whole.From, narrow.From), To: whole.To})
	}
	for _, back := range []time.Duration{400 * day, 30 * day, 2 * day} {
		ranges = append(ranges, Range{From: p.floor(latest(narrow.From.Add(-back), whole.From)), To: narrow.To})
	}
	return ranges
}

// Between lists ranges that reach further back than narrow, and less far than wide, the shortest first.
func (p Plan) Between(narrow, wide Range) (ranges []Range) {
	for _, back := range []time.Duration{10 * day, 100 * day, 1000 * day} {
		if from := p.floor(narrow.From.Add(-back)); from.After(wide.From) {
			ranges = append(ranges, Range{From: from, To: narrow.To})
		}
	}
	return ranges
}
