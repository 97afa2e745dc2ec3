package cdc

import (
	"encoding/binary"
	"iter"

	"github.com/zeebo/xxh3"

	"tap-workday-raas/tap/row"
)

// status is what the target has of a key.
type status byte

const (
	sent    status = iota // the row whose digest is the entry's value
	unknown               // any row, or none
	deleted               // a delete record, sent with the generation whose time is the entry's value
)

// entry is what the store knows of one key. A later entry of the key replaces it.
type entry struct {
	key    row.Key
	cells  []byte // as in [row.Digest]
	status status
	absent bool // the last whole read lacked it
	value  uint64
}

// An entry is stored as a byte of its status and flags, its value, the length of its cells, and its cells.
// Its key follows only if it is not the hash of the cells, as for a number with zeros at its end.
const (
	statusBits = 0b11
	absentBit  = 1 << 2
	keyBit     = 1 << 3
)

func (e entry) appendTo(block []byte) []byte {
	flags := byte(e.status)
	if e.absent {
		flags |= absentBit
	}
	if e.key != xxh3.Hash128(e.cells).Bytes() {
		flags |= keyBit
	}
	block = binary.LittleEndian.AppendUint64(append(block, flags), e.value)
	block = append(binary.AppendUvarint(block, uint64(len(e.cells))), e.cells...)
	if flags&keyBit != 0 {
		block = append(block, e.key[:]...)
	}
	return block
}

// entries reads a block. Decryption has shown that appendTo wrote it.
func entries(block []byte) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for rest := block; len(rest) > 0; {
			flags := rest[0]
			e := entry{status: status(flags & statusBits), absent: flags&absentBit != 0, value: binary.LittleEndian.Uint64(rest[1:])}
			size, n := binary.Uvarint(rest[9:])
			e.cells, rest = rest[9+n:][:size], rest[9+n:][size:]
			if flags&keyBit != 0 {
				e.key, rest = row.Key(rest), rest[len(e.key):]
			} else {
				e.key = xxh3.Hash128(e.cells).Bytes()
			}
			if !yield(e) {
				return
			}
		}
	}
}
