package workdaytest

import (
	"encoding/binary"
	"encoding/hex"
	"hash/fnv"
	"strconv"
	"time"
)

const day = 24 * time.Hour

// cell appends the text of a column in generated row i.
type cell = func(dst []byte, i int) []byte

// random gives each row a random number of its own, with no state between rows.
// Columns that must agree, such as a city and its country, share one.
type random uint64

func (c Company) random(name string) random {
	h := fnv.New64a()
	h.Write([]byte(name))
	return random(random(h.Sum64() ^ c.Seed).bits(0))
}

// bits is output i of SplitMix64, which unlike math/rand can start anywhere.
func (d random) bits(i int) uint64 {
	z := uint64(d) + uint64(i+1)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func (d random) intN(i, sides int) int { return int(d.bits(i) % uint64(sides)) }

func (d random) chance(i, percent int) bool { return d.intN(i, 100) < percent }

func (d random) pick(choices ...string) cell {
	return func(dst []byte, i int) []byte { return append(dst, choices[d.intN(i, len(choices))]...) }
}

// of gives the cell of one of the first n rows of another report.
func (d random) of(n int, c cell) cell {
	return func(dst []byte, i int) []byte { return c(dst, d.intN(i, max(n, 1))) }
}

// sometimes fills a share of the rows and leaves the rest empty.
func (d random) sometimes(percent int, c cell) cell {
	return func(dst []byte, i int) []byte {
		if d.chance(i, percent) {
			return c(dst, i)
		}
		return dst
	}
}

func (d random) flag(percent int) cell {
	return func(dst []byte, i int) []byte {
		if d.chance(i, percent) {
			return append(dst, '1')
		}
		return append(dst, '0')
	}
}

func (d random) whole(low, high int) cell {
	return func(dst []byte, i int) []byte { return strconv.AppendInt(dst, int64(low+d.intN(i, high-low+1)), 10) }
}

// money gives amounts in cents, with no trailing zeros, as Workday writes them.
func (d random) money(low, high int) cell {
	return func(dst []byte, i int) []byte {
		cents := low*100 + d.intN(i, (high-low)*100)
		if cents < 0 {
			dst, cents = append(dst, '-'), -cents
		}
		dst = strconv.AppendInt(dst, int64(cents/100), 10)
		if cents%100 != 0 {
			dst = append(dst, '.', byte('0'+cents/10%10))
		}
		if cents%10 != 0 {
			dst = append(dst, byte('0'+cents%10))
		}
		return dst
	}
}

// wid gives Workday IDs: 32 hexadecimal digits.
func (d random) wid(dst []byte, i int) []byte {
	var id [16]byte
	binary.BigEndian.PutUint64(id[:], d.bits(2*i))
	binary.BigEndian.PutUint64(id[8:], d.bits(2*i+1))
	return hex.AppendEncode(dst, id[:])
}

// before gives days in the years that lead up to another time.
func (d random) before(later func(int) time.Time, least, most int) func(int) time.Time {
	return func(i int) time.Time {
		return later(i).UTC().Add(-time.Duration(1+least*365+d.intN(i, (most-least)*365)) * day)
	}
}

// serial numbers the rows from 1, with zeros to fill a width.
func serial(prefix string, width int) cell {
	return func(dst []byte, i int) []byte {
		var scratch [20]byte
		digits := strconv.AppendInt(scratch[:0], int64(i+1), 10)
		dst = append(dst, prefix...)
		for range width - len(digits) {
			dst = append(dst, '0')
		}
		return append(dst, digits...)
	}
}

// cycle gives row i the ith choice, and starts again after the last.
func cycle(choices ...string) cell {
	return func(dst []byte, i int) []byte { return append(dst, choices[i%len(choices)]...) }
}

func join(separator string, first, second cell) cell {
	return func(dst []byte, i int) []byte { return second(append(first(dst, i), separator...), i) }
}
