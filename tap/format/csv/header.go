package csv

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/charset"
	"tap-workday-raas/tap/row"
)

// The header and the delimiter are found in a sample of at most so many records or bytes.
const sampleRecords, sampleSize = 60, 1 << 20

// header is the header of a CSV file, and what was read to find it.
type header struct {
	dialect
	record
	names    []string
	unlisted []bool   // the column has no heading, and nothing shows that it is in use
	listed   []string // the other names
	below    []record
}

func readHeader(r *recordReader, delimiters []rune, skip *int, known known) (header, error) {
	for skip != nil && r.lines < int64(*skip) && r.err == nil {
		_, _ = r.next(false) // r returns any error again
	}
	sample, err := readSample(r)
	if err != nil {
		return header{}, err
	}
	if declared, ok := declaredDelimiter(sample[0].text); ok && len(sample) > 1 {
		if sample = sample[1:]; len(delimiters) > 1 {
			delimiters = declared
		}
	}
	if err := checkIsText(sample[0].text); err != nil {
		return header{}, err
	}
	delimiters = append(delimiters[:1], slices.DeleteFunc(delimiters[1:], func(delimiter rune) bool {
		return !slices.ContainsFunc(sample, func(r record) bool { return bytes.ContainsRune(r.text, delimiter) })
	})...)
	found, err := findHeader(sample, delimiters, skip != nil, known)
	if !utf8.Valid(found.text) {
		err = charset.ErrNotUTF8
	}
	if err != nil {
		return header{}, err
	}
	h := header{dialect: found.dialect, record: found.record, below: slices.DeleteFunc(sample, func(r record) bool { return r.line <= found.line })}
	h.spaced = isSpaced(h.record, h.below, h.delimiter)
	var failure *fault.Error
	if h.names, failure = known.nameColumns(found.cells); failure != nil {
		return header{}, failure
	}
	for i, name := range h.names {
		used := found.cells[i] != "" || known.has(name) ||
			slices.ContainsFunc(found.below, func(l line) bool { return i < len(l.cells) && l.cells[i] != "" })
		if h.unlisted = append(h.unlisted, !used); used {
			h.listed = append(h.listed, name)
		}
	}
	return h, nil
}

// isSpaced reports whether the header and the first row put a space after their delimiters.
func isSpaced(header record, below []record, delimiter string) bool {
	spaced := []byte(delimiter + " ")
	return !strings.ContainsFunc(delimiter, unicode.IsSpace) && len(below) > 0 && bytes.Contains(below[0].text, spaced) &&
		bytes.Contains(header.text, spaced) && bytes.Count(header.text, spaced) == bytes.Count(header.text, spaced[:len(spaced)-1])
}

// readSample copies the first records, from the first that is not blank.
func readSample(r *recordReader) ([]record, error) {
	var sample []record
	for size, skipped := 0, 0; len(sample) < sampleRecords && size < sampleSize; {
		next, err := r.next(true)
		switch {
		case err != nil && len(sample) > 0:
			return sample, nil // r returns the error again after these records
		case errors.Is(err, io.EOF):
			return nil, fault.Response.Errorf("the file has no header").
				WithFix("deliver the report as CSV with its header row, or as JSON; if skip_rows is set, lower it")
		case err != nil:
			return nil, err
		case len(sample) > 0 || len(bytes.Trim(next.text, blanks+`,;|"`)) > 0:
			sample = append(sample, record{bytes.Clone(next.text), next.line})
			size += len(next.text)
		default:
			if skipped += len(next.text); skipped > row.MaxRowSize {
				return nil, tooManyBlanks()
			}
		}
	}
	return sample, nil
}

// declaredDelimiter reads Excel's first line "sep=;".
func declaredDelimiter(line []byte) ([]rune, bool) {
	declared, ok := strings.CutPrefix(strings.ToLower(strings.Trim(string(line), "\"\r\n")), "sep=")
	delimiter, err := Options{Delimiter: declared}.delimiters()
	return delimiter, ok && err == nil
}

func checkIsText(start []byte) error {
	for _, mark := range []string{"PK\x03\x04", "\xD0\xCF\x11\xE0", "<"} {
		if bytes.HasPrefix(start, []byte(mark)) {
			return fault.Response.Errorf("the file is a workbook, a zip archive, XML or a web page").WithFix("deliver the report as CSV or JSON")
		}
	}
	if !utf8.Valid(start) || bytes.IndexByte(start, 0) >= 0 {
		return charset.ErrNotUTF8
	}
	return nil
}

// repeats reports whether a row is the header again. With one column it may be a value.
func (h *header) repeats(r record) bool {
	return len(h.names) > 1 && bytes.Equal(bytes.TrimPrefix(r.text, []byte(charset.BOM)), h.text)
}
