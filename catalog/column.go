package catalog

import (
	"slices"
	"strings"
)

// Type is what a column holds in Workday.
type Type string

// The types. A group holds child columns.
const (
	Text     Type = "text"
	Decimal  Type = "decimal"
	Boolean  Type = "boolean"
	Date     Type = "date"
	DateTime Type = "datetime"
	Group    Type = "group"
)

// Form is how a value is written.
type Form uint8

// The forms. Each but Natural and Hashed applies to one type.
const (
	Natural  Form = iota // a number, a bare date, an instant in UTC, a list of objects
	Quoted               // a decimal's digits in a string
	Midnight             // a date as midnight UTC
	AsSent               // an instant with Workday's offset
	Lone                 // a group of at most one row as an object
	Hashed               // the HMAC of the value's text
)

// WrittenAs is the type that the target sees when a value of type t is written in a form.
func (t Type) WrittenAs(form Form) Type {
	switch form {
	case Hashed:
		return Text
	case Midnight:
		return DateTime
	}
	return t
}

// Output is how a sent column reaches the target.
type Output struct {
	Type Type
	Form Form
	As   string
}

// Use says whether a column is sent, and if not, why.
type Use uint8

// The uses.
const (
	Sent     Use = iota
	Off          // deselected or excluded
	Held         // new, and blocked until add_columns names it
	Unlisted     // new, and missing from an Airbyte catalog
)

// Column is one field of a report.
type Column struct {
	Name     string // as Workday sends it
	As       string // as the target gets it
	Type     Type
	Form     Form
	Use      Use
	Children []Column
}

// Path names a column from the top level down, in Workday's names.
type Path []string

// String joins the names with dots, as users write them.
func (p Path) String() string { return strings.Join(p, ".") }

// Child is the path of a column inside this one. It shares no room with p.
func (p Path) Child(name string) Path { return append(slices.Clip(p), name) }

// Paths is a list of columns for a message.
type Paths []Path

// String gives "the column A" or "the columns A, G.B".
func (ps Paths) String() string {
	if len(ps) == 1 {
		return "the column " + ps[0].String()
	}
	names := make([]string, len(ps))
	for i, path := range ps {
		names[i] = path.String()
	}
	return "the columns " + strings.Join(names, ", ")
}

// The columns that the tap adds.
const (
	RowHash     = "_row_hash"
	RunID       = "_run_id"
	ExtractedAt = "_extracted_at"
	SourceFile  = "_source_file"

	// A delete record has a time in DeletedAt, and in the one by which its consumer knows it.
	DeletedAt        = "_deleted_at"
	SingerDeletedAt  = "_sdc_deleted_at"
	AirbyteDeletedAt = "_ab_cdc_deleted_at"
)

// AsOf is the date that a row of a history was read for. Unlike the columns above, it is encoded with the row.
const AsOf = "_as_of"

var addedColumns = []string{RowHash, RunID, ExtractedAt, SourceFile, DeletedAt, SingerDeletedAt, AirbyteDeletedAt}

// IsRowHash reports whether a key is RowHash, and not columns of the report.
func IsRowHash(key []string) bool { return slices.Equal(key, []string{RowHash}) }

// IsAdded reports whether a name is that of a column that the tap adds.
func IsAdded(name string) bool { return slices.Contains(addedColumns, name) }

// Prompt is a report's parameter.
type Prompt struct {
	Name string
	Type Type
}

// Stream is a report as a target sees it.
type Stream struct {
	Name        string
	Columns     []Column // only those whose Use is Sent appear in a schema or a row
	Key         []string // in the target's names
	Incremental bool
}
