package acceptance

import (
	"testing"

	"tap-workday-raas/tap"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/workdaytest"
)

func TestGuardHaltsALossUntilAResync(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		workers, left int
		lose          func(*payroll)
		cause         string
	}{
		"over half of 100 rows":  {100, 49, func(p *payroll) { p.hide(0, 51) }, "has 49 rows, but had 100"},
		"nine tenths of 20 rows": {20, 1, func(p *payroll) { p.hide(0, 19) }, "has 1 row, but had 20"},
		"all of 10 rows":         {10, 0, func(p *payroll) { p.hide(0, 10) }, "has no rows, but had 10"},
		"a filled column":        {100, 100, func(p *payroll) { p.trim(workdaytest.Trim{Blank: []string{"Pay"}}) }, "no row has a value in Pay"},
		"a filled column in a group": {100, 100,
			func(p *payroll) { p.trim(workdaytest.Trim{Blank: []string{"Bank.IBAN"}}) }, "no row has a value in Bank.IBAN"},
	} {
		t.Run(name, func(t *testing.T) {
			withPayroll(t, test.workers, func(_ *testing.T, p *payroll) {
				p.addBank()
				p.withState()
				p.sends(test.workers).passedChecks("key").says("no earlier snapshot")
				test.lose(p)
				p.halts(fault.Shrunk, test.cause, "domain security policy", "not yet activated", "resync_id")
				p.halts(fault.Shrunk)
				p.report["resync_id"] = "accepted"
				p.sends(test.left)
				p.sends(test.left).passedChecks("guard", "key")
			})
		})
	}
}

func TestGuardIsQuietOnOrdinaryChange(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		workers, left int
		change        func(*payroll)
	}{
		"growth":                   {100, 101, func(p *payroll) { p.hire(100) }},
		"half of the rows":         {100, 50, func(p *payroll) { p.hide(0, 50) }},
		"most of a small report":   {99, 10, func(p *payroll) { p.hide(0, 89) }},
		"all of a tiny report":     {9, 0, func(p *payroll) { p.hide(0, 9) }},
		"a column that is dropped": {100, 100, func(p *payroll) { p.report["exclude_columns"] = []string{"Pay"} }},
		"anything, when it is off": {100, 0, func(p *payroll) { p.hide(0, 100); p.report["max_shrink"] = 1 }},
	} {
		t.Run(name, func(t *testing.T) {
			withPayroll(t, test.workers, func(_ *testing.T, p *payroll) {
				p.withState()
				p.sends(test.workers)
				test.change(p)
				p.sends(test.left)
			})
		})
	}
}

func TestGuardTakesAFirstLoadAsItsBaseline(t *testing.T) {
	withPayroll(t, 100, func(t *testing.T, p *payroll) {
		p.incremental("5d")
		p.report["full_refresh_every"] = "2d"
		p.sends(100).says("no earlier snapshot")
		p.nextDay()
		p.sends(0)
		p.nextDay()
		p.hide(0, 60)
		for range 2 {
			r := p.sync().fails(fault.Shrunk, "has 40 rows, but had 100")
			if len(r.of("RECORD", "pay"))+len(r.of("ACTIVATE_VERSION", "pay")) > 0 || len(p.tables["pay"]) != 100 {
				t.Errorf("the failed snapshot reached the table:\n%s", r.stdout)
			}
		}
	})
}

func TestGuardFloorNeedsNoState(t *testing.T) {
	withPayroll(t, 20, func(_ *testing.T, p *payroll) {
		p.report["min_rows"] = 21
		p.halts(fault.Shrunk, "has 20 rows, fewer than min_rows (21)")
		p.sync(tap.Job{Resync: []string{"pay"}}).fails(fault.Shrunk).sendsNothing("pay")
		p.report["min_rows"] = 20
		p.sends(20).passedChecks("key", "min_rows").says("no earlier snapshot")
	})
}

func TestGuardFloorSparesAQuietDay(t *testing.T) {
	withPayroll(t, 20, func(t *testing.T, p *payroll) {
		p.incremental("5d")
		p.report["min_rows"] = 21
		if p.sync().fails(fault.Shrunk, "has 20 rows"); p.bookmark("pay") != "" {
			t.Errorf("a first load below min_rows left the bookmark %s", p.bookmark("pay"))
		}
		p.report["min_rows"] = 20
		p.sends(20)
		p.nextDay()
		p.sends(0)
	})
}
