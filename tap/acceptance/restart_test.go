package acceptance

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"tap-workday-raas/tap"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/workdaytest"
)

func TestFullRefreshEveryLetsDeletesThrough(t *testing.T) {
	t.Parallel()
	s := newTimesheet(newPipeline(t, false), workdaytest.DateTime)
	s.set(object{"full_refresh_every": "1d"})
	s.fill(3, 100*oneDay)
	// Each run takes half an hour, which must not put the next snapshot off.
	s.tenant.OnRequest(func(r workdaytest.Request) workdaytest.Fault {
		if r.Kind == workdaytest.FullSchema {
			s.later(30 * time.Minute)
		}
		return nil
	})
	s.sync().succeeds()
	s.remove("T2")
	s.activates(s.sync().succeeds(), false)
	s.holds("T1|1", "T2|2", "T3|3")
	for range 2 {
		s.later(23 * time.Hour)
		s.activates(s.sentOnce(s.sync()).says("full_refresh_every is due"), true)
		s.activates(s.sync().succeeds(), false)
	}
}

func TestAFailedSnapshotStillSendsWhatChangedAndStaysDue(t *testing.T) {
	onATimesheet(t, func(_ *testing.T, s *timesheet) {
		s.set(object{"full_refresh_every": "1d"})
		s.fill(3, 100*oneDay)
		s.sync().succeeds()
		s.later(oneDay)
		s.put("T1", 9, s.tenant.Now().Add(-5*time.Hour))
		s.tenant.Inject(workdaytest.Data, "", workdaytest.ErrorAsData())
		s.activates(s.sync().fails(fault.Response).says("only what has changed"), false)
		s.holds(s.source()...)
		s.bookmarked("2026-03-03T12:00:00-08:00")
		s.activates(s.sentOnce(s.sync()), true)
	})
}

func TestWhatStartsAReportAgainDoesSoOnce(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*timesheet) tap.Job{
		"--resync":              func(*timesheet) tap.Job { return tap.Job{Resync: []string{"HOURS"}} },
		"resync_id":             func(s *timesheet) (_ tap.Job) { s.report["resync_id"] = "june"; return },
		"a top-level resync_id": func(s *timesheet) (_ tap.Job) { s.config["resync_id"] = "june"; return },
		"an earlier start_date": func(s *timesheet) (_ tap.Job) { s.report["start_date"] = "2020-01-01"; return },
		"a start_date of 1900 in Kolkata": func(s *timesheet) (_ tap.Job) {
			s.report["start_date"], s.config["timezone"] = "1900-01-01", "Asia/Kolkata"
			return
		},
		"a fixed prompt": func(s *timesheet) (_ tap.Job) {
			s.report["prompts"] = []object{{"name": "Team!WID", "value": "a"}}
			return
		},
	} {
		t.Run(name, func(t *testing.T) {
			onATimesheet(t, func(_ *testing.T, s *timesheet) {
				s.put("old", 1, rfc3339("2025-01-01T00:00:00Z"), "a")
				s.sync().succeeds()
				s.activates(s.sentOnce(s.sync(change(s))).says("reading the whole report"), true)
				s.later(time.Hour)
				s.sync().succeeds()
				if asked := s.asked(); len(asked) != 1 {
					s.t.Errorf("the next run asked for %q", asked)
				}
			})
		})
	}
}

func TestPromptsThatChangeBackAfterAFailedSnapshotMissNothing(t *testing.T) {
	onATimesheet(t, func(_ *testing.T, s *timesheet) {
		team := func(id string) { s.set(object{"prompts": []object{{"name": "Team!WID", "value": id}}}) }
		team("a")
		s.sync().succeeds()
		s.later(oneDay / 2)
		s.put("1", 1, s.tenant.Now().Add(-5*time.Hour), "a")
		team("b")
		s.tenant.Inject(workdaytest.Data, "", workdaytest.ErrorAsData())
		s.sync().fails(fault.Response).says("only what has changed")
		team("a")
		s.sentOnce(s.sync())
	})
}

func TestABackfillLeavesTheStateAlone(t *testing.T) {
	onATimesheet(t, func(t *testing.T, s *timesheet) {
		s.sync().succeeds()
		before := string(s.state["hours"])
		s.put("inside", 1, rfc3339("2025-03-31T23:59:59-07:00"))
		s.put("outside", 1, rfc3339("2025-04-01T00:00:00-07:00"))
		s.later(time.Hour)
		s.activates(s.sync(tap.Job{From: s.moment("2025-01-01"), To: s.moment("2025-03-31"), Select: []string{"hours", "Hours"}}).succeeds(), false)
		s.holds("inside|1")
		s.sync(tap.Job{From: s.moment("2023-12-31")}).fails(fault.Usage, "before start_date")
		if after := string(s.state["hours"]); after != before {
			t.Errorf("the state went from\n%s to\n%s", before, after)
		}
	})
}

