package term

import (
	"strings"
	"testing"

	"tap-workday-raas/tap"
)

func TestAnOutlineGivesTheRangeAndEachRequestWhole(t *testing.T) {
	var out strings.Builder
	Screen{Writer: &out, Width: 40}.Outlines([]tap.Outline{
		{Report: "cost_centers", Sync: "full", Requests: []string{"https://example.com/a"}},
		{Report: "workers", Sync: "incremental", Reason: "first load", To: noon, Requests: []string{
			"https://example.com/workers?From=&To=2026-01-01",
			"https://example.com/workers?From=2026-01-01&To=2026-03-02",
		}},
	})
	same(t, out.String(), `
cost_centers: full, 1 request
  https://example.com/a
workers: incremental, 2 requests
  why:  first load
  from: no limit
  to:   2026-03-02T12:00:00Z
  https://example.com/workers?From=&To=2026-01-01
  https://example.com/workers?From=2026-01-01&To=2026-03-02
`)
}
