// Package raas is the source for a report that Workday builds on request.
//
// Start at read.go. A sync must give the rows that one request for the user's whole
// range would. Cutting the range into windows, reading only an increment, or leaving
// a prompt out could give other rows, so each is tested before its rows are yielded:
// in edges.go, increments.go and defaults.go. The plan package says which ranges to ask for.
//
// A history is read once for each of its dates instead: see history.go.
package raas

import (
	"context"
	"strings"
	"sync"
	"time"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/source/raas/plan"
	"tap-workday-raas/tap/workday"
	"tap-workday-raas/tap/workday/control"
)

// Workday sends no more bytes than this in one response.
const sizeLimit = 2_000_000_000

// Settings is what the source is told of the run.
type Settings struct {
	Client      *workday.Client
	Login       config.Login
	Concurrency int
	Zone        *time.Location
	EndDate     config.Moment
	From, To    config.Moment // a backfill, if either is set
	HashKey     string
	Started     time.Time
	Now         func() time.Time
}

// New makes no request.
func New(report config.Report, settings Settings) source.Connector {
	info := source.Info{
		Server: report.URL.Host, Origin: report.URL.Host + "/" + report.URL.Tenant,
		Mode: string(report.Sync), Incremental: report.Sync == config.Incremental, UsesLogin: true,
		Account: settings.Login.Account(), Location: report.URL.Base,
		Route:     report.URL.Host + " answers, and its certificate is trusted",
		NoRows:    source.Finding{Detail: "the report has no rows", Fix: "check its filters, its prompts and start_date; if it has rows in Workday, " + fault.Access.Fix},
		SizeLimit: sizeLimit,
	}
	if !strings.HasPrefix(strings.ToLower(report.URL.Base), "https:") {
		info.Route = report.URL.Host + " answers, over plain HTTP on this machine"
	}
	if !settings.From.IsZero() || !settings.To.IsZero() {
		info.Mode = string(plan.Backfill)
	}
	return source.Connector{Info: info, Open: func(ctx context.Context, in source.Input) (source.Source, error) {
		return open(ctx, report, settings, in)
	}}
}

type raas struct {
	report      config.Report
	settings    Settings
	in          source.Input
	description source.Description
	// prompts asks Workday on its first call only. Discovery never needs them.
	prompts func() (prompts, error)
}

func open(ctx context.Context, report config.Report, settings Settings, in source.Input) (source.Source, error) {
	remote := settings.Client.Report(report.URL, in.Fetcher)
	columns, clock, err := remote.Columns(ctx)
	if err != nil {
		return nil, err
	}
	return &raas{
		report: report, settings: settings, in: in,
		description: source.Description{Columns: columns, Selection: in.Selection, Clock: clock},
		prompts:     sync.OnceValues(func() (prompts, error) { return readPrompts(ctx, remote, report, settings.Zone, in.Meter) }),
	}, nil
}

func (s *raas) Describe() source.Description { return s.description }

func (*raas) Close() {}

func (s *raas) Plan(ctx context.Context, request source.Request) (source.Plan, error) {
	if s.report.History != "" {
		return s.planHistory(ctx, request)
	}
	q, err := s.newRequester(ctx, request.Encoder, request.DryRun)
	if err != nil {
		return source.Plan{}, err
	}
	q.hasKey = request.HasKey
	p, err := s.plan(q, request)
	if err != nil {
		return source.Plan{}, err
	}
	r := &reader{
		requester: q, report: s.report, in: s.in, request: request, clock: s.settings.Now,
		control: sync.OnceValues(func() (*control.Control, error) { return s.openControl(ctx, q.dates) }),
	}
	return r.follow(p), nil
}

func (s *raas) plan(q requester, request source.Request) (plan.Plan, error) {
	return plan.New(s.planInput(q, request))
}

func (s *raas) planInput(q requester, request source.Request) plan.Input {
	return plan.Input{
		Report: s.report, Prompts: q.dates, EndDate: s.settings.EndDate, Parallel: q.parallelRanges(), Now: q.now,
		State: s.in.State, Partitions: q.values, HashKey: s.settings.HashKey, Keyed: request.Keyed,
		FullRefresh: s.in.FullRefresh(), Appends: s.in.Appends(), Resync: s.in.Resync || request.Whole, Reshaped: request.Reshaped,
		WholeDue: request.WholeDue, From: s.settings.From, To: s.settings.To,
	}
}

func (s *raas) openControl(ctx context.Context, dates workday.DatePrompts) (*control.Control, error) {
	ctl, err := control.Open(ctx, s.settings.Client, s.report.Control, dates, s.in.Fetcher)
	if err == nil && ctl != nil && s.report.History != "" && !ctl.TakesRange() {
		return nil, fault.Prompt.Errorf("the control report lacks the prompt %s, so it cannot count a past date", dates.End.Name).About("control").
			WithFix("give the control report the same as-of prompt as the report, or remove control")
	}
	return ctl, err
}

// now is the start of the run. If our clock is ahead of the tenant's, a
// bookmark taken from ours would pass rows that have yet to change.
func (s *raas) now() time.Time {
	if theirs := s.description.Clock; !theirs.IsZero() && theirs.Before(s.settings.Started) {
		return theirs
	}
	return s.settings.Started
}
