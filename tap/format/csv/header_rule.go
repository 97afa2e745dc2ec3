package csv

import (
	"bytes"
	"cmp"
	"slices"
	"unicode"

	"tap-workday-raas/tap/fault"
)

// line is a record that is not blank, split at one delimiter.
type line struct {
	dialect
	record
	cells         []string
	named, filled int  // how many of its cells are known columns, and how many are not empty
	words         bool // no cell is a value: see [isValue]
	above, below  []line
}

// findHeader takes the first line that names the most known columns. Where that leaves a choice,
// it takes the fullest line of words. If skipped is set, skip_rows has left the header as the first line.
// No error quotes a cell, since any line may be a row of data.
func findHeader(sample []record, delimiters []rune, skipped bool, known known) (line, error) {
	var headers []line // one for each delimiter
	for _, delimiter := range delimiters {
		lines := splitLines(sample, dialect{string(delimiter), delimiter != ' '}, known)
		if skipped {
			lines = lines[:1]
		}
		headers = append(headers, slices.MaxFunc(lines, func(a, b line) int {
			return cmp.Or(a.named-b.named, prefer(a.words, b.words), a.filled-b.filled)
		}))
	}
	slices.SortStableFunc(headers, func(a, b line) int { return cmp.Or(b.named-a.named, prefer(b.fits(), a.fits()), b.filled-a.filled) })
	const fix = "deliver the file with a header row; if it has one, set skip_rows to the number of lines above it"
	switch h := headers[0]; {
	case h.named == 0 && len(known.headings) > 0:
		return h, fault.Response.Errorf("the file has no header: none of the report's columns%s is named in it", known.example).
			WithFix("%s, or set delimiter; correct any misspelt name in the config; if the columns have all changed, run discovery again, then run once with --resync NAME", fix)
	case len(headers) > 1 && headers[1].named == h.named && headers[1].fits(),
		len(h.cells) == 1 && h.named == 0 && h.text[0] != '"' && bytes.ContainsAny(h.text, ",;\t|^~"):
		return h, fault.Response.Errorf("the delimiter of line %d is in doubt", h.line).
			WithFix("set delimiter to the character between the cells, and skip_rows if this is not the header; if the file has one column, put its name in quotes")
	case h.filled == 0 || !skipped && h.inDoubt(known):
		return h, fault.Response.Errorf("no line is plainly the header: line %d may be a title or a row of data", h.line).
			WithFix("%s; for this line, set skip_rows to %d", fix, h.line-1)
	case !skipped && h.hasUnitsBelow():
		return h, fault.Response.Errorf("line %d looks like units or more headings, not like a row", h.below[0].line).
			WithFix("deliver the file with one header row; if that line is a row, set skip_rows to %d", h.line-1)
	default:
		return h, nil
	}
}

// inDoubt reports whether a line could be data, or another line could as well be the header.
func (h line) inDoubt(known known) bool {
	switch {
	case h.named > 1 || h.named == h.filled:
		return false
	case len(h.below) > 0 && h.below[0].couldReplace(h):
		return true // a prompt, or group headings, above a header that has a heading such as Q1
	case h.named == 1: // one name alone may be a value, such as the country ID
		suspect := h.hasRowAbove() || len(known.headings) > 1
		if h.words {
			return suspect && !h.headsValues()
		}
		return suspect || !h.headsValues()
	case !h.words || h.hasRowAbove():
		return true
	case len(h.below) == 0:
		return len(h.above) > 0 || len(h.cells) == 1
	}
	paddedTitle := 2*h.filled <= h.below[0].filled && (h.filled == 1 || len(h.above) > 0)
	return paddedTitle || !h.headsValues() ||
		slices.ContainsFunc(h.below, func(l line) bool { return l.words && l.filled >= h.filled && !slices.Equal(l.cells, h.cells) })
}

// couldReplace reports whether a line is fuller than the one above, and as much like a header.
func (h line) couldReplace(above line) bool {
	sameStart := h.named > 0 && len(h.cells) > 0 && len(above.cells) > 0 && h.cells[0] != "" && h.cells[0] == above.cells[0]
	return h.named >= above.named && h.filled > above.filled && (sameStart || h.headsValues())
}

// hasRowAbove reports whether a line as full as this one is above it, with no blank line between them.
func (h line) hasRowAbove() bool {
	next := h.line
	for _, l := range slices.Backward(h.above) {
		if l.line+int64(bytes.Count(l.text, newline)) < next {
			break
		}
		if next = l.line; l.filled >= h.filled {
			return true
		}
	}
	return false
}

// headsValues reports whether a line has a word above a column of values, as a row seldom has.
func (h line) headsValues() bool {
	for i, cell := range h.cells {
		if cell != "" && !isValue(cell) && holdsValues(h.below, i) {
			return true
		}
	}
	return false
}

// holdsValues reports whether a column starts with a value, and is at least half values.
func holdsValues(lines []line, column int) bool {
	values, words := 0, 0
	for _, l := range lines {
		switch {
		case column >= len(l.cells) || l.cells[column] == "":
		case isValue(l.cells[column]):
			values++
		case values == 0:
			return false
		default:
			words++
		}
	}
	return values > 0 && values >= words
}

// hasUnitsBelow reports whether the first row holds no value, and has words only above columns of values.
func (h line) hasUnitsBelow() bool {
	if len(h.cells) < 2 || len(h.below) == 0 || slices.Equal(h.below[0].cells, h.cells) {
		return false
	}
	first := h.below[0]
	for i, cell := range first.cells {
		if hasLetter(cell) && !holdsValues(first.below, i) {
			return false
		}
	}
	return first.words && len(first.cells) == len(h.cells) && first.headsValues()
}

// fits reports whether the delimiter splits a line, and the next into as many cells.
func (h line) fits() bool {
	return len(h.cells) > 1 && (len(h.above)+len(h.below) == 0 || len(h.below) > 0 && len(h.below[0].cells) == len(h.cells))
}

func splitLines(sample []record, d dialect, known known) (lines []line) {
	for i, r := range sample {
		if i > 0 && d.isBlank(r.text) {
			continue
		}
		l := line{dialect: d, record: r, cells: d.trimmed(r)}
		l.named, l.filled = known.count(l.cells), len(slices.DeleteFunc(slices.Clone(l.cells), isEmpty))
		l.words = l.filled > 0 && !slices.ContainsFunc(l.cells, isValue)
		// In most files the first line names every known column and no other, and a row of values follows it.
		if lines = append(lines, l); i > 0 && !lines[1].words && lines[0].named == max(len(known.names), len(lines[0].cells), 2) {
			break
		}
	}
	for i := range lines {
		lines[i].above, lines[i].below = lines[:i], lines[i+1:]
	}
	return lines
}

// isValue reports whether a cell is a number, a date, an e-mail address or a code. E1001 is one, and Address_1 is not.
func isValue(cell string) bool {
	numerals, alphabetic := 0, 0
	for i, c := range cell {
		switch {
		case c == '@' && i > 0 && cell[i-1] != ' ', i == 0 && unicode.IsDigit(c):
			return true
		case unicode.IsDigit(c):
			numerals++
		case unicode.IsLetter(c):
			alphabetic++
		}
	}
	return numerals > 0 && 2*numerals >= alphabetic
}

// prefer orders true after false.
func prefer(a, b bool) int {
	if a == b {
		return 0
	} else if a {
		return 1
	}
	return -1
}
