package acceptance

import (
	"testing"
	"time"

	"tap-workday-raas/tap/fault"
	sim "tap-workday-raas/tap/workdaytest"
)

// refreshes requires a run that brings the report's rows up to date, and removes none.
func (s *trial) refreshes() *result {
	s.t.Helper()
	r := s.keeps()
	if wrong, _ := s.differences(); len(wrong) > 0 {
		s.t.Fatalf("missing or wrong: %s\n%s%s", brief(wrong), s.requests(), r.log())
	}
	return r
}

// correct changes a row and leaves its date alone, so that only a whole read sees it.
func (s *trial) correct(id string) {
	s.eachRow(func(_ int, row sim.Row) {
		if row["ID"] == id {
			row["Hours"] = row["Hours"].(int) + 1
		}
	})
}

func TestARunWithNoStateRemovesDeletedRows(t *testing.T) {
	onSingerTrials(t, map[string]object{
		"incremental": {}, "every week": {"full_refresh_every": "7d"}, "full": {"sync": "full"},
		"from_start": {"sync": "from_start", "start_date": "2025-01-01"},
	}, func(s *trial, settings object) {
		s.fill(50, oneDay)
		s.set(settings)
		s.loads()
		s.later(time.Hour)
		s.remove("T7")
		clear(s.state)
		s.loads()
		s.later(time.Hour)
		s.touch(2)
		s.loads()
	})
}

func TestAFirstLoadOfPartOfATableRemovesNothing(t *testing.T) {
	onSingerTrials(t, map[string]func(*trial){
		"a start_date":               func(s *trial) { s.report["start_date"] = "2026-02-01" },
		"an end_date":                func(s *trial) { s.config["end_date"] = "2026-02-01" },
		"full_refresh_every: never":  func(s *trial) { s.report["full_refresh_every"] = "never" },
		"windows with no start_date": func(s *trial) { s.report["window"] = "auto" },
	}, func(s *trial, setUp func(*trial)) {
		s.fill(50, oneDay)
		s.preload("history", 1, 1)
		setUp(s)
		s.refreshes()
		s.later(2 * time.Hour)
		s.put("new", 1, s.tenant.Now())
		s.refreshes()
		s.loads(resyncHours)
	})
}

func TestAnEndDateBeforeTheBookmarkRemovesNothing(t *testing.T) {
	onTrials(t, map[string]object{
		"due by default": {}, "due as set": {"full_refresh_every": "1d"}, "from a start_date": {"start_date": "2024-01-01", "full_refresh_every": "1d"},
	}, func(s *trial, settings object) {
		s.fill(600, oneDay)
		s.set(settings)
		s.loads()
		s.config["end_date"] = "2025-08-14"
		for range 3 {
			s.later(oneDay)
			s.correct("T300")
			s.refreshes()
		}
		delete(s.config, "end_date")
		s.later(oneDay)
		s.remove("T1")
		s.loads()
	})
}

func TestARollingStartDateRemovesOnlyWhenAskedTo(t *testing.T) {
	t.Parallel()
	s := newTrial(newPipeline(t, false))
	s.fill(80, oneDay)
	s.set(object{"start_date": "-90d"})
	s.run().succeeds()
	s.remove("T7")
	s.correct("T80")
	s.later(30 * oneDay)
	if s.keeps(); s.held()["T80"] != "81[]" {
		t.Errorf("T80 is %q: the whole read did not begin at the stored start", s.held()["T80"])
	}
	s.set(object{"full_refresh_every": "1d"})
	s.later(oneDay)
	if s.run().succeeds(); len(s.held()) != 79 || s.held()["T7"] != "" {
		t.Errorf("the table has %d rows, want all but T7", len(s.held()))
	}
}

func TestALaterStartDateDropsNoHistory(t *testing.T) {
	t.Parallel()
	s := newTrial(newPipeline(t, false))
	s.fill(300, oneDay)
	s.set(object{"start_date": "2025-01-01"})
	s.loads()
	s.set(object{"start_date": "2026-01-01"})
	s.remove("T200")
	s.later(oneDay)
	if s.run().succeeds(); len(s.held()) != 299 {
		t.Errorf("the table has %d rows, want all but T200", len(s.held()))
	}
}

func TestAFirstLoadRemembersThatTheTableIsOlderThanItsStartDate(t *testing.T) {
	t.Parallel()
	for way, window := range map[string]any{"in one request": nil, "in windows": "10d"} {
		t.Run(way, func(t *testing.T) {
			onSingerTrials(t, map[string]func(*trial){
				"loaded in the mode full": func(s *trial) {
					s.set(object{"sync": "full"})
					s.loads()
				},
				"loaded from an earlier date": func(s *trial) {
					s.set(object{"sync": "from_start", "start_date": "2025-01-01"})
					s.loads()
				},
				"loaded by another tap": func(s *trial) {
					s.preload("T50", 50, 7)
					s.stores(`{"version": 7}`)
				},
			}, func(s *trial, load func(*trial)) {
				s.fill(50, oneDay)
				load(s)
				s.set(object{"sync": "incremental", "start_date": "2026-02-01", "window": window})
				for range 3 {
					s.later(8 * oneDay)
					s.correct("T1")
					s.refreshes()
				}
				s.set(object{"full_refresh_every": "1d"})
				s.later(oneDay)
				s.loads()
			})
		})
	}
}

func TestATableThatAlwaysHadItsStartDateLosesDeletedRows(t *testing.T) {
	onSingerTrials(t, map[string]string{"from the first": "incremental", "from another mode": "from_start"}, func(s *trial, mode string) {
		s.fill(50, oneDay) // Workday has older rows too
		s.set(object{"sync": mode, "start_date": "2026-02-01"})
		s.loads()
		s.set(object{"sync": "incremental"})
		s.loads()
		s.remove("T7")
		s.later(oneDay)
		s.loads()
	})
}

