package fetch

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
)

func TestWhichFailuresPauseOtherRequestsUntilTheRetry(t *testing.T) {
	timed := fault.Throttled.Errorf("429")
	timed.RetryAfter = time.Second
	for name, c := range map[string]struct {
		failure *fault.Error
		pauses  bool
	}{
		"a 429 with no Retry-After does":         {fault.Throttled.Errorf("429"), true},
		"a pause that has begun is not extended": {timed, false},
		"a 502 holds up nobody else":             {fault.Server.Errorf("502"), false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var resumed, tried, want []time.Time
				server := &Server{Pause: func(pause time.Duration) { resumed = append(resumed, time.Now().Add(pause)) }}
				f := New(nil, event.NewMeter("workers", func(event.Event) {}), server, Budget{Passing: time.Hour})
				_ = f.Download(t.Context(), Usual, func() error {
					tried = append(tried, time.Now())
					return c.failure
				})
				if c.pauses {
					want = tried[1:]
				}
				if len(tried) < 10 || !slices.EqualFunc(resumed, want, time.Time.Equal) {
					t.Errorf("tried at %v, and paused the others until %v", tried, resumed)
				}
			})
		})
	}
}
