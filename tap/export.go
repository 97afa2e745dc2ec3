package tap

import (
	"context"

	"tap-workday-raas/tap/commit"
	"tap-workday-raas/tap/source"
)

// Export is a [Tap.Sync] that reads each report whole, and has it published once all of it has
// passed. It has no state and no audit stream, and changes nothing at the source.
func (t *Tap) Export(ctx context.Context, job Job, to commit.Publisher) error {
	return t.newRun(source.ForExport, job).sendAll(ctx, to, func(ctx context.Context, s *stream, plan source.Plan, committer *commit.Committer) error {
		defer committer.Discard()
		if err := s.follow(ctx, plan, committer); err != nil {
			return err
		}
		return committer.Publish(ctx, to)
	})
}
