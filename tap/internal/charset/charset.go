// Package charset converts text to UTF-8. A byte order mark decides the encoding, and is dropped.
//
// UTF-8 passes unchecked, so that the caller can still notice bytes in a wrong encoding.
package charset

import (
	"bufio"
	"bytes"
	"cmp"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tap-workday-raas/tap/fault"
)

// BOM is the byte order mark in UTF-8.
const BOM = "\uFEFF"

// Replacement is U+FFFD, which takes the place of a character that is not valid.
var Replacement = []byte("\uFFFD")

// ErrNotUTF8 is the failure of a file that is in another encoding than it was taken for.
var ErrNotUTF8 = fault.Response.Errorf("the text is not UTF-8").
	WithFix("set encoding to the file's own, such as windows-1252 or utf-16le, or save the file as UTF-8")

// Named returns the encoding that a setting names, which is UTF-8 if it is empty.
func Named(name string) (encoding.Encoding, error) {
	named, err := htmlindex.Get(cmp.Or(name, "utf-8"))
	if err != nil {
		return nil, fault.Config.Errorf("encoding %q is not known", name).
			WithFix("set encoding to a name such as utf-8, windows-1252, utf-16le or shift_jis")
	}
	return named, nil
}

// ToUTF8 converts text that is UTF-8 unless its byte order mark says otherwise.
func ToUTF8(text []byte) []byte {
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text) // it replaces what it cannot decode
	return text
}

// NewReader converts a file that is in fallback unless its byte order mark says otherwise.
// It adds to replaced each character that is not valid there, and so becomes U+FFFD.
func NewReader(r io.Reader, fallback encoding.Encoding, replaced *int64) io.Reader {
	file := bufio.NewReaderSize(r, 128<<10) // a transformer alone would read 4 KiB at a time
	start, _ := file.Peek(len(BOM))         // the next read returns any error again
	actual, bomSize := encodingOf(start, fallback)
	_, _ = file.Discard(bomSize) // just peeked
	if actual == unicode.UTF8 {
		return file
	}
	genuine, _ := actual.NewEncoder().Bytes(Replacement) // most encodings have none
	return transform.NewReader(file, &replacementCounter{actual.NewDecoder(), genuine, replaced})
}

func encodingOf(start []byte, fallback encoding.Encoding) (_ encoding.Encoding, bomSize int) {
	switch {
	case bytes.HasPrefix(start, []byte(BOM)):
		return unicode.UTF8, len(BOM)
	case bytes.HasPrefix(start, []byte("\xFF\xFE")):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), 2
	case bytes.HasPrefix(start, []byte("\xFE\xFF")):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), 2
	default:
		return fallback, 0
	}
}

// replacementCounter counts the characters that a decoder replaces without an error.
type replacementCounter struct {
	transform.Transformer
	genuine  []byte // U+FFFD in the file's encoding, which is not counted
	replaced *int64
}

func (t *replacementCounter) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = t.Transformer.Transform(dst, src, atEOF)
	n := bytes.Count(dst[:written], Replacement)
	if n > 0 && len(t.genuine) > 0 {
		n = max(0, n-bytes.Count(src[:read], t.genuine))
	}
	*t.replaced += int64(n)
	return written, read, err
}
