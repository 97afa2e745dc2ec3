package tap

import (
	"context"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/commit"
	"tap-workday-raas/tap/source"
)

// Discover describes every report, and runs none. It fails if any does, since
// a catalog that lacks a stream tells Airbyte that the stream is gone.
// Like every command, it stops waiting out faults before the context's deadline.
func (t *Tap) Discover(ctx context.Context) ([]catalog.Stream, error) {
	streams := make([]catalog.Stream, len(t.cfg.Reports))
	err := t.newRun(source.ForPreview, Job{}).visit(ctx, func(ctx context.Context, i int, s *stream) error {
		return s.withoutOutput(ctx, func(s *openStream, committer *commit.Committer) error {
			if streams[i] = committer.Schema(); t.options.DropsUnlisted || s.connector.OnlySyncReads {
				return s.Describe().NoColumns
			}
			return nil
		})
	})
	if t.cfg.AuditStream {
		streams = append(streams, auditStream())
	}
	return streams, err
}
