package protocol_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"tap-workday-raas/catalog"
	"tap-workday-raas/protocol"
	"tap-workday-raas/protocol/airbyte"
	"tap-workday-raas/protocol/singer"
	"tap-workday-raas/tap/fault"
)

// sketch writes columns in short: "a:decimal:quoted g(x) b:any:off". Text and groups have no word.
func sketch(columns []catalog.Listed) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = column.Name
		switch column.Type {
		case catalog.Text, catalog.Group:
		case "":
			parts[i] += ":any"
		default:
			parts[i] += ":" + string(column.Type)
		}
		parts[i] += map[catalog.Form]string{catalog.Quoted: ":quoted", catalog.Lone: ":lone"}[column.Form]
		if !column.Selected {
			parts[i] += ":off"
		}
		if column.Type == catalog.Group {
			parts[i] += "(" + sketch(column.Children) + ")"
		}
	}
	return strings.Join(parts, " ")
}

func TestSchema(t *testing.T) {
	const text = `{"type":["string","null"]`
	const instant, zoned = text + `,"format":"date-time"`, `,"airbyte_type":"timestamp_with_timezone"`
	child := []catalog.Column{{As: "x", Type: catalog.Text}, {As: "y", Use: catalog.Held}}
	for name, test := range map[string]struct {
		column          catalog.Column
		singer, airbyte string // without the last brace; Airbyte's is empty if the same
		listed          string // what ReadSchema makes of Singer's
	}{
		"text":     {catalog.Column{Type: catalog.Text}, text, "", "c"},
		"decimal":  {catalog.Column{Type: catalog.Decimal}, `{"type":["number","null"]`, "", "c:decimal"},
		"quoted":   {catalog.Column{Type: catalog.Decimal, Form: catalog.Quoted}, text + `,"format":"x-singer.decimal","precision":38,"scale":12`, text, "c:decimal:quoted"},
		"boolean":  {catalog.Column{Type: catalog.Boolean}, `{"type":["boolean","null"]`, "", "c:boolean"},
		"date":     {catalog.Column{Type: catalog.Date}, text + `,"format":"date"`, "", "c:date"},
		"midnight": {catalog.Column{Type: catalog.Date, Form: catalog.Midnight}, instant, instant + zoned, "c:datetime"},
		"instant":  {catalog.Column{Type: catalog.DateTime, Form: catalog.AsSent}, instant, instant + zoned, "c:datetime"},
		"hashed":   {catalog.Column{Type: catalog.Date, Form: catalog.Hashed}, text, "", "c"},
		"group":    {catalog.Column{Type: catalog.Group, Children: child}, `{"type":["array","null"],"items":{"type":"object","properties":{"x":` + text + `}}}`, "", "c(x)"},
		"lone":     {catalog.Column{Type: catalog.Group, Form: catalog.Lone, Children: child}, `{"type":["object","null"],"properties":{"x":` + text + `}}`, "", "c:lone(x)"},
	} {
		t.Run(name, func(t *testing.T) {
			test.column.As = "c"
			stream := catalog.Stream{Columns: []catalog.Column{{As: "gone", Use: catalog.Off}, test.column}}
			if test.airbyte == "" {
				test.airbyte = test.singer
			}
			for dialect, want := range map[protocol.Dialect]string{singer.Dialect: test.singer, airbyte.Dialect: test.airbyte} {
				if got := dialect.Schema(stream); string(got) != `{"type":"object","properties":{"c":`+want+`}}}` || !json.Valid(got) {
					t.Errorf("got %s; want %s}", got, want)
				}
			}
			if got, err := protocol.ReadSchema(singer.Dialect.Schema(stream)); err != nil || sketch(got) != test.listed {
				t.Errorf("read back as %+v, %v", got, err)
			}
		})
	}
}

func TestSchemaKeepsOrderAndEscapesNamesAndASingerKeyIsNotNull(t *testing.T) {
	stream := catalog.Stream{Columns: []catalog.Column{{As: `z"`, Type: catalog.Text}, {As: "a", Type: catalog.Text}}, Key: []string{"a"}}
	want := `{"type":"object","properties":{"z\"":{"type":["string","null"]},"a":{"type":["string"]}}}`
	if got := singer.Dialect.Schema(stream); string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestReadSchema(t *testing.T) {
	for name, test := range map[string]struct{ properties, want string }{
		"order is kept, and a name is only a name": {`"z":{"type":"string"},"a.*":{"type":"integer"},"\u00e9":{"type":["integer","number"]}`, "z a.*:decimal é:decimal"},
		"anyOf gives its first type":               {`"a":{"anyOf":[{"type":"null"},{"type":"string","format":"date-time"},{"type":["string","null"]}]}`, "a:datetime"},
		"singer-python's decimal":                  {`"a":{"type":["null","string","number"],"format":"singer.decimal"}`, "a:decimal:quoted"},
		"a list or an object is a list":            {`"g":{"type":["object","array"],"items":{"properties":{"x":{"type":"boolean"}}}}`, "g(x:boolean)"},
		"an unknown format is text":                {`"a":{"type":"string","format":"email"}`, "a"},
		"some schemas say nothing": {
			`"a":{},"b":true,"c":{"type":["RichText","null"]},"d":{"type":["string","number"]},"e":{"type":"array","items":{"type":"string"}}`, "a:any b:any c:any d:any e:any"},
		"old catalogs select in the schema": {
			`"a":{"selected":false},"b":{"selected":false,"inclusion":"automatic"},"c":{"selected":true,"inclusion":"unsupported"},"d":{"selected":true}`, "a:any:off b:any c:any:off d:any"},
		"no properties": {``, ""},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := protocol.ReadSchema([]byte(`{"properties":{` + test.properties + `}}`))
			if err != nil || sketch(got) != test.want {
				t.Errorf("got %+v, %v; want %s", got, err, test.want)
			}
		})
	}
}

func TestReadSchemaRefusesOnlyWhatIsBroken(t *testing.T) {
	deep := strings.Repeat(`{"properties":{"g":`, catalog.MaxDepth+1) + "{}" + strings.Repeat("}}", catalog.MaxDepth+1)
	var most strings.Builder
	for i := range catalog.MaxColumns {
		fmt.Fprintf(&most, `"T%d":{},`, i)
	}
	wide := `{"properties":{` + most.String() + `"z":{}}}`
	for schema, want := range map[string]error{
		``: nil, `null`: nil, `{}`: nil, `{"properties":null}`: nil,
		`{`: fault.Catalog, `[]`: fault.Catalog, `{"properties":[]}`: fault.Catalog, `{"properties":{"a":"string"}}`: fault.Catalog,
		`{"properties":{"a":{},"a":{}}}`: fault.Catalog, deep: fault.Limit, wide: fault.Limit,
	} {
		if got, err := protocol.ReadSchema([]byte(schema)); got != nil || !errors.Is(err, want) {
			t.Errorf("%.40s: got %v, %v; want %v", schema, got, err, want)
		}
	}
}
