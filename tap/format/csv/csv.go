// Package csv reads a report that was saved as CSV, and gives its cells to a [row.Encoder].
//
// Start from [Options.Read]. Columns are matched by name, an empty cell is null, and errors
// give the line. A number or a date that could be read in two ways needs a setting.
//
// The calling goroutine cuts the file into records (records.go), finds the header (header.go) and
// the end of the table (footer.go). The rows are parsed in chunks, on several cores (parse.go).
package csv

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/charset"
	"tap-workday-raas/tap/row"
)

// Options holds the settings for what a file does not show by itself.
type Options struct {
	Delimiter        string // one character, or "tab"; by default a comma, semicolon, tab or bar, as the file shows
	Encoding         string // such as "windows-1252"; by default UTF-8, and a byte order mark overrules it
	SkipRows         *int   // lines above the header; by default the header is looked for
	SkipLastRows     *int   // lines below the table; unless it is 0, a total or a notice there is an error
	DateFormat       string // such as "DD/MM/YYYY"
	DecimalSeparator string // "." or ","

	Zone     *time.Location // of times with no offset
	Known    []string       // more names of columns, in any spelling, by which the header is found
	Possible []string       // the same, for columns that the file need not have
	Shared   []string       // the settings that other reports have too, which a JSON file need not obey
	Hidden   []string       // the columns that are excluded or hashed
}

// Check reports every setting that is wrong.
func (o Options) Check() error {
	_, delimiterErr := o.delimiters()
	_, encodingErr := charset.Named(o.Encoding)
	_, separatorErr := newNormalizer(Options{DecimalSeparator: o.DecimalSeparator})
	_, formatErr := newNormalizer(Options{DateFormat: o.DateFormat})
	return errors.Join(delimiterErr, encodingErr, separatorErr, formatErr)
}

// Read is the [row.Format] of a CSV file with a header.
func (o Options) Read(ctx context.Context, e *row.Encoder, r io.Reader, emit func(row.Batch) error) (row.Stats, error) {
	p := e.NewPipeline(ctx, r, emit)
	names := make([]string, len(e.Columns()))
	for i, column := range e.Columns() {
		names[i] = column.Name
	}
	t, err := openTable(p, o, names)
	if err != nil {
		return p.Finish(err)
	}
	p.Parse, p.Header, p.Zone = t.parseChunk, t.listed, o.Zone
	stats, err := p.Finish(t.feed(p, newDateWatch(t, e.Columns()), o.SkipLastRows))
	stats.Replaced += t.replaced
	return stats, err
}

// Header reads only the start of a file, and returns the names in its header.
func (o Options) Header(ctx context.Context, r io.Reader, columns []string) ([]string, error) {
	p := row.NewEncoder(row.Layout{}).NewPipeline(ctx, r, nil) // for its cancellation and its order of errors
	t, err := openTable(p, o, slices.Sorted(slices.Values(columns)))
	if _, err = p.Finish(err); err != nil {
		return nil, err
	}
	return t.listed, nil
}

// table is a CSV file whose header has been read.
type table struct {
	header
	records    *recordReader
	normalizer normalizer
	orders     []sharedOrder // of each column's dates
	replaced   int64         // characters that are not valid in the file's encoding
}

func openTable(r io.Reader, options Options, columns []string) (*table, error) {
	err := options.Check()
	if err != nil {
		return nil, err
	}
	t := new(table)
	delimiters, _ := options.delimiters() // checked above, like the next two
	fallback, _ := charset.Named(options.Encoding)
	t.normalizer, _ = newNormalizer(options)
	t.records = newRecordReader(charset.NewReader(r, fallback, &t.replaced), delimiters)
	if t.header, err = readHeader(t.records, delimiters, options.SkipRows, newKnown(columns, options)); err != nil {
		return nil, err
	}
	t.records.delimiters, t.records.spaced = t.delimiter, t.spaced
	t.orders = make([]sharedOrder, len(t.names))
	// Spreadsheets write semicolons where the comma is the decimal separator.
	t.normalizer.pointMayGroup = t.delimiter == ";"
	return t, nil
}

func (o Options) delimiters() ([]rune, error) {
	switch delimiter := []rune(o.Delimiter); {
	case len(delimiter) == 0:
		return []rune(",;\t|"), nil
	case strings.EqualFold(o.Delimiter, "tab"), o.Delimiter == `\t`:
		return []rune{'\t'}, nil
	case len(delimiter) == 1 && !strings.ContainsAny(o.Delimiter, "\"\r\n\x00\uFFFD"):
		return delimiter, nil
	default:
		return nil, fault.Config.Errorf("delimiter %q cannot separate cells", o.Delimiter).
			WithFix(`set delimiter to one character, such as ";", or to "tab"`)
	}
}

// feed hands every row of the table to the pipeline.
func (t *table) feed(p *row.Pipeline, dates *dateWatch, skipLast *int) error {
	p.Add(nil, t.line+int64(bytes.Count(t.text, newline)), 0) // the header's new columns are found even if no row follows
	end := newFooter(t.header, skipLast, func(r record) { dates.pass(r, p) })
	for gap := 0; ; {
		record, err := t.next()
		if err != nil {
			err = end.finish(err)
			dates.release(p)
			return err
		}
		blank := t.isBlank(record.text)
		if gap += len(record.text); !blank {
			gap = 0
		}
		if gap > row.MaxRowSize {
			return tooManyBlanks()
		}
		if err := end.add(record, blank); err != nil {
			return err
		}
	}
}

// next returns the next record, starting with those that were read to find the header.
func (t *table) next() (r record, err error) {
	if len(t.below) > 0 {
		r, t.below = t.below[0], t.below[1:]
	} else if r, err = t.records.next(true); err != nil {
		return r, err
	}
	if t.repeats(r) {
		return r, fault.Response.Errorf("the header comes again, as if two files were joined").
			WithFix("have each delivery written to a file of its own").In("line %d", r.line)
	}
	return r, nil
}
