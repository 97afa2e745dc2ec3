package commit

import (
	"cmp"
	"context"

	"tap-workday-raas/tap/cdc"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/internal/keyindex"
	"tap-workday-raas/tap/row"
	"tap-workday-raas/tap/source"
)

// countMissed counts the changes of a whole read that an increment would not have found.
// It costs a request, so it comes after the checkpoint, and a failure only leaves the count out.
func (c *Committer) countMissed(ctx context.Context, u source.Unit, diff *cdc.Diff) {
	missed := diff.Deleted // no date filter sees those
	if diff.Differing > 0 {
		increment, err := u.Increment(ctx)
		if err != nil {
			return
		}
		defer increment.Close()
		var found keyindex.Index
		err = increment.VisitDigests(func(digest row.Digest) {
			entry, _ := found.Add(digest.Key)
			entry.Set(0, 0)
		})
		var n uint32
		err = cmp.Or(err, c.eachRow(u)(func(digest row.Digest) error {
			if n++; diff.Differs(n-1) && found.Find(digest.Key) == nil {
				missed++
			}
			return nil
		}))
		if err != nil {
			return
		}
	}
	c.meter.Compared(event.Changes{Missed: &missed})
}
