// Package fetch drains a source's parts into the spool, at the source's speed
// whatever the target's.
//
// Start from [Fetcher.Fetch], which turns a [Part] into an [Extract]. It holds
// the tap's one retry loop. A failed attempt leaves nothing behind, so a retry
// repeats no row.
package fetch

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/spool"
	"tap-workday-raas/tap/row"
)

// Fetcher reads for one report.
type Fetcher struct {
	// OnBadRow, if set before any read, is given each [row.Stats.BadRow] with its failure. Calls may overlap.
	OnBadRow func(failure error, rows ...[]byte)

	store  *spool.Store
	meter  *event.Meter
	server *Server
	budget Budget
}

// New makes a fetcher. The reports of one tenant or file drop share a server.
func New(store *spool.Store, m *event.Meter, server *Server, budget Budget) *Fetcher {
	return &Fetcher{store: store, meter: m, server: server, budget: budget}
}

// NewSpool is for a source that must hold bytes of its own. The caller closes it.
func (f *Fetcher) NewSpool() *spool.Spool { return f.store.New() }

// Fetch reads one part to its end.
func (f *Fetcher) Fetch(ctx context.Context, p Part, encoder *row.Encoder) (*Extract, error) {
	var e *Extract
	err := f.Download(ctx, p.Tries, func() error {
		e = &Extract{Part: p, encoder: encoder, rows: f.store.New(), digests: f.store.New()}
		err := f.drain(ctx, e)
		if err != nil {
			e.Close()
		}
		return err
	})
	if err == nil {
		return e, nil
	}
	if err = fault.Within(p.Label, err); e.BadRow != nil && f.OnBadRow != nil {
		f.OnBadRow(err, e.BadRow)
	}
	return nil, err
}

var errEnough = errors.New("enough rows")

func (f *Fetcher) drain(ctx context.Context, e *Extract) error {
	body, err := e.Open(ctx)
	if err != nil {
		return err
	}
	defer body.Close()
	defer f.meter.During(event.Downloading)()

	var rows int64
	counted := &countingReader{Reader: body, meter: f.meter}
	e.Stats, err = e.Format(ctx, e.encoder, counted, func(batch row.Batch) error {
		if err := errors.Join(e.rows.Append(batch.Rows), e.appendDigests(batch)); err != nil {
			return fault.From(err)
		}
		if rows += int64(batch.Count); e.Enough > 0 && rows >= e.Enough {
			return errEnough
		}
		return nil
	})
	e.Rows, e.Bytes = rows, counted.bytes.Load()
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// All reads parts in parallel, all or nothing.
func (f *Fetcher) All(ctx context.Context, parts []Part, encoder *row.Encoder, atOnce int) (Extracts, error) {
	all := make(Extracts, len(parts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i, p := range parts {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				all[i], err = f.Fetch(ctx, p, encoder)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		all.Close()
		return nil, err
	}
	return all, nil
}

// countingReader counts the bytes of one response.
type countingReader struct {
	io.Reader
	meter *event.Meter
	bytes atomic.Int64
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.bytes.Add(int64(n))
	r.meter.Received(int64(n))
	return n, err
}
