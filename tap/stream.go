package tap

import (
	"context"
	"errors"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/cdc"
	"tap-workday-raas/tap/commit"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/state"
)

// stream is one report in one run.
type stream struct {
	run       *run
	report    config.Report
	selection *catalog.Selection // nil without a catalog
	connector source.Connector
	meter     *event.Meter
	early     *openResult // set if the source was opened before the stream's turn
}

func (r *run) newStream(report config.Report, selection *catalog.Selection) *stream {
	if r.purpose == source.ForExport {
		report.Send = "" // a file holds every row
	}
	if selection != nil {
		report.Name = selection.Stream // its letter case names the table
		// A feed of changes repeats no row, so it can be read as if the destination merged.
		selection = new(*selection)
		selection.Append = selection.Append && report.Send != config.SendChanges
	}
	return &stream{r, report, selection, r.connector(report), event.NewMeter(report.Name, r.emit), nil}
}

// openStream is a stream whose source is open.
type openStream struct {
	*stream
	source.Source
	input   source.Input
	changes *cdc.Store // nil unless the run needs it
}

// Close closes the source and the change store.
func (s *openStream) Close() {
	s.Source.Close()
	s.changes.Close()
}

// open reads the stream's state, and opens its source. The caller must close it.
func (s *stream) open(ctx context.Context) (*openStream, error) {
	if early := s.early; early != nil {
		s.early = nil
		return early.stream, early.err
	}
	job, purpose := s.run.job, s.run.purpose
	entry := job.State[s.report.Name]
	in := source.Input{
		Purpose: purpose, Selection: s.selection, StateUnknown: purpose == source.ForInspection && job.State == nil,
		Meter: s.meter, Fetcher: s.run.newFetcher(s.connector.Server, s.meter),
		Resync: hasName(job.Resync, s.report.Name) || state.AsksResync(entry, s.resyncID()) && !job.backfills(),
	}
	var err error
	switch in.State, err = state.Parse(entry); {
	case in.Resync: // the way out of a state that is broken or from elsewhere
	case err != nil:
		return nil, err
	case in.State.Origin != "" && s.connector.Origin != "" && in.State.Origin != s.connector.Origin:
		return nil, fault.StateMismatch.Errorf("the state comes from %s, but the config reads %s", in.State.Origin, s.connector.Origin).
			WithFix("check the URL; if the move is meant, empty the table in the warehouse, then %s", fault.ByResync)
	}
	var store *cdc.Store
	if purpose == source.ForSync || purpose == source.ForDryRun {
		if store, err = s.openChanges(ctx, &in); err != nil {
			return nil, err
		}
	}
	opened, err := s.connector.Open(ctx, in)
	if err != nil {
		store.Close()
		return nil, err
	}
	return &openStream{s, opened, in, store}, nil
}

func (s *stream) resyncID() []string { return []string{s.run.cfg.ResyncID, s.report.ResyncID} }

// committer decides what the stream sends, from its source's columns, its state,
// the catalog and the config. An inspection may adjust the settings first.
func (s *openStream) committer(out commit.Output, adjustments ...func(*commit.Settings)) (*commit.Committer, error) {
	report, shape, err := s.resolve()
	if err != nil {
		return nil, err
	}
	r := s.run
	settings := commit.Settings{
		Report: report, Shape: shape, Added: s.addedColumns(),
		Incoming: s.input.State, Origin: s.connector.Origin, ResyncID: s.resyncID(), Resync: s.input.Resync,
		AcceptsLoss: s.input.State.Stopped && (hasName(r.job.Resync, report.Name) || state.HasNewID(s.resyncID(), s.input.State.StoppedResyncID)),
		Incremental: s.connector.Incremental || report.Send == config.SendChanges, FullRefresh: s.input.FullRefresh(), Appends: s.input.Appends(),
		Activates: r.cfg.ActivateVersion && (s.selection == nil || !s.selection.Closed), HashKey: r.cfg.HashKey,
		Exports: r.purpose == source.ForExport, Changes: s.changes, RunID: r.runID, Now: r.options.Now,
	}
	for _, adjust := range adjustments {
		adjust(&settings)
	}
	return commit.New(settings, out, s.meter)
}

// withOpen opens the stream, and calls do with a committer that writes to out.
func (s *stream) withOpen(ctx context.Context, out commit.Output, do func(*openStream, *commit.Committer) error, adjustments ...func(*commit.Settings)) error {
	opened, err := s.open(ctx)
	if err != nil {
		return err
	}
	defer opened.Close()
	committer, err := opened.committer(out, adjustments...)
	if err != nil {
		return err
	}
	return do(opened, committer)
}

// withoutOutput is withOpen for the commands that send nothing.
func (s *stream) withoutOutput(ctx context.Context, do func(*openStream, *commit.Committer) error) error {
	return s.withOpen(ctx, commit.NewOutput(nil, s.report.Name), func(s *openStream, committer *commit.Committer) error {
		s.warnOfNoColumns()
		return do(s, committer)
	})
}

// warnOfNoColumns says nothing once there is a state, since a day with no file is then normal.
func (s *openStream) warnOfNoColumns() {
	if why := s.Describe().NoColumns; why != nil && s.run.job.State == nil {
		s.meter.Warn("%s", fault.From(why).Cause)
	}
}

// plan is the source's plan, if the stream has the key that it needs.
func (s *openStream) plan(ctx context.Context, request source.Request) (source.Plan, error) {
	if s.sendsChanges() && !request.HasKey && s.Describe().NoColumns == nil {
		return source.Plan{}, fault.KeyNeeded.Errorf("send is changes, which needs a key to tell the rows apart").
			WithFix("%s, or to _row_hash, which takes a changed row for a deleted and a new one", fault.KeyNeeded.Fix)
	}
	plan, err := s.Plan(ctx, request)
	if err == nil && plan.NeedsKey != "" && !request.Keyed {
		err = fault.KeyNeeded.Errorf("%s, so the report needs a key made of its own columns", plan.NeedsKey)
	}
	return plan, err
}

// stopsRun says whether every other report would meet this failure too.
func (s *stream) stopsRun(err error) bool {
	return errors.Is(err, fault.Output) || errors.Is(err, fault.TokenNotSaved) || errors.Is(err, fault.Login) && s.connector.UsesLogin
}

// named puts the report's name in each of its failures.
func (s *stream) named(err error) error {
	failures := fault.All(err)
	for i, e := range failures {
		failures[i] = e.Of(s.report.Name)
	}
	return fault.Join(failures)
}
