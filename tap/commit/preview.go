package commit

import (
	"bytes"
	"context"

	"tap-workday-raas/tap/fetch"
)

// Preview sends the first rows of some extracts, with no check, version or checkpoint.
// The committer is of no more use after it.
func (c *Committer) Preview(ctx context.Context, all fetch.Extracts, rows int64) error {
	if err := c.columns.addFound(all); err != nil {
		return err
	}
	c.sender.out.sink = &firstRows{c.sender.out.sink, rows}
	return c.sender.send(ctx, all, c.columns.shape, new(deduper), nil, 0)
}

// firstRows lets only so many rows through.
type firstRows struct {
	Sink
	left int64
}

func (f *firstRows) Rows(stream string, version int64, rows []byte) error {
	end := 0
	for ; f.left > 0 && end < len(rows); f.left-- {
		end += bytes.IndexByte(rows[end:], '\n') + 1
	}
	if end == 0 {
		return nil
	}
	return f.Sink.Rows(stream, version, rows[:end])
}
