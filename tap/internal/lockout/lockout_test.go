package lockout

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"tap-workday-raas/tap/fault"
)

func TestTenAttemptsOfASecondEach(t *testing.T) {
	trusted := make(chan struct{})
	close(trusted)
	for name, test := range map[string]struct {
		result   error
		trusted  chan struct{}
		attempts int32
		seconds  time.Duration
	}{
		"only one is refused":            {fault.Login.Errorf("refused"), nil, 1, 1},
		"other failures take turns":      {fault.Server.Errorf("down"), nil, 10, 10},
		"a trusted account has no queue": {nil, trusted, 10, 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				guard, start := New(), time.Now()
				var attempts atomic.Int32
				var all sync.WaitGroup
				for range 10 {
					all.Go(func() {
						next, err := guard.Wait(t.Context(), test.trusted)
						if err == nil {
							defer next()
							attempts.Add(1)
							time.Sleep(time.Second)
							err = guard.Record(test.result)
						}
						if !errors.Is(err, test.result) {
							t.Errorf("got %v", err)
						}
					})
				}
				all.Wait()
				if attempts.Load() != test.attempts || time.Since(start) != test.seconds*time.Second {
					t.Errorf("%d attempts in %v", attempts.Load(), time.Since(start))
				}
			})
		})
	}
}

func TestACancelledWaitDoesNotKeepTheTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		guard := New()
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		for range 100 {
			if _, err := guard.Wait(ctx, nil); !errors.Is(err, context.Canceled) {
				t.Fatalf("got %v", err)
			}
		}
		if _, err := guard.Wait(t.Context(), nil); err != nil {
			t.Error(err)
		}
	})
}
