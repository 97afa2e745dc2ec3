package row

import (
	"bytes"
	"iter"

	"tap-workday-raas/catalog"
)

// Rewriter gives encoded rows their final form in one pass. One goroutine may use it at a time.
type Rewriter struct {
	encoder  *Encoder
	widener  *widener // nil if no column was found in the rows
	out, row []byte
}

// Rewriter returns a rewriter for this encoder's batches. If wider is not nil, the rows are
// put in its order, with an explicit null for each Sent column that they lack, in groups too.
func (e *Encoder) Rewriter(wider []catalog.Column) *Rewriter {
	r := &Rewriter{encoder: e}
	if wider != nil {
		r.widener = newWidener(wider)
	}
	return r
}

// Pieces cuts a batch into runs of rows that are still small once they have the nulls of the found columns.
func (r *Rewriter) Pieces(batch []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		start, end, growth := 0, 0, 0
		for r.widener != nil && end < len(batch) {
			row, _, _ := bytes.Cut(batch[end:], []byte{'\n'})
			if growth >= 2*chunkSize {
				if !yield(batch[start:end]) {
					return
				}
				start, growth = end, 0
			}
			end, growth = end+len(row)+1, growth+bytes.Count(row, []byte{'{'})*r.widener.nulls
		}
		yield(batch[start:])
	}
}

// Rewrite returns a batch's rows as JSON, valid until the next call. If nothing needs to change,
// that is the batch itself. Unless each is nil, it is called for every row in order, and says
// whether to keep the row and which members, such as `"a":1,"b":2`, to add at its end.
func (r *Rewriter) Rewrite(batch []byte, each func() (members []byte, keep bool)) []byte {
	if each == nil && r.widener == nil && !hasPlaceholder(batch) {
		return batch
	}
	r.out = r.out[:0]
	done, end := 0, 0 // batch[done:end] is rows that need no change, and are not yet copied
	for row := range bytes.Lines(batch) {
		members, keep := []byte(nil), true
		if each != nil {
			members, keep = each()
		}
		if !keep || len(members) > 0 || r.widener != nil || hasPlaceholder(row) {
			r.out, done = append(r.out, batch[done:end]...), end+len(row)
			if keep {
				r.out = r.appendRow(r.out, row[:len(row)-1], members)
			}
		}
		end += len(row)
	}
	if done == 0 {
		return batch
	}
	r.out = append(r.out, batch[done:]...)
	return r.out
}

func (r *Rewriter) appendRow(dst, row, members []byte) []byte {
	if r.widener == nil {
		dst = r.encoder.appendExpanded(dst, row)
	} else {
		r.row = r.encoder.appendExpanded(r.row[:0], row)
		dst = r.widener.appendRow(dst, r.row)
	}
	return AppendMembers(dst, members)
}

// AppendMembers adds members, such as `"a":1,"b":2`, to the compact object that dst ends with, and then a newline.
func AppendMembers(dst, members []byte) []byte {
	dst = dst[:len(dst)-len("}")]
	if len(members) > 0 && dst[len(dst)-1] != '{' {
		dst = append(dst, ',')
	}
	return append(append(dst, members...), "}\n"...)
}
