package compare

import (
	"bytes"

	"github.com/tidwall/gjson"
	"github.com/zeebo/xxh3"

	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/row"
)

// Columns is an answer as a digest of each top-level column, whatever the order of its rows.
type Columns map[string]uint64

// ColumnsOf digests an answer.
func ColumnsOf(all fetch.Extracts, encoder *row.Encoder) (Columns, error) {
	digests, rewriter := Columns{}, encoder.Rewriter(nil)
	for _, e := range all {
		err := e.EachBatch(true, func(batch []byte, keys []row.Key) error {
			for piece := range rewriter.Pieces(batch) {
				for line := range bytes.Lines(rewriter.Rewrite(piece, nil)) {
					key := entryOf(row.Digest{Key: keys[0]}).key
					for name, value := range gjson.ParseBytes(line).ForEach {
						digests[name.Raw] += xxh3.HashStringSeed(value.Raw, key)
					}
					keys = keys[1:]
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return digests, nil
}

// Differs says whether another request gives other rows. again is a second answer to c's own request:
// a column that differs there too was edited meanwhile, or differs on every execution.
func (c Columns) Differs(other, again Columns) bool {
	for _, names := range []Columns{c, other} {
		for name := range names {
			if c[name] == again[name] && c[name] != other[name] {
				return true
			}
		}
	}
	return false
}
