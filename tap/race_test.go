package tap_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/state"
	"tap-workday-raas/tap/workday"
	wd "tap-workday-raas/tap/workdaytest"
)

const (
	day = 24 * time.Hour
	// One request for all the workers takes an hour.
	workers, rowsPerSecond = 18_000, 5
	startDate              = "2021-01-01"
)

// slowTenant is a report of five years' workers and the pipeline that reads it, on a simulated clock.
type slowTenant struct {
	*wd.Tenant
	t      *testing.T
	dial   workday.Dial
	report map[string]any
	state  state.File
}

// withSlowTenant leaves every setting at its default but start_date. A share of recent rows changed in the last year.
func withSlowTenant(t *testing.T, recent float64, test func(*testing.T, *slowTenant)) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2026, 3, 4, 18, 0, 0, 0, time.UTC)))
		report := wd.Report{
			Name:    "Workers",
			Columns: []wd.Column{{Name: "ID"}, {Name: "Updated", Type: wd.DateTime}},
			Prompts: wd.Range("From", "To", wd.DateTime, "Updated"),
		}
		for i := range workers {
			years := 5
			if float64(i%100) < recent*100 {
				years = 1
			}
			age := day + time.Duration(years*365)*day/workers*time.Duration(i)
			report.Rows = append(report.Rows, wd.Row{"ID": fmt.Sprint(i), "Updated": time.Now().Add(-age)})
		}
		s := &slowTenant{Tenant: wd.New(report), t: t}
		s.URL, s.dial = "http://127.0.0.1", wd.InMemory(t.Context(), s.Tenant)
		s.Set(func(s *wd.Settings) { s.Delay, s.RowsPerSecond = 5*time.Second, rowsPerSecond })
		s.report = map[string]any{
			"report_url": s.ReportURL("Workers"), "key_properties": "ID", "start_prompt": "From", "end_prompt": "To", "start_date": startDate,
		}
		test(t, s)
	})
}

// isWhole says whether a request is for everything from start_date on.
func isWhole(r wd.Request) bool {
	return strings.HasPrefix(r.Prompts["From"], startDate) && r.Prompts["To"] == ""
}

// run is what one sync sent, and what it asked.
type run struct {
	t           *testing.T
	began       time.Time
	took        time.Duration
	sent        map[string]int // how often, by key
	checkpoints []checkpoint
	requests    []wd.Request
	raced       bool
}

type checkpoint struct {
	state.Stream
	after time.Duration
	rows  int // the keys sent before it
}

func (*run) Begin(string) error           { return nil }
func (*run) Schema(catalog.Stream) error  { return nil }
func (*run) Activate(string, int64) error { return nil }
func (*run) End(string, error) error      { return nil }

func (r *run) Rows(_ string, _ int64, rows []byte) error {
	for row := range bytes.Lines(rows) {
		r.sent[strings.Clone(gjson.GetBytes(row, "ID").Str)]++
	}
	return nil
}

func (r *run) Checkpoint(_ string, reached state.Stream, _ bool) error {
	r.checkpoints = append(r.checkpoints, checkpoint{reached, time.Since(r.began), len(r.sent)})
	return nil
}

func (r *run) last() checkpoint { return r.checkpoints[len(r.checkpoints)-1] }

// sync runs the engine from the last state.
func (s *slowTenant) sync() *run {
	s.t.Helper()
	s.ResetLog()
	doc, _ := json.Marshal(map[string]any{"username": wd.Username, "password": wd.Password, "reports": []any{s.report}})
	cfg, err := config.Parse(doc)
	s.must(err)
	r := &run{t: s.t, began: time.Now(), sent: map[string]int{}}
	engine, err := tap.New(cfg, tap.Options{Dial: s.dial, Events: func(e event.Event) {
		r.raced = r.raced || strings.Contains(e.Message, "windows are read beside it")
	}})
	s.must(err)
	s.must(engine.Sync(s.t.Context(), tap.Job{State: s.state}, r))
	r.took, r.requests = time.Since(r.began), s.Requests(wd.Data, "")
	entry, err := json.Marshal(r.last().Stream)
	s.must(err)
	s.state = state.File{"workers": entry}
	s.t.Logf("%d rows in %s, with %d requests and %d checkpoints", len(r.sent), r.took, len(r.requests), len(r.checkpoints))
	return r
}

// timeOneRequest reads the report as one that has no date prompts, and leaves no state.
func (s *slowTenant) timeOneRequest() time.Duration {
	s.t.Helper()
	plain := *s
	plain.report = map[string]any{"report_url": s.report["report_url"]}
	r := plain.sync()
	if r.expectEachRowOnce(); len(r.requests) != 1 {
		s.t.Fatalf("%d requests", len(r.requests))
	}
	return r.took
}

func (s *slowTenant) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (r *run) expectEachRowOnce() {
	r.t.Helper()
	for i := range workers {
		if n := r.sent[fmt.Sprint(i)]; n != 1 {
			r.t.Fatalf("row %d was sent %d times", i, n)
		}
	}
}

// nextWholeRead syncs once a day until a run sends rows, which only a whole read of an unchanged report does.
func (s *slowTenant) nextWholeRead(last *run, wantDays int) *run {
	s.t.Helper()
	for days := 1; days <= wantDays; days++ {
		time.Sleep(time.Until(last.began.Add(time.Duration(days) * day)))
		if r := s.sync(); len(r.sent) > 0 {
			if r.expectEachRowOnce(); days < wantDays {
				s.t.Fatalf("read whole after %d days, want %d", days, wantDays)
			}
			return r
		}
	}
	s.t.Fatalf("not read whole within %d days", wantDays)
	return nil
}

