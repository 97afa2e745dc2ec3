package tap

import (
	"context"
	"slices"
	"strings"
	"sync"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/commit"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/source"
)

// Checked is what a preview found in the rows that it read.
type Checked struct {
	Rows int64 // how many passed

	// Bad holds the row with a bad value or an empty key, as text, or the rows that share a key.
	// Each is a JSON object of the Columns that are sent. Cell values must never reach a log.
	Bad     [][]byte
	Columns []catalog.Column
}

// CheckRows is [Tap.Preview] of one report, which also looks for a repeated key and keeps the rows at fault.
// With whole, it reads as a sync would and through all its checks, and the sink gets every row.
func (t *Tap) CheckRows(ctx context.Context, job Job, rows int, whole bool, sink Sink) (checked Checked, err error) {
	err = t.newRun(source.ForInspection, job).visit(ctx, func(ctx context.Context, _ int, s *stream) error {
		var bad badRows
		out := commit.NewOutput(sink, s.report.Name)
		return s.withOpen(ctx, out, func(s *openStream, committer *commit.Committer) (err error) {
			s.input.Fetcher.OnBadRow = bad.add
			if whole {
				err = s.previewWhole(ctx, committer, out)
			} else {
				err = s.preview(ctx, committer, out, int64(rows), committer.CheckFirstKeys)
			}
			checked = Checked{s.meter.Tally().Rows, bad.of(err), committer.Columns()}
			return err
		}, func(settings *commit.Settings) { settings.OnBadRows = bad.add })
	})
	return checked, err
}

func (s *openStream) previewWhole(ctx context.Context, committer *commit.Committer, out commit.Output) error {
	return framed(out, func() error {
		plan, err := s.plan(ctx, committer.Request())
		if err != nil {
			return err
		}
		return s.follow(ctx, plan, committer)
	})
}

// badRows keeps the rows of each failure, since parallel requests may fail together, and a fallback may recover.
type badRows struct {
	mu    sync.Mutex
	found []failedRows
}

type failedRows struct {
	cause string
	rows  [][]byte
}

func (b *badRows) add(failure error, rows ...[]byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.found = append(b.found, failedRows{fault.From(failure).Cause, rows})
}

// of gives the rows of the failure that ended the read. Its callers may have added to its cause.
func (b *badRows) of(err error) [][]byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, failure := range fault.All(err) {
		if i := slices.IndexFunc(b.found, func(f failedRows) bool { return strings.Contains(failure.Cause, f.cause) }); i >= 0 {
			return b.found[i].rows
		}
	}
	return nil
}
