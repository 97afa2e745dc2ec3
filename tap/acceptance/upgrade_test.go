package acceptance

import (
	"fmt"
	"strings"
	"testing"
	"time"

	sim "tap-workday-raas/tap/workdaytest"
)

const releasedVersion = 1740000000000

// released is the part of a format 1 state that differs between pipelines.
type released struct {
	bookmark, start, snapshotAt string
	firstLoad                   bool
	rows                        int
}

// upgradeFrom stores a state as the first release wrote it, and fills the table
// with the rows up to its bookmark.
func (s *trial) upgradeFrom(old released) {
	s.stores(fmt.Sprintf(`{"format":1,"version":%d,"origin":"%s/acme","key":["ID"],"resync_id":["",""],`+
		`"bookmark":%q,"first_load":%t,"start":%q,"prompts":"22a7a763517d12fc","partitions":[],"snapshot_at":%q,"snapshot_due":"",`+
		`"rows":%[7]d,"filled":[{"column":"Hours","rows":%[7]d},{"column":"ID","rows":%[7]d},{"column":"Updated","rows":%[7]d}],`+
		`"columns":["ID:text","Hours:decimal","Updated:datetime"],"guarded":false,"hashing":"",`+
		`"files":[],"superseded":[],"header":[],"dropped":[]}`,
		releasedVersion, strings.TrimPrefix(s.tenant.URL, "http://"), old.bookmark, old.firstLoad, old.start, old.snapshotAt, old.rows))
	// Format 1 does not say whether its version was activated.
	s.activated[releasedVersion] = true
	for _, row := range s.tenant.Report("Hours").Rows {
		if old.bookmark == "" || !row["Updated"].(time.Time).After(rfc3339(old.bookmark)) {
			s.preload(row["ID"].(string), row["Hours"], releasedVersion)
		}
	}
	if old.start != "" {
		s.set(object{"start_date": old.start[:len(time.DateOnly)]})
	}
}

var releasedStarts = map[string]string{"with no start_date": "", "from a start_date": "2025-01-01T00:00:00-08:00"}

func TestAFormat1StateGoesOnWithIncrements(t *testing.T) {
	onTrials(t, releasedStarts, func(s *trial, start string) {
		s.fill(365, oneDay)
		s.upgradeFrom(released{bookmark: "2026-03-02T09:00:00-08:00", start: start, snapshotAt: "2026-03-02T17:00:00Z", rows: 365})
		s.put("new", 1, rfc3339("2026-03-02T09:30:00-08:00"))
		s.refreshes()
		s.later(2 * time.Hour)
		s.touch(2)
		if sent := s.refreshes().sent(); sent != 2 {
			s.t.Errorf("sent %d rows, want the 2 that changed", sent)
		}
	})
}

func TestAFormat1StateGoesOnInTheMiddleOfAFirstLoad(t *testing.T) {
	onTrials(t, releasedStarts, func(s *trial, start string) {
		s.fill(365, oneDay)
		s.upgradeFrom(released{bookmark: "2025-10-07T18:26:00-07:00", firstLoad: true, start: start, rows: 220})
		s.preload("loaded by another tap", 1, 1)
		s.remove("T300")
		for _, pause := range []time.Duration{0, time.Hour, oneDay, 8 * oneDay} {
			s.later(pause)
			s.touch(2)
			s.refreshes()
		}
	})
}

func TestAnUpgradeKeepsAYearOfALogThatWorkdayKeepsFor30Days(t *testing.T) {
	onTrials(t, releasedStarts, func(s *trial, start string) {
		const perDay = 6
		s.fill(365*perDay, oneDay/perDay)
		s.edit(func(r *sim.Report) { r.Retention = sim.Retention{Column: "Updated", Days: 30} })
		s.upgradeFrom(released{bookmark: "2026-03-02T09:00:00-08:00", start: start, snapshotAt: "2025-04-01T20:00:00Z", rows: 30 * perDay})
		for day := range 10 {
			s.put(fmt.Sprint("day", day), 1, s.tenant.Now())
			s.refreshes()
			s.later(oneDay)
		}
		if got := len(s.held()); got != 365*perDay+10 {
			s.t.Errorf("the table has %d rows, want %d", got, 365*perDay+10)
		}
	})
}

func TestAnUpgradedTableIsRefreshedDailyAndLosesRowsOnlyWhenAsked(t *testing.T) {
	onSingerTrials(t, map[string]func(*trial){
		"by a resync": func(s *trial) { s.loads(resyncHours) },
		"by full_refresh_every": func(s *trial) {
			s.set(object{"full_refresh_every": "1d"})
			s.loads()
		},
	}, func(s *trial, ask func(*trial)) {
		s.fill(365, oneDay)
		s.upgradeFrom(released{bookmark: "2026-03-02T09:00:00-08:00", snapshotAt: "2025-04-01T20:00:00Z", rows: 365})
		s.remove("T100")
		for range 3 {
			s.correct("T200")
			s.refreshes()
			s.later(oneDay)
		}
		ask(s)
	})
}

func TestAFormat1SnapshotStaysTheGuardsBaseline(t *testing.T) {
	t.Parallel()
	s := newTrial(newPipeline(t, false))
	s.fill(365, oneDay)
	s.set(object{"sync": "full"})
	s.upgradeFrom(released{snapshotAt: "2026-03-01T20:00:00Z", rows: 365})
	whole := s.tenant.Report("Hours").Rows
	s.keepOnly(100)
	s.guardStops()
	s.edit(func(r *sim.Report) { r.Rows = whole[1:] })
	s.loads()
}

// The first release read this report in one request, so its table may hold undated rows.
func TestWindowsRemoveNothingFromAnUpgradedSnapshot(t *testing.T) {
	t.Parallel()
	s := newTrial(newPipeline(t, false))
	s.fill(365, oneDay)
	s.set(object{"sync": "full"})
	s.upgradeFrom(released{snapshotAt: "2026-03-01T20:00:00Z", rows: 366})
	s.addUndated(1)
	s.preload("U0", 1, releasedVersion)
	s.limit(150, sim.TooLarge406)
	s.refreshes()
}
