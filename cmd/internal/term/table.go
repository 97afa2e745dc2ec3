package term

import (
	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

// gap is the space between two columns of a table.
const gap = 2

// column is one column of a table, with its cells already printable.
type column struct {
	heading string // may have several lines
	cells   []string
	align   text.Align
}

func (c column) width() int {
	width := text.LongestLineLen(c.heading)
	for _, cell := range c.cells {
		width = max(width, text.StringWidthWithoutEscSequences(cell))
	}
	return width
}

func (c column) narrow(width int) {
	for i, cell := range c.cells {
		c.cells[i] = truncate(cell, width)
	}
}

func truncate(words string, width int) string { return text.Snip(words, width, "…") }

func (s Screen) table(columns []column) {
	style := table.StyleLight
	style.Options = table.Options{SeparateHeader: true, SeparateColumns: true}
	style.Box.PaddingLeft, style.Box.PaddingRight = "", ""
	style.Box.MiddleVertical, style.Box.MiddleSeparator = "  ", "  "
	style.Format.Header = text.FormatDefault
	if s.Color {
		style.Color.Header = text.Colors{text.Bold}
	}

	var headings table.Row
	var configs []table.ColumnConfig
	rows := make([]table.Row, len(columns[0].cells))
	for i, c := range columns {
		headings = append(headings, c.heading)
		configs = append(configs, table.ColumnConfig{Number: i + 1, Align: c.align, AlignHeader: c.align, VAlignHeader: text.VAlignBottom})
		for j, cell := range c.cells {
			rows[j] = append(rows[j], cell)
		}
	}

	t := table.NewWriter()
	t.SetStyle(style)
	t.SuppressTrailingSpaces()
	t.SetColumnConfigs(configs)
	t.AppendHeader(headings)
	t.AppendRows(rows)
	s.printf("%s\n", t.Render())
}
