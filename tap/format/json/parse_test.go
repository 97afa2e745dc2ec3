package json

import (
	"bytes"
	"testing"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/internal/rowtest"
	"tap-workday-raas/tap/row"
)

func TestJSONRowsCostNoAllocation(t *testing.T) {
	layout := rowtest.Shape{Columns: 13, Types: rowtest.Mixed, InGroup: 1}.Layout()
	layout.Key, layout.Sums = []string{layout.Columns[0].Name}, []string{layout.Columns[2].Name}
	layout.Columns[1].Form = catalog.Hashed
	one := bytes.TrimSuffix(bytes.TrimPrefix(rowtest.Shape{Columns: 13, Types: rowtest.Mixed, Filled: 1, Words: "<é>", InGroup: 2}.JSON(1), []byte(`{"Report_Entry":[`)), []byte("]}"))
	var allocations float64
	p := row.NewEncoder(layout).NewPipeline(t.Context(), nil, rowtest.Discard)
	p.Parse = func(b *row.Builder, chunk row.Chunk) (err error) {
		allocations = testing.AllocsPerRun(3, func() {
			b.Restart()
			err = parseChunk(b, chunk)
		})
		return err
	}
	for range 100 {
		p.Add(one, 0, 2)
	}
	if stats, err := p.Finish(nil); err != nil || stats.Rows != 100 || allocations > 0 {
		t.Errorf("%v allocations for %d rows, error %v", allocations, stats.Rows, err)
	}
}
