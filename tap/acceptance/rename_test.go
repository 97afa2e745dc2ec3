package acceptance

import (
	"strings"
	"testing"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/workdaytest"
)

func TestRenamedColumnsReachTheWarehouseUnderTheirNewNames(t *testing.T) {
	withPayroll(t, 20, func(_ *testing.T, p *payroll) {
		p.incremental("none")
		p.controlled()
		p.config["hash_key"], p.config["report_defaults"] = "Jefe", object{"rename_columns": object{"ID": "Worker", "Pay": "Wage"}}
		p.report["rename_columns"], p.report["hash_columns"] = []object{{"column": "Pay", "to": "Salary"}, {"column": "Dept", "to": "Unit"}}, "Dept"
		p.sends(20).neverShows("Legal", `"ID":`, `"Wage"`)
		p.holds("Salary", "7303.2")
		p.nextDay()
		p.hire(0)
		p.sends(1)
		if got := p.table("pay", "Worker"); len(got) != 20 || got[0] != "E0" {
			p.t.Errorf("the table holds %v", got)
		}
	})
}

func TestAColumnThatWorkdayRenamesIsMappedBackWithNoResync(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		column, key string
		catalog     bool
	}{
		"a plain one":                {"Pay", "ID", false},
		"a hashed one":               {"Dept", "ID", true},
		"a key, by its old name":     {"ID", "ID", false},
		"a key, by its new name":     {"ID", "New", false},
		"a key that a catalog names": {"ID", "New", true},
	} {
		t.Run(name, func(t *testing.T) {
			withPayroll(t, 20, func(t *testing.T, p *payroll) {
				p.incremental("none")
				p.config["hash_key"], p.report["hash_columns"] = "Jefe", "Dept"
				if test.catalog {
					p.discover()
				}
				p.sends(20)
				before := p.table("pay", "ID", "Dept", "Pay")
				p.renameColumn(test.column, "New")
				if r := p.sync().sendsNothing("pay"); !strings.Contains(fault.All(r.err)[0].Fix, `rename_columns: {"New": "`+test.column+`"}`) {
					t.Errorf("the fix is: %s", fault.All(r.err)[0].Fix)
				}
				p.report["rename_columns"], p.report["key_properties"] = object{"New": test.column}, test.key
				for range 2 {
					p.nextDay()
					now := p.tenant.Now()
					p.edit(func(r *workdaytest.Report) { r.Rows[0]["Updated"] = now })
					p.sends(1).neverShows("Sales", `"New":`)
				}
				if after := p.table("pay", "ID", "Dept", "Pay"); strings.Join(after, "\n") != strings.Join(before, "\n") {
					t.Errorf("the table was\n%v\nand is\n%v", before, after)
				}
			})
		})
	}
}

func TestAKeyThatIsMappedBackChangesNoRow(t *testing.T) {
	withPayroll(t, 20, func(t *testing.T, p *payroll) {
		p.addChangeStore()
		p.report["send"] = "changes"
		p.withState()
		p.sends(20)
		p.renameColumn("ID", "Worker")
		p.report["rename_columns"] = object{"Worker": "ID"}
		p.edit(func(r *workdaytest.Report) { r.Rows = r.Rows[1:] })
		if got := p.sends(1).feedOf("pay", "ID"); len(got) != 1 || got[0] != "-E0" {
			t.Errorf("sent %v, want only the delete of E0", got)
		}
	})
}

func TestIncludeColumnsGoesOnNamingAColumnThatIsMappedBack(t *testing.T) {
	withPayroll(t, 20, func(_ *testing.T, p *payroll) {
		p.report["include_columns"] = "Pay"
		p.withState()
		p.sends(20)
		p.renameColumn("Pay", "Wage")
		p.halts(fault.Config, `map its new name to "Pay" in rename_columns`)
		p.report["rename_columns"] = object{"Wage": "Pay"}
		p.sends(20).neverShows("Legal")
		p.holds("Pay", "7303.2")
	})
}

func TestTheGuardFollowsAColumnThatIsMappedBack(t *testing.T) {
	withPayroll(t, 20, func(_ *testing.T, p *payroll) {
		p.withState()
		p.sends(20)
		p.renameColumn("Dept", "Department")
		p.report["rename_columns"] = object{"Department": "Dept"}
		p.edit(func(r *workdaytest.Report) {
			for _, row := range r.Rows {
				delete(row, "Department")
			}
		})
		for range 2 {
			p.sync().fails(fault.Shrunk, "a value in Department").sendsNothing("pay")
		}
	})
}

func TestAFilesColumnIsRenamedAndMappedBack(t *testing.T) {
	t.Parallel()
	for format, file := range map[string]func(key, pay string) string{
		"csv":  func(key, pay string) string { return key + ",Pay\nE1," + pay + "\n" },
		"json": func(key, pay string) string { return entriesOf(`{"` + key + `":"E1","Pay":"` + pay + `"}`) },
	} {
		for _, mode := range []string{"latest", "append"} {
			for _, names := range []string{"as_is", "snake_case"} {
				t.Run(format+" "+mode+" "+names, func(t *testing.T) {
					inBothProtocols(t, func(_ *testing.T, p *pipeline) {
						in := newInbox(p, mode, false)
						in.config["column_names"] = names
						in.report["key_properties"], in.report["rename_columns"] = "id", object{"Pay": "Wage"}
						in.deliver("pay1."+format, file("id", "10"))
						in.discover()
						in.sync().succeeds()
						in.deliver("pay2."+format, file("Worker", "20"))
						in.report["rename_columns"] = object{"Pay": "Wage", "Worker": "id"}
						in.sync().succeeds().neverShows(`"Worker":`, `"Pay":`)
						in.holds("id|Wage", "E1|20")
					})
				})
			}
		}
	}
}

func TestAppendedFilesLoadUpToARenameAndGoOnOnceItIsMappedBack(t *testing.T) {
	in := inSingerInbox(t, "append")
	in.deliver("pay1.csv", "ID,Pay\nE1,10\n")
	in.deliver("pay2.csv", "ID,Wage\nE2,20\n")
	in.sync().fails(fault.Drift, `"pay2.csv" lacks Pay`, "rename_columns")
	in.report["rename_columns"] = object{"Wage": "Pay"}
	in.sync().succeeds()
	in.holds("ID|Pay", "E1|10", "E2|20")
}

func TestAReportsOwnSchemaChangesWins(t *testing.T) {
	withPayroll(t, 20, func(_ *testing.T, p *payroll) {
		p.config["schema_changes"], p.report["schema_changes"] = "fail", "add"
		p.withState()
		p.sends(20)
		p.addColumn(bonusColumn, "5")
		p.withState()
		p.sends(20)
		p.holds("Bonus", "5")
	})
}
