package catalog

import (
	"slices"

	"tap-workday-raas/tap/fault"
)

// Shape is what one run sends of a report. Only [Resolve] makes one.
type Shape struct {
	Columns []Column // all of them, with As, Form and Use set
	Key     []string // Workday's names; or exactly [RowHash]
	SendNew bool     // a column that turns up only in the rows is sent at once, as text
	Changes []Change // since the baseline
	Grew    bool     // since the state, more columns are sent, or one has another form or name
	Moves   Moves    // since the state
	Blind   bool     // new columns are not to be sent, but there is no baseline to tell which are new

	// NoGroupsAsText says that a group in a text column must stop the report, since a child that it gains could not be held back.
	NoGroupsAsText bool

	input        input
	namer        namer
	next         Known
	unseenHashes Paths // hashed columns that no schema, state or row has shown yet
}

// Known is what the next state keeps.
func (s Shape) Known() Known { return s.next }

// Rename gives a column's name in the target.
func (s Shape) Rename(path Path) string {
	as, _ := s.namer.name(path)
	return as
}

// Widen resolves again, with a text column for each path found in the rows. Their
// changes follow those already in Changes. A path that is already a column is ignored.
func (s Shape) Widen(found []Path) (Shape, error) {
	if len(found) == 0 {
		return s, nil
	}
	s.input.found = slices.Concat(s.input.found, found)
	wider, err := resolve(s.input)
	wider.unseenHashes = s.unseenHashes
	return wider, err
}

// CheckHashedColumns fails if a hashed column that only add_columns names has no value
// in the rows, since it may have been renamed. The shape that it returns always passes.
func (s Shape) CheckHashedColumns(filled func(path string) bool) (Shape, error) {
	s.unseenHashes = slices.DeleteFunc(slices.Clone(s.unseenHashes), func(p Path) bool { return filled(p.String()) })
	if len(s.unseenHashes) == 0 {
		return s, nil
	}
	return s, fault.Drift.Errorf("neither the schema nor any row has %s of hash_columns, so its values may be in clear under a new name", s.unseenHashes).
		WithFix("if it was renamed, correct it in hash_columns and add_columns; if it is only empty so far, run once with --resync NAME, or take it out of both and set schema_changes to block")
}

// Stream gives the sent columns, then the tap's own: RowHash if it is the key,
// and the others that are named.
func (s Shape) Stream(name string, incremental bool, added ...string) Stream {
	stream := Stream{Name: name, Columns: onlySent(s.Columns), Incremental: incremental}
	if IsRowHash(s.Key) {
		stream.Key = []string{RowHash}
		added = append([]string{RowHash}, added...)
	} else {
		for _, name := range s.Key {
			stream.Key = append(stream.Key, s.Rename(Path{name}))
		}
	}
	for _, name := range added {
		column := Column{Name: name, As: name, Type: DateTime}
		if name == RowHash || name == RunID || name == SourceFile {
			column.Type = Text
		}
		stream.Columns = append(stream.Columns, column)
	}
	return stream
}

func onlySent(columns []Column) (sent []Column) {
	for _, column := range columns {
		if column.Use == Sent {
			column.Children = onlySent(column.Children)
			sent = append(sent, column)
		}
	}
	return sent
}
