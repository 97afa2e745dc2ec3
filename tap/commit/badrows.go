package commit

import (
	"bytes"
	"errors"

	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/row"
)

// explainKeys completes a failure of the deduper, and hands over the rows at fault if they are wanted.
// A row of an earlier window has left the spool, and is left out.
func (c *Committer) explainKeys(failure error, all fetch.Extracts) error {
	if clash, ok := errors.AsType[*clash](failure); ok {
		clash.key = c.columns.shape.Key
	}
	if failure == nil || c.onBadRows == nil {
		return failure
	}
	var rows [][]byte
	for _, position := range c.deduper.keys.atFault {
		for _, e := range all {
			if first, known := c.deduper.first[e]; known && position >= first && int64(position-first) < e.Rows {
				rows = append(rows, c.rowAt(e, position-first))
			}
		}
	}
	c.onBadRows(failure, rows...)
	return failure
}

// rowAt gives an extract's row as JSON, counted from 0, or nil if the spool cannot be read.
func (c *Committer) rowAt(e *fetch.Extract, n uint32) (found []byte) {
	var at uint32
	_ = e.EachBatch(false, func(batch []byte, _ []row.Key) error {
		for line := range bytes.Lines(batch) {
			if at++; at == n+1 {
				found = bytes.Clone(c.sender.encoder.Rewriter(nil).Rewrite(line, nil))
			}
		}
		return nil
	})
	return found
}

// CheckFirstKeys fails if two different rows of one extract share a key, among the first rows of all.
// Whether two extracts may share one is known only of a unit.
func (c *Committer) CheckFirstKeys(all fetch.Extracts, rows int64) error {
	d := c.deduper
	if d.keys == nil {
		return nil
	}
	for _, e := range all {
		d.reset(false)
		d.first[e] = d.keys.begin(request{part: e.Part})
		err := e.EachDigest(func(digest row.Digest) error {
			if rows--; rows < 0 {
				return nil
			}
			return d.keys.add(digest)
		})
		if err != nil {
			return c.explainKeys(err, fetch.Extracts{e})
		}
	}
	return nil
}
