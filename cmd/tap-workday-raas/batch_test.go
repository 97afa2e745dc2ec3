package main

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// batches MESSAGES STREAM OUT saves the rows of the stream's batch files, which must be private, in a private folder.
// ! batches MESSAGES STREAM expects that the files are gone.
func readBatches(ts *testscript.TestScript, gone bool, args []string) {
	urls := gjson.Get(ts.ReadFile(args[0]), `..#(stream=="`+args[1]+`")#.manifest.0`).Array()
	if len(urls) == 0 {
		ts.Fatalf("no BATCH names a file of %s", args[1])
	}
	var rows []byte
	for _, url := range urls {
		path := strings.TrimPrefix(url.Str, "file://")
		zipped, err := os.ReadFile(path)
		if gone {
			if !os.IsNotExist(err) {
				ts.Fatalf("%s is still there", path)
			}
			continue
		}
		ts.Check(err)
		private(ts, false, []string{path})
		if folder, err := os.Stat(filepath.Dir(path)); err != nil || folder.Mode().Perm() != 0o700 {
			ts.Fatalf("the folder of %s is not private", path)
		}
		reader, err := gzip.NewReader(strings.NewReader(string(zipped)))
		ts.Check(err)
		text, err := io.ReadAll(reader)
		ts.Check(err)
		rows = append(rows, text...)
		ts.Check(os.WriteFile(ts.MkAbs(args[2]), rows, 0o600))
	}
}
