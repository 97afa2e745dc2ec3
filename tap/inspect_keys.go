package tap

import (
	"bytes"
	"context"
	"io"
	"slices"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/commit"
	"tap-workday-raas/tap/format/json"
	"tap-workday-raas/tap/internal/spool"
	"tap-workday-raas/tap/row"
)

// HeldRows is a report's rows in the spool, so that any number of keys can be
// tested after one read. It lasts until [Tap.Inspect] returns.
type HeldRows struct {
	Trial
	columns []catalog.Column
	rows    *spool.Spool
}

// Hold reads a report that has no key yet.
func (i *Inspection) Hold(ctx context.Context) (*HeldRows, error) {
	held := &HeldRows{rows: i.stream.run.spools.New()}
	sink := &trialSink{keep: held.rows.Append}
	// As for a destination that only appends, windows can then do without a key.
	committer, err := i.stream.committer(commit.NewOutput(sink, i.Report.Name), func(s *commit.Settings) {
		s.Appends, s.Report.MinRows = true, new(int64(0))
	})
	if err != nil {
		return nil, err
	}
	held.Trial, err = i.read(ctx, committer, sink, false)
	held.columns = committer.Columns()
	return held, err
}

// TestKey fails as a sync with this key would. It stops at the first row at
// fault, and takes the memory that the sync would.
func (h *HeldRows) TestKey(ctx context.Context, key []string) error {
	layout := row.Layout{Columns: asSent(h.columns)}
	for _, name := range key {
		column, err := catalog.Find(h.columns, name)
		if err != nil {
			return err
		}
		layout.Key = append(layout.Key, column.As)
	}

	body, feed := io.Pipe()
	fed := make(chan struct{})
	go func() {
		defer close(fed)
		feed.CloseWithError(h.replay(feed))
	}()
	_, err := json.Read(ctx, row.NewEncoder(layout), body, commit.UniqueKeys())
	_ = body.Close()
	<-fed
	return err
}

// replay writes the rows as a report, so that the encoder digests keys as it does in a sync.
func (h *HeldRows) replay(w io.Writer) error {
	if _, err := io.WriteString(w, `{"Report_Entry":[`); err != nil {
		return err
	}
	skip := 1 // no comma comes before the first row
	var list []byte
	for frame, err := range h.rows.Frames() {
		if err != nil {
			return err
		}
		list = list[:0]
		for line := range bytes.Lines(frame) {
			list = append(append(list, ','), line...)
		}
		if _, err := w.Write(list[skip:]); err != nil {
			return err
		}
		skip = 0
	}
	_, err := io.WriteString(w, "]}")
	return err
}

// asSent describes rows that have been through the encoder once.
func asSent(columns []catalog.Column) []catalog.Column {
	sent := slices.DeleteFunc(slices.Clone(columns), func(c catalog.Column) bool { return c.Use != catalog.Sent })
	for i, c := range sent {
		switch c.Form {
		case catalog.Hashed, catalog.Midnight:
			c.Type = catalog.Text
		}
		sent[i] = catalog.Column{Name: c.As, As: c.As, Type: c.Type, Children: asSent(c.Children)}
	}
	return sent
}
