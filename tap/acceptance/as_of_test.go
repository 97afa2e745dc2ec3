package acceptance

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"tap-workday-raas/protocol"
	"tap-workday-raas/tap"
	"tap-workday-raas/tap/fault"
	sim "tap-workday-raas/tap/workdaytest"
)

var resyncStaff = tap.Job{Resync: []string{"staff"}}

func between(t *testing.T, from, to string) (job tap.Job) {
	if job.From.UnmarshalText([]byte(from)) != nil || job.To.UnmarshalText([]byte(to)) != nil {
		t.Fatalf("%q to %q is no range", from, to)
	}
	return job
}

func TestAHistoryLoadsEachPeriodOnceItHasEnded(t *testing.T) {
	withStaff(t, func(_ *testing.T, s *staff) {
		s.config["concurrency"] = 3
		s.tenant.Set(func(settings *sim.Settings) { settings.Delay = 30 * time.Millisecond })
		s.failOn("2025-03-31", sim.Delay(100*time.Millisecond)) // so that later dates are read first
		s.same("the dates sent", s.run().succeeds().datesSent(), monthEnds(staffMonths)[1:])
		s.holds(monthEnds(staffMonths))
		s.same("the key", s.keys["staff"], []string{"ID", "_as_of"})
		s.same("requests at once", s.tenant.Stats().PeakInFlight, 3)
		s.same("the bookmark", s.bookmark("staff"), "2026-02-28T23:59:59.999-08:00")

		s.on("2026-03-31")
		s.run().succeeds().sendsNothing("staff")
		s.same("requests on the month's last day", s.asked(), []string(nil))

		s.on("2026-04-01")
		s.run().succeeds()
		s.same("requests on the day after", s.asked(), []string{"2026-03-31-07:00"})
		s.holds(monthEnds(staffMonths + 1))
	})
}

func TestAHistoryThatIsKilledGoesOnAfterItsLastDate(t *testing.T) {
	withStaff(t, func(t *testing.T, s *staff) {
		messages := s.extract(t.Context(), nil).succeeds().messages
		for _, lines := range []int{1, 100, len(messages) / 2, len(messages) - 130} {
			s.warehouse = newWarehouse()
			s.extract(t.Context(), nil) // tells an Airbyte warehouse its keys
			s.load(messages[:lines], false)
			reached := s.bookmark("staff")
			for _, date := range s.run().succeeds().datesSent() {
				if date < reached {
					t.Errorf("killed at line %d with the bookmark %s, it sent %s again", lines, reached, date)
				}
			}
			if s.holds(monthEnds(staffMonths)); lines > 100 && reached == "" {
				t.Errorf("there was no bookmark by line %d", lines)
			}
			s.same("the guard's baseline", gjson.GetBytes(s.state["staff"], "[rows,date_rows,first_load]").Raw, "[1560,120,false]")
		}
	})
}

func TestAFailedDateKeepsTheDatesBeforeIt(t *testing.T) {
	withStaff(t, func(_ *testing.T, s *staff) {
		s.failOn("2025-06-30", sim.Cut(900, sim.CleanClose))
		s.run().fails(fault.Cut, "the date 2025-06-30")
		s.holds(monthEnds(5))

		// The refusal waits for the later dates, or one that it cancels could arrive during the next run.
		var later sync.WaitGroup
		later.Add(staffMonths - 7)
		s.tenant.OnRequest(func(r sim.Request) sim.Fault {
			if asked := r.Prompts["As_Of"]; strings.HasPrefix(asked, "2025-07-31") {
				later.Wait()
				return sim.Status(406)
			} else if asked > "2025-08" {
				later.Done()
			}
			return nil
		})
		s.run().fails(fault.TooLarge, "add a partition")
		s.failOn("", nil)
		s.run().succeeds()
		s.same("requests", len(s.asked()), staffMonths-6)
		s.holds(monthEnds(staffMonths))
	})
}

