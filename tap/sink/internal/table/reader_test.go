package table

import (
	"encoding/json"
	"testing"
	"time"

	"pgregory.net/rapid"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/row/value"
)

func TestCellsAreFoundWhateverTheyHold(t *testing.T) {
	awkward := rapid.StringOf(rapid.RuneFrom([]rune("\"\\[]{},:n\n\x00é")))
	rapid.Check(t, func(t *rapid.T) {
		name, text := "a"+awkward.Draw(t, "name"), awkward.Draw(t, "text")
		member := string(value.AppendString(nil, []byte(name))) + ":" + string(value.AppendString(nil, []byte(text)))
		members := rapid.Permutation([]string{member, `"group":[{` + member + `},{}]`, `"number":-1.50`, `"none":null`}).Draw(t, "members")
		row := "{" + members[0] + "," + members[1] + "," + members[2] + "," + members[3] + "}\n"
		if !json.Valid([]byte(row)) {
			t.Fatal("the test's row is no JSON")
		}
		r := NewReader(catalog.Stream{Columns: []catalog.Column{
			{As: name}, {As: "group", Type: catalog.Group, Children: []catalog.Column{{As: name}}}, {As: "number"}, {As: "none"},
		}})
		rows := 0
		for err := range r.Rows([]byte(row + row)) {
			if rows++; err != nil || string(AppendText(nil, r.Cells[0])) != text || string(r.Cells[2]) != "-1.50" || r.Cells[3] != nil {
				t.Fatalf("the cells are %q (%v)", r.Cells, err)
			}
			var inGroup [][]byte
			for err := range r.Columns[1].Group.List(r.Cells[1]) {
				if err != nil {
					t.Fatal(err)
				}
				inGroup = append(inGroup, r.Columns[1].Group.Cells[0])
			}
			if len(inGroup) != 2 || string(AppendText(nil, inGroup[0])) != text || inGroup[1] != nil {
				t.Fatalf("the group's cells are %q", inGroup)
			}
		}
		if rows != 2 {
			t.Fatalf("there are %d rows", rows)
		}
	})
}

func TestAColumnThatTheSchemaLacksIsNotDropped(t *testing.T) {
	for err := range NewReader(catalog.Stream{Columns: []catalog.Column{{As: "a"}}}).Rows([]byte(`{"a":1,"b":2}` + "\n")) {
		if err == nil {
			t.Error("there is no error")
		}
	}
}

func TestInstantsAreReadAsTheStandardLibraryReadsThem(t *testing.T) {
	for text, exact := range map[string]bool{
		"1970-01-01T00:00:00Z": true, "1969-12-31T23:59:59.5Z": true, "2024-11-03T08:30:00.123456000Z": true,
		"0001-01-01T00:00:00+05:30": true, "9999-12-31T23:59:59.999-08:00": true, "2024-11-03T08:30:00.1234560001Z": false,
	} {
		want, err := time.Parse(time.RFC3339, text)
		if got, isExact := Ticks([]byte(`"`+text+`"`), 6); err != nil || got != want.UnixMicro() || isExact != exact {
			t.Errorf("%s gives %d, %t; want %d, %t (%v)", text, got, isExact, want.UnixMicro(), exact, err)
		}
	}
}
