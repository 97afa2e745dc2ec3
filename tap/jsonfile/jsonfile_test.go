package jsonfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"tap-workday-raas/tap/fault"
)

func saved(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "state.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRead(t *testing.T) {
	const doc = "{\"City\": \"Łódź 東京 𠮷\"}\r\n"
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(doc)
		return text
	}
	deepest := strings.Repeat("[", MaxDepth) + strings.Repeat("]", MaxDepth)
	for _, tt := range []struct{ name, content, want string }{
		{"UTF-8 is left alone", doc, doc},
		{"a BOM is dropped", "\ufeff" + doc, doc},
		{"PowerShell's UTF-16 is decoded", utf16(unicode.LittleEndian), doc},
		{"big-endian UTF-16 is decoded", utf16(unicode.BigEndian), doc},
		{"an empty file is nothing", "", ""},
		{"a blank file is nothing", "\ufeff \r\n", ""},
		{"nesting may reach the limit", deepest, deepest},
	} {
		t.Run(tt.name, func(t *testing.T) {
			got, err := Read(saved(t, tt.content), 1024, fault.State)
			if err != nil || string(got) != tt.want || (got == nil) != (tt.want == "") {
				t.Errorf("got %q, %v; want %q", got, err, tt.want)
			}
		})
	}
}

func TestReadRefuses(t *testing.T) {
	for _, tt := range []struct{ name, content, want string }{
		{"a missing comma has a place", "{\"a\": 1\n  \"b\": \"SECRET\"}", "state.json: line 2, column 3: this is not valid JSON"},
		{"columns count characters", `{"東京": SECRET}`, "line 1, column 8"},
		{"a cut file", `{"a": "SECRET`, "line 1, column 14: the JSON ends early"},
		{"a second value", `{} "SECRET"`, "column 4: more text follows"},
		{"a name given twice", `{"SECRET": 1, "SECRET": 2}`, "column 15: this name is already"},
		{"Latin-1 is not guessed at", "{\"a\": \"SECRET\xe9\"}", "column 14: the text is not UTF-8"},
		{"UTF-16 needs its BOM", "{\x00}\x00", "the text is not UTF-8"},
		{"a Windows path", `{"a": "C:\SECRET"}`, "column 10: a backslash"},
		{"nesting past the limit", strings.Repeat("[", MaxDepth+1), "nest too deeply"},
		{"size past the limit", strings.Repeat(" ", 1025), "larger than the limit of 1.0 KiB"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			_, err := Read(saved(t, tt.content), 1024, fault.State)
			if !errors.Is(err, fault.State) || !strings.Contains(err.Error(), tt.want) || strings.Contains(err.Error(), "SECRET") {
				t.Errorf("got %v, want %q and nothing quoted", err, tt.want)
			}
		})
	}
}

func TestUnreadablePaths(t *testing.T) {
	for _, path := range []string{t.TempDir(), filepath.Join(t.TempDir(), "absent"), `{"password": "SECRET"}`} {
		_, err := Read(path, 1024, fault.Config)
		if !errors.Is(err, fault.Config) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
