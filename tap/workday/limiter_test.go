package workday

import (
	"context"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"tap-workday-raas/tap/fault"
)

func TestLimiter(t *testing.T) {
	bubble(t, "requests enter as they arrived, less those that gave up", func(t *testing.T) {
		l := &limiter{limit: 1}
		first, _ := l.acquire(t.Context())
		cancellable, giveUp := context.WithCancel(t.Context())
		var order []int
		for i, ctx := range []context.Context{t.Context(), cancellable, t.Context(), t.Context()} {
			go func() {
				if s, err := l.acquire(ctx); err == nil {
					order = append(order, i)
					s.release()
				}
			}()
			synctest.Wait()
		}
		giveUp()
		synctest.Wait()
		first.release()
		synctest.Wait()
		if !slices.Equal(order, []int{0, 2, 3}) || l.inFlight != 0 {
			t.Errorf("got the order %v, with %d in flight", order, l.inFlight)
		}
	})
	bubble(t, "a request that gives up as it enters frees its slot", func(t *testing.T) {
		l := &limiter{limit: 1}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		for range 100 {
			if s, err := l.acquire(ctx); err == nil {
				s.release()
			}
		}
		if l.inFlight != 0 {
			t.Errorf("%d in flight", l.inFlight)
		}
	})
	bubble(t, "each burst of 429s pauses and lowers the limit once, never below one", func(t *testing.T) {
		status := 200
		s := serve(t, settings(basicLogin), func(w http.ResponseWriter, r *http.Request) {
			after(time.Minute, answer(status, rows))(w, r)
		})
		wantNone(t, s.read())
		for _, limits := range [][2]int{{8, 6}, {6, 4}, {4, 3}, {3, 2}, {2, 1}, {1, 1}} {
			status = 429
			wantFault(t, together(limits[0], s.report)[0], fault.Throttled)
			status = 200
			start := time.Now()
			wantNone(t, together(12, s.report)...)
			wantElapsed(t, start, defaultPause+time.Duration(12/limits[1])*time.Minute)
		}
	})
	bubble(t, "the caller can extend a pause, but not shorten it", func(t *testing.T) {
		s := serve(t, settings(basicLogin), answer(200, rows))
		start := time.Now()
		s.Pause(4 * time.Second)
		s.Pause(time.Second)
		wantNone(t, s.report())
		wantElapsed(t, start, 4*time.Second)
	})
	bubble(t, "a long pause is handed back, and no request is made in it", func(t *testing.T) {
		s := serve(t, settings(basicLogin), answer(429, "", "Retry-After", "86400"))
		start := time.Now()
		for _, err := range together(20, s.report) {
			wantFault(t, err, fault.Throttled)
			if got := fault.From(err).RetryAfter; got != 24*time.Hour {
				t.Errorf("asked to wait %v", got)
			}
		}
		wantElapsed(t, start, 0)
		s.wantRequests(1)
	})
}
