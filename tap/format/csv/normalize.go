package csv

import (
	"bytes"
	"strings"
	"unicode"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/row"
	"tap-workday-raas/tap/row/value"
)

// normalizer converts values, as people and spreadsheets write them, to Workday's own
// notation. It never guesses: what could be read in two ways needs a setting.
type normalizer struct {
	separator     byte // decimal; 0 if not set
	pointMayGroup bool // 1.234 may mean 1234
	dateLayout    string
}

func newNormalizer(options Options) (n normalizer, err error) {
	switch options.DecimalSeparator {
	case "":
	case ".", ",":
		n.separator = options.DecimalSeparator[0]
	default:
		return n, fault.Config.Errorf("decimal_separator is %q", options.DecimalSeparator).WithFix(`set it to "." or ","`)
	}
	if options.DateFormat != "" {
		n.dateLayout, err = dateLayout(options.DateFormat)
	}
	return n, err
}

// set gives c its value, which is text with no space around it.
func (n normalizer) set(o *row.Object, c *row.Cell, text []byte, order *sharedOrder) (err error) {
	// Most values are in Workday's notation already. A hash would take any text, so it cannot tell.
	if len(text) == 0 || c.Form != catalog.Hashed && n.isUsual(c.Type) {
		if err := o.Set(c, text); err == nil {
			return nil
		}
	}
	switch c.Type {
	case catalog.Boolean:
		text, err = normalizeBoolean(o, c, text)
	case catalog.Decimal:
		text, err = n.normalizeDecimal(o, c, text)
	case catalog.Date, catalog.DateTime:
		if _, ok := value.Append(o.Scratch, text, c.Type, catalog.AsSent, nil); !ok || !n.isUsual(c.Type) {
			text, err = n.normalizeTime(o, c, text, order.get())
		}
	}
	if err != nil {
		return err
	}
	return o.Set(c, text)
}

// isUsual says whether a value in Workday's notation means what it does there.
func (n normalizer) isUsual(kind catalog.Type) bool {
	switch kind {
	case catalog.Decimal:
		return n.separator == '.' || n.separator == 0 && !n.pointMayGroup
	case catalog.Date, catalog.DateTime:
		return n.dateLayout != "2006-2-1"
	default:
		return true
	}
}

func normalizeBoolean(o *row.Object, c *row.Cell, text []byte) ([]byte, error) {
	for i, word := range [...]string{"0", "1", "false", "true", "no", "yes", "n", "y", "f", "t", "0.0", "1.0"} {
		if strings.EqualFold(string(text), word) {
			return o.Keep(append(o.Scratch, "01"[i%2])), nil
		}
	}
	return nil, value.WrongType(c.Path, c.Type)
}

const separatorFix = `set decimal_separator to "." if the file writes 1,234.50, or to "," if it writes 1.234,50`

func (n normalizer) normalizeDecimal(o *row.Object, c *row.Cell, text []byte) ([]byte, error) {
	if n.isUsual(catalog.Decimal) {
		if _, ok := value.AppendDecimal(o.Scratch, text); ok {
			return text, nil
		}
	}
	number, negative := cutSign(text)
	separator := n.separator
	if separator == 0 {
		switch separator = n.detectSeparator(number); {
		case separator == 0:
			return nil, fault.Value.Errorf("the number in column %s can be read in two ways", c.Path).WithFix(separatorFix)
		case separator == ',' && !n.pointMayGroup: // another row's 1.234 may have been read as a fraction
			return nil, fault.Value.Errorf("the number in column %s is not written with a decimal point", c.Path).WithFix(separatorFix)
		}
	}
	whole, fraction, hasFraction := bytes.Cut(number, []byte{separator})
	out := o.Scratch
	if negative {
		out = append(out, '-')
	}
	out, grouped := appendUngrouped(out, whole)
	if hasFraction {
		out = append(append(out, '.'), fraction...)
	}
	text = o.Keep(out)
	if _, ok := value.AppendDecimal(o.Scratch, text); !ok || !grouped {
		return nil, value.WrongType(c.Path, c.Type).WithFix("correct the value, or make the column text; or " + separatorFix)
	}
	return text, nil
}

// cutSign takes off a currency symbol, and a sign written as -5, 5- or (5).
func cutSign(text []byte) (number []byte, negative bool) {
	trim := func(text []byte) []byte {
		return bytes.TrimFunc(text, func(r rune) bool { return r == '$' || r > '9' && unicode.In(r, unicode.Sc, unicode.Zs) || r == ' ' })
	}
	text = trim(text)
	for _, sign := range [...][2]string{{"-", ""}, {"\u2212", ""}, {"(", ")"}, {"", "-"}, {"+", ""}} {
		if rest, ok := bytes.CutPrefix(text, []byte(sign[0])); ok {
			if rest, ok = bytes.CutSuffix(rest, []byte(sign[1])); ok {
				return trim(rest), sign[0] != "+"
			}
		}
	}
	return text, false
}

// detectSeparator returns the decimal separator that a number shows, or 0 for one like 1,234.
func (n normalizer) detectSeparator(number []byte) byte {
	last := bytes.LastIndexAny(number, ".,")
	if last < 0 {
		return '.'
	}
	separator := number[last]
	whole, rest := value.CutDigits(number)
	fraction, _ := value.CutDigits(number[last+1:])
	switch {
	case bytes.IndexByte(number, separator) < last: // only a thousands separator repeats
		return '.' + ',' - separator
	case separator == '.' && !n.pointMayGroup:
		return separator
	case len(rest) == len(",234") && len(fraction) == 3 && 1 <= len(whole) && len(whole) <= 3 && whole[0] != '0':
		return 0
	default:
		return separator
	}
}

// appendUngrouped appends the digits of 1,234,567 or of India's 12,34,567, with any usual separator.
func appendUngrouped(dst, whole []byte) ([]byte, bool) {
	first, rest := value.CutDigits(whole)
	if len(rest) == 0 || len(first) > 0 && (rest[0] == 'e' || rest[0] == 'E') {
		return append(dst, whole...), true
	}
	for _, separator := range [...]string{",", ".", " ", "'", "\u2019", "\u00A0", "\u202F"} {
		if !bytes.HasPrefix(rest, []byte(separator)) {
			continue
		}
		dst = append(dst, first...)
		ok, last := 1 <= len(first) && len(first) <= 3 && first[0] != '0', 0
		for group := range bytes.SplitSeq(rest[len(separator):], []byte(separator)) {
			digits, _ := value.CutDigits(group)
			dst, last = append(dst, group...), len(group)
			ok = ok && len(digits) == last && (last == 3 || last == 2 && separator == ",")
		}
		return dst, ok && last == 3
	}
	return dst, false
}
