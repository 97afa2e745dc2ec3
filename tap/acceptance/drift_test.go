package acceptance

import (
	"testing"

	"tap-workday-raas/tap"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/workdaytest"
)

var bonusColumn = workdaytest.Column{Name: "Bonus", Type: workdaytest.Decimal}

// refreshSchema does what an Airbyte user must, before a new column can land. Singer needs nothing.
func (p *payroll) refreshSchema() {
	if p.airbyte {
		p.discover()
	}
}

func TestDriftAddSendsANewColumnForOldRowsToo(t *testing.T) {
	withPayroll(t, 20, func(_ *testing.T, p *payroll) {
		p.incremental("none")
		p.discover()
		p.sends(20)
		p.addColumn(bonusColumn, "5")
		if p.airbyte {
			p.hire(20)
			p.sends(1).says("column Bonus is new", "refresh the source schema").neverShows(`"Bonus":`)
			p.nextDay()
			p.sends(1)
			p.edit(func(r *workdaytest.Report) { r.Rows[20]["Bonus"] = "5" })
			p.discover()
		}
		p.sends(len(p.tables["pay"])).says("column Bonus is", "reading the whole report")
		p.holds("Bonus", "5")
		p.sends(0)
	})
}

func TestDriftBlockHoldsAColumnUntilItIsNamed(t *testing.T) {
	t.Parallel()
	for name, guard := range map[string]func(*payroll){
		"when asked to":     func(p *payroll) { p.config["schema_changes"] = "block" },
		"after an excluded": func(p *payroll) { p.report["exclude_columns"] = []string{"Dept"} },
		"after a hashed":    func(p *payroll) { p.report["hash_columns"], p.config["hash_key"] = []string{"Dept"}, "Jefe" },
		"after a deselected": func(p *payroll) {
			p.discover()
			p.deselect("pay", "Dept")
		},
		"after one that was excluded once": func(p *payroll) {
			p.report["exclude_columns"] = []string{"Dept"}
			p.sends(20)
			delete(p.report, "exclude_columns")
			p.refreshSchema()
		},
	} {
		t.Run(name, func(t *testing.T) {
			withPayroll(t, 20, func(_ *testing.T, p *payroll) {
				p.incremental("none")
				guard(p)
				p.sends(20)
				p.addColumn(bonusColumn, "5")
				p.refreshSchema()
				p.sync().succeeds().says("column Bonus is new, and is held back", "add_columns")
				p.sync(tap.Job{Resync: []string{"pay"}}).succeeds().says("column Bonus is new, and is held back").neverShows(`"Bonus":`)
				p.report["add_columns"] = []string{"Bonus"}
				p.sends(20)
				p.holds("Bonus", "5")
				p.sends(0)
			})
		})
	}
}

func TestDriftFailStopsAtANewColumn(t *testing.T) {
	t.Parallel()
	for name, unlisted := range map[string]bool{"in the schema": false, "only in the rows": true} {
		t.Run(name, func(t *testing.T) {
			withPayroll(t, 20, func(_ *testing.T, p *payroll) {
				p.config["schema_changes"] = "fail"
				p.withState()
				p.sends(20)
				p.addColumn(workdaytest.Column{Name: "Bonus", Unlisted: unlisted}, "5")
				p.halts(fault.Drift, "the column Bonus", "schema_changes is fail")
				p.report["add_columns"] = []string{"Bonus"}
				p.withState()
				p.sends(20)
				p.holds("Bonus", `"5"`)
			})
		})
	}
}

func TestDriftStopsAtALostOrRetypedColumnUntilAResync(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		change func(*payroll)
		cause  string
	}{
		"a lost permission": {func(p *payroll) { p.trim(workdaytest.Trim{Columns: []string{"Pay"}}) }, "no longer has the column Pay"},
		"one in a group":    {func(p *payroll) { p.trim(workdaytest.Trim{Columns: []string{"Bank.IBAN"}}) }, "no longer has the column Bank.IBAN"},
		"a number turned text": {
			func(p *payroll) { p.edit(func(r *workdaytest.Report) { r.Columns[2].Type = workdaytest.Text }) }, "Pay has changed from decimal to text"},
	} {
		t.Run(name, func(t *testing.T) {
			withPayroll(t, 20, func(_ *testing.T, p *payroll) {
				p.incremental("none")
				p.addBank()
				p.sends(20)
				p.nextDay()
				p.hire(20)
				test.change(p)
				p.halts(fault.Drift, test.cause, "resync")
				p.refreshSchema()
				p.halts(fault.Drift, test.cause)
				p.report["resync_id"] = "accepted"
				p.sends(21)
				p.sends(1)
			})
		})
	}
}

func TestDriftNamesBothSidesOfARenameUnderAStaleCatalog(t *testing.T) {
	withPayroll(t, 20, func(t *testing.T, p *payroll) {
		p.discover()
		p.renameColumn("Dept", "Department")
		p.halts(fault.Drift, "no longer has the column Dept;", "now has the column Department", "discovery again")
		p.discover()
		p.sends(20)
		if got := p.table("pay", "Department")[0]; got != "Legal" {
			t.Errorf("Department is %q, want Legal", got)
		}
	})
}

func TestDriftLetsADeselectedColumnLeave(t *testing.T) {
	withPayroll(t, 20, func(_ *testing.T, p *payroll) {
		p.incremental("none")
		p.discover()
		p.deselect("pay", "Dept")
		p.sends(20).neverShows("Legal")
		p.edit(func(r *workdaytest.Report) { r.RemoveColumn("Dept") })
		p.sends(0).says("column Dept has left")
	})
}

func TestClearedValueIsAnExplicitNull(t *testing.T) {
	withPayroll(t, 1, func(_ *testing.T, p *payroll) {
		p.incremental("none")
		p.addColumn(workdaytest.Column{Name: "End_Date", Type: workdaytest.Date}, "2026-06-30")
		p.sends(1)
		p.holds("End_Date", `"2026-06-30"`)
		p.nextDay()
		p.hire(0)
		p.sends(1)
		p.holds("End_Date", "null")
	})
}

func TestDriftReadsWholeOnceAfterAColumnTurnsUpInTheRows(t *testing.T) {
	withPayroll(t, 20, func(_ *testing.T, p *payroll) {
		p.incremental("none")
		p.sends(20)
		p.nextDay()
		p.hire(20)
		p.addColumn(workdaytest.Column{Name: "Bonus", Unlisted: true}, "5")
		if r := p.sends(1).says("column Bonus is new"); p.airbyte {
			r.says("name it in add_columns").neverShows(`"Bonus":`)
			p.report["add_columns"] = []string{"Bonus"}
			p.discover()
		}
		p.sends(21)
		p.holds("Bonus", `"5"`)
		p.sends(1)
	})
}

func TestDriftResyncOutlastsAStaleCatalog(t *testing.T) {
	withPayroll(t, 20, func(_ *testing.T, p *payroll) {
		p.incremental("none")
		p.discover()
		p.sends(20)
		p.renameColumn("Dept", "Department")
		p.halts(fault.Drift, "no longer has the column Dept;", "now has the column Department", "resync_id")
		p.report["resync_id"] = "renamed"
		p.sends(20).neverShows(`"Dept":`)
		p.sends(0)
	})
}
