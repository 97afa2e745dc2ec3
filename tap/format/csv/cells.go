package csv

import (
	"bytes"
	"unicode"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/row"
)

var newline = []byte{'\n'}

// dialect is how a file separates its cells.
type dialect struct {
	delimiter string
	spaced    bool // spaces after a delimiter are no part of the cell
}

// split appends the cells of the first record in text, and returns the text after that record.
// A quote is special only at the start of a cell. Most cells are slices of text, not copies.
func (d dialect) split(cells [][]byte, text []byte) (_ [][]byte, rest []byte, _ *fault.Error) {
	for ; len(cells) < catalog.MaxColumns; text = text[len(d.delimiter):] {
		for d.spaced && len(text) > 0 && text[0] == ' ' {
			text = text[1:]
		}
		var cell []byte
		if len(text) > 0 && text[0] == '"' {
			var closed bool
			if cell, text, closed = cutQuoted(text); !closed {
				return nil, nil, strayQuote()
			}
		} else {
			end := d.cellEnd(text)
			if end > 0 && text[end-1] == '\r' && !d.starts(text[end:]) {
				end--
			}
			cell, text = text[:end], text[end:]
		}
		if cells = append(cells, cell); d.starts(text) {
			continue
		}
		tail, rest, _ := bytes.Cut(text, newline)
		if len(tail) > 0 && string(tail) != "\r" {
			return nil, nil, strayQuote()
		}
		return cells, rest, nil
	}
	return nil, nil, row.TooManyColumns()
}

// cellEnd finds the end of a cell that has no quotes.
func (d dialect) cellEnd(text []byte) int {
	first := d.delimiter[0]
	for i, c := range text {
		if c == '\n' || c == first && d.starts(text[i:]) {
			return i
		}
	}
	return len(text)
}

// starts reports whether text starts with the delimiter.
func (d dialect) starts(text []byte) bool {
	return len(text) >= len(d.delimiter) && text[0] == d.delimiter[0] && (len(d.delimiter) == 1 || string(text[:len(d.delimiter)]) == d.delimiter)
}

// cutQuoted takes a quoted cell off the front of text.
func cutQuoted(text []byte) (cell, rest []byte, closed bool) {
	for end, doubled := 1, false; ; end, doubled = end+2, true {
		next := bytes.IndexByte(text[end:], '"')
		if next < 0 {
			return nil, nil, false
		}
		if end += next; end+1 < len(text) && text[end+1] == '"' {
			continue
		}
		if cell = text[1:end]; doubled {
			cell = bytes.ReplaceAll(cell, []byte(`""`), []byte(`"`))
		}
		if bytes.IndexByte(cell, '\r') >= 0 {
			cell = bytes.ReplaceAll(cell, []byte("\r\n"), newline)
		}
		return cell, text[end+1:], true
	}
}

// trimmed returns a record's cells without the space around them, or nothing if it does not parse.
func (d dialect) trimmed(r record) []string {
	cells, _, _ := d.split(nil, r.text)
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = string(bytes.TrimSpace(cell))
	}
	return texts
}

// isBlank reports whether a record has nothing but empty cells.
func (d dialect) isBlank(text []byte) bool {
	return !bytes.ContainsFunc(text, func(c rune) bool { return c != '"' && !unicode.IsSpace(c) && string(c) != d.delimiter })
}

// holdsRows reports whether a cell with line breaks is really several rows, which two stray quotes have
// joined: without those, each of its lines would be a row of the table's width.
func (d dialect) holdsRows(cell []byte, column, width int) bool {
	delimiter := []byte(d.delimiter)
	if !d.spaced && bytes.Count(cell, delimiter) == bytes.Count(cell, append(delimiter, ' ')) {
		return false // prose, or an address
	}
	lines := bytes.Split(cell, newline)
	for i, line := range lines {
		cells := 1 + bytes.Count(line, delimiter)
		switch {
		case i == 0:
			cells += column
		case i == len(lines)-1:
			cells += width - 1 - column
		case len(line) == 0:
			continue
		}
		if cells != width {
			return false
		}
	}
	return len(lines) > 1
}
