// Package json reads a report in Workday's JSON format, and gives its cells to a [row.Encoder].
//
// Start from [Read]. The calling goroutine checks what surrounds the rows (json.go) and finds
// where each row ends (split.go). The rows are parsed in chunks, on several cores (parse.go).
package json

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/charset"
	"tap-workday-raas/tap/row"
)

// RowsKey is the member of a report that holds its rows.
const RowsKey = "Report_Entry"

// MaxDepth is how deep jsontext lets values nest.
const MaxDepth = 10_000

// lenient leaves bad UTF-8 to be repaired, and repeated keys to a cheaper check.
var lenient = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

// buffers are reused, since most windows and increments are far smaller than one.
var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, row.ReadSize) }}

// Read is the [row.Format] of a response.
func Read(ctx context.Context, e *row.Encoder, r io.Reader, emit func(row.Batch) error) (row.Stats, error) {
	return read(e.NewPipeline(ctx, r, emit), parseChunk)
}

// File is how a saved report is written. A byte order mark overrules its encoding.
type File struct {
	Encoding encoding.Encoding
	Zone     *time.Location // of times with no offset
}

// Read is the [row.Format] of a saved report. Its errors have another fix, since a file cannot be requested again.
func (f File) Read(ctx context.Context, e *row.Encoder, r io.Reader, emit func(row.Batch) error) (row.Stats, error) {
	var replaced int64
	p := e.NewPipeline(ctx, charset.NewReader(r, f.Encoding, &replaced), emit)
	p.Zone = f.Zone
	stats, err := read(p, func(b *row.Builder, chunk row.Chunk) error {
		if !utf8.Valid(chunk.Text) {
			return charset.ErrNotUTF8
		}
		return parseChunk(b, chunk)
	})
	stats.Replaced += replaced
	if errors.Is(err, fault.Response) && !errors.Is(err, p.ReadErr()) && !errors.Is(err, charset.ErrNotUTF8) {
		err = fault.From(err).WithFix("have Workday deliver the report again, as JSON that nothing changes on its way, and remove this file")
	}
	return stats, err
}

func read(p *row.Pipeline, parse func(*row.Builder, row.Chunk) error) (row.Stats, error) {
	p.Parse = parse
	buffer := buffers.Get().(*bufio.Reader)
	defer buffers.Put(buffer)
	defer buffer.Reset(nil)
	buffer.Reset(p)
	body := &envelope{body: buffer, rows: p}
	return p.Finish(body.read())
}

// envelope reads what surrounds the rows.
type envelope struct {
	body   *bufio.Reader
	rows   *row.Pipeline
	tokens *jsontext.Decoder
	size   int
}

// Read feeds v.tokens, and stops after each opening bracket or brace. This lets the splitter
// take the rows that follow one from v.body, after which v.tokens sees an empty list or object.
func (v *envelope) Read(buffer []byte) (int, error) {
	if v.size > row.MaxRowSize {
		return 0, fault.Limit.Errorf("the JSON has more than %d MiB outside its rows", row.MaxRowSize>>20)
	}
	ready, err := buffered(v.body)
	if err != nil {
		return 0, err
	}
	ready = ready[:min(len(ready), len(buffer))]
	if i := bytes.IndexAny(ready, "[{"); i >= 0 {
		ready = ready[:i+1]
	}
	v.size += len(ready)
	return v.body.Read(buffer[:len(ready)])
}

// buffered returns the bytes in the buffer, and reads only if there are none.
func buffered(body *bufio.Reader) ([]byte, error) {
	if _, err := body.Peek(1); err != nil {
		return nil, err
	}
	return body.Peek(body.Buffered())
}

func (v *envelope) read() error {
	if start, _ := v.body.Peek(len(charset.BOM)); string(start) == charset.BOM {
		_, _ = v.body.Discard(len(charset.BOM)) // just peeked
	} else if len(start) > 0 && bytes.HasPrefix([]byte(charset.BOM), start) {
		return cutShort()
	}
	v.tokens = jsontext.NewDecoder(v, lenient...)
	switch first, err := v.tokens.ReadToken(); {
	case errors.Is(err, io.EOF):
		return fault.Response.Errorf("the answer is empty")
	case errors.Is(err, fault.Limit):
		return syntaxFault(err)
	case err == nil && first.Kind() == '[':
		return fault.Response.Errorf("the JSON is a bare list, not a report with its rows in %s", RowsKey)
	case err != nil || first.Kind() != '{':
		return fault.Response.Errorf("the answer is not a report in JSON; it may be a web page, XML or CSV")
	}
	if err := v.readMembers(); err != nil {
		return syntaxFault(err)
	}
	// Reading on to the end also makes gzip and PGP check their sums.
	switch _, err := v.tokens.ReadToken(); {
	case errors.Is(err, io.EOF):
		return nil
	case errors.Is(err, fault.Limit):
		return syntaxFault(err)
	default:
		return fault.Response.Errorf("the JSON goes on after the end of the report")
	}
}

func (v *envelope) readMembers() error {
	var hasRows, hasOthers bool
	for {
		name, err := v.tokens.ReadToken()
		if err != nil {
			return err
		}
		if name.Kind() == '}' {
			break
		}
		switch name.String() {
		case "error", "errors":
			return fault.Response.Errorf("the JSON holds an error in place of a whole report")
		case RowsKey:
			if hasRows {
				return fault.Response.Errorf("the JSON has %s twice", RowsKey)
			}
			hasRows, err = true, v.readRows()
		default:
			hasOthers, err = true, v.tokens.SkipValue()
		}
		if err != nil {
			return err
		}
	}
	if hasOthers && !hasRows {
		return fault.Response.Errorf("the JSON has no %s", RowsKey)
	}
	return nil
}

func (v *envelope) readRows() error {
	open, err := v.tokens.ReadToken()
	if err != nil {
		return err
	}
	rows := splitter{body: v.body, rows: v.rows}
	switch open.Kind() {
	case '[':
		err = rows.splitList()
	case '{':
		err = rows.splitSingle()
	default:
		err = fault.Response.Errorf("%s is not a list of rows", RowsKey)
	}
	if err == nil {
		_, err = v.tokens.ReadToken()
	}
	return err
}

// syntaxFault replaces a parser's error, whose message quotes the input.
func syntaxFault(err error) *fault.Error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known
	}
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return cutShort()
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fault.Response.Errorf("an object has one key twice")
	case ok && syntax.Err.Error() == "exceeded max depth": // jsontext does not export this one
		return fault.Limit.Errorf("values are nested more than %d deep", MaxDepth)
	default:
		return brokenJSON()
	}
}

func cutShort() *fault.Error { return fault.Cut.Errorf("the JSON ends before the report does") }

func brokenJSON() *fault.Error {
	return fault.Response.Errorf("the JSON is broken").
		WithFix("run the report again; if it repeats, look for a proxy or a script that changes the report on its way")
}
