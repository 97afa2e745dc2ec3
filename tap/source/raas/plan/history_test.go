package plan

import (
	"strings"
	"testing"
	"time"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/state"
	"tap-workday-raas/tap/workday"
)

func TestTheDatesOfAHistory(t *testing.T) {
	for name, c := range map[string]struct {
		period               config.Period
		zone, start, now     string
		bookmark, wantedDays string
	}{
		"a leap year has a 29th of February":    {config.Month, "UTC", "2024-01-31", "2024-04-01T00:00:00Z", "", "2024-01-31 2024-02-29 2024-03-31"},
		"a century has none":                    {config.Day, "UTC", "2100-02-28", "2100-03-02T12:00:00Z", "", "2100-02-28 2100-03-01"},
		"weeks end on Sunday":                   {config.Week, "UTC", "2025-12-28", "2026-01-11T12:00:00Z", "", "2025-12-28 2026-01-04"},
		"quarters follow the calendar":          {config.Quarter, "UTC", "2025-08-15", "2026-04-01T00:00:00Z", "", "2025-09-30 2025-12-31 2026-03-31"},
		"so do years":                           {config.Year, "UTC", "2024-12-31", "2026-12-31T12:00:00Z", "", "2024-12-31 2025-12-31"},
		"a month has ended in Auckland":         {config.Month, "Pacific/Auckland", "2026-01-01", "2026-02-28T12:00:00Z", "", "2026-01-31 2026-02-28"},
		"but not yet in Los Angeles":            {config.Month, "America/Los_Angeles", "2026-01-01", "2026-03-01T07:00:00Z", "", "2026-01-31"},
		"the clocks change":                     {config.Day, "America/Los_Angeles", "2026-03-07", "2026-03-10T08:00:00Z", "", "2026-03-07 2026-03-08 2026-03-09"},
		"also at midnight":                      {config.Day, "America/Santiago", "2025-09-06", "2025-09-09T12:00:00Z", "", "2025-09-06 2025-09-07 2025-09-08"},
		"a move to the west repeats no date":    {config.Day, "America/Los_Angeles", "2026-01-01", "2026-01-05T12:00:00Z", "2026-01-02T23:59:59.999+09:00", "2026-01-03 2026-01-04"},
		"a move to the east leaves no date out": {config.Day, "Asia/Tokyo", "2026-01-01", "2026-01-05T12:00:00Z", "2026-01-02T23:59:59.999-08:00", "2026-01-03 2026-01-04"},
	} {
		t.Run(name, func(t *testing.T) {
			zone, _ := time.LoadLocation(c.zone)
			in := Input{
				Report:  config.Report{Sync: config.Incremental, History: c.period, EndPrompt: "As_Of"},
				Prompts: workday.DatePrompts{End: workday.DatePrompt{Name: "As_Of", ByDay: true}, Zone: zone},
			}
			in.Now, _ = time.Parse(time.RFC3339, c.now)
			if err := in.Report.StartDate.UnmarshalText([]byte(c.start)); err != nil {
				t.Fatal(err)
			}
			h, err := NewHistory(in)
			if bookmark, _ := time.Parse(time.RFC3339, c.bookmark); err == nil && c.bookmark != "" {
				in.State = state.Stream{Scope: h.Scope, Bookmark: state.Time{Time: bookmark}, SnapshotAt: state.Time{Time: bookmark}}
				h, err = NewHistory(in)
			}
			var days []string
			for _, date := range h.Dates() {
				days = append(days, date.Format(time.DateOnly))
			}
			if got := strings.Join(days, " "); got != c.wantedDays || err != nil {
				t.Errorf("got %s, %v; want %s", got, err, c.wantedDays)
			}
		})
	}
}
