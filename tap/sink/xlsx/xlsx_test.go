package xlsx

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/sink/internal/table"
	tt "tap-workday-raas/tap/sink/internal/table/tabletest"
)

// written gives a line for each sheet's name and each row. Text is in quotes, and every cell follows its column's letter.
func written(t *testing.T, stream catalog.Stream, rows ...string) (lines, warnings []string) {
	t.Helper()
	file, warnings, err := tt.Write(NewWriter, stream, table.Run{}, rows...)
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(file, file.Size())
	decode := func(name string, into any) {
		var content []byte
		if err == nil {
			content, err = fs.ReadFile(archive, "xl/"+name)
		}
		if err := errors.Join(err, xml.Unmarshal(content, into)); err != nil {
			t.Fatal(name, err)
		}
	}
	var book struct {
		Sheets []struct {
			Name string `xml:"name,attr"`
		} `xml:"sheets>sheet"`
	}
	decode("workbook.xml", &book)
	for i, named := range book.Sheets {
		var sheet struct {
			Rows []struct {
				Cells []struct {
					At    string  `xml:"r,attr"`
					Value string  `xml:"v"`
					Text  *string `xml:"is>t"`
				} `xml:"c"`
			} `xml:"sheetData>row"`
		}
		decode(sheetPath(i), &sheet)
		lines = append(lines, "# "+named.Name)
		for number, row := range sheet.Rows {
			var cells []string
			for _, c := range row.Cells {
				if c.Text != nil {
					c.Value = strconv.Quote(*c.Text)
				}
				cells = append(cells, strings.TrimSuffix(c.At, strconv.Itoa(number+1))+":"+c.Value)
			}
			lines = append(lines, strings.Join(cells, " "))
		}
	}
	return lines, warnings
}

func TestNoValueChanges(t *testing.T) {
	for name, c := range map[string]struct {
		kind       catalog.Type
		cell, want string
	}{
		"an ID keeps its zeros":               {catalog.Text, `"007"`, `"007"`},
		"text is no formula":                  {catalog.Text, `"=1+1"`, `"=1+1"`},
		"markup and line ends are kept":       {catalog.Text, `" <a>&\"\r\n\t"`, `" <a>&\"\r\n\t"`},
		"what XML cannot hold is escaped":     {catalog.Text, `"\u0000\u001b\uffff\ufffd"`, "\"_x0000__x001B__xFFFF_\ufffd\""},
		"text like an escape is escaped":      {catalog.Text, `"_x0041_ _x0041\u0001 _xyzzy_"`, `"_x005F_x0041_ _x005F_x0041_x0001_ _xyzzy_"`},
		"LibreOffice reads short ones too":    {catalog.Text, `"a_x1_b"`, `"a_x005F_x1_b"`},
		"other text is left alone":            {catalog.Text, `"img_x2024.png _x_ _x12345_ _x1"`, `"img_x2024.png _x_ _x12345_ _x1"`},
		"15 digits are a number":              {catalog.Decimal, `-1234567890123.4500`, `-1234567890123.4500`},
		"leading zeros are no digits":         {catalog.Decimal, `0.000123456789012345`, `0.000123456789012345`},
		"16 digits are text":                  {catalog.Decimal, `12345678901234.56`, `"12345678901234.56"`},
		"so is what no format can show":       {catalog.Decimal, "0." + strings.Repeat("0", 30) + "1", `"0.` + strings.Repeat("0", 30) + `1"`},
		"a boolean":                           {catalog.Boolean, `true`, `1`},
		"a date":                              {catalog.Date, `"2024-02-29"`, `45351`},
		"the first date that all agree on":    {catalog.Date, `"1900-03-01"`, `61`},
		"an earlier date is text":             {catalog.Date, `"1900-02-28"`, `"1900-02-28"`},
		"the last date":                       {catalog.Date, `"9999-12-31"`, `2958465`},
		"an instant":                          {catalog.DateTime, `"1969-12-31T18:00:00Z"`, `25568.75`},
		"one finer than Excel's is text":      {catalog.DateTime, `"2024-01-01T00:00:00.0001Z"`, `"2024-01-01T00:00:00.0001Z"`},
		"one before 1900 is text":             {catalog.DateTime, `"1899-01-01T00:00:00Z"`, `"1899-01-01T00:00:00Z"`},
		"one after the last date is text too": {catalog.DateTime, `"9999-12-31T23:00:00-08:00"`, `"9999-12-31T23:00:00-08:00"`},
	} {
		t.Run(name, func(t *testing.T) {
			lines, warnings := written(t, tt.Stream(tt.Column("v", c.kind)), `{"v":`+c.cell+`}`)
			if becameText := c.kind != catalog.Text && c.want[0] == '"'; lines[2] != "A:"+c.want || becameText != (len(warnings) == 1) {
				t.Errorf("got %s with the warnings %q, want %s", lines[2], warnings, c.want)
			}
		})
	}
}

