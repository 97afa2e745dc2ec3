package main

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/tidwall/gjson"
)

// readSize is what GNU cat reads at once.
const readSize = 128 << 10

// countBytes is cat with its output thrown away.
func countBytes(r io.Reader) (int, error) {
	// Hiding Discard's ReadFrom keeps it from reading in small pieces.
	n, err := io.CopyBuffer(struct{ io.Writer }{io.Discard}, struct{ io.Reader }{r}, make([]byte, readSize))
	return int(n), err
}

// countRecords counts the RECORD messages of either protocol.
func countRecords(r io.Reader) (int, error) { return scanMessages(r, func([]byte) {}) }

// scanMessages counts records by the start of each line, which costs little
// more than cat, and shows every other line to a function.
func scanMessages(r io.Reader, other func(line []byte)) (records int, err error) {
	const head = len(`{"type": "RECORD"`)
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, readSize), 64<<20)
	for lines.Scan() {
		if line := lines.Bytes(); bytes.Contains(line[:min(head, len(line))], []byte(`"RECORD"`)) {
			records++
		} else {
			other(line)
		}
	}
	return records, lines.Err()
}

// countText returns a counter of how often some text occurs.
func countText(text string) func(io.Reader) (int, error) {
	return func(r io.Reader) (int, error) {
		all, err := io.ReadAll(r)
		return bytes.Count(all, []byte(text)), err
	}
}

// countList returns a counter of the elements of a JSON list.
func countList(path string) func(io.Reader) (int, error) {
	return func(r io.Reader) (int, error) {
		all, err := io.ReadAll(r)
		return len(gjson.GetBytes(all, path).Array()), err
	}
}

// someOutput is the counter for a command that need only answer.
func someOutput(r io.Reader) (int, error) {
	n, err := countBytes(r)
	if n == 0 {
		err = errors.Join(err, errors.New("no output"))
	}
	return 0, err
}
