package acceptance

import (
	"slices"
	"strings"
	"testing"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/workdaytest"
)

func TestAuditTrailHasARowForEachReportAndRun(t *testing.T) {
	withPayroll(t, 20, func(t *testing.T, p *payroll) {
		p.config["audit_stream"] = true
		p.incremental("10d")
		p.controlled()
		p.reads(p.report, object{"report_name": "again", "report_url": p.tenant.ReportURL("Pay") + "?Org!WID=org0"})
		first := p.sends(20)
		p.validates(first)
		p.holds("_run_id", `"`+first.events[0].RunID+`"`)
		p.nextDay()
		p.hire(21)
		p.hide(20, 21)
		second := p.halts(fault.Control)
		p.validates(second)

		runs := p.table("_sync_runs", "_run_id", "report", "account", "url", "sync_mode", "range_from", "range_to",
			"rows_sent", "rows_expected", "checks_passed", "status", "error_kind", "error_code", "tap_version")
		fill := strings.NewReplacer("RUN1", first.events[0].RunID, "RUN2", second.events[0].RunID, "URL", p.tenant.ReportURL("Pay"), ":00Z", ":00.000000Z")
		want := strings.Fields(fill.Replace(`
			RUN1|again|ISU_Warehouse|URL|full|||10|||succeeded|||test
			RUN1|pay|ISU_Warehouse|URL|incremental|2026-01-25T08:00:00Z||20|20|control_sums,control_count,key|succeeded|||test
			RUN2|again|ISU_Limited|URL|full|||10||GUARD|succeeded|||test
			RUN2|pay|ISU_Limited|URL|incremental|2026-02-24T19:00:00Z|2026-02-25T20:00:00Z|0|1||failed|failed|control|test`))
		want[2] = strings.Replace(want[2], "GUARD", map[bool]string{false: "guard"}[p.airbyte], 1)
		if !slices.Equal(runs, want) {
			t.Errorf("got\n%s\nwant\n%s", strings.Join(runs, "\n"), strings.Join(want, "\n"))
		}
		for _, m := range first.of("RECORD", "_sync_runs") {
			if run := m.record; run.Get("bytes_read").Int() == 0 || !run.Get("started_at").Time().Before(run.Get("finished_at").Time()) {
				t.Errorf("the bytes or the times are wrong in %s", run.Raw)
			}
		}
	})
}

func TestAuditTrailRecordsARunThatCouldNotSignIn(t *testing.T) {
	withPayroll(t, 1, func(t *testing.T, p *payroll) {
		p.config["audit_stream"] = true
		p.discover()
		p.config["password"] = "not-the-password"
		p.halts(fault.Login).neverShows("not-the-password")
		if got := p.table("_sync_runs", "report", "status", "error_kind", "error_code"); !slices.Equal(got, []string{"pay|failed|setup|login"}) {
			t.Errorf("got %v", got)
		}
	})
}

func TestAuditTrailKeepsToTheCatalog(t *testing.T) {
	withPayroll(t, 1, func(t *testing.T, p *payroll) {
		p.discover()
		p.sends(1).neverShows("_run_id", "_sync_runs")
		p.config["audit_stream"] = true
		if r := p.sends(1).says("the catalog does not select _sync_runs").sendsNothing("_sync_runs"); p.airbyte {
			r.neverShows("_run_id")
		}
		p.discover()
		p.deselect("_sync_runs", "account")
		if run := p.sends(1).of("RECORD", "_sync_runs")[0].record; run.Get("account").Exists() || !strings.Contains(run.Get("url").Str, workdaytest.TenantName) {
			t.Errorf("got %s, want the URL and no account", run.Raw)
		}
	})
}
