package csv

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/dates"
	"tap-workday-raas/tap/row"
	"tap-workday-raas/tap/row/value"
)

// dateLayout turns a format such as DD/MM/YYYY into Go's. A time of day in it is
// dropped, since times are recognized without a format.
func dateLayout(format string) (string, error) {
	date, _ := cutClock(strings.ToUpper(format), "H")
	layout := strings.NewReplacer("YYYY", "2006", "YY", "06", "MMMM", "January", "MMM", "Jan", "MON", "Jan",
		"MM", "01", "M", "1", "DD", "02", "D", "2").Replace(date)
	if strings.ContainsAny(layout, "/.- ") { // spreadsheets drop leading zeros
		layout = strings.NewReplacer("2006", "2006", "01", "1", "02", "2").Replace(layout)
	}
	day := time.Date(2031, time.December, 25, 0, 0, 0, 0, time.UTC)
	if back, err := time.Parse(layout, day.Format(layout)); err != nil || !back.Equal(day) || strings.ContainsAny(date, "%0123456789") {
		return "", fault.Config.Errorf("date_format %q does not give a year, a month and a day", format).
			WithFix("write it with YYYY, MM or MMM, and DD, such as DD/MM/YYYY")
	}
	return layout, nil
}

// cutClock splits text before the hour, which is written with the given characters.
func cutClock(text, hour string) (date, clock string) {
	before, _, found := strings.Cut(text, ":")
	if !found {
		return text, ""
	}
	date = strings.TrimRight(before, hour)
	return strings.TrimRight(date, "T, "), text[len(date):]
}

const digits = "0123456789"

const formatFix = "set date_format to the way the file writes dates, such as DD/MM/YYYY or MM/DD/YYYY"

// normalizeTime reads a date that has two meanings in its column's order, if that is known.
func (n normalizer) normalizeTime(o *row.Object, c *row.Cell, text []byte, order dateOrder) ([]byte, error) {
	date, clock := cutClock(string(text), digits)
	days := n.readDate(date)
	switch own := orderOf(date); {
	case len(days) > 1 && order == dayFirst:
		days = days[1:]
	case len(days) > 1 && order != monthFirst:
		return nil, fault.Value.Errorf("the date in column %s can be read day first or month first", c.Path).WithFix(formatFix)
	case own == dayFirst && order == monthFirst, own == monthFirst && order == dayFirst:
		return nil, fault.Value.Errorf("the column %s has dates with the day first and dates with the month first", c.Path).
			WithFix("write all its dates in one order")
	}
	clock, ok := normalizeClock(clock)
	// A spreadsheet shows a date as its midnight, and midnight as its date.
	if len(days) == 0 || !ok || c.Type == catalog.Date && strings.Trim(clock, "0:.Z") != "" {
		return nil, value.WrongType(c.Path, c.Type).WithFix("correct the value, or change the column's type; or " + formatFix)
	}
	out := days[0].AppendFormat(o.Scratch, time.DateOnly)
	if c.Type == catalog.DateTime {
		out = append(append(out, 'T'), clock...)
	}
	return o.Keep(out), nil
}

// readDate returns each day that date may mean.
func (n normalizer) readDate(date string) []time.Time {
	if n.dateLayout == "" {
		return dates.Meanings(date, "20060102", "Jan 2, 2006", "January 2, 2006")
	}
	for _, layout := range [...]string{n.dateLayout, "2006-1-2"} {
		if day, err := time.Parse(layout, date); err == nil {
			return []time.Time{day}
		}
	}
	return nil
}

var clockPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(\d\d?)(:\d\d)(:\d\d(?:\.\d+)?)?[ \x{202F}]?([AP]M)? ?(?:(Z|UTC|GMT)|([+-]\d\d):?(\d\d)?)?$`)
})

// normalizeClock turns a time such as 3:04 PM into 15:04:00, keeping any fraction and offset.
func normalizeClock(clock string) (string, bool) {
	if clock == "" {
		return "00:00:00", true
	}
	match := clockPattern().FindStringSubmatch(clock)
	if match == nil {
		return "", false
	}
	hour, _ := strconv.Atoi(match[1]) // digits, by the pattern
	minutes, seconds, half, zone := match[2], cmp.Or(match[3], ":00"), strings.ToUpper(match[4]), ""
	if half != "" && hour > 12 {
		return "", false
	}
	switch half {
	case "AM":
		hour %= 12
	case "PM":
		hour = hour%12 + 12
	}
	switch {
	case match[5] != "":
		zone = "Z"
	case match[6] != "":
		zone = match[6] + ":" + cmp.Or(match[7], "00")
	}
	return strconv.Itoa(hour/10) + strconv.Itoa(hour%10) + minutes + seconds + zone, true
}
