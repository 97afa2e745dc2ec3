// Package table reads the engine's JSON rows back as typed cells, for the formats that do not store JSON.
//
// Start at [NewReader]. The rows are known to be compact and valid, so they are cut up and not checked.
package table

import (
	"time"

	"tap-workday-raas/catalog"
)

// Writer puts one report's rows in a file of its format. Calls come one at a time.
type Writer interface {
	// Write takes whole JSON objects, each ended by a newline, and does not keep them.
	Write(rows []byte) error
	// Finish completes the file. The warnings hold no cell value.
	Finish(Run) (warnings []string, err error)
	// Close comes last, whether or not the file is complete. Nothing is written after it.
	Close()
}

// Run is the read that the rows come from.
type Run struct {
	ID       string
	From, To time.Time // zero for an open bound
	Rows     int64
}

// Kind is what a format stores a column as.
type Kind int

// The kinds.
const (
	Text Kind = iota
	Decimal
	Boolean
	Date
	Instant
	Group
)

// Column is a column of a row, or of a group's rows.
type Column struct {
	Name  string
	Path  catalog.Path // for messages
	Kind  Kind
	Group *Reader // reads the rows of a Group
}

func kindOf(c catalog.Column) Kind {
	switch kind := c.Type.WrittenAs(c.Form); {
	case c.Form == catalog.Quoted, c.Form == catalog.AsSent: // only text keeps what these settings ask for
		return Text
	case kind == catalog.Decimal:
		return Decimal
	case kind == catalog.Boolean:
		return Boolean
	case kind == catalog.Date:
		return Date
	case kind == catalog.DateTime:
		return Instant
	case kind == catalog.Group && len(c.Children) > 0: // no format has a group of no columns
		return Group
	}
	return Text
}
