package csv_test

import (
	"strings"
	"testing"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/format/csv"
	"tap-workday-raas/tap/internal/rowtest"
	"tap-workday-raas/tap/row"
)

func TestTheHeaderIsFound(t *testing.T) {
	const export = "Headcount,,,,\nEffective as of,2024-01-31,,,\n,Worker,,Job,\n,ID,Name,Title,Pay\nActive,E1,Ada,Chief,5\n"
	for name, c := range map[string]struct{ file, known, names string }{
		"a Workday export":                  {export, "", "column_1 ID Name Title Pay"},
		"a Workday export with a key":       {export, "id", "column_1 ID Name Title Pay"},
		"a key that has no heading":         {export, "column_1", "column_1 ID Name Title Pay"},
		"prompts that are not padded":       {"Pay\nCompany,Acme\nAs of,2024-01-31\n\nID,Name,Pay\n1,Ada,5\n", "", "ID Name Pay"},
		"a prompt with the key's name":      {"Company,Acme,\nCompany,Name,Pay\nAcme,Ada,5\n", "Company", "Company Name Pay"},
		"fewer headings than cells":         {"ID,Name,,,\nE1001,Ada,2020-01-01,5,x\n", "", "ID Name column_3 column_4 column_5"},
		"an empty column with no heading":   {"ID,,Name,\n1,,Ada,\n", "", "ID Name"},
		"the same, once it is known":        {"ID,,Name\n1,,Ada\n", "ID column_2", "ID column_2 Name"},
		"a heading twice":                   {"ID,Name,Name,Name_2,Name\n1,a,b,c,d\n", "", "ID Name Name_3 Name_2 Name_4"},
		"a key that is the second of those": {"Name,Name\n1,a\n", "Name_2", "Name Name_2"},
		"digits in headings":                {"ID,Address_1\n1,a\n", "", "ID Address_1"},
		"years as headings, with a key":     {"ID,2023,2024\n1,5,6\n", "ID", "ID 2023 2024"},
		"only words, with a key":            {"Name,City\nAda,London\n", "name", "Name City"},
		"a name in snake case":              {"Title\nHireDate,City\nMay,London\n", "hire_date", "HireDate City"},
		"a value that is the key's name":    {"ID,Country,\n1,ID,x\n", "ID", "ID Country column_3"},
		"a full prompt and a blank line":    {"As of,2024-01-31\n\nID,Name\n1,Ada\n", "", "ID Name"},
		"no rows":                           {"ID,Name\n", "", "ID Name"},
	} {
		t.Run(name, func(t *testing.T) {
			names, err := csv.Options{Known: strings.Fields(c.known)}.Header(t.Context(), strings.NewReader(c.file), nil)
			if got := strings.Join(names, " "); err != nil || got != c.names {
				t.Errorf("got %q and the error %v, want %q", got, err, c.names)
			}
		})
	}
}

func TestNoHeaderIsGuessedFromData(t *testing.T) {
	for name, c := range map[string]struct{ file, known string }{
		"one row":                                {"E1001,SECRET,2020-01-01,5\n", ""},
		"only a code":                            {"SECRET,E1\nBo,E2\n", ""},
		"only an address":                        {"SECRET,a@example.com\n", ""},
		"only words":                             {"SECRET,London\nBo,Paris\n", ""},
		"a later row of words":                   {"E1,SECRET,5\nBo,SECRET,none\nE3,Cy,7\n", ""},
		"a title above rows":                     {"Workers,,\nE1,SECRET,5\n", ""},
		"a prompt above rows":                    {"Workers,,,,\nCompany,SECRET,,,\nE1,Ada,5,6,7\n", ""},
		"a prompt as wide as the table":          {"Company,SECRET\nID,Name\n1,Ada\n", ""},
		"a first row with its date empty":        {"SECRET,Lee,\nBo,Ng,2020-01-01\n", ""},
		"a rare value among words":               {"SECRET,Sales\nBo,\"3rd line\"\nCy,\n,Ops\n,Law\n", ""},
		"a prompt above odd headings":            {"Company,SECRET,\nName,401k,Pay\nAda,5,6\n", ""},
		"the same with the key's name":           {"Company,SECRET,\nCompany,Q1,Pay\nAcme,5,6\n", "Company"},
		"the same above a column of words":       {"Company,SECRET,\nCompany,Name,Q1\nAcme,Ada,5\n", "Company"},
		"the key's name in a first row":          {"E1,SECRET,ID,5\nE2,Bo,FR,6\n", "ID"},
		"a column's name among words":            {"SECRET,ID,Sales\nBo,FR,Ops\n", "Name Country ID"},
		"the key's name in a later row of words": {"Bo,FR\nSECRET,ID\nCy,US\n", "ID"},
		"semicolons":                             {"E1;SECRET;5\n", ""},
		"a known column that none names":         {"SECRET,London\n1,2\n", "ID"},
		"a value that is a column's name":        {"E1,SECRET,ID\nE2,Bo,FR\n", "ID Name Country"},
		"the same in a later row":                {"E1,SECRET,FR\nE2,SECRET,ID\n", "ID"},
	} {
		t.Run(name, func(t *testing.T) {
			rowtest.Read(t, csv.Options{Known: strings.Fields(c.known)}.Read, row.Layout{}, strings.NewReader(c.file)).WantFault(t, fault.Response, "skip_rows")
		})
	}
}

