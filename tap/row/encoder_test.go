package row_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/format/json"
	"tap-workday-raas/tap/internal/rowtest"
	"tap-workday-raas/tap/row"
)

func decode(t *testing.T, layout row.Layout, body string) rowtest.Output {
	t.Helper()
	return rowtest.Read(t, json.Read, layout, strings.NewReader(body))
}

// pairs maps a value as it is sent to the value that the target gets.
type pairs map[string]string

func TestValues(t *testing.T) {
	for _, c := range []struct {
		name   string
		column catalog.Column
		values pairs
	}{
		{"booleans are 0, 1, true and false", rowtest.Boolean, pairs{`"0"`: `false`, `"1"`: `true`, `"TRUE"`: `true`, `false`: `false`, `1`: `true`, `""`: `null`, `null`: `null`}},
		{"text keeps zeros and emptiness", rowtest.Text, pairs{`"0"`: `"0"`, `"00042"`: `"00042"`, `""`: `""`, `" a "`: `" a "`, `null`: `null`}},
		{"text takes any JSON value", rowtest.Text, pairs{`1.50`: `"1.50"`, `true`: `"true"`, `{ "a" : [1, "b c"] }`: `"{\"a\":[1,\"b c\"]}"`}},
		{"text has one spelling", rowtest.Text, pairs{`"\u20ac\/\u000A\ud83d\ude00"`: `"€/\n😀"`, `"\\u0000\""`: `"\\u0000\""`, `"\u001F"`: `"\u001f"`}},
		{"decimals keep every digit", rowtest.Decimal, pairs{`"9007199254740993.01"`: `9007199254740993.01`, `"-1.500"`: `-1.500`, `0.10`: `0.10`, `""`: `null`}},
		{"decimals become valid JSON", rowtest.Decimal, pairs{`"007"`: `7`, `"+5"`: `5`, `".5"`: `0.5`, `"-.5"`: `-0.5`, `"5."`: `5`, `"000"`: `0`, `"\u0031"`: `1`}},
		{"exponents are written out", rowtest.Decimal, pairs{`1.5e3`: `1500`, `"1.50E-3"`: `0.00150`, `"12.345e+1"`: `123.45`, `0e5`: `0`}},
		{"decimals can be quoted", rowtest.As(catalog.Quoted, rowtest.Decimal), pairs{`"01.10"`: `"1.10"`, `""`: `null`}},
		{"dates keep their day", rowtest.Date, pairs{`"2024-01-31"`: `"2024-01-31"`, `"2024-01-31-08:00"`: `"2024-01-31"`, `"2024-02-29Z"`: `"2024-02-29"`, `"0001-01-03"`: `"0001-01-03"`}},
		{"dates can be midnight", rowtest.As(catalog.Midnight, rowtest.Date), pairs{`"2024-01-31+14:00"`: `"2024-01-31T00:00:00Z"`}},
		{"instants are in UTC", rowtest.DateTime, pairs{`"2024-01-31T23:30:00.000-08:00"`: `"2024-02-01T07:30:00Z"`, `"2024-01-01T01:00:00+05:30"`: `"2023-12-31T19:30:00Z"`}},
		{"instants keep their fraction", rowtest.DateTime, pairs{`"2024-01-31T23:59:59.500Z"`: `"2024-01-31T23:59:59.500Z"`, `"2024-01-31T00:00:00.0000000001Z"`: `"2024-01-31T00:00:00.0000000001Z"`}},
		{"no offset means Pacific", rowtest.DateTime, pairs{`"2024-01-15T10:00:00"`: `"2024-01-15T18:00:00Z"`, `"2024-07-15T10:00:00"`: `"2024-07-15T17:00:00Z"`}},
		{"instants keep their offset where UTC would leave the years 1 to 9999", rowtest.DateTime, pairs{
			`"9999-12-31T23:59:59.000-08:00"`: `"9999-12-31T23:59:59.000-08:00"`, `"0001-01-01T00:00:00+01:00"`: `"0001-01-01T00:00:00+01:00"`,
			`"9999-12-31T16:00:00"`: `"9999-12-31T16:00:00-08:00"`, `"9999-12-31T15:59:59-08:00"`: `"9999-12-31T23:59:59Z"`, `"0001-01-01T01:00:00+01:00"`: `"0001-01-01T00:00:00Z"`}},
		{"instants can stay as sent", rowtest.As(catalog.AsSent, rowtest.DateTime), pairs{`"9999-12-31T23:30:00.000-08:00"`: `"9999-12-31T23:30:00.000-08:00"`, `"2024-07-15T10:00:00"`: `"2024-07-15T10:00:00-07:00"`}},
		{"a hash is of the unescaped text", rowtest.As(catalog.Hashed, rowtest.Text), pairs{`"\u20ac"`: rowtest.Hashed("€"), `"€"`: rowtest.Hashed("€"), `null`: `null`, `""`: `""`}},
		{"a number hashes as the same text would", rowtest.As(catalog.Hashed, rowtest.Decimal), pairs{`"042"`: rowtest.Hashed("042"), `42`: rowtest.Hashed("42"), `""`: `null`}},
		{"groups are lists", rowtest.List, pairs{`[{"B":"x"},{"A":"1"}]`: `[{"A":null,"B":"x"},{"A":1,"B":null}]`, `{"A":"1"}`: `[{"A":1,"B":null}]`, `[]`: `[]`, `""`: `null`, `null`: `null`}},
		{"a lone group is an object", rowtest.As(catalog.Lone, rowtest.List), pairs{`[{"A":"1"}]`: `{"A":1,"B":null}`, `{}`: `{"A":null,"B":null}`, `[]`: `null`}},
		{"groups nest", rowtest.Group("V", rowtest.List), pairs{`{"V":[{"A":"1"},{}]}`: `[{"V":[{"A":1,"B":null},{"A":null,"B":null}]}]`}},
	} {
		t.Run(c.name, func(t *testing.T) {
			for sent, want := range c.values {
				// The second row shows that a cleared value is an explicit null.
				decode(t, rowtest.LayoutOf(c.column), rowtest.Report(`{"V":`+sent+`}`, `{}`)).WantRows(t, `{"V":`+want+`}`, `{"V":null}`)
			}
		})
	}
}