func TestEachGroupHasASheetThatLeadsToItsParent(t *testing.T) {
	stream := tt.Stream(
		tt.Column("Jobs", catalog.Group, tt.Column("id", catalog.Text), tt.Column("Pay", catalog.Group, tt.Column("Amount", catalog.Decimal))),
		tt.Column("ID", catalog.Text))
	rows := []string{`{"Jobs":null,"ID":"01"}`, `{"Jobs":[{"id":"a","Pay":[]},{"id":null,"Pay":[{"Amount":1},{"Amount":2}]}],"ID":"02"}`}
	for key, want := range map[string][]string{
		"ID": {
			"# report", `A:"ID"`, `A:"01"`, `A:"02"`,
			"# Jobs", `A:"parent_ID" B:"Jobs_row" C:"id"`, `A:"02" B:1 C:"a"`, `A:"02" B:2`,
			"# Pay", `A:"ID" B:"Jobs_row" C:"Amount"`, `A:"02" B:2 C:1`, `A:"02" B:2 C:2`,
		},
		"": {
			"# report", `A:"report_row" B:"ID"`, `A:1 B:"01"`, `A:2 B:"02"`,
			"# Jobs", `A:"report_row" B:"Jobs_row" C:"id"`, `A:2 B:1 C:"a"`, `A:2 B:2`,
			"# Pay", `A:"report_row" B:"Jobs_row" C:"Amount"`, `A:2 B:2 C:1`, `A:2 B:2 C:2`,
		},
	} {
		stream.Key = strings.Fields(key)
		if got, _ := written(t, stream, rows...); !slices.Equal(got, want) {
			t.Error(cmp.Diff(want, got))
		}
	}
}

func TestSheetsOfManyChunksGrowSideBySide(t *testing.T) {
	const n = 10_000
	var rows []string
	for i := range n {
		rows = append(rows, fmt.Sprintf(`{"a":"%d","g":[{"b":%[1]d}]}`, i))
	}
	lines, _ := written(t, tt.Stream(tt.Column("a", catalog.Text), tt.Column("g", catalog.Group, tt.Column("b", catalog.Decimal))), rows...)
	for i := range n {
		if lines[2+i] != fmt.Sprintf(`A:%d B:"%d"`, i+1, i) || lines[n+4+i] != fmt.Sprintf(`A:%d B:%d`, i+1, i) {
			t.Fatalf("row %d is %s, with %s", i+1, lines[2+i], lines[n+4+i])
		}
	}
}

func TestSheetNamesAreThoseThatExcelAccepts(t *testing.T) {
	long, names := strings.Repeat("x", 30), sheetNames{}
	for _, c := range [][2]string{
		{"Pay", "Pay"}, {"PAY", "PAY (2)"}, {"pay", "pay (3)"}, {"'a/b[1]:*?\\\x01", "_a_b_1______"}, {"history", "history (2)"},
		{long + "12", long + "1"}, {long + "13", long[:27] + " (2)"}, {long + "😀", long},
	} {
		if got := names.add(c[0]); got != c[1] {
			t.Errorf("%q gives %q, want %q", c[0], got, c[1])
		}
	}
}

func TestColumnLetters(t *testing.T) {
	for i, want := range map[int]string{0: "A", 25: "Z", 26: "AA", 701: "ZZ", 702: "AAA", maxColumns - 1: "XFD"} {
		if got := columnLetters(i); got != want {
			t.Errorf("column %d is %s, want %s", i, got, want)
		}
	}
}

func TestWhatExcelCannotHoldIsAnError(t *testing.T) {
	text := func(s string) string { return `{"v":"` + s + "\"}\n" }
	for name, c := range map[string]struct{ fits, more, want string }{
		"text is counted in UTF-16": {text(strings.Repeat("é", 32_767)), text(strings.Repeat("😀", 16_384)), "row 2: the text in column v is longer"},
		"rows":                      {strings.Repeat("{}\n", 1_048_575), "{}\n", "more than 1,048,575 rows"},
	} {
		t.Run(name, func(t *testing.T) {
			w := NewWriter(io.Discard, tt.Stream(tt.Column("v", catalog.Text)))
			defer w.Close()
			if err := w.Write([]byte(c.fits)); err != nil {
				t.Fatal(err)
			}
			if err := w.Write([]byte(c.more)); !errors.Is(err, fault.Limit) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("the error is %v, want %q", err, c.want)
			}
		})
	}
}

func TestAFailedWriteIsReturned(t *testing.T) {
	in, out := io.Pipe()
	_ = in.Close()
	w := NewWriter(out, tt.Stream(tt.Column("v", catalog.Text)))
	defer w.Close()
	if _, err := w.Finish(table.Run{}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("the error is %v, want that of the write", err)
	}
}
