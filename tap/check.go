package tap

import (
	"context"
	"time"

	"tap-workday-raas/tap/commit"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/workday/control"
)

// checkTimeout is how long Check gives a report, whatever request_timeout says.
const checkTimeout = 90 * time.Second

// Check tests the set-up and the credentials without waiting for a report or a retry.
func (t *Tap) Check(ctx context.Context) error {
	return t.newInteractiveRun(Job{}).visit(ctx, func(ctx context.Context, _ int, s *stream) error {
		ctx, cancel := context.WithTimeout(ctx, checkTimeout)
		defer cancel()
		return s.withoutOutput(ctx, func(s *openStream, committer *commit.Committer) error {
			if _, err := s.Plan(ctx, dryRequest(committer)); err != nil { // a missing key passes, since a catalog may give one
				return err
			}
			if _, err := s.checkChanges(ctx); err != nil {
				return err
			}
			for _, check := range []source.Check{source.Control, source.Login} {
				if _, err := s.Check(ctx, check); err != nil {
					return err
				}
			}
			return control.CheckLogin(ctx, s.run.client, s.report.Control)
		})
	})
}
