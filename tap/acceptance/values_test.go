package acceptance

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/workdaytest"
)

// validates checks each record against its stream's last SCHEMA, or Airbyte's
// catalog, with formats on and with every column required and no other allowed.
func (p *pipeline) validates(r *result) {
	p.t.Helper()
	schemas := map[string]*jsonschema.Schema{}
	for _, m := range r.messages {
		switch {
		case m.kind == "SCHEMA":
			schemas[m.stream] = p.compileStrictly(m.line.Get("schema").Value())
		case m.kind != "RECORD":
		case p.airbyte && schemas[m.stream] == nil:
			schemas[m.stream] = p.compileStrictly(p.entry(m.stream)["stream"].(object)["json_schema"])
			fallthrough
		default:
			if err := schemas[m.stream].Validate(m.record.Value()); err != nil {
				p.t.Fatalf("%#v\nin %s", err, m.record.Raw)
			}
		}
	}
}

func (p *pipeline) compileStrictly(schema any) *jsonschema.Schema {
	doc, err := json.Marshal(strictly(schema))
	p.must(err)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat = true
	p.must(compiler.AddResource("stream.json", strings.NewReader(string(doc))))
	return compiler.MustCompile("stream.json")
}

func strictly(schema any) object {
	strict := maps.Clone(schema.(object))
	if items, ok := strict["items"]; ok {
		strict["items"] = strictly(items)
	}
	if columns, ok := strict["properties"].(object); ok {
		properties := object{}
		for name, column := range columns {
			properties[name] = strictly(column)
		}
		strict["properties"], strict["required"], strict["additionalProperties"] = properties, slices.Collect(maps.Keys(columns)), false
	}
	return strict
}

func TestEveryRecordOfTheCompanyFitsItsSchema(t *testing.T) {
	t.Parallel()
	forms := object{"decimals": "string", "dates": "date_time", "timestamps": "as_sent", "column_names": "snake_case", "audit_stream": true}
	settings := map[string]object{"the defaults": {}, "all at once": forms}
	for name, value := range forms {
		settings[name] = object{name: value}
	}
	for name, setting := range settings {
		t.Run(name, func(t *testing.T) {
			inBothProtocols(t, func(t *testing.T, p *pipeline) {
				company := workdaytest.Company{Seed: 2, Workers: 60, JournalLines: 40, From: payday.AddDate(0, 0, -9), To: payday.AddDate(0, 0, -1)}
				tenant := p.serve(company.Reports()...)
				tenant.SetClock(payday)
				p.must(json.Unmarshal(company.Config(tenant, workdaytest.Username), &p.config))
				maps.Copy(p.config, setting)
				p.discover()
				p.validates(p.sync().succeeds())
				if workers := len(p.tables["workers"]); workers != 60 {
					t.Errorf("%d workers landed, want 60", workers)
				}
			})
		})
	}
}

// withCells serves a report, cells, whose body is exactly these rows.
func (p *pipeline) withCells(columns []workdaytest.Column, rows string) *workdaytest.Tenant {
	tenant := p.serve(workdaytest.Report{Name: "Cells", Columns: columns, Body: []byte(`{"Report_Entry":[` + rows + `]}`)})
	tenant.SetClock(payday)
	p.reads(object{"report_url": tenant.ReportURL("Cells")})
	return tenant
}

