package keyindex

// Bitset is a set of positions. Its zero value is empty.
type Bitset []uint64

// Add puts a position in the set.
func (b *Bitset) Add(i uint32) {
	if missing := int(i/64) + 1 - len(*b); missing > 0 {
		*b = append(*b, make([]uint64, missing)...)
	}
	(*b)[i/64] |= 1 << (i % 64)
}

// Has says whether a position is in the set.
func (b Bitset) Has(i uint32) bool {
	return int(i/64) < len(b) && b[i/64]&(1<<(i%64)) != 0
}

// Count is the number of members among n from first on.
func (b Bitset) Count(first uint32, n int64) (members int64) {
	for i := range min(n, int64(len(b))*64-int64(first)) {
		if b.Has(first + uint32(i)) {
			members++
		}
	}
	return members
}
