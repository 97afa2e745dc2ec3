package workdaytest

import (
	"encoding/xml"
	"strings"
	"testing"
	"time"
)

func people() Report {
	return Report{
		Name:    "People",
		Columns: []Column{{Name: "ID"}, {Name: "Pay", Type: Decimal}, {Name: "Updated", Type: DateTime}},
		Prompts: append(Range("From", "To", DateTime, "Updated"), Instances("Org", "Orgs")),
		Rows: []Row{
			{"ID": "A", "Pay": "9007199254740993.01", "Updated": "2024-01-30T23:59:59.500-08:00", "Orgs": "x"},
			{"ID": "B", "Pay": "0.09", "Updated": time.Date(2024, 1, 31, 8, 0, 0, 0, time.UTC), "Orgs": []string{"x", "y"}},
			{"ID": "C", "Pay": 10, "Updated": "2024-02-20T10:00:00.000-08:00", "Orgs": "z"},
			{"ID": "D"},
		},
	}
}

func ids(t *testing.T, body string) string {
	t.Helper()
	var all strings.Builder
	for _, row := range entries(t, body) {
		all.WriteString(row["ID"].(string))
	}
	return all.String()
}

func TestLayout(t *testing.T) {
	summer := time.Date(2024, 7, 1, 3, 0, 0, 0, time.UTC)
	tenant := New(Report{
		Name: "R",
		Columns: []Column{
			{Name: "Text"}, {Name: "Flag", Type: Boolean}, {Name: "Day", Type: Date}, {Name: "At", Type: DateTime},
			{Name: "Pay", Type: Group, Children: []Column{{Name: "Amount", Type: Decimal}}},
		},
		Rows: []Row{
			{"Text": "Łódź 東京 — \"€\"\n", "Flag": false, "Day": summer, "At": summer, "Pay": []Row{}},
			{"Text": []string{"a", "b"}, "Flag": Raw("null"), "Day": "", "Pay": Row{"Amount": 5}},
		},
	})
	same(t, render(t, tenant, "R", ""), `{
"Report_Entry": [{
   "Text": "Łódź 東京 \u2014 \"\u20ac\"\n",
   "Flag": "0",
   "Day": "2024-07-01",
   "At": "2024-06-30T20:00:00.000-07:00"
},
{
   "Pay": [{
      "Amount": "5"
   }],
   "Text": "a; b",
   "Flag": null
}]
}`)
}

func TestEmptyReportsAndSingleGroupsHaveTwoForms(t *testing.T) {
	tenant := New(Report{Name: "Empty"}, Report{
		Name:    "Single",
		Columns: []Column{{Name: "G", Type: Group, Single: true, Children: []Column{{Name: "A"}}}},
		Rows:    []Row{{"G": Row{"A": "1"}}},
	})
	element := any(map[string]any{"A": "1"})
	same(t, render(t, tenant, "Empty", ""), `{}`)
	same(t, entries(t, render(t, tenant, "Single", ""))[0]["G"], any([]any{element}))
	tenant.Set(func(s *Settings) { s.EmptyList, s.LoneGroups = true, true })
	same(t, render(t, tenant, "Empty", ""), `{"Report_Entry":[]}`)
	same(t, entries(t, render(t, tenant, "Single", ""))[0]["G"], element)
}

func TestPrompts(t *testing.T) {
	dates := func(r *Report) { r.Prompts = Range("From", "To", Date, "Updated") }
	const edge = "2024-01-31T00%3A00%3A00.000-08%3A00"
	for _, tc := range []struct {
		name, query   string
		edit          func(*Report)
		strict        bool
		want, refused string
	}{
		{name: "a blank prompt turns its filter off", query: "From=&To=", want: "ABCD"},
		{name: "the start is inclusive", query: "From=" + edge, want: "BC"},
		{name: "the end is inclusive", query: "To=" + edge, want: "AB"},
		{name: "no offset means Pacific", query: "To=2024-01-30T23:59:59.999", want: "A"},
		{name: "a date prompt covers its whole day", query: "From=2024-01-30-08%3A00;To=2024-01-30", edit: dates, want: "A"},
		{name: "a date in a dateTime prompt is midnight", query: "To=2024-01-30", want: ""},
		{name: "a removed filter passes all", query: "From=" + edge, edit: func(r *Report) { r.RemoveFilter("From") }, want: "ABCD"},
		{name: "as of hides later rows", query: "On=2024-02-01", edit: func(r *Report) { r.Prompts = []Prompt{AsOf("On", Date, "Updated")} }, want: "AB"},
		{name: "a row can belong to several values", query: "Org!WID=x", want: "AB"},
		{name: "a bare ! joins values", query: "Org%21WID=y!z", want: "BC"},
		{name: "an escaped ! does not", query: "Org%21WID=y%21z", want: ""},
		{name: "an unknown prompt is ignored", query: "Form=1", want: "ABCD"},
		{name: "or rejected", query: "Form=1", strict: true, refused: "Form"},
		{name: "a date in a dateTime prompt can be rejected", query: "To=2024-01-30", strict: true, refused: "To"},
		{name: "an unescaped + spoils an offset", query: "To=2024-01-30T09:00:00+05:30", refused: "To"},
		{name: "a required prompt must be given", edit: func(r *Report) { r.Prompts[0].Required = true }, refused: "From is required"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tenant := New(people())
			tenant.Set(func(s *Settings) { s.RejectUnknownPrompts, s.RejectPromptMismatch = tc.strict, tc.strict })
			if tc.edit != nil {
				tenant.Edit("People", tc.edit)
			}
			var body strings.Builder
			err := tenant.Render(&body, "People", tc.query+"&format=json")
			if (err != nil) != (tc.refused != "") || err != nil && !strings.HasSuffix(err.Error(), tc.refused) {
				t.Fatalf("got error %v, want %q", err, tc.refused)
			}
			if err == nil {
				same(t, ids(t, body.String()), tc.want)
			}
		})
	}
}

