package protocol

import (
	"encoding/json"
	"slices"
	"strings"

	"tap-workday-raas/catalog"
)

// Dialect is what one protocol adds to plain JSON Schema.
type Dialect struct {
	QuotedDecimal, DateTime string // more keywords for such a column, each after a comma
	KeyNotNull              bool
}

// Schema describes a stream's rows, with the columns in their order. It uses
// only the keywords that Draft 4 and Draft 2020-12 share.
func (d Dialect) Schema(stream catalog.Stream) json.RawMessage {
	return json.RawMessage(`{"type":"object"` + d.properties(stream.Columns, stream.Key) + `}`)
}

func (d Dialect) properties(columns []catalog.Column, key []string) string {
	var members []string
	for _, column := range columns {
		if column.Use != catalog.Sent {
			continue
		}
		jsonType, keywords := d.describe(column)
		types := Quote(jsonType)
		if !d.KeyNotNull || !slices.Contains(key, column.As) {
			types += `,"null"`
		}
		members = append(members, Quote(column.As)+`:{"type":[`+types+`]`+keywords+`}`)
	}
	return `,"properties":{` + strings.Join(members, ",") + `}`
}

// describe gives a column's JSON type and its other keywords.
func (d Dialect) describe(column catalog.Column) (jsonType, keywords string) {
	switch kind := column.Type.WrittenAs(column.Form); {
	case kind == catalog.Group && column.Form == catalog.Lone:
		return "object", d.properties(column.Children, nil)
	case kind == catalog.Group:
		return "array", `,"items":{"type":"object"` + d.properties(column.Children, nil) + `}`
	case kind == catalog.Boolean:
		return "boolean", ""
	case kind == catalog.Decimal && column.Form == catalog.Quoted:
		return "string", d.QuotedDecimal
	case kind == catalog.Decimal:
		return "number", ""
	case kind == catalog.Date:
		return "string", `,"format":"date"`
	case kind == catalog.DateTime:
		return "string", `,"format":"date-time"` + d.DateTime
	}
	return "string", ""
}
