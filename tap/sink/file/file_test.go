package file

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestAFileIsReplacedWholeOrNotAtAll(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "workers.jsonl")
	check(t, os.WriteFile(path, []byte("old"), 0o644))
	holds := func(want string) {
		t.Helper()
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("the file holds %q, want %q", got, want)
		}
	}
	for _, want := range []string{"old", "new"} {
		f, err := create(path)
		check(t, err)
		_, err = f.Write([]byte("new"))
		check(t, err)
		if entries, _ := os.ReadDir(folder); f.unnamed && len(entries) != 1 {
			t.Errorf("a kill would leave %v", entries)
		}
		if holds("old"); want == "new" {
			check(t, f.publish())
		}
		f.discard()
		holds(want)
		if entries, _ := os.ReadDir(folder); len(entries) != 1 {
			t.Errorf("the folder has %v", entries)
		}
	}
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v (%v), want that of a private file", info.Mode(), err)
	}
}

func TestAPathThatCannotBeWrittenFailsAtOnce(t *testing.T) {
	folder := t.TempDir()
	file, link := filepath.Join(folder, "file"), filepath.Join(folder, "link.jsonl")
	check(t, os.WriteFile(file, nil, 0o600))
	_, err := create(filepath.Join(file, "workers.jsonl"))
	expectRefusal(t, err, "cannot write")
	if os.Symlink(file, link) == nil {
		_, err = create(link)
		expectRefusal(t, err, "not an ordinary file")
	}
}
