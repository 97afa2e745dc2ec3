// Package row encodes the cells of a report as typed JSON rows.
//
// Start from [NewEncoder], and pass the encoder to a [Format], such as those in the
// json and csv packages below this one. A format finds where each row ends and adds
// it to a [Pipeline]. The pipeline has chunks of rows parsed on several cores, each
// into a [Builder], and emits the batches in the order of the body. No row is ever
// a map, and memory does not grow with the body.
//
// A row comes out in column order with explicit nulls, and equal rows come out
// as equal bytes. A value that does not fit its column is an error that names
// the first such row and the column, and never the value.
package row

import (
	"context"
	"io"
	"iter"
	"sync"
	"time"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
)

// MaxRowSize limits one row with the white space before it, its groups once they
// are encoded, and all of a body that lies outside its rows.
const MaxRowSize = 32 << 20

// TooLong is the error for a row that is larger than MaxRowSize.
func TooLong() *fault.Error {
	return fault.Limit.Errorf("the row is larger than %d MiB", MaxRowSize>>20)
}

// TooManyColumns is the error for more than catalog.MaxColumns, counting those found in the rows.
func TooManyColumns() *fault.Error {
	return fault.Limit.Errorf("the rows have more than %d columns", catalog.MaxColumns)
}

// GroupAsText is the error for a group that Layout.NoGroupsAsText refuses.
func GroupAsText(column catalog.Path) *fault.Error {
	return fault.Config.Errorf("column %s holds a group that the report's schema lacks; this report hides columns, and a new one inside that group could not be held back", column).
		WithFix("name %s in exclude_columns or hash_columns, or for JSON files, set files.xsd_file; to send it as text with all that it may gain, list the columns to send in include_columns and set schema_changes to add", column)
}

// Format reads a body to the end of r. It calls emit in row order, one call at a time,
// perhaps on other goroutines. It stops at the first error from r or emit, and returns
// that error as it is. It uses neither of them after it returns.
type Format func(ctx context.Context, e *Encoder, r io.Reader, emit func(Batch) error) (Stats, error)

// Layout says how the rows of one report are written.
type Layout struct {
	Columns []catalog.Column
	// Rename gives the output name of a column that is in the rows but not in Columns. It is
	// sent as text. If Rename is nil, it is only listed in Stats.Found. Calls may overlap.
	Rename func(catalog.Path) string
	// Key names the top-level columns that Digest.Key covers. If it is only [catalog.RowHash],
	// Digest.Key is the row hash, which the encoder does not write into the row.
	Key []string
	// Digested asks for digests even with no Key. Digest.Key then covers the whole row.
	Digested bool
	// KeyCells asks for Digest.Cells.
	KeyCells bool
	// Sums names the top-level columns, sent or not, whose values go into Digest.Sums.
	Sums    []string
	HashKey []byte
	// NoGroupsAsText refuses a group in a column that is sent as text.
	NoGroupsAsText bool
	// Fold replaces long runs of nulls by placeholders. The rows are then JSON only after a [Rewriter].
	Fold bool
	// KeepsBadRow asks for Stats.BadRow.
	KeepsBadRow bool
}

// Batch is a run of rows. It is valid only during the call that receives it.
type Batch struct {
	Rows    []byte // JSON objects, each ended by a newline
	Digests []byte // for [Digests]; empty unless the layout has Key, Digested or Sums
	Count   int
}

// Stats describes a body that was read to its end. A snapshot may have thousands of
// bodies, so the Stats of one encoder share their lists of names, which must not be changed.
type Stats struct {
	Rows     int64
	Replaced int64          // characters that became U+FFFD
	Found    []catalog.Path // columns that are in the rows but not in the layout, sorted
	Header   []string       // the columns of a CSV file, in its order, by the layout's names if it has them; nil for JSON
	BadRow   []byte         // after a bad value or an empty key, that row with each value as text; never for a log

	paths  []string
	filled []int64 // for each path
}

// Filled yields the dotted Workday path of each column that is sent, and how many rows had a value in it.
func (s Stats) Filled() iter.Seq2[string, int64] {
	return func(yield func(string, int64) bool) {
		for i, path := range s.paths {
			if !yield(path, s.filled[i]) {
				return
			}
		}
	}
}

// Encoder encodes the rows of one report, from any number of bodies. It is safe for concurrent use.
type Encoder struct {
	builders *sync.Pool
	headers  *sync.Map // each distinct Stats.Header, by its joined names
	asOf     []byte

	layout     Layout
	sent       []string // the dotted path of each column that is sent, in the order of job.filled
	columns    int      // at every level
	nulls      []byte   // the members of a row with no values
	sums       int      // in each digest
	groupNulls int      // the size of those members in the widest group
}

// NewEncoder prepares an encoder.
func NewEncoder(layout Layout) *Encoder {
	b := newBuilder(layout)
	e := &Encoder{builders: new(sync.Pool), headers: new(sync.Map), layout: layout, columns: b.columns, sums: len(layout.Sums), nulls: b.Row.nulls}
	for _, o := range b.objects {
		for _, c := range o.sent {
			e.sent = append(e.sent, c.Path.String())
		}
		if o != b.Row {
			e.groupNulls = max(e.groupNulls, len(o.nulls))
		}
	}
	e.builders.New = func() any { return newBuilder(layout) }
	e.builders.Put(b)
	return e
}

// AsOf returns an encoder that gives every row a date in [catalog.AsOf], if the layout has that column.
func (e *Encoder) AsOf(date time.Time) *Encoder {
	dated := *e
	dated.asOf = []byte(date.Format(time.DateOnly))
	return &dated
}

// Columns returns the top-level columns. The list must not be changed.
func (e *Encoder) Columns() []catalog.Column { return e.layout.Columns }

// Digests yields the digests in a frame that this encoder wrote.
func (e *Encoder) Digests(frame []byte) iter.Seq[Digest] { return Digests(frame, e.sums) }
