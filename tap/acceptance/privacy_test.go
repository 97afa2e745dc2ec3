package acceptance

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"tap-workday-raas/protocol"
	"tap-workday-raas/tap"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/workdaytest"
)

func TestAChildOfAGroupThatTheSchemaLacksIsNeverSent(t *testing.T) {
	withPayroll(t, 3, func(_ *testing.T, p *payroll) {
		p.addBank()
		p.edit(func(r *workdaytest.Report) { r.Columns[4].Unlisted = true })
		p.report["add_columns"] = []string{"Bank", "Bank.IBAN"}
		p.discover()
		p.report["exclude_columns"] = []string{"Bank.IBAN"}
		p.halts(fault.Config, "name all of Bank in exclude_columns").neverShows(secretIBAN)
		p.report["exclude_columns"] = []string{"Bank.IBAN", "Bank"}
		p.sends(3).neverShows(secretIBAN)
	})
}

func TestAChildOfAGroupInAJSONFileIsNeverSent(t *testing.T) {
	t.Parallel()
	in := newInbox(newPipeline(t, false), "replace", false)
	in.deliver("pay.json", `{"Report_Entry": [{"ID": "E1", "Dependents": [{"Name": "Bo", "SSN": "078-05-1120"}]}]}`)
	in.report["exclude_columns"], in.report["add_columns"] = "Dependents.SSN", "Dependents.SSN"
	in.sync().fails(fault.Config, "inside Dependents").sendsNothing("pay")
}

func TestAGroupIsNotSentAsTextWhileNewColumnsAreHeldBack(t *testing.T) {
	t.Parallel()
	for _, setting := range []object{{"exclude_columns": "SSN"}, {"include_columns": []string{"ID", "Tags", "Dependents"}}} {
		for _, airbyte := range []bool{false, true} {
			in := newInbox(newPipeline(t, airbyte), "latest", false)
			maps.Copy(in.report, setting)
			in.deliver("pay1.json", `{"Report_Entry": [{"ID": "E1", "SSN": "078-05-1120", "Tags": ["{a}"], "Dependents": []}]}`)
			in.discover()
			in.sync().succeeds()
			in.deliver("pay2.json", `{"Report_Entry": [{"ID": "E1", "SSN": "078-05-1120", "Tags": ["{a}"], "Dependents": [{"SSN": "219-09-9999"}]}]}`)
			in.sync().fails(fault.Config, "column Dependents holds a group").sendsNothing("pay").neverShows("219-09-9999")

			in.report["include_columns"], in.config["schema_changes"] = []string{"ID", "Tags", "Dependents"}, "add"
			if r := in.sync().succeeds().neverShows("078-05-1120"); !strings.Contains(r.stdout, "219-09-9999") {
				t.Errorf("the fix did not send the group: %s", r.stdout)
			}
		}
	}
}

func TestAnAirbyteStreamWithAStateSendsNoGroupAsTextBesideADeselectedColumn(t *testing.T) {
	t.Parallel()
	in := newInbox(newPipeline(t, true), "append", false)
	in.deliver("pay1.json", `{"Report_Entry": [{"ID": "E1", "SSN": "078-05-1120", "Dependents": []}]}`)
	in.discover()
	in.deselect("pay", "SSN")
	in.sync().succeeds()
	in.deliver("pay2.json", `{"Report_Entry": [{"ID": "E1", "Dependents": [{"SSN": "219-09-9999"}]}]}`)
	in.sync().fails(fault.Config, "column Dependents holds a group").neverShows("219-09-9999")
}

func TestThePolicyAddSendsNewColumnsButNoHiddenOneUnderANewName(t *testing.T) {
	withPayroll(t, 3, func(t *testing.T, p *payroll) {
		p.config["schema_changes"] = "add"
		refresh := func(deselected ...string) {
			p.discover()
			p.withState()
			for _, column := range deselected {
				p.deselect("pay", column)
			}
		}
		shows := func(value string) {
			t.Helper()
			if r := p.sync().succeeds(); !strings.Contains(r.stdout, value) {
				t.Errorf("%s was not sent: %s", value, r.log())
			}
		}
		p.addColumn(workdaytest.Column{Name: "SSN"}, "078-05-1120")
		refresh("SSN")
		p.sends(3)
		p.addColumn(workdaytest.Column{Name: "Floor"}, "the attic")
		refresh("SSN")
		shows("the attic")

		p.edit(func(r *workdaytest.Report) {
			r.Columns = slices.DeleteFunc(r.Columns, func(c workdaytest.Column) bool { return c.Name == "SSN" })
			for _, row := range r.Rows {
				delete(row, "SSN")
			}
		})
		p.addColumn(workdaytest.Column{Name: "National_ID"}, "078-05-1120")
		refresh()
		p.sync().succeeds().neverShows("078-05-1120").says("National_ID is new, and is held back")
		p.addColumn(workdaytest.Column{Name: "Desk"}, "by the window")
		refresh()
		shows("by the window")
		p.sync(tap.Job{Resync: []string{"pay"}}).succeeds().neverShows("078-05-1120")
		p.report["add_columns"] = "National_ID"
		shows("078-05-1120")
	})
}

