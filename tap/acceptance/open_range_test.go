package acceptance

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sim "tap-workday-raas/tap/workdaytest"
)

// Prompts like these cannot be left out, so an open range is asked for with explicit years.
var promptsThatNeedAValue = map[string]func(from, to *sim.Prompt){
	"required":      func(from, to *sim.Prompt) { from.Required, to.Required = true, true },
	"with defaults": func(from, to *sim.Prompt) { from.Default, to.Default = sim.DaysAgo(30), sim.DaysAgo(5) },
}

func TestAnOutageDoesNotNarrowAnOpenRange(t *testing.T) {
	t.Parallel()
	for _, failures := range []int32{3, 7} {
		t.Run(fmt.Sprint(failures, " failures"), func(t *testing.T) {
			onTrials(t, promptsThatNeedAValue, func(s *trial, build func(from, to *sim.Prompt)) {
				s.fill(60, 365*oneDay)
				s.put("recent", 1, s.tenant.Now().Add(-10*oneDay))
				s.prompts(build)
				s.overwrite()
				s.run().succeeds()
				before := s.held()
				s.later(oneDay)
				var failed atomic.Int32
				s.tenant.OnRequest(func(r sim.Request) sim.Fault {
					if r.Kind == sim.Data && r.Prompts["From"] != "" && failed.Add(1) <= failures {
						return sim.Status(503)
					}
					return nil
				})
				if s.stillHolds(before, s.run().succeeds()); len(before) != 61 {
					s.t.Errorf("loaded %d rows, want 61", len(before))
				}
			})
		})
	}
}

func TestATenantThatAlwaysFailsOnTheWidestYearsLoads(t *testing.T) {
	onTrials(t, promptsThatNeedAValue, func(s *trial, build func(from, to *sim.Prompt)) {
		s.fill(50, oneDay)
		s.prompts(build)
		s.overwrite()
		s.tenant.OnRequest(func(r sim.Request) sim.Fault {
			if strings.HasPrefix(r.Prompts["From"], "19") {
				return sim.Passing500()
			}
			return nil
		})
		if sent := s.run().succeeds().sent(); sent != 50 {
			s.t.Errorf("sent %d rows, want 50", sent)
		}
	})
}

func TestAControlWhosePromptsNeedAValueAllowsAHireInMidRun(t *testing.T) {
	t.Parallel()
	for way, settings := range map[string]object{
		"by default":            {},
		"from a start_date":     {"start_date": "2025-01-01"},
		"in windows":            {"start_date": "2025-01-01", "window": "auto"},
		"a snapshot in windows": {"start_date": "2025-01-01", "window": "auto", "sync": "from_start"},
	} {
		t.Run(way, func(t *testing.T) {
			onTrials(t, promptsThatNeedAValue, func(s *trial, build func(from, to *sim.Prompt)) {
				s.fill(50, oneDay)
				s.prompts(build)
				s.control()
				s.set(settings)
				var hires atomic.Int32
				s.tenant.OnRequest(func(r sim.Request) sim.Fault {
					if r.Kind == sim.Data && r.Report == "Hours_Control" && strings.HasPrefix(r.Prompts["To"], "2099") {
						s.put(fmt.Sprint("hire", hires.Add(1)), 1, s.tenant.Now().Add(time.Minute))
					}
					return nil
				})
				if sent := s.run().succeeds().sent(); sent < 50 {
					s.t.Errorf("sent %d rows, want at least 50", sent)
				}
			})
		})
	}
}

func TestOneRefusalOrTimeoutCostsAnOverwriteNoUndatedRow(t *testing.T) {
	t.Parallel()
	for name, passing := range map[string]sim.Fault{"406": sim.Status(406), "timeout": sim.Hang()} {
		t.Run(name, func(t *testing.T) {
			s := newTrial(newPipeline(t, true))
			s.config["request_timeout"] = "2s"
			s.fill(50, oneDay)
			s.addUndated(20)
			s.overwrite()
			s.tenant.Inject(sim.Data, "Hours", passing)
			s.loads()
		})
	}
}

// A body that is cut for its size looks like a fault, and fewer years would fit.
func TestAnOpenRangeIsNotNarrowedUntilItFits(t *testing.T) {
	onTrial(t, func(_ *testing.T, s *trial) {
		s.fill(20, 100*oneDay)
		s.put("planned", 1, s.tenant.Now().AddDate(1, 0, 0))
		s.put("far ahead", 1, s.tenant.Now().AddDate(5, 0, 0))
		s.prompts(func(_, to *sim.Prompt) { to.Default = sim.DaysAgo(0) })
		s.set(object{"window": "none"})
		s.overwrite()
		s.run().succeeds()
		before := s.held()
		s.limit(len(before)-1, sim.TooLargeCut)
		s.later(8 * oneDay)
		s.stillHolds(before, s.run())
	})
}
