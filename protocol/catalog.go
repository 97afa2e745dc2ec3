package protocol

import (
	"cmp"
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/jsonfile"
)

// MaxCatalogSize is the largest catalog file that is read.
const MaxCatalogSize = 128 << 20

// Entry is one stream of a catalog, in a protocol's own form.
type Entry interface {
	// Name is the stream's name, or empty if it has none.
	Name() string
	// Selection is what the entry asks for, or nil if the stream is not to be read.
	Selection() (*catalog.Selection, error)
}

// ReadCatalog returns the selected streams of a catalog file, never as nil.
// Both protocols list their entries under "streams".
func ReadCatalog[E Entry](path string) ([]catalog.Selection, error) {
	entries, err := readEntries[E](path)
	if err != nil {
		return nil, err
	}
	selections := []catalog.Selection{}
	seen := map[string]bool{}
	for i, entry := range entries {
		name := entry.Name()
		switch {
		case name == "":
			return nil, fault.Catalog.Errorf("%s: stream number %d has no name", path, i+1)
		case seen[name]:
			return nil, fault.Catalog.Errorf("%s: stream %q is listed twice", path, name)
		}
		seen[name] = true
		selection, err := entry.Selection()
		if err != nil {
			return nil, fault.From(err).In("%s: stream %q", path, name)
		}
		if selection != nil {
			selections = append(selections, *selection)
		}
	}
	return selections, nil
}

func readEntries[E Entry](path string) ([]E, error) {
	doc, err := jsonfile.Read(path, MaxCatalogSize, fault.Catalog)
	if err != nil {
		return nil, err
	}
	var file struct {
		Streams []E `json:"streams"`
	}
	err = json.Unmarshal(doc, &file)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		name := wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:]
		expected := map[reflect.Kind]string{reflect.Bool: "true or false", reflect.String: "text", reflect.Slice: "a list"}[wrong.Type.Kind()]
		return nil, fault.Catalog.Errorf("%s: %q has the wrong type of value: %s belongs there", path, name, cmp.Or(expected, "an object")).
			WithFix("correct it, or run discovery again; a Singer catalog goes with --config, and an Airbyte one with read")
	}
	if err != nil || file.Streams == nil {
		return nil, fault.Catalog.Errorf(`%s: a catalog is an object with a list of "streams"`, path)
	}
	return file.Streams, nil
}