func TestASelectedGroupWithNoSelectedColumnStops(t *testing.T) {
	withPayroll(t, 3, func(t *testing.T, p *payroll) {
		if p.airbyte {
			t.Skip("Airbyte selects only at the top level")
		}
		p.addBank()
		p.discover()
		for _, each := range p.entry("pay")["metadata"].([]any) {
			each.(object)["metadata"].(object)["selected"] = len(each.(object)["breadcrumb"].([]any)) <= 2
		}
		p.halts(fault.Catalog, "select pay.Bank.*", "deselect the group itself")
		p.deselect("pay", "Bank")
		p.sends(3).neverShows(secretIBAN)
	})
}

func TestIncludeColumnsKeepsANewColumnOutWithNoStateOrAFreshCatalog(t *testing.T) {
	withPayroll(t, 3, func(_ *testing.T, p *payroll) {
		p.report["include_columns"], p.config["schema_changes"] = []string{"Dept"}, "add"
		p.addColumn(workdaytest.Column{Name: "Pay_Formatted"}, "7,303.20")
		p.addColumn(workdaytest.Column{Name: "Pay_In_Rows", Unlisted: true}, "7,303.20")
		p.sends(3).neverShows("7303.2", "7,303.20")
		clear(p.state)
		p.discover()
		p.validates(p.sends(3).neverShows("7303.2", "7,303.20"))
	})
}

// addBadges adds a second report, which has none of the first one's columns.
func (p *payroll) addBadges() {
	p.tenant.Add(workdaytest.Report{Name: "Badges", Columns: []workdaytest.Column{{Name: "Holder"}}, Rows: []workdaytest.Row{{"Holder": "B1"}}})
	p.reads(object{"report_url": p.tenant.ReportURL("Badges")}, p.report)
}

func TestADefaultColumnMustBeInOneReport(t *testing.T) {
	withPayroll(t, 3, func(t *testing.T, p *payroll) {
		p.addBadges()
		defaults := object{"exclude_columns": "Pay", "key_properties": "ID"}
		p.config["report_defaults"], p.config["concurrency"] = defaults, 1
		p.discover()
		p.tenant.ResetLog()
		if p.sends(3).neverShows("7303.2"); len(p.tables["badges"]) != 1 || len(p.tenant.Requests(workdaytest.Schema, "")) != 2 {
			t.Errorf("got the badges %v, after %d requests for a schema", p.tables["badges"], len(p.tenant.Requests(workdaytest.Schema, "")))
		}
		clear(p.state)
		p.sync(tap.Job{Select: []string{"badges"}}).succeeds()

		defaults["exclude_columns"] = "Pai"
		p.halts(fault.Config, `no report has the column "Pai"; did you mean "Pay"?`).sendsNothing("badges")
		defaults["exclude_columns"] = "Remuneration"
		p.halts(fault.Config, `no report has the column "Remuneration"`).sendsNothing("badges")
	})
}

func TestAFailedReportDoesNotStopOneThatLacksADefaultColumn(t *testing.T) {
	withPayroll(t, 3, func(t *testing.T, p *payroll) {
		p.addBadges()
		p.discover()
		p.config["report_defaults"] = object{"key_properties": "ID"}
		p.edit(func(r *workdaytest.Report) { r.Unshared = []string{workdaytest.Username} })
		if r := p.sync().fails(fault.NotFound).says("none of the reports that could be opened"); len(r.of("RECORD", "badges")) != 1 {
			t.Error("the other report was not sent")
		}
	})
}

func TestADefaultThatHidesNoKnownColumnStopsTheRun(t *testing.T) {
	withPayroll(t, 3, func(_ *testing.T, p *payroll) {
		p.addBadges()
		p.discover()
		p.config["report_defaults"] = object{"exclude_columns": "Remuneration"}
		p.tenant.Edit("Badges", func(r *workdaytest.Report) { r.Unshared = []string{workdaytest.Username} })
		p.halts(fault.NotFound, `hides the column "Remuneration"`, "report badges").neverShows("7303.2")
		p.config["report_defaults"] = object{"exclude_columns": "Pay"}
		p.sync().fails(fault.NotFound).neverShows("7303.2", "hides the column")
	})
}

func TestAFileLoginMayStandInTheDefaults(t *testing.T) {
	in := inSingerInbox(t, "replace")
	in.deliver("pay.csv", "ID,SSN\nE1,078-05-1120\n")
	in.config["report_defaults"], in.report["files"] = object{"files": in.files, "exclude_columns": "SSN"}, object{"pattern": "pay.csv", "password": "**********"}
	if in.sync().succeeds().neverShows("078-05-1120"); len(in.tables["pay"]) != 1 {
		t.Errorf("got %v", in.tables["pay"])
	}
}

