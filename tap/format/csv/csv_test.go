package csv_test

import (
	"bytes"
	stdcsv "encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/format"
	"tap-workday-raas/tap/format/csv"
	"tap-workday-raas/tap/format/json"
	"tap-workday-raas/tap/internal/charset"
	"tap-workday-raas/tap/internal/rowtest"
	"tap-workday-raas/tap/row"
)

const cleanCSV = "ID,Name,Pay\n007,\"Zoë\n\"\"Z\"\"\",1.50\n8,,\n"

func TestCSVAsPeopleSaveIt(t *testing.T) {
	with := strings.NewReplacer
	for name, c := range map[string]struct {
		file    string
		options csv.Options
	}{
		"clean":                        {file: cleanCSV},
		"no final line break":          {file: strings.TrimSpace(cleanCSV)},
		"a byte order mark":            {file: charset.BOM + cleanCSV},
		"UTF-16 with tabs":             {file: rowtest.UTF16(unicode.UseBOM, with(",", "\t").Replace(cleanCSV))},
		"UTF-16 by name":               {rowtest.UTF16(unicode.IgnoreBOM, cleanCSV), csv.Options{Encoding: "UTF-16LE"}},
		"Windows-1252":                 {with("ë", "\xeb").Replace(cleanCSV), csv.Options{Encoding: "cp1252"}},
		"CRLF":                         {file: with("\n", "\r\n").Replace(cleanCSV)},
		"CR twice before LF":           {file: with("Pay\n", "Pay\r\r\n", "1.50\n", "\"1.50\"\r\r\n", ",\n", ",\r\r\n").Replace(cleanCSV)},
		"CR":                           {file: with("\n", "\r").Replace(cleanCSV)},
		"semicolons and decimal comma": {file: with(",", ";", ".", ",").Replace(cleanCSV)},
		"bars":                         {file: with(",", "|").Replace(cleanCSV)},
		"a delimiter by setting":       {with(",", "§").Replace(cleanCSV), csv.Options{Delimiter: "§"}},
		"a sep line":                   {file: "sep=^\r\n" + with(",", "^").Replace(cleanCSV)},
		"blank rows":                   {file: "\n,,\n" + with("\n8", "\n\n \n,,\n8").Replace(cleanCSV) + ",,\n\n"},
		"a title":                      {file: "Workers\n\n" + cleanCSV},
		"a padded title":               {file: "Workers,,\n\"As of May 1, 2024\",,\n" + cleanCSV},
		"lines skipped by setting":     {"a,b,c\n5\" disks\n" + cleanCSV, csv.Options{SkipRows: new(2)}},
		"spaces around names":          {file: with("ID,Name,Pay", "ID , \"Name\",\u00a0Pay ").Replace(cleanCSV)},
		"spaces after delimiters":      {file: with(",", ", ").Replace(cleanCSV)},
		"another order":                {file: "Pay,Name,ID\n 1.50 ,\"Zoë\n\"\"Z\"\"\",007\n ,,8\n"},
		"an empty last column":         {file: with("Pay", "Pay,", "1.50", "1.50,", "8,,", "8,,,").Replace(cleanCSV)},
	} {
		t.Run(name, func(t *testing.T) {
			rowtest.Read(t, format.Detect(c.options), rowtest.People, iotest.OneByteReader(strings.NewReader(c.file))).
				WantRows(t, `{"ID":"007","Name":"Zoë\n\"Z\"","Pay":1.50}`, `{"ID":"8","Name":null,"Pay":null}`)
			names, _, err := format.ColumnNames(t.Context(), strings.NewReader(c.file), c.options, nil)
			if slices.Sort(names); err != nil || !slices.Equal(names, []string{"ID", "Name", "Pay"}) {
				t.Errorf("discovery found %q, error %v", names, err)
			}
		})
	}
}

