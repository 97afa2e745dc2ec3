package row_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"tap-workday-raas/tap/format/json"
	"tap-workday-raas/tap/internal/rowtest"
)

func TestRunsOfNullsTakeLittleRoom(t *testing.T) {
	got, held := rowtest.ReadFolded(t, json.Read, rowtest.LayoutOf(rowtest.ManyColumns(500)...), rowtest.Report(`{"Column_250":"\u0000"}`, `{}`))
	if nulls := strings.Count(string(got.Rows), ":null"); nulls != 999 || held > 100 {
		t.Errorf("%d nulls were held in %d bytes", nulls, held)
	}
}

func TestEveryOffsetOfANullRunSurvives(t *testing.T) {
	layout, rows := rowtest.LayoutOf(rowtest.ManyColumns(1200)...), make([]string, 1200)
	for i := range rows {
		rows[i] = fmt.Sprintf(`{"Column_%d":"a"}`, i)
	}
	got, _ := rowtest.ReadFolded(t, json.Read, layout, rowtest.Report(rows...))
	if want := decode(t, layout, rowtest.Report(rows...)); got.Err != nil || !bytes.Equal(got.Rows, want.Rows) {
		t.Errorf("the rows differ; error %v", got.Err)
	}
}
