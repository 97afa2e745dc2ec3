package commit

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/cdc"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/row"
)

// sender moves rows from the spool to the sink, and adds the tap's own columns.
type sender struct {
	out      Output
	meter    *event.Meter
	encoder  *row.Encoder
	rewriter *row.Rewriter

	incremental bool
	added       []string
	runID       string
	now         func() time.Time
	tick        time.Duration // how fine the time of extraction is

	encoded     int       // how many columns the encoder knows
	described   int       // how many columns the sink knows, or -1 before it has a schema
	extractedAt time.Time // of the last rows
	hashes      rowHashes
}

func newSender(s Settings, layout row.Layout, out Output, meter *event.Meter) *sender {
	encoder := row.NewEncoder(layout)
	tick := time.Microsecond
	if s.Exports {
		tick = time.Millisecond // a workbook holds nothing finer
	}
	return &sender{
		out: out, meter: meter, encoder: encoder, rewriter: encoder.Rewriter(nil),
		incremental: s.Incremental, added: s.Added, runID: s.RunID, now: s.Now, tick: tick,
		encoded: countSent(layout.Columns), described: -1,
	}
}

func countSent(columns []catalog.Column) (n int) {
	for _, c := range columns {
		if c.Use == catalog.Sent {
			n += 1 + countSent(c.Children)
		}
	}
	return n
}

func (s *sender) schema(shape catalog.Shape) catalog.Stream {
	return shape.Stream(s.out.stream, s.incremental, s.added...)
}

// send writes the schema if it is new or wider, and then every row that is no repeat. With a diff,
// it writes the deletes and only the rows that differ.
func (s *sender) send(ctx context.Context, all fetch.Extracts, shape catalog.Shape, d *deduper, diff *cdc.Diff, version int64) error {
	defer s.meter.During(event.Sending)()
	if sent := countSent(shape.Columns); sent > s.described {
		if err := s.out.sink.Schema(s.schema(shape)); err != nil {
			return err
		}
		if s.described = sent; sent > s.encoded {
			s.rewriter = s.encoder.Rewriter(shape.Columns)
		}
	}
	// Deletes come first, since a warehouse that ignores letter case may take a deleted key and a new one for the same.
	if diff != nil {
		if err := s.sendDeletes(ctx, diff, shape, version); err != nil {
			return err
		}
	}
	var replaced int64
	rows := choice{keys: d.keys, diff: diff}
	for _, e := range all {
		rows.position = d.first[e]
		if err := s.sendRows(ctx, e, &rows, catalog.IsRowHash(shape.Key), version); err != nil {
			return err
		}
		replaced += e.Replaced
	}
	if replaced > 0 {
		s.meter.Warn("%s that could not be read or stored became U+FFFD", event.Count(replaced, "character"))
	}
	return nil
}

// choice says of each of a unit's rows in turn whether it is sent.
type choice struct {
	keys     *keySet
	position uint32 // of the next row among the keys
	diff     *cdc.Diff
	distinct uint32 // the rows so far that are no repeats
}

func (c *choice) next() bool {
	if c.position++; !c.keys.sends(c.position - 1) {
		return false
	}
	c.distinct++
	return c.diff.Sends(c.distinct - 1)
}

// sendRows gives an extract's rows their final form, in at most one pass over each batch.
func (s *sender) sendRows(ctx context.Context, e *fetch.Extract, rows *choice, hashed bool, version int64) error {
	shared := s.addedMembers(e, s.instant(rows.diff))
	var keys []row.Key // of the batch's remaining rows
	var members []byte
	each := func() ([]byte, bool) {
		if !hashed {
			return shared, rows.next()
		}
		members = append(s.hashes.appendNext(append(members[:0], `"`+catalog.RowHash+`":"`...), keys[0]), '"')
		if keys = keys[1:]; len(shared) > 0 {
			members = append(append(members, ','), shared...)
		}
		return members, rows.next()
	}
	distinct, _ := rows.keys.tally(rows.position, e.Rows)
	switch sent := rows.diff.Count(rows.distinct, distinct); {
	case hashed: // identical rows are numbered, sent or not
	case sent == 0:
		rows.distinct += uint32(distinct)
		return nil
	case sent == e.Rows && len(shared) == 0:
		rows.distinct, each = rows.distinct+uint32(distinct), nil
	}
	return e.EachBatch(hashed, func(batch []byte, batchKeys []row.Key) error {
		keys = batchKeys
		for piece := range s.rewriter.Pieces(batch) {
			if err := s.write(ctx, version, s.rewriter.Rewrite(piece, each)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *sender) write(ctx context.Context, version int64, rows []byte) error {
	if err := ctx.Err(); err != nil || len(rows) == 0 {
		return err
	}
	if err := s.out.sink.Rows(s.out.stream, version, rows); err != nil {
		return err
	}
	s.meter.Sent(int64(bytes.Count(rows, []byte{'\n'})))
	return nil
}

// addedMembers writes the tap's own columns, which all the rows of an extract share. The marks of a delete are null.
func (s *sender) addedMembers(e *fetch.Extract, extractedAt string) []byte {
	values := map[string]any{catalog.SourceFile: e.File, catalog.ExtractedAt: extractedAt, catalog.RunID: s.runID}
	var members [][]byte
	for _, name := range s.added {
		value, _ := json.Marshal(values[name]) // text and null always encode
		members = append(members, fmt.Appendf(nil, "%q:%s", name, value))
	}
	return bytes.Join(members, []byte{','})
}

// instant is now, or just after the last one, since Airbyte keeps the row with the highest cursor.
// A change is sent only once, so it takes the store's time, which also follows those of earlier runs.
func (s *sender) instant(diff *cdc.Diff) string {
	if diff != nil {
		return Instant(diff.At)
	}
	s.extractedAt = s.extractedAt.Add(s.tick)
	if now := s.now().Truncate(s.tick); now.After(s.extractedAt) {
		s.extractedAt = now
	}
	return Instant(s.extractedAt)
}

// Instant writes a time for one of the tap's own columns. Its width is fixed, so that the text sorts as the time does.
func Instant(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000000Z") }

func (s *sender) activate(version int64) error {
	defer s.meter.During(event.Sending)()
	return s.out.sink.Activate(s.out.stream, version)
}
