package raas

import (
	"context"
	"errors"
	"time"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/source/raas/compare"
	"tap-workday-raas/tap/source/raas/plan"
)

// A request that leaves a prompt out runs alone for this long, since a refusal comes at once and makes its test needless.
const headStart = 5 * time.Second

// answer is the rows of one range, with an extract for each value of the partition.
type answer struct {
	fetch.Extracts
	asked          plan.Range   // the range, with a value for each prompt that cannot be left out
	boundedHadRows bool         // a request that left no prompt out had rows
	tests          int          // how many requests it took beside its own
	untested       error        // why it is not known whether a default hides rows
	failed         []plan.Range // wider ranges that failed without saying why: their years were refused, or they were too large
}

func (a answer) hasRows() bool {
	rows, _ := a.Size()
	return rows > 0
}

// pair is two answers for a range with an open bound.
type pair struct {
	blank, wide       answer // one leaves the prompt out, and one gives it a far-off date
	blankErr, wideErr error
	tests             int // how many requests it took beside the blank one
}

// take hands over one of the answers, whose rows are then the caller's to close.
func (p *pair) take(a *answer) answer {
	taken := *a
	taken.boundedHadRows, taken.tests, a.Extracts = p.wide.hasRows(), p.tests, nil
	return taken
}

func (p *pair) close() {
	p.blank.Close()
	p.wide.Close()
}

// read reads a range whose zero bounds mean "no limit". Only a request that leaves a prompt out
// sees the rows with no date. But the prompt may be required, or have a default that hides rows,
// so the answer is compared with that for an explicit wide range. Every value of a partition is
// compared in every read, since a default may come to hide a row of any of them on any day.
func (q requester) read(ctx context.Context, p plan.Plan, r plan.Range, label string, divisible bool) (answer, error) {
	if start, end := p.LeavesOut(r); !start && !end || p.Explicit(r) == nil {
		return q.ask(ctx, r, label, divisible)
	}
	both := q.readPair(ctx, p, r, label, divisible)
	defer both.close()
	asked, err := q.chooseRange(ctx, p, both)
	if err == nil && asked != r {
		err = q.checkNoneBeyond(ctx, asked, both.wide)
	}
	switch {
	case err != nil && (both.blankErr != nil || endsRun(err) || tooMuch(err) && p.CanHalve(r)):
		return answer{}, err
	case err != nil, asked == r:
		both.blank.untested = err
		return both.take(&both.blank), nil
	case asked == both.wide.asked:
		return both.take(&both.wide), nil
	}
	both.blank.Close()
	both.blank, err = q.ask(ctx, asked, label, divisible)
	return both.take(&both.blank), err
}

// ask reads a range as it is, with no test.
func (q requester) ask(ctx context.Context, r plan.Range, label string, divisible bool) (a answer, err error) {
	a.Extracts, err = q.fetch(ctx, r, label, divisible)
	a.asked, a.boundedHadRows = r, a.hasRows()
	return a, err
}

// readPair makes the two requests side by side, unless windows need the room.
func (q requester) readPair(ctx context.Context, p plan.Plan, r plan.Range, label string, divisible bool) *pair {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var early <-chan time.Time
	if !p.Windowed && !p.Races() {
		early = time.After(headStart)
	}
	both, blankEnded := &pair{tests: 1}, make(chan struct{})
	go func() {
		defer close(blankEnded)
		both.blank, both.blankErr = q.ask(ctx, r, label, divisible)
		if both.blankErr != nil && !errors.Is(both.blankErr, fault.Prompt) {
			cancel()
		}
	}()
	select {
	case <-early:
	case <-blankEnded:
	}
	if both.wideErr = ctx.Err(); both.wideErr == nil {
		both.wide, both.wideErr = q.readWide(ctx, p, r, label)
	}
	<-blankEnded
	return both
}

// chooseRange gives the range whose answer is right.
func (q requester) chooseRange(ctx context.Context, p plan.Plan, both *pair) (plan.Range, error) {
	required := errors.Is(both.blankErr, fault.Prompt) // no schema says so: it shows only when a prompt is left out
	switch {
	case required && !errors.Is(both.wideErr, fault.Prompt):
		return both.wide.asked, both.wideErr
	case both.blankErr != nil:
		return plan.Range{}, both.blankErr
	case both.wideErr == nil:
		return q.withoutDefaults(ctx, p, both)
	case tooMuch(both.wideErr) && p.Windowed && q.holdsNearBound(ctx, both.blank):
		return both.blank.asked, nil
	}
	return plan.Range{}, both.wideErr
}

// holdsNearBound says whether an open window holds the rows next to its one bound. A tenant
// may refuse any long range, and then a short one must show whether there is more to read.
func (q requester) holdsNearBound(ctx context.Context, window answer) bool {
	for _, short := range plan.NearBound(window.asked) {
		if _, lacks, err := q.lacksRowsOf(ctx, window.Extracts, short); err == nil {
			return !lacks
		}
	}
	return false
}

// withoutDefaults gives the range to ask for: the blank one, with the wide one's value for each prompt whose default hides rows.
func (q requester) withoutDefaults(ctx context.Context, p plan.Plan, both *pair) (plan.Range, error) {
	r, wide := both.blank.asked, both.wide.asked
	values, diff, err := compare.ByRequest(both.wide.Extracts, both.blank.Extracts)
	if err != nil || !diff.Any() {
		return r, err
	}
	if more, err := q.holdsMore(both.wide.Extracts, both.blank.Extracts); more || err != nil {
		return wide, err // it is right whatever the cause
	}
	both.tests++
	q, want, have := q.only(values...), pick(both.wide.Extracts, values), pick(both.blank.Extracts, values)
	// The newer rows are kept, since a default such as "today" may have moved on and hide less.
	asker := q.asker()
	asker.Renew = true
	if verdict, err := asker.Confirm(ctx, want, have, diff.Keys()); err != nil || !verdict.Any() {
		return r, err
	}
	if start, end := p.LeavesOut(r); !start || !end {
		return wide, nil
	}

	// Each is left out alone. If neither hides anything, the difference was in rows with no date.
	startHides, err := q.rangeLacks(ctx, plan.Range{To: wide.To}, want)
	if err != nil {
		return r, err
	}
	endHides, err := q.rangeLacks(ctx, plan.Range{From: wide.From}, want)
	if startHides {
		r.From = wide.From
	}
	if endHides {
		r.To = wide.To
	}
	return r, err
}

// holdsMore says whether one answer has every row of another, and more.
func (q requester) holdsMore(one, other fetch.Extracts) (bool, error) {
	rows, _ := one.Size()
	if otherRows, _ := other.Size(); rows <= otherRows {
		return false, nil
	}
	diff, err := compare.Rows(other, one)
	// Rows with no key share none if a cell differs on every execution.
	return len(diff.Missing) == 0 || !q.hasKey && diff.Shared == 0, err
}