func TestSelectKeepsTheOtherReportsState(t *testing.T) {
	onATimesheet(t, func(t *testing.T, s *timesheet) {
		other := maps.Clone(s.report)
		other["report_name"] = "other"
		s.reads(s.report, other, object{"report_name": "plain", "report_url": s.report["report_url"], "min_rows": 0})
		s.sync().succeeds()
		s.later(time.Hour)
		s.sync(tap.Job{Select: []string{"other"}}).succeeds().sendsNothing("hours")
		s.bookmarked(noonBookmark)
		if got := s.bookmark("other"); got != "2026-03-02T13:00:00-08:00" {
			t.Errorf("the selected report's bookmark is %s", got)
		}
		s.sync(tap.Job{Select: []string{"ours"}}).fails(fault.Usage, "hours, other, plain")
		s.sync(tap.Job{Select: []string{"other"}, Resync: []string{"hours"}}).fails(fault.Usage, "leaves out")
		s.sync(tap.Job{Select: []string{"other", "plain"}, From: s.moment("-1d")}).fails(fault.Usage, "start_prompt")
	})
}

func TestAStateThatDoesNotFitIsRefusedUntilAResync(t *testing.T) {
	t.Parallel()
	edit := func(old, replacement string) func(*timesheet) {
		return func(s *timesheet) { s.stores(strings.Replace(string(s.state["hours"]), old, replacement, 1)) }
	}
	for name, c := range map[string]struct {
		spoil func(*timesheet)
		code  *fault.Code
		says  string
	}{
		"another tenant":    {edit("/acme", "/acme_preview"), fault.StateMismatch, "empty the table"},
		"another host":      {edit("127.0.0.1", "wd.example.com"), fault.StateMismatch, "empty the table"},
		"another key":       {edit(`"key":["ID"]`, `"key":["Hours"]`), fault.StateMismatch, "drop the table"},
		"a newer format":    {edit(`"format":2`, `"format":3`), fault.State, "upgrade"},
		"a bad bookmark":    {edit(noonBookmark, "noon"), fault.State, "bookmark"},
		"a null bookmark":   {edit(`"`+noonBookmark+`"`, "null"), fault.State, "bookmark"},
		"a future bookmark": {edit(noonBookmark, "2099-01-01T00:00:00Z"), fault.State, "in the future"},
		"no format":         {edit(`"format":2,`, ""), fault.State, "format"},
	} {
		t.Run(name, func(t *testing.T) {
			onATimesheet(t, func(_ *testing.T, s *timesheet) {
				s.set(object{"start_date": "2026-02-27"})
				s.fill(3, oneDay)
				s.sync().succeeds()
				c.spoil(s)
				for range 2 {
					s.sync().fails(c.code, c.says, "resync_id").sendsNothing("hours")
				}
				s.set(object{"resync_id": "again"})
				s.sentOnce(s.sync())
				s.sync().succeeds()
			})
		})
	}
}

// Users hold states like this one. Every later release must go on from it with one request.
func TestAStoredFormat1StateResumes(t *testing.T) {
	onATimesheet(t, func(_ *testing.T, s *timesheet) {
		s.set(object{"prompts": []object{{"name": "Team!WID", "value": "a"}}, "full_refresh_every": "7d"})
		s.stores(`{"format":1,"version":1772000000000,"origin":"` + strings.TrimPrefix(s.tenant.URL, "http://") + `/acme","key":["ID"],` +
			`"resync_id":["",""],"bookmark":"2026-03-02T09:00:00-08:00","first_load":false,"start":"2024-01-01T00:00:00-08:00",` +
			`"prompts":"868d753f34da0842","partitions":[],"snapshot_at":"2026-02-25T06:13:20Z","snapshot_due":"","rows":3,` +
			`"filled":[{"column":"ID","rows":3}],"columns":["ID:text","Hours:decimal","Updated:datetime"],"guarded":false,` +
			`"hashing":"","files":[],"superseded":[]}`)
		s.activates(s.sync().succeeds(), false)
		s.askedFor("2026-03-02T08:00:00.000-08:00.." + timesheetNoon)
	})
}

func TestThePythonTapsStateStartsAFirstLoadAboveItsVersion(t *testing.T) {
	t.Parallel()
	s := newTimesheet(newPipeline(t, false), workdaytest.DateTime)
	s.fill(3, 100*oneDay)
	s.stores(`{"version":4102444800000}`)
	s.sentOnce(s.sync())
	r := s.sentOnce(s.sync(tap.Job{Resync: []string{"hours"}}))
	if version := r.of("ACTIVATE_VERSION", "hours")[0].line.Get("version").Int(); version <= 4102444800000 {
		t.Errorf("version %d would leave the Python tap's rows in place", version)
	}
}

func TestMeltanosMergeOverAnOldStateGivesTheNewOne(t *testing.T) {
	t.Parallel()
	s := newTimesheet(newPipeline(t, false), workdaytest.DateTime)
	s.put("1", 1, s.tenant.Now(), "a")
	s.set(object{"partition": object{"prompt": "Team!WID", "values": []string{"a", "b"}}, "resync_id": "june"})
	s.sync().succeeds()
	merged := gjson.ParseBytes(s.state["hours"]).Value().(object)

	clear(s.state) // as --full-refresh does
	s.set(object{"partition": nil, "resync_id": nil, "sync": "full", "start_date": nil})
	s.sync().succeeds()
	fresh := gjson.ParseBytes(s.state["hours"]).Value().(object)
	for key, value := range fresh {
		if _, nested := value.(object); nested {
			t.Errorf("%s is an object, whose old keys a merge would keep", key)
		}
		merged[key] = value
	}
	got, _ := json.Marshal(merged)
	if want, _ := json.Marshal(fresh); string(got) != string(want) {
		t.Errorf("the merge gives\n%s, want\n%s", got, want)
	}
}