func TestAWholeReadBringsCorrectionsToThePast(t *testing.T) {
	withStaff(t, func(_ *testing.T, s *staff) {
		s.run().succeeds()
		before := s.rows()
		s.correctPay(7, 9999)
		s.on("2026-03-30")
		s.run().succeeds()
		s.same("the table before 30 days", s.rows(), before)

		// A whole read that fails removes nothing, and the month that has ended is still sent.
		s.on("2026-04-10")
		s.failOn("2025-06-30", sim.Passing500())
		s.same("the dates sent", s.run().fails(fault.Server).datesSent(), []string{"2026-03-31"})
		s.same("the table", s.rows(), slices.Concat(before, s.truth([]string{"2026-03-31"})))

		s.failOn("", nil)
		if !s.airbyte { // whose incremental streams cannot remove a row
			s.rescindHire(8)
		}
		s.run().succeeds().says("full_refresh_every is due")
		s.holds(monthEnds(staffMonths + 1))
		s.run().succeeds()
		s.same("requests after it", s.asked(), []string(nil))
	})
}

func TestARollingStartKeepsAHistorysFirstDate(t *testing.T) {
	withStaff(t, func(_ *testing.T, s *staff) {
		s.report["start_date"] = "-90d"
		s.run().succeeds()
		s.on("2026-06-10")
		s.run().succeeds().says("full_refresh_every is due")
		s.holds(monthEnds(staffMonths + 3)[11:])
	})
}

func TestARollingStartRemovesNoDateUnlessAsked(t *testing.T) {
	withStaff(t, func(_ *testing.T, s *staff) {
		s.report["start_date"] = "-90d"
		s.run().succeeds()
		s.on("2026-06-10")
		delete(s.state, "staff") // so that the first load starts after the table's first dates
		s.run().succeeds()
		s.on("2026-07-20")
		s.run().succeeds().says("full_refresh_every is due")
		s.holds(monthEnds(staffMonths + 4)[11:])

		s.report["full_refresh_every"] = "30d"
		s.on("2026-08-25")
		if s.run().succeeds(); !s.airbyte {
			s.holds(monthEnds(staffMonths + 5)[14:])
		}
	})
}

func TestAHistoryCanBeAFullRefresh(t *testing.T) {
	withStaff(t, func(_ *testing.T, s *staff) {
		s.discover()
		entry := s.entry("staff")
		entry["sync_mode"], entry["destination_sync_mode"], entry["replication_method"] = "full_refresh", "overwrite", "FULL_TABLE"
		s.run().succeeds()
		s.rescindHire(8)
		s.run().succeeds()
		s.holds(monthEnds(staffMonths))
	})
}

func TestLookbackAndBackfillReadSomeDatesAgain(t *testing.T) {
	withStaff(t, func(t *testing.T, s *staff) {
		s.run().succeeds()
		stored := string(s.state["staff"])
		s.correctPay(7, 9999)
		s.same("a backfill", s.run(between(t, "2025-04-30", "2025-07-15")).succeeds().datesSent(), monthEnds(6)[3:])
		s.same("a backfill past today", s.run(between(t, "2026-02-01", "2027-01-01")).succeeds().datesSent(), []string{"2026-02-28"})
		s.run(between(t, "2025-04-02", "2025-04-20")).succeeds().sendsNothing("staff").says("no month has ended in the range")
		s.run(between(t, "2024-04-02", "2025-04-20")).fails(fault.Usage, "before start_date")
		s.same("the state", string(s.state["staff"]), stored)

		s.report["lookback"] = "45d"
		s.same("a lookback", s.run().succeeds().datesSent(), []string{"2026-01-31", "2026-02-28"})
		s.same("the state", string(s.state["staff"]), stored)
		s.same("corrected rows", strings.Count(strings.Join(s.rows(), "\n"), "|9999"), 5)

		// A lookback must not empty a column of dates that are loaded.
		s.trim(sim.Trim{Blank: []string{"Pay"}})
		s.run().fails(fault.Shrunk, "Pay").sendsNothing("staff")
	})
}

