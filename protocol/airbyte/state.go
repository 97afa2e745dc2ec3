package airbyte

import (
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/jsonfile"
	"tap-workday-raas/tap/state"
)

// noCursor is Airbyte's conventional state for a stream that has none to keep.
const (
	noCursorKey = "__ab_no_cursor_state_message"
	noCursor    = `{"` + noCursorKey + `":true}`
)

// ReadState returns the state of each stream, leaving out those that the
// catalog sets to full refresh: what an earlier attempt left is not their baseline.
func ReadState(path string, selections []catalog.Selection) (state.File, error) {
	// PyAirbyte writes "global_" twice in each entry.
	doc, err := jsonfile.Read(path, state.MaxSize, fault.State, jsontext.AllowDuplicateNames(true))
	if err != nil {
		return nil, err
	}
	file, wrong := parseState(gjson.ParseBytes(doc))
	if wrong != nil {
		return nil, wrong.In("%s", path).WithFix(fault.ForStateFile)
	}
	for _, selection := range selections {
		if selection.FullRefresh {
			delete(file, selection.Stream)
		}
	}
	return file, nil
}

func parseState(doc gjson.Result) (state.File, *fault.Error) {
	file := state.File{}
	if isBlank(doc) {
		return file, nil
	}
	if !doc.IsArray() {
		return nil, fault.State.Errorf("an Airbyte state is a list with an entry for each stream")
	}
	for i, each := range doc.Array() {
		name, saved := each.Get("stream.stream_descriptor.name").Str, each.Get("stream.stream_state")
		switch {
		case each.Get("type").Str == "LEGACY" && isBlank(each.Get("data")):
		case name == "":
			return nil, fault.State.Errorf("entry number %d is not the state of a named stream", i+1)
		case isBlank(saved) || saved.Get(noCursorKey).Bool():
			delete(file, name)
		case saved.IsObject():
			file[name] = json.RawMessage(saved.Raw)
		default:
			return nil, fault.State.Errorf("the state of stream %q is not an object", name)
		}
	}
	return file, nil
}

func isBlank(value gjson.Result) bool {
	return value.Type == gjson.Null || value.IsObject() && len(value.Map()) == 0
}
