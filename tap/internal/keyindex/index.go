// Package keyindex remembers millions of rows by the digests of their keys, in little memory.
//
// An [Index] gives each key's position in some sequence of rows, and a [Bitset] marks positions.
package keyindex

import (
	"encoding/binary"
	"math/bits"
)

// Index maps key digests to rows in under 42 bytes a row, where a Go map takes
// over twice that. It grows one shard at a time, so it never holds two copies.
type Index struct {
	shards [256]struct {
		entries []Entry
		used    int
	}
	fetched uint32 // gives the reads of Prefetch a use, or the compiler would drop them
}

// WithRoom makes an index that takes about so many keys before it grows.
func WithRoom(keys int64) (x Index) {
	for i := range x.shards {
		x.shards[i].entries = make([]Entry, 8+keys/int64(len(x.shards))*5/4)
	}
	return x
}

// Entry is one key's row. With its shard, it tells keys apart by 104 bits of their digest.
type Entry struct {
	high    uint64
	low     uint32
	ordinal uint32 // the position plus one; 0 marks a free entry
	content uint64
}

// Position is where the row is.
func (e *Entry) Position() uint32 { return e.ordinal - 1 }

// Content is the number that was stored with the position.
func (e *Entry) Content() uint64 { return e.content }

// Set takes any position below [MaxRows].
func (e *Entry) Set(position uint32, content uint64) {
	e.ordinal, e.content = position+1, content
}

// MaxRows is how many positions there are.
const MaxRows = 1<<32 - 2

// Add returns the key's entry, and adds one if there is none. The caller must
// call Set on a new entry, since its slot looks empty until then.
func (x *Index) Add(key [16]byte) (e *Entry, found bool) {
	shard := &x.shards[key[15]]
	if shard.used >= len(shard.entries)*7/8 {
		grown := make([]Entry, max(8, len(shard.entries)*3/2))
		for _, old := range shard.entries {
			if old.ordinal != 0 {
				*slot(grown, old.high, old.low) = old
			}
		}
		shard.entries = grown
	}
	high, low := split(key)
	if e = slot(shard.entries, high, low); e.ordinal != 0 {
		return e, true
	}
	e.high, e.low = high, low
	shard.used++
	return e, false
}

// Find returns the key's entry, or nil.
func (x *Index) Find(key [16]byte) *Entry {
	if entries := x.shards[key[15]].entries; entries != nil {
		high, low := split(key)
		if e := slot(entries, high, low); e.ordinal != 0 {
			return e
		}
	}
	return nil
}

// Prefetch brings the places of some keys into the processor's cache. A lookup mostly
// waits for memory, and these waits overlap, where those of single lookups do not.
func (x *Index) Prefetch(keys [][16]byte) {
	for i := range keys {
		if entries := x.shards[keys[i][15]].entries; entries != nil {
			at, _ := bits.Mul64(binary.LittleEndian.Uint64(keys[i][:]), uint64(len(entries)))
			x.fetched |= entries[at].ordinal
		}
	}
}

func split(key [16]byte) (high uint64, low uint32) {
	return binary.LittleEndian.Uint64(key[:]), binary.LittleEndian.Uint32(key[8:])
}

func slot(entries []Entry, high uint64, low uint32) *Entry {
	i, _ := bits.Mul64(high, uint64(len(entries)))
	for {
		if e := &entries[i]; e.ordinal == 0 || e.high == high && e.low == low {
			return e
		}
		if i++; i == uint64(len(entries)) {
			i = 0
		}
	}
}
