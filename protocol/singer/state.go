package singer

import (
	"encoding/json"

	"github.com/tidwall/gjson"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/jsonfile"
	"tap-workday-raas/tap/state"
)

// ReadState returns the entry of each stream. The file may hold a STATE's
// value, the whole message, Meltano's singer_state wrapper, or several of these
// as a target prints them, of which the last one counts.
func ReadState(path string) (state.File, error) {
	saved, err := jsonfile.Saved(path, state.MaxSize, fault.State)
	if err != nil {
		return nil, err
	}
	file, err := parseState(saved)
	if err != nil {
		return nil, fault.From(err).In("%s", path)
	}
	return file, nil
}

func parseState(saved []byte) (state.File, error) {
	doc, err := jsonfile.CleanLast(saved, fault.State)
	if err != nil {
		return nil, err
	}
	value := gjson.ParseBytes(doc)
	if wrapped := value.Get("singer_state"); wrapped.Exists() {
		value = wrapped
	} else if value.Get("type").Str == "STATE" && value.Get("value").Exists() {
		value = value.Get("value")
	}
	bookmarks := value.Get("bookmarks")
	if !bookmarks.IsObject() && !isBlank(value) {
		return nil, fault.State.Errorf(`a Singer state is an object with an object of "bookmarks"`).WithFix(fault.ForStateFile)
	}
	file := state.File{}
	for stream, saved := range bookmarks.Map() {
		if saved.Type != gjson.Null {
			file[stream] = json.RawMessage(saved.Raw)
		}
	}
	return file, nil
}

// isBlank reports whether a state without bookmarks, such as the Python tap's
// {"currently_syncing": null}, holds nothing that a fresh start would lose.
func isBlank(value gjson.Result) bool {
	if !value.IsObject() {
		return value.Type == gjson.Null
	}
	for key, member := range value.Map() {
		if member.Type != gjson.Null && (key == "bookmarks" || key == "type" || member.Type == gjson.JSON) {
			return false
		}
	}
	return true
}