func TestADayWithNoMidnightStartsAtOne(t *testing.T) {
	zone, err := time.LoadLocation("America/Sao_Paulo")
	if err != nil {
		t.Fatal(err)
	}
	same(t, midnight(time.Date(2018, 11, 4, 0, 0, 0, 0, time.UTC), zone).Format(time.RFC3339), "2018-11-04T01:00:00-02:00")
}

func TestTotals(t *testing.T) {
	unprompted, summing := Control("Unprompted", people()), people()
	unprompted.Prompts = nil
	summing.Name, summing.Total = "Summing", &Total{By: "ID", Sums: []string{"Pay"}}
	summing.Rows[2]["ID"] = "B"
	tenant := New(people(), Control("Control", people(), "Pay"), unprompted, summing)
	type rows = []map[string]any
	for name, tc := range map[string]struct {
		report, query string
		want          rows
	}{
		"sums are exact":                 {"Control", "", rows{{"Count": "4", "Total_Pay": "9007199254741003.1"}}},
		"a control follows its prompts":  {"Control", "From=2024-02-01", rows{{"Count": "1", "Total_Pay": "10"}}},
		"no rows are a count of zero":    {"Control", "From=2099-01-01", rows{{"Count": "0", "Total_Pay": "0"}}},
		"no prompts count everything":    {"Unprompted", "From=2099-01-01", rows{{"Count": "4"}}},
		"a summing report sums by range": {"Summing", "From=2024-01-31", rows{{"ID": "B", "Count": "2", "Total_Pay": "10.09"}}},
	} {
		t.Run(name, func(t *testing.T) { same(t, entries(t, render(t, tenant, tc.report, tc.query)), tc.want) })
	}
}

func TestTrimAppliesToOneAccountAndItsControl(t *testing.T) {
	report := people()
	report.Trim = map[string]Trim{TrimmedUsername: {
		Rows: func(r Record) bool { return r.Text("ID") != "A" }, Columns: []string{"Pay"}, Blank: []string{"Updated"},
	}}
	tenant := start(t, report, Control("Control", report))
	trimmed := func(report, query string) string {
		return fetch(t, tenant.ReportURL(report)+query, basic(TrimmedUsername, TrimmedPassword)).Body
	}
	same(t, entries(t, trimmed("People", "?format=json")), []map[string]any{{"ID": "A"}})
	same(t, entries(t, trimmed("Control", "?format=json")), []map[string]any{{"Count": "1"}})
	same(t, declared(t, trimmed("People", "?xsds"))["Report_EntryType"], "ID=xsd:string Updated=xsd:dateTime")
	same(t, ids(t, get(t, tenant, "format=json").Body), "ABCD")
}

// declared lists the elements of each complex type; * marks those that repeat.
func declared(t *testing.T, xsd string) map[string]string {
	t.Helper()
	var doc struct {
		Types []struct {
			Name     string `xml:"name,attr"`
			Elements []struct {
				Name string `xml:"name,attr"`
				Type string `xml:"type,attr"`
				Max  string `xml:"maxOccurs,attr"`
			} `xml:"sequence>element"`
		} `xml:"complexType"`
	}
	if err := xml.Unmarshal([]byte(xsd), &doc); err != nil {
		t.Fatal(err)
	}
	types := map[string]string{}
	for _, typ := range doc.Types {
		var elements []string
		for _, e := range typ.Elements {
			elements = append(elements, e.Name+"="+e.Type+strings.Replace(e.Max, "unbounded", "*", 1))
		}
		types[typ.Name] = strings.Join(elements, " ")
	}
	return types
}

func TestSchemas(t *testing.T) {
	report := people()
	report.Columns = []Column{
		{Name: "ID", XSDType: "xsd:token"}, {Name: "Orgs", Type: MultiInstance}, {Name: "Pay", Unlisted: true},
		{Name: "G", Type: Group, Children: []Column{{Name: "G", Type: Group, Single: true, Children: []Column{{Name: "N", Type: RichText}}}}},
	}
	tenant := start(t, report)
	same(t, declared(t, get(t, tenant, "xsds").Body), map[string]string{
		"Report_DataType":  "Report_Entry=wd:Report_EntryType*",
		"Report_EntryType": "ID=xsd:token Orgs=xsd:string G=wd:GType*",
		"GType":            "G=wd:G_Type",
		"G_Type":           "N=wd:RichText",
	})
	full := declared(t, get(t, tenant, "xsd").Body)
	same(t, full["Report_EntryType"], "ID=xsd:token Orgs=wd:OrgsObjectType* G=wd:GType*")
	same(t, full["Report_ParametersType"], "From=xsd:dateTime To=xsd:dateTime Org=wd:OrgObjectType*")
	same(t, full["OrgObjectType"], "ID=wd:OrgObjectIDType*")

	tenant.Set(func(s *Settings) { s.SchemaOmitsEmpty = true })
	same(t, declared(t, get(t, tenant, "xsds").Body)["Report_EntryType"], "ID=xsd:token Orgs=xsd:string")
}