func TestCSVErrorsNameTheCauseAndTheSetting(t *testing.T) {
	for name, c := range map[string]struct {
		file  string
		code  *fault.Code
		words []string
	}{
		"a short row":                 {cleanCSV + "\nSECRET,x\n", fault.Response, []string{"line 6:", "2 cells", "has 3"}},
		"a long row is no header":     {"ID,Name\nSECRET,a,b,c,d\n", fault.Response, []string{"line 2:", "5 cells"}},
		"a quote that never closes":   {cleanCSV + "9,\"SECRET,1\n", fault.Response, []string{"line 5:", "quote"}},
		"text after a closing quote":  {cleanCSV + "9,\"a\"SECRET,1\n", fault.Response, []string{"line 5:", "quote"}},
		"bad UTF-8":                   {cleanCSV + "9,SECRET\xeb,1\n", fault.Response, []string{"line 5:", "encoding"}},
		"UTF-16 with no mark":         {rowtest.UTF16(unicode.IgnoreBOM, "ID,Name\n1,a\n"), fault.Response, []string{"encoding"}},
		"no header":                   {"1,SECRET,2\n", fault.Response, []string{"none of the report's columns"}},
		"an empty file":               {"\r\n", fault.Response, []string{"no header"}},
		"a workbook":                  {"PK\x03\x04SECRET", fault.Response, []string{"workbook"}},
		"a bad value":                 {cleanCSV + "9,a,SECRET\n", fault.Value, []string{"line 5:", "column Pay"}},
		"1.234 beside semicolons":     {"ID;Pay\n1;1.234\n", fault.Value, []string{"line 2:", "decimal_separator"}},
		"a decimal comma beside tabs": {"ID\tPay\n1\t1.234\n2\t12,5\n", fault.Value, []string{"line 3:", "decimal_separator"}},
		"two files joined":            {cleanCSV + charset.BOM + cleanCSV, fault.Response, []string{"line 5:", "header comes again"}},
		"JSON below a comment":        {"// SECRET\n" + rowtest.Report(`{"ID":"1"}`), fault.Response, []string{"JSON with other text above"}},
		"countless cells":             {cleanCSV + strings.Repeat("a,", catalog.MaxColumns), fault.Limit, []string{"columns"}},
	} {
		t.Run(name, func(t *testing.T) {
			rowtest.Read(t, format.Detect(csv.Options{}), rowtest.People, strings.NewReader(c.file)).WantFault(t, c.code, c.words...)
		})
	}
}

func TestCharactersThatAFilesEncodingLacksAreCounted(t *testing.T) {
	loneSurrogate := func(file string) string {
		return strings.ReplaceAll(rowtest.UTF16(unicode.UseBOM, file), "?\x00", "\x00\xD8")
	}
	for name, c := range map[string]struct {
		file, encoding string
		replaced       int64
	}{
		"Shift-JIS":                    {"ID,Name\n1,a\xFFb\n", "shift_jis", 1},
		"UTF-16":                       {loneSurrogate("ID,Name\n1,a?b\n"), "", 1},
		"JSON in UTF-16":               {loneSurrogate(rowtest.Report(`{"ID":"1","Name":"a?b"}`)), "", 1},
		"not a U+FFFD sent in UTF-16":  {rowtest.UTF16(unicode.UseBOM, "ID,Name\n1,a\uFFFDb\n"), "", 0},
		"not a U+FFFD sent in UTF-8":   {"ID,Name\n1,a\uFFFDb\n", "", 0},
		"not when a mark overrules it": {charset.BOM + "ID,Name\n1,a\uFFFDb\n", "shift_jis", 0},
	} {
		t.Run(name, func(t *testing.T) {
			got := rowtest.Read(t, format.Detect(csv.Options{Encoding: c.encoding}), rowtest.People, iotest.OneByteReader(strings.NewReader(c.file)))
			got.WantRows(t, "{\"ID\":\"1\",\"Name\":\"a\uFFFDb\",\"Pay\":null}")
			if got.Stats.Replaced != c.replaced {
				t.Errorf("counted %d, want %d", got.Stats.Replaced, c.replaced)
			}
		})
	}
}

func TestAHeaderInDoubtNeedsASetting(t *testing.T) {
	for name, c := range map[string]struct {
		file, setting string
		options       csv.Options
		first         string
	}{
		"two delimiters fit":   {"ID;Name, full;Pay, net\n1;Doe, J;1,5\n", "delimiter", csv.Options{Delimiter: ";"}, "ID"},
		"an unusual delimiter": {"ID^Name\n1^SECRET\n", "delimiter", csv.Options{Delimiter: "^"}, "ID"},
		"it may be values":     {"\n2024,SECRET\n2025,b\n", "skip_rows to 1", csv.Options{SkipRows: new(1)}, "2024"},
	} {
		t.Run(name, func(t *testing.T) {
			rowtest.Read(t, format.Detect(csv.Options{}), row.Layout{}, strings.NewReader(c.file)).WantFault(t, fault.Response, c.setting)
			if told := rowtest.Read(t, format.Detect(c.options), row.Layout{}, strings.NewReader(c.file)); told.Err != nil || told.Stats.Header[0] != c.first {
				t.Errorf("with the setting: got %q, error %v", told.Stats.Header, told.Err)
			}
		})
	}
}

