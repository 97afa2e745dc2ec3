// Package value checks a cell's text, in Workday's notation, and writes it as a JSON value.
// Start from [Append]. No digit is lost, and no valid value costs an allocation unless it has an exponent.
package value

import (
	"bytes"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
)

// Append appends text as the JSON value of a type, and reports whether it is one.
// A time with no offset is read as [AppendInstant] says.
func Append(dst, text []byte, kind catalog.Type, form catalog.Form, local *time.Location) ([]byte, bool) {
	var ok bool
	switch kind {
	case catalog.Boolean:
		return appendBoolean(dst, text)
	case catalog.Decimal:
		if form != catalog.Quoted {
			return AppendDecimal(dst, text)
		}
		dst, ok = AppendDecimal(append(dst, '"'), text)
	case catalog.Date:
		dst, ok = appendDate(append(dst, '"'), text)
		if form == catalog.Midnight {
			dst = append(dst, "T00:00:00Z"...)
		}
	case catalog.DateTime:
		dst, ok = AppendInstant(append(dst, '"'), text, form == catalog.AsSent, local)
	case catalog.Group:
		return dst, false
	default:
		return AppendString(dst, text), true
	}
	return append(dst, '"'), ok
}

// AppendString appends text as a JSON string, with the escapes that every row uses.
func AppendString(dst, text []byte) []byte {
	for _, c := range text {
		if !plain[c] {
			dst, _ = jsontext.AppendQuote(dst, text) // bad UTF-8 is replaced
			return dst
		}
	}
	return append(append(append(dst, '"'), text...), '"')
}

// plain marks the bytes that need neither an escape nor a check. Most text has no others.
var plain = func() (is [256]bool) {
	for c := ' '; c <= '~'; c++ {
		is[c] = c != '"' && c != '\\'
	}
	return is
}()

func appendBoolean(dst, text []byte) ([]byte, bool) {
	switch {
	case string(text) == "1":
		return append(dst, "true"...), true
	case string(text) == "0", bytes.EqualFold(text, []byte("false")):
		return append(dst, "false"...), true
	default:
		return append(dst, "true"...), bytes.EqualFold(text, []byte("true"))
	}
}

// WrongType is the error for a value that is not of its column's type.
func WrongType(column catalog.Path, kind catalog.Type) *fault.Error {
	wanted := "a group of rows"
	switch kind {
	case catalog.Boolean:
		wanted = "a boolean (0, 1, true or false)"
	case catalog.Decimal:
		wanted = "a decimal number"
	case catalog.Date:
		wanted = "a date"
	case catalog.DateTime:
		wanted = "a date and time within the years 1 to 9999"
	}
	return fault.Value.Errorf("the value in column %s is not %s", column, wanted)
}
