// Package demo runs the syncs of the demo command against a simulated tenant.
//
// Start from [Start], then [Demo.EachRun] or [Demo.WriteConfig]. This is the only part
// of the product that knows of the simulator: a sync reaches it over HTTP on
// loopback, as it would a real tenant.
package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"sync"

	"tap-workday-raas/tap"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/state"
	"tap-workday-raas/tap/workdaytest"
)

var (
	company   = workdaytest.Company{Seed: 1, Workers: 2000, JournalLines: 5000}
	dayOfWork = workdaytest.Changes{Promoted: 3, Hired: 2, Left: 1}
)

// Demo is a made-up company's tenant, and the account that reads it.
type Demo struct {
	tenant   *workdaytest.Tenant
	username string
	mu       sync.Mutex
	state    state.File // of the runs so far
}

// Start serves the tenant on loopback. A trimmed account lacks a permission, so
// the tenant leaves some workers out of its answers.
func Start(trimmed bool) (d *Demo, err error) {
	d = &Demo{username: workdaytest.Username, state: state.File{}}
	if trimmed {
		d.username = workdaytest.TrimmedUsername
	}
	d.tenant, err = workdaytest.Start(company.Reports()...)
	return d, err
}

// Close stops the tenant.
func (d *Demo) Close() { d.tenant.Close() }

// config has no start_date, which would leave out the workers who have not changed since.
func (d *Demo) config() []byte {
	var settings map[string]any
	_ = json.Unmarshal(company.Config(d.tenant, d.username), &settings) // it was encoded from such a map
	delete(settings, "start_date")
	doc, _ := json.MarshalIndent(settings, "", "  ")
	return append(doc, '\n')
}

// Run is one sync of the demo.
type Run struct {
	Title string
	Job   tap.Job
	demo  *Demo
}

// EachRun calls do with a first load and then, unless that fails, with an incremental run.
func (d *Demo) EachRun(do func(Run) error) error {
	title := "First load, from a simulated Workday tenant"
	if d.username == workdaytest.TrimmedUsername {
		title = "First load, as an account that lacks a permission. Workday leaves some workers out and still answers 200, so the control report has to notice."
	}
	if err := do(Run{title, tap.Job{}, d}); err != nil {
		return err
	}

	company.Change(d.tenant, dayOfWork)
	title = fmt.Sprintf("Incremental run, after %d promotions, %d hires and %d leaver", dayOfWork.Promoted, dayOfWork.Hired, dayOfWork.Left)
	return do(Run{title, tap.Job{State: maps.Clone(d.state), Select: []string{"workers"}}, d})
}

// Sync runs the job into a sink, and keeps the state for the next run.
func (r Run) Sync(ctx context.Context, options tap.Options, sink tap.Sink) error {
	cfg, err := config.Parse(r.demo.config())
	if err != nil {
		return err
	}
	engine, err := tap.New(cfg, options)
	if err != nil {
		return err
	}
	return engine.Sync(ctx, r.Job, stateSink{sink, r.demo})
}

// stateSink stores each checkpoint, as an orchestrator would.
type stateSink struct {
	tap.Sink
	demo *Demo
}

func (s stateSink) Checkpoint(stream string, reached state.Stream, urgent bool) error {
	entry, err := json.Marshal(reached)
	if err != nil {
		return err
	}
	s.demo.mu.Lock()
	s.demo.state[stream] = entry
	s.demo.mu.Unlock()
	return s.Sink.Checkpoint(stream, reached, urgent)
}
