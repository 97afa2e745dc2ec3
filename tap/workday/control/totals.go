package control

import (
	"fmt"

	"github.com/cockroachdb/apd/v3"

	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
)

// maxSummed is the longest number in a sum, in characters. One longer would slow every addition after it.
const maxSummed = 200

// Totals is a count of rows and the exact sums of some columns.
type Totals struct {
	Rows int64
	Sums []apd.Decimal
}

// NewTotals starts some sums at zero.
func NewTotals(sums int) Totals { return Totals{Sums: make([]apd.Decimal, sums)} }

// Add adds one row's cells to the sums. An empty cell adds nothing.
func (t Totals) Add(cells [][]byte) error {
	var value apd.Decimal
	for i, cell := range cells {
		if len(cell) == 0 {
			continue
		}
		if len(cell) > maxSummed {
			return fault.Limit.Errorf("a summed column holds a number of more than %d characters", maxSummed).
				WithFix("correct the value in Workday, or take the column out of control.sums")
		}
		_, _, err := value.SetString(string(cell))
		if err == nil {
			_, err = apd.BaseContext.Add(&t.Sums[i], &t.Sums[i], &value)
		}
		if err != nil {
			return fault.Value.Errorf("a summed column holds a value that cannot be added")
		}
	}
	return nil
}

// Readings is a control report's totals from before and after the rows were read.
type Readings struct {
	Before, After Totals
	Single        bool // the range was not counted before, so After stands for both
	Tolerance     int64
	Columns       []string // the summed columns, for messages
	Range         string   // for messages; empty for the whole report
}

// Expected is the count between the two readings that is nearest to rows.
func (c Readings) Expected(rows int64) int64 {
	return min(max(rows, min(c.Before.Rows, c.After.Rows)), max(c.Before.Rows, c.After.Rows))
}

// Compare checks what was read. Sums can only be compared if nothing moved in
// the meantime, and summed says whether they all were.
func (c Readings) Compare(read Totals) (summed bool, err *fault.Error) {
	expected := c.Expected(read.Rows)
	if gap := expected - read.Rows; max(gap, -gap) > c.Tolerance {
		return false, c.withRange(countMismatch(read.Rows, expected))
	}
	if c.Before.Rows != c.After.Rows || read.Rows != expected {
		return false, nil
	}
	summed = true
	for i, column := range c.Columns {
		switch {
		case c.Before.Sums[i].Cmp(&c.After.Sums[i]) != 0:
			summed = false
		case read.Sums[i].Cmp(&c.After.Sums[i]) != 0:
			// No figure: a total can be one person's pay.
			return false, c.withRange(fault.Control.Errorf("the sum of %s differs from the control report's", column).
				WithFix("check that control_column totals the same field; if it does, %s", fault.Control.Fix))
		}
	}
	return summed, nil
}

func (c Readings) withRange(mismatch *fault.Error) *fault.Error {
	if c.Range != "" {
		mismatch.Cause += " from " + c.Range
	}
	return mismatch
}

func countMismatch(read, expected int64) *fault.Error {
	counts := fmt.Sprintf("read %s, but the control report counts %d", event.Exact(read, "row"), expected)
	if read < expected {
		return fault.Control.Errorf("%s (%d missing)", counts, expected-read)
	}
	return fault.Control.Errorf("%s (%d too many)", counts, read-expected).
		WithFix("give the control report the same filters as the report, and its account access to every row")
}
