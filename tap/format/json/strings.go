package json

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"tap-workday-raas/tap/internal/charset"
	"tap-workday-raas/tap/row"
	"tap-workday-raas/tap/row/value"
)

// verbatim reports whether the JSON string that was just read has no escape and nothing to repair.
// One search for a backslash serves all the strings before it.
func (p *parser) verbatim(quoted []byte) bool {
	end := int(p.tokens.InputOffset())
	if start := end - len(quoted); p.backslash < start {
		p.backslash = start + indexOrEnd(p.text[start:], '\\')
	}
	return p.validUTF && end <= p.backslash
}

// requote returns a JSON string as value.AppendString would write it. In valid UTF-8, only
// the escapes \uXXXX and \/ can differ, so the text between them is copied.
func (p *parser) requote(o *row.Object, quoted []byte) []byte {
	if !p.validUTF {
		text := p.unquote(o, quoted)
		return o.Keep(value.AppendString(o.Scratch, text))
	}
	out, copied := o.Scratch, 0
	for at := indexOrEnd(quoted, '\\'); at < len(quoted); at += indexOrEnd(quoted[at:], '\\') {
		n := optionalEscapes(quoted[at:])
		if n == 0 {
			at += len(`\n`)
			continue
		}
		out = p.appendRequoted(append(out, quoted[copied:at]...), quoted[at:at+n])
		at += n
		copied = at
	}
	return o.Keep(append(out, quoted[copied:]...))
}

// optionalEscapes measures the run of \uXXXX and \/ at the start of the rest of a JSON string.
// A whole run keeps the halves of a surrogate pair together.
func optionalEscapes(rest []byte) (n int) {
	for rest[n] == '\\' {
		switch rest[n+1] {
		case 'u':
			n += len(`\u0000`)
		case '/':
			n += len(`\/`)
		default:
			return n
		}
	}
	return n
}

func (p *parser) appendRequoted(dst, escapes []byte) []byte {
	p.quoted = append(append(append(p.quoted[:0], '"'), escapes...), '"')
	p.unquoted, _ = jsontext.AppendUnquote(p.unquoted[:0], p.quoted) // parsed, and valid
	p.quoted = value.AppendString(p.quoted[:0], p.builder.ReplaceNUL(p.unquoted))
	return append(dst, p.quoted[1:len(p.quoted)-1]...)
}

// unquote returns the text of a JSON string, repaired.
func (p *parser) unquote(o *row.Object, quoted []byte) []byte {
	// The string has been parsed, so an error means only that something was replaced.
	grown, err := jsontext.AppendUnquote(o.Scratch, quoted)
	text := o.Keep(grown)
	if err != nil {
		p.builder.Replaced += int64(bytes.Count(text, charset.Replacement) - replacementsSent(quoted))
	}
	return p.builder.ReplaceNUL(text)
}

// replacementsSent counts the U+FFFD that a JSON string had before it was repaired.
func replacementsSent(quoted []byte) int {
	n := bytes.Count(quoted, charset.Replacement)
	for at := indexOrEnd(quoted, '\\'); at < len(quoted); at += 2 + indexOrEnd(quoted[at+2:], '\\') {
		if quoted[at+1] == 'u' && strings.EqualFold(string(quoted[at+2:at+6]), "fffd") {
			n++
		}
	}
	return n
}

// compact returns the JSON text of an object or a list, without its white space.
func (p *parser) compact(o *row.Object, raw []byte) ([]byte, error) {
	grown, err := jsontext.AppendFormat(o.Scratch, raw, jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true))
	if err != nil {
		return nil, err
	}
	text := o.Keep(grown)
	if !utf8.Valid(text) {
		sent := bytes.Count(text, charset.Replacement)
		text = []byte(string(bytes.Runes(text)))
		p.builder.Replaced += int64(bytes.Count(text, charset.Replacement) - sent)
	}
	return text, nil
}
