package workdaytest

import (
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	opening = "{\n\"Report_Entry\": ["
	between = ",\n"
	closing = "]\n}"

	writeSize  = 64 << 10
	sampleRows = 2000
)

// table is the answer to a data request, ready to be written.
type table struct {
	layout    *layout
	records   iter.Seq[Record]
	canned    []byte
	emptyList bool
}

func (t *table) write(w io.Writer) error {
	if t.canned != nil {
		_, err := w.Write(t.canned)
		return err
	}
	var buf []byte
	lead := opening
	for r := range t.records {
		buf, lead = t.layout.appendObject(append(buf, lead...), r), between
		if len(buf) >= writeSize {
			if _, err := w.Write(buf); err != nil {
				return err
			}
			buf = buf[:0]
		}
	}
	_, err := w.Write(append(buf, t.ending(lead == opening)...))
	return err
}

func (t *table) ending(empty bool) string {
	switch {
	case !empty:
		return closing
	case t.emptyList:
		return `{"Report_Entry":[]}`
	}
	return "{}"
}

// measure counts the rows and their bytes. Past sampleRows the bytes are an
// estimate, so that refusing gigabytes does not mean rendering them.
func (t *table) measure() (rows int, size int64) {
	var buf []byte
	for r := range t.records {
		if rows++; rows <= sampleRows {
			buf = t.layout.appendObject(buf[:0], r)
			size += int64(len(buf) + len(between))
		}
	}
	switch {
	case t.canned != nil:
		return rows, int64(len(t.canned))
	case rows == 0:
		return 0, int64(len(t.ending(true)))
	case rows > sampleRows:
		size = size * int64(rows) / sampleRows
	}
	return rows, size + int64(len(opening)+len(closing)-len(between))
}

// layout writes objects as Workday does: three spaces a level, every scalar a
// string, empty fields left out, and the keys in more than one order.
type layout struct {
	orders [2][]field
	end    string
}

type field struct {
	*Column
	key   string  // all that comes before the value
	group *layout // nil for a scalar
	lone  bool
}

func newLayout(columns []Column, depth int, loneGroups bool) *layout {
	const indent = "   "
	var fields []field
	for _, c := range columns {
		if c.Hidden {
			continue
		}
		name := appendEscaped(nil, c.Name)
		f := field{Column: &c, key: "\n" + strings.Repeat(indent, depth) + `"` + string(name) + `": `}
		if c.Type == Group {
			f.group, f.lone = newLayout(c.Children, depth+1, loneGroups), c.Single && loneGroups
		}
		fields = append(fields, f)
	}
	half := len(fields) / 2
	return &layout{
		orders: [2][]field{fields, slices.Concat(fields[half:], fields[:half])},
		end:    "\n" + strings.Repeat(indent, depth-1) + "}",
	}
}

func (l *layout) appendObject(dst []byte, r Record) []byte {
	dst = append(dst, '{')
	start := len(dst)
	fields := l.orders[r.Index%3%2]
	for i := range fields {
		before := len(dst)
		if before > start {
			dst = append(dst, ',')
		}
		dst = append(dst, fields[i].key...)
		value := len(dst)
		if dst = fields[i].appendValue(dst, r); len(dst) == value {
			dst = dst[:before]
		}
	}
	return append(dst, l.end...)
}

// appendValue appends nothing for an empty cell.
func (f *field) appendValue(dst []byte, r Record) []byte {
	if r.row != nil {
		if raw, ok := r.row[f.Name].(Raw); ok {
			return append(dst, raw...)
		}
	}
	if f.group != nil {
		return f.appendGroup(dst, r)
	}
	start := len(dst) + 1
	dst = r.appendText(append(dst, '"'), f.Column)
	if len(dst) == start {
		return dst[:start-1]
	}
	if slices.ContainsFunc(dst[start:], mayNeedEscape) {
		dst = appendEscaped(dst[:start], string(dst[start:]))
	}
	return append(dst, '"')
}

func (f *field) appendGroup(dst []byte, r Record) []byte {
	size := r.size(f.Column)
	if size == 0 {
		return dst
	}
	if f.lone && size == 1 {
		return f.group.appendObject(dst, r.element(f.Column, 0))
	}
	dst = append(dst, '[')
	for n := range size {
		if n > 0 {
			dst = append(dst, ',')
		}
		dst = f.group.appendObject(dst, r.element(f.Column, n))
	}
	return append(dst, ']')
}

// mayNeedEscape includes 0xE2, the first byte of U+2000 to U+2FFF.
func mayNeedEscape(b byte) bool { return b < ' ' || b == '"' || b == '\\' || b == 0xE2 }

// appendEscaped leaves text as raw UTF-8, even if broken, but for dashes,
// quotation marks and currency signs, which Workday escapes.
func appendEscaped(dst []byte, text string) []byte {
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r == '\n':
			dst = append(dst, `\n`...)
		case r < ' ' || r >= 0x2000 && r < 0x2100:
			dst = fmt.Appendf(dst, `\u%04x`, r)
		default:
			dst = append(dst, text[:size]...)
		}
		text = text[size:]
	}
	return dst
}
