package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tap-workday-raas/tap"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/workdaytest"
)

// failAbove answers with a fault when a range is longer than the limit.
func (s *timesheet) failAbove(limit time.Duration, with workdaytest.Fault) {
	s.tenant.OnRequest(func(r workdaytest.Request) workdaytest.Fault {
		if from, to := r.Prompts["From"], r.Prompts["To"]; from != "" && to != "" && rfc3339(to).Sub(rfc3339(from)) > limit {
			return with
		}
		return nil
	})
}

func TestWhatIsTooLargeIsHalvedWithNoGap(t *testing.T) {
	t.Parallel()
	for name, limit := range map[string]func(*timesheet){
		"406": func(s *timesheet) { s.tenant.Set(func(s *workdaytest.Settings) { s.MaxRange = 8 * oneDay }) },
		"a body cut again and again": func(s *timesheet) {
			s.tenant.Set(func(s *workdaytest.Settings) { s.MaxRange, s.TooLarge = 8*oneDay, workdaytest.TooLargeCut })
		},
		"a timeout": func(s *timesheet) {
			s.config["request_timeout"] = "500ms"
			s.failAbove(8*oneDay, workdaytest.Hang())
		},
	} {
		t.Run(name, func(t *testing.T) {
			onATimesheet(t, func(_ *testing.T, s *timesheet) {
				s.set(object{"start_date": "2026-03-02", "full_refresh_every": "never"})
				s.sync().succeeds()
				s.later(30 * oneDay)
				s.fill(120, 6*time.Hour)
				limit(s)
				s.sentOnce(s.sync()).says("read in windows")
				s.bookmarked("2026-04-01T13:00:00-07:00")
			})
		})
	}
}

func TestAFullReportThatIsTooLargeKeepsItsOutermostBoundsBlank(t *testing.T) {
	onATimesheet(t, func(_ *testing.T, s *timesheet) {
		s.set(object{"sync": "full", "start_date": nil})
		s.fill(100, 200*oneDay)
		s.put("always", 1, rfc3339("1900-01-01T00:00:00Z"))
		s.put("future", 1, rfc3339("2099-01-01T00:00:00Z"))
		s.tenant.Set(func(s *workdaytest.Settings) { s.MaxBytes = 1500 })
		s.activates(s.sentOnce(s.sync()), false) // with no state, the table may hold undated rows
		s.activates(s.sentOnce(s.sync()), true)
	})
}

func TestTheCatchUpWindowIsHalvedToo(t *testing.T) {
	onATimesheet(t, func(_ *testing.T, s *timesheet) {
		s.set(object{"sync": "full", "start_date": nil})
		s.fill(100, -9*oneDay)
		s.tenant.Set(func(s *workdaytest.Settings) { s.MaxBytes = 1500 })
		s.activates(s.sentOnce(s.sync()), false) // with no state, the table may hold undated rows
		s.activates(s.sentOnce(s.sync()), true)
	})
}

func TestWindowsDoNotRemoveUndatedRowsInSilence(t *testing.T) {
	t.Parallel()
	s := newTimesheet(newPipeline(t, false), workdaytest.DateTime)
	s.set(object{"sync": "full", "start_date": nil})
	s.fill(50, 9*oneDay)
	s.edit(func(r *workdaytest.Report) { r.Put("ID", workdaytest.Row{"ID": "undated", "Hours": 1}) })
	s.sentOnce(s.sync())
	s.tenant.Set(func(s *workdaytest.Settings) { s.MaxBytes = 1500 })
	s.activates(s.sync().succeeds().says("date field is empty", "no row is removed"), false)
	s.holds(s.source()...)
	s.remove("undated")
	s.activates(s.sentOnce(s.sync(tap.Job{Resync: []string{"hours"}})), true)
	s.activates(s.sentOnce(s.sync()), true)
}

