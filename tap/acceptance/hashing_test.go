package acceptance

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"tap-workday-raas/protocol"
	"tap-workday-raas/tap"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/workdaytest"
)

// HMAC-SHA256 under the key "Jefe". The first is test case 2 of RFC 4231.
const (
	secretIBAN = "what do ya want for nothing?"
	hashOfIBAN = `"5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"`
	hashOfPay  = `"1f53a0a3a40a8dee03002797e0fc241d3a095d3333c31d50b9a600bb0054fb77"` // 7303.2
	hashOfE1   = "2a04307d9d48ab9dbad4573aa7972125e5f487c6eb333dba67f9640cbc78ca2a"
)

func (p *payroll) addBank() {
	p.addColumn(workdaytest.Column{Name: "Bank", Type: workdaytest.Group, Children: []workdaytest.Column{{Name: "IBAN"}, {Name: "Branch"}, {Name: "Memo"}}},
		workdaytest.Row{"IBAN": secretIBAN, "Branch": "Gdynia"})
}

func (p *payroll) hashes(columns ...string) {
	p.config["hash_key"], p.report["hash_columns"] = "Jefe", columns
}

func TestHashedAndExcludedValuesShowNowhere(t *testing.T) {
	withPayroll(t, 20, func(_ *testing.T, p *payroll) {
		p.addBank()
		p.incremental("10d")
		p.controlled()
		p.config["audit_stream"], p.config["column_names"] = true, "snake_case"
		p.hashes("Pay", "Bank.IBAN", "bank.memo")
		p.report["exclude_columns"] = []string{"dept", "Bank.Branch"}
		r := p.sends(20).neverShows("7303.2", secretIBAN, "Legal", "Gdynia", "Jefe")
		p.holds("pay", hashOfPay)
		p.holds("bank", `[{"iban":`+hashOfIBAN+`,"memo":null}]`)
		p.holds("dept", "")
		p.validates(r)
	})
}

func TestHashesJoinAcrossReportsAndServeAsKeys(t *testing.T) {
	withPayroll(t, 2, func(t *testing.T, p *payroll) {
		p.hashes("ID")
		p.tenant.Add(workdaytest.Report{Name: "Badges", Columns: []workdaytest.Column{{Name: "Holder"}}, Rows: []workdaytest.Row{{"Holder": "E1"}}})
		p.reads(p.report, object{"report_url": p.tenant.ReportURL("Badges"), "hash_columns": []string{"Holder"}})
		p.sends(2).neverShows("E1")
		if ids, holders := p.table("pay", "ID"), p.table("badges", "Holder"); !slices.Contains(ids, hashOfE1) || !slices.Equal(holders, []string{hashOfE1}) {
			t.Errorf("got %v and %v, want %s in both", ids, holders, hashOfE1)
		}
	})
}

func TestHashingThatChangesReadsTheReportWholeOnce(t *testing.T) {
	withPayroll(t, 20, func(_ *testing.T, p *payroll) {
		p.incremental("none")
		p.sends(20)
		p.hashes("Pay")
		p.config["hash_key"] = "an earlier key"
		p.sends(20).says("column Pay is now sent as a hash").neverShows("7303.2")
		p.sends(0)
		p.config["hash_key"] = "Jefe"
		p.sends(20).says("hashing changed")
		p.holds("Pay", hashOfPay)
		p.sends(0)
	})
}

func TestAGuessCannotBeTestedAgainstTheStateWithoutTheHashKey(t *testing.T) {
	t.Parallel()
	for digest, setting := range map[string]object{
		"partitions": {"partition": object{"prompt": "Org!WID", "values": []string{"org0"}}},
		"prompts":    {"prompts": []object{{"name": "Org!WID", "value": "org0"}}},
	} {
		t.Run(digest, func(t *testing.T) {
			withPayroll(t, 20, func(t *testing.T, p *payroll) {
				p.incremental("none")
				maps.Copy(p.report, setting)
				seen := map[string]bool{}
				for _, key := range []string{"", "one key", "another key"} {
					if key != "" {
						p.config["hash_key"] = key
					}
					p.sends(10)
					p.sends(0)
					seen[gjson.GetBytes(p.state["pay"], digest).Raw] = true
				}
				if len(seen) != 3 {
					t.Errorf("got the digests %v, want one for each key", seen)
				}
			})
		})
	}
}

func TestANewHashKeyLeavesAReportAloneThatHasNothingToHide(t *testing.T) {
	withPayroll(t, 20, func(_ *testing.T, p *payroll) {
		p.incremental("none")
		p.sends(20)
		p.config["hash_key"] = "Jefe"
		p.sends(0)
	})
}

