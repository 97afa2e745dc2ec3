package main

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/tidwall/gjson"

	"tap-workday-raas/tap/workdaytest"
)

const (
	// A block is long enough that caches and compression gain nothing from its repeats.
	blockRows  = 10_000
	blockBytes = 16 << 20

	opening = "{\n\"Report_Entry\": ["
	between = ",\n"
	closing = "]\n}"

	// repeatMarker starts each key, and is overwritten with the number of the repeat.
	repeatMarker = "@@@@@"
)

// A block is rows that the simulator has rendered. Repeating it makes a report
// of any length for little more than the cost of writing it.
type block struct {
	rows  []gjson.Result
	text  []byte // each row with a separator before it
	ends  []int  // in text, after 0, 1, 2... rows
	marks []int  // where text has a repeatMarker
}

// newBlock renders up to the given number of rows.
func newBlock(columns []column, rows int) (*block, error) {
	const probeRows = 50
	probe, err := render(columns, probeRows)
	if err != nil {
		return nil, err
	}
	return render(columns, min(rows, blockRows, blockBytes*probeRows/len(probe.text)))
}

func render(columns []column, rows int) (*block, error) {
	var body bytes.Buffer
	tenant := workdaytest.New(workdaytest.Report{Name: "Block", Columns: columns, Generated: rows})
	if err := tenant.Render(&body, "Block", ""); err != nil {
		return nil, err
	}
	b := &block{rows: gjson.GetBytes(body.Bytes(), "Report_Entry").Array(), ends: []int{0}}
	for _, row := range b.rows {
		start := len(b.text)
		b.text = append(append(b.text, between...), row.Raw...)
		b.ends = append(b.ends, len(b.text))
		if at := bytes.Index(b.text[start:], []byte(repeatMarker)); at >= 0 {
			b.marks = append(b.marks, start+at)
		}
	}
	return b, nil
}

// withDistinctKeys keeps the first column unique however often a block repeats.
func withDistinctKeys(columns []column) []column {
	columns, id := slices.Clone(columns), columns[0].Cell
	columns[0].Cell = func(dst []byte, i int) []byte { return id(append(dst, repeatMarker...), i) }
	return columns
}

// write sends a whole report of some rows.
func (b *block) write(w io.Writer, rows int) error {
	text := b.text
	if len(b.marks) > 0 {
		text = slices.Clone(text) // other requests stamp theirs at the same time
	}
	if _, err := io.WriteString(w, opening); err != nil {
		return err
	}
	for repeat, skip := 0, len(between); rows > 0; repeat, skip = repeat+1, 0 {
		stamp := fmt.Sprintf("%0*d", len(repeatMarker), repeat)
		for _, at := range b.marks {
			copy(text[at:], stamp)
		}
		n := min(rows, len(b.rows))
		if _, err := w.Write(text[skip:b.ends[n]]); err != nil {
			return err
		}
		rows -= n
	}
	_, err := io.WriteString(w, closing)
	return err
}

// size returns how many bytes write sends.
func (b *block) size(rows int) int {
	repeats, rest := rows/len(b.rows), rows%len(b.rows)
	return len(opening) + repeats*len(b.text) + b.ends[rest] - len(between) + len(closing)
}

// total returns the sum of a column of positive amounts in whole cents.
func (b *block) total(name string, rows int) string {
	var cents int64
	for i, row := range b.rows {
		repeats := (rows - i + len(b.rows) - 1) / len(b.rows)
		cents += int64(repeats) * int64(row.Get(name).Float()*100+0.5)
	}
	return fmt.Sprintf("%d.%02d", cents/100, cents%100)
}
