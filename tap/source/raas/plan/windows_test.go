package plan_test

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/source/raas/plan"
	"tap-workday-raas/tap/workday"
)

// Among them are clocks that change at midnight, by half an hour, and by a whole day.
var zones = []string{
	"America/Los_Angeles", "UTC", "Europe/London", "Asia/Kolkata", "Asia/Kathmandu", "Australia/Lord_Howe",
	"America/Sao_Paulo", "America/Havana", "America/Santiago", "Asia/Beirut", "Pacific/Apia", "Pacific/Kiritimati", "Antarctica/Troll",
}

// anyInput draws a windowed read that ends within days of a change of the clocks.
func anyInput(t *rapid.T) plan.Input {
	in := firstRun()
	in.Prompts.Zone = zone(rapid.SampledFrom(zones).Draw(t, "zone"))
	in.Prompts.Start.ByDay, in.Prompts.End.ByDay = rapid.Bool().Draw(t, "start by day"), rapid.Bool().Draw(t, "end by day")
	in.Parallel, in.Resync = rapid.IntRange(1, 32).Draw(t, "parallel"), true
	in.Report.Window.Auto = true
	in.Now = time.Date(rapid.IntRange(2010, 2030).Draw(t, "year"), time.Month(rapid.IntRange(1, 12).Draw(t, "month")), 1, 0, 0, 0, 0, in.Prompts.Zone)
	if _, change := in.Now.ZoneBounds(); !change.IsZero() {
		in.Now = change
	}
	in.Now = in.Now.Add(upTo(t, 4*day, "after the change") - day)
	span := upTo(t, rapid.SampledFrom([]time.Duration{time.Hour, 5 * day, 400 * day, 50_000 * day}).Draw(t, "scale"), "span")
	in.Report.StartDate = moment(in.Now.Add(-span).UTC().Format(time.RFC3339Nano))
	switch rapid.IntRange(0, 2).Draw(t, "shape") {
	case 0:
		in.Report.StartDate = config.Moment{}
	case 1:
		in.Report.Window.Longest = max(time.Minute, span/time.Duration(rapid.IntRange(1, 50).Draw(t, "windows")))
	}
	return in
}

func upTo(t *rapid.T, most time.Duration, label string) time.Duration {
	return most / 100_000 * time.Duration(rapid.IntRange(0, 100_000).Draw(t, label))
}

func TestWindowsCoverTheRangeWhateverTheTenantAnswers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := anyInput(t)
		p := mustPlan(t, in)
		p.Windowed = true
		windows, answers := p.Windows(), rapid.SliceOfN(rapid.IntRange(0, 4), 0, 40).Draw(t, "answers")
		var read []workday.Range
		var fetch func(workday.Range)
		fetch = func(r workday.Range) {
			answer := 0
			if len(answers) > 0 {
				answer, answers = answers[0], answers[1:]
			}
			if answer > 2 {
				if first, second, ok := windows.Halve(r); ok {
					fetch(first)
					fetch(second)
					return
				}
			}
			rows := []int64{0, 10_000, 10_000_000}[answer%3]
			windows.RecordSize(r, rows, rows*200+2)
			read = append(read, r)
		}
		for r, ok := windows.Next(); ok; r, ok = windows.Next() {
			if fetch(r); len(read) > 500 {
				t.Fatalf("still at %s after 500 windows", r)
			}
		}

		edge, longest := p.Range.From, in.Report.Window.Longest
		if in.Prompts.Start.ByDay || in.Prompts.End.ByDay {
			longest = max(longest, day+2*time.Hour)
		}
		for i, r := range read {
			switch {
			case !r.From.Equal(edge):
				t.Fatalf("%s does not start at %s", r, edge)
			case !r.To.After(r.From) && len(read) > 1:
				t.Fatalf("%s makes no progress", r)
			case r.To.Equal(p.Until) != (i == len(read)-1):
				t.Fatalf("%s is window %d of %d", r, i+1, len(read))
			case i > 0 && !p.Asked(r).From.Before(edge) || p.Asked(r).From.Before(p.Range.From):
				t.Fatalf("%s is asked as %s, which does not overlap the one before or leaves the range", r, p.Asked(r))
			case in.Report.Window.Longest > 0 && r.To.Sub(r.From) > longest:
				t.Fatalf("%s is longer than %s", r, longest)
			}
			edge = r.To
		}
		if catchUp, _ := p.CatchUp(); !catchUp.From.Equal(edge) || !catchUp.To.IsZero() {
			t.Fatalf("the windows end at %s, and the catch-up is %s", edge, catchUp)
		}
		if start := in.Report.StartDate.Start(in.Now, in.Prompts.Zone); read[0].From.After(start) || edge.After(in.Now) || in.Now.Sub(edge) > day+2*time.Hour {
			t.Fatalf("the windows run from %s to %s, want %s to %s", read[0].From, edge, start, in.Now)
		}
	})
}

