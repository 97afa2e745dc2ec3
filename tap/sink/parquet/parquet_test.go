package parquet

import (
	"crypto/rand"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
	"pgregory.net/rapid"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/sink/internal/table"
	tt "tap-workday-raas/tap/sink/internal/table/tabletest"
)

func written(t *testing.T, stream catalog.Stream, run table.Run, rows ...string) *parquet.File {
	t.Helper()
	content, _, err := tt.Write(NewWriter, stream, run, rows...)
	if err != nil {
		t.Fatal(err)
	}
	file, err := parquet.OpenFile(content, content.Size())
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestColumnsKeepTheirOrderAndTypeWithNoRows(t *testing.T) {
	inForm := func(name string, kind catalog.Type, form catalog.Form) catalog.Column {
		return catalog.Column{As: name, Type: kind, Form: form}
	}
	file := written(t, tt.Stream(
		tt.Column("z", catalog.Text), tt.Column("y", catalog.Decimal), tt.Column("x", catalog.Boolean),
		tt.Column("w", catalog.Group, tt.Column("b", catalog.Date), tt.Column("a", catalog.DateTime)),
		inForm("quoted", catalog.Decimal, catalog.Quoted), inForm("hashed", catalog.Date, catalog.Hashed),
		inForm("midnight", catalog.Date, catalog.Midnight), inForm("as_sent", catalog.DateTime, catalog.AsSent), tt.Column("bare", catalog.Group),
	), table.Run{})
	const instant = "TIMESTAMP(isAdjustedToUTC=true,unit=MICROS)"
	want := []string{
		"z STRING", "y DECIMAL(38,12)", "x BOOLEAN", "w.list.element.b DATE", "w.list.element.a " + instant,
		"quoted STRING", "hashed STRING", "midnight " + instant, "as_sent STRING", "bare STRING",
	}
	var got []string
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		got = append(got, strings.Join(path, ".")+" "+leaf.Node.Type().String())
	}
	if diff := cmp.Diff(want, got); diff != "" || file.NumRows() != 0 {
		t.Error(file.NumRows(), diff)
	}
}

func TestAColumnMayHaveAnyName(t *testing.T) {
	names := []string{"1st", "a.b", "Bank - Code", "list", "element", "_row_hash", "名前", `"a",b`}
	var columns []catalog.Column
	for _, name := range names {
		columns = append(columns, tt.Column(name, catalog.Text))
	}
	for i, field := range written(t, tt.Stream(columns...), table.Run{}, `{"\"a\",b":"x"}`).Schema().Fields() {
		if field.Name() != names[i] {
			t.Errorf("%q has become %q", names[i], field.Name())
		}
	}
}

func TestGroupsWithinGroupsComeBackAsTheyWere(t *testing.T) {
	type inner struct {
		C *string `parquet:"c,optional"`
	}
	type outer struct {
		Inner []inner `parquet:"inner,list,optional"`
		B     *string `parquet:"b,optional"`
	}
	type row struct {
		Outer []outer `parquet:"outer,list,optional"`
		A     *string `parquet:"a,optional"`
	}
	stream := tt.Stream(
		tt.Column("outer", catalog.Group, tt.Column("inner", catalog.Group, tt.Column("c", catalog.Text)), tt.Column("b", catalog.Text)),
		tt.Column("a", catalog.Text))
	content, _, err := tt.Write(NewWriter, stream, table.Run{},
		`{"outer":[{"inner":[{"c":"1"},{"c":null},{"c":"2"}],"b":"x"},{"inner":null,"b":""},{"inner":[{"c":"3"}]}],"a":"\"é\n"}`,
		`{"outer":null,"a":null}`, `{"outer":[],"a":""}`, `{"outer":[{}]}`)
	if err != nil {
		t.Fatal(err)
	}
	got, err := parquet.Read[row](content, content.Size())
	want := []row{
		{[]outer{{[]inner{{new("1")}, {}, {new("2")}}, new("x")}, {nil, new("")}, {[]inner{{new("3")}}, nil}}, new("\"é\n")},
		{}, {[]outer{}, new("")}, {[]outer{{}}, nil},
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

func TestALargeFileHasRowGroupsAndItsRunInTheMetadata(t *testing.T) {
	var rows []string
	for i := range 40_000 {
		var noise strings.Builder
		for range 20 {
			noise.WriteString(rand.Text())
		}
		rows = append(rows, fmt.Sprintf(`{"id":"%d","noise":"%s"}`, i, &noise))
	}
	run := table.Run{ID: "run", From: time.Date(2024, 1, 1, 0, 0, 0, 0, time.FixedZone("", -8*3600)), Rows: 40_000}
	file := written(t, tt.Stream(tt.Column("id", catalog.Text), tt.Column("noise", catalog.Text)), run, rows...)
	got, err := parquet.Read[struct {
		ID    string `parquet:"id,optional"`
		Noise string `parquet:"noise,optional"`
	}](file, file.Size())
	if err != nil || len(got) != len(rows) || len(file.RowGroups()) < 2 {
		t.Fatalf("%d rows in %d groups (%v)", len(got), len(file.RowGroups()), err)
	}
	for i, row := range got {
		if fmt.Sprintf(`{"id":"%s","noise":"%s"}`, row.ID, row.Noise) != rows[i] {
			t.Fatalf("row %d has changed", i)
		}
	}
	for name, want := range map[string]string{"report": "report", "run_id": "run", "rows": "40000", "range_from": "2024-01-01T08:00:00Z", "range_to": ""} {
		if got, _ := file.Lookup("tap_workday_raas." + name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestDecimalsKeepEveryDigit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?(0|[1-9][0-9]{0,25}|9{26})(\.[0-9]{1,12}0{0,5})?`).Draw(t, "decimal")
		stored, exact := appendDecimal(nil, []byte(text))
		got := new(big.Int).SetBytes(stored)
		if exact && stored[0] >= 0x80 {
			got.Sub(got, new(big.Int).Lsh(big.NewInt(1), 128))
		}
		if want, _ := new(big.Rat).SetString(text); !exact || new(big.Rat).SetFrac(got, big.NewInt(1e12)).Cmp(want) != 0 {
			t.Fatalf("%s is stored as %s", text, got)
		}
	})
}

func TestAValueThatDoesNotFitIsAnErrorThatLeavesItOut(t *testing.T) {
	for cell, kind := range map[string]catalog.Type{
		"0.7777777777777": catalog.Decimal, "-" + strings.Repeat("7", 27): catalog.Decimal, `"2024-01-01T00:00:00.7777777Z"`: catalog.DateTime,
	} {
		stream := tt.Stream(tt.Column("Lines", catalog.Group, tt.Column("Cell", kind)))
		_, _, err := tt.Write(NewWriter, stream, table.Run{}, `{}`, `{"Lines":[{"Cell":`+cell+`}]}`)
		if text := fmt.Sprint(err); !errors.Is(err, fault.Limit) || !strings.HasPrefix(text, "row 2: ") || !strings.Contains(text, "Lines.Cell") || strings.Contains(text, "77") {
			t.Errorf("%s gives %v", cell, err)
		}
	}
}
