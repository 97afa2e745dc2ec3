package acceptance

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/workday/tokenstore"
	sim "tap-workday-raas/tap/workdaytest"
)

func takeDates(from, to *sim.Prompt)       { from.Type, to.Type = sim.Date, sim.Date }
func compareStrictly(from, to *sim.Prompt) { from.Strict, to.Strict = true, true }
func standForMidnight(from, to *sim.Prompt) {
	takeDates(from, to)
	from.Midnight, to.Midnight = true, true
}

func filterTwoFields(r *sim.Report) {
	r.Columns = append(r.Columns, sim.Column{Name: "Ends", Type: sim.DateTime})
	r.Prompts[1].Column = "Ends"
}

func sumOverTheRange(r *sim.Report) { r.Total = &sim.Total{By: "ID", Sums: []string{"Hours"}} }

func filterAGroup(r *sim.Report) {
	r.Columns = append(r.Columns, sim.Column{Name: "Days", Type: sim.Group, Children: []sim.Column{{Name: "On", Type: sim.DateTime}, {Name: "Note"}}})
	r.Prompts[0].Subfilter, r.Prompts[1].Subfilter = "Days.On", "Days.On"
}

func showTheExecutionTime(r *sim.Report) {
	r.Columns = append(r.Columns, sim.Column{Name: "Run", Type: sim.DateTime, ExecutionTime: true})
}

// daysUpTo is a group of three days, some time apart.
func daysUpTo(last time.Time, apart time.Duration) []sim.Row {
	return []sim.Row{{"On": last.Add(-2 * apart), "Note": "a"}, {"On": last.Add(-apart), "Note": "b"}, {"On": last, "Note": "c"}}
}

// authors each change a report of 350 rows, one a day, as a person might have built it.
var authors = map[string]func(*trial){
	"by the book": func(*trial) {},
	"two fields": func(s *trial) {
		s.edit(filterTwoFields)
		s.eachRow(func(i int, row sim.Row) { row["Ends"] = row["Updated"].(time.Time).AddDate(0, 0, i%45) })
	},
	"strict dates": func(s *trial) {
		s.prompts(takeDates)
		s.prompts(compareStrictly)
	},
	"strict times": func(s *trial) {
		s.prompts(compareStrictly)
		s.eachRow(func(_ int, row sim.Row) { row["Updated"] = row["Updated"].(time.Time).Add(-12 * time.Hour) })
	},
	"dates as midnights": func(s *trial) { s.prompts(standForMidnight) },
	"empty dates":        func(s *trial) { s.addUndated(40) },
	"a start that defaults to 30 days ago": func(s *trial) {
		s.prompts(func(from, _ *sim.Prompt) { from.Default = sim.DaysAgo(30) })
	},
	"an end that defaults to today": func(s *trial) {
		s.prompts(func(_, to *sim.Prompt) { to.Default = sim.DaysAgo(0) })
		s.put("planned", 1, s.tenant.Now().AddDate(0, 2, 0))
	},
	"both defaults": func(s *trial) {
		s.prompts(takeDates)
		s.prompts(func(from, to *sim.Prompt) { from.Default, to.Default = sim.DaysAgo(0), sim.DaysAgo(0) })
	},
	"sums": func(s *trial) {
		s.edit(sumOverTheRange)
		s.eachRow(func(i int, row sim.Row) { row["ID"] = fmt.Sprint("W", i%25) })
	},
	"a filtered group": func(s *trial) {
		s.edit(filterAGroup)
		s.eachRow(func(_ int, row sim.Row) { row["Days"] = daysUpTo(row["Updated"].(time.Time), 20*oneDay) })
	},
	"the time of the execution": func(s *trial) {
		s.prompts(takeDates)
		s.edit(showTheExecutionTime)
	},
	"ignored offsets": func(s *trial) {
		s.moveTo("America/New_York")
		s.tenant.Set(func(s *sim.Settings) { s.IgnoreOffsets = true })
	},
	"far years refused": func(s *trial) { s.tenant.Set(func(s *sim.Settings) { s.FarYears = sim.FarRefused }) },
	"far years fail":    func(s *trial) { s.tenant.Set(func(s *sim.Settings) { s.FarYears = sim.FarPlain500 }) },
	"no start filter":   func(s *trial) { s.edit(func(r *sim.Report) { r.RemoveFilter("From") }) },
	"no end filter":     func(s *trial) { s.edit(func(r *sim.Report) { r.RemoveFilter("To") }) },
}

