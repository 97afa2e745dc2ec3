package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"os"

	"github.com/dustin/go-humanize"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/jsonfile"
)

const (
	// MaxSize is the size of the largest config file.
	MaxSize = 4 << 20
	// MaxValues is how many values a config may hold, at every depth together.
	MaxValues = 100_000
	// EnvPrefix starts the environment variable of each top-level setting.
	EnvPrefix = "TAP_WORKDAY_RAAS_"
	// EnvSource is given in place of a path to read the environment.
	EnvSource = "ENV"
)

// Load reads a config from sources, each a path or "ENV". A later source replaces the top-level
// settings of an earlier one, except that objects merge. No source at all means the environment.
func Load(sources []string) (*Config, error) {
	variables := VariablesIn(os.Environ())
	if len(sources) == 0 {
		if len(variables) == 0 {
			return nil, fault.Config.Errorf("no config was given").
				WithFix("pass --config FILE, or set %sREPORTS and the login in the environment; the init command writes a config", EnvPrefix)
		}
		sources = []string{EnvSource}
	}
	unread := variables
	var docs []map[string]any
	var failures []error
	for _, source := range sources {
		if source == EnvSource {
			given, err := variables.documents()
			docs, failures, unread = append(docs, given...), append(failures, err), nil
			continue
		}
		doc, err := readFile(source)
		docs, failures = append(docs, doc), append(failures, err)
	}
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	return build(docs, sources, unread)
}

// DefaultSources is what to read for someone who names no config: config.json in the working
// directory, and then any variables. If those list the reports, they are a config of their own.
func DefaultSources() []string {
	const file = "config.json"
	variables := VariablesIn(os.Environ())
	switch _, err := os.Stat(file); {
	case err != nil, variables.Giving("reports") != "":
		return nil
	case len(variables) == 0:
		return []string{file}
	}
	return []string{file, EnvSource}
}

// Parse reads a config from one JSON document, and touches no file.
func Parse(doc []byte) (*Config, error) { return ParseOver(nil, doc) }

// ParseOver is [Parse], with variables for the settings that the document lacks.
func ParseOver(variables Variables, doc []byte) (*Config, error) {
	if len(doc) > MaxSize {
		return nil, fault.Config.Errorf("the config is larger than the limit of %s", humanize.IBytes(MaxSize))
	}
	object, err := decodeObject("the config", doc)
	docs, unreadable := variables.documents()
	if err := cmp.Or(err, unreadable); err != nil {
		return nil, err
	}
	return build(append(docs, object), nil, nil)
}

func readFile(source string) (map[string]any, error) {
	doc, err := jsonfile.Read(source, MaxSize, fault.Config)
	if err != nil {
		return nil, err
	}
	return decodeObject(source, doc)
}

// decode keeps the digits of numbers, since one may be a password or an ID.
func decode(doc []byte) (any, error) {
	doc, err := jsonfile.Clean(doc, fault.Config)
	if doc == nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(doc))
	decoder.UseNumber()
	var value any
	err = decoder.Decode(&value)
	return value, err
}

func decodeObject(source string, doc []byte) (map[string]any, error) {
	value, err := decode(doc)
	if err != nil {
		return nil, fault.From(err).In("%s", source)
	}
	object, ok := value.(map[string]any)
	if value != nil && !ok {
		return nil, fault.Config.Errorf("%s: it is not a JSON object", source).WithFix(`write {"username": ..., "password": ..., "reports": [...]}`)
	}
	return object, nil
}

func build(docs []map[string]any, sources []string, unread Variables) (*Config, error) {
	p := &problems{explained: map[place]bool{}, unread: unread}
	c := &Config{written: map[string]any{}, sources: sources}
	for _, doc := range docs {
		maps.Copy(c.written, doc)
	}
	doc := p.normaliseConfig(c.written, docs)
	if p.values > MaxValues {
		return nil, fault.Config.Errorf("the config holds more than the limit of %d values", MaxValues).
			WithFix("split the reports over several configs, or take a long partition from values_from")
	}
	p.validate(doc)
	p.completeURLs(doc)
	defaults, _ := doc[reportDefaults].(map[string]any)
	reports, _ := doc["reports"].([]any)
	inherited := p.completeReports(reports, defaults)
	p.refuseStandIns(doc)
	settings().fillDefaults(doc)

	err := convert(doc, c)
	c.Environment = cmp.Or(c.Environment, os.Getenv("MELTANO_ENVIRONMENT"))
	c.ignored, c.defaultColumns = p.ignored, columnsNamedIn(defaults)
	c.unread = unread.contradicting(c)
	for i := range c.Reports {
		c.Reports[i].Inherited = inherited[i]
	}
	p.resolveReports(c, reports)
	p.resolveLogins(c)
	p.resolveBatch(c)
	if err := cmp.Or(p.err(), err); err != nil {
		return nil, err
	}
	return c, nil
}

// normaliseConfig merges the objects of all the documents. If the last replaced
// the others, a file of secrets would undo another's exclude_columns.
func (p *problems) normaliseConfig(written map[string]any, docs []map[string]any) map[string]any {
	objects, rest, copied := map[string]any{}, maps.Clone(written), 0
	for _, name := range settings().names() {
		s, before := settings().Properties[name], p.values
		if s.Type != "object" {
			continue
		}
		delete(rest, name)
		for _, doc := range docs {
			p.overrides = objects[name] != nil
			if merged := merge(p.normalise(s, doc[name], top.key(name)), objects[name]); merged != nil {
				objects[name] = merged
			}
		}
		if p.overrides = false; name == reportDefaults {
			copied = p.values - before
		}
	}
	doc := p.normaliseObject(settings(), rest, top).(map[string]any)
	maps.Copy(doc, objects)
	p.values += copied * len(listAt(doc, "reports")) // each takes a copy of the defaults
	return doc
}

// convert decodes a normalised document. It goes on past a value of the wrong
// type, which validation has reported, so that the rest can still be checked.
func convert(doc map[string]any, into any) error {
	encoded, err := json.Marshal(doc)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, into)
}
