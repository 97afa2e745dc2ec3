package protocol

import (
	"bytes"
	"encoding/json"
)

const (
	// maxChunkSize makes writes few, yet lets a chunk stay in the processor's cache.
	maxChunkSize = 128 << 10
	// bufferCount lets some streams wrap their rows while another one writes.
	bufferCount = 4
)

// Envelope turns a row into a protocol's record.
type Envelope struct {
	Prefix string
	Suffix string // ends with a newline
	Empty  string // stands in for a row of {}, if set
}

// Quote returns text as a JSON string, for use in an [Envelope].
func Quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}

// Records sends rows, which are JSON objects each ended by a newline, and
// returns how many went out. Lines of other calls may come between them.
func (w *Writer) Records(envelope Envelope, rows []byte) (int, error) {
	sent := 0
	for len(rows) > 0 {
		var buffer []byte
		select {
		case buffer = <-w.buffers:
		case <-w.run.Done():
			return sent, w.checkWritable(records)
		}
		if buffer == nil {
			buffer = make([]byte, 0, w.chunkSize)
		}
		chunk, count, rest := envelope.wrap(buffer, rows)
		if err := w.send(chunk, records); err != nil {
			w.buffers <- nil // an abandoned write may still be reading it
			return sent, err
		}
		w.buffers <- buffer
		sent, rows = sent+count, rest
	}
	return sent, nil
}

// wrap fills an empty buffer with records. Only a first row that is too long
// for it makes the chunk a new allocation.
func (e Envelope) wrap(buffer, rows []byte) (chunk []byte, count int, rest []byte) {
	chunk = buffer
	for len(rows) > 0 {
		row, after, _ := bytes.Cut(rows, []byte{'\n'})
		if e.Empty != "" && string(row) == "{}" {
			row = []byte(e.Empty)
		}
		if count > 0 && len(chunk)+len(e.Prefix)+len(row)+len(e.Suffix) > cap(buffer) {
			break
		}
		chunk = append(append(append(chunk, e.Prefix...), row...), e.Suffix...)
		count, rows = count+1, after
	}
	return chunk, count, rows
}
