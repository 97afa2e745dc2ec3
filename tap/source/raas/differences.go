package raas

import (
	"context"

	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/source/raas/compare"
	"tap-workday-raas/tap/source/raas/plan"
)

// rangeLacks reads r, and says whether it lacks any of the wanted rows.
func (q requester) rangeLacks(ctx context.Context, r plan.Range, want fetch.Extracts) (bool, error) {
	have, err := q.all(ctx, q.parts(r, "", fetch.Few))
	if err != nil {
		return false, err
	}
	defer have.Close()
	return q.lacksRows(ctx, want, have)
}

// lacksRowsOf reads r, and says how many rows it has and whether have lacks any of them.
func (q requester) lacksRowsOf(ctx context.Context, have fetch.Extracts, r plan.Range) (rows int64, _ bool, _ error) {
	want, err := q.all(ctx, q.parts(r, "", fetch.Few))
	if err != nil {
		return 0, false, err
	}
	defer want.Close()
	rows, _ = want.Size()
	lacks, err := q.lacksRows(ctx, want, have)
	return rows, lacks, err
}

// lacksRows says whether have lacks any of the wanted rows, or holds one with other values.
func (q requester) lacksRows(ctx context.Context, want, have fetch.Extracts) (bool, error) {
	diff, err := compare.Rows(want, have)
	if err != nil {
		return false, err
	}
	return q.stillDiffers(ctx, want, have, diff)
}

// stillDiffers says whether a difference is still there when the report is asked again.
func (q requester) stillDiffers(ctx context.Context, want, have fetch.Extracts, diff compare.Diff) (bool, error) {
	if !diff.Any() {
		return false, nil
	}
	verdict, err := q.asker().Confirm(ctx, want, have, diff.Keys())
	return verdict.Any() && err == nil, err
}

func (q requester) asker() compare.Asker { return compare.Asker{Fetch: q.all, Encoder: q.encoder} }