func TestTheTableEqualsTheReportWhateverItsAuthorBuilt(t *testing.T) {
	t.Parallel()
	for way, settings := range map[string]object{
		"by default":          {},
		"from a start_date":   {"start_date": "2025-04-01"},
		"from_start":          {"start_date": "2025-04-01", "sync": "from_start"},
		"full":                {"sync": "full"},
		"in 90-day windows":   {"start_date": "2025-04-01", "window": "90d", "full_refresh_every": "1d"},
		"in adaptive windows": {"start_date": "2025-04-01", "window": "auto", "sync": "from_start"},
	} {
		t.Run(way, func(t *testing.T) {
			onTrials(t, authors, func(s *trial, build func(*trial)) {
				s.fill(350, oneDay)
				build(s)
				s.set(settings)
				s.loads()

				// An increment may come late, but never with a row that the report did not show.
				before := s.held()
				s.later(3 * time.Hour)
				s.touch(5)
				r := s.run().succeeds()
				now := s.answer()
				for id, row := range s.held() {
					if row != now[id] && row != before[id] {
						s.t.Fatalf("%s went from %q to %q, want %q\n%s%s", id, before[id], row, now[id], s.requests(), r.log())
					}
				}
				s.stillHolds(before, r)

				s.later(oneDay)
				s.edit(func(r *sim.Report) { r.Rows = slices.Delete(r.Rows, 100, 103) })
				s.loads()
			})
		})
	}
}

func TestAnOverwriteEqualsTheReportWhateverItsAuthorBuilt(t *testing.T) {
	t.Parallel()
	for name, build := range authors {
		t.Run(name, func(t *testing.T) {
			s := newTrial(newPipeline(t, true))
			s.fill(350, oneDay)
			build(s)
			s.overwrite()
			s.loads()
		})
	}
}

func TestAReportThatIsTooLargeIsRightOrStopsWhateverItsAuthorBuilt(t *testing.T) {
	onTrials(t, authors, func(s *trial, build func(*trial)) {
		s.fill(350, oneDay)
		build(s)
		s.set(object{"start_date": "2025-04-01", "sync": "from_start"})
		s.loads()
		before := s.held()
		s.later(oneDay)
		s.limit(len(before)-1, sim.TooLarge406)
		r := s.run()
		if wrong, _ := s.differences(); len(wrong) > 0 || r.err != nil && r.sent() > 0 {
			s.t.Fatalf("sent %d rows; missing or wrong: %s\n%s%s", r.sent(), brief(wrong), s.requests(), r.log())
		}
	})
}

