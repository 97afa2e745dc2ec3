package acceptance

import (
	"encoding/json"
	"maps"
	"sync/atomic"
	"testing"
	"time"

	"tap-workday-raas/tap"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/workdaytest"
)

func TestControlHaltsASilentTrim(t *testing.T) {
	withPayroll(t, 1000, func(t *testing.T, p *payroll) {
		p.controlled()
		p.sends(1000).passedChecks("control_count", "control_sums", "key")
		p.hide(0, 60)
		r := p.halts(fault.Control, "read 940 rows", "counts 1000", "60 missing", "at 2026-02-24T20:00:00Z", "Activate Pending")
		r.fails(fault.Control, "in run "+r.events[0].RunID)
		if held := len(p.tables["pay"]); held != 1000 || fault.ExitCode(r.err) != 1 {
			t.Errorf("the table has %d rows and the exit code is %d, want 1000 and 1", held, fault.ExitCode(r.err))
		}
	})
}

func TestControlNamesOnlyTheColumnOfAWrongSum(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string]object{
		"sent": {}, "excluded": {"exclude_columns": []string{"Pay"}}, "hashed": {"hash_columns": []string{"Pay"}},
	} {
		t.Run(name, func(t *testing.T) {
			withPayroll(t, 1, func(_ *testing.T, p *payroll) {
				p.controlled()
				p.config["hash_key"] = "Jefe"
				maps.Copy(p.report, settings)
				p.sends(1).passedChecks("control_count", "control_sums", "key")
				p.trim(workdaytest.Trim{Blank: []string{"Pay"}})
				p.halts(fault.Control, "the sum of Pay differs").neverShows("7303.2")
			})
		})
	}
}

func TestControlAllowsItsTolerance(t *testing.T) {
	withPayroll(t, 20, func(_ *testing.T, p *payroll) {
		p.controlled()["tolerance"] = 2
		p.hide(0, 2)
		p.sends(18).passedChecks("control_count", "key").says("sums were not compared")
		p.hide(0, 3)
		p.halts(fault.Control, "3 missing")
	})
}

func TestControlCountsItsOwnRowsWithoutACountColumn(t *testing.T) {
	withPayroll(t, 20, func(_ *testing.T, p *payroll) {
		p.report["control"] = object{"report_url": p.tenant.ReportURL("Pay"), "sums": []object{{"column": "pay", "control_column": "pay"}}}
		p.sends(20).passedChecks("control_count", "control_sums", "key")
		p.hide(0, 1)
		p.halts(fault.Control, "read 19 rows", "counts 20")
	})
}

func TestControlAddsUpItsGroups(t *testing.T) {
	withPayroll(t, 20, func(_ *testing.T, p *payroll) {
		p.controlled()
		p.tenant.Edit("Pay_Control", func(r *workdaytest.Report) { r.Total.By = "Dept" })
		p.sends(20).passedChecks("control_count", "control_sums", "key")
	})
}

func TestControlIsQuietOnAChangeInMidRun(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		request int32 // of the three: control, report, control
		change  func(*payroll)
		rows    int
	}{
		"a hire before the extract": {2, func(p *payroll) { p.hire(99) }, 21},
		"a hire after it":           {3, func(p *payroll) { p.hire(99) }, 20},
		"a leaver":                  {2, func(p *payroll) { p.edit(func(r *workdaytest.Report) { r.Delete("ID", "E1") }) }, 19},
		"a raise":                   {3, func(p *payroll) { p.edit(func(r *workdaytest.Report) { r.Rows[0]["Pay"] = "9000" }) }, 20},
	} {
		t.Run(name, func(t *testing.T) {
			withPayroll(t, 20, func(_ *testing.T, p *payroll) {
				p.controlled()
				var requests atomic.Int32
				p.tenant.OnRequest(func(r workdaytest.Request) workdaytest.Fault {
					if r.Kind == workdaytest.Data && requests.Add(1) == test.request {
						test.change(p)
					}
					return nil
				})
				p.sends(test.rows).passedChecks("control_count", "key")
			})
		})
	}
}

