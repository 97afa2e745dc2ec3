package term

import (
	"slices"
	"strconv"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/tidwall/gjson"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/event"
)

// BadRows prints a row that stops a sync, or two that share a key, with a line for each column.
// No value is cut, and text is quoted so that spaces and invisible characters show.
func (s Screen) BadRows(report string, columns []catalog.Column, rows [][]byte) {
	if len(rows) == 0 {
		return
	}
	title := "the row at fault"
	if len(rows) > 1 {
		title = "the two rows at fault, with both values where they differ"
	}
	s.Heading(report + ": " + title)

	first, second := gjson.ParseBytes(rows[0]).Map(), gjson.ParseBytes(rows[len(rows)-1]).Map()
	columns = slices.DeleteFunc(slices.Clone(columns), func(c catalog.Column) bool { return c.Use != catalog.Sent || !first[c.As].Exists() })
	width := 0
	for _, c := range columns {
		width = max(width, text.StringWidth(event.Printable(c.Name)))
	}
	line := func(name, value string) { s.printf("  %s  %s\n", text.Pad(event.Printable(name), width, ' '), value) }
	for _, c := range columns {
		if a, b := exact(c, first[c.As]), exact(c, second[c.As]); a == b {
			line(c.Name, a)
		} else {
			line(c.Name, s.paint(text.FgYellow, "first:  "+a))
			line("", s.paint(text.FgYellow, "second: "+b))
		}
	}
	s.printf("\n")
}

func exact(c catalog.Column, value gjson.Result) string {
	switch {
	case value.Type != gjson.String:
		return event.Printable(value.Raw)
	case c.Form == catalog.Hashed && value.Str != "":
		return event.Printable(value.Str) + " (hashed)"
	}
	return strconv.Quote(value.Str)
}