func TestWhatNoDateFilterSeesIsRightWithinADay(t *testing.T) {
	var raise sim.ChangeID // entered and in effect before the first load
	onTrials(t, map[string]func(r *sim.Report, now time.Time){
		"a termination takes effect": func(r *sim.Report, now time.Time) {
			r.Timeline.Enter(sim.Change{Entered: now.AddDate(0, 0, -29), Effective: now, Cells: sim.Row{"ID": "T40", "Hours": 0}})
		},
		"a hire takes effect": func(r *sim.Report, now time.Time) {
			r.Timeline.Enter(sim.Change{Entered: now.AddDate(0, 0, -29), Effective: now, Cells: sim.Row{"ID": "new", "Hours": 8}})
		},
		"a worker leaves the report": func(r *sim.Report, now time.Time) {
			r.Timeline.Enter(sim.Change{Entered: now.AddDate(0, 0, -29), Effective: now, Cells: sim.Row{"ID": "T40"}, Removes: true})
		},
		"a correction":  func(r *sim.Report, now time.Time) { r.Timeline.Correct(raise, now, sim.Row{"Hours": 98}) },
		"a rescind":     func(r *sim.Report, now time.Time) { r.Timeline.Rescind(raise, now) },
		"a deleted row": func(r *sim.Report, _ time.Time) { r.Delete("ID", "T7") },
		"a back-dated row": func(r *sim.Report, now time.Time) {
			r.Put("ID", sim.Row{"ID": "late", "Hours": 1, "Updated": now.AddDate(0, -3, 0)})
		},
		"an undated row": func(r *sim.Report, _ time.Time) { r.Put("ID", sim.Row{"ID": "undated", "Hours": 1}) },
	}, func(s *trial, change func(*sim.Report, time.Time)) {
		s.fill(50, oneDay)
		then := s.tenant.Now().AddDate(0, 0, -10)
		s.edit(func(r *sim.Report) {
			r.Timeline = sim.Timeline{Key: "ID", Updated: "Updated"}
			r.Timeline.Enter(sim.Change{Entered: then, Effective: then, Cells: sim.Row{"ID": "T30", "Hours": 99}})
		})
		s.loads()
		s.later(time.Hour)
		now := s.tenant.Now()
		s.edit(func(r *sim.Report) { change(r, now) })
		for range 3 {
			s.run().succeeds()
			s.later(8 * time.Hour)
		}
		s.loads()
	})
}

func TestIncrementsAloneMissNoNewRow(t *testing.T) {
	some := map[string]func(*trial){}
	for _, name := range []string{"by the book", "strict dates", "strict times", "dates as midnights", "both defaults", "ignored offsets", "the time of the execution"} {
		some[name] = authors[name]
	}
	onTrials(t, some, func(s *trial, build func(*trial)) {
		s.fill(30, oneDay)
		build(s)
		s.set(object{"full_refresh_every": "never"})
		s.loads()
		for i, pause := range []int{2, 2, 2, 9, 24, 24, 40, 72, 2} {
			s.put(fmt.Sprint("just after run ", i), 1, s.tenant.Now().Add(time.Millisecond))
			s.later(time.Duration(pause) * time.Hour)
			s.put(fmt.Sprint("just before run ", i), 1, s.tenant.Now())
			s.run().succeeds()
		}
		s.later(2 * oneDay)
		s.loads()
	})
}

func TestNewRowsArriveAtOnceFromATenantThatIgnoresOffsets(t *testing.T) {
	onTrials(t, map[string]string{"east": "America/New_York", "far east": "Asia/Tokyo", "west": "Pacific/Honolulu", "UTC": "UTC"}, func(s *trial, zone string) {
		s.config["timezone"] = zone
		s.tenant.Set(func(s *sim.Settings) { s.IgnoreOffsets = true })
		s.fill(30, oneDay)
		s.loads()
		for i := range 6 {
			s.later(time.Hour)
			s.put(fmt.Sprint("new", i), 1, s.tenant.Now().Add(-30*time.Minute))
			s.loads()
		}
	})
}

func TestAnIncrementNeverOverwritesATotalWithAPartOfIt(t *testing.T) {
	onTrials(t, map[string][]string{
		"at once":                         {"W1"},
		"after an increment of a new key": {"W2", "W1"},
		"after an empty increment":        {"", "W1", "W1"},
	}, func(s *trial, lines []string) {
		s.edit(sumOverTheRange)
		s.put("W1", 100, s.tenant.Now().AddDate(0, -1, 0))
		s.loads()
		for _, id := range lines {
			s.later(3 * time.Hour)
			if at := s.tenant.Now().Add(-2 * time.Hour); id != "" {
				s.edit(func(r *sim.Report) { r.Rows = append(r.Rows, sim.Row{"ID": id, "Hours": 5, "Updated": at}) })
			}
			s.loads()
		}
	})
}

