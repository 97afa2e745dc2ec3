package acceptance

import (
	"encoding/json"
	"testing"

	"tap-workday-raas/tap/workdaytest"
)

func TestACompanyLoadsWholeAndThenOnlyWhatChanged(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, p *pipeline) {
		company := workdaytest.Company{Seed: 1, Workers: 300, JournalLines: 500}
		tenant := p.serve(company.Reports()...)
		p.must(json.Unmarshal(company.Config(tenant, workdaytest.Username), &p.config))

		first := p.sync().succeeds()
		if workers, lines := len(first.of("RECORD", "workers")), len(first.of("RECORD", "journal_lines")); workers != 300 || lines != 500 {
			t.Fatalf("the first load sent %d workers and %d lines, want 300 and 500", workers, lines)
		}
		company.Change(tenant, workdaytest.Changes{Promoted: 3, Hired: 2})
		second := p.sync().succeeds()
		if sent, held := len(second.of("RECORD", "workers")), len(p.tables["workers"]); sent != 5 || held != 302 {
			t.Errorf("the next run sent %d workers and left %d, want 5 and 302", sent, held)
		}
	})
}
