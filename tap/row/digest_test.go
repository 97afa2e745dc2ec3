package row_test

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"testing"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/rowtest"
	"tap-workday-raas/tap/row"
)

func digestOf(t *testing.T, layout row.Layout, sent string) row.Digest {
	t.Helper()
	got := decode(t, layout, rowtest.Report(sent))
	digests := slices.Collect(row.Digests(got.Digests, len(layout.Sums)))
	if got.Err != nil || len(digests) != 1 {
		t.Fatalf("%d digests, error %v", len(digests), got.Err)
	}
	return digests[0]
}

func TestKeys(t *testing.T) {
	other := rowtest.Column("W", catalog.Text)
	for _, c := range []struct {
		name   string
		layout row.Layout
		a, b   string
		same   bool
	}{
		{"other columns are no part of a key", rowtest.Keyed("V", rowtest.Text, other), `{"V":"a","W":"x"}`, `{"V":"\u0061"}`, true},
		{"1.0 and 1 are one number", rowtest.Keyed("V", rowtest.As(catalog.Quoted, rowtest.Decimal)), `{"V":"01.0"}`, `{"V":1}`, true},
		{"zero has no sign", rowtest.Keyed("V", rowtest.Decimal), `{"V":"-0.00"}`, `{"V":0}`, true},
		{"10 and 1 are not", rowtest.Keyed("V", rowtest.Decimal), `{"V":"10"}`, `{"V":"1"}`, false},
		{"text keeps its zeros", rowtest.Keyed("V", rowtest.Text), `{"V":"01"}`, `{"V":"1"}`, false},
		{"an instant is one in any zone", rowtest.Keyed("V", rowtest.As(catalog.AsSent, rowtest.DateTime)), `{"V":"2024-01-01T00:00:00.50-08:00"}`, `{"V":"2024-01-01T08:00:00.5Z"}`, true},
		{"cells do not run together", rowtest.Keyed("V W", rowtest.Decimal, rowtest.Column("W", catalog.Decimal)), `{"V":1,"W":23}`, `{"V":12,"W":3}`, false},
		{"a row hash ignores order and emptiness", rowtest.Keyed("_row_hash", rowtest.List, other), `{"V":[{"A":1,"B":""}],"W":"","X":"x"}`, `{"X":"x","Y":"","V":{"A":"1"}}`, true},
		{"a row hash ignores unsent cells", rowtest.Keyed("_row_hash", rowtest.Text, rowtest.Off(other)), `{"V":"a","W":"x"}`, `{"V":"a","W":"y"}`, true},
		{"a row hash tells columns apart", rowtest.Keyed("_row_hash", rowtest.Text, other), `{"V":"a"}`, `{"W":"a"}`, false},
		{"a row hash covers groups", rowtest.Keyed("_row_hash", rowtest.List), `{"V":[{"A":1}]}`, `{"V":[{"A":1},{}]}`, false},
		{"with no key, the content is the key", row.Layout{Columns: []catalog.Column{rowtest.Text}, Digested: true}, `{"V":"a"}`, `{"V":"b"}`, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			if same := digestOf(t, c.layout, c.a).Key == digestOf(t, c.layout, c.b).Key; same != c.same {
				t.Errorf("same key: %v", same)
			}
		})
	}
}

func TestContentFollowsWhatIsSent(t *testing.T) {
	layout := rowtest.Keyed("V", rowtest.Text)
	a, b, c := digestOf(t, layout, `{"V":"a","X":"€","Y":1}`), digestOf(t, layout, `{"Y":"1","X":"\u20ac","V":"a","Z":null}`), digestOf(t, layout, `{"V":"a"}`)
	if a.Content != b.Content || a.Content == c.Content {
		t.Errorf("contents %x, %x and %x", a.Content, b.Content, c.Content)
	}
}

func TestARowHashIsOfTheCellsAsSentWhateverTheColumns(t *testing.T) {
	secret, found := rowtest.As(catalog.Hashed, rowtest.Column("S", catalog.Text)), rowtest.Column("T", catalog.Text)
	want := sha256.Sum256([]byte(`{"S":` + rowtest.Hashed("s") + `,"T":"t","V":[{"A":1}]}`))
	for _, columns := range [][]catalog.Column{{rowtest.List, secret}, {found, secret, rowtest.Column("New", catalog.Date), rowtest.List}} {
		if got := digestOf(t, rowtest.Keyed("_row_hash", columns...), `{"V":[{"A":"1"}],"T":"t","S":"s"}`).Key; got != [16]byte(want[:]) {
			t.Errorf("got %x, want %x", got, want[:16])
		}
	}
}

func TestAnEmptyKeyFails(t *testing.T) {
	for _, sent := range []string{`{}`, `{"V":""}`, `{"V":null}`} {
		decode(t, rowtest.Keyed("V", rowtest.Text), rowtest.Report(`{"V":"SECRET"}`, sent)).WantFault(t, fault.Key, "row 2:", "column V")
	}
}

func TestSumsArePlainDecimalsWhetherSentOrNot(t *testing.T) {
	layout := rowtest.LayoutOf(rowtest.Off(rowtest.Decimal), rowtest.As(catalog.Hashed, rowtest.Column("H", catalog.Decimal)), rowtest.Column("T", catalog.Text))
	layout.Sums = []string{"V", "H", "T"}
	got := decode(t, layout, rowtest.Report(`{"V":"+.50","H":1e2,"T":"007"}`, `{"T":""}`))
	got.WantRows(t, `{"H":`+rowtest.Hashed("1e2")+`,"T":"007"}`, `{"H":null,"T":""}`)
	var sums []string
	for digest := range row.Digests(got.Digests, 3) {
		sums = append(sums, fmt.Sprintf("%q", digest.Sums))
	}
	if want := []string{`["0.50" "100" "7"]`, `["" "" ""]`}; !slices.Equal(sums, want) {
		t.Errorf("got %v", sums)
	}
	decode(t, layout, rowtest.Report(`{"T":"SECRET"}`)).WantFault(t, fault.Value, "row 1:", "column T")
}
