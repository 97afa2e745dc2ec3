// Package jsonfile reads JSON files as people save them: with a byte order
// mark, with CRLF, or as the UTF-16 that PowerShell's > writes.
//
// Start from [Read]. A failure gives the file, line and column and quotes
// nothing, since the file may hold a password.
package jsonfile

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/go-json-experiment/json/jsontext"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/charset"
)

// MaxDepth is how deeply lists and objects may nest.
const MaxDepth = 256

// Read returns the one JSON value in a file or a pipe as UTF-8, or nil if the
// file is blank. Its failures have the given code.
func Read(path string, limit int64, code *fault.Code, options ...jsontext.Options) ([]byte, error) {
	saved, err := Saved(path, limit, code)
	if err != nil {
		return nil, err
	}
	doc, err := Clean(saved, code, options...)
	if err != nil {
		return nil, fault.From(err).In("%s", path)
	}
	return doc, nil
}

// Saved returns a file's bytes as they are.
func Saved(path string, limit int64, code *fault.Code) ([]byte, error) {
	saved, err := ReadAtMost(path, limit+1)
	if err != nil {
		return nil, code.Errorf("cannot read %s: %v", shown(path), err).WithFix("give the path of a JSON file that this user may read")
	}
	if int64(len(saved)) > limit {
		return nil, code.Errorf("%s is larger than the limit of %s", path, humanize.IBytes(uint64(limit))).WithFix("check that this is the right file")
	}
	return saved, nil
}

// ReadAtMost returns the start of a file. Its error leaves the path out.
func ReadAtMost(path string, size int64) (saved []byte, err error) {
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		saved, err = io.ReadAll(io.LimitReader(file, size))
	}
	return saved, fault.WithoutPath(err)
}

// shown hides a document, secrets and all, that was given in place of its path.
func shown(path string) string {
	if strings.ContainsAny(path, "\"\n") || strings.HasPrefix(path, "{") {
		return "JSON given in place of a file's path"
	}
	return path
}

// Clean does for bytes what Read does for a file.
func Clean(saved []byte, code *fault.Code, options ...jsontext.Options) ([]byte, error) {
	return validated(charset.ToUTF8(saved), code, options)
}

// CleanLast is Clean for the last of several JSON values, such as one on each line.
func CleanLast(saved []byte, code *fault.Code) ([]byte, error) {
	return validated(lastValue(charset.ToUTF8(saved)), code, nil)
}

// lastValue drops each JSON value that more text follows. Their line ends stay,
// so that an error in the rest gives the right line.
func lastValue(text []byte) []byte {
	decoder, start := jsontext.NewDecoder(bytes.NewBuffer(text)), int64(0)
	end := int64(len(bytes.TrimRight(text, " \t\r\n")))
	for decoder.SkipValue() == nil && decoder.InputOffset() < end {
		start = decoder.InputOffset()
	}
	newline := []byte("\n")
	return append(bytes.Repeat(newline, bytes.Count(text[:start], newline)), text[start:]...)
}

func validated(doc []byte, code *fault.Code, options []jsontext.Options) ([]byte, error) {
	if len(bytes.TrimSpace(doc)) == 0 {
		return nil, nil
	}
	flaw := findFlaw(doc, options)
	if flaw == nil {
		return doc, nil
	}
	before := doc[:flaw.offset]
	line := bytes.Count(before, []byte("\n")) + 1
	column := utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
	return nil, code.Errorf("line %d, column %d: %s", line, column, flaw.cause).WithFix("%s", flaw.fix)
}

type flaw struct {
	offset     int64
	cause, fix string
}

func findFlaw(doc []byte, options []jsontext.Options) *flaw {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(doc), options...)
	for {
		if _, err := decoder.ReadToken(); err != nil {
			return explain(doc, err)
		}
		switch depth := decoder.StackDepth(); {
		case depth > MaxDepth:
			return &flaw{decoder.InputOffset() - 1, "lists and objects nest too deeply", "check that this is the right file"}
		case depth == 0:
			if rest := bytes.TrimLeft(doc[decoder.InputOffset():], " \t\r\n"); len(rest) > 0 {
				return &flaw{int64(len(doc) - len(rest)), "more text follows the end of the JSON", "keep one JSON value, and remove what follows it"}
			}
			return nil
		}
	}
}

// explain stands in for the decoder's own message, which quotes the input.
func explain(doc []byte, err error) *flaw {
	offset := int64(len(doc))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset = syntax.ByteOffset
	}
	next, size := utf8.DecodeRune(doc[offset:])
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return &flaw{int64(len(doc)), "the JSON ends early", "close each quote, bracket and brace, or restore the whole file"}
	case errors.Is(err, jsontext.ErrDuplicateName):
		return &flaw{offset, "this name is already in the same object", "keep one of the two"}
	case next == 0 || next == utf8.RuneError && size == 1:
		return &flaw{offset, "the text is not UTF-8", "save the file as UTF-8"}
	case next == '\\':
		return &flaw{offset, "a backslash starts no valid JSON escape", `write each backslash as \\`}
	default:
		return &flaw{offset, "this is not valid JSON", "look there for a missing or extra comma, a comment, or text that is not in straight double quotes"}
	}
}
