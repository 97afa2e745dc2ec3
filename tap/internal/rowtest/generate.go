package rowtest

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/row"
)

// Shape describes a generated report.
type Shape struct {
	Columns int
	Types   []catalog.Type // repeated over the columns
	Filled  float64
	Words   string
	InGroup int // rows in each row's group
}

// Mixed is a usual mix of types, and Workers40 a usual report.
var (
	Mixed     = []catalog.Type{catalog.Text, catalog.Text, catalog.Decimal, catalog.Text, catalog.Date, catalog.Text, catalog.Boolean, catalog.Text, catalog.Text, catalog.Decimal, catalog.Text, catalog.Date, catalog.DateTime}
	Workers40 = Shape{Columns: 40, Types: Mixed, Filled: 0.93, Words: "Sales Finance Engineer Chicago Regular Manager Zoë Lee Payroll US"}
)

// Layout returns the columns of the report.
func (s Shape) Layout() row.Layout {
	var columns []catalog.Column
	for i := range s.Columns {
		columns = append(columns, Column(fmt.Sprintf("Field_%s_%d", strings.Repeat("x", i%6), i), s.Types[i%len(s.Types)]))
	}
	if s.InGroup > 0 {
		columns = append(columns, Group("Lines", columns...))
	}
	return row.Layout{Columns: columns}
}

func (s Shape) value(random *rand.Rand, kind catalog.Type) string {
	date := fmt.Sprintf("%d-%02d-%02d", 1990+random.IntN(35), 1+random.IntN(12), 1+random.IntN(28))
	switch kind {
	case catalog.Decimal:
		return fmt.Sprintf("%d.%d", random.IntN(200_000), random.IntN(100))
	case catalog.Boolean:
		return fmt.Sprint(random.IntN(2))
	case catalog.Date:
		return date
	case catalog.DateTime:
		return fmt.Sprintf("%sT%02d:15:00.%03d-08:00", date, random.IntN(24), random.IntN(1000))
	default:
		words := strings.Split(s.Words, " ")
		return words[random.IntN(len(words))] + " " + words[random.IntN(len(words))]
	}
}

func (s Shape) object(random *rand.Rand, columns []catalog.Column) string {
	var members []string
	for i, c := range columns {
		switch {
		case c.Type == catalog.Group:
			rows := make([]string, s.InGroup)
			for i := range rows {
				rows[i] = s.object(random, c.Children)
			}
			members = append(members, fmt.Sprintf("%q:[%s]", c.Name, strings.Join(rows, ",")))
		case i == 0 || random.Float64() < s.Filled:
			value, _ := json.Marshal(s.value(random, c.Type))
			members = append(members, fmt.Sprintf("%q:%s", c.Name, value))
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

// JSON makes a body of about the given size.
func (s Shape) JSON(size int) []byte {
	random, columns := rand.New(rand.NewPCG(1, 2)), s.Layout().Columns
	var rows []string
	for made := 0; made < size; made += len(rows[len(rows)-1]) {
		rows = append(rows, s.object(random, columns))
	}
	return []byte(Report(rows...))
}

// CSV makes a file of about the given size.
func (s Shape) CSV(size int) []byte {
	random, columns := rand.New(rand.NewPCG(1, 2)), s.Layout().Columns
	var file bytes.Buffer
	w := csv.NewWriter(&file)
	for line := 0; file.Len() < size; line++ {
		cells := make([]string, len(columns))
		for i, c := range columns {
			if cells[i] = c.Name; line > 0 {
				cells[i] = s.value(random, c.Type)
			}
		}
		_ = w.Write(cells)
	}
	w.Flush()
	return file.Bytes()
}

// Discard ignores a batch.
func Discard(row.Batch) error { return nil }

// Benchmark measures the reading of a body of the given size.
func Benchmark(b *testing.B, size int, read func() (row.Stats, error)) {
	b.Helper()
	b.SetBytes(int64(size))
	b.ReportAllocs()
	var rows int64
	for b.Loop() {
		stats, err := read()
		if err != nil {
			b.Fatal(err)
		}
		rows += stats.Rows
	}
	b.ReportMetric(float64(rows)/b.Elapsed().Seconds(), "rows/s")
	b.ReportMetric(float64(size)*float64(b.N)/float64(rows), "B/row")
}
