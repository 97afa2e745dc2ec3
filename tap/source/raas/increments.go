package raas

import (
	"context"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/source/raas/compare"
	"tap-workday-raas/tap/source/raas/plan"
)

// A total with one line looks like any other row, so a report with fewer rows may not have shown yet that it sums.
const enoughToTrust = 20

// testIncrement fails with [errRangeDependent] if the rows of a narrow range are different in a wide one, as totals are.
// It says whether the test was strong enough to trust later increments. rowsBefore is the table's size at the last whole read.
func (q requester) testIncrement(ctx context.Context, p plan.Plan, narrow answer, rowsBefore int64) (trusted bool, err error) {
	changed, wide := narrow.Extracts, answer{}
	for _, wide.asked = range p.Wider(narrow.asked) {
		if wide.Extracts, err = q.all(ctx, q.parts(wide.asked, "", fetch.Few)); err == nil || endsRun(err) {
			break
		}
	}
	if err != nil {
		return false, err
	}
	defer wide.Close()
	diff, err := compare.Rows(changed, wide.Extracts)
	if err != nil {
		return false, err
	}
	depends, err := q.stillDiffers(ctx, changed, wide.Extracts, diff)

	// The changed rows may all be new, with one line each, so older ones are compared too.
	wideRows, _ := wide.Size()
	rows, _ := changed.Size()
	newRows := rows
	for _, between := range p.Between(narrow.asked, wide.asked) {
		if depends || err != nil || rows >= min(enoughRows, wideRows) {
			break
		}
		rows, depends, err = q.lacksRowsOf(ctx, wide.Extracts, between)
	}
	switch {
	case depends:
		return false, errRangeDependent
	case err == nil && diff.Shared == 0:
		return false, fault.Timeout.Errorf("every changed row changed again before it could be compared with a wider range").WithFix("run again")
	}
	// A small report is trusted once a changed row was not a new one, since a total would then have differed.
	return err == nil && (wideRows >= enoughToTrust || wideRows-rowsBefore < newRows), err
}
