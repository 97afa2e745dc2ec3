package singer

import (
	"encoding/json"
	"slices"

	"tap-workday-raas/catalog"
	"tap-workday-raas/protocol"
)

// Dialect is Singer's JSON Schema. A target that is given no scale rounds to whole numbers.
// 38 digits is the most that warehouses share, and 12 places hold exchange rates as well as money.
var Dialect = protocol.Dialect{QuotedDecimal: `,"format":"x-singer.decimal","precision":38,"scale":12`, KeyNotNull: true}

// The replication methods.
const (
	fullTable   = "FULL_TABLE"
	incremental = "INCREMENTAL"
)

// The values of inclusion.
const (
	available   = "available"
	automatic   = "automatic"
	unsupported = "unsupported"
)

// entry is one stream of a catalog. Discovery writes the first group of
// fields; the others come from users, Meltano and older catalogs.
type entry struct {
	ID       string          `json:"tap_stream_id"`
	Stream   string          `json:"stream"`
	Key      []string        `json:"key_properties"`
	Schema   json.RawMessage `json:"schema"`
	Metadata []annotation    `json:"metadata"`

	TableKey []string `json:"table_key_properties,omitzero"`
	Method   string   `json:"replication_method,omitzero"`
	Selected *flag    `json:"selected,omitzero"`
}

// annotation is the metadata of a stream, whose breadcrumb is empty, or of a column.
type annotation struct {
	Breadcrumb []string `json:"breadcrumb"`
	Metadata   metadata `json:"metadata"`
}

type metadata struct {
	Inclusion    string   `json:"inclusion"`
	Selected     *flag    `json:"selected,omitzero"`
	ByDefault    *flag    `json:"selected-by-default,omitzero"`
	Key          []string `json:"table-key-properties,omitzero"`
	Method       string   `json:"replication-method,omitzero"`
	ForcedMethod string   `json:"forced-replication-method,omitzero"`

	// What discovery found, by which a sync tells a user's edit from a change in Workday.
	DiscoveredKey []string     `json:"discovered-key-properties,omitzero"`
	WorkdayType   catalog.Type `json:"workday-type,omitzero"`
}

// WriteCatalog writes the result of discovery. It is indented, since Meltano
// cannot read a line of more than 64 KiB here.
func WriteCatalog(out *protocol.Writer, streams []catalog.Stream) error {
	entries := make([]entry, len(streams))
	for i, stream := range streams {
		entries[i] = describe(stream)
	}
	return out.Document(map[string][]entry{"streams": entries})
}

func describe(stream catalog.Stream) entry {
	key := keyOf(stream)
	root := metadata{Inclusion: available, ByDefault: new(flag(true)), Key: key, DiscoveredKey: key, ForcedMethod: fullTable}
	if stream.Incremental {
		root.ForcedMethod = incremental
	}
	alwaysSent := append([]string{catalog.RunID, catalog.ExtractedAt, catalog.SourceFile, catalog.DeletedAt, catalog.SingerDeletedAt}, key...)
	return entry{
		ID:       stream.Name,
		Stream:   stream.Name,
		Key:      key,
		Schema:   Dialect.Schema(stream),
		Metadata: annotate([]annotation{{[]string{}, root}}, nil, stream.Columns, alwaysSent),
	}
}

// annotate appends an entry for every column, since Meltano lets nobody deselect
// one that has none. A group's breadcrumbs leave out "items", as Meltano's
// pattern stream.Group.Child does.
func annotate(all []annotation, parent []string, columns []catalog.Column, alwaysSent []string) []annotation {
	for _, column := range columns {
		if column.Use != catalog.Sent {
			continue
		}
		about := metadata{Inclusion: available, ByDefault: new(flag(true)), WorkdayType: column.Type}
		if slices.Contains(alwaysSent, column.As) {
			about.Inclusion = automatic
		}
		breadcrumb := slices.Concat(parent, []string{"properties", column.As})
		all = annotate(append(all, annotation{breadcrumb, about}), breadcrumb, column.Children, nil)
	}
	return all
}
