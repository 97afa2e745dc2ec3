package raas

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/source/raas/plan"
)

// The test of edges ends at any of these limits. Edges between empty windows may use only half of enoughEdges.
const (
	enoughRows   = 200
	enoughEdges  = 40
	mostFailures = 3
)

// edgeTest finds out whether windows add up to the whole. A request across the edge between two of them
// must hold no row that they lack, such as one that spans the edge, and none with other values, such as a total.
type edgeTest struct {
	*windows
	rows            int64 // that have been compared
	edges, failures int
	failure         error // the last
	released        bool  // some windows have been yielded

	// The first request runs beside the windows, or it would hold them all up.
	firstTwo []plan.Range
	early    *background
}

func (t *edgeTest) done() bool {
	return t.rows >= enoughRows || t.edges >= enoughEdges || t.failures >= mostFailures
}

// tested yields the windows, and holds them back until their edges have been tested.
func (ws *windows) tested(ctx context.Context, yield func(*window, error) bool) {
	t := &edgeTest{windows: ws}
	defer t.close()
	var waiting heldWindows
	defer waiting.close()
	release := func() bool {
		if err := t.conclude(ctx, waiting); err != nil {
			yield(nil, err)
			return false
		}
		return waiting.flush(yield)
	}
	for w, err := range ws.inOrder(ctx, func(r plan.Range) { t.startEarly(ctx, r) }) {
		if err != nil {
			// The windows before a failure are sent if a test has passed, so that the next run gets further.
			if t.edges == 0 || release() {
				yield(nil, err)
			}
			return
		}
		// The edge at the present is always tested, so the window before it waits.
		if waiting = append(waiting, w); len(waiting) > 1 && (!t.done() || w.From.Equal(ws.plan.Until)) {
			if err := t.testLastEdge(ctx, waiting); err != nil {
				yield(nil, err)
				return
			}
		}
		if t.done() && !w.To.Equal(ws.plan.Until) && !release() {
			return
		}
	}
	release()
}

// conclude marks the first windows to be sent with the outcome of the test.
func (t *edgeTest) conclude(ctx context.Context, windows heldWindows) error {
	if t.released || len(windows) == 0 {
		return nil
	}
	t.released = true
	if windows[0].proved = t.rows >= enoughRows; !windows[0].proved && t.edges > 0 {
		if t.failures = 0; t.rows == 0 { // edges with no rows prove nothing
			t.edges = 0
		}
		if err := t.testTogether(ctx, windows); err != nil {
			return err
		}
	}
	if t.edges == 0 {
		windows[0].untested = cmp.Or(windows[0].untested, t.failure)
	}
	return nil
}

// testTogether asks for the range of several windows at once, which shows rows that span them all.
// If they have too many rows for that, it tests two halves that share a window.
func (t *edgeTest) testTogether(ctx context.Context, windows heldWindows) error {
	have := windows.extractsFrom(time.Time{})
	if rows, _ := have.Size(); rows < 2*enoughRows {
		together, err := t.readWide(ctx, t.plan, plan.Range{From: windows[0].asked.From, To: windows[len(windows)-1].asked.To}, "")
		lacks := false
		if err == nil {
			defer together.Close()
			lacks, err = t.lacksRows(ctx, together.Extracts, have)
		}
		if failure := t.record(0, lacks, err); failure != nil || !tooMuch(err) {
			return failure
		}
	}
	half := len(windows) / 2
	for _, part := range []heldWindows{windows[:half+1], windows[half:]} {
		if len(part) > 1 && len(part) < len(windows) && t.failures < 2*mostFailures {
			if err := t.testTogether(ctx, part); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *edgeTest) startEarly(ctx context.Context, r plan.Range) {
	if t.early != nil {
		return
	}
	if t.firstTwo = append(t.firstTwo, r); len(t.firstTwo) == 2 {
		across := t.plan.Across(t.firstTwo[0], t.firstTwo[1], 0)
		t.early = inBackground(ctx, func(ctx context.Context) (*window, error) {
			all, err := t.all(ctx, t.parts(across, "", fetch.Few))
			return &window{answer: answer{Extracts: all}}, err
		})
	}
}

func (t *edgeTest) close() {
	if t.early != nil {
		t.early.close()
	}
}

// testLastEdge tests the edge between the last two windows.
func (t *edgeTest) testLastEdge(ctx context.Context, windows heldWindows) error {
	before, after := windows[len(windows)-2], windows[len(windows)-1]
	if !before.hasRows() && !after.hasRows() && t.edges >= enoughEdges/2 && !after.From.Equal(t.plan.Until) {
		return nil
	}
	across := t.plan.Across(before.Range, after.Range, t.edges)
	if across.To.IsZero() {
		across.To = after.asked.To
	}
	have := windows.extractsFrom(across.From)
	var rows int64
	var lacks bool
	var err error
	if !slices.Equal(t.firstTwo, []plan.Range{before.Range, after.Range}) {
		rows, lacks, err = t.lacksRowsOf(ctx, have, across)
	} else if <-t.early.done; t.early.err != nil {
		err = t.early.err
	} else {
		rows, _ = t.early.window.Size()
		lacks, err = t.lacksRows(ctx, t.early.window.Extracts, have)
	}
	// Rows may crowd at the edge, so that half of each window is more than either.
	for tries := 0; errors.Is(err, fault.TooLarge) && tries < mostFailures; tries++ {
		across = t.plan.Narrowed(across, after.From)
		rows, lacks, err = t.lacksRowsOf(ctx, have, across)
	}
	return t.record(rows, lacks, err)
}

// record takes the outcome of one request, and fails with [errRangeDependent] if the windows fell short of it.
func (t *edgeTest) record(rows int64, lacks bool, err error) error {
	switch {
	case endsRun(err):
		return err
	case err != nil:
		t.failures, t.failure = t.failures+1, err
	case lacks:
		return errRangeDependent
	default:
		t.rows, t.edges = t.rows+rows, t.edges+1
	}
	return nil
}
