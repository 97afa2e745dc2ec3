package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tap-workday-raas/tap"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/workdaytest"
)

const (
	timesheetStart = "2024-01-01T00:00:00.000-08:00"
	timesheetNoon  = "2026-03-02T12:00:00.000-08:00"
	noonBookmark   = "2026-03-02T12:00:00-08:00"
)

// onATimesheet runs a test in both protocols, with dateTime prompts.
func onATimesheet(t *testing.T, test func(t *testing.T, s *timesheet)) {
	t.Helper()
	inBothProtocols(t, func(t *testing.T, p *pipeline) { test(t, newTimesheet(p, workdaytest.DateTime)) })
}

func TestAnHourlyRunMakesOneDataRequest(t *testing.T) {
	onATimesheet(t, func(t *testing.T, s *timesheet) {
		s.fill(50, 10*oneDay)
		s.activates(s.sentOnce(s.sync()), false)
		s.bookmarked(noonBookmark)
		s.later(time.Hour)
		s.put("T6", 99, s.tenant.Now().Add(-30*time.Minute))
		s.sync().succeeds() // the first increment with rows is compared with a wide range
		s.later(time.Hour)
		s.put("T6", 99, s.tenant.Now().Add(-3*time.Hour))
		s.put("T7", 99, s.tenant.Now())
		next := s.sync().succeeds()
		s.askedFor("2026-03-02T12:00:00.000-08:00..2026-03-02T14:00:00.000-08:00")
		s.holds(s.source()...)
		if requests, rows := len(s.tenant.Requests(workdaytest.Data, "")), next.of("RECORD", "hours"); requests != 1 || len(rows) != 1 {
			t.Errorf("%d requests sent %d rows, want 1 and 1", requests, len(rows))
		} else if rows[0].record.Get("_extracted_at").Exists() != s.airbyte {
			t.Errorf("only Airbyte's rows have a cursor, got %s", rows[0].record.Raw)
		}
	})
}

func TestEachModeAsksForItsRange(t *testing.T) {
	t.Parallel()
	const oneOClock = "2026-03-02T13:00:00.000-08:00"
	pasted := func(query string) object {
		return object{"query": query, "start_prompt": nil, "end_prompt": nil, "start_date": nil}
	}
	for name, c := range map[string]struct {
		settings      object
		first, second string
		activates     bool
	}{
		"from_start":            {object{"sync": "from_start"}, timesheetStart + "..", timesheetStart + "..", true},
		"full":                  {object{"sync": "full", "start_date": nil}, "..", "..", true},
		"an end prompt alone":   {object{"start_prompt": nil, "start_date": nil}, ".." + timesheetNoon, ".." + oneOClock, true},
		"a start prompt alone":  {object{"end_prompt": nil}, timesheetStart + "..", "2026-03-02T11:00:00.000-08:00..", false},
		"names in another case": {object{"start_prompt": "from", "end_prompt": "TO", "lookback": "0"}, timesheetStart + "..", "2026-03-02T11:59:59.000-08:00.." + oneOClock, false},
		"a date in braces":      {pasted("?From={2024-01-01}&To={end}"), timesheetStart + "..", "2026-03-02T11:00:00.000-08:00.." + oneOClock, false},
		"start in braces":       {pasted("?From={start}&To={end}"), "..", "2026-03-02T11:00:00.000-08:00.." + oneOClock, true},
		"a fixed date and end":  {pasted("?From=2024-01-01&To={end}"), timesheetStart + "..", timesheetStart + "..", true},
		"one placeholder":       {pasted("?To={x}"), ".." + timesheetNoon, ".." + oneOClock, true},
	} {
		t.Run(name, func(t *testing.T) {
			onATimesheet(t, func(_ *testing.T, s *timesheet) {
				query, _ := c.settings["query"].(string)
				s.set(c.settings)
				s.set(object{"window": "none", "query": nil, "report_url": s.tenant.ReportURL("Hours") + query})
				s.fill(5, oneDay)
				s.activates(s.sentOnce(s.sync()), c.activates)
				s.askedFor(c.first)
				s.later(time.Hour)
				s.sync().succeeds()
				s.askedFor(c.second)
			})
		})
	}
}

func TestACatalogsFullRefreshWithNoStartDateLeavesBothPromptsBlank(t *testing.T) {
	onATimesheet(t, func(_ *testing.T, s *timesheet) {
		s.set(object{"start_date": nil})
		s.fill(5, 400*oneDay)
		s.discover()
		s.entry("hours")["sync_mode"], s.entry("hours")["replication_method"] = "full_refresh", "FULL_TABLE"
		s.activates(s.sentOnce(s.sync()), true)
		s.askedFor("..")
	})
}

