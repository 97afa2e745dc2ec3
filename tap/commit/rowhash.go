package commit

import (
	"encoding/hex"
	"strconv"

	"tap-workday-raas/tap/internal/keyindex"
)

// rowHashes makes the values of _row_hash. Identical rows are numbered, so that each has its own.
type rowHashes struct{ seen keyindex.Index }

// appendNext appends the value of the next row with this digest.
func (h *rowHashes) appendNext(dst []byte, digest [16]byte) []byte {
	dst = hex.AppendEncode(dst, digest[:])
	known, found := h.seen.Add(digest)
	copies := known.Content() + 1
	known.Set(0, copies)
	if found {
		dst = strconv.AppendUint(append(dst, '-'), copies, 10)
	}
	return dst
}
