package xlsx

import (
	"encoding/xml"
	"fmt"
	"math"
	"strconv"

	"github.com/dustin/go-humanize"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/sink/internal/table"
)

// Excel's limits.
const (
	maxRows      = 1<<20 - 1 // below the header
	maxColumns   = 1 << 14
	maxSheetSize = math.MaxUint32 - 1 // a larger one needs Zip64, which Excel often takes for damage
)

// No report has more columns than a sheet, even with a row number for each level.
const _ = uint(maxColumns - catalog.MaxColumns - 2*catalog.MaxDepth)

const (
	chunkSize = 256 << 10 // of XML

	// Widths are in characters. A number that does not fit shows as ####, so later rows get room to spare.
	minWidth, numberWidth, maxWidth = 10, 16, 60

	otherFormats = "export to parquet or jsonl"
)

// sheet turns rows into XML. The widths of its columns come before the rows, so they fit its first chunk.
type sheet struct {
	name    string
	columns []column
	rows    int64

	out  func(xml []byte) error // takes each chunk, and does not keep it
	xml  []byte                 // the unfinished chunk
	size int64                  // of the chunks before it

	reference, text []byte // of the current row, and of the current cell
}

type column struct {
	field
	opening string // a cell's XML, up to the number of its row
	width   int
	asText  int64 // how many values Excel would have changed
}

func newSheet(name string, fields []field) *sheet {
	s := &sheet{name: name}
	for i, f := range fields {
		width := minWidth
		if f.Kind == table.Decimal {
			width = numberWidth
		}
		s.columns = append(s.columns, column{field: f, opening: `<c r="` + columnLetters(i), width: max(width, len(f.Name), len(formatOf(f.Kind)))})
	}
	return s
}

// columnLetters counts from 0 as A to Z, then AA.
func columnLetters(i int) string {
	if i < 26 {
		return string(rune('A' + i))
	}
	return columnLetters(i/26-1) + columnLetters(i%26)
}

// addRow writes the current value of each field.
func (s *sheet) addRow() error {
	if s.rows++; s.rows > maxRows {
		return fault.Limit.Errorf("the sheet %s would have more than %s rows, which Excel cannot hold", s.name, humanize.Comma(maxRows)).WithFix(otherFormats)
	}
	s.reference = strconv.AppendInt(s.reference[:0], s.rows+1, 10)
	s.xml = append(append(append(s.xml, `<row r="`...), s.reference...), `">`...)
	for i := range s.columns {
		if c := &s.columns[i]; *c.cell != nil {
			if err := s.addCell(c, *c.cell); err != nil {
				return err
			}
		}
	}
	if s.xml = append(s.xml, `</row>`...); len(s.xml) < chunkSize {
		return nil
	}
	return s.flush()
}

func (s *sheet) addCell(c *column, cell []byte) error {
	s.xml = append(append(append(s.xml, c.opening...), s.reference...), '"')
	c.width = max(c.width, len(cell))
	if c.Kind != table.Text {
		if typed, exact := appendTyped(s.xml, c.Kind, cell); exact {
			s.xml = typed
			return nil
		}
		c.asText++
	}
	if s.text = table.AppendText(s.text[:0], cell); !fitsCell(s.text) {
		return fault.Limit.Errorf("the text in column %s is longer than the %s characters that a cell holds in Excel", c.Path, humanize.Comma(maxText)).
			WithFix(otherFormats+", or name %s in exclude_columns", c.Path)
	}
	s.xml = appendString(s.xml, textStyle, s.text)
	return nil
}

func (s *sheet) flush() error {
	chunk := s.xml
	if s.size == 0 {
		chunk = append(s.head(), chunk...)
	}
	if s.xml, s.size = s.xml[:0], s.size+int64(len(chunk)); s.size > maxSheetSize {
		return fault.Limit.Errorf("the sheet %s would be larger than 4 GiB, which Excel cannot open", s.name).WithFix(otherFormats)
	}
	return s.out(chunk)
}

// head is all that comes before the first row of values.
func (s *sheet) head() []byte {
	head := []byte(xml.Header + `<worksheet xmlns="` + mainNamespace + `"><sheetViews><sheetView workbookViewId="0">` +
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><cols>`)
	for i, c := range s.columns {
		head = fmt.Appendf(head, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, min(c.width+2, maxWidth))
	}
	head = append(head, `</cols><sheetData><row r="1">`...)
	for _, c := range s.columns {
		head = appendString(append(head, c.opening+`1"`...), headerStyle, []byte(c.Name))
	}
	return append(head, `</row>`...)
}

func (s *sheet) end() error {
	s.xml = append(s.xml, `</sheetData></worksheet>`...)
	return s.flush()
}