func TestADayThatIsNotOverIsReadAgain(t *testing.T) {
	inBothProtocols(t, func(_ *testing.T, p *pipeline) {
		s := newTimesheet(p, workdaytest.Date)
		s.set(object{"start_date": "2026-02-27", "lookback": "0", "full_refresh_every": "never"})
		s.tenant.SetClock(rfc3339("2026-03-02T03:00:00Z"))
		s.sync().succeeds()
		s.askedFor("2026-02-27-08:00..")
		s.put("late", 1, rfc3339("2026-03-01T23:59:59-08:00"))
		s.later(oneDay)
		s.sentOnce(s.sync())
		s.askedFor("2026-02-28-08:00..2026-03-03-08:00")
	})
}

func TestARowFromTheFutureNeverMovesTheBookmark(t *testing.T) {
	onATimesheet(t, func(_ *testing.T, s *timesheet) {
		s.set(object{"end_prompt": nil})
		s.put("future", 1, rfc3339("2099-01-01T00:00:00Z"))
		s.sentOnce(s.sync())
		s.bookmarked(noonBookmark)
		s.set(object{"end_prompt": "To"})
		s.activates(s.sentOnce(s.sync()), true)
		s.bookmarked(noonBookmark)
	})
}

func TestNowIsTheEarlierOfTheTwoClocks(t *testing.T) {
	t.Parallel()
	for ahead, want := range map[time.Duration]string{3 * time.Hour: noonBookmark, -3 * time.Hour: "2026-03-02T09:00:00-08:00"} {
		s := newTimesheet(newPipeline(t, false), workdaytest.DateTime)
		s.now = func() time.Time { return s.tenant.Now().Add(ahead) }
		s.sync().succeeds()
		s.bookmarked(want)
	}
}

func TestPromptsOfMixedTypesEachGetTheirOwn(t *testing.T) {
	t.Parallel()
	for dated, want := range []string{"2026-03-01-08:00.." + timesheetNoon, "2026-03-01T00:00:00.000-08:00..2026-03-03-08:00"} {
		s := newTimesheet(newPipeline(t, false), workdaytest.DateTime)
		s.edit(func(r *workdaytest.Report) { r.Prompts[dated].Type = workdaytest.Date })
		s.tenant.Set(func(s *workdaytest.Settings) { s.RejectPromptMismatch = true })
		s.fill(1500, 12*time.Hour)
		s.sentOnce(s.sync())
		s.sync().succeeds() // the first increment is tested
		s.later(0)
		s.sync().succeeds()
		s.askedFor(want)
	}
}

func TestAPromptThatTheReportLacksIsRefusedBeforeItRuns(t *testing.T) {
	t.Parallel()
	for want, settings := range map[string]object{
		"no prompt Since; its prompts are From, To, Team": {"start_prompt": "Since"},
		"no prompt Active":                 {"prompts": []object{{"name": "Active", "value": "1"}}},
		"no prompt Org":                    {"partition": object{"prompt": "Org!WID", "values": []string{"a"}}},
		"prompt Team does not take a date": {"end_prompt": "Team"},
	} {
		s := newTimesheet(newPipeline(t, false), workdaytest.DateTime)
		s.set(settings)
		s.sync().fails(fault.Prompt, want).sendsNothing("hours")
		s.askedFor()
	}
}

func TestAnUnknownPromptInTheURLIsRefused(t *testing.T) {
	t.Parallel()
	s := newTimesheet(newPipeline(t, false), workdaytest.DateTime)
	s.set(object{"report_url": s.tenant.ReportURL("Hours") + "?Taem!WID=a"})
	s.sync().fails(fault.Prompt, "report_url", "no prompt Taem").sendsNothing("hours")
}

func TestWithoutTheFullSchemaDatesGoWithATime(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		start   string
		tenant  func(*workdaytest.Settings)
		failure *fault.Code
		says    string
	}{
		"which a date prompt may accept": {"From", func(*workdaytest.Settings) {}, nil, "cannot be read"},
		"or reject":                      {"From", func(s *workdaytest.Settings) { s.RejectPromptMismatch = true }, fault.Prompt, "cannot be read"},
		"a wrong name that is ignored":   {"Since", func(*workdaytest.Settings) {}, nil, "ignores its prompt Since"},
		"a wrong name that is rejected":  {"Since", func(s *workdaytest.Settings) { s.RejectUnknownPrompts = true }, fault.Prompt, "cannot be read"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newTimesheet(newPipeline(t, false), workdaytest.Date)
			s.set(object{"start_prompt": c.start})
			s.tenant.Set(c.tenant)
			s.tenant.Inject(workdaytest.FullSchema, "", workdaytest.NotAuthorized())
			s.fill(700, oneDay)
			if r := s.sync().says(c.says); c.failure != nil {
				r.fails(c.failure).sendsNothing("hours")
			} else {
				s.sentOnce(r)
			}
		})
	}
}

func TestPromptsOfUnknownTypeLookBackADay(t *testing.T) {
	t.Parallel()
	s := newTimesheet(newPipeline(t, false), workdaytest.DateTime)
	s.sync().succeeds()
	s.later(time.Hour)
	s.put("dated today", 1, rfc3339("2026-03-02T00:00:00-08:00"))
	s.tenant.Inject(workdaytest.FullSchema, "", workdaytest.NotAuthorized())
	s.sentOnce(s.sync())
}

