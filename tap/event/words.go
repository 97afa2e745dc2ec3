package event

import (
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Count gives a number with its noun, as in "2,000 rows".
func Count[N int | int64](n N, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(int(n), noun, "")
}

// Exact is Count with no grouping, as in "2000 rows", for figures that a message compares.
func Exact(n int64, noun string) string {
	return strconv.FormatInt(n, 10) + " " + english.PluralWord(int(n), noun, "")
}

// Brief rounds a duration for a sentence.
func Brief(d time.Duration) time.Duration {
	if d < 10*time.Second {
		return d.Round(time.Millisecond)
	}
	return d.Round(time.Second)
}
