package tap

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/internal/spool"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/workday"
)

// run is what the streams of one command share.
type run struct {
	*Tap
	purpose source.Purpose
	job     Job
	client  *workday.Client
	budget  fetch.Budget
	spools  *spool.Store
	started time.Time
	servers sync.Map // a *fetch.Server for each address

	interactive bool // it retries nothing, and the first outage ends it
}

func (t *Tap) newRun(purpose source.Purpose, job Job) *run {
	budget := fetch.Budget{Passing: t.cfg.RetryFor.Duration, Maintenance: t.cfg.MaintenanceWait.Duration}
	return &run{Tap: t, purpose: purpose, job: job, client: t.client, budget: budget, spools: spool.NewStore(), started: t.options.Now()}
}

// newInteractiveRun is for an inspection that a person is waiting for.
func (t *Tap) newInteractiveRun(job Job) *run {
	r := t.newRun(source.ForInspection, job)
	r.interactive, r.client, r.budget = true, t.client.Interactive(), fetch.Budget{}
	return r
}

func (r *run) newFetcher(address string, meter *event.Meter) *fetch.Fetcher {
	server, _ := r.servers.LoadOrStore(address, &fetch.Server{Pause: r.client.Pause})
	return fetch.New(r.spools, meter, server.(*fetch.Server), r.budget)
}

// visit hands each chosen stream to do, with its place among them.
func (r *run) visit(ctx context.Context, do func(context.Context, int, *stream) error) error {
	streams, err := r.choose(ctx)
	if err != nil {
		return err
	}
	return r.each(ctx, streams, do, func(*stream, error) {})
}

// each works on streams in parallel, and passes each outcome to ended, one at a
// time. A failure stops no other stream, unless they would all meet it too.
func (r *run) each(parent context.Context, streams []*stream,
	work func(context.Context, int, *stream) error, ended func(*stream, error),
) error {
	defer r.spools.Close()
	ctx, stop := context.WithCancel(parent)
	defer stop()

	var ending sync.Mutex
	var failures []error
	cancelled := false
	var group errgroup.Group
	// A stream keeps its place until the target has its rows, which bounds the spool.
	group.SetLimit(r.cfg.Concurrency)
	for i, s := range streams {
		group.Go(func() error {
			err := work(ctx, i, s)
			s.closeEarly()
			ending.Lock()
			defer ending.Unlock()
			switch {
			case err == nil:
			case ctx.Err() == nil, isLostToken(err) && !slices.ContainsFunc(failures, isLostToken):
				err = s.named(err)
				failures = append(failures, err)
			default:
				cancelled = true
				err = s.named(context.Canceled)
			}
			if s.stopsRun(err) || r.interactive && fetch.IsOutage(err) {
				stop()
			}
			ended(s, err)
			return nil
		})
	}
	_ = group.Wait() // the failures are collected above
	if cancelled && parent.Err() != nil {
		failures = append(failures, fault.From(parent.Err()))
	}
	return errors.Join(failures...)
}

// isLostToken marks the one failure that is reported even when the run was stopping anyway.
func isLostToken(err error) bool { return errors.Is(err, fault.TokenNotSaved) }
