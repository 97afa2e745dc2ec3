// Package format reads a saved report as JSON or as CSV, whichever its first bytes show.
package format

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/format/csv"
	"tap-workday-raas/tap/format/json"
	"tap-workday-raas/tap/internal/charset"
	"tap-workday-raas/tap/row"
)

const (
	sniffSize = 512
	// sampleSize is how much of a JSON file is searched for column names.
	sampleSize = 4 << 20
)

// Detect returns a format that chooses its parser by the content of each file.
func Detect(options csv.Options) row.Format {
	return func(ctx context.Context, e *row.Encoder, r io.Reader, emit func(row.Batch) error) (row.Stats, error) {
		switch r, asJSON, err := sniff(r, options); {
		case err != nil:
			return row.Stats{}, err
		case asJSON != nil:
			return asJSON(ctx, e, r, emit)
		default:
			return options.Read(ctx, e, r, emit)
		}
	}
}

// ColumnNames reads only the start of a file, and returns the names in a CSV header, in its order,
// or the top-level keys of the first JSON rows, sorted. A heading takes the spelling that it has in columns.
func ColumnNames(ctx context.Context, r io.Reader, options csv.Options, columns []string) (names []string, isJSON bool, err error) {
	r, asJSON, err := sniff(r, options)
	switch {
	case err != nil:
	case asJSON != nil:
		names, err = firstKeys(ctx, r, asJSON)
	default:
		names, err = options.Header(ctx, r, columns)
	}
	return names, asJSON != nil, err
}

func firstKeys(ctx context.Context, r io.Reader, read row.Format) ([]string, error) {
	sample := &io.LimitedReader{R: r, N: sampleSize}
	stats, err := read(ctx, row.NewEncoder(row.Layout{}), sample, func(row.Batch) error { return nil })
	if err != nil && (sample.N > 0 || !errors.Is(err, fault.Cut)) {
		return nil, err
	}
	names := make([]string, len(stats.Found))
	for i, path := range stats.Found {
		names[i] = path[0]
	}
	return names, nil
}

// sniff returns a reader of the whole file, and its format if that is JSON.
func sniff(r io.Reader, options csv.Options) (whole io.Reader, asJSON row.Format, err error) {
	file := bufio.NewReaderSize(r, sniffSize)
	start, err := file.Peek(sniffSize)
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a broken connection
		return nil, nil, err
	}
	// Without its zero bytes, UTF-16 that has no byte order mark shows its brace too.
	text := bytes.ReplaceAll(charset.ToUTF8(start), []byte{0}, nil)
	switch {
	// A bare list is not a report either, but the JSON reader has the better error for it.
	case bytes.HasPrefix(bytes.TrimLeft(text, " \t\r\n["), []byte("{")):
		asJSON, err = jsonFormat(options)
		return file, asJSON, err
	case bytes.Contains(text, []byte(`"`+json.RowsKey+`":`)): // CSV would double the quotes
		return nil, nil, fault.Response.Errorf("the file is JSON with other text above it").
			WithFix("deliver the JSON as Workday writes it, with nothing before the first {")
	default:
		return file, nil, nil
	}
}

// jsonFormat refuses the settings that JSON cannot obey.
func jsonFormat(o csv.Options) (row.Format, error) {
	var unused []string
	for name, set := range map[string]bool{
		"delimiter": o.Delimiter != "", "date_format": o.DateFormat != "", "decimal_separator": o.DecimalSeparator == ",",
		"skip_rows": o.SkipRows != nil && *o.SkipRows > 0, "skip_last_rows": o.SkipLastRows != nil && *o.SkipLastRows > 0,
	} {
		if set && !slices.Contains(o.Shared, name) {
			unused = append(unused, name)
		}
	}
	if slices.Sort(unused); len(unused) > 0 {
		return nil, fault.Config.Errorf("the file is JSON, but only CSV can obey %s", strings.Join(unused, " and ")).
			WithFix("take that out of files, or deliver the report as CSV")
	}
	encoding, err := charset.Named(o.Encoding)
	return json.File{Encoding: encoding, Zone: o.Zone}.Read, err
}
