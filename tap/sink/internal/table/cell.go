package table

import (
	"bytes"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"tap-workday-raas/tap/row/value"
)

// SecondsInDay is the length of a day in Unix time.
const SecondsInDay = 24 * 60 * 60

// AppendText appends the text of a cell. For one that is no string, that is its JSON.
func AppendText(dst, cell []byte) []byte {
	switch {
	case cell[0] != '"':
		return append(dst, cell...)
	case bytes.IndexByte(cell, '\\') < 0:
		return append(dst, cell[1:len(cell)-1]...)
	}
	dst, _ = jsontext.AppendUnquote(dst, cell) // the encoder wrote it, so it is valid
	return dst
}

// IsTrue reads a Boolean.
func IsTrue(cell []byte) bool { return cell[0] == 't' }

// Digits takes a Decimal apart.
func Digits(cell []byte) (negative bool, whole, fraction []byte) {
	if negative = cell[0] == '-'; negative {
		cell = cell[1:]
	}
	if whole, fraction = value.CutDigits(cell); len(fraction) > 0 {
		fraction = fraction[len("."):]
	}
	return negative, whole, fraction
}

// Days reads a Date, as days since 1970.
func Days(cell []byte) int64 {
	date := cell[len(`"`):]
	return time.Date(number(date[:4]), time.Month(number(date[5:7])), number(date[8:10]), 0, 0, 0, 0, time.UTC).Unix() / SecondsInDay
}

// Ticks reads an Instant, as a count since 1970 of units with so many decimal
// places of a second. It is not exact if the instant lies between two of them.
func Ticks(cell []byte, places int) (ticks int64, exact bool) {
	clock := cell[len(`"2006-01-02T`):]
	ticks = Days(cell)*SecondsInDay + int64(number(clock[:2])*3600+number(clock[3:5])*60+number(clock[6:8]))
	var fraction []byte
	zone := clock[len("15:04:05"):]
	if zone[0] == '.' {
		fraction, zone = value.CutDigits(zone[1:])
	}
	if zone[0] != 'Z' { // the instant is outside the years 1 to 9999 in UTC
		offset := int64(number(zone[1:3])*3600 + number(zone[4:6])*60)
		if zone[0] == '-' {
			offset = -offset
		}
		ticks -= offset
	}
	for i := range places {
		if ticks *= 10; i < len(fraction) {
			ticks += int64(fraction[i] - '0')
		}
	}
	return ticks, len(bytes.TrimRight(fraction, "0")) <= places
}

func number(digits []byte) (n int) {
	for _, digit := range digits {
		n = n*10 + int(digit-'0')
	}
	return n
}
