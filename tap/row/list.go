package row

import (
	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
)

// maxPadded is the size of a group from which its rows leave their nulls out. With
// thousands of rows and of sparse columns, it would otherwise outgrow any memory.
const maxPadded = 2 << 20

var emptyList = []byte("[]")

// List collects the rows of a group. A format fills the cell's Group and calls Add,
// once for each row, and then calls End.
type List struct {
	parent *Object
	cell   *Cell
	text   []byte // the parent's Scratch, with the rows so far
	rows   int
}

// BeginList starts the value of c, which must have a Group.
func (o *Object) BeginList(c *Cell) List {
	c.hashInput = c.hashInput[:0]
	return List{parent: o, cell: c, text: o.Scratch}
}

// Add appends the group's current row.
func (l *List) Add() error {
	b, c, separator := l.parent.builder, l.cell, byte(',')
	if l.rows++; l.rows == 1 {
		separator = '['
	}
	if len(l.text) < maxPadded {
		l.text = c.Group.appendTo(append(l.text, separator), b.Row.serial)
	} else {
		l.text = c.Group.appendWithoutNulls(append(l.text, separator), b.Row.serial)
	}
	if len(l.text) > MaxRowSize {
		return TooLong()
	}
	if b.digester.rowHash {
		c.hashInput = c.Group.appendHashInput(append(c.hashInput, separator))
	}
	return nil
}

// End makes the rows the cell's value.
func (l *List) End() error {
	c, list := l.cell, l.parent.Keep(append(l.text, ']'))
	c.text, c.value, c.filled, c.hashInput = list, list, l.rows > 0, append(c.hashInput, ']')
	switch {
	case c.Form != catalog.Lone:
		if l.rows == 0 {
			c.value = emptyList
		}
	case l.rows == 0:
		c.value = nil
	case l.rows == 1:
		c.value = list[1 : len(list)-1]
	default:
		return fault.Value.Errorf("column %s has %d rows, but the catalog types it as one object", c.Path, l.rows).
			WithFix("run discovery again, so that the catalog types the group as a list")
	}
	return nil
}
