package json

import (
	"bytes"
	"strings"
	"testing"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/internal/rowtest"
	"tap-workday-raas/tap/row"
)

func BenchmarkJSON(b *testing.B) {
	const size = 16 << 20
	words := rowtest.Workers40.Words
	for _, c := range []struct {
		name   string
		shape  rowtest.Shape
		size   int
		change func(*row.Layout)
	}{
		{"40 columns", rowtest.Workers40, size, nil},
		{"100 rows", rowtest.Workers40, 100_000, nil},
		{"5 columns", rowtest.Shape{Columns: 5, Types: rowtest.Mixed, Filled: 1, Words: words, InGroup: 0}, size, nil},
		{"500 columns", rowtest.Shape{Columns: 500, Types: rowtest.Mixed, Filled: 0.93, Words: words, InGroup: 0}, size, nil},
		{"mostly empty", rowtest.Shape{Columns: 200, Types: rowtest.Mixed, Filled: 0.05, Words: words, InGroup: 0}, size, nil},
		{"large groups", rowtest.Shape{Columns: 6, Types: rowtest.Mixed, Filled: 0.93, Words: words, InGroup: 200}, size, nil},
		{"escapes and CJK", rowtest.Shape{Columns: 10, Types: rowtest.Mixed[:1], Filled: 1, Words: strings.Repeat("東京都の給与計算\n\"quoted\"", 8) + " <p>Łódź&Kraków</p>", InGroup: 0}, size, nil},
		{"decimals and dates", rowtest.Shape{Columns: 40, Types: []catalog.Type{catalog.Decimal, catalog.Date, catalog.Decimal, catalog.DateTime}, Filled: 1, Words: words, InGroup: 0}, size, nil},
		{"most columns off", rowtest.Workers40, size, func(l *row.Layout) {
			for i := range l.Columns[4:] {
				l.Columns[4+i].Use = catalog.Off
			}
		}},
		{"keyed and hashed", rowtest.Workers40, size, func(l *row.Layout) {
			l.Key, l.Sums, l.HashKey = []string{l.Columns[0].Name}, []string{l.Columns[2].Name}, []byte("key")
			l.Columns[1].Form, l.Columns[3].Form = catalog.Hashed, catalog.Hashed
		}},
		{"row hash", rowtest.Workers40, size, func(l *row.Layout) { l.Key = []string{catalog.RowHash} }},
	} {
		b.Run(c.name, func(b *testing.B) {
			layout, body := c.shape.Layout(), c.shape.JSON(c.size)
			if c.change != nil {
				c.change(&layout)
			}
			layout.Fold = true
			e := row.NewEncoder(layout)
			rowtest.Benchmark(b, len(body), func() (row.Stats, error) { return Read(b.Context(), e, bytes.NewReader(body), rowtest.Discard) })
		})
	}
}
