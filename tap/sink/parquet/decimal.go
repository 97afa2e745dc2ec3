package parquet

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"tap-workday-raas/tap/sink/internal/table"
)

// Workday's schemas give no scale. One taken from the rows would change a column's type between runs.
const (
	precision   = 38
	scale       = 12
	decimalSize = 16
)

// appendDecimal appends a decimal times 10^scale as a big-endian integer, and reports whether that is exact.
func appendDecimal(dst, cell []byte) ([]byte, bool) {
	negative, whole, fraction := table.Digits(cell)
	if len(fraction) > scale {
		fraction = bytes.TrimRight(fraction, "0")
	}
	if len(whole) > precision-scale || len(fraction) > scale {
		return dst, false
	}
	var n uint128
	for _, digit := range whole {
		n = n.timesPlus(10, uint64(digit-'0'))
	}
	part, unit := uint64(0), uint64(1)
	for i := range scale {
		if part, unit = part*10, unit*10; i < len(fraction) {
			part += uint64(fraction[i] - '0')
		}
	}
	if n = n.timesPlus(unit, part); negative {
		n = uint128{^n.high, ^n.low}.timesPlus(1, 1)
	}
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, n.high), n.low), true
}

type uint128 struct{ high, low uint64 }

func (n uint128) timesPlus(factor, term uint64) uint128 {
	overflow, low := bits.Mul64(n.low, factor)
	low, carry := bits.Add64(low, term, 0)
	return uint128{n.high*factor + overflow + carry, low}
}