func TestTheSmallestWindowExplainsWhatToDo(t *testing.T) {
	t.Parallel()
	for _, prompts := range []workdaytest.Type{workdaytest.Date, workdaytest.DateTime} {
		s := newTimesheet(newPipeline(t, false), prompts)
		crowded := rfc3339("2025-06-10T10:00:30-07:00")
		for i := range 30 {
			s.put(fmt.Sprint(i), i, crowded)
		}
		s.tenant.Set(func(s *workdaytest.Settings) { s.MaxBytes = 1000 })
		window := map[workdaytest.Type]string{
			workdaytest.Date:     "2025-06-09T00:00:00-07:00 to 2025-06-10T00:00:00-07:00",
			workdaytest.DateTime: "2025-06-10T10:00:00-07:00 to 2025-06-10T10:01:00-07:00",
		}[prompts]
		s.sync().fails(fault.TooLarge, window, "cannot be cut further", "partition")
		s.holds()
		s.bookmarked(window[:25])
	}
}

func TestThreeTimeoutsInARowMeanTryLater(t *testing.T) {
	t.Parallel()
	s := newTimesheet(newPipeline(t, false), workdaytest.DateTime)
	s.config["request_timeout"], s.config["concurrency"] = "400ms", 1
	s.set(object{"window": "auto"})
	s.failAbove(oneDay, workdaytest.Hang())
	s.sync().fails(fault.Timeout, "three times in a row").sendsNothing("hours")
	if asked := s.asked(); len(asked) != 3 {
		t.Errorf("asked for %q, want three ranges", asked)
	}
}

func TestAnAnswerBreaksARowOfTimeouts(t *testing.T) {
	t.Parallel()
	s := newTimesheet(newPipeline(t, false), workdaytest.DateTime)
	s.config["request_timeout"], s.config["concurrency"] = "400ms", 1
	s.set(object{"window": "auto"})
	hang := workdaytest.Hang()
	s.tenant.Inject(workdaytest.Data, "", nil, nil, nil, hang, nil, hang, nil, hang) // the first three test the filters
	s.fill(100, 7*oneDay)
	s.sentOnce(s.sync())
}

func TestRowsAroundAnEdgeArriveOnce(t *testing.T) {
	t.Parallel()
	for prompts, window := range map[workdaytest.Type]string{workdaytest.Date: "1d", workdaytest.DateTime: "90m"} {
		t.Run(window, func(t *testing.T) {
			inBothProtocols(t, func(_ *testing.T, p *pipeline) {
				s := newTimesheet(p, prompts)
				s.set(object{"start_date": "2025-11-01", "window": window})
				s.tenant.SetClock(rfc3339("2025-11-04T00:00:00-08:00"))
				for i, updated := range []string{
					"01T00:00:00-07:00", "01T23:59:59.5-07:00", "02T00:00:00-07:00", "02T01:30:00-07:00", "02T01:30:00-08:00",
					"02T23:59:59.999-08:00", "03T00:00:00-08:00", "04T00:00:00-08:00",
				} {
					s.put(fmt.Sprint(i), i, rfc3339("2025-11-"+updated))
				}
				s.sentOnce(s.sync())
			})
		})
	}
}

func TestEmptyDecadesCostFewRequests(t *testing.T) {
	t.Parallel()
	for _, start := range []any{nil, "1900-01-01", "1500-01-01"} {
		s := newTimesheet(newPipeline(t, false), workdaytest.DateTime)
		s.set(object{"start_date": start, "window": "auto"})
		s.fill(100, 3*oneDay)
		s.sentOnce(s.sync())
		// So few rows have every edge tested.
		if n := len(s.asked()); n > 2*30 {
			t.Errorf("from %v took %d requests, want at most 30 windows and their edges", start, n)
		}
	}
}

func TestWindowsOverlapWithinConcurrency(t *testing.T) {
	s := newTimesheet(newPipeline(t, false), workdaytest.DateTime)
	s.config["concurrency"] = 4
	s.set(object{"window": "auto"})
	// No window is answered until four are waiting.
	var arrivals sync.Mutex
	waiting, full := 0, make(chan struct{})
	s.tenant.OnRequest(func(r workdaytest.Request) workdaytest.Fault {
		if strings.HasPrefix(r.Prompts["From"], "202") {
			arrivals.Lock()
			if waiting++; waiting == 4 {
				close(full)
			}
			arrivals.Unlock()
			<-full
		}
		return nil
	})
	s.tenant.Set(func(s *workdaytest.Settings) { s.ContentLength = true })
	s.sync().succeeds()
	if peak := s.tenant.Stats().PeakInFlight; peak != 4 {
		t.Errorf("%d requests ran at once, want 4", peak)
	}
}

