package row

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/row/value"
)

const null = "null"

// Object collects the cells of a row, or of one row of a group, in any order, and
// writes them in column order.
type Object struct {
	// Scratch holds the values that are not a slice of the input. Append to it, then call Keep.
	Scratch []byte

	builder       *Builder
	serial        int // counts the calls of Begin
	path          catalog.Path
	cells         []Cell
	byKey         map[string]*Cell
	sent          []*Cell
	sorted        []*Cell // the sent cells in order of name, for the row hash
	found         []*Cell // columns that are in this chunk but not in the layout
	extra         []*Cell // those of them that the current object sends
	start         Cell    // its next is the cell that came first last time
	nulls         []byte  // the members of an object with no values, each after a comma
	shortensNulls bool
}

func (b *Builder) newObject(columns []catalog.Column, path catalog.Path) *Object {
	o := &Object{builder: b, path: path, cells: make([]Cell, len(columns)), byKey: make(map[string]*Cell, len(columns))}
	b.objects, b.columns = append(b.objects, o), b.columns+len(columns)
	for i, column := range columns {
		c := &o.cells[i]
		*c = newCell(column, path)
		o.byKey[c.key] = c
		if c.Unused {
			continue
		}
		if column.Type == catalog.Group && column.Form != catalog.Hashed {
			c.Group = b.newObject(column.Children, c.Path)
		}
		c.nullAt = len(o.nulls) + len(c.member)
		o.nulls = append(append(o.nulls, c.member...), null...)
		o.sent = append(o.sent, c)
	}
	o.sorted = slices.SortedFunc(slices.Values(o.sent), byMember)
	return o
}

func member(name string) string {
	quoted, _ := jsontext.AppendQuote([]byte{','}, name) // bad UTF-8 is replaced
	return string(quoted) + ":"
}

func byMember(a, b *Cell) int { return strings.Compare(a.member, b.member) }

// Begin starts an object with no cells. It returns a cell whose Next predicts the first.
func (o *Object) Begin() *Cell {
	o.serial++
	o.Scratch, o.extra = o.Scratch[:0], o.extra[:0]
	return &o.start
}

// Cell returns the cell with a Workday name, and makes one if the layout lacks it.
// The cell is valid until the end of the chunk.
func (o *Object) Cell(name []byte) (*Cell, error) {
	b := o.builder
	if c := o.byKey[string(o.Keep(value.AppendString(o.Scratch, name)))]; c != nil {
		return c, nil
	}
	if len(name) > catalog.MaxName {
		return nil, fault.Limit.Errorf("a column's name is longer than %d bytes", catalog.MaxName)
	}
	if b.columns >= catalog.MaxColumns {
		return nil, TooManyColumns()
	}
	column := catalog.Column{Name: string(name), Type: catalog.Text, Use: catalog.Held}
	if b.rename != nil {
		column.As, column.Use = b.rename(o.path.Child(column.Name)), catalog.Sent
	}
	c := new(newCell(column, o.path))
	c.extra = !c.Unused
	o.byKey[c.key] = c
	o.found = append(o.found, c)
	b.columns++
	return c, nil
}

// Find returns the cell whose name as a JSON string is key, or nil. It is for when
// previous.Next was wrong, and corrects that prediction.
func (o *Object) Find(previous *Cell, key []byte) (c *Cell) {
	// Workday leaves an empty field out, so the cell after the predicted one is likely.
	if previous.next != nil {
		c = previous.next.Next(key)
	}
	if c == nil {
		c = o.byKey[string(key)]
	}
	previous.next = c
	return c
}

// Add puts c in the current object, and reports false if it is there already.
// Unless c is Unused, its value must be set next.
func (o *Object) Add(c *Cell) bool {
	if c.serial == o.serial {
		return false
	}
	c.serial = o.serial
	if c.extra {
		o.extra = append(o.extra, c)
	}
	return true
}

// Keep takes Scratch after an append, and returns the appended bytes, which last until Begin.
func (o *Object) Keep(grown []byte) []byte {
	added := grown[len(o.Scratch):]
	o.Scratch = grown
	return added
}

// has reports whether the current object has a value in c that is not empty.
func (o *Object) has(c *Cell) bool { return c.serial == o.serial && c.filled }

// appendTo writes the object, and counts its filled cells.
func (o *Object) appendTo(dst []byte, row int) []byte {
	start, from := len(dst), 0
	for _, c := range o.sent {
		if c.serial != o.serial || c.value == nil {
			continue
		}
		// One copy brings the nulls since the last value, and this value's name.
		if c.nullAt-from < minNullRun || !o.shortensNulls {
			dst = appendShort(dst, o.nulls[from:c.nullAt])
		} else {
			dst = o.appendPlaceholder(dst, from, c.nullAt)
		}
		dst, from = appendShort(dst, c.value), c.nullAt+len(null)
		c.countIn(row)
	}
	if len(o.nulls)-from < minNullRun || !o.shortensNulls {
		dst = append(dst, o.nulls[from:]...)
	} else {
		dst = o.appendPlaceholder(dst, from, len(o.nulls))
	}
	slices.SortFunc(o.extra, byMember)
	// A found column's null is left out, as in the rows that lack the column.
	return closeObject(o.appendValues(dst, o.extra, row), start)
}

func (o *Object) appendWithoutNulls(dst []byte, row int) []byte {
	slices.SortFunc(o.extra, byMember)
	return closeObject(o.appendValues(o.appendValues(dst, o.sent, row), o.extra, row), len(dst))
}

// appendValues writes those of the cells that are not null, and counts them.
func (o *Object) appendValues(dst []byte, cells []*Cell, row int) []byte {
	for _, c := range cells {
		if c.serial == o.serial && c.value != nil {
			dst = append(append(dst, c.member...), c.value...)
			c.countIn(row)
		}
	}
	return dst
}

// appendShort is append for text that is mostly short. Copying a fixed size, and
// then keeping only a part of it, costs less than a call that must look at the length.
func appendShort(dst, text []byte) []byte {
	const size = 32
	n := len(dst)
	if len(text) > size || cap(text) < size || cap(dst)-n < size {
		return append(dst, text...)
	}
	block := [size]byte(text[:size])
	*(*[size]byte)(dst[n : n+size]) = block
	return dst[:n+len(text)]
}

// closeObject makes an object of dst[start:], whose members each follow a comma.
func closeObject(dst []byte, start int) []byte {
	if len(dst) == start {
		return append(dst, "{}"...)
	}
	dst[start] = '{'
	return append(dst, '}')
}

// forgetFound drops the found columns, since the next chunk may be of another body.
func (o *Object) forgetFound() {
	if len(o.found) == 0 {
		return
	}
	for _, c := range o.found {
		delete(o.byKey, c.key)
	}
	for i := range o.cells {
		o.cells[i].next = nil
	}
	o.found, o.extra, o.start.next = nil, nil, nil
}
