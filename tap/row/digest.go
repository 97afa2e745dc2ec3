package row

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"iter"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/row/value"
)

// Key stands for the values of a row's key columns, or for the whole row if it has none.
type Key = [keySize]byte

// Digest is what the checks need of a row, so that no row is parsed twice.
type Digest struct {
	Key     Key      // a hash of the key columns; the change store keeps it, so its form must never change
	Content uint64   // a hash of the encoded row
	Cells   []byte   // the key's values as they are sent, each ended by a newline, in order of their columns' output names
	Sums    [][]byte // plain decimal text, empty for null; valid until the next digest
}

// A digest is stored as bytes: Key, Content, the length of Cells, Cells, and then each of Sums with a semicolon after it.
const (
	keySize    = 16
	digestSize = keySize + 8
	sumEnd     = ';'
)

// Digests yields the digests of a batch whose layout has the given number of sums.
func Digests(frame []byte, sums int) iter.Seq[Digest] {
	return func(yield func(Digest) bool) {
		digest := Digest{Sums: make([][]byte, sums)}
		for rest := frame; len(rest) > 0; {
			digest.Key, digest.Content = [keySize]byte(rest), binary.LittleEndian.Uint64(rest[keySize:])
			size, n := binary.Uvarint(rest[digestSize:])
			digest.Cells, rest = rest[digestSize+n:][:size], rest[digestSize+n:][size:]
			for i := range digest.Sums {
				digest.Sums[i], rest, _ = bytes.Cut(rest, []byte{sumEnd})
			}
			if !yield(digest) {
				return
			}
		}
	}
}

// digester makes the digests of one builder's rows.
type digester struct {
	wanted    bool
	rowHash   bool
	keyCells  bool
	key, sums []*Cell
	scratch   []byte
}

func newDigester(layout Layout, top *Object) digester {
	d := digester{
		wanted:  layout.Digested || len(layout.Key) > 0 || len(layout.Sums) > 0,
		rowHash: catalog.IsRowHash(layout.Key),
		sums:    digestCells(top, layout.Sums),
	}
	if !d.rowHash {
		d.key, d.keyCells = digestCells(top, layout.Key), layout.KeyCells
		slices.SortFunc(d.key, func(a, b *Cell) int { return strings.Compare(a.As, b.As) })
	}
	return d
}

// digestCells finds the named cells, and makes formats set their text. An unknown name gives an empty cell.
func digestCells(top *Object, names []string) []*Cell {
	cells := make([]*Cell, len(names))
	for i, name := range names {
		cells[i] = &Cell{Path: catalog.Path{name}}
		if at := slices.IndexFunc(top.cells, func(c Cell) bool { return c.Name == name }); at >= 0 {
			c := &top.cells[at]
			c.Unused, c.Plain, cells[i] = false, false, c
		}
	}
	return cells
}

func (d *digester) appendDigest(dst []byte, top *Object, row []byte) ([]byte, error) {
	key, err := d.keyOf(top, row)
	if err != nil {
		return nil, err
	}
	dst = binary.LittleEndian.AppendUint64(append(dst, key[:]...), xxh3.Hash(row))
	if d.scratch = d.scratch[:0]; d.keyCells {
		for _, c := range d.key {
			d.scratch = append(append(d.scratch, c.value...), '\n')
		}
	}
	dst = append(binary.AppendUvarint(dst, uint64(len(d.scratch))), d.scratch...)
	for _, c := range d.sums {
		if top.has(c) {
			var ok bool
			if dst, ok = value.AppendDecimal(dst, c.text); !ok {
				return nil, value.WrongType(c.Path, catalog.Decimal)
			}
		}
		dst = append(dst, sumEnd)
	}
	return dst, nil
}

func (d *digester) keyOf(top *Object, row []byte) (key [keySize]byte, err error) {
	if d.rowHash {
		d.scratch = top.appendHashInput(d.scratch[:0])
		sum := sha256.Sum256(d.scratch)
		return [keySize]byte(sum[:]), nil
	}
	if len(d.key) == 0 {
		return xxh3.Hash128(row).Bytes(), nil
	}
	d.scratch = d.scratch[:0]
	for _, c := range d.key {
		if !top.has(c) {
			return key, fault.Key.Errorf("the key column %s is empty", c.Path).
				WithFix("filter such rows out of the report, or set key_properties to columns that every row fills; %s; %s", fault.ForNewKey, fault.ToSeeRow)
		}
		// No encoded value holds a line break, so two keys cannot run together.
		d.scratch = append(top.appendKeyCell(d.scratch, c), '\n')
	}
	return xxh3.Hash128(d.scratch).Bytes(), nil
}

// appendKeyCell writes the same bytes for values that a warehouse treats as equal, such as 1 and 1.0.
func (o *Object) appendKeyCell(dst []byte, c *Cell) []byte {
	start := len(dst)
	switch {
	case c.Form == catalog.Hashed, c.Type != catalog.Decimal && c.Type != catalog.DateTime:
		return append(dst, c.value...)
	case c.Type == catalog.Decimal:
		dst, _ = value.AppendDecimal(dst, c.text)
	default:
		dst, _ = value.AppendInstant(dst, c.text, false, o.builder.zone)
		dst = bytes.TrimSuffix(dst, []byte("Z"))
	}
	text := dst[start:]
	if bytes.IndexByte(text, '.') >= 0 {
		text = bytes.TrimSuffix(bytes.TrimRight(text, "0"), []byte("."))
	}
	if string(text) == "-0" {
		text = text[1:]
	}
	return append(dst[:start], text...)
}

// appendHashInput writes what the row hash covers: the object's filled members, sorted by
// name. Warehouses keep the hash as a key, so this form must never change.
func (o *Object) appendHashInput(dst []byte) []byte {
	start, extra := len(dst), o.extra // sorted by appendTo
	for _, c := range o.sorted {
		for ; len(extra) > 0 && extra[0].member < c.member; extra = extra[1:] {
			dst = o.appendFilled(dst, extra[0])
		}
		dst = o.appendFilled(dst, c)
	}
	for _, c := range extra {
		dst = o.appendFilled(dst, c)
	}
	return closeObject(dst, start)
}

func (o *Object) appendFilled(dst []byte, c *Cell) []byte {
	switch {
	case !o.has(c):
		return dst
	case c.Group != nil:
		return append(append(dst, c.member...), c.hashInput...)
	default:
		return append(append(dst, c.member...), c.value...)
	}
}