func TestValuesArriveExactly(t *testing.T) {
	t.Parallel()
	type columns = []workdaytest.Column
	group := func(name string, children ...workdaytest.Column) workdaytest.Column {
		return workdaytest.Column{Name: name, Type: workdaytest.Group, Children: children}
	}
	typed := columns{{Name: "N", Type: workdaytest.Decimal}, {Name: "D", Type: workdaytest.Date}, {Name: "T", Type: workdaytest.DateTime}}
	const typedRow = `{"N":"9007199254740993.01","D":"2024-01-31-08:00","T":"2024-01-31T23:30:00.000-08:00"}`
	for name, test := range map[string]struct {
		settings   object
		columns    columns
		rows, want string
	}{
		"booleans are typed, and text is not": {nil, columns{{Name: "B", Type: workdaytest.Boolean}, {Name: "T"}},
			`{"B":"0","T":"0"},{"B":"1"},{"T":"00042"}`,
			`{"B":false,"T":"0"},{"B":true,"T":null},{"B":null,"T":"00042"}`},
		"decimals keep their digits, dates their day and instants their moment": {nil, typed,
			typedRow + `,{"D":"2024-01-31"}`,
			`{"N":9007199254740993.01,"D":"2024-01-31","T":"2024-02-01T07:30:00Z"},{"N":null,"D":"2024-01-31","T":null}`},
		"the settings change only the form": {object{"decimals": "string", "dates": "date_time", "timestamps": "as_sent", "column_names": "snake_case"}, typed,
			typedRow,
			`{"n":"9007199254740993.01","d":"2024-01-31T00:00:00Z","t":"2024-01-31T23:30:00.000-08:00"}`},
		"rich text and unknown types are text": {nil, columns{{Name: "R", Type: workdaytest.RichText}, {Name: "U", XSDType: "xsd:time"}},
			`{"R":"<b>1</b>","U":"09:00:00"}`,
			`{"R":"<b>1</b>","U":"09:00:00"}`},
		"groups nest, and a lone object is a list of one": {nil, columns{group("G", group("H", workdaytest.Column{Name: "N", Type: workdaytest.Decimal}))},
			`{"G":[{"H":[{"N":"1"}]}]},{"G":{"H":{"N":"2"}}}`,
			`{"G":[{"H":[{"N":1}]}]},{"G":[{"H":[{"N":2}]}]}`},
		"two groups make one record": {nil, columns{group("Pay", workdaytest.Column{Name: "P"}), group("Sites", workdaytest.Column{Name: "S"})},
			`{"Sites":[{"S":"a"},{"S":"b"},{"S":"c"}],"Pay":[{"P":"x"},{"P":"y"}]}`,
			`{"Pay":[{"P":"x"},{"P":"y"}],"Sites":[{"S":"a"},{"S":"b"},{"S":"c"}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			inBothProtocols(t, func(t *testing.T, p *pipeline) {
				p.withCells(test.columns, test.rows)
				maps.Copy(p.config, test.settings)
				r := p.sync().succeeds()
				p.validates(r)
				var records []string
				for _, m := range r.of("RECORD", "cells") {
					records = append(records, m.record.Raw)
				}
				if got := strings.Join(records, ","); got != test.want {
					t.Errorf("got  %s\nwant %s", got, test.want)
				}
			})
		})
	}
}

func TestValueThatDoesNotFitNamesItsPlaceOnly(t *testing.T) {
	inBothProtocols(t, func(_ *testing.T, p *pipeline) {
		p.withCells([]workdaytest.Column{{Name: "Active", Type: workdaytest.Boolean}}, `{"Active":"1"},{"Active":"maybe"}`)
		p.sync().fails(fault.Value, "report cells", "row 2", "column Active").sendsNothing("cells").neverShows("maybe")
	})
}

func TestQuietDayIsZeroRowsInEitherSpelling(t *testing.T) {
	withPayroll(t, 0, func(t *testing.T, p *payroll) {
		p.incremental("none")
		p.report["min_rows"] = 0
		for _, emptyList := range []bool{false, true} {
			p.tenant.Set(func(s *workdaytest.Settings) { s.EmptyList = emptyList })
			before := p.bookmark("pay")
			p.nextDay()
			if p.sends(0); p.bookmark("pay") <= before {
				t.Errorf("the bookmark went from %q to %q", before, p.bookmark("pay"))
			}
		}
	})
}

func TestErrorAsDataFailsSafely(t *testing.T) {
	t.Parallel()
	for name, answer := range map[string]workdaytest.Fault{
		"an error object": workdaytest.Reply(http.StatusOK, "application/json", `{"error":"x"}`),
		"a page":          workdaytest.Reply(http.StatusOK, "text/html", "<html><body>Sign in</body></html>"),
		"no body":         workdaytest.Reply(http.StatusOK, "application/json", ""),
	} {
		t.Run(name, func(t *testing.T) {
			withPayroll(t, 3, func(t *testing.T, p *payroll) {
				p.config["retry_for"] = "0s"
				p.withState()
				p.sends(3)
				p.tenant.Inject(workdaytest.Data, "Pay", answer)
				if p.halts(fault.Response); len(p.tables["pay"]) != 3 {
					t.Errorf("the table has %d rows, want 3", len(p.tables["pay"]))
				}
			})
		})
	}
}

func TestColumnNotInTheXSDIsNeverDroppedInSilence(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, p *pipeline) {
		p.withCells([]workdaytest.Column{{Name: "ID"}}, strings.Repeat(`{"ID":"early"},`, 4999)+`{"ID":"late","Bonus":"100"}`)
		r := p.sync().succeeds().says("column Bonus is new")
		if p.airbyte {
			r.says("add_columns")
			p.config["reports"].([]object)[0]["add_columns"] = []string{"Bonus"}
			p.discover()
			r = p.sync().succeeds()
		}
		p.validates(r)
		records := r.of("RECORD", "cells")
		if got := fmt.Sprint(records[0].record, records[4999].record); got != `{"ID":"early","Bonus":null} {"ID":"late","Bonus":"100"}` {
			t.Errorf("the first and last rows are %s", got)
		}
	})
}

func TestSameNameTwiceIsRefusedBeforeAnyRequest(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, false)
	tenant := p.withCells(nil, "")
	p.reads(object{"report_name": "workers", "report_url": tenant.ReportURL("Cells")}, object{"report_name": "Workers", "report_url": tenant.ReportURL("Cells")})
	_, err := config.Load([]string{p.file("config.json", p.config)})
	if (&result{t: t, err: err}).fails(fault.Config, `"Workers"`); len(tenant.Requests(workdaytest.Any, "")) > 0 {
		t.Error("a request was made")
	}
}

func TestOneBadReportStopsNoOtherAndKeepsEveryBookmark(t *testing.T) {
	withPayroll(t, 3, func(t *testing.T, p *payroll) {
		p.incremental("none")
		var reports []object
		for _, name := range []string{"a", "b", "c", "d"} {
			report, entry := p.tenant.Report("Pay"), maps.Clone(p.report)
			report.Name, entry["report_url"] = name, p.tenant.ReportURL(name)
			p.tenant.Add(report)
			reports = append(reports, entry)
		}
		p.reads(reports...)
		p.sync().succeeds()
		before := p.bookmark("a")
		p.reads(reports[:3]...)
		p.discover()
		p.nextDay()
		p.tenant.Inject(workdaytest.Data, "b", workdaytest.Permanent500())
		p.sync().fails(fault.NotFound, "report b").sendsNothing("b")
		for name, moves := range map[string]bool{"a": true, "b": false, "c": true, "d": false} {
			if got := p.bookmark(name); got < before || got > before != moves {
				t.Errorf("the bookmark of %s went from %s to %q", name, before, got)
			}
		}
	})
}
