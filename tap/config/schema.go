package config

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

//go:embed schema.json
var schemaJSON []byte

// setting is one node of the schema.
type setting struct {
	Type       string
	Kind       string   `json:"x-kind"` // a key of textKinds
	Pair       []string `json:"x-pair"` // for a list that may be written as an object: what its names and values stand for
	Secret     bool     `json:"airbyte_secret"`
	Default    any
	Enum       []string
	Minimum    float64
	Maximum    float64
	MaxItems   int
	Required   []string
	Order      int
	Items      *setting
	Properties map[string]*setting
}

var (
	settings = sync.OnceValue(func() *setting {
		var root setting
		if err := json.Unmarshal(schemaJSON, &root); err != nil {
			panic(err)
		}
		shared := maps.Clone(root.Properties["reports"].Items.Properties)
		maps.DeleteFunc(shared, func(name string, _ *setting) bool { return slices.Contains(ownOnly, name) })
		root.Properties[reportDefaults].Properties = shared
		return &root
	})
	validator = sync.OnceValue(func() *jsonschema.Schema {
		return jsonschema.MustCompileString("embedded:///schema.json", string(schemaJSON))
	})
)

// names lists an object's settings in the order of the form.
func (s *setting) names() []string {
	return slices.SortedFunc(maps.Keys(s.Properties), func(a, b string) int {
		return cmp.Compare(s.Properties[a].Order, s.Properties[b].Order)
	})
}

// replaceTexts calls replace for each text in a normalised value, and puts the result in its place.
func (s *setting) replaceTexts(value any, at place, replace func(s *setting, text string, at place) string) any {
	switch value := value.(type) {
	case string:
		return replace(s, value, at)
	case []any:
		for i, item := range value {
			value[i] = cmp.Or(s.Items, s).replaceTexts(item, at.index(i), replace)
		}
	case map[string]any:
		for _, name := range s.names() {
			if value[name] != nil {
				value[name] = s.Properties[name].replaceTexts(value[name], at.key(name), replace)
			}
		}
	}
	return value
}

func reportSettings() *setting { return settings().Properties["reports"].Items }

func (p *problems) validate(doc map[string]any) {
	if failure, ok := errors.AsType[*jsonschema.ValidationError](validator().Validate(doc)); ok {
		p.explain(failure, "")
	}
	if defaults, given := doc[reportDefaults].(map[string]any); given {
		report := validator().Properties["reports"].Items.(*jsonschema.Schema)
		if failure, ok := errors.AsType[*jsonschema.ValidationError](report.Validate(defaults)); ok {
			p.explain(failure, "/"+reportDefaults)
		}
	}
}

// explain writes its own message for each failure, since the library's quote values.
func (p *problems) explain(failure *jsonschema.ValidationError, root string) {
	// The library visits properties in no fixed order.
	slices.SortStableFunc(failure.Causes, func(a, b *jsonschema.ValidationError) int {
		return cmp.Compare(a.InstanceLocation, b.InstanceLocation)
	})
	for _, cause := range failure.Causes {
		p.explain(cause, root)
	}
	if len(failure.Causes) > 0 {
		return
	}
	s, at := settingAt(root + failure.InstanceLocation)
	switch path.Base(failure.KeywordLocation) {
	case "required":
		for _, name := range s.Required {
			if strings.Contains(failure.Message, "'"+name+"'") {
				p.add(at.key(name), "is missing")
			}
		}
	case "maxItems":
		p.add(at, "has more than %d entries", s.MaxItems)
	default:
		p.add(at, "must be %s", s.expected())
	}
}

func settingAt(pointer string) (*setting, place) {
	s, at := settings(), top
	for _, step := range strings.Split(pointer, "/")[1:] {
		if i, err := strconv.Atoi(step); err == nil {
			s, at = s.Items, at.index(i)
		} else {
			s, at = s.Properties[step], at.key(step)
		}
	}
	return s, at
}

func (s *setting) expected() string {
	if s.Enum != nil {
		return `one of "` + strings.Join(s.Enum, `", "`) + `"`
	}
	switch s.Type {
	case "integer":
		return fmt.Sprintf("a whole number from %.0f to %.0f", s.Minimum, s.Maximum)
	case "number":
		return fmt.Sprintf("a number from %v to %v", s.Minimum, s.Maximum)
	case "boolean":
		return "true or false"
	case "object":
		return fmt.Sprintf(`an object such as {"%s": ...}`, s.names()[0])
	default:
		return "text"
	}
}
