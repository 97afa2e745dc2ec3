package term

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// maxNamed is how many reports a sentence names before it counts the rest.
const maxNamed = 3

func size(bytes int64) string { return humanize.Bytes(uint64(bytes)) }

// shortDuration writes a duration below 100 hours in six characters at most.
func shortDuration(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", d/time.Minute, d%time.Minute/time.Second)
	default:
		return fmt.Sprintf("%dh%02dm", d/time.Hour, d%time.Hour/time.Minute)
	}
}

// Some names the first few of a list.
func Some(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// byReport groups equal messages, so that one about a hundred reports is printed once.
type byReport[T comparable] []group[T]

type group[T comparable] struct {
	message T
	reports []string
}

func (b *byReport[T]) add(message T, report string) {
	i := slices.IndexFunc(*b, func(g group[T]) bool { return g.message == message })
	if i < 0 {
		i, *b = len(*b), append(*b, group[T]{message: message})
	}
	if report != "" {
		(*b)[i].reports = append((*b)[i].reports, report)
	}
}

// prefix starts the message with the names of its reports.
func (g group[T]) prefix(most int) string {
	if len(g.reports) == 0 {
		return ""
	}
	return english.PluralWord(len(g.reports), "report", "") + " " + Some(g.reports, most) + ": "
}
