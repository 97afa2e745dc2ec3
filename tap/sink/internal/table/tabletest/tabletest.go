// Package tabletest runs a format's writer in tests.
package tabletest

import (
	"bytes"
	"io"
	"strings"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/sink/internal/table"
)

// Column makes a column that keeps its name.
func Column(name string, kind catalog.Type, children ...catalog.Column) catalog.Column {
	return catalog.Column{Name: name, As: name, Type: kind, Children: children}
}

// Stream makes a stream with no key.
func Stream(columns ...catalog.Column) catalog.Stream {
	return catalog.Stream{Name: "report", Columns: columns}
}

// Write returns the file that a writer makes of some JSON rows.
func Write(start func(io.Writer, catalog.Stream) table.Writer, stream catalog.Stream, run table.Run, rows ...string) (_ *bytes.Reader, warnings []string, err error) {
	var file bytes.Buffer
	w := start(&file, stream)
	defer w.Close()
	if len(rows) > 0 {
		err = w.Write([]byte(strings.Join(rows, "\n") + "\n"))
	}
	if err == nil {
		warnings, err = w.Finish(run)
	}
	return bytes.NewReader(file.Bytes()), warnings, err
}