func TestErrorsNameTheRowAndColumnButNotTheValue(t *testing.T) {
	for _, c := range []struct {
		column catalog.Column
		values string
	}{
		{rowtest.Boolean, `"maybe" "SECRET" 2 [] "10"`},
		{rowtest.Decimal, `"SECRET" "1,000" "." "-" "1e" "1e999" "NaN" "1.2.3" "--1" true {"SECRET":1}`},
		{rowtest.Date, `"SECRET" "2023-02-29" "2024-13-01" "0000-01-01" "2024-1-1" "2024-01-31T10:00:00Z" "2024-01-31-8" 20240131`},
		{rowtest.DateTime, `"2024-01-31" "2024-01-31T24:00:00Z" "2024-01-31T10:00:60Z" "2024-01-31T10:00:00.Z" "2024-01-31T10:00:00SECRET" "0000-12-31T23:00:00-08:00"`},
		{rowtest.List, `"SECRET" ["SECRET"] [null] [[]] [{"A":"SECRET"}]`},
		{rowtest.As(catalog.Lone, rowtest.List), `[{},{}]`},
	} {
		for value := range strings.FieldsSeq(c.values) {
			t.Run(string(c.column.Type)+" "+value, func(t *testing.T) {
				decode(t, rowtest.LayoutOf(c.column), rowtest.Report(`{}`, `{"V":`+value+`}`)).WantFault(t, fault.Value, "row 2:", "column V")
			})
		}
	}
}

func TestColumnsComeInOrderUnderTheTargetsNames(t *testing.T) {
	layout := rowtest.LayoutOf(catalog.Column{Name: "Prénom", As: "prenom", Type: catalog.Text}, rowtest.Off(rowtest.Column("Pay", catalog.Decimal)),
		rowtest.Group("Pays", rowtest.Column("Amount", catalog.Decimal)), rowtest.Group("Sites", rowtest.Column("City", catalog.Text)))
	got := decode(t, layout, rowtest.Report(
		`{"Sites":[{"City":"a"},{"City":"b"},{"City":"c"}],"Pay":"not typed","Pays":[{"Amount":"1"},{"Amount":"2"}],"Pr\u00e9nom":"Zoë"}`,
		`{"Prénom":"","Pays":[],"Sites":[{}]}`))
	got.WantRows(t,
		`{"prenom":"Zoë","Pays":[{"Amount":1},{"Amount":2}],"Sites":[{"City":"a"},{"City":"b"},{"City":"c"}]}`,
		`{"prenom":"","Pays":[],"Sites":[{"City":null}]}`)
	if diff := cmp.Diff(map[string]int64{"Prénom": 1, "Pays": 1, "Pays.Amount": 1, "Sites": 2, "Sites.City": 1}, maps.Collect(got.Stats.Filled())); diff != "" {
		t.Error(diff)
	}
}

func TestKeysThatTheColumnsLackAreNeverDroppedInSilence(t *testing.T) {
	body := rowtest.Report(strings.Repeat(`{},`, 4999) + `{"Z":1,"V":[{"C":"c"}],"Bonus":"5","Gone":null}`)
	for name, c := range map[string]struct {
		rename func(catalog.Path) string
		last   string
		filled map[string]int64
	}{
		"sent as text, sorted, and counted": {func(path catalog.Path) string { return strings.ToLower(path[len(path)-1]) }, `{"V":[{"A":null,"B":null,"c":"c"}],"bonus":"5","z":"1"}`,
			map[string]int64{"V": 1, "V.A": 0, "V.B": 0, "V.C": 1, "Bonus": 1, "Z": 1}},
		"only reported": {nil, `{"V":[{"A":null,"B":null}]}`, map[string]int64{"V": 1, "V.A": 0, "V.B": 0}},
	} {
		t.Run(name, func(t *testing.T) {
			e := row.NewEncoder(row.Layout{Columns: []catalog.Column{rowtest.List}, Rename: c.rename})
			var got rowtest.Output
			got.Stats, got.Err = json.Read(t.Context(), e, strings.NewReader(body), got.Emit)
			got.WantRows(t, append(strings.Fields(strings.Repeat(`{"V":null} `, 4999)), c.last)...)
			if diff := cmp.Diff([]catalog.Path{{"Bonus"}, {"Gone"}, {"V", "C"}, {"Z"}}, got.Stats.Found); diff != "" {
				t.Error(diff)
			}
			if diff := cmp.Diff(c.filled, maps.Collect(got.Stats.Filled())); diff != "" {
				t.Error(diff)
			}
			if next, _ := json.Read(t.Context(), e, strings.NewReader(rowtest.Report(`{}`)), rowtest.Discard); len(next.Found) > 0 {
				t.Errorf("the next body found %v", next.Found)
			}
		})
	}
}
