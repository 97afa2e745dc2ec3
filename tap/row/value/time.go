package value

import (
	"bytes"
	"cmp"
	"time"

	"tap-workday-raas/tap/internal/dates"
)

// The layouts are fixed-width, so they are read by position: time.Parse would cost
// more than the rest of a row, and drops a fraction's digits past the ninth.
const (
	dateSize    = len("2006-01-02")
	instantSize = len("2006-01-02T15:04:05")
)

// The years 1 to 9999, in Unix time.
const firstSecond, lastSecond = -62_135_596_800, 253_402_300_799

// appendDate appends the day of a date that may have an offset.
func appendDate(dst, text []byte) ([]byte, bool) {
	if _, _, _, ok := parseDate(text); !ok {
		return dst, false
	}
	if len(text) > dateSize {
		if _, ok := parseOffset(text[dateSize:]); !ok {
			return dst, false
		}
	}
	return append(dst, text[:dateSize]...), true
}

// AppendInstant appends a dateTime in UTC, or with its own offset if it is wanted as sent or if
// UTC would leave the years 1 to 9999. One with no offset is Pacific.
// A file gives its own zone for those as local, and may have a space for the T.
func AppendInstant(dst, text []byte, asSent bool, local *time.Location) ([]byte, bool) {
	year, month, day, ok := parseDate(text)
	if !ok || len(text) < instantSize || text[10] != 'T' && (text[10] != ' ' || local == nil) || text[13] != ':' || text[16] != ':' {
		return dst, false
	}
	hour, minute, second := twoDigits(text[11:]), twoDigits(text[14:]), twoDigits(text[17:])
	fraction, zone := cutFraction(text[instantSize:])
	offset, ok := parseOffset(zone)
	if hour > 23 || minute > 59 || second > 59 || !ok && len(zone) > 0 {
		return dst, false
	}
	clock := time.Date(year, month, day, hour, minute, second, 0, time.UTC).Unix()
	if len(zone) == 0 {
		offset = int(clock - time.Date(year, month, day, hour, minute, second, 0, cmp.Or(local, dates.Pacific())).Unix())
	}
	utc := clock - int64(offset)
	// Before about 1900 most offsets had seconds, which RFC 3339 cannot write.
	if asSent && offset%60 == 0 || utc < firstSecond || utc > lastSecond {
		if dst = append(append(append(dst, text[:dateSize]...), 'T'), text[dateSize+1:]...); len(zone) == 0 {
			dst = appendOffset(dst, offset)
		}
		return dst, true
	}
	dst = time.Unix(utc, 0).UTC().AppendFormat(dst, time.RFC3339)
	if len(bytes.TrimRight(fraction, "0")) > 1 {
		dst = append(append(dst[:len(dst)-1], fraction...), 'Z')
	}
	return dst, true
}

func appendOffset(dst []byte, seconds int) []byte {
	sign, minutes := byte('+'), seconds/60
	if minutes < 0 {
		sign, minutes = '-', -minutes
	}
	return append(dst, sign, '0'+byte(minutes/600), '0'+byte(minutes/60%10), ':', '0'+byte(minutes%60/10), '0'+byte(minutes%10))
}

// parseDate reads the date that text starts with.
func parseDate(text []byte) (year int, month time.Month, day int, ok bool) {
	if len(text) < dateSize || text[4] != '-' || text[7] != '-' {
		return 0, 0, 0, false
	}
	year, month, day = twoDigits(text)*100+twoDigits(text[2:]), time.Month(twoDigits(text[5:])), twoDigits(text[8:])
	ok = 1 <= year && year <= 9999 && time.January <= month && month <= time.December && 1 <= day &&
		(day <= 28 || day <= time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day())
	return year, month, day, ok
}

// cutFraction takes a point and its digits off the front of text.
func cutFraction(text []byte) (fraction, rest []byte) {
	if len(text) > 0 && text[0] == '.' {
		if digits, rest := CutDigits(text[1:]); len(digits) > 0 {
			return text[:1+len(digits)], rest
		}
	}
	return nil, text
}

// parseOffset reads Z or an offset such as -08:00, in seconds east of UTC.
func parseOffset(text []byte) (seconds int, ok bool) {
	if len(text) != len("-08:00") || text[3] != ':' {
		return 0, string(text) == "Z"
	}
	hours, minutes := twoDigits(text[1:]), twoDigits(text[4:])
	seconds = hours*3600 + minutes*60
	if text[0] == '-' {
		seconds = -seconds
	}
	return seconds, (text[0] == '-' || text[0] == '+') && hours <= 23 && minutes <= 59
}

// twoDigits gives, for anything but two digits, a number too large for any field.
func twoDigits(text []byte) int {
	tens, ones := text[0]-'0', text[1]-'0'
	if tens > 9 || ones > 9 {
		return 10_000
	}
	return int(tens)*10 + int(ones)
}
