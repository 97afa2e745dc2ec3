package raas

import (
	"context"
	"errors"
	"iter"
	"time"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/source/raas/plan"
	"tap-workday-raas/tap/workday/control"
)

// How many windows may wait in the spool for each one that may be running.
const lookahead = 3

// window is one range and what it held.
type window struct {
	plan.Range
	answer
	readings *control.Readings
	proved   bool // enough rows were the same in another range to trust increments too

	timeouts  int // in a row, counting the windows that it was cut from
	succeeded int // how many windows had succeeded when it was cut
}

// heldWindows is windows that have been read and may not be sent yet.
type heldWindows []*window

// flush yields them, and says whether to go on.
func (h *heldWindows) flush(yield func(*window, error) bool) bool {
	for len(*h) > 0 {
		w := (*h)[0]
		if *h = (*h)[1:]; !yield(w, nil) {
			return false
		}
	}
	return true
}

// extractsFrom lists the extracts of the windows that reach a time.
func (h heldWindows) extractsFrom(t time.Time) (all fetch.Extracts) {
	for _, w := range h {
		if w.To.IsZero() || !w.To.Before(t) {
			all = append(all, w.Extracts...)
		}
	}
	return all
}

func (h *heldWindows) close() {
	for _, w := range *h {
		w.Close()
	}
}

// windows reads the windows of one plan.
type windows struct {
	requester
	plan   plan.Plan
	cutter *plan.Windows
	ctl    *control.Control // nil unless each window is checked against it

	spare     int // how many other requests run beside the first windows, and must not make one of them wait
	timeouts  int // of the one request that these windows replace
	succeeded int // how many windows have succeeded
}

// inOrder yields each window, and then the plan's catch-up. The caller closes them.
// onCut is told of each window before it is read.
func (ws *windows) inOrder(ctx context.Context, onCut func(plan.Range)) iter.Seq2[*window, error] {
	queues := []fetch.Queue[*window]{{Spare: ws.spare, Read: ws.readWindow, Next: func() (*window, bool) {
		r, ok := ws.cutter.Next()
		if ok {
			onCut(r)
		}
		return &window{Range: r, timeouts: ws.timeouts}, ok
	}}}
	// The catch-up is for rows that changed meanwhile, so it starts only once the others have ended.
	if r, wanted := ws.plan.CatchUp(); wanted {
		queues = append(queues, fetch.NewQueue([]*window{{Range: r}}, 1, ws.readWindow))
	}
	return func(yield func(*window, error) bool) {
		for _, queue := range queues {
			queue.AtOnce, queue.Ahead, queue.Done = ws.parallelRanges(), ws.parallelRanges()*lookahead, ws.done
			for result := range queue.Results(ctx) {
				if result.Err != nil {
					result.Extracts.Close()
					yield(nil, result.Err)
					return
				}
				if !yield(result.Job, nil) {
					return
				}
			}
		}
	}
}

func (ws *windows) readWindow(ctx context.Context, w *window) (_ fetch.Extracts, err error) {
	asked := ws.plan.Asked(w.Range)
	w.readings, err = ws.ctl.Around(ctx, asked, func() (_ plan.Range, err error) {
		w.answer, err = ws.read(ctx, ws.plan, asked, "the window from "+w.String(), ws.plan.CanHalve(w.Range))
		return w.asked, err
	})
	return w.Extracts, err
}

// done learns from a window's size, and replaces one that was too large by its halves.
func (ws *windows) done(result *fetch.Result[*window]) []*window {
	w := result.Job
	if result.Err == nil {
		rows, bytes := w.Size()
		ws.cutter.RecordSize(w.Range, rows, bytes)
		ws.succeeded++
		return nil
	}
	if !tooMuch(result.Err) {
		return nil
	}
	timeouts := 0
	if errors.Is(result.Err, fault.Timeout) {
		// If the tenant has answered since, the earlier timeouts were a matter of size.
		if timeouts = 1; w.succeeded == ws.succeeded {
			timeouts += w.timeouts
		}
		if timeouts == fetch.Repeats {
			result.Err = fault.Within("three times in a row", result.Err)
			return nil
		}
	}
	first, second, ok := ws.cutter.Halve(w.Range)
	if !ok {
		return nil
	}
	return []*window{{Range: first, timeouts: timeouts, succeeded: ws.succeeded}, {Range: second, timeouts: timeouts, succeeded: ws.succeeded}}
}