// failFrom refuses the windows that start in a year or later.
func (s *timesheet) failFrom(year string) {
	s.tenant.OnRequest(func(r workdaytest.Request) workdaytest.Fault {
		if from := r.Prompts["From"]; from >= year && from < "2099" {
			return workdaytest.ErrorAsData()
		}
		return nil
	})
}

func TestAFirstLoadResumesWhereItStopped(t *testing.T) {
	onATimesheet(t, func(t *testing.T, s *timesheet) {
		s.fill(100, 7*oneDay)
		s.set(object{"window": "auto"})
		s.failFrom("2025")
		s.sync().fails(fault.Response)
		reached := rfc3339(s.bookmark("hours"))
		s.tenant.OnRequest(nil)
		s.later(time.Hour)
		s.sync().succeeds()
		s.holds(s.source()...)
		if from := rfc3339(slices.Min(s.asked())[:len(timesheetNoon)]); reached.Year() != 2025 || reached.Sub(from) != time.Hour {
			t.Errorf("stopped at %s and went on from %s", reached, from)
		}
	})
}

func TestASnapshotInWindowsIsAllOrNothing(t *testing.T) {
	onATimesheet(t, func(_ *testing.T, s *timesheet) {
		s.set(object{"sync": "from_start", "window": "auto"})
		s.fill(100, 7*oneDay)
		s.failFrom("2026-03-02")
		s.sync().fails(fault.Response).sendsNothing("hours")
	})
}

func TestTheCatchUpWindowHoldsWhatChangedDuringASnapshot(t *testing.T) {
	onATimesheet(t, func(_ *testing.T, s *timesheet) {
		s.set(object{"sync": "from_start", "window": "auto"})
		s.config["concurrency"] = 1
		s.fill(100, 7*oneDay)
		var once sync.Once
		s.tenant.OnRequest(func(r workdaytest.Request) workdaytest.Fault {
			if strings.HasPrefix(r.Prompts["From"], "2025") {
				once.Do(func() {
					s.put("T100", -1, s.tenant.Now().Add(time.Minute)) // already read
					s.put("T1", -1, s.tenant.Now().Add(time.Minute))   // yet to be read
				})
			}
			return nil
		})
		s.sentOnce(s.sync())
	})
}

func TestAColumnOfALaterWindowWidensTheSchemaFirst(t *testing.T) {
	t.Parallel()
	s := newTimesheet(newPipeline(t, false), workdaytest.DateTime)
	s.set(object{"window": "auto"})
	s.fill(100, 7*oneDay)
	s.edit(func(r *workdaytest.Report) {
		r.Columns, r.Rows[0]["Bonus"] = append(r.Columns, workdaytest.Column{Name: "Bonus", Unlisted: true}), "5"
	})
	r := s.sentOnce(s.sync())
	described := false
	for _, m := range r.messages {
		described = described || m.line.Get("schema.properties.Bonus").Exists()
		if m.kind == "RECORD" && m.record.Get("Bonus").Exists() != described {
			t.Errorf("the schema has Bonus: %t, before %s", described, m.record.Raw)
		}
	}
	if schemas := len(r.of("SCHEMA", "hours")); schemas != 2 || !described {
		t.Errorf("got %d schemas, want a wider second", schemas)
	}
	s.activates(s.sync().succeeds(), false)
}

func TestAReportThatSumsOverItsRangeIsReadInOneRequest(t *testing.T) {
	t.Parallel()
	for _, start := range []string{"2024-01-01", "2026-02-20"} {
		t.Run(start, func(t *testing.T) {
			onATimesheet(t, func(_ *testing.T, s *timesheet) {
				s.set(object{"start_date": start, "window": "auto"})
				s.edit(func(r *workdaytest.Report) {
					r.Total = &workdaytest.Total{By: "ID", Sums: []string{"Hours"}}
					for i, at := 0, rfc3339(start+"T12:00:00Z"); at.Before(rfc3339(noonBookmark)); i, at = i+1, at.Add(oneDay) {
						r.Rows = append(r.Rows, workdaytest.Row{"ID": "all", "Hours": i, "Updated": at})
					}
				})
				for _, mode := range []string{"incremental", "from_start"} {
					s.set(object{"sync": mode})
					s.discover()
					clear(s.state)
					s.sync().succeeds().says("in one request")
					if got, want := s.table("hours", "Count"), fmt.Sprint(len(s.source())); !slices.Equal(got, []string{want}) {
						s.t.Errorf("the count is %v, want %s", got, want)
					}
				}
			})
		})
	}
}

