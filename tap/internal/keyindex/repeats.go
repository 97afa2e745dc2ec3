package keyindex

import (
	"encoding/binary"
	"math/bits"
)

// Repeats finds the keys that may come more than once, in two bytes a row, so that only those need an [Index].
// It misses none, and wrongly takes about one in fifty others.
//
// It is two Bloom filters side by side: the low half of each word for keys that have been added,
// and the high half for keys that seemed to be there already.
type Repeats []uint64

// NewRepeats has room for a number of rows.
func NewRepeats(rows int64) Repeats { return make(Repeats, rows/4+1) }

// Add takes the key of one row.
func (r Repeats) Add(key [16]byte) {
	word, mask := r.place(key)
	if *word&mask == mask {
		*word |= mask << 32
	}
	*word |= mask
}

// Has says whether a key may have been added more than once. For nil, any may.
func (r Repeats) Has(key [16]byte) bool {
	if r == nil {
		return true
	}
	word, mask := r.place(key)
	return *word>>32&mask == mask
}

func (r Repeats) place(key [16]byte) (word *uint64, mask uint64) {
	i, _ := bits.Mul64(binary.LittleEndian.Uint64(key[:]), uint64(len(r)))
	return &r[i], 1<<(key[8]%32) | 1<<(key[9]%32) | 1<<(key[10]%32)
}
