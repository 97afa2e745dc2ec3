package csv

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/row"
)

const blanks = " \t\r\n"

// record is the text of one CSV row, with its line break.
type record struct {
	text []byte
	line int64 // where it starts
}

// recordReader finds where each CSV row ends: at a line break outside quotes.
type recordReader struct {
	// A quote opens a cell only after one of these. Until the header is found, they are all that the file may have.
	delimiters string
	spaced     bool // or after that and spaces

	text    *bufio.Reader
	lineEnd byte
	lines   int64
	partial []byte // the record so far, if it takes more than one read
	err     error  // returned by every later call, so that reading ahead for the header loses no error
}

func newRecordReader(text io.Reader, delimiters []rune) *recordReader {
	r := &recordReader{delimiters: string(delimiters), spaced: true, text: bufio.NewReaderSize(text, row.ReadSize), lineEnd: '\n'}
	// Excel for Mac can end lines with a carriage return alone.
	start, _ := r.text.Peek(row.ReadSize) // the next read returns any error again
	if i := bytes.IndexAny(start, "\r\n"); i >= 0 {
		if rest := bytes.TrimLeft(start[i:], "\r"); len(rest) > 0 && rest[0] != '\n' {
			r.lineEnd = '\r'
		}
	}
	return r
}

// next returns a record that is valid until the next call. If quoting is false, that is one line.
func (r *recordReader) next(quoting bool) (record, error) {
	first, open, scanned := r.lines+1, false, 0
	for r.partial = r.partial[:0]; r.err == nil; {
		text, err := r.text.ReadSlice(r.lineEnd)
		switch {
		case err == nil:
			r.lines++
			text[len(text)-1] = '\n'
		case !errors.Is(err, bufio.ErrBufferFull):
			r.err = err
		}
		whole := err == nil || errors.Is(err, io.EOF)
		copied := !whole || len(r.partial) > 0
		if copied {
			r.partial = append(r.partial, text...)
			text = r.partial
		}
		if whole && quoting {
			open, scanned = r.endsInQuotes(text, scanned, open), len(text)
		}
		if open && !copied {
			r.partial = append(r.partial, text...)
		}
		ended := whole && !open
		switch {
		case open && (errors.Is(err, io.EOF) || len(text) > row.MaxRowSize && r.lines >= first):
			r.err = strayQuote().In("line %d", first)
		case len(text) > row.MaxRowSize:
			r.err = row.TooLong().In("line %d", first)
		case ended && bytes.HasSuffix(text, []byte("\r\r\n")): // CRLF that went through a Windows text transfer
			return record{append(bytes.TrimRight(text, "\r\n"), '\n'), first}, nil
		case ended && len(text) > 0:
			return record{text, first}, nil
		}
	}
	return record{}, r.err
}

// endsInQuotes follows the quotes of a record from an offset, at which a quoted cell may be open.
func (r *recordReader) endsInQuotes(text []byte, at int, open bool) bool {
	for {
		next := bytes.IndexByte(text[at:], '"')
		if next < 0 {
			return open
		}
		before := text[:at+next]
		switch at += next + 1; {
		case open && at < len(text) && text[at] == '"':
			at++
		case open:
			open = false
		default:
			if r.spaced {
				before = bytes.TrimRight(before, " ")
			}
			last, size := utf8.DecodeLastRune(before)
			open = size == 0 || strings.ContainsRune(r.delimiters, last)
		}
	}
}

func strayQuote() *fault.Error {
	return fault.Response.Errorf("a quote is out of place, or is never closed").
		WithFix("put quotes around the whole cell and double each quote inside it; if the file is right, set delimiter, or skip_rows or skip_last_rows for a line outside the table")
}

func tooManyBlanks() *fault.Error {
	return fault.Limit.Errorf("the file has more than %d MiB of blank rows in one place", row.MaxRowSize>>20)
}