// outgrow loads a report in one request, then deletes a row and makes the rest too large for one.
func (s *trial) outgrow(settings object) {
	s.set(settings)
	s.loads()
	s.limit(150, sim.TooLarge406)
	s.remove("T7")
	s.correct("T200")
	s.later(oneDay)
}

var wholeOnEveryDay = map[string]object{"full": {"sync": "full"}, "incremental": {"full_refresh_every": "1d"}}

func TestWindowsWithNoStartDateRemoveNothingUntilAResync(t *testing.T) {
	onSingerTrials(t, wholeOnEveryDay, func(s *trial, settings object) {
		s.fill(300, oneDay)
		s.addUndated(20)
		s.outgrow(settings)
		for range 2 {
			s.refreshes().warns()
			s.later(oneDay)
		}
		if s.run(resyncHours).succeeds(); len(s.held()) != 299 {
			s.t.Errorf("the table has %d rows, want the 299 that have a date", len(s.held()))
		}
	})
}

func TestWindowsWithNoStartDateRemoveIfAControlAgrees(t *testing.T) {
	onSingerTrials(t, wholeOnEveryDay, func(s *trial, settings object) {
		s.fill(300, oneDay)
		s.control()
		s.outgrow(settings)
		s.loads()
	})
}

func TestWindowsWithNoStartDateRemoveNothingIfAControlCountsMore(t *testing.T) {
	onTrials(t, wholeOnEveryDay, func(s *trial, settings object) {
		s.fill(300, oneDay)
		s.addUndated(20)
		s.control()
		s.outgrow(settings)
		before := s.held()
		s.stillHolds(before, s.run())
	})
}

func TestWindowsRemoveFromATableThatOnlyWindowsLoaded(t *testing.T) {
	onSingerTrials(t, wholeOnEveryDay, func(s *trial, settings object) {
		s.fill(300, oneDay)
		s.limit(150, sim.TooLarge406)
		s.outgrow(settings)
		s.loads()
	})
}

func TestWindowsFromAStartDateRemove(t *testing.T) {
	onSingerTrials(t, map[string]object{"from_start": {"sync": "from_start"}, "incremental": {"full_refresh_every": "1d"}}, func(s *trial, settings object) {
		s.fill(300, oneDay)
		s.set(object{"start_date": "2025-01-01"})
		s.outgrow(settings)
		s.loads()
	})
}

func TestOneRequestIsTriedAgainWithNoStartDate(t *testing.T) {
	onTrials(t, wholeOnEveryDay, func(s *trial, settings object) {
		s.fill(300, oneDay)
		s.limit(150, sim.TooLarge406)
		s.outgrow(settings)
		s.limit(0, sim.TooLarge406)
		s.addUndated(20)
		s.loads()
	})
}

func TestAnOverwriteInWindowsIsSentOnlyIfTheReportIsTooLarge(t *testing.T) {
	t.Parallel()
	s := newTrial(newPipeline(t, true))
	s.config["retry_for"] = "300ms"
	s.fill(300, oneDay)
	s.addUndated(20)
	s.overwrite()
	s.loads()

	// The fault passes once the tap has turned to windows.
	s.tenant.OnRequest(func(r sim.Request) sim.Fault {
		if r.Kind == sim.Data && r.Prompts["From"]+r.Prompts["To"] != "" {
			s.tenant.OnRequest(nil)
		} else if r.Kind == sim.Data {
			return sim.Cut(500, sim.Drop)
		}
		return nil
	})
	before := s.held()
	r := s.run()
	if s.stillHolds(before, r); r.err != nil && fault.ExitCode(r.err) != 75 {
		t.Errorf("got %v, want success or exit code 75", r.err)
	}

	s.tenant.OnRequest(nil)
	s.limit(150, sim.TooLarge406)
	if s.run().succeeds().warns(); len(s.held()) != 300 {
		t.Errorf("the table has %d rows, want the 300 that have a date", len(s.held()))
	}
}

// Every run of a trial checks the versions that rows carry. These are the pipelines that never activate one.
func TestRowsCarryNoVersionThatIsNeverActivated(t *testing.T) {
	onSingerTrials(t, map[string]func(*trial){
		"full_refresh_every: never": func(s *trial) { s.report["full_refresh_every"] = "never" },
		"a rolling start_date":      func(s *trial) { s.report["start_date"] = "-90d" },
		"activate_version: false":   func(s *trial) { s.config["activate_version"] = false },
	}, func(s *trial, setUp func(*trial)) {
		s.fill(50, oneDay)
		setUp(s)
		for _, pause := range []time.Duration{0, time.Hour, oneDay, time.Hour} {
			s.later(pause)
			s.touch(2)
			if s.keeps().sent() == 0 {
				s.t.Fatal("no row was sent")
			}
		}
	})
}

func TestAnIncrementCarriesTheActiveVersion(t *testing.T) {
	t.Parallel()
	s := newTrial(newPipeline(t, false))
	s.fill(50, oneDay)
	for range 2 {
		active := s.loads().of("ACTIVATE_VERSION", "hours")
		s.later(2 * time.Hour)
		s.touch(1)
		rows := s.refreshes().of("RECORD", "hours")
		if len(active) != 1 || rows[0].line.Get("version").Int() != active[0].line.Get("version").Int() {
			t.Fatalf("%s follows the activations %v", rows[0].line.Raw, active)
		}
		s.later(oneDay)
	}
}
