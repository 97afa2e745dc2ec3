package raas_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/internal/spool"
	"tap-workday-raas/tap/row"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/source/raas"
	"tap-workday-raas/tap/state"
	"tap-workday-raas/tap/workday"
	"tap-workday-raas/tap/workdaytest"
)

const (
	day   = 24 * time.Hour
	dated = `"start_prompt": "From", "end_prompt": "To", "start_date": "2026-01-01"`
)

var now = time.Date(2026, time.March, 2, 20, 0, 0, 0, time.UTC)

// newTenant has the rows a, b and c, oldest first. Only b is in the red team.
func newTenant(t *testing.T) *workdaytest.Tenant {
	changed := func(days time.Duration) time.Time { return now.Add(-days*day - 7*time.Second) }
	tenant, err := workdaytest.Start(workdaytest.Report{
		Name:    "Hours",
		Columns: []workdaytest.Column{{Name: "ID"}},
		Prompts: append(workdaytest.Range("From", "To", workdaytest.DateTime, "Updated"), workdaytest.Instances("Team", "Team")),
		Rows: []workdaytest.Row{
			{"ID": "a", "Updated": changed(50), "Team": "blue"},
			{"ID": "b", "Updated": changed(25), "Team": "red"},
			{"ID": "c", "Updated": changed(0), "Team": "blue"},
		},
	})
	must(t, err)
	t.Cleanup(tenant.Close)
	tenant.SetClock(now)
	return tenant
}

func newPlan(t *testing.T, tenant *workdaytest.Tenant, settings string, in source.Input) (source.Plan, error) {
	cfg, err := config.Parse(fmt.Appendf(nil, `{"username": %q, "password": %q, "reports": [{"report_url": %q, %s}]}`,
		workdaytest.Username, workdaytest.Password, tenant.ReportURL("Hours"), settings))
	must(t, err)
	client, err := workday.NewClient(cfg, nil)
	must(t, err)
	in.Meter = event.NewMeter("hours", func(event.Event) {})
	in.Fetcher = fetch.New(spool.NewStore(), in.Meter, &fetch.Server{Pause: client.Pause}, fetch.Budget{})
	opened, err := raas.New(cfg.Reports[0], raas.Settings{Client: client, Concurrency: 3, Zone: cfg.Timezone.Location, Started: now, Now: tenant.Now}).Open(t.Context(), in)
	must(t, err)
	t.Cleanup(opened.Close)
	encoder := row.NewEncoder(row.Layout{Columns: []catalog.Column{{Name: "ID", As: "ID", Type: catalog.Text}}, Key: []string{"ID"}})
	return opened.Plan(t.Context(), source.Request{HasKey: true, Keyed: true, Encoder: encoder})
}

// follow gives the IDs in each unit that has any, with a snapshot's in brackets, and the state that the units advance to.
func follow(t *testing.T, plan source.Plan, s state.Stream) (string, state.Stream) {
	var units []string
	for unit, err := range plan.Units(t.Context()) {
		must(t, err)
		var ids string
		for _, e := range unit.Extracts() {
			must(t, e.EachBatch(false, func(rows []byte, _ []row.Key) error {
				for line := range strings.Lines(string(rows)) {
					ids += gjson.Get(line, "ID").Str
				}
				return nil
			}))
		}
		if unit.Kind == source.Snapshot {
			ids = "[" + ids + "]"
		}
		next := unit.Advance(s, state.Sent{})
		if next.Bookmark.Before(s.Bookmark.Time) {
			t.Errorf("the bookmark went back from %s to %s", s.Bookmark, next.Bookmark)
		}
		units, s = append(units, ids), next
	}
	return strings.Join(slices.DeleteFunc(units, func(ids string) bool { return ids == "" }), " "), s
}

func TestUnits(t *testing.T) {
	for name, test := range map[string]struct {
		settings string
		maxRange time.Duration
		units    string
		bookmark time.Time
	}{
		"a full report is one snapshot":            {settings: `"sync": "full"`, units: "[abc]"},
		"a prompt takes the report's spelling":     {settings: `"prompts": [{"name": "team!WID", "value": "red"}]`, units: "[b]"},
		"a partition's values make up one unit":    {settings: `"partition": {"prompt": "Team!WID", "values": ["red", "blue"]}`, units: "[bac]"},
		"a first load is one request":              {settings: dated, units: "[abc]", bookmark: now},
		"windows come oldest first":                {settings: dated + `, "window": "10d"`, units: "a b c", bookmark: now},
		"a window that is too large is cut in two": {settings: dated, maxRange: 5 * day, units: "a b c", bookmark: now},
		"a snapshot's windows make up one unit":    {settings: dated + `, "sync": "from_start"`, maxRange: 5 * day, units: "[abc]"},
	} {
		t.Run(name, func(t *testing.T) {
			tenant := newTenant(t)
			tenant.Set(func(s *workdaytest.Settings) { s.MaxRange = test.maxRange })
			plan, err := newPlan(t, tenant, test.settings, source.Input{})
			must(t, err)
			if units, s := follow(t, plan, state.Stream{}); units != test.units || !s.Bookmark.Equal(test.bookmark) {
				t.Errorf("got %q up to %s, want %q up to %s", units, s.Bookmark, test.units, test.bookmark)
			}
		})
	}
}

func TestAPromptThatTheReportLacksIsRefusedBeforeItRuns(t *testing.T) {
	tenant := newTenant(t)
	_, err := newPlan(t, tenant, `"start_prompt": "Since"`, source.Input{})
	if ran := len(tenant.Requests(workdaytest.Data, "")); !errors.Is(err, fault.Prompt) || ran > 0 {
		t.Errorf("got %v after %d requests, want a prompt fault after none", err, ran)
	}
}

func TestADueSnapshotFallsBackToAnIncrementButAResyncDoesNot(t *testing.T) {
	tenant := newTenant(t)
	due := state.Stream{Bookmark: state.Time{Time: now.Add(-day)}, SnapshotDue: state.Reshaped}
	plan, err := newPlan(t, tenant, dated, source.Input{State: due, Resync: true})
	must(t, err)
	if _, ok := plan.Fallback(fault.Response.Errorf("broken")); ok {
		t.Error("a resync has a fallback")
	}
	plan, err = newPlan(t, tenant, dated, source.Input{State: due})
	must(t, err)
	if _, ok := plan.Fallback(fault.Shrunk.Errorf("few rows")); ok {
		t.Error("something is sent after the guard has stopped the report")
	}
	increment, ok := plan.Fallback(fault.Response.Errorf("broken"))
	if !ok {
		t.Fatal("there is no fallback")
	}
	if units, s := follow(t, increment, due); units != "c" || !s.Bookmark.Equal(now) || s.SnapshotDue == "" {
		t.Errorf("got %q and the state %+v, want c up to now, and the snapshot still due", units, s)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