func TestUnitsBelowTheHeaderAreNoRow(t *testing.T) {
	for _, known := range []string{"", "ID", "ID Name Pay"} {
		for _, units := range []string{",,SECRET", "--,----,---"} {
			options, file := csv.Options{Known: strings.Fields(known)}, "ID,Name,Pay\n"+units+"\n1,Ada,5\n2,Bo,6\n"
			rowtest.Read(t, options.Read, row.Layout{}, strings.NewReader(file)).WantFault(t, fault.Response, "skip_rows")
			options.SkipRows = new(0)
			rowtest.Read(t, options.Read, row.Layout{}, strings.NewReader(file)).WantRows(t, "{}", "{}", "{}")
		}
	}
}

func TestAnErrorQuotesNoHeadingOfAnotherFile(t *testing.T) {
	_, err := csv.Options{}.Header(t.Context(), strings.NewReader("ID,Name\n1,Ada\n"), []string{"SECRET"})
	if err == nil || strings.Contains(err.Error(), "SECRET") {
		t.Errorf("got the error %v", err)
	}
}

func TestASubtotalStopsTheFile(t *testing.T) {
	read := func(line string, skip *int) rowtest.Output {
		file := "ID,Name,Pay\n1,Ada,10\n" + line + "\n" + strings.Repeat("2,Bo,25\n", 9)
		return rowtest.Read(t, csv.Options{SkipLastRows: skip}.Read, rowtest.People, strings.NewReader(file))
	}
	for _, line := range []string{"Total,,10", ",Subtotal:,10", `"Sales Totals",,10`} {
		read(line, nil).WantFault(t, fault.Response, "line 3:", "subtotals off")
		read(line, new(1)).WantFault(t, fault.Response, "line 3:", "subtotals off")
	}
	for line, skip := range map[string]*int{"Total,Paris,10": nil, "Total Rewards,,10": nil, "Total,,10": new(0)} {
		if got := read(line, skip); got.Err != nil || got.Stats.Rows != 11 {
			t.Errorf("%s: got %d rows and the error %v", line, got.Stats.Rows, got.Err)
		}
	}
}

func TestAHiddenColumnIsNotSentAsItsSecondCopy(t *testing.T) {
	options := csv.Options{Known: []string{"ssn"}, Hidden: []string{"ssn"}}
	rowtest.Read(t, options.Read, row.Layout{}, strings.NewReader("ID,SSN,SSN\n1,SECRET,SECRET\n")).WantFault(t, fault.Config, "SSN_2", "exclude_columns")
	rowtest.Read(t, options.Read, row.Layout{}, strings.NewReader("ID,SSN,ssn\n1,SECRET,SECRET\n")).WantFault(t, fault.Config, "the other, SSN,")
	options.Known = append(options.Known, "SSN_2")
	rowtest.Read(t, options.Read, row.Layout{}, strings.NewReader("ID,SSN,SSN\n1,SECRET,SECRET\n")).WantRows(t, "{}")
}

func TestALateValueWithNoHeadingIsANewColumn(t *testing.T) {
	got := rowtest.Read(t, csv.Options{}.Read, rowtest.Keyed("", rowtest.Text), strings.NewReader("V,\n"+strings.Repeat("a,\n", 500)+"b,c\n"))
	if got.Err != nil || !strings.HasSuffix(string(got.Rows), `{"V":"b","column_2":"c"}`+"\n") {
		t.Errorf("got the columns %v and the error %v", got.Stats.Found, got.Err)
	}
}

