package csv

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/row"
)

// footer holds back the last records, until it is known whether they are below the table.
type footer struct {
	header
	skip    int  // lines to leave out, up to the last that is not blank
	trusted bool // every line is a row, whatever it looks like
	pass    func(record)

	held      []heldRecord
	size      int    // of the held text
	spare     []byte // for the next held record
	emptyLead bool   // a row that was passed on has an empty first cell
}

type heldRecord struct {
	record
	blank bool
}

// kept is how many records are held beside the skipped ones. A total may have a few lines below it.
const kept = 4

func newFooter(h header, skip *int, pass func(record)) *footer {
	f := &footer{header: h, pass: pass}
	if skip != nil {
		f.skip, f.trusted = *skip, *skip == 0
	}
	return f
}

func (f *footer) add(r record, blank bool) error {
	r.text, f.spare = append(f.spare[:0], r.text...), nil
	f.held, f.size = append(f.held, heldRecord{r, blank}), f.size+len(r.text)
	if extra := len(f.held) - f.skip - kept; extra > 0 && !blank {
		if at := slices.IndexFunc(f.held[:extra], f.isSubtotal); at >= 0 {
			return fault.Response.Errorf("the line looks like a subtotal, not like a row").
				WithFix("turn the report's subtotals off; if this is a row, set skip_last_rows to 0, or deliver the report as JSON").In("line %d", f.held[at].line)
		}
		f.passOn(extra)
	}
	if f.size > (f.skip+kept+1)*row.MaxRowSize || len(f.held) > maxHeld {
		return tooManyBlanks()
	}
	return nil
}

// maxHeld bounds the memory that a run of blank rows takes. A spreadsheet has no more rows than this.
const maxHeld = 1 << 20

func (f *footer) passOn(n int) {
	for _, r := range f.held[:n] {
		f.pass(r.record)
		f.emptyLead = f.emptyLead || f.startsEmpty(r)
		f.size, f.spare = f.size-len(r.text), r.text
	}
	f.held = f.held[:copy(f.held, f.held[n:])]
}

// finish takes the error that ended the records, and passes on the rest of the table.
func (f *footer) finish(end error) error {
	f.dropBlanks()
	f.held = f.held[:max(0, len(f.held)-f.skip)]
	f.dropBlanks()
	below := slices.IndexFunc(f.held, f.isTotal)
	if last := len(f.held) - 1; below < 0 && last > 0 && f.isUnlike(f.held[last], f.held[last-1]) {
		below = last
	}
	switch {
	case !errors.Is(end, io.EOF):
	case below >= 0 && !f.trusted && len(f.names) > 1:
		end = fault.Response.Errorf("the line looks like a total or a notice, not like a row").
			WithFix("set skip_last_rows to the number of lines below the table, or to 0 if this is a row").In("line %d", f.held[below].line)
		f.held = nil // the lines around it may be notices too, whose errors would say less
	default:
		end = nil
	}
	f.passOn(len(f.held))
	return end
}

func (f *footer) dropBlanks() {
	for len(f.held) > 0 && f.held[len(f.held)-1].blank {
		f.held = f.held[:len(f.held)-1]
	}
}

var totalLabel = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\PL*((grand|sub|report|overall|row|record)\W*)?(totals?|totaal|totale|sum|summe|gesamt|count)` +
		`(\PL+(for .*|of .*|rows?|records?|count|amount|general))*\PL*$`)
})

func (f *footer) isTotal(r heldRecord) bool {
	filled := slices.DeleteFunc(f.trimmed(r.record), isEmpty)
	return len(filled) > 0 && totalLabel().MatchString(filled[0]) || f.isSubtotal(r)
}

// isSubtotal reports whether a line has a label that ends in "total", and no other word.
// Every row is tested, so most are ruled out before they are split.
func (f *footer) isSubtotal(r heldRecord) bool {
	const total = "total"
	text, delimiter := r.text, f.delimiter[0]
	for len(text) > 0 && text[0] == delimiter {
		text = text[1:]
	}
	end := bytes.IndexByte(text, delimiter)
	for end > 0 && (text[end-1] == '"' || text[end-1] == ':' || text[end-1] == ' ' || text[end-1] == 's') {
		end--
	}
	if end < len(total) || !bytes.EqualFold(text[end-len(total):end], []byte(total)) || f.trusted {
		return false
	}
	filled := slices.DeleteFunc(f.trimmed(r.record), isEmpty)
	return len(filled) > 1 && !slices.ContainsFunc(filled[1:], hasLetter)
}

func hasLetter(cell string) bool { return strings.ContainsFunc(cell, unicode.IsLetter) }

// isUnlike reports whether the last line is a total with no label, or a notice that a
// spreadsheet has padded to the table's width. The parser refuses any other width.
func (f *footer) isUnlike(last, above heldRecord) bool {
	cells, lead := f.trimmed(last.record), append(f.trimmed(above.record), "")[0]
	filled := slices.DeleteFunc(slices.Clone(cells), isEmpty)
	worded := slices.ContainsFunc(filled, hasLetter)
	switch {
	case len(cells) != len(f.names):
		return false
	case cells[0] == "":
		return !worded && len(f.held) > 2 && !f.emptyLead && !slices.ContainsFunc(f.held[:len(f.held)-1], f.startsEmpty)
	}
	words, wordsAbove := len(strings.Fields(cells[0])), len(strings.Fields(lead))
	return worded && len(filled) == 1 && (above.blank || words > wordsAbove+1 || isValue(lead) && (words > wordsAbove || !isValue(cells[0])))
}

func (f *footer) startsEmpty(r heldRecord) bool { return !r.blank && f.starts(r.text) }

func isEmpty(cell string) bool { return cell == "" }