func TestDefaultsForCSVPassAJSONFileBy(t *testing.T) {
	t.Parallel()
	in := newInbox(newPipeline(t, false), "replace", false)
	in.deliver("pay.json", `{"Report_Entry": [{"ID": "E1"}]}`)
	in.deliver("days.csv", "ID,Day\nE1,01/02/2024\n")
	in.config["report_defaults"] = object{"files": and(in.files, object{"date_format": "DD/MM/YYYY", "types": object{"column": "Day", "type": "date"}})}
	in.reads(in.report, object{"report_name": "days", "files": object{"pattern": "days.csv"}})
	if r := in.sync().succeeds(); in.table("days", "Day")[0] != "2024-02-01" || r.of("RECORD", "pay")[0].record.Get("Day").Exists() {
		t.Error(r.stdout)
	}
	in.files["date_format"] = "DD/MM/YYYY"
	in.sync().fails(fault.Config, "date_format")
}

func TestUnknownKeysGetOneWarning(t *testing.T) {
	withPayroll(t, 1, func(t *testing.T, p *payroll) {
		p.config["user_agent"], p.config["team"], p.config["_select"] = "a value", "a value", "*.*"
		if log := p.sends(1).neverShows("a value", "_select").log(); strings.Count(log, `ignored: "team", "user_agent"`) != 1 {
			t.Error(log)
		}
	})
}

func TestAReportThatTheCatalogLacksGetsAWarning(t *testing.T) {
	withPayroll(t, 1, func(_ *testing.T, p *payroll) {
		p.discover()
		p.addBadges()
		if p.sends(1).says("the config has the report badges, but the catalog does not"); !p.airbyte {
			p.discover()
			p.entry("badges")["metadata"].([]any)[0].(object)["metadata"].(object)["selected"] = false
			p.sends(1).neverShows("badges")
		}
	})
}

func TestAChangeOfColumnNamesStopsUntilAResync(t *testing.T) {
	withPayroll(t, 3, func(_ *testing.T, p *payroll) {
		p.withState()
		p.sends(3)
		p.config["column_names"] = "snake_case"
		p.discover()
		p.withState()
		p.halts(fault.StateMismatch, "column_names has changed", "drop the table in the warehouse")
		clear(p.tables)
		p.report["resync_id"] = "renamed"
		p.sends(3)
		p.holds("pay", "7303.2")
	})
}

func TestANewTypeNamesTheStepInTheWarehouse(t *testing.T) {
	withPayroll(t, 3, func(_ *testing.T, p *payroll) {
		const step = "give the column its new type in the warehouse, or drop the table there"
		p.withState()
		p.sends(3)
		p.hashes("Pay")
		p.sends(3).says(step)
		p.edit(func(r *workdaytest.Report) { r.Columns[3].Type = workdaytest.Text })
		p.halts(fault.Drift, "Updated has changed from datetime to text", step)
	})
}

func TestEveryWrongCSVSettingIsReported(t *testing.T) {
	t.Parallel()
	in := newInbox(newPipeline(t, false), "replace", false)
	in.deliver("pay.csv", "ID\nE1\n")
	in.files["delimiter"], in.files["encoding"], in.files["date_format"] = "abc", "klingon", "DD"
	in.sync().fails(fault.Config, "delimiter", "encoding", "date_format")
}

// measuringSink keeps the size of the largest batch, and no row.
type measuringSink struct {
	tap.Sink
	rows, largest int
}

func (s *measuringSink) Rows(_ string, _ int64, rows []byte) error {
	s.rows, s.largest = s.rows+bytes.Count(rows, []byte{'\n'}), max(s.largest, len(rows))
	return nil
}

func TestColumnsThatTheSchemaLacksAreSentInSmallBatches(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, false)
	var rows []string
	for i := range 2000 {
		rows = append(rows, fmt.Sprintf(`{"Column_%d":"a"}`, i))
	}
	tenant := p.serve(workdaytest.Report{Name: "Wide", Columns: []workdaytest.Column{{Name: "ID"}}, Body: []byte(`{"Report_Entry":[` + strings.Join(rows, ",") + "]}")})
	p.reads(object{"report_url": tenant.ReportURL("Wide")})
	var job tap.Job
	sink := &measuringSink{Sink: p.connect(protocol.NewWriter(t.Context(), io.Discard), &job)}
	if p.must(p.tap(nil).Sync(t.Context(), job, sink)); sink.rows != len(rows) || sink.largest > 1<<20 {
		t.Errorf("got %d rows, and a batch of %d bytes", sink.rows, sink.largest)
	}
}
