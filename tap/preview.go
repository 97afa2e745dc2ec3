package tap

import (
	"context"
	"errors"

	"tap-workday-raas/tap/commit"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/source"
)

// Preview sends the first rows of each report as a sync would, and stops
// downloading once it has them. It runs no check, and moves no bookmark or version.
func (t *Tap) Preview(ctx context.Context, job Job, rows int, sink Sink) error {
	return t.newRun(source.ForPreview, job).visit(ctx, func(ctx context.Context, _ int, s *stream) error {
		out := commit.NewOutput(sink, s.report.Name)
		return s.withOpen(ctx, out, func(s *openStream, committer *commit.Committer) error {
			return s.preview(ctx, committer, out, int64(rows), nil)
		})
	})
}

// preview sends the first rows. It runs check, if there is one, only then, so that they are seen either way.
func (s *openStream) preview(ctx context.Context, committer *commit.Committer, out commit.Output, rows int64, check func(fetch.Extracts, int64) error) error {
	var all fetch.Extracts
	defer func() { all.Close() }()
	err := framed(out, func() (err error) {
		if all, err = s.sample(ctx, committer, rows); err != nil {
			return err
		}
		return committer.Preview(ctx, all, rows)
	})
	if err != nil || check == nil {
		return err
	}
	return check(all, rows)
}

// sample reads until it has enough rows. The caller closes the extracts, even after a failure.
func (s *openStream) sample(ctx context.Context, committer *commit.Committer, rows int64) (all fetch.Extracts, _ error) {
	if rows == 0 {
		return nil, nil
	}
	request := committer.Request()
	plan, err := s.Plan(ctx, request) // a missing key passes, since a preview helps to choose one
	if err != nil {
		return nil, err
	}
	for wanted, parts := rows, plan.Sample(); wanted > 0 && len(parts) > 0; parts = parts[1:] {
		parts[0].Enough = wanted
		e, err := s.input.Fetcher.Fetch(ctx, parts[0], request.Encoder)
		if err != nil {
			return all, err
		}
		all, wanted = append(all, e), wanted-e.Rows
	}
	return all, nil
}

// framed calls send between the beginning and the end of a stream.
func framed(out commit.Output, send func() error) error {
	if err := out.Begin(); err != nil {
		return err
	}
	err := send()
	return errors.Join(err, out.End(err))
}
