package protocol

import (
	"bytes"
	"slices"

	"github.com/tidwall/gjson"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
)

// ReadSchema reads the columns of a stream's JSON Schema, in their order. A
// column is Selected unless the schema itself says otherwise, as old Singer
// catalogs do. It reads every dialect. A schema with no properties, or none at all, gives nil.
func ReadSchema(schema []byte) ([]catalog.Listed, error) {
	root := gjson.ParseBytes(schema)
	if len(bytes.TrimSpace(schema)) > 0 && !gjson.ValidBytes(schema) || !isObjectOrNull(root) {
		return nil, fault.Catalog.Errorf("a stream's schema is not a JSON object")
	}
	return new(schemaReader).properties(root, 1)
}

type schemaReader struct{ count int }

func (r *schemaReader) properties(object gjson.Result, depth int) ([]catalog.Listed, error) {
	properties := object.Get("properties")
	if !isObjectOrNull(properties) {
		return nil, fault.Catalog.Errorf(`"properties" in a stream's schema is not a JSON object`)
	}
	if !properties.IsObject() {
		return nil, nil
	}
	var columns []catalog.Listed
	seen := map[string]bool{}
	for name, schema := range properties.ForEach {
		if seen[name.Str] {
			return nil, fault.Catalog.Errorf("a stream's schema lists the column %q twice", name.Str)
		}
		seen[name.Str] = true
		column, err := r.column(name.Str, schema, depth)
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return columns, nil
}

func (r *schemaReader) column(name string, schema gjson.Result, depth int) (catalog.Listed, error) {
	if depth > 1 || !catalog.IsAdded(name) {
		r.count++
	}
	if err := catalog.CheckSize(r.count, depth); err != nil {
		return catalog.Listed{}, err
	}
	if !isObjectOrNull(schema) && !schema.IsBool() {
		return catalog.Listed{}, fault.Catalog.Errorf("the schema of the column %q is not a JSON object", name)
	}
	column := catalog.Listed{Name: name, Selected: isSelected(schema)}
	var row gjson.Result
	column.Type, column.Form, row = typeOf(schema)
	var err error
	column.Children, err = r.properties(row, depth+1)
	return column, err
}

func isObjectOrNull(value gjson.Result) bool {
	return value.IsObject() || value.Type == gjson.Null
}

func isSelected(schema gjson.Result) bool {
	switch schema.Get("inclusion").Str {
	case "automatic":
		return true
	case "unsupported":
		return false
	}
	selected := schema.Get("selected")
	return selected.Type == gjson.Null || selected.Bool()
}

// choices lists a schema, then its alternatives.
func choices(schema gjson.Result) []gjson.Result {
	return slices.Concat([]gjson.Result{schema}, schema.Get("anyOf").Array(), schema.Get("oneOf").Array())
}

// typeOf gives the type and form of the first choice that has any, and for
// a group the schema of one of its rows.
func typeOf(schema gjson.Result) (catalog.Type, catalog.Form, gjson.Result) {
	for _, choice := range choices(schema) {
		types := jsonTypes(choice)
		switch {
		case slices.Contains(types, "array"):
			for _, row := range choices(choice.Get("items")) {
				if slices.Contains(jsonTypes(row), "object") {
					return catalog.Group, catalog.Natural, row
				}
			}
		case slices.Contains(types, "object"):
			return catalog.Group, catalog.Lone, choice
		default:
			if kind, form := scalarType(types, choice.Get("format").Str); kind != "" {
				return kind, form, gjson.Result{}
			}
		}
	}
	return "", catalog.Natural, gjson.Result{}
}

func scalarType(types []string, format string) (catalog.Type, catalog.Form) {
	if slices.Contains(types, "string") {
		switch format {
		case "date":
			return catalog.Date, catalog.Natural
		case "date-time":
			return catalog.DateTime, catalog.Natural
		case "x-singer.decimal", "singer.decimal":
			return catalog.Decimal, catalog.Quoted
		}
	}
	if len(types) != 1 {
		return "", catalog.Natural
	}
	return map[string]catalog.Type{"string": catalog.Text, "number": catalog.Decimal, "boolean": catalog.Boolean}[types[0]], catalog.Natural
}

// jsonTypes lists a schema's distinct types but null. An integer is a number.
func jsonTypes(schema gjson.Result) []string {
	var types []string
	for _, each := range schema.Get("type").Array() {
		if each.Str == "integer" {
			types = append(types, "number")
		} else if each.Str != "null" {
			types = append(types, each.Str)
		}
	}
	if types == nil && schema.Get("properties").IsObject() {
		return []string{"object"}
	}
	slices.Sort(types)
	return slices.Compact(types)
}
