package config

import (
	"bytes"
	"encoding/json"
	"regexp"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

var (
	defaultInSchema = regexp.MustCompile(`"default":[^,]*,`)
	titleInSchema   = regexp.MustCompile(`"title":"`)
)

// Schema returns the config's JSON Schema, which is also Airbyte's form. It is
// schema.json with a copy of a report's settings in report_defaults.
func Schema() []byte {
	const inReport = "properties.reports.items.properties"
	var compact bytes.Buffer
	_ = json.Compact(&compact, schemaJSON) // the file is valid, and so are the paths below

	// A form writes its defaults into each report, where they would win over report_defaults.
	own := defaultInSchema.ReplaceAllString(gjson.Get(compact.String(), inReport).Raw, "")
	// The form shows no title for an object, so each field must say whose it is.
	shared := titleInSchema.ReplaceAllString(own, "${0}Default: ")
	for _, name := range ownOnly {
		shared, _ = sjson.Delete(shared, name)
	}
	schema, _ := sjson.SetRaw(compact.String(), inReport, own)
	schema, _ = sjson.SetRaw(schema, "properties."+reportDefaults+".properties", shared)
	return []byte(schema)
}
