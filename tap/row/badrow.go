package row

import (
	"bytes"
	"errors"
	"slices"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
)

// badRow parses a failed chunk again with every column as text, and returns the row that failed.
// What the layout hides stays hidden. It returns nil if the row cannot be read even so.
func (p *Pipeline) badRow(j *job, failure error) []byte {
	layout := p.encoder.layout
	if !layout.KeepsBadRow || !errors.Is(failure, fault.Value) && !errors.Is(failure, fault.Key) {
		return nil
	}
	for _, withGroups := range []bool{true, false} { // the bad value may be a group that is no list of rows
		b := newBuilder(Layout{Columns: asText(layout.Columns, withGroups), HashKey: layout.HashKey, NoGroupsAsText: layout.NoGroupsAsText})
		b.job, b.asOf = &job{Chunk: j.Chunk}, p.encoder.asOf
		_ = p.Parse(b, j.Chunk) // a later row may fail
		if rows := slices.Collect(bytes.Lines(b.job.out.Rows)); len(rows) > j.out.Count {
			return rows[j.out.Count]
		}
	}
	return nil
}

func asText(columns []catalog.Column, withGroups bool) []catalog.Column {
	columns = slices.Clone(columns)
	for i := range columns {
		switch c := &columns[i]; {
		case c.Form == catalog.Hashed:
			c.Type = catalog.Text
		case c.Type != catalog.Group:
			c.Type, c.Form = catalog.Text, catalog.Natural
		case withGroups:
			c.Form, c.Children = catalog.Natural, asText(c.Children, true)
		default:
			c.Use = catalog.Off
		}
	}
	return columns
}