func TestCommasInATitleAndInNumbersRaiseNoDoubt(t *testing.T) {
	got := rowtest.Read(t, format.Detect(csv.Options{}), row.Layout{}, strings.NewReader("Workers, May\nID;Name;Pay\n1;a;1,5\n2;b;2,5\n"))
	if got.Err != nil || !slices.Equal(got.Stats.Header, []string{"ID", "Name", "Pay"}) {
		t.Errorf("got %q, error %v", got.Stats.Header, got.Err)
	}
}

func TestWrongCSVSettingsAreRefused(t *testing.T) {
	for _, c := range []struct {
		setting string
		options csv.Options
	}{
		{"delimiter", csv.Options{Delimiter: `"`}},
		{"encoding", csv.Options{Encoding: "klingon"}},
		{"decimal_separator", csv.Options{DecimalSeparator: "comma"}},
		{"date_format", csv.Options{DateFormat: "MM/YYYY"}},
		{"date_format", csv.Options{DateFormat: "%d/%m/%Y"}},
	} {
		rowtest.Read(t, format.Detect(c.options), rowtest.People, strings.NewReader(cleanCSV)).WantFault(t, fault.Config, c.setting)
	}
}

// pairs maps a cell to the value that the target gets.
type pairs map[string]string

func TestCSVNotations(t *testing.T) {
	for _, c := range []struct {
		name    string
		column  catalog.Column
		options csv.Options
		values  pairs
		refused []string
		setting string
	}{
		{"booleans", rowtest.Boolean, csv.Options{}, pairs{"TRUE": "true", "no": "false", "Y": "true", "0": "false"}, []string{"maybe"}, ""},
		{
			"numbers that show their separator", rowtest.Decimal, csv.Options{},
			pairs{"1.234": "1.234", "1,234.50": "1234.50", "1,234,567": "1234567", "12,34,567.0": "1234567.0",
				"1\u00a0234.5": "1234.5", "1'234": "1234", "(1.50)": "-1.50", "5-": "-5", "\u22125": "-5", "-$1,000.00": "-1000.00", "12 €": "12"},
			[]string{"1,234", "1.234,50", "1,5", "0,123", "-12,345", "1,23,4", "1.2.3", "15%", "--5", "(-5)", "$", "1 2"}, "decimal_separator",
		},
		{
			"numbers that show their separator, beside semicolons", rowtest.Decimal, csv.Options{Delimiter: ";"},
			pairs{"1.234,50": "1234.50", "1,5": "1.5", "0,123": "0.123", "1\u00a0234,5": "1234.5", "1.5": "1.5"}, []string{"1,234", "1.234"}, "decimal_separator",
		},
		{"a decimal comma", rowtest.Decimal, csv.Options{DecimalSeparator: ","}, pairs{"1,234": "1.234", "1.234": "1234"}, []string{"1.5", "0.123"}, "decimal_separator"},
		{"a decimal point", rowtest.Decimal, csv.Options{DecimalSeparator: "."}, pairs{"1,234": "1234", "1.234": "1.234"}, []string{"1,5"}, "decimal_separator"},
		{
			"dates that show their order", rowtest.Date, csv.Options{},
			pairs{"31/01/2024": `"2024-01-31"`, "1/31/2024": `"2024-01-31"`, "02.02.2024": `"2024-02-02"`, "2024/1/2": `"2024-01-02"`, "20240102": `"2024-01-02"`,
				"2-JAN-2024": `"2024-01-02"`, "January 2, 2024": `"2024-01-02"`, "2024-01-02 00:00:00": `"2024-01-02"`},
			[]string{"01/02/2024", "31/01/24", "45322", "2024", "2024-01-02 10:00", "30/02/2024"}, "date_format",
		},
		{"day first", rowtest.Date, csv.Options{DateFormat: "DD/MM/YYYY"}, pairs{"01/02/2024": `"2024-02-01"`, "1/2/2024": `"2024-02-01"`, "2024-01-02": `"2024-01-02"`}, []string{"01/31/2024"}, "date_format"},
		{"no separators", rowtest.Date, csv.Options{DateFormat: "ddmmyyyy"}, pairs{"01022024": `"2024-02-01"`}, nil, ""},
		{"the day before the month", rowtest.Date, csv.Options{DateFormat: "YYYY-DD-MM"}, pairs{"2024-01-02": `"2024-02-01"`}, nil, ""},
		{
			"times", rowtest.DateTime, csv.Options{DateFormat: "MM/DD/YYYY hh:mm"},
			pairs{"1/2/2024 3:04 PM": `"2024-01-02T23:04:00Z"`, "1/2/2024 12:04:05 am": `"2024-01-02T08:04:05Z"`, "1/2/2024": `"2024-01-02T08:00:00Z"`,
				"2024-01-02 03:04:05.60+0100": `"2024-01-02T02:04:05.60Z"`, "2024-01-02T03:04 UTC": `"2024-01-02T03:04:00Z"`},
			[]string{"1/2/2024 13:04 PM", "1/2/2024 25:00", "1/2/2024 10:00 CET"}, "",
		},
		{"a hash is of Workday's spelling", rowtest.As(catalog.Hashed, rowtest.Date), csv.Options{}, pairs{"31/01/2024": rowtest.Hashed("2024-01-31")}, nil, ""},
		{"text is untouched", rowtest.Text, csv.Options{}, pairs{"  1,234  ": `"  1,234  "`, "a\x00": `"a�"`}, nil, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			read := func(value string) rowtest.Output {
				return rowtest.Read(t, format.Detect(c.options), rowtest.LayoutOf(c.column), strings.NewReader("V\n\""+value+"\"\n"))
			}
			for value, want := range c.values {
				t.Run(value, func(t *testing.T) { read(value).WantRows(t, `{"V":`+want+`}`) })
			}
			for _, value := range c.refused {
				t.Run(value, func(t *testing.T) { read(value).WantFault(t, fault.Value, "line 2:", "column V", c.setting) })
			}
		})
	}
}

