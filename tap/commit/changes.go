package commit

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/zeebo/xxh3"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/cdc"
	"tap-workday-raas/tap/row"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/state"
)

// compare asks the change store which of a unit's rows must be sent. With no store it gives nil, and all are.
func (c *Committer) compare(ctx context.Context, u source.Unit, counts state.Counts, s state.Stream) (*cdc.Diff, error) {
	if c.store == nil {
		return nil, nil
	}
	// A column that is sent once more may have been dropped from the table meanwhile, though no row differs.
	resend := c.columns.fullRefresh || c.columns.reshaped() || c.activates && u.Removes() && s.AwaitsActivation()
	return c.store.Compare(ctx, cdc.Read{
		EachRow: c.eachRow(u), Rows: counts.Rows, Key: state.Digest(describeColumns(keyColumns(c.Schema()))),
		Whole: u.Kind == source.Snapshot, Removes: u.Removes(), RowsMayMove: u.RowsMayMove, Resend: resend,
	})
}

// eachRow gives the digests of the rows that are no repeats, as the change store needs them.
func (c *Committer) eachRow(u source.Unit) func(do func(row.Digest) error) error {
	// With the columns mixed in, every row differs once they have changed.
	columns := xxh3.HashString(describeColumns(c.Schema().Columns))
	hashed := catalog.IsRowHash(c.columns.shape.Key)
	return func(do func(row.Digest) error) error {
		var hashes rowHashes
		var cells []byte
		for _, e := range u.Extracts() {
			position := c.deduper.first[e]
			err := e.EachDigest(func(digest row.Digest) error {
				if position++; !c.deduper.keys.sends(position - 1) {
					return nil
				}
				if digest.Content ^= columns; hashed {
					cells = append(hashes.appendNext(append(cells[:0], '"'), digest.Key), "\"\n"...)
					digest.Key, digest.Cells = xxh3.Hash128(cells).Bytes(), cells
				}
				return do(digest)
			})
			if err != nil {
				return err
			}
		}
		return nil
	}
}

// keyColumns lists a stream's key in the order of [row.Digest.Cells].
func keyColumns(stream catalog.Stream) (key []catalog.Column) {
	for _, name := range slices.Sorted(slices.Values(stream.Key)) {
		key = append(key, stream.Columns[indexAs(stream.Columns, name)])
	}
	return key
}

// indexAs finds a column by its name in the target, or gives -1.
func indexAs(columns []catalog.Column, name string) int {
	return slices.IndexFunc(columns, func(c catalog.Column) bool { return c.As == name })
}

// describeColumns gives text that changes when the target's view of the columns does.
func describeColumns(columns []catalog.Column) string {
	var described []any
	for _, c := range columns {
		described = append(described, c.As, c.Type, c.Form == catalog.Hashed, c.Form == catalog.Quoted, c.Form == catalog.Midnight, describeColumns(c.Children))
	}
	text, _ := json.Marshal(described) // text and booleans always encode
	return string(text)
}
