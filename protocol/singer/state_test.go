package singer

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"tap-workday-raas/protocol"
	"tap-workday-raas/tap/fault"
)

func save(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "input.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

const (
	entries = `{"workers":{"version":9007199254740993}}`
	value   = `{"bookmarks":` + entries + `}`
	older   = `{"bookmarks":{"workers":{"version":1},"gone":{}}}`
)

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

var goodStates = map[string]struct{ text, want string }{
	"the value of a STATE":                {value, entries},
	"a whole STATE message":               {`{"type":"STATE","value":` + value + `}`, entries},
	"Meltano's wrapper":                   {`{"singer_state":` + value + `}`, entries},
	"the last of several lines wins":      {older + "\n" + older + "\n" + value + "\n\n", entries},
	"lines that PowerShell saved":         {utf16(older + "\r\n" + value + "\r\n"), entries},
	"an indented file with a BOM":         {"\ufeff{\n \"bookmarks\":\n" + entries + "\n}\n", entries},
	"unknown keys and nulls are ignored":  {`{"x":[1],"bookmarks":{"a":null,"b":{}}}`, `{"b":{}}`},
	"an entry is left for its own stream": {`{"bookmarks":{"a":7}}`, `{"a":7}`},
	"an empty file is no state":           {" \n", `{}`},
	"null is no state":                    {`null`, `{}`},
	"null bookmarks are no state":         {`{"bookmarks":null}`, `{}`},
	"the Python tap's state is no state":  {`{"currently_syncing": "workers"}` + "\n" + `{"currently_syncing": null}`, `{}`},
}

var badStates = map[string]struct{ text, want string }{
	"an Airbyte state":               {`[{"type":"STREAM"}]`, "bookmarks"},
	"a scalar":                       {`"secret"`, "bookmarks"},
	"bookmarks that are a list":      {`{"bookmarks":[]}`, "bookmarks"},
	"bookmarks that are text":        {`{"bookmarks":"secret"}`, "bookmarks"},
	"entries without their wrapper":  {entries, "bookmarks"},
	"a STATE without a value":        {`{"type":"STATE"}`, "bookmarks"},
	"output that ends with a RECORD": {value + "\n" + `{"type":"RECORD","record":{"a":"secret"}}`, "bookmarks"},
	"a last line that was cut":       {value + "\n" + value + "\n" + `{"bookmarks":{"secret`, "line 3"},
	"a log line among the states":    {value + "\nsecret\n" + value, "line 2"},
}

func TestReadState(t *testing.T) {
	for name, c := range goodStates {
		t.Run(name, func(t *testing.T) {
			file, err := ReadState(save(t, c.text))
			if got, _ := json.Marshal(file); err != nil || string(got) != c.want {
				t.Errorf("got %s, error %v; want %s", got, err, c.want)
			}
		})
	}
}

func TestABrokenStateIsNeverAFreshStart(t *testing.T) {
	for name, c := range badStates {
		t.Run(name, func(t *testing.T) {
			_, err := ReadState(save(t, c.text))
			if !errors.Is(err, fault.State) || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret") {
				t.Errorf("got %v, want a state fault with %q that quotes nothing", err, c.want)
			}
		})
	}
	if _, err := ReadState(filepath.Join(t.TempDir(), "missing.json")); !errors.Is(err, fault.State) {
		t.Errorf("a missing file gave %v", err)
	}
}

// FuzzState checks that a state is either refused or survives being written and read again.
func FuzzState(f *testing.F) {
	for _, c := range goodStates {
		f.Add([]byte(c.text))
	}
	for _, c := range badStates {
		f.Add([]byte(c.text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		first, err := parseState(text)
		if err != nil {
			if !errors.Is(err, fault.State) {
				t.Fatalf("got %v, want a state fault", err)
			}
			return
		}
		var out bytes.Buffer
		if err := NewSink(protocol.NewWriter(t.Context(), &out), first).Close(); err != nil {
			t.Fatal(err)
		}
		second, err := parseState(out.Bytes())
		before, _ := json.Marshal(first)
		after, _ := json.Marshal(second)
		if err != nil || !bytes.Equal(before, after) || bytes.Count(out.Bytes(), []byte("\n")) != 1 {
			t.Fatalf("%s became %s, error %v", before, after, err)
		}
	})
}
