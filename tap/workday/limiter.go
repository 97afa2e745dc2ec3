package workday

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"tap-workday-raas/tap/fault"
)

const (
	defaultPause = time.Second // after a 429 with no Retry-After, unless the caller extends it

	// A longer pause is returned as a fault. Only the caller can announce
	// the wait, or know that it will not wait so long.
	maxSilentPause = 5 * time.Second
)

// limiter caps the requests in flight, and admits them in order of arrival.
type limiter struct {
	mu       sync.Mutex
	limit    int
	inFlight int
	queue    []*slot
	resume   time.Time // the end of the pause
	bursts   int       // how often Workday has throttled
}

// slot is one request's place in the queue, and then in flight.
type slot struct {
	limiter  *limiter
	admitted chan error
	bursts   int // the limiter's count on admission
}

func (l *limiter) acquire(ctx context.Context) (*slot, error) {
	s := &slot{limiter: l, admitted: make(chan error, 1)}
	l.update(func() { l.queue = append(l.queue, s) })
	select {
	case err := <-s.admitted:
		return s, err
	case <-ctx.Done():
	}
	l.update(func() {
		if i := slices.Index(l.queue, s); i >= 0 {
			l.queue = slices.Delete(l.queue, i, i+1)
		} else if <-s.admitted == nil {
			l.inFlight--
		}
	})
	return nil, ctx.Err()
}

func (s *slot) release() {
	s.limiter.update(func() { s.limiter.inFlight-- })
}

// throttled pauses the limiter and lowers its limit by a quarter. Requests that
// were in flight together are one burst, and lower it once.
func (s *slot) throttled(retryAfter time.Duration) {
	l := s.limiter
	l.pause(cmp.Or(retryAfter, defaultPause))
	l.update(func() {
		if s.bursts == l.bursts {
			l.bursts++
			l.limit = max(1, l.limit*3/4)
		}
	})
}

// pause admits no request until at least the pause has passed.
func (l *limiter) pause(pause time.Duration) {
	l.update(func() {
		if resume := time.Now().Add(pause); resume.After(l.resume) {
			l.resume = resume
			time.AfterFunc(pause, func() { l.update(func() {}) })
		}
	})
}

// update makes a change, and then admits or fails each queued request that need not wait.
func (l *limiter) update(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
	pause := time.Until(l.resume)
	for ; len(l.queue) > 0; l.queue = l.queue[1:] {
		switch next := l.queue[0]; {
		case pause > maxSilentPause:
			paused := fault.Throttled.Errorf("Workday is limiting requests, so all of them are paused")
			paused.RetryAfter = pause
			next.admitted <- paused
		case pause <= 0 && l.inFlight < l.limit:
			l.inFlight++
			next.bursts = l.bursts
			next.admitted <- nil
		default:
			return
		}
	}
}
