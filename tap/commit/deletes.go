package commit

import (
	"bytes"
	"context"
	"encoding/json"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/cdc"
)

const deleteBatchSize = 128 << 10

// sendDeletes writes a delete record for each key that is gone.
func (s *sender) sendDeletes(ctx context.Context, diff *cdc.Diff, shape catalog.Shape, version int64) error {
	now := s.instant(diff)
	record := newDeleteRecord(s.schema(shape), map[string]any{
		catalog.RunID: s.runID, catalog.ExtractedAt: now, catalog.DeletedAt: now, catalog.SingerDeletedAt: now, catalog.AirbyteDeletedAt: now,
	})
	var rows []byte
	err := diff.EachGone(func(cells []byte) (err error) {
		if rows = record.appendTo(rows, cells); len(rows) >= deleteBatchSize {
			rows, err = rows[:0], s.write(ctx, version, rows)
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.write(ctx, version, rows)
}

// deleteRecord is the JSON that all of a stream's delete records share, with gaps for the cells of a key.
type deleteRecord struct {
	before [][]byte // the text before each gap
	cell   []int    // which of the key's cells fills it
	end    []byte
}

// newDeleteRecord gives the tap's own columns their values, and null to the others that are not in the key.
func newDeleteRecord(stream catalog.Stream, own map[string]any) (r deleteRecord) {
	text, key := []byte{'{'}, keyColumns(stream)
	for i, column := range stream.Columns {
		if i > 0 {
			text = append(text, ',')
		}
		name, _ := json.Marshal(column.As) // text and null always encode
		text = append(append(text, name...), ':')
		if cell := indexAs(key, column.As); cell >= 0 {
			r.before, r.cell, text = append(r.before, text), append(r.cell, cell), nil
			continue
		}
		value, _ := json.Marshal(own[column.As])
		text = append(text, value...)
	}
	text = append(text, "}\n"...)
	r.end = text
	return r
}

// appendTo takes a key as [cdc.Diff.EachGone] gives it.
func (r deleteRecord) appendTo(rows, key []byte) []byte {
	cells := bytes.Split(key, []byte{'\n'})
	for i, before := range r.before {
		rows = append(append(rows, before...), cells[r.cell[i]]...)
	}
	return append(rows, r.end...)
}
