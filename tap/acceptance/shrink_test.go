package acceptance

import (
	"maps"
	"testing"
	"time"

	"tap-workday-raas/tap"
	"tap-workday-raas/tap/fault"
	sim "tap-workday-raas/tap/workdaytest"
)

// fillOnly leaves Hours with a value in the first n rows alone.
func (s *trial) fillOnly(n int) {
	s.eachRow(func(i int, row sim.Row) {
		if i >= n {
			delete(row, "Hours")
		}
	})
}

func (s *trial) guardStops(job ...tap.Job) {
	s.t.Helper()
	s.stops(fault.Failed, job...).fails(fault.Shrunk, "max_shrink")
}

func TestTheGuardsThresholds(t *testing.T) {
	type size struct{ rows, filled int }
	type loss struct {
		before, after size
		stops         bool
	}
	onTrials(t, map[string]loss{
		"100 rows become 49":            {size{100, 100}, size{49, 49}, true},
		"100 rows become 50":            {size{100, 100}, size{50, 50}, false},
		"99 rows become 10":             {size{99, 99}, size{10, 10}, false},
		"99 rows become 1":              {size{99, 99}, size{1, 1}, true},
		"20 rows become 1":              {size{20, 20}, size{1, 1}, true},
		"20 rows become 2":              {size{20, 20}, size{2, 2}, false},
		"19 rows become 1":              {size{19, 19}, size{1, 1}, false},
		"10 rows become none":           {size{10, 10}, size{}, true},
		"9 rows become none":            {size{9, 9}, size{}, false},
		"890 of 1000 cells become none": {size{1000, 890}, size{1000, 0}, true},
		"890 of 1000 cells become 88":   {size{1000, 890}, size{1000, 88}, true},
		"890 of 1000 cells become 90":   {size{1000, 890}, size{1000, 90}, false},
		"11 of 20 cells become none":    {size{20, 11}, size{20, 0}, true},
		"10 of 20 cells become none":    {size{20, 10}, size{20, 0}, false},
		"19 of 19 cells become none":    {size{19, 19}, size{19, 0}, false},
	}, func(s *trial, c loss) {
		s.fill(c.before.rows, oneDay)
		s.fillOnly(c.before.filled)
		s.loads()
		s.keepOnly(c.after.rows)
		s.fillOnly(c.after.filled)
		s.later(oneDay)
		if c.stops {
			s.guardStops()
			s.guardStops()
			s.set(object{"max_shrink": 1})
		}
		s.loads()
	})
}

func TestAnEmptyAnswerWithNoBaselineStopsUnlessMinRowsIsZero(t *testing.T) {
	onTrials(t, map[string]object{
		"incremental": {}, "full": {"sync": "full"}, "no prompts": {"start_prompt": nil, "end_prompt": nil},
		"from_start": {"sync": "from_start", "start_date": "2025-01-01"},
	}, func(s *trial, settings object) {
		s.set(settings)
		s.preload("loaded before", 1, 1)
		s.stops(fault.Failed).fails(fault.Shrunk, "min_rows")
		s.set(object{"min_rows": 0})
		s.loads()
	})
}

func TestMinRowsZeroLetsATableEmpty(t *testing.T) {
	onTrial(t, func(_ *testing.T, s *trial) {
		s.fill(15, oneDay)
		s.set(object{"min_rows": 0})
		s.loads()
		s.keepOnly(0)
		s.later(oneDay)
		s.loads()
	})
}

func TestAnIncrementThatEmptiesAColumnStops(t *testing.T) {
	onTrials(t, map[string]int{"20 rows": 20, "200 rows": 200}, func(s *trial, changed int) {
		s.fill(600, oneDay)
		s.loads()
		s.later(2 * time.Hour)
		s.touch(1)
		s.loads()
		s.touch(changed)
		s.fillOnly(0)
		s.guardStops()
		s.later(time.Hour)
		s.guardStops()
	})
}

