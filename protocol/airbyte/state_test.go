package airbyte

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/tidwall/gjson"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/jsonfile"
)

func stored(name, saved string) string {
	return `{"type":"STREAM","id":3,"stream":{"stream_descriptor":{"name":"` + name + `","namespace":null},"stream_state":` + saved + `}}`
}

// A state that is refused has no want.
var states = map[string]struct{ text, want string }{
	"each stream has its entry":        {"[" + stored("a", `{"v":9007199254740993}`) + "," + stored("b", `{"v":2}`) + "]", `{"a":{"v":9007199254740993},"b":{"v":2}}`},
	"the later of two entries wins":    {"[" + stored("a", `{"v":1}`) + "," + stored("a", `{"v":2}`) + "]", `{"a":{"v":2}}`},
	"PyAirbyte may repeat a name":      {`[{"stream":{"stream_descriptor":{"name":"a"},"stream_state":{"v":1}},"global_":null,"global_":null}]`, `{"a":{"v":1}}`},
	"a full refresh has no state":      {"[" + stored("full", `{"v":1}`) + "]", `{}`},
	"a null stream_state is none":      {"[" + stored("a", `null`) + "]", `{}`},
	"the no-cursor marker is none":     {"[" + stored("a", noCursor) + "]", `{}`},
	"an empty legacy state is none":    {`[{"type":"LEGACY","data":{}}]`, `{}`},
	"an empty file is none":            {``, `{}`},
	"an empty list is none":            {`[]`, `{}`},
	"an empty object is none":          {`{}`, `{}`},
	"null is none":                     {`null`, `{}`},
	"a Singer state is refused":        {`{"bookmarks":{}}`, ""},
	"a global state is refused":        {`[{"type":"GLOBAL","global":{"stream_states":[]}}]`, ""},
	"a legacy state is refused":        {`[{"type":"LEGACY","data":{"a":1}}]`, ""},
	"a scalar stream_state is refused": {"[" + stored("a", `7`) + "]", ""},
	"a cut file is refused":            {"[" + stored("a", `{}`), ""},
}

func TestReadState(t *testing.T) {
	for name, c := range states {
		t.Run(name, func(t *testing.T) {
			file, err := ReadState(save(t, c.text), []catalog.Selection{{Stream: "a"}, {Stream: "full", FullRefresh: true}})
			got, _ := json.Marshal(file)
			if c.want == "" && !errors.Is(err, fault.State) || c.want != "" && (err != nil || string(got) != c.want) {
				t.Errorf("got %s, error %v; want %s", got, err, c.want)
			}
		})
	}
}

// FuzzState checks that a state is either refused or holds an object for each named stream.
func FuzzState(f *testing.F) {
	for _, c := range states {
		f.Add([]byte(c.text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		doc, _ := jsonfile.Clean(text, fault.State)
		file, _ := parseState(gjson.ParseBytes(doc))
		for name, saved := range file {
			if name == "" || !json.Valid(saved) || saved[0] != '{' {
				t.Fatalf("stream %q has the state %s", name, saved)
			}
		}
	})
}
