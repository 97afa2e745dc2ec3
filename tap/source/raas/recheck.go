package raas

import (
	"context"

	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/source/raas/compare"
)

// A cell that differs on every execution makes a conflict wherever neighbours overlap.
// After this many such conflicts, those between neighbours are no longer rechecked.
const enoughVolatile = 16

// rechecker tells a row that changed between two requests from two rows that clash.
type rechecker struct {
	requester
	volatile int  // how often the cause was a cell that differs on every execution
	clashed  bool // two ranges hold different rows with one key
}

func (c *rechecker) recheck(ctx context.Context, conflict source.Conflict) (bool, error) {
	if c.volatile >= enoughVolatile && conflict.Apart <= 1 {
		return false, nil
	}
	conflict.Earlier.Tries, conflict.Later.Tries = fetch.Usual, fetch.Usual
	earlier, err := c.all(ctx, []fetch.Part{conflict.Earlier})
	if err != nil {
		return false, err
	}
	defer earlier.Close()
	// A row that changed has usually left the earlier range.
	if holds, err := compare.HoldsAny(earlier, conflict.Keys); err != nil || !holds {
		return false, err
	}
	later, err := c.all(ctx, []fetch.Part{conflict.Later})
	if err != nil {
		return false, err
	}
	defer later.Close()
	verdict, err := c.asker().Confirm(ctx, later, earlier, conflict.Keys)
	clash := len(verdict.Changed) > 0 && err == nil
	if c.clashed = c.clashed || clash && conflict.Apart > 0; verdict.Volatile {
		c.volatile++
	}
	return clash, err
}