func TestAHeaderMayDifferInCaseAndSpaces(t *testing.T) {
	got := rowtest.Read(t, format.Detect(csv.Options{}), rowtest.LayoutOf(rowtest.Column("Hire_Date", catalog.Date), rowtest.Off(rowtest.Decimal)), strings.NewReader("hire date,v\n2024-01-31,1"))
	if got.WantRows(t, `{"Hire_Date":"2024-01-31"}`); len(got.Stats.Found) > 0 || !slices.Equal(got.Stats.Header, []string{"Hire_Date", "V"}) {
		t.Errorf("got %+v", got.Stats)
	}
}

func TestTheHeaderIsReportedEvenWithNoRows(t *testing.T) {
	got := rowtest.Read(t, format.Detect(csv.Options{}), rowtest.People, strings.NewReader("Pay,Bonus,ID"))
	if got.WantRows(t); fmt.Sprint(got.Stats.Header, got.Stats.Found) != "[Pay Bonus ID] [Bonus]" {
		t.Errorf("got %+v", got.Stats)
	}
}

func TestCSVAndJSONGiveTheSameRowsAndDigests(t *testing.T) {
	layout := rowtest.Keyed("ID", rowtest.People.Columns...)
	layout.Sums = []string{"Pay"}
	content, rows := []string{"Bonus,Pay,ID"}, []string{}
	for i := range 10_000 {
		bonus := strings.Repeat("a,\n", i%90) + "b"
		content = append(content, fmt.Sprintf(`"%s",%d.5,%d`, bonus, i, i))
		rows = append(rows, fmt.Sprintf(`{"ID":"%d","Pay":"%d.5","Bonus":%q}`, i, i, bonus))
	}
	whole := strings.Join(content, "\n")
	got, want := rowtest.Read(t, format.Detect(csv.Options{}), layout, strings.NewReader(whole)), rowtest.Read(t, json.Read, layout, strings.NewReader(rowtest.Report(rows...)))
	if got.Err != nil || !bytes.Equal(got.Rows, want.Rows) || !bytes.Equal(got.Digests, want.Digests) {
		t.Errorf("they differ; error %v", got.Err)
	}
	rowtest.Read(t, format.Detect(csv.Options{}), layout, strings.NewReader(whole+"\nb,1,")).
		WantFault(t, fault.Key, fmt.Sprintf("line %d:", strings.Count(whole, "\n")+2))
}

