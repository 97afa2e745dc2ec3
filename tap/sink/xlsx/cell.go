package xlsx

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode/utf8"

	"tap-workday-raas/tap/sink/internal/table"
)

// Excel's limits.
const (
	maxText   = 32_767 // in UTF-16 units
	maxDigits = 15     // that are significant
	maxPlaces = 30     // that a format can show

	unixEpoch = 25_569 // as Excel counts days
	// Excel has no date before 1900, and programs disagree on those before its false leap day of that year.
	firstDay = 61        // 1 March 1900
	lastDay  = 2_958_465 // 31 December 9999

	millisecondPlaces = 3
	millisecondsInDay = table.SecondsInDay * 1000
)

// appendTyped ends a cell with a value that is not text, and reports whether Excel keeps it exactly.
func appendTyped(dst []byte, kind table.Kind, cell []byte) (_ []byte, exact bool) {
	switch kind {
	case table.Boolean:
		if table.IsTrue(cell) {
			return append(dst, ` t="b"><v>1</v></c>`...), true
		}
		return append(dst, ` t="b"><v>0</v></c>`...), true
	case table.Date:
		day := table.Days(cell) + unixEpoch
		dst, exact = strconv.AppendInt(openValue(dst, dateStyle), day, 10), day >= firstDay
	case table.Instant:
		milliseconds, whole := table.Ticks(cell, millisecondPlaces)
		day := float64(milliseconds+unixEpoch*millisecondsInDay) / millisecondsInDay
		dst, exact = strconv.AppendFloat(openValue(dst, instantStyle), day, 'f', -1, 64), whole && day >= firstDay && day < lastDay+1
	default:
		_, whole, fraction := table.Digits(cell)
		dst = append(openValue(dst, numberStyle+len(fraction)), cell...)
		exact = len(fraction) <= maxPlaces && significantDigits(whole, fraction) <= maxDigits
	}
	return append(dst, `</v></c>`...), exact
}

// significantDigits leaves out the zeros that start a number, and those that end its fraction.
func significantDigits(whole, fraction []byte) int {
	if fraction = bytes.TrimRight(fraction, "0"); string(whole) == "0" {
		return len(bytes.TrimLeft(fraction, "0"))
	}
	return len(whole) + len(fraction)
}

func openValue(dst []byte, style int) []byte { return append(appendStyle(dst, style), `><v>`...) }

func appendStyle(dst []byte, style int) []byte {
	return append(strconv.AppendInt(append(dst, ` s="`...), int64(style), 10), '"')
}

func fitsCell(text []byte) bool {
	return len(text) <= maxText || len(shorten(string(text), maxText)) == len(text)
}

// appendString ends a cell with text, which Excel then never reads as a number or a formula.
func appendString(dst []byte, style int, text []byte) []byte {
	dst = append(appendStyle(dst, style), ` t="inlineStr"><is><t`...)
	if len(text) > 0 && (text[0] <= ' ' || text[len(text)-1] <= ' ') {
		dst = append(dst, ` xml:space="preserve"`...)
	}
	return append(appendEscaped(append(dst, '>'), text), `</t></is></c>`...)
}

// appendEscaped writes a character that XML cannot hold as Excel does, such as _x001B_.
func appendEscaped(dst, text []byte) []byte {
	done := 0
	for i := range text {
		if !suspect[text[i]] {
			continue
		}
		c, size := utf8.DecodeRune(text[i:])
		var escape string
		switch {
		case c == '<', c == '>', c == '&', c == '"', c == '\r':
			escape = "&#" + strconv.Itoa(int(c)) + ";"
		case c < ' ', c == 0xFFFE, c == 0xFFFF, looksEscaped(text[i:]):
			escape = fmt.Sprintf("_x%04X_", c)
		default:
			continue
		}
		dst, done = append(append(dst, text[done:i]...), escape...), i+size
	}
	return append(dst, text[done:]...)
}

// looksEscaped says whether a spreadsheet could take the start of some text for an escape. LibreOffice
// takes fewer than four digits too, and the escape of the next character may supply the closing underscore.
func looksEscaped(text []byte) bool {
	rest, found := bytes.CutPrefix(text, []byte("_x"))
	after := bytes.TrimLeft(rest, "0123456789ABCDEFabcdef")
	digits := len(rest) - len(after)
	return found && 1 <= digits && digits <= 4 && len(after) > 0 && suspect[after[0]]
}

// suspect marks the first bytes of all that may need an escape.
var suspect = func() (is [256]bool) {
	for c := range ' ' {
		is[c] = c != '\t' && c != '\n'
	}
	for _, c := range []byte("<>&\"_\xEF") {
		is[c] = true
	}
	return is
}()