func TestHashOrExcludeRefusesANameThatMatchesNothing(t *testing.T) {
	t.Parallel()
	for _, setting := range []string{"hash_columns", "exclude_columns"} {
		for typo, meant := range map[string]string{"Pai": "Pay", "IBAN": "Bank.IBAN", "Bank.IBN": "Bank.IBAN"} {
			t.Run(setting+" "+typo, func(t *testing.T) {
				withPayroll(t, 1, func(t *testing.T, p *payroll) {
					p.addBank()
					p.discover()
					p.config["hash_key"], p.report[setting] = "Jefe", []string{typo}
					if p.halts(fault.Config, setting, `did you mean "`+meant+`"`); len(p.tenant.Requests(workdaytest.Data, "")) > 0 {
						t.Error("the report was run")
					}
				})
			})
		}
	}
}

func TestHiddenColumnDoesNotSlipOutUnderANewName(t *testing.T) {
	t.Parallel()
	for name, hide := range map[string]func(*payroll){
		"hashed":   func(p *payroll) { p.hashes("Pay") },
		"excluded": func(p *payroll) { p.report["exclude_columns"] = []string{"Pay"} },
		"deselected": func(p *payroll) {
			p.discover()
			p.deselect("pay", "Pay")
		},
	} {
		for where, unlisted := range map[string]bool{"in the schema": false, "only in the rows": true} {
			t.Run(name+" "+where, func(t *testing.T) {
				withPayroll(t, 3, func(_ *testing.T, p *payroll) {
					hide(p)
					p.sends(3)
					p.renameColumn("Pay", "Salary")
					p.edit(func(r *workdaytest.Report) { r.Columns[2].Unlisted = unlisted })
					p.sync().neverShows("7303.2")
					p.sync().neverShows("7303.2")
					p.sync(tap.Job{Resync: []string{"pay"}}).neverShows("7303.2")
					clear(p.state)
					p.sync().neverShows("7303.2")
				})
			})
		}
	}
}

func TestHashedGroupCoversAChildThatTurnsUpInTheRows(t *testing.T) {
	withPayroll(t, 3, func(_ *testing.T, p *payroll) {
		p.addBank()
		p.hashes("Bank")
		p.config["schema_changes"] = "add"
		p.edit(func(r *workdaytest.Report) { r.Columns[4].Children[0].Unlisted = true })
		p.sends(3).says("column Bank.IBAN is new").neverShows(secretIBAN, "Gdynia")
		p.sends(3).neverShows(secretIBAN, "Gdynia")
	})
}

func TestRowHashSeesOnlyTheHashOfAHashedColumn(t *testing.T) {
	withPayroll(t, 1, func(t *testing.T, p *payroll) {
		p.report["key_properties"] = []string{"_row_hash"}
		p.hashes("Pay")
		p.sends(1)
		before := p.table("pay", "_row_hash")
		p.config["hash_key"] = "another key"
		if p.sends(1); slices.Equal(before, p.table("pay", "_row_hash")) {
			t.Error("the generated key does not depend on hash_key, so a guess at the value can be tested against it")
		}
	})
}

func TestPreviewHidesWhatASyncHides(t *testing.T) {
	withPayroll(t, 20, func(t *testing.T, p *payroll) {
		p.hashes("Pay")
		p.report["exclude_columns"], p.report["key_properties"] = []string{"Dept"}, []string{"_row_hash"}
		p.discover()
		var stdout strings.Builder
		var job tap.Job
		sink := p.connect(protocol.NewWriter(t.Context(), &stdout), &job)
		p.must(errors.Join(p.tap(nil).Preview(t.Context(), job, 3, sink), sink.Close()))
		r := &result{t: t, stdout: stdout.String(), messages: parse(t, stdout.String())}
		p.validates(r.neverShows("7303.2", "Legal", "ACTIVATE_VERSION"))
		if p.load(r.messages, true); len(p.tables["pay"]) != 3 || p.bookmark("pay") != "" {
			t.Errorf("got %d rows and the state %s, want 3 and none", len(p.tables["pay"]), p.state["pay"])
		}
		p.holds("Pay", hashOfPay)
	})
}

func TestHashColumnsWithoutAKeyIsRefused(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, false)
	p.reads(object{"report_url": "https://example.com/ccx/service/customreport2/acme/owner/Pay", "hash_columns": []string{"Pay"}})
	_, err := config.Load([]string{p.file("config.json", p.config)})
	(&result{t: t, err: err}).fails(fault.Config, "hash_key")
}

func TestAddColumnsDoesNotCoverUpTheRenameOfAHashedColumn(t *testing.T) {
	withPayroll(t, 20, func(_ *testing.T, p *payroll) {
		p.hashes("Salary") // which the report now calls Pay
		p.report["add_columns"] = []string{"Salary"}
		p.halts(fault.Drift, "neither the schema nor any row has the column Salary").neverShows("7303.2")
	})
}
