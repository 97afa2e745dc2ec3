package row

import (
	"bytes"
	"unsafe"

	"github.com/tidwall/gjson"

	"tap-workday-raas/catalog"
)

// widener rewrites the objects of one level in the order of its columns, with a null for
// each that they lack. Members that are not among the columns come last.
type widener struct {
	slots  []slot
	byName map[string]int
	others []byte
	nulls  int // the size of the members of an object with no values, at this level or a deeper one
}

type slot struct {
	name   string
	member string
	group  *widener
	value  string // in the current object
}

func newWidener(columns []catalog.Column) *widener {
	w := &widener{byName: make(map[string]int, len(columns))}
	own := 0
	for _, column := range columns {
		if column.Use != catalog.Sent {
			continue
		}
		s := slot{name: column.As, member: member(column.As), value: null}
		if column.Type == catalog.Group {
			s.group = newWidener(column.Children)
			w.nulls = max(w.nulls, s.group.nulls)
		}
		own += len(s.member) + len(null)
		w.byName[column.As] = len(w.slots)
		w.slots = append(w.slots, s)
	}
	w.nulls = max(w.nulls, own)
	return w
}

func (w *widener) appendRow(dst, row []byte) []byte {
	// gjson reads only strings. This one is not used after the call, so it needs no copy.
	return w.appendObject(dst, gjson.Parse(unsafe.String(unsafe.SliceData(row), len(row))), len(dst), true)
}

func (w *widener) appendGroup(dst []byte, value gjson.Result, rowStart int) []byte {
	switch {
	case value.IsObject():
		return w.appendObject(dst, value, rowStart, len(dst)-rowStart < maxPadded)
	case value.IsArray():
		dst = append(dst, '[')
		value.ForEach(func(_, row gjson.Result) bool {
			dst = append(w.appendGroup(dst, row, rowStart), ',')
			return true
		})
		return append(bytes.TrimSuffix(dst, []byte(",")), ']')
	default:
		return append(dst, value.Raw...)
	}
}

func (w *widener) appendObject(dst []byte, object gjson.Result, rowStart int, padded bool) []byte {
	w.others = w.others[:0]
	next := 0
	object.ForEachRaw(func(name, value string) bool {
		// Most members are in order already, and need no look-up.
		i, ok := next, next < len(w.slots) && w.slots[next].name == name
		if !ok {
			i, ok = w.byName[name]
		}
		if ok {
			w.slots[i].value, next = value, i+1
		} else {
			w.others = append(append(w.others, member(name)...), value...)
		}
		return true
	})
	start := len(dst)
	for i := range w.slots {
		s := &w.slots[i]
		switch {
		case !padded && s.value == null:
		case s.group != nil:
			dst = s.group.appendGroup(append(dst, s.member...), gjson.Parse(s.value), rowStart)
		default:
			dst = append(append(dst, s.member...), s.value...)
		}
		s.value = null
	}
	return closeObject(append(dst, w.others...), start)
}
