package compare_test

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/format/json"
	"tap-workday-raas/tap/internal/spool"
	"tap-workday-raas/tap/row"
	"tap-workday-raas/tap/source/raas/compare"
)

// request gives its answers in turn. A row such as "a1x" is an ID, a Pay, and a cell in a group.
func request(answers ...string) []fetch.Part {
	return []fetch.Part{{Format: json.Read, Open: func(context.Context) (io.ReadCloser, error) {
		var rows []string
		for each := range strings.FieldsSeq(answers[0]) {
			rows = append(rows, fmt.Sprintf(`{"ID":%q,"Pay":%q,"Group":[{"Cell":%q}]}`, each[:1], each[1:2], each[2:]))
		}
		answers = answers[1:]
		return io.NopCloser(strings.NewReader(`{"Report_Entry":[` + strings.Join(rows, ",") + "]}")), nil
	}}}
}

func TestWhichDifferencesLast(t *testing.T) {
	text := func(name string) catalog.Column { return catalog.Column{Name: name, As: name, Type: catalog.Text} }
	group := catalog.Column{Name: "Group", As: "Group", Type: catalog.Group, Children: []catalog.Column{text("Cell")}}
	for name, test := range map[string]struct {
		want, have       []string // no more requests may be made than these
		missing, changed int
		volatile         bool
	}{
		"equal rows in any order need no more requests": {want: []string{"a1 b1"}, have: []string{"b1 c1 a1"}},
		"a row that stays missing":                      {want: []string{"a1", "a1"}, have: []string{"", ""}, missing: 1},
		"not a row that was added in between":           {want: []string{"a1"}, have: []string{"", "a1"}},
		"not a row that was deleted in between":         {want: []string{"a1", ""}, have: []string{"", ""}},
		"a total that stays different":                  {want: []string{"a1", "a1"}, have: []string{"a2", "a2"}, changed: 1},
		"a group that stays different":                  {want: []string{"a1x", "a1x"}, have: []string{"a1y", "a1y"}, changed: 1},
		"not a row that changed in between":             {want: []string{"a1", "a2"}, have: []string{"a2", "a2"}},
		"not a cell that differs every time":            {want: []string{"a1x"}, have: []string{"a1y", "a1z"}, volatile: true},
		"a total beside such a cell":                    {want: []string{"a1w", "a1x"}, have: []string{"a2y", "a2z"}, changed: 1, volatile: true},
	} {
		t.Run(name, func(t *testing.T) {
			must := func(err error) {
				if err != nil {
					t.Fatal(err)
				}
			}
			fetcher := fetch.New(spool.NewStore(), event.NewMeter("pay", func(event.Event) {}), new(fetch.Server), fetch.Budget{})
			asker := compare.Asker{Encoder: row.NewEncoder(row.Layout{Columns: []catalog.Column{text("ID"), text("Pay"), group}, Key: []string{"ID"}})}
			asker.Fetch = func(ctx context.Context, parts []fetch.Part) (fetch.Extracts, error) {
				return fetcher.All(ctx, parts, asker.Encoder, 1)
			}
			want, err := asker.Fetch(t.Context(), request(test.want...))
			must(err)
			have, err := asker.Fetch(t.Context(), request(test.have...))
			must(err)
			diff, err := compare.Rows(want, have)
			must(err)
			var got compare.Verdict
			if diff.Any() {
				got, err = asker.Confirm(t.Context(), want, have, slices.Concat(diff.Missing, diff.Changed))
				must(err)
			}
			if len(got.Missing) != test.missing || len(got.Changed) != test.changed || got.Volatile != test.volatile {
				t.Errorf("got %+v", got)
			}
		})
	}
}
