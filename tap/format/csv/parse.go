package csv

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/charset"
	"tap-workday-raas/tap/row"
)

// parser gives the cells of one chunk to a builder.
type parser struct {
	*table
	builder  *row.Builder
	columns  []*row.Cell // nil for a column with no heading, until it has a value
	validUTF bool        // the whole chunk is
}

func (t *table) parseChunk(b *row.Builder, chunk row.Chunk) error {
	p := parser{t, b, make([]*row.Cell, len(t.names)), utf8.Valid(chunk.Text)}
	for i := range t.names {
		if t.unlisted[i] {
			continue
		}
		if err := p.findColumn(i); err != nil {
			return err
		}
	}
	buffer, fast := make([][]byte, 0, len(t.names)), newPlainSplitter(t.dialect)
	for text := chunk.Text; len(text) > 0; {
		var failure *fault.Error
		cells, rest, plain := fast.split(buffer, text)
		if !plain {
			cells, rest, failure = t.split(buffer, text)
		}
		if slices.ContainsFunc(cells, isFilled) {
			if err := p.addRow(cells, text[:len(text)-len(rest)], plain); err != nil {
				failure = fault.From(err)
			}
		}
		if failure != nil {
			return failure.In("line %d", chunk.FirstLine+int64(bytes.Count(chunk.Text[:len(chunk.Text)-len(text)], newline)))
		}
		text = rest
	}
	return nil
}

func (p *parser) findColumn(i int) (err error) {
	p.columns[i], err = p.builder.Row.Cell([]byte(p.names[i]))
	return err
}

// addRow takes the cells of a record. Those of a plain one need no escapes.
func (p *parser) addRow(cells [][]byte, record []byte, plain bool) error {
	if err := p.checkRow(cells, record); err != nil {
		return err
	}
	o := p.builder.Row
	o.Begin()
	for i, text := range cells {
		if len(text) == 0 || p.columns[i] == nil && !isFilled(text) {
			continue
		}
		if p.columns[i] == nil {
			if err := p.findColumn(i); err != nil {
				return err
			}
		}
		c := p.columns[i]
		if c.Unused {
			continue
		}
		o.Add(c) // the header has no name twice
		var err error
		switch {
		case plain && c.Plain:
			o.SetVerbatim(c, text)
		case c.Type != catalog.Text:
			err = p.normalizer.set(o, c, bytes.TrimSpace(text), &p.orders[i])
		default:
			err = o.Set(c, p.builder.ReplaceNUL(text))
		}
		if err != nil {
			return err
		}
	}
	return p.builder.EndRow()
}

func (p *parser) checkRow(cells [][]byte, record []byte) error {
	if !p.validUTF && !utf8.Valid(record) {
		return charset.ErrNotUTF8
	}
	if len(cells) != len(p.names) {
		fix := "if the line is below the table, set skip_last_rows to the number of such lines; if it is a row, " +
			"give it a cell for each column, and quote those that hold the delimiter; if the header was misjudged, set skip_rows or delimiter"
		return fault.Response.Errorf("the row has %d cells, but the header on line %d has %d", len(cells), p.line, len(p.names)).WithFix("%s", fix)
	}
	if bytes.IndexByte(record[:len(record)-1], '\n') < 0 {
		return nil
	}
	for i, cell := range cells {
		if p.holdsRows(cell, i, len(cells)) {
			return fault.Response.Errorf("a quote at the start of cell %d joins %d lines that each look like a row", i+1, 1+bytes.Count(cell, newline)).
				WithFix("put quotes around each cell that has a quote, and double the one inside; if the lines are one cell, deliver the report as JSON or with another delimiter")
		}
	}
	return nil
}

func isFilled(cell []byte) bool { return len(bytes.TrimSpace(cell)) > 0 }
