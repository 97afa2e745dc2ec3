package fetch

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
)

const (
	// Repeats is how many times in a row a failure must come before it counts as lasting.
	Repeats = 3
	// Each request may wait 1/ownShare of retry_for however long others have waited,
	// since their failure may not be the server's.
	ownShare = 100
	// Waiting ends this long before a deadline, so that the cause can be reported.
	lastTry = 30 * time.Second
)

// Budget is how long each sort of outage is waited out. With none, nothing is retried.
type Budget struct{ Passing, Maintenance time.Duration }

// Retries says whether a temporary failure is tried again.
func (f *Fetcher) Retries() bool { return f.budget.Passing > 0 }

// Server is what the reports of one tenant or file drop know of its outages.
// Schemas and listings may come while downloads fail, so each has its own clock.
type Server struct {
	Pause func(time.Duration) // holds back all new requests

	lookups, downloads outage
}

// Tries is the most attempts that may fail with each code, so that the caller can
// do something else sooner. An outage with any other code is retried until the [Budget] is spent.
type Tries map[*fault.Code]int

// The limits that parts and lookups choose from.
var (
	// Each timeout has already cost request_timeout.
	Usual = Tries{fault.Timeout: Repeats}
	// Few gives up early, for a request that can be split into smaller ones or is optional.
	Few = Tries{fault.Timeout: 1, fault.Cut: Repeats, fault.Server: Repeats}
)

// IsOutage says whether the server, or the way to it, failed in a way that may pass.
func IsOutage(err error) bool {
	return err != nil && fault.From(err).Code.Kind == fault.Unavailable && !errors.Is(err, fault.FileChanging)
}

// Lookup repeats attempt while it fails in a way that may pass.
func (f *Fetcher) Lookup(ctx context.Context, limits Tries, attempt func() error) error {
	return f.repeat(ctx, &f.server.lookups, limits, attempt)
}

// Download is Lookup for a report's rows, whose arrival ends any outage.
func (f *Fetcher) Download(ctx context.Context, limits Tries, attempt func() error) error {
	err := f.repeat(ctx, &f.server.downloads, limits, attempt)
	if err == nil {
		f.server.lookups.end()
	}
	return err
}

func (f *Fetcher) repeat(ctx context.Context, shared *outage, limits Tries, attempt func() error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.Multiplier = 2
	// A short budget still gets several tries.
	pauses.InitialInterval = min(time.Second, max(f.budget.Passing/500, 10*time.Millisecond))
	var own outage
	made := Tries{}
	for {
		err := attempt()
		if err == nil {
			shared.end()
			return nil
		}
		if ctx.Err() != nil || !IsOutage(err) {
			return err
		}
		failure := fault.From(err)
		if made[failure.Code]++; made[failure.Code] == limits[failure.Code] {
			return err
		}
		left := f.left(ctx, failure.Code == fault.Maintenance, &own, shared)
		if left <= 0 {
			return err
		}
		if failure.RetryAfter > left {
			return failure.WithFix("run again in %s, when the pause is over", event.Brief(failure.RetryAfter))
		}
		pause := min(max(pauses.NextBackOff(), failure.RetryAfter), left)
		// A RetryAfter is a pause that has begun. Those who wait for its end must not move it.
		if failure.Code == fault.Throttled && failure.RetryAfter == 0 {
			f.server.Pause(pause)
		}
		if failure.Code != fault.Maintenance {
			f.meter.Retrying(event.Retry, failure, fmt.Sprintf("trying again in %s", event.Brief(pause)))
		} else if made[fault.Maintenance] == 1 {
			f.meter.Retrying(event.Wait, failure, fmt.Sprintf("waiting out maintenance for up to %s (maintenance_wait sets the limit)", event.Brief(left)))
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// left records a failure, and says how much longer it may be waited out.
// Reports that were queued behind an outage do not each wait it out afresh.
func (f *Fetcher) left(ctx context.Context, maintenance bool, own, shared *outage) time.Duration {
	budget, kept := f.budget.Passing, f.budget.Passing/ownShare
	if maintenance {
		budget, kept = f.budget.Maintenance, 0
	}
	waited := own.lasted(maintenance)
	left := max(budget-max(waited, shared.lasted(maintenance)), kept-waited)
	if deadline, ok := ctx.Deadline(); ok {
		return min(left, time.Until(deadline)-lastTry)
	}
	return left
}

// outage times a stretch of failures with no success between them.
type outage struct {
	mu              sync.Mutex
	failing, closed time.Time // since when it has failed, and been closed for maintenance
}

// lasted records a failure, and says how long the outage has lasted.
// Maintenance is timed apart from other failures, since it has its own budget.
func (o *outage) lasted(maintenance bool) time.Duration {
	o.mu.Lock()
	defer o.mu.Unlock()
	since := &o.failing
	if maintenance {
		// A tenant that is coming back gets its full retry_for.
		since, o.failing = &o.closed, time.Time{}
	}
	if since.IsZero() {
		*since = time.Now()
	}
	return time.Since(*since)
}

func (o *outage) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.failing, o.closed = time.Time{}, time.Time{}
}