func TestTheGuardOfAHistory(t *testing.T) {
	t.Parallel()
	t.Run("a past divestiture raises no alarm", func(t *testing.T) {
		withStaff(t, func(_ *testing.T, s *staff) {
			s.leave(110, "2025-09-15")
			s.run().succeeds()
			s.on("2026-04-01")
			s.run().succeeds()
			s.on("2026-05-15")
			s.run().succeeds().says("full_refresh_every is due")
			s.holds(monthEnds(staffMonths + 2))
		})
	})
	for name, today := range map[string]string{"in an increment": "2026-04-01", "in a whole read": "2026-04-20"} {
		t.Run("a new period is compared with the one before, "+name, func(t *testing.T) {
			withStaff(t, func(_ *testing.T, s *staff) {
				s.run().succeeds()
				s.leave(70, "2026-03-15")
				s.on(today)
				for range 2 {
					s.run().fails(fault.Shrunk, "as of 2026-03-31", "has 50 rows, but had 120 on the date before").sendsNothing("staff")
				}
				s.report["resync_id"] = "sold a division"
				s.run().succeeds()
				s.on("2026-05-01")
				s.run().succeeds()
				s.holds(monthEnds(staffMonths + 2))
			})
		})
	}
	for name, lost := range map[string]sim.Trim{
		"rows":     {Rows: func(r sim.Record) bool { return r.Text("ID") > staffID(20) }},
		"a column": {Blank: []string{"Pay"}},
	} {
		t.Run("a permission that hides "+name+" stops a new period and a whole read", func(t *testing.T) {
			withStaff(t, func(_ *testing.T, s *staff) {
				s.run().succeeds()
				s.trim(lost)
				s.run(resyncStaff).fails(fault.Shrunk, "as of 2026-02-28", "when it was last read").sendsNothing("staff")
				s.on("2026-04-01")
				s.run().fails(fault.Shrunk, "on the date before").sendsNothing("staff")
				s.trim(sim.Trim{})
				s.run().succeeds()
				s.holds(monthEnds(staffMonths + 1))
			})
		})
	}
	t.Run("a whole read's total is compared with the table's", func(t *testing.T) {
		withStaff(t, func(_ *testing.T, s *staff) {
			s.run().succeeds()
			s.tenant.OnRequest(func(r sim.Request) sim.Fault {
				if r.Kind == sim.Data && r.Prompts["As_Of"] < "2026" {
					return sim.Reply(200, "application/json", `{"Report_Entry":[]}`)
				}
				return nil
			})
			s.on("2026-04-20")
			s.run().fails(fault.Shrunk, "has 360 rows, but had 1560 in the last snapshot").sendsNothing("staff")
		})
	})
	t.Run("a permission that is lost during a whole read wipes no date", func(t *testing.T) {
		withStaff(t, func(_ *testing.T, s *staff) {
			s.run().succeeds()
			before := s.rows()
			s.config["concurrency"], s.report["full_refresh_every"] = 1, "1d"
			s.tenant.OnRequest(func(r sim.Request) sim.Fault {
				if strings.HasPrefix(r.Prompts["As_Of"], "2026-01-31") {
					s.trim(sim.Trim{Rows: func(sim.Record) bool { return true }})
				}
				return nil
			})
			s.on("2026-03-20")
			s.run().fails(fault.Shrunk, "as of 2026-02-28", "no rows, but had 120").sendsNothing("staff")
			s.same("the table", s.rows(), before)
		})
	})
	t.Run("resyncs accept the losses of two new periods in turn", func(t *testing.T) {
		withStaff(t, func(_ *testing.T, s *staff) {
			s.run().succeeds()
			s.edit(func(r *sim.Report) {
				for i := range staffSize {
					r.Timeline.Enter(sim.Change{Effective: noonOn("2026-03-15"), Cells: sim.Row{"ID": staffID(i), "Pay": nil}})
					r.Timeline.Enter(sim.Change{Effective: noonOn("2026-04-15"), Cells: sim.Row{"ID": staffID(i), "Team": nil}})
				}
			})
			s.on("2026-05-01")
			s.run().fails(fault.Shrunk, "as of 2026-03-31", "Pay")
			s.run(resyncStaff).fails(fault.Shrunk, "as of 2026-04-30", "Team")
			s.run(resyncStaff).succeeds()
			s.holds(monthEnds(staffMonths + 2))
		})
	})
	t.Run("a first load needs some rows, and min_rows on its newest date", func(t *testing.T) {
		withStaff(t, func(_ *testing.T, s *staff) {
			s.trim(sim.Trim{Rows: func(sim.Record) bool { return true }})
			s.run().fails(fault.Shrunk, "no rows")
			s.trim(sim.Trim{})
			s.report["min_rows"] = staffSize + 1
			s.run().fails(fault.Shrunk, "as of 2026-02-28", "fewer than min_rows")
			s.same("the bookmark", s.bookmark("staff"), "")
			s.report["min_rows"] = staffSize
			s.run().succeeds()
			s.holds(monthEnds(staffMonths))
		})
	})
}

