package table

import (
	"bytes"
	"iter"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/row/value"
)

// Reader cuts JSON objects into the cells of their columns.
type Reader struct {
	Columns []Column
	// Cells holds the current object's JSON value for each column, or nil for null.
	Cells [][]byte

	members []string // `"name":` for each column
	byName  map[string]int
}

// NewReader makes a reader for the rows of a stream.
func NewReader(stream catalog.Stream) *Reader { return newReader(stream.Columns, nil) }

func newReader(columns []catalog.Column, parent catalog.Path) *Reader {
	r := &Reader{Cells: make([][]byte, len(columns)), byName: map[string]int{}}
	for i, c := range columns {
		column := Column{Name: c.As, Path: parent.Child(c.Name), Kind: kindOf(c)}
		if column.Kind == Group {
			column.Group = newReader(c.Children, column.Path)
		}
		member := string(value.AppendString(nil, []byte(c.As))) + ":"
		r.Columns, r.members, r.byName[member] = append(r.Columns, column), append(r.members, member), i
	}
	return r
}

// Rows fills Cells with each line of a batch in turn. An error ends it.
func (r *Reader) Rows(batch []byte) iter.Seq[error] { return r.objects(batch) }

// List fills Cells with each row of a group's cell in turn. An error ends it.
func (r *Reader) List(cell []byte) iter.Seq[error] {
	if cell != nil {
		cell = cell[len("["):]
	}
	return r.objects(cell)
}

// objects reads objects that are each followed by one byte: a newline, a comma or the end of their list.
func (r *Reader) objects(json []byte) iter.Seq[error] {
	return func(yield func(error) bool) {
		for len(json) > 0 && json[0] == '{' {
			size, err := r.read(json)
			if !yield(err) || err != nil {
				return
			}
			json = json[size+1:]
		}
	}
}

// read fills Cells from the object that json starts with, and returns its size.
func (r *Reader) read(json []byte) (int, error) {
	clear(r.Cells)
	if json[1] == '}' {
		return len("{}"), nil
	}
	at := 0 // the brace or the comma before a member
	for column := 0; json[at] != '}'; column++ {
		at++
		// Nearly every object has all its columns, in order.
		if column >= len(r.members) || !hasPrefix(json[at:], r.members[column]) {
			name, known := json[at:stringEnd(json, at)], false
			if column, known = r.byName[string(name)+":"]; !known {
				return 0, fault.Internal.Errorf("a row has the column %s, which its schema lacks", name)
			}
		}
		start := at + len(r.members[column])
		if json[start] == 'n' {
			at = start + len("null")
		} else {
			at = valueEnd(json, start)
			r.Cells[column] = json[start:at]
		}
	}
	return at + 1, nil
}

func hasPrefix(json []byte, prefix string) bool {
	return len(json) >= len(prefix) && string(json[:len(prefix)]) == prefix
}

// valueEnd finds the end of the member's value that starts at a position.
func valueEnd(json []byte, at int) int {
	switch json[at] {
	case '"':
		return stringEnd(json, at)
	case '[':
		return listEnd(json, at)
	}
	for json[at] != ',' && json[at] != '}' {
		at++
	}
	return at
}

func stringEnd(json []byte, at int) int {
	for {
		at += 1 + bytes.IndexByte(json[at+1:], '"')
		backslashes := 0
		for json[at-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return at + 1
		}
	}
}

func listEnd(json []byte, at int) int {
	for depth := 0; ; at++ {
		switch json[at] {
		case '"':
			at = stringEnd(json, at) - 1
		case '[':
			depth++
		case ']':
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
}
