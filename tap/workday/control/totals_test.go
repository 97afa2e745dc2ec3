package control

import (
	"errors"
	"strings"
	"testing"

	"tap-workday-raas/tap/fault"
)

func totals(t *testing.T, rows int64, cells ...string) Totals {
	t.Helper()
	sum := NewTotals(1)
	sum.Rows = rows
	for _, cell := range cells {
		if err := sum.Add([][]byte{[]byte(cell)}); err != nil {
			t.Fatal(err)
		}
	}
	return sum
}

func TestCompare(t *testing.T) {
	for name, test := range map[string]struct {
		before, read, after Totals
		tolerance           int64
		compared            bool
		cause               string
	}{
		"equal counts and sums pass": {
			before: totals(t, 3, "0.30"), read: totals(t, 3, "0.1", "", "0.2"), after: totals(t, 3, "0.3"), compared: true},
		"sums keep every digit": {
			before: totals(t, 2, "9007199254740993"), read: totals(t, 2, "9007199254740994", "-0.99"), after: totals(t, 2, "9007199254740993"),
			cause: "the sum of Pay differs from the control report's"},
		"a hire in between passes, with no sums": {
			before: totals(t, 10, "1"), read: totals(t, 11, "5"), after: totals(t, 12, "2")},
		"a leaver in between passes": {
			before: totals(t, 12), read: totals(t, 11), after: totals(t, 10)},
		"a raise in between passes, with no sums": {
			before: totals(t, 10, "1"), read: totals(t, 10, "2"), after: totals(t, 10, "3")},
		"missing rows count from the nearer reading": {
			before: totals(t, 1001), read: totals(t, 940), after: totals(t, 1000),
			cause: "read 940 rows, but the control report counts 1000 (60 missing)"},
		"too many rows fail too": {
			before: totals(t, 5), read: totals(t, 6), after: totals(t, 5),
			cause: "read 6 rows, but the control report counts 5 (1 too many)"},
		"a gap of tolerance passes, with no sums": {tolerance: 2,
			before: totals(t, 10, "9"), read: totals(t, 8, "7"), after: totals(t, 10, "9")},
		"one more than tolerance fails": {tolerance: 2,
			before: totals(t, 10), read: totals(t, 7), after: totals(t, 10),
			cause: "read 7 rows, but the control report counts 10 (3 missing)"},
	} {
		t.Run(name, func(t *testing.T) {
			readings := Readings{Before: test.before, After: test.after, Tolerance: test.tolerance, Columns: []string{"Pay"}}
			compared, mismatch := readings.Compare(test.read)
			var cause string
			if mismatch != nil {
				cause = mismatch.Cause
			}
			if compared != test.compared || cause != test.cause {
				t.Errorf("got %t and %q, want %t and %q", compared, cause, test.compared, test.cause)
			}
		})
	}
}

func TestAnEndlessNumberIsNotSummed(t *testing.T) {
	longest := strings.Repeat("9", maxSummed)
	if err := totals(t, 0, longest).Add([][]byte{[]byte(longest + "9")}); !errors.Is(err, fault.Limit) {
		t.Errorf("got %v, want a limit", err)
	}
}

func BenchmarkSum(b *testing.B) {
	sum, rows := NewTotals(1), [][][]byte{{[]byte("85999")}, {[]byte("7303.2")}, {[]byte("6449.93")}}
	for i := 0; b.Loop(); i++ {
		if err := sum.Add(rows[i%len(rows)]); err != nil {
			b.Fatal(err)
		}
	}
}