func TestAFailedReadOfAFileIsReturnedAsItIs(t *testing.T) {
	reset, content := errors.New("reset"), cleanCSV+strings.Repeat("9,a,1\n", 100)
	for n := 0; n <= len(content); n += 7 {
		if got := rowtest.Read(t, format.Detect(csv.Options{}), rowtest.People, io.MultiReader(strings.NewReader(content[:n]), iotest.ErrReader(reset))); !errors.Is(got.Err, reset) {
			t.Errorf("a reset after %d bytes gave %v", n, got.Err)
		}
	}
}

func TestEndlessCSVIsRefused(t *testing.T) {
	spaces := strings.Repeat(" ", 200) + "\n"
	for _, content := range []io.Reader{rowtest.After(cleanCSV, "a"), rowtest.After(cleanCSV, spaces), rowtest.After("", spaces)} {
		rowtest.Read(t, format.Detect(csv.Options{}), rowtest.People, content).WantFault(t, fault.Limit)
	}
}

func FuzzCSV(f *testing.F) {
	f.Add("Title\n\nt,n,b,d,i,h,x\n\"a\n\",\"(1,234.5)\",Y,31/1/2024,1/13/2024 3:04 PM,h,x\n", "")
	f.Add("sep=;\r\nq;m;s\r\n1,5;1.2.2024;2024-01-31 10:00+01\r\n", "D.M.YYYY")
	layout := rowtest.Keyed(catalog.RowHash, rowtest.EveryForm...)
	f.Fuzz(func(t *testing.T, content, dateFormat string) {
		got := rowtest.Read(t, format.Detect(csv.Options{DateFormat: dateFormat}), layout, strings.NewReader(content))
		if got.Err != nil && fault.From(got.Err).Code == fault.Internal {
			t.Error(got.Err)
		}
		for line := range bytes.Lines(got.Rows) {
			if !jsontext.Value(line).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
				t.Errorf("not JSON: %s", line)
			}
		}
	})
}

func BenchmarkCSV(b *testing.B) {
	for name, size := range map[string]int{"large": 16 << 20, "small": 1} {
		b.Run(name, func(b *testing.B) {
			format := format.Detect(csv.Options{})
			e, content := row.NewEncoder(rowtest.Workers40.Layout()), rowtest.Workers40.CSV(size)
			rowtest.Benchmark(b, len(content), func() (row.Stats, error) { return format(b.Context(), e, bytes.NewReader(content), rowtest.Discard) })
		})
	}
}

// Whatever the standard library writes, and reads back the same, is read the same here.
func FuzzCellsSurviveQuoting(f *testing.F) {
	f.Add("a", "b\"c", "d,\ne", false)
	f.Add("\"", " é\\", "\t", true)
	layout := rowtest.LayoutOf(rowtest.Column("N", catalog.Text), rowtest.Column("A", catalog.Text), rowtest.Column("B", catalog.Text), rowtest.Column("C", catalog.Text))
	f.Fuzz(func(t *testing.T, a, b, c string, crlf bool) {
		if all := a + "," + b + "," + c; !utf8.ValidString(all) || strings.ContainsAny(all, "\r\x00") {
			t.Skip()
		}
		var content bytes.Buffer
		w := stdcsv.NewWriter(&content)
		w.UseCRLF = crlf
		if err := w.WriteAll([][]string{{"N", "A", "B", "C"}, {"1", a, b, c}, {"2", c, b, a}}); err != nil {
			t.Fatal(err)
		}
		got := rowtest.Read(t, csv.Options{SkipLastRows: new(0)}.Read, layout, &content)
		if got.Err != nil && strings.Contains(got.Err.Error(), "each look like a row") {
			t.Skip()
		}
		cells := gjson.GetBytes(got.Rows, "..#.[A,B,C]|@flatten").Array()
		if got.Err != nil || got.Stats.Rows != 2 {
			t.Fatalf("got %d rows and the error %v", got.Stats.Rows, got.Err)
		}
		for i, want := range []string{a, b, c, c, b, a} {
			if cells[i].Str != want {
				t.Errorf("cell %d is %q, want %q", i, cells[i].Str, want)
			}
		}
	})
}