func TestAnEmptyPartitionValueHidesNoMissingFilter(t *testing.T) {
	t.Parallel()
	s := newTimesheet(newPipeline(t, false), workdaytest.DateTime)
	s.set(object{"partition": object{"prompt": "Team!WID", "values": []string{"a", "b"}}})
	s.put("1", 1, s.tenant.Now(), "b")
	s.edit(func(r *workdaytest.Report) { r.RemoveFilter("From") })
	s.sentOnce(s.sync()).says("ignores its prompt From")
}

func TestSwappedPromptsAreRefused(t *testing.T) {
	onATimesheet(t, func(_ *testing.T, s *timesheet) {
		s.fill(20, 30*oneDay)
		s.set(object{"start_prompt": "To", "end_prompt": "From"})
		s.sync().fails(fault.Prompt, "To ends the range and From starts it", "swap start_prompt").sendsNothing("hours")
	})
}

func TestRequiredPromptsWorkWithOrWithoutAStartDate(t *testing.T) {
	onATimesheet(t, func(_ *testing.T, s *timesheet) {
		s.edit(func(r *workdaytest.Report) { r.Prompts[0].Required, r.Prompts[1].Required = true, true })
		s.fill(20, 30*oneDay)
		s.set(object{"start_date": nil})
		s.sentOnce(s.sync())
		clear(s.state)
		s.set(object{"start_date": "2024-01-01"})
		s.sentOnce(s.sync())
		for _, window := range []string{"auto", "none"} {
			s.set(object{"window": window})
			s.activates(s.sentOnce(s.sync(tap.Job{Resync: []string{"hours"}})), true)
		}
	})
}

func TestAMissingFilterIsNamedAndTheReportIsReadOnce(t *testing.T) {
	t.Parallel()
	for prompt, operator := range map[string]string{"From": "greater than or equal to", "To": "less than or equal to"} {
		for _, window := range []any{nil, "auto"} {
			t.Run(fmt.Sprint(prompt, window), func(t *testing.T) {
				onATimesheet(t, func(t *testing.T, s *timesheet) {
					s.set(object{"window": window})
					s.fill(20, 30*oneDay)
					s.edit(func(r *workdaytest.Report) { r.RemoveFilter(prompt) })
					r := s.sentOnce(s.sync()).says("ignores its prompt "+prompt, operator)
					s.askedFor(timesheetStart + "..")
					if n := strings.Count(r.log(), "ignores its prompt"); n != 1 {
						t.Errorf("%d prompts are blamed, want one", n)
					}
					s.later(time.Hour)
					s.put("T9", -1, s.tenant.Now())
					s.sync().succeeds()
					s.holds(s.source()...)
				})
			})
		}
	}
}

func TestIncrementsNeedARealKey(t *testing.T) {
	t.Parallel()
	for _, key := range []any{nil, []string{"_row_hash"}} {
		s := newTimesheet(newPipeline(t, false), workdaytest.DateTime)
		s.set(object{"key_properties": key})
		s.sync().fails(fault.KeyNeeded, "key_properties").sendsNothing("hours")
		s.askedFor()
	}
}

func TestAirbytesCatalogCanGiveTheKey(t *testing.T) {
	t.Parallel()
	s := newTimesheet(newPipeline(t, true), workdaytest.DateTime)
	s.set(object{"key_properties": nil})
	s.fill(5, oneDay)
	s.discover()
	s.entry("hours")["destination_sync_mode"], s.entry("hours")["primary_key"] = "append_dedup", [][]string{{"ID"}}
	s.sentOnce(s.sync())
}

func TestAPlainAppendNeedsNoKeyAndKeepsTwins(t *testing.T) {
	t.Parallel()
	s := newTimesheet(newPipeline(t, true), workdaytest.Date)
	s.set(object{"key_properties": nil, "start_date": "2026-02-01", "window": "2d"})
	s.fill(20, oneDay)
	s.fill(20, oneDay)
	s.sentOnce(s.sync())
}

func TestADryRunListsTheRequestsAndMakesNone(t *testing.T) {
	t.Parallel()
	s := newTimesheet(newPipeline(t, false), workdaytest.Date)
	s.set(object{"start_date": "2026-02-28", "window": "1d", "partition": object{"prompt": "Team!WID", "values": []string{"a"}}})
	outlines, err := s.tap(nil).DryRun(t.Context(), tap.Job{})
	s.must(err)
	url := s.tenant.ReportURL("Hours")
	if want := []string{
		url + "?From=2026-02-28-08%3A00&To=2026-03-01-08%3A00&Team%21WID=a&format=json",
		url + "?From=2026-02-28-08%3A00&To=2026-03-02-08%3A00&Team%21WID=a&format=json",
		url + "?From=2026-03-01-08%3A00&Team%21WID=a&format=json",
	}; !slices.Equal(outlines[0].Requests, want) || len(s.tenant.Requests(workdaytest.Data, "")) > 0 {
		t.Errorf("got %q, want %q and no request", outlines[0].Requests, want)
	}
}
