package acceptance

import (
	"fmt"
	"testing"
	"time"

	sim "tap-workday-raas/tap/workdaytest"
)

// addSmallTeam reads six teams with 20 days of rows between them, and a seventh that has none yet.
func (s *trial) addSmallTeam() {
	s.fill(120, 4*time.Hour)
	s.partition(6)
	partition := s.report["partition"].(object)
	partition["values"] = append(partition["values"].([]string), "small")
}

func TestADefaultHidesNoRowOfASmallPartitionValue(t *testing.T) {
	t.Parallel()
	for way, settings := range map[string]object{"by default": {}, "full": {"sync": "full"}, "in windows": {"window": "auto", "sync": "full"}} {
		t.Run(way, func(t *testing.T) {
			onTrials(t, map[string]int{"an old row": -100, "a planned row": 100}, func(s *trial, days int) {
				s.addSmallTeam()
				s.set(settings)
				s.prompts(func(from, to *sim.Prompt) { from.Default, to.Default = sim.DaysAgo(30), sim.DaysAgo(-1) })
				s.loads()
				// The defaults hid nothing at the first load.
				s.put("hidden", 1, s.tenant.Now().AddDate(0, 0, days), "small")
				s.later(oneDay)
				s.loads()
				clear(s.state)
				s.loads()
			})
		})
	}
}

func TestWindowsLoseNoRowOfASmallPartitionValueThatSpansTheirEdges(t *testing.T) {
	onTrial(t, func(_ *testing.T, s *trial) {
		s.addSmallTeam()
		s.put("long", 1, s.tenant.Now().Add(-18*oneDay), "small")
		s.edit(filterTwoFields)
		yesterday := s.tenant.Now().Add(-oneDay)
		s.eachRow(func(_ int, row sim.Row) {
			if row["Ends"] = row["Updated"]; row["ID"] == "long" {
				row["Ends"] = yesterday
			}
		})
		s.set(object{"start_date": "2026-02-01", "window": "5d"})
		s.loads()
	})
}

func TestAnIncrementOverwritesNoTotalOfASmallPartitionValue(t *testing.T) {
	onTrial(t, func(_ *testing.T, s *trial) {
		s.addSmallTeam()
		s.put("sum", 100, s.tenant.Now().AddDate(0, -1, 0), "small")
		s.edit(sumOverTheRange)
		s.loads()
		s.later(3 * time.Hour)
		at := s.tenant.Now().Add(-time.Hour)
		for i := range 3 {
			s.put(fmt.Sprint("new", i), 1, at, "team0")
		}
		s.edit(func(r *sim.Report) {
			r.Rows = append(r.Rows, sim.Row{"ID": "sum", "Hours": 5, "Updated": at, "Teams": "small"})
		})
		s.loads()
	})
}
