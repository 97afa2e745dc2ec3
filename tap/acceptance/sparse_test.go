package acceptance

import (
	"fmt"
	"strings"
	"testing"

	sim "tap-workday-raas/tap/workdaytest"
)

func TestAMostlyEmptyRowArrivesWithEveryNull(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, p *pipeline) {
		report := sim.Report{Name: "sparse", Rows: []sim.Row{{"Column_25": "x"}}}
		for i := range 50 {
			report.Columns = append(report.Columns, sim.Column{Name: fmt.Sprint("Column_", i)})
		}
		p.reads(object{"report_url": p.serve(report).ReportURL("sparse")})
		stdout := p.sync().succeeds().stdout
		for i := range 50 {
			want := fmt.Sprintf(`"Column_%d":null`, i)
			if i == 25 {
				want = `"Column_25":"x"`
			}
			if !strings.Contains(stdout, want) {
				t.Errorf("the row lacks %s", want)
			}
		}
	})
}