func TestLinesBelowTheTable(t *testing.T) {
	const table = "ID,Name,Pay\n1,Ada,10\n2,Bo,25\n"
	for footer, lines := range map[string]int{
		"Total,,35": 1, "Total,35\n\n": 1, ",Grand Total:,35\n": 1, ",,35\n": 1, "TOTAL (2 rows),,35\n": 1, "Total,,n/a\n": 1,
		"SECRET\n": 1, "SECRET,,\n": 1, "Page 1,,\n": 1, "Total,,35\nE9,,\n": 2, "This report is SECRET,,\n": 1, "\nSECRET,,\n": 2, "Total,,35\n\nSECRET, do not share\nPage 1\n": 4,
	} {
		t.Run(footer, func(t *testing.T) {
			rowtest.Read(t, csv.Options{}.Read, rowtest.People, strings.NewReader(table+footer)).WantFault(t, fault.Response, "skip_last_rows", "line ")
			rowtest.Read(t, csv.Options{SkipLastRows: &lines}.Read, rowtest.People, strings.NewReader(table+footer)).
				WantRows(t, `{"ID":"1","Name":"Ada","Pay":10}`, `{"ID":"2","Name":"Bo","Pay":25}`)
		})
	}
	for last, skip := range map[string]*int{"Total Rewards,,5": nil, "3,Total,5": nil, "3,,": nil, "Total,,5": new(0)} {
		if got := rowtest.Read(t, csv.Options{SkipLastRows: skip}.Read, rowtest.People, strings.NewReader(table+last)); got.Err != nil || got.Stats.Rows != 3 {
			t.Errorf("%s: got %d rows and the error %v", last, got.Stats.Rows, got.Err)
		}
	}
	rowtest.Read(t, csv.Options{SkipLastRows: new(1)}.Read, rowtest.People, strings.NewReader(table+"Total,,35\nPage 1\n")).WantFault(t, fault.Response, "line 4:", "skip_last_rows")
}

func TestQuotes(t *testing.T) {
	read := func(rows string) rowtest.Output {
		return rowtest.Read(t, csv.Options{}.Read, rowtest.People, strings.NewReader("ID|Name|Pay\n"+rows))
	}
	read("E1|Robert \"Bo\" Lee|\nE2|5\" tall|\nE3|6\"|\n").
		WantRows(t, `{"ID":"E1","Name":"Robert \"Bo\" Lee","Pay":null}`, `{"ID":"E2","Name":"5\" tall","Pay":null}`, `{"ID":"E3","Name":"6\"","Pay":null}`)
	read("E1|\"a|b\nc\"|\n").WantRows(t, `{"ID":"E1","Name":"a|b\nc","Pay":null}`)
	for _, rows := range []string{
		"1|\"SECRET|5\n2|Bo|6\n3|Cy\"|7\n", "\"1|SECRET|5\r\n2\"|Bo|6\r\n", "1|\"SECRET|5\n\n2|Bo|6\n3|\"Cy|7\n",
	} {
		read(rows).WantFault(t, fault.Response, "line 2:", "quote")
	}
	rowtest.Read(t, csv.Options{}.Read, rowtest.People, strings.NewReader("ID,Name,Pay\n1,\"Flat 2, High St\nLondon, UK\",5\n")).
		WantRows(t, `{"ID":"1","Name":"Flat 2, High St\nLondon, UK","Pay":5}`)
}

func TestARowProvesTheOrderOfItsColumnsDates(t *testing.T) {
	layout := rowtest.LayoutOf(rowtest.Date, rowtest.Column("At", catalog.DateTime))
	read := func(rows string) rowtest.Output {
		return rowtest.Read(t, csv.Options{}.Read, layout, strings.NewReader("V,At\n"+rows))
	}
	read("31/01/2024,\n01/02/2024,\n").WantRows(t, `{"V":"2024-01-31","At":null}`, `{"V":"2024-02-01","At":null}`)
	read("1.2.2024,1/2/2024 9:00Z\n13.1.2024,1/13/2024 9:00Z\n").
		WantRows(t, `{"V":"2024-02-01","At":"2024-01-02T09:00:00Z"}`, `{"V":"2024-01-13","At":"2024-01-13T09:00:00Z"}`)
	if late := read(strings.Repeat("01/02/2024,\n", 150_000) + "31/01/2024,\n"); late.Err != nil || strings.Count(string(late.Rows), "2024-02-01") != 150_000 {
		t.Errorf("a proof in the last row gave the error %v", late.Err)
	}
	read("01/02/2024,\n03/04/2024,\n").WantFault(t, fault.Value, "line 2:", "date_format")
	read("01/02/2024,31/01/2024 9:00\n").WantFault(t, fault.Value, "line 2:", "date_format")
	read("31/01/2024,\n01/02/2024,\n01/31/2024,\n").WantFault(t, fault.Value, "line 4:", "one order")
}
