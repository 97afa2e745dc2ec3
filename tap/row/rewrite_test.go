package row_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/format/json"
	"tap-workday-raas/tap/internal/rowtest"
	"tap-workday-raas/tap/row"
)

func TestMembersAreAddedAtTheEnd(t *testing.T) {
	rewriter := row.NewEncoder(row.Layout{}).Rewriter(nil)
	for sent, want := range (pairs{`{}`: `{"a":1}`, `{"V":{}}`: `{"V":{},"a":1}`}) {
		got := rewriter.Rewrite([]byte(sent+"\n"), func() ([]byte, bool) { return []byte(`"a":1`), true })
		if string(got) != want+"\n" {
			t.Errorf("%s became %s", sent, got)
		}
	}
}

func TestABatchThatNeedsNoChangeIsNotCopied(t *testing.T) {
	batch := []byte("{}\n{}\n")
	for _, each := range []func() ([]byte, bool){nil, func() ([]byte, bool) { return nil, true }} {
		if got := row.NewEncoder(row.Layout{}).Rewriter(nil).Rewrite(batch, each); len(got) != len(batch) || &got[0] != &batch[0] {
			t.Errorf("got a copy: %s", got)
		}
	}
}

func TestOnePassExpandsWidensDropsAndAdds(t *testing.T) {
	known := rowtest.ManyColumns(20)
	rapid.Check(t, func(r *rapid.T) {
		layout := rowtest.LayoutOf(known...)
		layout.Fold = rapid.Bool().Draw(r, "placeholders")
		wider, columns := []catalog.Column(nil), known
		if rapid.Bool().Draw(r, "widen") {
			wider = rowtest.ManyColumns(21)
			columns = wider
		}
		// The expected rows come from an encoder that has every column from the start.
		actions := rapid.SliceOfN(rapid.SampledFrom([]string{"keep", "drop", "add"}), 1, 8).Draw(r, "actions")
		var rows, want []string
		for i, action := range actions {
			rows = append(rows, fmt.Sprintf(`{"Column_%d":"a"}`, 2*i))
			switch full := string(decode(t, rowtest.LayoutOf(columns...), rowtest.Report(rows[i])).Rows); action {
			case "keep":
				want = append(want, full)
			case "add":
				want = append(want, strings.Replace(full, "}", `,"a":1,"b":2}`, 1))
			}
		}
		batch := decode(t, layout, rowtest.Report(rows...)).Rows
		got := row.NewEncoder(layout).Rewriter(wider).Rewrite(batch, func() (members []byte, keep bool) {
			action := actions[0]
			if actions = actions[1:]; action != "keep" {
				members = []byte(`"a":1,"b":2`)
			}
			return members, action != "drop"
		})
		if string(got) != strings.Join(want, "") || len(actions) > 0 {
			r.Fatalf("got %s, want %s", got, want)
		}
	})
}

func TestWidenAddsNullsAtEveryLevel(t *testing.T) {
	columns := []catalog.Column{rowtest.List, rowtest.Off(rowtest.Column("Off", catalog.Text)), {Name: "New", As: `n"é`, Type: catalog.Text}}
	for sent, want := range (pairs{
		`{}`:                                `{"V":null,"n\"é":null}`,
		`{"V":[{"A":1.50},{"B":"\n"}]}`:     `{"V":[{"A":1.50,"B":null},{"A":null,"B":"\n"}],"n\"é":null}`,
		`{"V":{"A":1},"n\"é":"x"}`:          `{"V":{"A":1,"B":null},"n\"é":"x"}`,
		`{"_run_id":"r","V":[],"n\"é":"x"}`: `{"V":[],"n\"é":"x","_run_id":"r"}`,
	}) {
		if got := string(row.NewEncoder(row.Layout{}).Rewriter(columns).Rewrite([]byte(sent+"\n"+sent+"\n"), nil)); got != want+"\n"+want+"\n" {
			t.Errorf("%s became %s", sent, got)
		}
	}
}

func TestThousandsOfFoundColumnsAreWidenedInSmallPieces(t *testing.T) {
	columns := rowtest.ManyColumns(2000)
	var objects []string
	for _, column := range columns {
		objects = append(objects, fmt.Sprintf(`{%q:"mark"}`, column.As))
	}
	for name, c := range map[string]struct {
		columns []catalog.Column
		batch   string
		largest int
	}{
		"in rows":      {columns, strings.Join(objects, "\n") + "\n", 1 << 20},
		"in one group": {[]catalog.Column{{Name: "G", As: "G", Type: catalog.Group, Children: columns}}, `{"G":[` + strings.Join(objects, ",") + "]}\n", 5 << 20},
	} {
		rewriter, values := row.NewEncoder(row.Layout{}).Rewriter(c.columns), 0
		for piece := range rewriter.Pieces([]byte(c.batch)) {
			rows := rewriter.Rewrite(piece, nil)
			if values += bytes.Count(rows, []byte("mark")); len(rows) > c.largest {
				t.Fatalf("%s: a piece has %d bytes", name, len(rows))
			}
		}
		if values != len(columns) {
			t.Errorf("%s: got %d values, want %d", name, values, len(columns))
		}
	}
}

func TestAHugeSparseGroupLeavesItsNullsOut(t *testing.T) {
	group := catalog.Column{Name: "G", As: "G", Type: catalog.Group, Children: rowtest.ManyColumns(2000)}
	got := decode(t, rowtest.LayoutOf(group), rowtest.Report(`{"G":[`+strings.Repeat(`{"Column_7":"mark"},`, 1999)+`{"Column_9":"last"}]}`))
	if got.Err != nil || len(got.Rows) > 3<<20 || bytes.Count(got.Rows, []byte("mark")) != 1999 || !bytes.HasSuffix(got.Rows, []byte(`,{"Column_9":"last"}]}`+"\n")) {
		t.Errorf("got %d bytes, %v", len(got.Rows), got.Err)
	}
}

func BenchmarkWiden(b *testing.B) {
	layout := rowtest.Workers40.Layout()
	var got rowtest.Output
	got.Stats, got.Err = json.Read(b.Context(), row.NewEncoder(layout), bytes.NewReader(rowtest.Workers40.JSON(row.ChunkSize)), got.Emit)
	columns := append(slices.Clone(layout.Columns), rowtest.Column("New", catalog.Text))
	rewriter := row.NewEncoder(layout).Rewriter(columns)
	rowtest.Benchmark(b, len(got.Rows), func() (row.Stats, error) {
		rewriter.Rewrite(got.Rows, nil)
		return got.Stats, got.Err
	})
}
