package raas

import (
	"context"
	"errors"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/source/raas/plan"
)

// readWide reads r with explicit bounds, in the widest years that the tenant takes.
func (q requester) readWide(ctx context.Context, p plan.Plan, r plan.Range, label string) (answer, error) {
	ranges := p.Explicit(r)
	a, err := q.readFirstOf(ctx, ranges, label)
	// An outage looks like a refusal of the wider years, so they are tried again now that the tenant answers.
	if a.failed != nil && err == nil {
		a.Close()
		a, err = q.readFirstOf(ctx, ranges, label)
	}
	return a, err
}

// readFirstOf reads the first range that the tenant takes.
func (q requester) readFirstOf(ctx context.Context, ranges []plan.Range, label string) (a answer, err error) {
	for i, wide := range ranges {
		if i == len(ranges)-1 {
			a.Extracts, err = q.fetch(ctx, wide, label, true)
		} else if a.Extracts, err = q.all(ctx, q.parts(wide, label, fetch.Few)); errors.Is(err, fault.TooLarge) {
			// Fewer years might fit, but would leave rows out. One refusal may be a passing fault.
			a.Extracts, err = q.all(ctx, q.parts(wide, label, fetch.Few))
		}
		if a.asked = wide; isPassingFault(err) {
			a.failed = append(a.failed, wide)
		} else if !errors.Is(err, fault.Prompt) {
			break
		}
	}
	return a, err
}

// checkNoneBeyond fails if rows lie outside the range that was asked. The wider range
// was then too large, not refused, and the narrower one would lose those rows.
func (q requester) checkNoneBeyond(ctx context.Context, asked plan.Range, wide answer) error {
	for _, r := range wide.failed {
		for _, beyond := range []plan.Range{{From: r.From, To: asked.From}, {From: asked.To, To: r.To}} {
			if beyond.From.IsZero() || !beyond.From.Before(beyond.To) {
				continue
			}
			if _, lacks, err := q.lacksRowsOf(ctx, wide.Extracts, beyond); endsRun(err) {
				return err
			} else if lacks {
				return fault.TooLarge.Errorf("the request for every year failed again and again")
			}
		}
	}
	return nil
}
