package config

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/configuration.md")

// eachSetting visits the settings in an object's schema, and those inside them.
func eachSetting(object gjson.Result, prefix string, visit func(path string, s gjson.Result)) {
	for name, s := range object.Get("properties").ForEach {
		visit(prefix+name.Str, s)
		eachSetting(s, prefix+name.Str+".", visit)
		eachSetting(s.Get("items"), prefix+name.Str+"[].", visit)
	}
}

func TestSchemaFitsAirbytesForm(t *testing.T) {
	root := gjson.ParseBytes(Schema())
	if found := regexp.MustCompile(`"(\$ref|anyOf|oneOf)":|"format":"|"pattern": "|"additionalProperties": false`).Find(Schema()); found != nil {
		t.Errorf("the schema has %s", found)
	}
	orders, titles := map[string]bool{}, map[string]bool{}
	eachSetting(root, "", func(path string, s gjson.Result) {
		parent := path[:strings.LastIndex(path, ".")+1]
		order, group := parent+s.Get("order").Raw, root.Get(`groups.#(id=="`+s.Get("group").Str+`")`)
		_, knownKind := textKinds[s.Get("x-kind").Str]
		for rule, kept := range map[string]bool{
			"has one type, a title and a description":        s.Get("type").Str != "" && s.Get("title").Str != "" && s.Get("description").Str != "",
			"has a title of its own, as sections have none":  !titles[s.Get("title").Str],
			"shows a field that names its section":           !s.Get("properties").Exists() || s.Get("airbyte_hidden").Bool() || s.Get("properties.@values.#(always_show==true)").Exists(),
			"is in view if it names a prompt":                !regexp.MustCompile(`prompts?$`).MatchString(path) || s.Get("always_show").Bool(),
			"has no default that would beat report_defaults": parent == "" || !s.Get("default").Exists(),
			"has an order of its own":                        s.Get("order").Exists() && !orders[order],
			"has a group at the top level only":              group.Exists() == (parent == ""),
			"may be sent as an empty section":                !s.Get("required").Exists(),
			"has a known kind":                               s.Get("x-kind").Exists() == knownKind,
		} {
			if !kept {
				t.Errorf("%s breaks the rule: %s", path, rule)
			}
		}
		orders[order], titles[s.Get("title").Str] = true, true
		for _, example := range s.Get("examples").Array() {
			if _, err := (&setting{Kind: s.Get("x-kind").Str}).text(example.Str); err != nil {
				t.Errorf("the example of %s %v", path, err)
			}
		}
	})
}

func TestSchemaMatchesTheTypes(t *testing.T) {
	var match func(s *setting, typ reflect.Type)
	match = func(s *setting, typ reflect.Type) {
		switch {
		case typ.Kind() == reflect.Pointer:
			match(s, typ.Elem())
		case s.Items != nil:
			match(s.Items, typ.Elem())
		case s.Properties != nil:
			var fields []string
			for _, field := range reflect.VisibleFields(typ) {
				if name := field.Tag.Get("json"); name != "" && name != "-" {
					fields = append(fields, name)
					if property := s.Properties[name]; property != nil {
						match(property, field.Type)
					}
				}
			}
			if s == settings() {
				fields = append(fields, reportDefaults) // it is merged into the reports
			}
			same(t, slices.Sorted(slices.Values(fields)), slices.Sorted(maps.Keys(s.Properties)))
		}
	}
	match(settings(), reflect.TypeFor[Config]())
}

const (
	manual    = "../../docs/configuration.md"
	generated = "<!-- The rest is generated from tap/config/schema.json by: go test ./tap/config -update -->\n"
)

func TestManualIsCurrent(t *testing.T) {
	page, err := os.ReadFile(manual)
	if err != nil {
		t.Fatal(err)
	}
	lead, tables, _ := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), generated)
	if *update {
		err = os.WriteFile(manual, []byte(lead+generated+reference()), 0o644)
	} else if tables != reference() {
		err = fmt.Errorf("%s is stale: run go test ./tap/config -update", manual)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// reference has a table for each group of the top level, for a report, and for
// each object in either.
func reference() string {
	root := gjson.ParseBytes(schemaJSON)
	var titles []string
	rows := map[string]string{}
	eachSetting(root, "", func(path string, s gjson.Result) {
		title := "Top level: " + strings.ToLower(root.Get(`groups.#(id=="`+s.Get("group").Str+`").title`).Str)
		if inside, ok := strings.CutPrefix(path, "reports[]."); ok {
			title, path = "In a report", inside
		}
		if section, inside, ok := strings.Cut(path, "."); ok && !strings.HasSuffix(section, "[]") {
			title, path = "In `"+section+"`", inside
		}
		if strings.HasPrefix(path, "credentials.") {
			return
		}
		if rows[title] == "" {
			titles = append(titles, title)
		}
		rows[title] += fmt.Sprintf("| `%s` | %s | %s | %s |\n", path, takes(s), code(s.Get("default")), meaning(s))
	})
	// "Top level" goes before "In a report", and that before "In `files`".
	slices.SortStableFunc(titles, func(a, b string) int { return cmp.Compare(b[:4], a[:4]) })
	var page strings.Builder
	for _, title := range titles {
		fmt.Fprintf(&page, "\n## %s\n\n| setting | takes | default | meaning |\n|---|---|---|---|\n%s", title, rows[title])
	}
	return page.String()
}

func takes(s gjson.Result) string {
	switch {
	case s.Get("enum").Exists():
		return code(s.Get("enum"))
	case s.Get("airbyte_secret").Bool():
		return "secret"
	case s.Get("maximum").Exists() && s.Get("maximum").Int() <= 1000:
		return s.Get("minimum").Raw + " to " + s.Get("maximum").Raw
	}
	words := map[string]string{
		"moment": "date", "duration": "duration", "timeout": "duration", "interval": "duration", "window": "duration",
		"string": "text", "integer": "whole number", "boolean": "boolean", "array": "list", "object": "object",
	}
	return cmp.Or(words[s.Get("x-kind").Str], words[s.Get("type").Str])
}

func meaning(s gjson.Result) string {
	words := regexp.MustCompile(`\b[a-z]*(_[a-z]+)+\b|[*?!]|\w+://\w*`).ReplaceAllString(s.Get("description").Str, "`$0`")
	if example := s.Get("examples.0"); example.Exists() {
		words += " Example: `" + example.String() + "`"
	}
	return words
}

func code(values gjson.Result) string {
	var each []string
	for _, value := range values.Array() {
		each = append(each, "`"+value.String()+"`")
	}
	return strings.Join(each, ", ")
}
