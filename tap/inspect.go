package tap

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/commit"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/source"
)

// Inspection takes one report through the steps of its next sync one at a time,
// so that each can be judged alone. No step retries, deletes or sends a row.
type Inspection struct {
	Report config.Report
	Source source.Info

	// Err says why the report cannot be synced as the config has it. If only the settings
	// are at fault there are Columns, and Check and Prompts still work.
	Err     error
	Columns []catalog.Column // nil if the source did not give them
	Ahead   *time.Duration   // this machine's clock less the server's, if that is known

	stream   *openStream
	warnings *warnings
}

// Config returns the settings of the run.
func (t *Tap) Config() *config.Config { return t.cfg }

// Inspect opens each of the job's reports and lends it to look, with its place among
// them. Calls overlap. The error is the job's own, or that of a stopped run.
func (t *Tap) Inspect(ctx context.Context, job Job, look func(int, *Inspection)) error {
	return t.newInteractiveRun(job).visit(ctx, func(ctx context.Context, place int, s *stream) error {
		i := &Inspection{Report: s.report, Source: s.connector.Info, warnings: new(warnings)}
		s.closeEarly() // it would warn through the old meter
		s.meter = event.NewMeter(s.report.Name, i.warnings.add)
		if i.stream, i.Err = s.open(ctx); i.Err == nil {
			defer i.stream.Close()
			i.describe()
		}
		if ctx.Err() == nil {
			look(place, i)
		}
		return ctx.Err()
	})
}

func (i *Inspection) describe() {
	s := i.stream
	s.warnOfNoColumns()
	described := s.Describe()
	committer, err := s.committer(commit.Output{})
	if i.Err = err; err == nil {
		committer.ReportColumns()
		i.Columns = append([]catalog.Column{}, committer.Columns()...)
	} else if errors.Is(i.Err, fault.Config) || errors.Is(i.Err, fault.ColumnClash) {
		i.Columns = append([]catalog.Column{}, described.Columns...)
	}
	if !described.Clock.IsZero() {
		i.Ahead = new(s.run.options.Now().Sub(described.Clock))
	}
}

// Check runs one of the source's checks.
func (i *Inspection) Check(ctx context.Context, check source.Check) (source.Finding, error) {
	return i.stream.Check(ctx, check)
}

// Prompts lists the prompts of the report at report_url, if Workday lists them.
func (i *Inspection) Prompts(ctx context.Context) ([]catalog.Prompt, error) {
	return i.stream.run.client.Report(i.Report.URL, i.stream.input.Fetcher).PromptsIfListed(ctx)
}

// NextSync is what a sync would do with the job's state.
type NextSync struct {
	HasState bool   // the state has an entry for the report
	Stopped  bool   // the guard stopped the last sync
	OnlyNew  bool   // it reads only what is new
	Reason   string // why an incremental report is read whole

	Now                 time.Time // by the server's clock, if it told
	CurrentTo, WholeDue time.Time // as in [source.Plan]
}

// Plan says what the next sync would do, or why it could not start, such as a missing key or file.
func (i *Inspection) Plan(ctx context.Context) (NextSync, error) {
	s := i.stream
	committer, err := s.committer(commit.Output{})
	if err != nil {
		return NextSync{}, err
	}
	plan, err := s.plan(ctx, dryRequest(committer))
	return NextSync{
		HasState: s.hasState(), Stopped: s.input.State.Stopped, OnlyNew: s.readsOnlyNew(plan), Reason: plan.Reason,
		Now: cmp.Or(s.Describe().Clock, s.run.options.Now()), CurrentTo: plan.CurrentTo, WholeDue: plan.WholeDue,
	}, err
}

func (s *stream) hasState() bool { return s.run.job.State[s.report.Name] != nil }

func (s *openStream) readsOnlyNew(plan source.Plan) bool {
	in := s.input
	return s.connector.Incremental && in.State.Origin != "" && !in.Resync && !in.FullRefresh() && plan.Reason == ""
}

// CheckChanges fails if a sync could not use the report's change store. It says where that is.
func (i *Inspection) CheckChanges(ctx context.Context) (place string, err error) {
	return i.stream.checkChanges(ctx)
}

// Warning is something that a sync would warn of.
type Warning struct {
	Topic   event.Topic
	Message string
}

// Warnings lists what a sync would have warned of so far, each once.
func (i *Inspection) Warnings() []Warning {
	i.warnings.Lock()
	defer i.warnings.Unlock()
	return slices.Clone(i.warnings.list)
}

type warnings struct {
	sync.Mutex
	list []Warning
}

func (w *warnings) add(e event.Event) {
	w.Lock()
	defer w.Unlock()
	warning := Warning{e.Topic, e.Message}
	if e.Name == event.Notice && e.Level == event.Warning && !slices.Contains(w.list, warning) {
		w.list = append(w.list, warning)
	}
}