func TestControlAgreesWhereRequestsOverlap(t *testing.T) {
	t.Parallel()
	partition := object{"prompt": "Org!WID", "values": []string{"org0", "org1"}}
	for name, settings := range map[string]object{
		"windows":                  {},
		"a snapshot in windows":    {"sync": "from_start"},
		"a full report in windows": {"sync": "full", "start_date": nil},
		"partitions":               {"window": "none", "partition": partition},
		"windows of partitions":    {"partition": partition},
		"a snapshot of both":       {"sync": "from_start", "partition": partition},
	} {
		for prompts, promptType := range map[string]workdaytest.Type{"times": workdaytest.DateTime, "dates": workdaytest.Date} {
			t.Run(name+" by "+prompts, func(t *testing.T) {
				withPayroll(t, 40, func(t *testing.T, p *payroll) {
					p.incremental("10d")
					p.controlled()
					delete(p.report, "full_refresh_every") // which only an incremental report takes
					maps.Copy(p.report, settings)
					for _, report := range []string{"Pay", "Pay_Control"} {
						p.tenant.Edit(report, func(r *workdaytest.Report) { r.Prompts[0].Type, r.Prompts[1].Type = promptType, promptType })
					}
					p.edit(func(r *workdaytest.Report) {
						for _, row := range r.Rows[:20] {
							row["Org"] = []string{"org0", "org1"}
						}
					})
					r := p.sends(40).passedChecks("control_count", "control_sums", "key")
					if expected := *r.payTally().Expected; expected != 40 {
						t.Errorf("the summary expects %d rows, want 40", expected)
					}
				})
			})
		}
	}
}

func TestControlCatchesAPartitionValueThatIsLeftOut(t *testing.T) {
	withPayroll(t, 20, func(_ *testing.T, p *payroll) {
		p.controlled()
		p.report["partition"] = object{"prompt": "Org!WID", "values": []string{"org0"}}
		p.halts(fault.Control, "10 missing")
	})
}

func TestControlCountsARowThatTheCatchUpSupersedesOnce(t *testing.T) {
	withPayroll(t, 20, func(t *testing.T, p *payroll) {
		p.incremental("10d")
		p.report["sync"], p.report["full_refresh_every"] = "from_start", nil
		p.controlled()
		p.tenant.OnRequest(func(r workdaytest.Request) workdaytest.Fault {
			if r.Report == "Pay" && r.Prompts["From"] != "" && r.Prompts["To"] == "" {
				p.edit(func(r *workdaytest.Report) { r.Rows[15]["Updated"] = payday.Add(time.Minute) })
			}
			return nil
		})
		p.sends(20).passedChecks("control_count", "control_sums", "key")
		if got := p.tables["pay"][`"E15"`].record.Get("Updated").Time(); !got.Equal(payday.Add(time.Minute)) {
			t.Errorf("E15 was updated at %s, want the later row", got)
		}
	})
}

func TestControlHoldsTheBookmarkBeforeATrimmedWindow(t *testing.T) {
	withPayroll(t, 20, func(t *testing.T, p *payroll) {
		p.incremental("5d")
		p.controlled()
		p.hide(7, 8)
		hidden := payRow(7)["Updated"].(time.Time)
		r := p.sync().fails(fault.Control, "1 missing) from 2026-02-")
		bookmark, err := time.Parse(time.RFC3339, p.bookmark("pay"))
		if err != nil || !bookmark.Before(hidden) {
			t.Errorf("the bookmark is %s, want one before %s", p.bookmark("pay"), hidden)
		}
		for _, m := range r.of("RECORD", "pay") {
			if m.record.Get("Updated").Time().After(bookmark) {
				t.Errorf("sent %s, which is past the bookmark", m.record.Raw)
			}
		}
		p.hide(0, 0)
		if p.sync().succeeds(); len(p.tables["pay"]) != 20 {
			t.Errorf("the table has %d rows once access is back, want 20", len(p.tables["pay"]))
		}
	})
}

