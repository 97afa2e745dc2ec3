package term

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/jedib0t/go-pretty/v6/text"

	"tap-workday-raas/tap/event"
)

// minNameWidth is what a report's name keeps, however narrow the terminal.
const minNameWidth = 12

// summary prints what each report did and where its time went.
func (s Screen) summary(tallies []event.Tally, end event.Event, verbosity event.Verbosity) {
	if len(tallies) == 0 {
		return
	}
	tallies = slices.SortedFunc(slices.Values(tallies), func(a, b event.Tally) int { return strings.Compare(a.Report, b.Report) })
	s.table(s.summaryColumns(tallies))
	s.printf("\n")

	for _, t := range tallies {
		if t.Changes != nil {
			s.Labelled(text.FgGreen, "changes:", event.Printable(t.Report)+": "+t.Changes.String())
		}
	}
	var checks byReport[string]
	var notes Notes
	for _, t := range tallies {
		if len(t.Checks) > 0 {
			checks.add(strings.Join(slices.Sorted(slices.Values(t.Checks)), ", "), t.Report)
		}
		notes.Add(t.Report, slices.Concat(t.Notices, t.Notes)...)
	}
	for _, passed := range checks {
		s.Labelled(text.FgGreen, "checked:", passed.prefix(maxNamed)+passed.message)
	}
	s.notes(&notes, verbosity)
	s.printf("%s\n", s.wrap(0, fmt.Sprintf("Sent %s from %s in %s. Run %s.", event.Count(end.Rows, "row"), size(end.Bytes), shortDuration(end.Duration), end.RunID)))
}

func (s Screen) summaryColumns(tallies []event.Tally) []column {
	of := func(heading string, align text.Align, cell func(event.Tally) string) column {
		c := column{heading: heading, align: align}
		for _, t := range tallies {
			c.cells = append(c.cells, cell(t))
		}
		return c
	}
	columns := []column{
		of("Report", text.AlignLeft, func(t event.Tally) string { return event.Printable(t.Report) }),
		of("Sync", text.AlignLeft, func(t event.Tally) string { return t.Sync }),
		of("Result", text.AlignLeft, func(t event.Tally) string { return s.result(t.Status) }),
		of("Rows", text.AlignRight, func(t event.Tally) string { return humanize.Comma(t.Rows) }),
		of("Wait for\nWorkday", text.AlignRight, func(t event.Tally) string { return shortDuration(t.Waiting) }),
		of("Download", text.AlignRight, func(t event.Tally) string { return shortDuration(t.Downloading) }),
		of("Wait for\ntarget", text.AlignRight, func(t event.Tally) string { return shortDuration(t.Sending) }),
	}
	room := s.Width
	for _, c := range columns[1:] {
		room -= gap + c.width()
	}
	columns[0].narrow(max(room, minNameWidth))
	return columns
}

func (s Screen) result(status event.Status) string {
	switch status {
	case event.Succeeded:
		return s.paint(text.FgGreen, "ok")
	case event.Failed:
		return s.paint(text.FgRed, string(status))
	default:
		return s.paint(text.FgYellow, string(status))
	}
}