func TestUndatedRowsOutlastResyncsAndControls(t *testing.T) {
	onTrials(t, map[string]func(*trial){"alone": func(*trial) {}, "with a control": (*trial).control}, func(s *trial, setUp func(*trial)) {
		s.fill(300, oneDay)
		s.addUndated(100)
		setUp(s)
		s.loads()
		s.loads(resyncHours)
		s.later(oneDay)
		s.loads()
	})
}

func TestAReportThatIsTooLargeLoads(t *testing.T) {
	t.Parallel()
	for name, answer := range map[string]sim.TooLarge{"406": sim.TooLarge406, "cut": sim.TooLargeCut, "504": sim.TooLarge504} {
		t.Run(name, func(t *testing.T) {
			onTrials(t, map[string]object{
				"by default": {}, "from a start_date": {"start_date": "2025-01-01"}, "full": {"sync": "full"},
			}, func(s *trial, settings object) {
				s.fill(400, oneDay)
				s.set(settings)
				s.limit(150, answer)
				s.tenant.Set(func(s *sim.Settings) { s.FarYears = sim.FarPlain500 })
				s.loads()
			})
		})
	}
}

func TestWindowNoneIsNeverCut(t *testing.T) {
	onTrial(t, func(_ *testing.T, s *trial) {
		s.fill(400, oneDay)
		s.set(object{"start_date": "2025-01-01", "window": "none"})
		s.limit(150, sim.TooLarge406)
		s.stops(fault.Failed)
	})
}

func TestA406OnAnyOneRequestLosesNothing(t *testing.T) {
	onTrials(t, map[string]int{"first": 0, "second": 1, "third": 2, "fourth": 3}, func(s *trial, before int) {
		s.fill(1000, 8*time.Hour)
		s.set(object{"start_date": "2025-01-01", "full_refresh_every": "1d"})
		for _, pause := range []time.Duration{0, 2 * time.Hour, oneDay} {
			s.later(pause)
			s.touch(3)
			s.tenant.OnRequest(func(r sim.Request) sim.Fault {
				if r.Kind == sim.Data && s.executions() == before+1 {
					return sim.Status(406)
				}
				return nil
			})
			if s.loads(); s.bookmark("hours") == "" {
				s.t.Fatal("there is no bookmark")
			}
		}
	})
}

func TestAPassingFaultRemovesNoUndatedRow(t *testing.T) {
	onTrials(t, map[string]sim.Fault{
		"cut": sim.Cut(500, sim.Drop), "reset": sim.Cut(500, sim.Reset), "504": sim.Status(504), "500": sim.Passing500(),
	}, func(s *trial, passing sim.Fault) {
		s.fill(300, oneDay)
		s.addUndated(100)
		s.set(object{"sync": "full"})
		s.loads()
		before := s.held()
		s.later(oneDay)
		s.tenant.Inject(sim.Data, "Hours", passing, passing, passing)
		r := s.run()
		if s.stillHolds(before, r); r.err != nil && fault.ExitCode(r.err) != 75 {
			s.t.Errorf("got %v, want success or exit code 75", r.err)
		}
		s.remove("T1")
		s.loads()
	})
}

func TestARowThatChangesAroundASnapshotStays(t *testing.T) {
	onTrials(t, map[string]func(from, to *sim.Prompt){
		"times": func(_, _ *sim.Prompt) {}, "dates": takeDates, "midnights": standForMidnight, "strict": compareStrictly,
	}, func(s *trial, build func(from, to *sim.Prompt)) {
		s.prompts(build)
		s.fill(200, oneDay)
		s.put("today", 1, s.tenant.Now().Add(-time.Hour))
		s.set(object{"sync": "from_start", "start_date": "2025-01-01"})
		s.loads()
		before := s.held()
		var mu sync.Mutex
		s.tenant.OnRequest(func(sim.Request) sim.Fault {
			mu.Lock()
			defer mu.Unlock()
			s.tenant.SetClock(s.tenant.Now().Add(time.Minute))
			s.put(fmt.Sprint("T", 100+s.executions()%100), 1, s.tenant.Now())
			return nil
		})
		for _, window := range []any{nil, "none"} {
			s.set(object{"window": window})
			s.stillHolds(before, s.run().succeeds())
		}
	})
}

