package term

import (
	"errors"
	"strings"
	"testing"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/event"
)

func sampleOn(t *testing.T, width int, rows string, failure error) string {
	t.Helper()
	sample := NewSample(2)
	err := errors.Join(
		sample.Begin("workers"),
		sample.Schema(catalog.Stream{Name: "workers", Key: []string{"ID"}, Columns: []catalog.Column{
			{As: "ID", Type: catalog.Text},
			{As: "SSN", Type: catalog.Text, Use: catalog.Off},
			{As: "City", Type: catalog.Text},
			{As: "Pay", Type: catalog.Decimal},
			{As: "Jobs", Type: catalog.Group},
		}}),
		sample.Rows("workers", 0, []byte(rows)),
		sample.End("workers", failure),
	)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	sample.Print(Screen{Writer: &out, Width: width})
	return out.String()
}

func TestSample(t *testing.T) {
	const rows = `{"ID":"007","City":"東京","Pay":9007199254740993.01,"Jobs":[{"A":1}]}
{"ID":"008","City":"Łódź","Pay":null,"Jobs":[]}
{"ID":"009","City":"Oslo","Pay":1,"Jobs":[]}
`
	for _, c := range []struct {
		name    string
		width   int
		rows    string
		failure error
		want    string
	}{
		{"wide characters line up and decimals keep every digit", 80, rows, nil, `
workers: first 2 rows
ID         City                  Pay  Jobs
text, key  text              decimal  group
─────────  ────  ───────────────────  ────────
007        東京  9007199254740993.01  [1 row]
008        Łódź                 null  [0 rows]

`},
		{"columns that do not fit are named", 35, rows, nil, `
workers: first 2 rows
ID         City
text, key  text
─────────  ────
007        東京
008        Łódź
no room for Pay, Jobs

`},
		{"off a terminal nothing is left out", 0, rows, nil, `
workers: first 2 rows
ID         City                  Pay  Jobs
text, key  text              decimal  group
─────────  ────  ───────────────────  ─────────
007        東京  9007199254740993.01  [{"A":1}]
008        Łódź                 null  []

`},
		{"an empty report says so", 80, "", nil, "workers: no rows\n\n"},
		{"a failed report is not shown as empty", 80, "", trimmed, ""},
	} {
		t.Run(c.name, func(t *testing.T) { same(t, sampleOn(t, c.width, c.rows, c.failure), c.want) })
	}
}

func TestACellCannotMoveTheCursor(t *testing.T) {
	got := sampleOn(t, 0, `{"ID":"a\nb\u001b[2J","Jobs":[{"A":"`+"\u009b"+`"}]}`+"\n", nil)
	if !strings.Contains(got, event.Printable("a\nb\x1b[2J")) || strings.ContainsAny(got, "\x1b\u009b") {
		t.Errorf("got %q", got)
	}
}
