package raas

import (
	"context"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/source/raas/plan"
)

// A partition value with no rows passes any test of the filters, so before any row is known several are asked.
const valuesTested = 4

// ignored is a date prompt with no filter behind it.
type ignored struct {
	prompt     string
	comparison string // that the filter needs, in Workday's words
}

// findIgnored asks for a day at each end of the widest range, one request for each prompt. No row is dated
// there, so any row shows that the prompt does not filter. sure is false if the tenant refused a day.
func (q requester) findIgnored(ctx context.Context, p plan.Plan, maxRequests int) (found []ignored, sure bool, err error) {
	lastDay := func(wide plan.Range) plan.Range {
		return plan.Range{From: wide.To.AddDate(0, 0, -9), To: wide.To.AddDate(0, 0, -8)}
	}
	firstDay := func(wide plan.Range) plan.Range {
		return plan.Range{From: wide.From.AddDate(0, 0, 8), To: wide.From.AddDate(0, 0, 9)}
	}
	sure = true
	for i, prompt := range []ignored{{q.dates.Start.Name, "greater than or equal to"}, {q.dates.End.Name, "less than or equal to"}} {
		if prompt.prompt == "" || i >= maxRequests {
			break
		}
		hasRows, err := q.hasRowsIn(ctx, p, []func(plan.Range) plan.Range{lastDay, firstDay}[i])
		if endsRun(err) {
			return nil, false, err
		}
		if sure = sure && err == nil; hasRows {
			found = append(found, prompt)
		}
	}
	return found, sure, nil
}

// checkOrder fails if the start prompt really ends the range. A whole read
// could still get every row, so the empty increments after it would go unnoticed.
func (q requester) checkOrder(ctx context.Context, p plan.Plan) error {
	backwards, err := q.hasRowsIn(ctx, p, func(wide plan.Range) plan.Range { return plan.Range{From: wide.To, To: wide.From} })
	forwards := false
	if backwards {
		// A tenant may refuse a range that it takes for backwards.
		forwards, err = q.hasRowsIn(ctx, p, func(wide plan.Range) plan.Range { return wide })
	}
	switch {
	case endsRun(err):
		return err
	case !backwards || forwards || isPassingFault(err) || tooMuch(err):
		return nil
	case q.dates.End.Name == "":
		return fault.Prompt.Errorf("%s ends the range, so a run would miss its rows", q.dates.Start.Name).
			WithFix("give it as end_prompt, or change the comparison on the report's Filter tab to \"greater than or equal to\"")
	}
	return fault.Prompt.Errorf("%s ends the range and %s starts it, so a run would miss its rows", q.dates.Start.Name, q.dates.End.Name).
		WithFix("swap start_prompt and end_prompt, or the two comparisons on the report's Filter tab")
}

// hasRowsIn asks for part of the widest range or, if the tenant refuses that, of the next. The narrowest may hold real rows at its ends.
func (q requester) hasRowsIn(ctx context.Context, p plan.Plan, part func(wide plan.Range) plan.Range) (hasRows bool, err error) {
	for _, wide := range p.WideRanges()[:2] {
		if hasRows, err = q.hasRows(ctx, part(wide), fetch.Few); err == nil || endsRun(err) {
			break
		}
	}
	return hasRows, err
}
