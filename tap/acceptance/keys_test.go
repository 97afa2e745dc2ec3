package acceptance

import (
	"slices"
	"testing"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/workdaytest"
)

func TestKeyOfTheWrongGrainFailsBeforeATargetMerges(t *testing.T) {
	withPayroll(t, 0, func(_ *testing.T, p *payroll) {
		p.edit(func(r *workdaytest.Report) {
			r.Rows = []workdaytest.Row{{"ID": "E1", "Dept": "P1"}, {"ID": "E2", "Dept": "P1"}, {"ID": "E1", "Dept": "P2"}}
		})
		p.halts(fault.Key, "row 1 and row 3 have the same key", "key_properties").neverShows("E1", "P1", "P2")
		p.report["key_properties"], p.catalog = []string{"ID", "Dept"}, nil
		p.sends(3)
	})
}

func TestKeyMustBeFilledAndDistinct(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		key   []string
		rows  []workdaytest.Row
		cause string // empty if the rows pass
		sent  int
	}{
		"a missing value fails":     {[]string{"ID"}, []workdaytest.Row{{"ID": "E1"}, {"Dept": "x"}}, "row 2: the key column ID is empty", 0},
		"an empty value fails":      {[]string{"ID"}, []workdaytest.Row{{"ID": workdaytest.Raw(`""`)}}, "row 1: the key column ID is empty", 0},
		"every part must be filled": {[]string{"ID", "Pay"}, []workdaytest.Row{{"ID": "E1"}}, "the key column Pay is empty", 0},
		"1 and 1.0 are one number":  {[]string{"Pay"}, []workdaytest.Row{{"Pay": "1", "ID": "a"}, {"Pay": "1.0", "ID": "b"}}, "row 1 and row 2", 0},
		"parts do not run together": {[]string{"ID", "Dept"}, []workdaytest.Row{{"ID": "a", "Dept": "bc"}, {"ID": "ab", "Dept": "c"}}, "", 2},
		"an identical row is one":   {[]string{"ID"}, []workdaytest.Row{{"ID": "E1"}, {"ID": "E2"}, {"ID": "E1"}}, "", 2},
	} {
		t.Run(name, func(t *testing.T) {
			withPayroll(t, 0, func(_ *testing.T, p *payroll) {
				p.report["key_properties"] = test.key
				p.edit(func(r *workdaytest.Report) { r.Rows = test.rows })
				if test.cause == "" {
					p.sends(test.sent)
				} else {
					p.halts(fault.Key, test.cause)
				}
			})
		})
	}
}

func TestKeyThatTwoWindowsShareLeavesNoBookmark(t *testing.T) {
	withPayroll(t, 20, func(t *testing.T, p *payroll) {
		p.incremental("3d")
		p.edit(func(r *workdaytest.Report) { r.Rows[8]["ID"] = "E18" })
		p.sync().fails(fault.Key, "have the same key").says("two windows hold different rows")
		if got := p.tables["pay"][`"E18"`].record.Get("Updated").Time(); got.Day() != 6 || p.bookmark("pay") != "" {
			t.Errorf("E18 is of %s and the bookmark is %q, want the earlier row and none", got, p.bookmark("pay"))
		}
	})
}

func TestRowHashIsStableAndTellsTwinsApart(t *testing.T) {
	const ada = "0070000d3256a0d8bc04aa792d4409b3" // SHA-256 of {"ID":"E1","Name":"Ada"}, cut to 128 bits
	withPayroll(t, 0, func(t *testing.T, p *payroll) {
		p.report["key_properties"], p.report["exclude_columns"] = []string{"_row_hash"}, []string{"Pay"}
		p.config["schema_changes"] = "add"
		p.edit(func(r *workdaytest.Report) {
			r.Columns = append(r.Columns, workdaytest.Column{Name: "Name"})
			r.Rows = []workdaytest.Row{{"ID": "E1", "Name": "Ada", "Pay": "1"}, {"ID": "E1", "Name": "Ada", "Pay": "2"}}
		})
		for _, change := range []func(*workdaytest.Report){
			func(*workdaytest.Report) {},
			func(r *workdaytest.Report) { slices.Reverse(r.Columns) },
			func(r *workdaytest.Report) { r.Columns = append(r.Columns, workdaytest.Column{Name: "Added"}) },
			func(r *workdaytest.Report) { r.Rows[0]["Pay"] = "3" },
		} {
			p.edit(change)
			p.discover()
			p.sends(2)
			if got := p.table("pay", "_row_hash"); !slices.Equal(got, []string{ada, ada + "-2"}) {
				t.Errorf("the keys are %v, want %s and its twin", got, ada)
			}
		}
	})
}

func TestRowHashKeepsToItsRowOverManyBatches(t *testing.T) {
	const workers = 8000
	withPayroll(t, workers, func(t *testing.T, p *payroll) {
		p.report["key_properties"] = []string{"_row_hash"}
		p.controlled()
		p.sends(workers)
		before := p.table("pay", "_row_hash", "ID")
		p.edit(func(r *workdaytest.Report) { slices.Reverse(r.Rows) })
		p.sends(workers)
		if after := p.table("pay", "_row_hash", "ID"); len(after) != workers || !slices.Equal(before, after) {
			t.Errorf("reversing the rows changed their keys, and left %d", len(after))
		}
	})
}

func TestRowHashCannotMergeRequests(t *testing.T) {
	withPayroll(t, 3, func(_ *testing.T, p *payroll) {
		p.report["key_properties"] = []string{"_row_hash"}
		p.incremental("none")
		p.halts(fault.KeyNeeded, "its own columns")
	})
}