func TestAnAirbyteOverwriteObeysTheDates(t *testing.T) {
	t.Parallel()
	s := newTrial(newPipeline(t, true))
	s.fill(600, oneDay)
	s.report["start_date"], s.config["end_date"] = "2025-01-01", "2025-01-31"
	s.overwrite()
	if sent := s.loads().sent(); sent != 31 {
		t.Errorf("sent %d rows, want January's 31", sent)
	}
}

func TestADefaultThatHidesTooManyRowsForOneRequestRemovesNone(t *testing.T) {
	onTrial(t, func(_ *testing.T, s *trial) {
		s.fill(300, oneDay)
		s.prompts(func(from, _ *sim.Prompt) { from.Default = sim.DaysAgo(30) })
		s.set(object{"sync": "full", "window": "none", "max_shrink": 1})
		s.loads()
		before := s.held()
		s.limit(150, sim.TooLarge406)
		s.stillHolds(before, s.run())
	})
}

func TestAControlWithADefaultCountsTheRangeOfTheWindows(t *testing.T) {
	onTrial(t, func(_ *testing.T, s *trial) {
		s.fill(300, oneDay)
		s.prompts(func(from, _ *sim.Prompt) { from.Default = sim.DaysAgo(30) })
		s.control()
		s.set(object{"sync": "full"})
		s.limit(150, sim.TooLarge406)
		s.loads()
	})
}

func TestAColumnThatAlwaysDiffersHidesNoOtherDifference(t *testing.T) {
	onTrials(t, map[string]func(*trial){"sums": authors["sums"], "a filtered group": authors["a filtered group"]}, func(s *trial, build func(*trial)) {
		s.fill(350, oneDay)
		build(s)
		s.prompts(takeDates)
		s.edit(showTheExecutionTime)
		s.set(object{"sync": "from_start", "start_date": "2025-04-01", "window": "90d"})
		s.loads()
	})
}

func TestAFilterThatCannotBeObeyedIsRefused(t *testing.T) {
	inURL := func(query string) func(*trial) {
		return func(s *trial) { s.report["report_url"] = s.tenant.ReportURL("Hours") + query }
	}
	onTrials(t, map[string]func(*trial){
		"end_date with no end prompt": func(s *trial) {
			s.config["end_date"] = "2026-01-31"
			s.set(object{"end_prompt": nil})
		},
		"a misspelt prompt in the URL":   inURL("?Taem!WID=a"),
		"the same, beside a good prompt": inURL("?Team%21WID=a&Actve=1&format=json"),
		"swapped prompts":                func(s *trial) { s.set(object{"start_prompt": "To", "end_prompt": "From"}) },
		"the same, from a start_date": func(s *trial) {
			s.set(object{"start_prompt": "To", "end_prompt": "From", "start_date": "2026-02-15"})
		},
	}, func(s *trial, spoil func(*trial)) {
		s.fill(50, oneDay)
		s.eachRow(func(_ int, row sim.Row) { row["Teams"] = "a" })
		s.discover()
		spoil(s)
		if _, _, err := tokenstore.Load([]string{s.file("config.json", s.config)}); fault.ExitCode(err) != 2 {
			s.stops(fault.Setup)
		}
	})
}