func TestControlChecksRoutineRuns(t *testing.T) {
	withPayroll(t, 20, func(_ *testing.T, p *payroll) {
		p.incremental("none")
		p.controlled()
		p.sends(20)
		p.nextDay()
		p.sends(0).passedChecks("control_count", "control_sums", "key")
		p.nextDay()
		p.hire(20)
		p.hire(21)
		p.hide(21, 22)
		p.halts(fault.Control, "read 1 row,", "counts 2")
	})
}

func TestControlWithoutThePromptsChecksOnlySnapshots(t *testing.T) {
	withPayroll(t, 20, func(_ *testing.T, p *payroll) {
		p.incremental("10d")
		p.controlled()
		p.tenant.Edit("Pay_Control", func(r *workdaytest.Report) { r.Prompts = nil })
		p.tenant.Set(func(s *workdaytest.Settings) { s.RejectUnknownPrompts = true })
		p.sends(20).passedChecks("control_count", "control_sums", "key")
		p.sends(0).passedChecks("key").says("only snapshots are checked")
		p.sync(tap.Job{Resync: []string{"pay"}}).succeeds().passedChecks("control_count", "control_sums", "guard", "key")
		p.hide(3, 4)
		p.sync(tap.Job{Resync: []string{"pay"}}).fails(fault.Control, "1 missing").sendsNothing("pay")
	})
}

func TestControlThatCannotBeReadHaltsTheReport(t *testing.T) {
	t.Parallel()
	fail := func(kind workdaytest.Kind, faults ...workdaytest.Fault) func(*payroll, object) {
		return func(p *payroll, _ object) { p.tenant.Inject(kind, "Pay_Control", faults...) }
	}
	for name, test := range map[string]struct {
		spoil func(p *payroll, control object)
		code  *fault.Code
	}{
		"it is gone":                   {func(p *payroll, _ object) { p.tenant.Remove("Pay_Control") }, fault.NotFound},
		"its prompts cannot be listed": {fail(workdaytest.FullSchema, workdaytest.NotAuthorized()), fault.Access},
		"the first reading fails":      {fail(workdaytest.Data, workdaytest.NotAuthorized()), fault.Access},
		"the second reading fails":     {fail(workdaytest.Data, nil, workdaytest.NotAuthorized()), fault.Access},
		"it lacks the count's column":  {func(_ *payroll, control object) { control["count_column"] = "Cont" }, fault.Config},
		"the count is not whole":       {func(_ *payroll, control object) { control["count_column"] = "Total_Pay" }, fault.Config},
		"its own account is refused": {func(_ *payroll, control object) {
			control["credentials"] = object{"username": workdaytest.TrimmedUsername, "password": "wrong"}
		}, fault.Access},
		"its prompt takes another type": {func(p *payroll, _ object) {
			p.tenant.Edit("Pay_Control", func(r *workdaytest.Report) { r.Prompts[1].Type = workdaytest.Date })
		}, fault.Prompt},
	} {
		t.Run(name, func(t *testing.T) {
			withPayroll(t, 3, func(_ *testing.T, p *payroll) {
				p.incremental("none")
				test.spoil(p, p.controlled())
				p.halts(test.code, "control report")
			})
		})
	}
}

func TestControlOfAKeylessAppendCountsTwinsAndEdges(t *testing.T) {
	withPayroll(t, 20, func(t *testing.T, p *payroll) {
		p.incremental("1d")
		p.report["start_date"] = "2026-02-20"
		p.controlled()
		delete(p.report, "key_properties")
		p.edit(func(r *workdaytest.Report) { r.Rows = append(r.Rows, r.Rows...) })
		if !p.airbyte {
			p.halts(fault.KeyNeeded)
		} else if expected := *p.sends(10).passedChecks("control_count", "control_sums").payTally().Expected; expected != 10 {
			t.Errorf("the summary expects %d rows, want 10", expected)
		}
	})
}

func TestControlChecksABackfill(t *testing.T) {
	withPayroll(t, 20, func(_ *testing.T, p *payroll) {
		p.incremental("none")
		p.controlled()
		p.hide(2, 3)
		var job tap.Job
		p.must(json.Unmarshal([]byte(`"2026-02-20"`), &job.From))
		p.sync(job).fails(fault.Control, "read 4 rows", "counts 5").sendsNothing("pay")
	})
}
