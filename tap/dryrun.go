package tap

import (
	"context"
	"slices"
	"time"

	"tap-workday-raas/tap/commit"
	"tap-workday-raas/tap/source"
)

// Outline is what a sync of one report would do.
type Outline struct {
	Report, Sync, Reason string
	From, To             time.Time
	Requests             []string // URLs or files; later windows adapt to what earlier ones hold
}

// DryRun plans a sync, and runs no report.
func (t *Tap) DryRun(ctx context.Context, job Job) ([]Outline, error) {
	outlines := make([]Outline, len(t.cfg.Reports)+len(job.Catalog))
	err := t.newRun(source.ForDryRun, job).visit(ctx, func(ctx context.Context, i int, s *stream) error {
		return s.withoutOutput(ctx, func(s *openStream, committer *commit.Committer) error {
			plan, err := s.plan(ctx, dryRequest(committer))
			if err == nil {
				outlines[i] = Outline{s.report.Name, plan.Mode, plan.Reason, plan.From, plan.To, plan.Requests()}
			}
			return err
		})
	})
	return slices.DeleteFunc(outlines, func(o Outline) bool { return o.Report == "" }), err
}

// dryRequest asks for a plan whose units will not be read.
func dryRequest(committer *commit.Committer) source.Request {
	request := committer.Request()
	request.DryRun = true
	return request
}
