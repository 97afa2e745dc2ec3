package row

import (
	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/row/value"
)

// Cell is a column, and its value in the current object.
type Cell struct {
	key        string // the Workday name as a JSON string
	next       *Cell  // the cell that followed this one last time
	serial     int    // of the last object that had this cell; the value is that object's
	value      []byte // encoded; nil for null
	filled     bool   // the value is neither null nor empty
	Unused     bool   // nothing needs the value, so a format need not set it
	Plain      bool   // the value is only sent as text, so a format may use SetString
	extra      bool   // it is sent, though the layout lacks it
	nullAt     int    // where this column's null starts in the object's nulls
	filledRows int64  // how many rows of the chunk filled it
	lastRow    int    // the serial of the last of those rows

	text      []byte  // the value before encoding; not kept by SetString
	hashInput []byte  // what the row hash takes for a group's value
	Group     *Object // takes the rows of a group, for [List]; nil for any other column
	member    string  // `,"name":`, with the output name
	Path      catalog.Path
	catalog.Column
}

func newCell(column catalog.Column, parent catalog.Path) Cell {
	c := Cell{
		Column: column,
		key:    string(value.AppendString(nil, []byte(column.Name))),
		member: member(column.As),
		Path:   parent.Child(column.Name),
		Unused: column.Use != catalog.Sent,
	}
	c.Plain = c.SentAsText()
	return c
}

// SentAsText reports whether the value reaches the target as text, and not hashed.
func (c *Cell) SentAsText() bool {
	return c.Use == catalog.Sent && c.Type == catalog.Text && c.Form != catalog.Hashed
}

// Set encodes text as the value of c. The text must be valid UTF-8, in Workday's
// own notation, and must not change before the object has been written.
func (o *Object) Set(c *Cell, text []byte) error {
	c.text, c.value, c.filled = text, nil, len(text) > 0
	switch {
	case !c.filled && c.Type != catalog.Text:
	case c.filled && c.Form == catalog.Hashed:
		c.value = o.Keep(o.builder.appendHash(o.Scratch, text))
	default:
		grown, ok := value.Append(o.Scratch, text, c.Type, c.Form, o.builder.zone)
		if !ok {
			return value.WrongType(c.Path, c.Type)
		}
		c.value = o.Keep(grown)
	}
	return nil
}

// SetString is a faster Set for a Plain cell. It takes text as [value.AppendString] would write it.
func (c *Cell) SetString(quoted []byte) { c.value, c.filled = quoted, len(quoted) > len(`""`) }

// SetVerbatim is a faster Set for a Plain cell, and text that is not empty and needs no escape.
func (o *Object) SetVerbatim(c *Cell, text []byte) {
	c.value, c.filled = o.Keep(append(appendShort(append(o.Scratch, '"'), text), '"')), true
}

// SetNull makes the value null.
func (c *Cell) SetNull() { c.value, c.filled = nil, false }

// Next returns the cell that followed c last time, if key is its name as a JSON string.
// Rows mostly have their columns in one order, so this saves most look-ups.
func (c *Cell) Next(key []byte) *Cell {
	if next := c.next; next != nil && next.key == string(key) {
		return next
	}
	return nil
}

// countIn counts a filled cell once for each row, however often a group repeats it.
func (c *Cell) countIn(row int) {
	if c.filled && c.lastRow != row {
		c.lastRow = row
		c.filledRows++
	}
}