func TestOnlyARowThatHasLeftItsWindowIsReplacedByALaterOne(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"incremental", "from_start"} {
		t.Run(mode, func(t *testing.T) {
			s := newTimesheet(newPipeline(t, false), workdaytest.Date)
			s.config["concurrency"] = 1
			s.set(object{"sync": mode, "start_date": "2026-02-01", "window": "10d"})
			s.put("1", 1, rfc3339("2026-02-15T12:00:00Z"))
			s.tenant.OnRequest(func(r workdaytest.Request) workdaytest.Fault {
				if strings.HasPrefix(r.Prompts["To"], "2026-03-02") {
					s.put("1", 2, s.tenant.Now())
				}
				return nil
			})
			s.sync().succeeds()
			s.holds("1|2")

			clear(s.state)
			s.tenant.OnRequest(nil)
			s.edit(func(r *workdaytest.Report) {
				r.Total = &workdaytest.Total{By: "ID", Sums: []string{"Hours"}}
				r.Rows = append(r.Rows, workdaytest.Row{"ID": "1", "Hours": 5, "Updated": rfc3339("2026-02-15T12:00:00Z")})
			})
			s.sync().succeeds().says("in one request")
			if got := s.table("hours", "Total_Hours"); !slices.Equal(got, []string{"7"}) {
				t.Errorf("the total is %v, want 7", got)
			}
		})
	}
}

func TestARowThatTwoPartitionsShareIsSentOnce(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string]object{"alone": {"start_prompt": nil, "end_prompt": nil, "start_date": nil}, "with windows": {"window": "auto"}} {
		t.Run(name, func(t *testing.T) {
			onATimesheet(t, func(_ *testing.T, s *timesheet) {
				s.set(settings)
				s.set(object{"partition": object{"prompt": "Team!WID", "values": []string{"a", "b"}}})
				for i, teams := range [][]string{{"a"}, {"b"}, {"a", "b"}} {
					s.put(fmt.Sprint(i), i, s.tenant.Now().AddDate(0, -9*i, 0), teams...)
				}
				s.sentOnce(s.sync())
			})
		})
	}
}

func TestValuesFromFollowsAReorganisation(t *testing.T) {
	onATimesheet(t, func(_ *testing.T, s *timesheet) {
		teams := func(ids ...string) {
			list := workdaytest.Report{Name: "Teams", Columns: []workdaytest.Column{{Name: "WID"}, {Name: "Name"}}}
			for _, id := range ids {
				list.Rows = append(list.Rows, workdaytest.Row{"WID": id, "Name": "any"})
			}
			s.tenant.Add(list)
		}
		s.set(object{"partition": object{"prompt": "Team!WID", "values_from": object{"report_url": s.tenant.ReportURL("Teams"), "column": "WID"}}})
		old := rfc3339("2025-01-01T00:00:00Z")
		teams("a", "a", "")
		s.put("1", 1, old, "a")
		s.sentOnce(s.sync())

		teams("a", "b")
		s.put("2", 2, old, "b")
		s.sentOnce(s.sync()).says("the partition has a new value")

		teams("a")
		s.activates(s.sync().succeeds(), false)
		s.put("2", 3, old, "b")
		teams("a", "b")
		s.sentOnce(s.sync()).says("the partition has a new value")

		teams("a", "b!a")
		s.sync().fails(fault.Prompt, "values_from", `holds a "!"`).sendsNothing("hours")

		teams()
		s.sync(tap.Job{Resync: []string{"hours"}}).fails(fault.Access, "values_from").sendsNothing("hours")
	})
}
