package tap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"tap-workday-raas/tap/commit"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/source"
)

// Sync reads the job's reports into the sink. The error joins one fault for
// each failure, all of which have also gone out as events and to [Sink.End].
func (t *Tap) Sync(ctx context.Context, job Job, sink Sink) error {
	return t.newRun(source.ForSync, job).sendAll(ctx, sink, func(ctx context.Context, s *stream, plan source.Plan, committer *commit.Committer) error {
		var cleanupErr error // fails the report, but its rows are still sent
		if plan.Cleanup != nil {
			cleanupErr = plan.Cleanup(ctx)
		}
		return errors.Join(s.follow(ctx, plan, committer), cleanupErr)
	})
}

// carryOut is what a sync or an export does with a stream's plan.
type carryOut func(context.Context, *stream, source.Plan, *commit.Committer) error

// sendAll takes each chosen stream from its beginning to its end in the sink, and reports the run's events.
func (r *run) sendAll(ctx context.Context, sink Sink, do carryOut) error {
	began := time.Now()
	streams, err := r.choose(ctx)
	if err != nil {
		return err
	}
	r.emit(event.Event{
		Name: event.SyncStarted, Reports: len(streams),
		Message: fmt.Sprintf("sync of %s started, as run %s", event.Count(len(streams), "report"), r.runID),
	})
	if len(streams) == 0 {
		r.warn("the catalog selects no report, so there is nothing to read")
	}

	var outcomes []outcome
	var endErr error // the first that the sink gave for a report that had succeeded
	err = r.each(ctx, streams, func(ctx context.Context, _ int, s *stream) error {
		err := s.send(ctx, commit.NewOutput(sink, s.report.Name), do)
		s.meter.During(event.Sending) // until Finish, since only the target can keep it waiting now
		return err
	}, func(s *stream, failure error) {
		if err := commit.NewOutput(sink, s.report.Name).End(failure); failure == nil && endErr == nil {
			endErr = err
		}
		outcomes = append(outcomes, outcome{s.report.Name, s.connector.Info, s.meter.Finish(failure), fault.From(failure), r.options.Now()})
	})
	err = cmp.Or(err, endErr, r.audit(outcomes, commit.NewOutput(sink, config.AuditName)))
	r.emit(summary(outcomes, time.Since(began), err))
	return err
}

func (s *stream) send(ctx context.Context, out commit.Output, do carryOut) error {
	if err := cmp.Or(out.Begin(), ctx.Err()); err != nil {
		return err
	}
	s.meter.Start(s.connector.Mode)
	return s.withOpen(ctx, out, func(s *openStream, committer *commit.Committer) error {
		committer.ReportColumns()
		plan, err := s.plan(ctx, committer.Request())
		if err != nil {
			return err
		}
		return do(ctx, s.stream, plan, committer)
	})
}

// commitAll is the one loop over a plan's units.
func commitAll(ctx context.Context, plan source.Plan, committer *commit.Committer) error {
	committer.Begin(plan)
	for unit, err := range plan.Units(ctx) {
		if err == nil {
			err = committer.Commit(ctx, unit)
		}
		if err != nil {
			return committer.End(err)
		}
	}
	return committer.End(nil)
}

// follow commits a plan's units, and if that fails, those of its fallback.
func (s *stream) follow(ctx context.Context, plan source.Plan, committer *commit.Committer) error {
	if plan.Reason != "" {
		s.meter.Inform("reading the whole report, because " + plan.Reason)
	}
	failure := commitAll(ctx, plan, committer)
	if failure == nil || plan.Fallback == nil || ctx.Err() != nil || s.stopsRun(failure) || errors.Is(failure, fault.Disk) || committer.Interrupted() {
		return failure
	}
	fallback, ok := plan.Fallback(failure)
	if !ok {
		return failure
	}
	switch err := s.follow(ctx, fallback, committer); {
	case fallback.Recovers:
		return err
	case err != nil && fault.From(err).Code != fault.From(failure).Code:
		return errors.Join(failure, err)
	}
	return failure
}

func summary(outcomes []outcome, took time.Duration, err error) event.Event {
	e := event.Event{Name: event.SyncCompleted, Reports: len(outcomes), Tally: event.Tally{Status: event.Succeeded, Duration: took, Done: 1}}
	succeeded := 0
	for _, o := range outcomes {
		e.Read += o.tally.Read
		e.Rows += o.tally.Rows
		e.Bytes += o.tally.Bytes
		e.Changes = e.Changes.Plus(o.tally.Changes)
		e.Waiting += o.tally.Waiting
		e.Downloading += o.tally.Downloading
		e.Sending += o.tally.Sending
		if o.failure == nil {
			succeeded++
		}
	}
	switch {
	case errors.Is(err, fault.Cancelled) || errors.Is(err, fault.Output):
		e.Name, e.Level, e.Status = event.SyncCancelled, event.Warning, event.Cancelled
	case err != nil:
		e.Level, e.Status = event.Warning, event.Failed
	}
	e.Message = fmt.Sprintf("sync %s: %d of %s done, %s in %s", e.Status, succeeded, event.Count(len(outcomes), "report"), event.Count(e.Rows, "row"), event.Brief(took))
	return e
}