func TestAnAsOfPromptThatDoesNothingStopsAFirstLoad(t *testing.T) {
	t.Parallel()
	stamp := func(s *staff) {
		s.edit(func(r *sim.Report) {
			r.Columns = append(r.Columns, sim.Column{Name: "Run_At", Type: sim.DateTime, ExecutionTime: true})
		})
	}
	for name, prepare := range map[string]func(*staff){
		"with identical rows":                 func(*staff) {},
		"though a cell differs in every run":  stamp,
		"though the history has one date yet": func(s *staff) { s.report["start_date"] = "2026-02-01" },
		"though a row is edited meanwhile": func(s *staff) {
			s.config["concurrency"] = 1
			s.tenant.OnRequest(func(r sim.Request) sim.Fault {
				if strings.HasPrefix(r.Prompts["As_Of"], "2026-02-28") {
					s.correctPay(7, 9999)
				}
				return nil
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			withStaff(t, func(t *testing.T, s *staff) {
				s.edit(func(r *sim.Report) { r.RemoveFilter("As_Of") })
				prepare(s)
				s.run().fails(fault.Prompt, "the same rows as of", "As_Of seems to do nothing", "resync_id").sendsNothing("staff")
				s.report["resync_id"] = "nothing has changed"
				if len(s.run().succeeds().says("seems to do nothing").datesSent()) == 0 {
					t.Error("the resync sent no row")
				}
			})
		})
	}
	t.Run("one changed cell shows that it works", func(t *testing.T) {
		withStaff(t, func(_ *testing.T, s *staff) {
			stamp(s)
			s.report["start_date"] = "2026-02-21" // the last transfer is on the 21st
			s.report["history"] = "day"
			s.on("2027-03-01")
			s.config["end_date"] = "2027-02-21"
			s.edit(func(r *sim.Report) {
				r.Timeline.Enter(sim.Change{Effective: noonOn("2026-06-01"), Cells: sim.Row{"ID": staffID(119), "Pay": 1}})
			})
			s.failOn("2026-02-23", sim.Passing500()) // two dates are enough
			s.same("the dates sent", s.run().fails(fault.Server).datesSent(), []string{"2026-02-21", "2026-02-22"})
		})
	})
	t.Run("so does a change within a history of under a year", func(t *testing.T) {
		withStaff(t, func(_ *testing.T, s *staff) {
			s.edit(func(r *sim.Report) {
				r.Timeline.Enter(sim.Change{Effective: noonOn("2027-04-10"), Cells: sim.Row{"ID": staffID(119), "Pay": 1}})
			})
			s.report["start_date"] = "2027-03-01"
			s.on("2027-05-10")
			s.run().succeeds()
			s.holds([]string{"2027-03-31", "2027-04-30"})
		})
	})
	t.Run("a prompt that stops working cannot overwrite the past", func(t *testing.T) {
		withStaff(t, func(_ *testing.T, s *staff) {
			s.run().succeeds()
			s.edit(func(r *sim.Report) { r.RemoveFilter("As_Of") })
			s.on("2026-04-20")
			s.run().fails(fault.Prompt, "seems to do nothing").sendsNothing("staff")
			s.run(resyncStaff).succeeds()
			s.on("2026-06-20")
			s.run().succeeds()
		})
	})
	t.Run("a later whole read of a report that never changed warns, and removes no row", func(t *testing.T) {
		withStaff(t, func(_ *testing.T, s *staff) {
			s.edit(func(r *sim.Report) { r.RemoveFilter("As_Of") })
			s.run(resyncStaff).succeeds()
			s.on("2026-04-20")
			s.same("activations", len(s.run().succeeds().says("seems to do nothing").of("ACTIVATE_VERSION", "staff")), 0)
		})
	})
	t.Run("a tenant may refuse the distant date", func(t *testing.T) {
		withStaff(t, func(_ *testing.T, s *staff) {
			s.report["start_date"] = "2026-02-01"
			s.failOn("2025-02-28", sim.Refuse(400, "Validation error occurred. Invalid value for report parameter As_Of"))
			s.run().succeeds().says("a request that tests the prompt As_Of failed")
			s.holds(monthEnds(staffMonths)[13:])

			// Once its own dates differ, the history needs no other to remove rows.
			if !s.airbyte {
				s.rescindHire(9)
			}
			s.correctPay(10, 1)
			s.leave(1, "2026-03-15")
			s.on("2026-04-20")
			s.run().succeeds().says("full_refresh_every is due")
			s.holds(monthEnds(staffMonths + 1)[13:])
		})
	})
}

func TestChangingThePeriodAsksForAResync(t *testing.T) {
	withStaff(t, func(_ *testing.T, s *staff) {
		s.run().succeeds()
		s.report["history"] = "year"
		s.run().fails(fault.StateMismatch, `history is now "year"`, `made with "month"`, "--resync staff").sendsNothing("staff")
		s.same("the dates sent", s.run(resyncStaff).succeeds().datesSent(), []string{"2025-12-31"})
		if s.run().succeeds(); !s.airbyte {
			s.holds([]string{"2025-12-31"})
		}
	})
}

func TestATimePromptGetsTheLastMomentOfTheDayInTheConfigsZone(t *testing.T) {
	withStaff(t, func(_ *testing.T, s *staff) {
		tokyo, err := time.LoadLocation("Asia/Tokyo")
		s.must(err)
		midnight := time.Date(2024, time.March, 1, 0, 0, 0, 0, tokyo)
		s.edit(func(r *sim.Report) {
			r.Prompts[0].Type = sim.DateTime
			r.Timeline.Enter(sim.Change{Effective: midnight.Add(-time.Millisecond), Cells: sim.Row{"ID": "late"}})
			r.Timeline.Enter(sim.Change{Effective: midnight, Cells: sim.Row{"ID": "next"}})
		})
		s.config["timezone"], s.config["end_date"], s.report["start_date"] = "Asia/Tokyo", "2024-03-31", "2024-02-01"
		s.run().succeeds()
		s.same("the prompts", slices.Compact(s.asked())[1:], []string{"2024-02-29T06:59:59.999-08:00", "2024-03-31T07:59:59.999-07:00"})
		s.same("the table", s.table("staff", "_as_of", "ID"), []string{"2024-02-29|late", "2024-03-31|late", "2024-03-31|next"})
	})
}

func TestAHistoryIsReadInPartitions(t *testing.T) {
	withStaff(t, func(_ *testing.T, s *staff) {
		s.report["partition"] = object{"prompt": "Team!WID", "values_from": object{"report_url": s.tenant.ReportURL("Teams"), "column": "Team"}}
		s.edit(func(r *sim.Report) { // a worker in two teams is in two answers on every date
			r.Prompts[1].Column = "Teams"
			for i, hire := range s.hires {
				r.Timeline.Correct(hire, time.Time{}, sim.Row{"Teams": []string{"team0", "team1", "team2"}[i%3 : min(i%3+2, 3)]})
			}
		})
		for _, job := range []tap.Job{{}, resyncStaff} {
			s.same("rows sent", len(s.run(job).succeeds().of("RECORD", "staff")), staffSize*(staffMonths-1))
			s.holds(monthEnds(staffMonths))
		}
		s.run().succeeds()
		s.same("requests of a routine run", len(s.tenant.Requests(sim.Data, "")), 0)
		s.on("2026-04-01")
		s.run().succeeds()
		s.same("requests for a new month", len(s.asked()), 3)
	})
}

func TestAValueThatLeavesThePartitionKeepsItsPast(t *testing.T) {
	for _, noticed := range []string{"2026-04-01", "2026-04-20"} { // by a new date, or by a whole read
		t.Run(noticed, func(t *testing.T) {
			t.Parallel()
			s := newStaff(newPipeline(t, false))
			s.report["partition"] = object{"prompt": "Team!WID", "values_from": object{"report_url": s.tenant.ReportURL("Teams"), "column": "Team"}}
			s.run().succeeds()
			past := s.table("staff", "_as_of", "ID")
			s.tenant.Edit("Teams", func(r *sim.Report) { r.Rows = r.Rows[:2] })
			s.on(noticed)
			s.run().succeeds()
			s.on("2026-06-20")
			s.run().succeeds().says("a value has left the partition's list")
			s.same("the past", s.table("staff", "_as_of", "ID")[:len(past)], past)
		})
	}
}

func TestTwoRowsOfOneDateCannotShareAKey(t *testing.T) {
	withStaff(t, func(_ *testing.T, s *staff) {
		s.report["key_properties"] = "Team"
		for _, job := range []tap.Job{{}, resyncStaff} {
			s.run(job).fails(fault.Key, "of the date 2025-02-28", "(Team, _as_of)")
			s.holds(nil)
		}
	})
}

func TestAControlCountsEachDateOfAHistory(t *testing.T) {
	withStaff(t, func(_ *testing.T, s *staff) {
		s.report["control"] = object{
			"report_url": s.tenant.ReportURL("Staff_Control"), "count_column": "Count", "sums": []object{{"column": "Pay", "control_column": "Total_Pay"}},
		}
		s.leave(5, "2025-09-15")
		s.failOn("2025-06-30", sim.Reply(200, "application/json", `{"Report_Entry":[{"ID":"E000","Count":"120","Total_Pay":"1"}]}`))
		s.run().fails(fault.Control, "as of 2025-06-30", "read 1 row, but the control report counts 120")
		s.holds(monthEnds(5))
		s.run(resyncStaff).fails(fault.Control, "as of 2025-06-30").sendsNothing("staff")

		s.failOn("", nil)
		s.run().succeeds()
		s.run(resyncStaff).succeeds()
		s.holds(monthEnds(staffMonths))

		s.tenant.Edit("Staff_Control", func(r *sim.Report) { r.Prompts = r.Prompts[1:] })
		s.run(resyncStaff).fails(fault.Prompt, "the control report lacks the prompt As_Of").sendsNothing("staff")
	})
}

func TestAHistoryFollowsTheRulesForColumns(t *testing.T) {
	withStaff(t, func(t *testing.T, s *staff) {
		s.config["hash_key"], s.config["column_names"], s.config["dates"] = "a long secret", "snake_case", "date_time"
		s.report["hash_columns"], s.report["include_columns"] = []string{"ID"}, []string{"Team"}
		r := s.run().succeeds().neverShows(staffID(7))
		s.same("the key", s.keys["staff"], []string{"id", "_as_of"})
		s.same("rows", len(s.tables["staff"]), staffSize*(staffMonths-1))
		s.same("workers", len(slices.Compact(s.table("staff", "id"))), staffSize)
		if row := r.of("RECORD", "staff")[0].record; row.Get("_as_of").Str != "2025-02-28T00:00:00Z" || row.Get("pay").Exists() {
			t.Errorf("got the row %s", row.Raw)
		}
		s.report["exclude_columns"] = []string{"_as_of"}
		s.run().fails(fault.Config, "part of a history's key")
	})
}

func TestAHistorySendsOnlyWhatChanged(t *testing.T) {
	withStaff(t, func(t *testing.T, s *staff) {
		s.addChangeStore()
		s.report["send"] = "changes"
		killed := s.extract(t.Context(), nil).succeeds().messages
		s.load(killed[:len(killed)/2], false)
		s.run().succeeds()
		s.holds(monthEnds(staffMonths))
		s.run().succeeds().sendsNothing("staff")

		s.on("2026-04-01")
		s.same("the dates of a new month", s.run().succeeds().datesSent(), []string{"2026-03-31"})
		s.report["full_refresh_every"] = "1d"
		s.on("2026-04-03")
		s.run().succeeds()
		s.on("2026-04-05")
		s.same("a whole read with no change", s.run().succeeds().says("is due").datesSent(), []string(nil))

		s.correctPay(7, 9999)
		s.rescindHire(8)
		s.on("2026-04-07")
		r := s.run().succeeds()
		var ids, dates []string
		for _, date := range monthEnds(staffMonths + 1)[1:] {
			ids, dates = append(ids, staffID(7), "-"+staffID(8)), append(dates, date, "-"+date)
		}
		s.same("the workers sent", r.feedOf("staff", "ID"), slices.Sorted(slices.Values(ids)))
		s.same("their dates", r.feedOf("staff", "_as_of"), slices.Sorted(slices.Values(dates)))
		s.holds(monthEnds(staffMonths + 1))

		s.report["history"] = "year"
		s.run(resyncStaff).succeeds()
		s.holds([]string{"2025-12-31"})
	})
}

func TestTheDateOfAHistoryCanBeRenamed(t *testing.T) {
	withStaff(t, func(_ *testing.T, s *staff) {
		s.report["rename_columns"] = object{"_as_of": "month_end"}
		s.run().succeeds()
		s.same("the key", s.keys["staff"], []string{"ID", "month_end"})
		s.same("the table", s.table("staff", "month_end", "ID", "Team", "Pay"), s.truth(monthEnds(staffMonths)))
	})
}

func TestAnAirbyteCatalogFromBeforeTheHistoryIsRefused(t *testing.T) {
	t.Parallel()
	s := newStaff(newPipeline(t, true))
	s.discover()
	s.entry("staff")["primary_key"] = [][]string{{"ID"}}
	s.run().fails(fault.Catalog, "lacks _as_of", "refresh the source schema").sendsNothing("staff")
}

func TestOneReportGivesItsCurrentRowsAndItsHistory(t *testing.T) {
	withStaff(t, func(_ *testing.T, s *staff) {
		s.reads(s.report, object{"report_url": s.report["report_url"], "report_name": "today", "key_properties": "ID", "end_prompt": "As_Of"})
		s.run().succeeds()
		s.holds(monthEnds(staffMonths))
		s.same("today's dates", slices.Compact(s.table("today", "_as_of")), []string{""})
		s.same("today's rows", len(s.tables["today"]), staffSize)
	})
}

func TestADryRunAndAPreviewOfAHistory(t *testing.T) {
	withStaff(t, func(t *testing.T, s *staff) {
		s.report["history"] = "quarter"
		outlines, err := s.tap(nil).DryRun(t.Context(), tap.Job{})
		s.must(err)
		url := s.tenant.ReportURL("Staff") + "?As_Of="
		s.same("the requests", outlines[0].Requests, []string{
			url + "2025-03-31-07%3A00&format=json", url + "2025-06-30-07%3A00&format=json",
			url + "2025-09-30-07%3A00&format=json", url + "2025-12-31-08%3A00&format=json",
		})
		s.same("requests made", s.asked(), []string(nil))

		s.discover()
		var job tap.Job
		var stdout bytes.Buffer
		sink := s.connect(protocol.NewWriter(t.Context(), &stdout), &job)
		s.must(s.tap(nil).Preview(t.Context(), job, 2, sink))
		s.must(sink.Close())
		shown := &result{t: t, messages: parse(t, stdout.String())}
		s.same("the rows shown", len(shown.of("RECORD", "staff")), 2)
		s.same("their date", shown.datesSent(), []string{"2025-12-31"})
		s.same("requests made", len(s.asked()), 1)
	})
}

func TestAHistoryWithTooFewOrTooManyDates(t *testing.T) {
	withStaff(t, func(_ *testing.T, s *staff) {
		s.report["history"], s.report["start_date"] = "day", "2012-01-01"
		s.run().fails(fault.Config, "more than 5000 dates", "a longer period")

		s.report["history"], s.report["start_date"] = "month", "2026-03-01"
		s.run().succeeds().sendsNothing("staff")
		s.run(resyncStaff).fails(fault.Config, "no month has ended").sendsNothing("staff")
		s.same("requests", s.asked(), []string(nil))
		s.on("2026-04-01")
		s.run().succeeds()
		s.holds([]string{"2026-03-31"})
	})
}