func TestNothingIsSentAfterTheGuardHasStoppedAReport(t *testing.T) {
	onTrial(t, func(_ *testing.T, s *trial) {
		s.fill(600, oneDay)
		s.loads()
		whole := s.tenant.Report("Hours").Rows
		s.later(oneDay)
		for range 3 {
			s.touch(3)
			s.fillOnly(0)
			s.guardStops()
			s.later(time.Hour)
		}
		s.edit(func(r *sim.Report) { r.Rows = whole })
		s.correct("T500")
		s.loads()
	})
}

func TestAWholeReadClearsAColumnThatOnlyAnIncrementLacks(t *testing.T) {
	onTrial(t, func(_ *testing.T, s *trial) {
		s.fill(600, oneDay)
		s.loads()
		s.later(2 * time.Hour)
		s.touch(1)
		s.loads()
		emptyTheFirst := func(n int) {
			s.later(2 * time.Hour)
			s.touch(n)
			s.edit(func(r *sim.Report) {
				for _, row := range r.Rows[:n] {
					delete(row, "Hours")
				}
			})
		}
		emptyTheFirst(19)
		s.costs("an increment that is too small to judge", 1)
		emptyTheFirst(30)
		s.correct("T500")
		s.loads()
		emptyTheFirst(40)
		s.costs("the next such increment", 1)
	})
}

// resyncs are the ways to ask for a resync. Each call is a new request.
var resyncs = map[string]func(*trial) tap.Job{
	"--resync": func(*trial) tap.Job { return resyncHours },
	"resync_id": func(s *trial) tap.Job {
		id, _ := s.report["resync_id"].(string)
		s.report["resync_id"] = id + "x"
		return tap.Job{}
	},
}

func TestARoutineResyncDoesNotLiftTheGuard(t *testing.T) {
	onTrials(t, resyncs, func(s *trial, ask func(*trial) tap.Job) {
		s.fill(600, oneDay)
		s.loads()
		s.keepOnly(12)
		s.guardStops(ask(s))
		for range 2 {
			s.later(time.Hour)
			s.guardStops()
		}
		s.loads(ask(s))
		s.later(oneDay)
		s.loads()
	})
}

func TestAResyncLiftsTheGuardOnlyDownToTheReportedCount(t *testing.T) {
	onTrials(t, resyncs, func(s *trial, ask func(*trial) tap.Job) {
		s.fill(600, oneDay)
		s.loads()
		s.keepOnly(200)
		s.later(oneDay)
		s.guardStops()
		s.keepOnly(150)
		s.guardStops(ask(s))
		s.guardStops()
		s.put("new", 1, s.tenant.Now())
		s.loads(ask(s))
	})
}

func TestAResyncAcceptsAReportedColumn(t *testing.T) {
	onTrials(t, resyncs, func(s *trial, ask func(*trial) tap.Job) {
		s.fill(600, oneDay)
		s.loads()
		s.fillOnly(0)
		s.guardStops(ask(s))
		s.loads(ask(s))
	})
}

func TestALossThatWasRepairedApprovesNoLaterOne(t *testing.T) {
	onTrials(t, resyncs, func(s *trial, ask func(*trial) tap.Job) {
		s.fill(600, oneDay)
		s.loads()
		whole := s.tenant.Report("Hours").Rows
		s.keepOnly(12)
		s.later(oneDay)
		s.guardStops()
		s.edit(func(r *sim.Report) { r.Rows = whole })
		s.loads()
		s.keepOnly(12)
		s.guardStops(ask(s))
	})
}

func TestMaxShrinkLiftsTheGuardForARunnerThatDiscardsAFailedRunsState(t *testing.T) {
	onTrials(t, resyncs, func(s *trial, ask func(*trial) tap.Job) {
		s.fill(600, oneDay)
		s.loads()
		stored := maps.Clone(s.state)
		s.keepOnly(12)
		s.later(oneDay)
		for range 2 {
			s.guardStops(ask(s))
			s.state = maps.Clone(stored)
		}
		s.set(object{"max_shrink": 1})
		s.loads()
	})
}
