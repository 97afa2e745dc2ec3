// Package dates holds what settings, files and responses have in common about dates:
// the ways in which people write them, and Workday's time zone.
package dates

import (
	"slices"
	"sync"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files
)

// Pacific returns the time zone of every Workday server.
var Pacific = sync.OnceValue(func() *time.Location {
	zone, _ := time.LoadLocation("America/Los_Angeles") // embedded above
	return zone
})

var commonLayouts = []string{
	"2006-1-2", "2006/1/2", "2006.1.2", "2 Jan 2006", "2-Jan-2006", "2 January 2006",
	"1/2/2006", "2/1/2006", "1-2-2006", "2-1-2006", "1.2.2006", "2.1.2006",
}

// Meanings returns each day that text can mean, in a common layout or in one of more.
// A date such as 01/02/2024 has two: month first, then day first.
func Meanings(text string, more ...string) (days []time.Time) {
	for _, layout := range slices.Concat(commonLayouts, more) {
		if t, err := time.Parse(layout, text); err == nil && !slices.Contains(days, Day(t)) {
			days = append(days, Day(t))
		}
	}
	return days
}

// Day returns t's calendar day, as midnight UTC.
func Day(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}
