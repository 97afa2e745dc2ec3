package acceptance

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// message is a line of either protocol.
type message struct {
	kind, stream string
	line         gjson.Result
	record       gjson.Result
}

func (m message) deletes() bool {
	return m.record.Get("_sdc_deleted_at").Str != "" || m.record.Get("_ab_cdc_deleted_at").Str != ""
}

func parse(t *testing.T, stdout string) []message {
	t.Helper()
	var messages []message
	for line := range strings.Lines(stdout) {
		if !strings.HasSuffix(line, "\n") || !json.Valid([]byte(line)) {
			t.Fatalf("not a whole line of JSON: %q", line)
		}
		m := message{line: gjson.Parse(line)}
		m.kind, m.stream, m.record = m.line.Get("type").Str, m.line.Get("stream").Str, m.line.Get("record")
		if m.kind == "RECORD" && m.stream == "" {
			m.stream, m.record = m.record.Get("stream").Str, m.record.Get("data")
		}
		if m.kind == "STATE" {
			m.stream = m.line.Get("state.stream.stream_descriptor.name").Str // Singer's is of every stream
		}
		if m.kind == "BATCH" {
			messages = append(messages, batchedRecords(t, m)...)
		} else {
			messages = append(messages, m)
		}
	}
	return messages
}

// warehouse is a target that merges by key, deletes on activation or on a delete record, and keeps the last state.
type warehouse struct {
	tables     map[string]map[string]stored
	state      map[string]json.RawMessage
	keys       map[string][]string
	overwrites map[string]bool // Airbyte's full refreshes
	appended   int

	ignoresActivation bool // as PipelineWise targets do
	// It drops a record with a lower cursor than the row's, as Airbyte does, or a version below the active one, as some Singer targets do.
	dropsStale bool
	active     map[string]int64
}

type stored struct {
	record  gjson.Result
	version int64
}

func newWarehouse() *warehouse {
	return &warehouse{
		tables: map[string]map[string]stored{}, state: map[string]json.RawMessage{},
		keys: map[string][]string{}, overwrites: map[string]bool{}, active: map[string]int64{},
	}
}

// load takes a run's messages. To kill a run at a line, pass only those before it.
func (w *warehouse) load(messages []message, exitedZero bool) {
	for stream, overwrites := range w.overwrites {
		if overwrites && exitedZero {
			delete(w.tables, stream)
		}
	}
	for _, m := range messages {
		switch m.kind {
		case "SCHEMA":
			w.keys[m.stream] = nil
			for _, column := range m.line.Get("key_properties").Array() {
				w.keys[m.stream] = append(w.keys[m.stream], column.Str)
			}
		case "RECORD":
			if exitedZero || !w.overwrites[m.stream] {
				w.merge(m)
			}
		case "ACTIVATE_VERSION":
			w.active[m.stream] = max(w.active[m.stream], m.line.Get("version").Int())
			for key, row := range w.tables[m.stream] {
				if row.version < m.line.Get("version").Int() && !w.ignoresActivation {
					delete(w.tables[m.stream], key)
				}
			}
		case "STATE":
			w.keep(m)
		}
	}
}

func (w *warehouse) merge(m message) {
	w.appended++
	key := fmt.Sprint(w.appended)
	if columns := w.keys[m.stream]; len(columns) > 0 {
		key = ""
		for _, column := range columns {
			key += m.record.Get(gjson.Escape(column)).Raw
		}
	}
	if w.tables[m.stream] == nil {
		w.tables[m.stream] = map[string]stored{}
	}
	version := m.line.Get("version").Int()
	if w.dropsStale && (version > 0 && version < w.active[m.stream] || m.record.Get("_extracted_at").Str < w.tables[m.stream][key].record.Get("_extracted_at").Str) {
		return
	}
	w.tables[m.stream][key] = stored{m.record, version}
	if m.deletes() {
		delete(w.tables[m.stream], key)
	}
}

func (w *warehouse) keep(m message) {
	if m.stream != "" {
		w.state[m.stream] = json.RawMessage(m.line.Get("state.stream.stream_state").Raw)
		return
	}
	clear(w.state)
	for stream, entry := range m.line.Get("value.bookmarks").Map() {
		w.state[stream] = json.RawMessage(entry.Raw)
	}
}

// table lists some columns of every row as sorted text, such as "E1|Ada".
func (w *warehouse) table(stream string, columns ...string) []string {
	var rows []string
	for _, row := range w.tables[stream] {
		var cells []string
		for _, column := range columns {
			cells = append(cells, row.record.Get(column).String())
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	slices.Sort(rows)
	return rows
}

func (w *warehouse) bookmark(stream string) string {
	return gjson.GetBytes(w.state[stream], "bookmark").Str
}