func TestHalvingEndsAtADayOrAMinute(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := anyInput(t)
		p := mustPlan(t, in)
		p.Windowed = true
		r, windows := plan.Range{From: p.Range.From, To: p.Until}, p.Windows()
		for _, later := range rapid.SliceOfN(rapid.Bool(), 60, 60).Draw(t, "halves") {
			if first, second, ok := windows.Halve(r); ok && later {
				r = second
			} else if ok {
				r = first
			}
		}
		smallest := time.Minute
		if in.Prompts.Start.ByDay || in.Prompts.End.ByDay {
			smallest = day + 2*time.Hour
		}
		if p.CanHalve(r) || !r.From.IsZero() && r.To.Sub(r.From) > smallest {
			t.Fatalf("halving ended at %s", r)
		}
	})
}

func TestALongRangeHasThreeWindows(t *testing.T) {
	for days := 8; days < 800; days++ {
		in := firstRun()
		in.Parallel, in.Report.StartDate = 1+days%9, moment(in.Now.AddDate(0, 0, -days).Format(time.RFC3339))
		in.Report.Window.Auto = true
		if ranges := mustPlan(t, in).Requests(); len(ranges) < 3+1 { // and the catch-up
			t.Fatalf("%d days, %d at once, are cut into %v", days, in.Parallel, ranges)
		}
	}
}

// timeToLoad plays a first load against a tenant whose time is all in building
// rows, and returns it as a share of one request's. before is the share of the
// rows that are older than some years.
func timeToLoad(t *testing.T, in plan.Input, before func(years float64) float64) (took float64) {
	type request struct {
		workday.Range
		share, ends float64
	}
	years := func(edge time.Time) float64 { return in.Now.Sub(edge).Hours() / 24 / 365 }
	windows := mustPlan(t, in).Windows()
	var running []request
	for {
		for len(running) < in.Parallel {
			r, ok := windows.Next()
			if !ok {
				break
			}
			share := before(years(r.To)) - before(years(r.From))
			running = append(running, request{r, share, took + share})
		}
		if len(running) == 0 {
			return took
		}
		slices.SortStableFunc(running, func(a, b request) int { return int((a.ends - b.ends) * 1e9) })
		done := running[0]
		took, running = done.ends, running[1:]
		windows.RecordSize(done.Range, int64(done.share*300_000), int64(done.share*300_000*500)+2)
	}
}

func TestWindowsKeepEveryConnectionBusy(t *testing.T) {
	in := firstRun()
	in.Report.StartDate = moment("-1825d")
	if took := timeToLoad(t, in, func(years float64) float64 { return 1 - years/5 }); took > 1.0/6 {
		t.Errorf("even rows load %.1f times faster, want 6", 1/took)
	}
	if took := timeToLoad(t, in, func(years float64) float64 { return max(1-0.8*years, 0.25-0.05*years) }); took > 1.0/4 {
		t.Errorf("recent rows load %.1f times faster, want 4", 1/took)
	}
}

func TestSamplesRunFromTheNewestAndShareNoEdge(t *testing.T) {
	p := mustPlan(t, firstRun())
	edge := p.Until.Add(time.Millisecond)
	for _, r := range p.Samples() {
		if edge.Sub(r.To) != time.Millisecond {
			t.Errorf("%s does not end just before %s", r, edge)
		}
		edge = r.From
	}
	if !edge.Equal(p.Range.From) {
		t.Errorf("the samples stop at %s", edge)
	}
}
