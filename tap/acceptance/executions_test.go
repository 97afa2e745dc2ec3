package acceptance

import (
	"fmt"
	"testing"
	"time"

	sim "tap-workday-raas/tap/workdaytest"
)

// costs requires a right table from at most some executions of any report.
func (s *trial) costs(run string, most int) *result {
	s.t.Helper()
	s.tenant.ResetLog()
	r := s.loads()
	if got := s.executions(); got > most {
		s.t.Errorf("%s took %d executions, want at most %d\n%s", run, got, most, s.requests())
	}
	return r
}

func TestAReportThatFitsOneRequestTakesFewExecutions(t *testing.T) {
	t.Parallel()
	type cost struct {
		settings                object
		first, increment, whole int // an increment of 0: there is none
	}
	for name, extra := range map[string]struct {
		control    bool
		partitions int
	}{"alone": {}, "with a control": {true, 0}, "with 50 partition values": {false, 50}, "with both": {true, 50}} {
		t.Run(name, func(t *testing.T) {
			onTrials(t, map[string]cost{
				"full, with no date prompts": {object{"start_prompt": nil, "end_prompt": nil}, 1, 0, 1},
				"full, with date prompts":    {object{"sync": "full"}, 4, 0, 2},
				"from_start":                 {object{"sync": "from_start", "start_date": "2024-01-01"}, 4, 0, 2},
				"incremental":                {object{}, 4, 1, 2},
				"incremental from a date":    {object{"start_date": "2024-01-01"}, 4, 1, 2},
			}, func(s *trial, c cost) {
				s.fill(500, oneDay)
				s.set(c.settings)
				more, moreIfWhole := 0, 0
				if extra.control {
					s.control()
					more += 2
				}
				if extra.partitions > 0 {
					s.partition(extra.partitions)
					more += extra.partitions - 1
					moreIfWhole = (c.whole - 1) * (extra.partitions - 1) // each value is tested for a default
				}
				s.costs("the first run", c.first+more+moreIfWhole)
				if c.increment > 0 {
					s.later(2 * time.Hour)
					s.costs("an empty increment", c.increment+more)
					s.touch(3)
					s.loads() // the first with rows is tested
					s.later(2 * time.Hour)
					s.touch(3)
					s.costs("a routine increment", c.increment+more)
				}
				s.later(oneDay)
				s.remove("T9")
				if s.airbyte && c.increment == 0 {
					c.whole = c.first // an overwrite has no state
				}
				if sent := s.costs("a later whole read", c.whole+more+moreIfWhole).sent(); sent != 499 {
					s.t.Errorf("the whole read sent %d rows, want 499", sent)
				}
				if c.increment > 0 {
					s.later(2 * time.Hour)
					s.touch(3)
					s.costs("the increment after it", c.increment+more)
				}
			})
		})
	}
}

// partition spreads the rows over some teams, and reads one team at a time.
func (s *trial) partition(teams int) {
	var values []string
	for i := range teams {
		values = append(values, fmt.Sprint("team", i))
	}
	s.eachRow(func(i int, row sim.Row) { row["Teams"] = values[i%teams] })
	s.set(object{"partition": object{"prompt": "Team!WID", "values": values}})
}

// wholeReadDays runs once a day, and lists the days on which most rows were sent.
func (s *trial) wholeReadDays(days int) string {
	s.t.Helper()
	var whole []int
	for day := 1; day <= days; day++ {
		s.later(oneDay)
		if s.run().succeeds().sent() > len(s.answer())/2 {
			whole = append(whole, day)
		}
	}
	return fmt.Sprint(whole)
}

func TestAWholeReadComesDailyUnlessItIsCostly(t *testing.T) {
	type schedule struct {
		setUp func(*trial)
		days  string
	}
	onTrials(t, map[string]schedule{
		"by default":                    {func(*trial) {}, "[1 2 3 4 5 6 7 8]"},
		"as set":                        {func(s *trial) { s.report["full_refresh_every"] = "3d" }, "[3 6]"},
		"never":                         {func(s *trial) { s.report["full_refresh_every"] = "never" }, "[]"},
		"weekly after one that was cut": {func(s *trial) { s.report["window"] = "90d" }, "[7]"},
		"weekly after one of 40 minutes": {func(s *trial) {
			s.tenant.OnRequest(func(r sim.Request) sim.Fault {
				if r.Kind == sim.Data && s.executions() == 1 {
					s.tenant.SetClock(s.tenant.Now().Add(40 * time.Minute))
				}
				return nil
			})
		}, "[7]"},
	}, func(s *trial, c schedule) {
		s.fill(300, oneDay)
		s.set(object{"start_date": "2025-01-01"})
		c.setUp(s)
		s.loads()
		if got := s.wholeReadDays(8); got != c.days {
			s.t.Errorf("read whole on the days %s, want %s", got, c.days)
		}
	})
}

func TestAnAirbyteStreamThatAppendsIsNotReadWholeAgain(t *testing.T) {
	t.Parallel()
	s := newTrial(newPipeline(t, true))
	s.fill(50, oneDay)
	s.airbyteMode("incremental", "append")
	s.loads()
	if got := s.wholeReadDays(8); got != "[]" {
		t.Errorf("read whole on the days %s, want none", got)
	}
}

func TestADefaultWholeReadThatIsTooLargeWaitsAWeek(t *testing.T) {
	onTrial(t, func(t *testing.T, s *trial) {
		s.fill(300, oneDay)
		s.loads()
		s.limit(150, sim.TooLarge406)
		s.later(oneDay)
		s.touch(3)
		s.keeps().warns()
		if wrong, _ := s.differences(); len(wrong) > 0 {
			t.Errorf("the increment did not bring %s", brief(wrong))
		}
		s.limit(0, sim.TooLarge406)
		if got := s.wholeReadDays(7); got != "[7]" {
			t.Errorf("read whole on the days %s, want [7]", got)
		}
	})
}

func TestARunThatFailsPostponesNoWholeRead(t *testing.T) {
	onTrial(t, func(_ *testing.T, s *trial) {
		s.fill(30, oneDay)
		s.set(object{"start_date": "2026-01-01", "window": "2d"})
		s.loads()
		s.later(12 * oneDay)
		s.correct("T20")
		for i := range 300 { // one instant, which no window can cut
			s.put(fmt.Sprint("crowd", i), 1, s.tenant.Now().Add(-oneDay))
		}
		s.limit(150, sim.TooLarge406)
		if s.run().err == nil {
			s.t.Fatal("the run succeeded")
		}
		s.limit(0, sim.TooLarge406)
		s.loads()
	})
}
