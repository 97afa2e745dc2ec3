package json

import (
	"bufio"
	"bytes"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/row"
)

// splitter finds where each JSON row ends, without parsing it. This step cannot be shared
// between cores, so it jumps from brace to brace with vector searches.
// On valid JSON it is exact, and anything else fails when its chunk is parsed.
type splitter struct {
	body    *bufio.Reader
	rows    *row.Pipeline
	partial []byte // the start of a row that is longer than the buffered bytes
}

// splitList takes the rows after an opening bracket, and leaves the closing one unread.
func (s *splitter) splitList() error {
	for first := true; ; first = false {
		next, gap, err := s.skipSpace(0)
		switch {
		case err != nil:
			return err
		case next == ']':
			return s.body.UnreadByte()
		case !first && next != ',':
			return s.inRow(brokenJSON())
		case !first:
			if next, gap, err = s.skipSpace(gap); err != nil {
				return err
			}
		}
		if next != '{' {
			return s.inRow(fault.Response.Errorf("%s holds something that is not a row", RowsKey))
		}
		if err := s.splitRow(gap); err != nil {
			return err
		}
	}
}

// splitSingle takes the row after an opening brace, and leaves the closing one unread.
func (s *splitter) splitSingle() error {
	if err := s.splitRow(0); err != nil {
		return err
	}
	return s.body.UnreadByte()
}

// skipSpace returns the next byte that is not white space, and adds the bytes that it skipped to gap.
func (s *splitter) skipSpace(gap int) (next byte, newGap int, err error) {
	for ; gap <= row.MaxRowSize; gap++ {
		next, err = s.body.ReadByte()
		if err != nil || next != ' ' && next != '\n' && next != '\r' && next != '\t' {
			return next, gap, err
		}
	}
	return 0, gap, s.inRow(row.TooLong())
}

// splitRow takes a row whose opening brace was the last byte read.
func (s *splitter) splitRow(gap int) error {
	if err := s.body.UnreadByte(); err != nil {
		return err
	}
	var scan braces
	for s.partial = s.partial[:0]; ; {
		ready, err := buffered(s.body)
		if err != nil {
			return s.unfinished(cutShort())
		}
		n, ended := scan.advance(ready)
		text := ready[:n]
		if !ended || len(s.partial) > 0 {
			s.partial = append(s.partial, text...)
			text = s.partial
		}
		if gap+len(text) > row.MaxRowSize {
			return s.unfinished(row.TooLong())
		}
		if ended {
			s.rows.Add(text, 0, scan.opened-1)
		}
		// The last byte is read, not discarded, so that it can be unread.
		_, _ = s.body.Discard(n - 1)
		if _, err := s.body.ReadByte(); ended || err != nil {
			return err
		}
	}
}

// unfinished returns the error for a row with no end. A stray quote also hides the end, so it looks for one first.
func (s *splitter) unfinished(otherwise *fault.Error) error {
	if _, err := jsontext.NewDecoder(bytes.NewBuffer(s.partial), lenient...).ReadValue(); err != nil {
		if broken := syntaxFault(err); !errors.Is(broken, fault.Cut) {
			return s.inRow(broken)
		}
	}
	return s.inRow(otherwise)
}

func (s *splitter) inRow(err *fault.Error) error { return err.In("row %d", s.rows.Added()+1) }

// braces follows the nesting of one object through any number of pieces.
type braces struct {
	depth, opened int
	quoted        bool // inside a string
	escaped       bool // just after a backslash
}

// advance returns how much of piece belongs to the object, and whether that ends it.
func (b *braces) advance(piece []byte) (n int, ended bool) {
	for n < len(piece) {
		closing := n + indexOrEnd(piece[n:], '}')
		for n <= closing {
			brace := n + indexOrEnd(piece[n:closing], '{')
			b.pass(piece[n:brace])
			if brace == len(piece) {
				return brace, false
			}
			n, b.escaped = brace+1, false
			switch {
			case b.quoted:
			case brace < closing:
				b.depth++
				b.opened++
			case b.depth == 1:
				return n, true
			default:
				b.depth--
			}
		}
	}
	return n, false
}

// pass moves over text with no braces. Only the number of its unescaped quotes matters.
func (b *braces) pass(text []byte) {
	quotes := bytes.Count(text, []byte{'"'})
	for len(text) > 0 {
		if b.escaped {
			if text[0] == '"' {
				quotes--
			}
			text = text[1:]
		}
		i := bytes.IndexByte(text, '\\')
		if b.escaped = i >= 0; !b.escaped {
			break
		}
		text = text[i+1:]
	}
	b.quoted = b.quoted != (quotes%2 == 1)
}

func indexOrEnd(text []byte, c byte) int {
	if i := bytes.IndexByte(text, c); i >= 0 {
		return i
	}
	return len(text)
}
