package wizard

import (
	"encoding/json"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// configJSON is a JSON object, or empty. It is edited as text, so that the
// user's settings keep their order and spelling.
type configJSON string

func (c configJSON) root() gjson.Result           { return gjson.Parse(string(c)) }
func (c configJSON) get(name string) gjson.Result { return c.root().Get(name) }
func (c configJSON) text(name string) string      { return c.get(name).String() }

func (c *configJSON) set(name string, value any) {
	edited, _ := sjson.SetRaw(string(*c), name, encode(value)) // a setting's name is a valid path
	*c = configJSON(edited)
}

func (c *configJSON) setAll(others configJSON) {
	for name, value := range others.root().All() {
		c.set(name.Str, json.RawMessage(value.Raw))
	}
}

// reports lists the reports, which may be a list, one object, or either in a string.
func (c configJSON) reports() []gjson.Result {
	reports := c.get("reports")
	if reports.Type == gjson.String {
		reports = gjson.Parse(reports.Str)
	}
	return reports.Array()
}

// addReports appends to the reports, and keeps them in a string if they were in one.
func (c *configJSON) addReports(added []entry) {
	var all []any
	for _, report := range c.reports() {
		all = append(all, json.RawMessage(report.Raw))
	}
	for _, report := range added {
		all = append(all, report)
	}
	if inString := strings.TrimSpace(c.get("reports").Str); inString == "" {
		c.set("reports", all)
	} else if gjson.Valid(inString) { // broken JSON is left for validation to explain
		c.set("reports", encode(all))
	}
}

// laidOut puts each top-level setting on a line, and each report.
func (c configJSON) laidOut() []byte {
	var members []string
	for name, value := range c.root().All() {
		text := oneLine(value)
		if name.Str == "reports" && value.IsArray() && len(value.Array()) > 0 {
			var reports []string
			for _, report := range value.Array() {
				reports = append(reports, oneLine(report))
			}
			text = "[\n    " + strings.Join(reports, ",\n    ") + "\n  ]"
		}
		members = append(members, name.Raw+": "+text)
	}
	return []byte("{\n  " + strings.Join(members, ",\n  ") + "\n}\n")
}

func oneLine(value gjson.Result) string {
	text := jsontext.Value(value.Raw)
	_ = text.Format(jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true), jsontext.PreserveRawStrings(true)) // it is valid
	return string(text)
}

// encode does not escape the ampersands of a URL.
func encode(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // text, numbers and valid JSON cannot fail
	return strings.TrimSpace(out.String())
}
