package row_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/format/json"
	"tap-workday-raas/tap/internal/rowtest"
	"tap-workday-raas/tap/row"
)

// numbered makes enough rows to reach the row.Workers, and what the target should get for them.
func numbered() (layout row.Layout, rows, want []string) {
	padding := strings.Repeat("}{", 100)
	for i := range 10_000 {
		rows = append(rows, fmt.Sprintf(`{"P":%q,"V":"%d"}`, padding, i+1))
		want = append(want, fmt.Sprintf(`{"V":%d}`, i+1))
	}
	return rowtest.LayoutOf(rowtest.Decimal, rowtest.Off(rowtest.Column("P", catalog.Text))), rows, want
}

func TestBodiesReadAtOnceEachKeepTheirOrder(t *testing.T) {
	layout, rows, want := numbered()
	e, body := row.NewEncoder(layout), rowtest.Report(rows...)
	outputs := make([]rowtest.Output, 5)
	var all sync.WaitGroup
	for i := range outputs {
		o := &outputs[i]
		all.Go(func() { o.Stats, o.Err = json.Read(t.Context(), e, strings.NewReader(body), o.Emit) })
	}
	all.Wait()
	for _, o := range outputs {
		o.WantRows(t, want...)
		if filled := maps.Collect(o.Stats.Filled()); filled["V"] != int64(len(want)) {
			t.Errorf("filled %v", filled)
		}
	}
}

func TestABodyGoesOnWhenOthersHoldEveryWorker(t *testing.T) {
	if err := row.Workers.Acquire(t.Context(), int64(row.MaxWorkers)); err != nil {
		t.Fatal(err)
	}
	defer row.Workers.Release(int64(row.MaxWorkers))
	layout, rows, want := numbered()
	decode(t, layout, rowtest.Report(rows...)).WantRows(t, want...)
}

func TestTheFirstErrorByRowOrderWins(t *testing.T) {
	layout, rows, _ := numbered()
	rows[7776], rows[8400], rows[9000] = `{"V":"x"}`, `{"V":x}`, `x`
	got := decode(t, layout, rowtest.Report(rows...))
	got.WantFault(t, fault.Value, "row 7777:")
	if got.Stats.Rows != 7776 {
		t.Errorf("emitted %d rows", got.Stats.Rows)
	}
}

func TestAPreviewDoesNotWaitForTheRestOfTheBody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stalled, _ := io.Pipe()
		enough := errors.New("enough")
		body := io.MultiReader(strings.NewReader(`{"Report_Entry":[{"V":"a"},{"V`), stalled)
		if _, err := json.Read(t.Context(), row.NewEncoder(rowtest.LayoutOf(rowtest.Text)), body, func(row.Batch) error { return enough }); !errors.Is(err, enough) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAnEndlessBodyStops(t *testing.T) {
	enough := errors.New("enough")
	for _, want := range []error{enough, context.Canceled} {
		t.Run(want.Error(), func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			size := 0
			_, err := json.Read(ctx, row.NewEncoder(rowtest.LayoutOf(rowtest.Text)), rowtest.After(`{"Report_Entry":[`, `{"V":"abcdefghijklm"},`), func(b row.Batch) error {
				if size += len(b.Rows); size < 2*row.EagerSize {
					return nil
				}
				if errors.Is(want, enough) {
					return enough
				}
				cancel()
				return nil
			})
			if !errors.Is(err, want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestLimits(t *testing.T) {
	hashed := catalog.Column{Name: "H", As: "H", Type: catalog.Text, Form: catalog.Hashed}
	var keys, rows []string
	for i := range catalog.MaxColumns + 1 {
		keys, rows = append(keys, fmt.Sprintf(`"%d":1`, i)), append(rows, fmt.Sprintf(`{"%d":"%0200d"}`, i, 0))
	}
	wide := rowtest.Shape{Columns: 500, Types: rowtest.Mixed}.Layout().Columns
	for name, body := range map[string]io.Reader{
		"endless space before the report": rowtest.After(``, " "),
		"endless space between rows":      rowtest.After(`{"Report_Entry":[{},`, "\n"),
		"endless space after the report":  rowtest.After(`{}`, " "),
		"an endless cell":                 rowtest.After(`{"Report_Entry":[{"V":"`, "a"),
		"an endless skipped value":        rowtest.After(`{"a":"`, "a"),
		"endless nesting":                 rowtest.After(`{"Report_Entry":[{"X":`, "["),
		"a group that hashes make huge":   strings.NewReader(rowtest.Report(`{"V":[` + strings.Repeat(`{"H":1},`, 500_000) + `{}]}`)),
		"too many keys in a row":          strings.NewReader(rowtest.Report("{" + strings.Join(keys, ",") + "}")),
		"too many keys over all rows":     strings.NewReader(rowtest.Report(rows...)),
		"a long key":                      strings.NewReader(rowtest.Report(`{"` + strings.Repeat("SECRET", 200) + `":1}`)),
	} {
		t.Run(name, func(t *testing.T) {
			rowtest.Read(t, json.Read, rowtest.LayoutOf(rowtest.Group("V", append(wide, hashed)...)), body).WantFault(t, fault.Limit)
		})
	}
}

func TestBatchesStaySmallWhenRowsAreMostlyNulls(t *testing.T) {
	wide := rowtest.Shape{Columns: 500, Types: rowtest.Mixed}.Layout().Columns
	for sent, layout := range map[string]row.Layout{`{},`: rowtest.LayoutOf(wide...), `{"V":[{},{}]},`: rowtest.LayoutOf(rowtest.Group("V", wide...))} {
		_, err := json.Read(t.Context(), row.NewEncoder(layout), strings.NewReader(rowtest.Report(strings.Repeat(sent, 500)+`{}`)), func(b row.Batch) error {
			if len(b.Rows) > 4*row.ChunkSize {
				return fmt.Errorf("a batch of %d bytes", len(b.Rows))
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	}
}

func TestARowLargerThanAChunkKeepsItsPlace(t *testing.T) {
	layout, rows, want := numbered()
	digits := strings.Repeat("7", 20*row.ChunkSize)
	rows[8000], want[8000] = `{"V":"`+digits+`"}`, `{"V":`+digits+`}`
	decode(t, layout, rowtest.Report(rows...)).WantRows(t, want...)
}