func TestPromptsThatAnAuthorSwapsLaterStopTheReportAndLoseNoRow(t *testing.T) {
	swap := func(from, to *sim.Prompt) { from.Filter, to.Filter = to.Filter, from.Filter }
	onTrials(t, map[string]object{
		"by default":                   {},
		"from a start_date":            {"start_date": "2026-02-05"},
		"from_start":                   {"start_date": "2026-02-05", "sync": "from_start"},
		"with no end prompt":           {"start_date": "2026-02-05", "end_prompt": nil},
		"never read whole":             {"full_refresh_every": "never"},
		"the same, with no end prompt": {"full_refresh_every": "never", "end_prompt": nil},
	}, func(s *trial, settings object) {
		s.fill(50, oneDay)
		s.set(settings)
		s.loads()
		s.touch(1)
		s.loads() // so that increments are trusted
		before := s.held()
		s.prompts(swap)
		s.later(time.Hour)
		s.put("new", 1, s.tenant.Now())
		s.later(oneDay)
		s.stillHolds(before, s.run().fails(fault.Prompt, "From ends the range"))
		s.prompts(swap)
		s.later(3 * time.Hour)
		if s.run().succeeds(); s.held()["new"] == "" {
			s.t.Error("the row from while the prompts were swapped is lost")
		}
	})
}

func TestAPromptInTheURLPassesIfTheSchemaListsNone(t *testing.T) {
	onTrial(t, func(_ *testing.T, s *trial) {
		s.fill(5, oneDay)
		s.edit(func(r *sim.Report) { r.Prompts = nil })
		s.set(object{"start_prompt": nil, "end_prompt": nil, "report_url": s.tenant.ReportURL("Hours") + "?Active=1"})
		s.loads()
	})
}

func TestAPromptWithNoFilterEarnsAWarning(t *testing.T) {
	onTrial(t, func(_ *testing.T, s *trial) {
		s.fill(50, oneDay)
		s.edit(func(r *sim.Report) { r.RemoveFilter("From") })
		first := s.loads()
		s.later(2 * time.Hour)
		if second := s.loads(); !first.warned() {
			second.warns()
		}
	})
}

func TestAControlStopsAFirstLoadThatLacksRows(t *testing.T) {
	onTrials(t, map[string]object{"by default": {}, "from a start_date": {"start_date": "2020-01-01"}}, func(s *trial, settings object) {
		s.fill(500, oneDay)
		s.set(settings)
		s.control()
		s.tenant.Edit("Hours_Control", func(r *sim.Report) { r.Prompts = nil })
		s.edit(func(r *sim.Report) {
			r.Trim = map[string]sim.Trim{sim.TrimmedUsername: {Rows: func(r sim.Record) bool { return r.Index >= 10 }}}
		})
		s.config["username"], s.config["password"] = sim.TrimmedUsername, sim.TrimmedPassword
		s.report["control"].(object)["credentials"] = object{"username": sim.Username, "password": sim.Password}
		s.stops(fault.Failed).fails(fault.Control)
	})
}

func TestAControlStopsTwinsThatWouldMergeIntoOne(t *testing.T) {
	onTrials(t, map[string]object{"incremental": {}, "full": {"sync": "full"}}, func(s *trial, settings object) {
		s.put("line", 100, s.tenant.Now().Add(-oneDay))
		s.edit(func(r *sim.Report) { r.Rows = append(r.Rows, r.Rows...) })
		s.set(settings)
		s.control()
		s.stops(fault.Failed)
	})
}

func TestTheEndOfTimeArrivesWithItsOwnOffset(t *testing.T) {
	onTrials(t, map[string]string{
		"the last second": "9999-12-31T23:59:59.000-08:00", "the last evening": "9999-12-31T16:00:00.000-08:00",
	}, func(s *trial, value string) {
		s.edit(func(r *sim.Report) { r.Rows = []sim.Row{{"ID": "open", "Hours": 1, "Updated": value}} })
		s.set(object{"start_prompt": nil, "end_prompt": nil})
		if got := s.loads().of("RECORD", "hours")[0].record.Get("Updated").Str; !rfc3339(got).Equal(rfc3339(value)) {
			s.t.Errorf("got %s, want %s", got, value)
		}
	})
}
