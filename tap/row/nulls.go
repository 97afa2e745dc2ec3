package row

import "bytes"

// A row that is mostly nulls can be twenty times the size of its source. So until the row
// is sent, a placeholder stands for each long run of nulls. It is a zero byte, which no
// JSON text holds, and then the offsets at which the run starts and ends in Object.nulls.
const (
	placeholderStart = 0
	placeholderSize  = 1 + 4 + 4
	minNullRun       = 96 // bytes
)

// appendPlaceholder appends what stands for o.nulls[from:to].
func (o *Object) appendPlaceholder(dst []byte, from, to int) []byte {
	// The first byte stays, since it may become the opening brace.
	return appendOffset(appendOffset(append(dst, o.nulls[from], placeholderStart), from+1), to)
}

// appendExpanded appends rows with each placeholder replaced by its nulls.
func (e *Encoder) appendExpanded(dst, rows []byte) []byte {
	for {
		i := bytes.IndexByte(rows, placeholderStart)
		if i < 0 {
			return append(dst, rows...)
		}
		dst = append(append(dst, rows[:i]...), e.nulls[readOffset(rows[i+1:]):readOffset(rows[i+5:])]...)
		rows = rows[i+placeholderSize:]
	}
}

func hasPlaceholder(rows []byte) bool { return bytes.IndexByte(rows, placeholderStart) >= 0 }

// appendOffset sets the high bit of every byte, so that none is a newline.
func appendOffset(dst []byte, n int) []byte {
	return append(dst, byte(n)|0x80, byte(n>>7)|0x80, byte(n>>14)|0x80, byte(n>>21)|0x80)
}

func readOffset(b []byte) int {
	return int(b[3]&0x7F)<<21 | int(b[2]&0x7F)<<14 | int(b[1]&0x7F)<<7 | int(b[0]&0x7F)
}