// expectWeeklyWindows is the rule once one request has proved too much.
func (s *slowTenant) expectWeeklyWindows(last *run) {
	s.t.Helper()
	for range 2 {
		if last = s.nextWholeRead(last, 7); last.raced || slices.ContainsFunc(last.requests, isWhole) {
			s.t.Error("one request was tried again before the windows")
		}
	}
}

func TestWindowsBeatARequestOfAnHour(t *testing.T) {
	for name, test := range map[string]struct {
		recent float64
		faster time.Duration
	}{
		"rows spread evenly take a quarter of the time": {0, 4},
		"rows mostly of the last year take a third":     {0.75, 3},
	} {
		t.Run(name, func(t *testing.T) {
			withSlowTenant(t, test.recent, func(t *testing.T, s *slowTenant) {
				alone := s.timeOneRequest()
				r := s.sync()
				if r.expectEachRowOnce(); alone < time.Hour || !r.raced || r.took > alone/test.faster {
					t.Errorf("took %s, against %s for one request; raced: %v", r.took, alone, r.raced)
				}
			})
		})
	}
}

func TestWindowsThatWonAreCutAtOnceAndWeekly(t *testing.T) {
	withSlowTenant(t, 0, func(_ *testing.T, s *slowTenant) { s.expectWeeklyWindows(s.sync()) })
}

func TestOneRequestWinsTheRace(t *testing.T) {
	withSlowTenant(t, 0, func(t *testing.T, s *slowTenant) {
		// All windows but those that end in the first year answer at once, so most rows are read twice.
		s.Set(func(s *wd.Settings) { s.RowsPerSecond = 0 })
		s.OnRequest(func(r wd.Request) wd.Fault {
			switch {
			case isWhole(r):
				return wd.Delay(5 * time.Minute)
			case strings.HasPrefix(r.Prompts["To"], "2021"):
				return wd.Hang()
			}
			return nil
		})
		r := s.sync()
		if r.expectEachRowOnce(); !r.raced || r.took > 6*time.Minute || len(r.checkpoints) != 1 {
			t.Errorf("took %s, with %d checkpoints; raced: %v", r.took, len(r.checkpoints), r.raced)
		}
		if !slices.ContainsFunc(r.requests, func(r wd.Request) bool { return strings.HasPrefix(r.Prompts["From"], "2023") && r.Status == 200 }) {
			t.Error("no window had answered")
		}
		s.OnRequest(nil)
		if next := s.nextWholeRead(r, 1); !isWhole(next.requests[0]) {
			t.Errorf("the next whole read began with %s", next.requests[0].URL)
		}
	})
}

func TestWindowsStreamOnceTheOneRequestProvesTooLarge(t *testing.T) {
	withSlowTenant(t, 0, func(t *testing.T, s *slowTenant) {
		const failsAfter = 6 * time.Minute
		// The first windows answer long before that, and the last ones long after.
		s.Set(func(s *wd.Settings) { s.RowsPerSecond = 0 })
		s.OnRequest(func(r wd.Request) wd.Fault {
			switch from := r.Prompts["From"]; {
			case isWhole(r):
				time.Sleep(failsAfter)
				return wd.Status(406)
			case strings.HasPrefix(from, "2025"), strings.HasPrefix(from, "2026"):
				return wd.Delay(10 * time.Minute)
			}
			return nil
		})
		r := s.sync()
		if r.expectEachRowOnce(); !r.raced || r.last().FirstLoad {
			t.Errorf("raced: %v; the first load goes on: %v", r.raced, r.last().FirstLoad)
		}
		midway := slices.DeleteFunc(slices.Clone(r.checkpoints), func(c checkpoint) bool { return c.rows == 0 || c.rows == workers })
		if len(midway) < 2 {
			t.Fatalf("%d checkpoints between the first row and the last", len(midway))
		}
		if first := midway[0]; first.after < failsAfter || first.after > r.took-10*time.Minute || !first.FirstLoad || first.Bookmark.IsZero() {
			t.Errorf("the first checkpoint with rows came after %s of %s: %+v", first.after, r.took, first.Stream)
		}
		s.OnRequest(nil)
		s.expectWeeklyWindows(r)
	})
}

func TestTheTestOfABlankPromptRunsBesideTheRead(t *testing.T) {
	withSlowTenant(t, 0, func(t *testing.T, s *slowTenant) {
		delete(s.report, "start_date")
		s.Set(func(s *wd.Settings) { s.Delay, s.RowsPerSecond = 5*time.Minute, 0 })
		if r := s.nextWholeRead(s.sync(), 1); len(r.requests) != 2 || r.took > 6*time.Minute {
			t.Errorf("%d requests of five minutes took %s", len(r.requests), r.took)
		}
	})
}

func TestWholeReadOfOverHalfAnHourIsWeekly(t *testing.T) {
	for takes, days := range map[time.Duration]int{29 * time.Minute: 1, 31 * time.Minute: 7} {
		withSlowTenant(t, 0, func(t *testing.T, s *slowTenant) {
			s.report["window"] = "none"
			s.Set(func(s *wd.Settings) { s.Delay, s.RowsPerSecond = 0, 0 })
			s.Inject(wd.Data, "", wd.Delay(takes))
			r := s.sync()
			if r.expectEachRowOnce(); r.took < takes {
				t.Errorf("took %s, want %s", r.took, takes)
			}
			s.nextWholeRead(r, days)
		})
	}
}
