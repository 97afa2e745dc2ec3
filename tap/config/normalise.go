package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"tap-workday-raas/tap/fault"
)

// normalise converts a value to its setting's type, such as "4" to 4. It returns
// nil if the value is unset or refused. One that cannot be converted is returned
// as it is, for validation to refuse.
func (p *problems) normalise(s *setting, value any, at place) any {
	if s.Type == "array" || s.Type == "object" {
		value = p.unquote(value, at)
	}
	switch {
	case value == nil:
		return nil
	case s.Type == "array":
		return p.normaliseList(s, value, at)
	case s.Type == "object":
		return p.normaliseObject(s, value, at)
	}
	switch value.(type) {
	case []any, map[string]any:
		return value
	}
	if s.Type != "string" {
		return scalar(s.Type, strings.ToLower(strings.TrimSpace(fmt.Sprint(value))))
	}
	text, err := s.text(value)
	if err != nil {
		p.add(at, "%v", err)
	}
	if err != nil || text == "" {
		return nil
	}
	return text
}

// unquote reads a list or an object that was given as JSON in a string.
func (p *problems) unquote(value any, at place) any {
	text, ok := value.(string)
	switch {
	case ok && strings.TrimSpace(text) == "":
		return nil
	case !ok || !HoldsJSON(text):
		return value
	}
	inner, err := decode([]byte(text))
	if failure := fault.From(err); failure != nil {
		p.addWithFix(at, failure.Fix, "holds JSON with a mistake at %s", failure.Cause)
	}
	return inner
}

// HoldsJSON reports whether a string is meant as a JSON list or object.
func HoldsJSON(text string) bool {
	return strings.IndexAny(strings.TrimSpace(text), "[{") == 0
}

func (p *problems) normaliseList(s *setting, value any, at place) any {
	given, ok := value.([]any)
	if object, isObject := value.(map[string]any); isObject && s.Pair != nil && (len(object) != 2 || object[s.Pair[0]] == nil || object[s.Pair[1]] == nil) {
		given = s.pairs(object, top)
	} else if !ok {
		given = []any{value}
	}
	var items []any
	for i, item := range given {
		if !p.countValue() {
			break
		}
		item = p.normalise(s.Items, item, at.index(i))
		if item == nil && s.Items.Type == "object" {
			item = map[string]any{} // keeps its index, so that its missing settings are reported
		}
		if item != nil {
			items = append(items, item)
		}
	}
	if items == nil {
		return nil
	}
	return items
}

// pairs turns an object into the list that it stands for. Meltano writes a name with a dot as nested objects.
func (s *setting) pairs(object map[string]any, within place) (list []any) {
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if inner, nested := object[name].(map[string]any); nested {
			list = append(list, s.pairs(inner, within.key(name))...)
		} else {
			list = append(list, map[string]any{s.Pair[0]: string(within.key(name)), s.Pair[1]: object[name]})
		}
	}
	return list
}

// normaliseObject takes an object of nothing but defaults as unset, since a
// form sends one for each section left alone.
func (p *problems) normaliseObject(s *setting, value any, at place) any {
	given, ok := value.(map[string]any)
	if !ok {
		return value
	}
	object, touched := map[string]any{}, at == top
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !p.countValue() {
			break
		}
		property := s.Properties[name]
		if property == nil {
			p.unknown(s, name, given[name], at)
		} else if member := p.normalise(property, given[name], at.key(name)); member != nil {
			object[name] = member
			touched = touched || p.overrides || member != property.Default
		}
	}
	if !touched {
		return nil
	}
	return object
}

// fillDefaults gives each unset setting in a normalised value its default from the schema.
func (s *setting) fillDefaults(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			cmp.Or(s.Items, s).fillDefaults(item)
		}
	case map[string]any:
		for name, property := range s.Properties {
			if value[name] == nil && property.Default != nil {
				value[name] = property.Default
			}
			property.fillDefaults(value[name])
		}
	}
}

func scalar(wanted, text string) any {
	if text == "" {
		return nil
	}
	if wanted == "boolean" {
		switch text {
		case "true", "1", "yes", "on":
			return true
		case "false", "0", "no", "off":
			return false
		}
	} else if number, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
		return number
	}
	return text
}

// text reads a string, number or boolean as a text setting's value.
func (s *setting) text(value any) (string, error) {
	if !utf8.ValidString(fmt.Sprint(value)) {
		return "", errors.New("is not UTF-8 text")
	}
	text := trimmed(value)
	switch read := textKinds[s.Kind]; {
	case s.Kind == "prompt_value" && value == true:
		return "1", nil
	case s.Kind == "prompt_value" && value == false:
		return "0", nil
	// A name keeps its spaces too, since catalogs and states know the stream by it.
	case s.Kind == "exact", s.Kind == "prompt_value", s.Kind == "name" && text != "":
		return fmt.Sprint(value), nil
	case read != nil && text != "":
		return read(text)
	}
	if strings.ContainsFunc(text, unicode.IsControl) {
		return "", errors.New("has a line break or another control character inside it")
	}
	if i := slices.IndexFunc(s.Enum, func(choice string) bool { return fold(choice) == fold(text) }); i >= 0 {
		return s.Enum[i], nil
	}
	return text, nil
}

// trimmed also drops the invisible marks that come with text copied from a chat or a web page.
func trimmed(value any) string {
	return strings.TrimFunc(fmt.Sprint(value), func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}

var noSeparators = strings.NewReplacer("_", "", "-", "", " ", "")

// fold makes from_start, From-Start and fromStart equal.
func fold(name string) string { return noSeparators.Replace(strings.ToLower(name)) }
