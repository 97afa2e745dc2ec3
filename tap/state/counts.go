package state

import (
	"maps"
	"slices"
)

// Counts is how much a read held: the guard's baseline.
type Counts struct {
	Rows   int64    `json:"rows"`
	Filled []Filled `json:"filled"`
}

// LastDate is the [Counts] of a history's newest date: the baseline for the next one.
type LastDate struct {
	DateRows   int64    `json:"date_rows"`
	DateFilled []Filled `json:"date_filled"`
}

// Filled is the number of rows in which a column had a value.
type Filled struct {
	Column string `json:"column"`
	Rows   int64  `json:"rows"`
}

// NewCounts sorts the columns by name.
func NewCounts(rows int64, filled map[string]int64) Counts {
	c := Counts{Rows: rows}
	for _, column := range slices.Sorted(maps.Keys(filled)) {
		c.Filled = append(c.Filled, Filled{column, filled[column]})
	}
	return c
}

// Plus adds up two counts, column by column.
func (c Counts) Plus(more Counts) Counts {
	filled := map[string]int64{}
	for _, f := range slices.Concat(c.Filled, more.Filled) {
		filled[f.Column] += f.Rows
	}
	return NewCounts(c.Rows+more.Rows, filled)
}
