package airbyte

import (
	"encoding/json"
	"strings"

	"tap-workday-raas/catalog"
	"tap-workday-raas/protocol"
	"tap-workday-raas/tap/fault"
)

// Dialect is Airbyte's JSON Schema.
var Dialect = protocol.Dialect{DateTime: `,"airbyte_type":"timestamp_with_timezone"`}

// The sync modes.
const (
	fullRefresh = "full_refresh"
	incremental = "incremental"
)

// discovered is a stream as discovery describes it.
type discovered struct {
	Name      string          `json:"name"`
	Schema    json.RawMessage `json:"json_schema"`
	Modes     []string        `json:"supported_sync_modes"`
	OwnCursor bool            `json:"source_defined_cursor,omitzero"`
	Cursor    []string        `json:"default_cursor_field,omitzero"`
	Key       [][]string      `json:"source_defined_primary_key,omitzero"` // without one, the user picks
	Resumable bool            `json:"is_resumable"`                        // never: a snapshot that is retried starts over
}

// WriteCatalog answers discover.
func WriteCatalog(out *protocol.Writer, streams []catalog.Stream) error {
	all := make([]discovered, len(streams))
	for i, stream := range streams {
		all[i] = describe(stream)
	}
	return out.Message(message{Type: "CATALOG", Catalog: object{"streams": all}})
}

func describe(stream catalog.Stream) discovered {
	o := discovered{Name: stream.Name, Schema: Dialect.Schema(stream), Modes: []string{fullRefresh}}
	if stream.Incremental {
		o.Modes = append(o.Modes, incremental)
		o.OwnCursor, o.Cursor = true, []string{catalog.ExtractedAt}
	}
	for _, column := range stream.Key {
		o.Key = append(o.Key, []string{column})
	}
	return o
}

// entry is a stream as the user has configured it.
type entry struct {
	Stream struct {
		Name   string          `json:"name"`
		Schema json.RawMessage `json:"json_schema"`
	} `json:"stream"`
	Mode            string     `json:"sync_mode"`
	DestinationMode string     `json:"destination_sync_mode"`
	Key             [][]string `json:"primary_key"`
}

// ReadCatalog returns the streams of a configured catalog, never as nil.
func ReadCatalog(path string) ([]catalog.Selection, error) {
	return protocol.ReadCatalog[entry](path)
}

// Name implements [protocol.Entry].
func (e entry) Name() string { return e.Stream.Name }

// Selection implements [protocol.Entry].
func (e entry) Selection() (*catalog.Selection, error) {
	mode := strings.ToLower(e.Mode)
	if mode != fullRefresh && mode != incremental {
		return nil, fault.Catalog.Errorf("sync_mode %q is not supported", e.Mode).
			WithFix("set sync_mode to %s or %s in the configured catalog", fullRefresh, incremental)
	}
	var key []string
	for _, path := range e.Key {
		if len(path) != 1 {
			return nil, fault.Catalog.Errorf("the primary key %q is not a top-level column", strings.Join(path, ".")).
				WithFix("choose a primary key of columns that are outside any group")
		}
		key = append(key, path[0])
	}
	columns, err := protocol.ReadSchema(e.Stream.Schema)
	if err != nil {
		return nil, err
	}
	return &catalog.Selection{
		Stream:      e.Name(),
		Key:         key,
		FullRefresh: mode == fullRefresh,
		Append:      !strings.HasSuffix(strings.ToLower(e.DestinationMode), "_dedup"),
		Closed:      true,
		Columns:     columns,
	}, nil
}
