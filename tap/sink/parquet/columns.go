package parquet

import (
	"github.com/parquet-go/parquet-go"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/sink/internal/table"
)

const microsecondPlaces = 6

// level is the report's rows, or the rows of one of its groups.
//
// Parquet stores only leaves, the columns that are no group. Two numbers beside each value say how
// many of the nodes above it are present, and in which of the lists above it a new row starts.
type level struct {
	*table.Reader
	firstLeaf []int    // for each column, and then for whatever follows the last
	groups    []*level // nil for a leaf

	definition int // of a null in one of these rows
	repetition int // of one of these rows that is not the first of its list
}

func newLevel(reader *table.Reader, firstLeaf, definition, repetition int) *level {
	l := &level{Reader: reader, firstLeaf: []int{firstLeaf}, definition: definition, repetition: repetition}
	for _, c := range reader.Columns {
		var group *level
		next := l.end() + 1
		if c.Kind == table.Group {
			group = newLevel(c.Group, l.end(), definition+2, repetition+1) // the list is present, and so is its row
			next = group.end()
		}
		l.firstLeaf, l.groups = append(l.firstLeaf, next), append(l.groups, group)
	}
	return l
}

// end is the number of the first leaf after this level's.
func (l *level) end() int { return l.firstLeaf[len(l.firstLeaf)-1] }

// columns holds some rows, leaf by leaf.
type columns struct {
	leaves [][]parquet.Value
	bytes  []byte // that the values point into
	values int

	null       parquet.Value // the last one, since a sparse report has runs of them
	nullLevels [2]int
}

func newColumns(leaves int) *columns { return &columns{leaves: make([][]parquet.Value, leaves)} }

func (c *columns) reset() {
	for i := range c.leaves {
		c.leaves[i] = c.leaves[i][:0]
	}
	c.bytes, c.values = c.bytes[:0], 0
}

// addRow adds a level's current row.
func (c *columns) addRow(l *level, repetition int) error {
	c.values += l.end() - l.firstLeaf[0]
	for i, cell := range l.Cells {
		leaf := l.firstLeaf[i]
		switch group := l.groups[i]; {
		case cell == nil:
			c.addNulls(leaf, l.firstLeaf[i+1], repetition, l.definition)
		case group != nil && string(cell) == "[]":
			c.addNulls(leaf, l.firstLeaf[i+1], repetition, l.definition+1)
		case group != nil:
			if err := c.addList(group, cell, repetition); err != nil {
				return err
			}
		default:
			if err := c.addValue(&l.Columns[i], cell, leaf, repetition, l.definition+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *columns) addList(group *level, list []byte, repetition int) error {
	for err := range group.List(list) {
		if err == nil {
			err = c.addRow(group, repetition)
		}
		if err != nil {
			return err
		}
		repetition = group.repetition
	}
	return nil
}

func (c *columns) addNulls(first, end, repetition, definition int) {
	if levels := [2]int{repetition, definition}; levels != c.nullLevels {
		c.null, c.nullLevels = parquet.Value{}.Level(repetition, definition, 0), levels // a leaf's writer ignores the column's number
	}
	for leaf := first; leaf < end; leaf++ {
		c.leaves[leaf] = append(c.leaves[leaf], c.null)
	}
}

// addValue makes each value in its place, since copying one costs more than making it.
func (c *columns) addValue(column *table.Column, cell []byte, leaf, repetition, definition int) error {
	value, start := c.next(leaf), len(c.bytes)
	switch column.Kind {
	case table.Boolean:
		*value = parquet.BooleanValue(table.IsTrue(cell)).Level(repetition, definition, leaf)
	case table.Date:
		*value = parquet.Int32Value(int32(table.Days(cell))).Level(repetition, definition, leaf)
	case table.Instant:
		microseconds, exact := table.Ticks(cell, microsecondPlaces)
		if !exact {
			return fault.Limit.Errorf("the time in column %s is finer than a microsecond, which the Parquet file cannot hold", column.Path).
				WithFix("set timestamps to as_sent, which stores times as text, or export to jsonl")
		}
		*value = parquet.Int64Value(microseconds).Level(repetition, definition, leaf)
	case table.Decimal:
		var exact bool
		if c.bytes, exact = appendDecimal(c.bytes, cell); !exact {
			return fault.Limit.Errorf("the number in column %s has more than %d digits before the point or %d after it, which the Parquet file cannot hold", column.Path, precision-scale, scale).
				WithFix("set decimals to string, which stores numbers as text, or export to jsonl")
		}
		*value = parquet.FixedLenByteArrayValue(c.bytes[start:]).Level(repetition, definition, leaf)
	default:
		c.bytes = table.AppendText(c.bytes, cell)
		*value = parquet.ByteArrayValue(c.bytes[start:]).Level(repetition, definition, leaf)
	}
	return nil
}

// next makes room for a value at the end of a leaf.
func (c *columns) next(leaf int) *parquet.Value {
	c.leaves[leaf] = append(c.leaves[leaf], parquet.Value{})
	return &c.leaves[leaf][len(c.leaves[leaf])-1]
}
