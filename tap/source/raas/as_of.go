package raas

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/source/raas/compare"
	"tap-workday-raas/tap/source/raas/plan"
	"tap-workday-raas/tap/state"
)

// asOfTest finds an as-of prompt that does nothing, which would file today's rows under every date.
// It asks for the first date and for distant ones, and then takes the first date's own answer.
type asOfTest struct {
	history
	probes   []*probe // none if the plan needs no test
	accepted bool     // the user has asked for the rows, whatever the test shows
	stops    bool     // a test that fails stops the report, where otherwise it warns

	// Once it has been judged:
	doubt  string    // why the read may remove no row
	worked time.Time // when the prompt last proved to work; zero if it has not, or no longer does
}

// probe is an answer that is only compared.
type probe struct {
	date    time.Time
	columns compare.Columns
	failure error
}

func (h history) newAsOfTest(p plan.History) *asOfTest {
	in := h.source.in
	firstLoad := in.State.SnapshotAt.IsZero()
	// With no state, a resync_id cannot be told to be new, so any in the report counts.
	t := &asOfTest{history: h, accepted: in.Resync || firstLoad && h.source.report.ResyncID != "", worked: in.State.TestedAt.Time}
	// A report that has never changed must not stop every month. But if the prompt did work, its dates would be overwritten.
	t.stops = (firstLoad || !t.worked.IsZero()) && !t.accepted
	for _, date := range p.TestDates() {
		t.probes = append(t.probes, &probe{date: date})
	}
	return t
}

// read gives the rows the first date in _as_of, so that equal rows have equal keys.
func (t *asOfTest) read(ctx context.Context, p *probe) error {
	all, err := t.all(ctx, t.partsAsOf(p.date, t.probes[0].date))
	if err == nil {
		defer all.Close()
		p.columns, err = compare.ColumnsOf(all, t.encoder)
	}
	// A tenant may refuse a date from before the history begins.
	if endsRun(err) || t.stops && !errors.Is(err, fault.Prompt) {
		return explainDateSize(err)
	}
	p.failure = err
	return nil
}

// judge takes the first date's answer, once the probes have been read.
func (t *asOfTest) judge(answer fetch.Extracts) error {
	if t.probes == nil {
		return nil
	}
	again, err := compare.ColumnsOf(answer, t.encoder)
	if err != nil {
		return err
	}
	first, distant := t.probes[0], t.probes[len(t.probes)-1]
	var untested error
	for _, other := range t.probes[1:] {
		failure := cmp.Or(first.failure, other.failure)
		if failure == nil && first.columns.Differs(other.columns, again) {
			t.worked = t.now
			return nil
		}
		untested = cmp.Or(untested, failure)
	}
	if untested != nil {
		t.warn(fmt.Sprintf("a request that tests the prompt %s failed (%s), so every date may hold the same rows", t.dates.End.Name, fault.From(untested).Cause))
		return nil
	}
	if len(distant.columns) == 0 && len(again) == 0 { // empty dates show nothing about the prompt
		return nil
	}
	failure := fault.Prompt.Errorf("the report has the same rows as of %s and %s, so its prompt %s seems to do nothing",
		first.date.Format(time.DateOnly), distant.date.Format(time.DateOnly), t.dates.End.Name).
		WithFix("set end_prompt to the report's Effective as of Date prompt, on a data source that is effective-dated; if nothing has really changed, %s", fault.ByResync)
	if t.stops {
		return failure
	}
	t.warn(failure.Cause)
	t.worked = time.Time{}
	return nil
}

// recordIn adds the test's outcome to a unit's change of the state, if it has one.
func (t *asOfTest) recordIn(u source.Unit) source.Unit {
	if advance := u.Advance; advance != nil {
		u.Advance = func(s state.Stream, sent state.Sent) state.Stream { return advance(s, sent).PromptWorked(t.worked) }
	}
	return u
}

func (t *asOfTest) warn(cause string) {
	if t.source.in.Meter.Warn("%s", cause); !t.accepted {
		t.doubt = "the as-of prompt may do nothing; to remove the rows that this read lacks, " + fault.ByResync
	}
}
