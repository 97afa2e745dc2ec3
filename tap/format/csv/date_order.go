package csv

import (
	"bytes"
	"slices"
	"strings"
	"sync/atomic"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/row"
)

// maxWaiting is how much of a file is held in memory until a row shows the order of its dates.
const maxWaiting = 16 << 20

// dateOrder is what a date shows of how its column is written.
type dateOrder int32

const (
	noOrder     dateOrder = iota // it starts with its year, or names its month
	eitherOrder                  // 01/02/2024
	dayFirst                     // 31/01/2024
	monthFirst                   // 01/31/2024
)

func orderOf(date string) dateOrder {
	parts := strings.FieldsFunc(date, func(c rune) bool { return c == '/' || c == '-' || c == '.' })
	if len(parts) != 3 || len(parts[0]) > 2 || strings.Trim(parts[0]+parts[1], digits) != "" {
		return noOrder
	}
	switch isDay := func(part string) bool { return len(part) == 2 && part > "12" }; {
	case isDay(parts[0]):
		return dayFirst
	case isDay(parts[1]):
		return monthFirst
	default:
		return eitherOrder
	}
}

// sharedOrder is a column's order, which is set while earlier rows are being parsed.
type sharedOrder struct{ order atomic.Int32 }

func (s *sharedOrder) get() dateOrder { return dateOrder(s.order.Load()) }

// dateWatch finds the order of each date column. From a date that could be in either
// order, it keeps the rows from the parser until one of them has settled the question.
type dateWatch struct {
	*table
	open    []int // the columns whose order is not settled
	cells   [][]byte
	waiting []record
	size    int
}

func newDateWatch(t *table, columns []catalog.Column) *dateWatch {
	w := &dateWatch{table: t}
	for _, c := range columns {
		if (c.Type == catalog.Date || c.Type == catalog.DateTime) && c.Use == catalog.Sent && t.normalizer.dateLayout == "" {
			if at := slices.Index(t.names, c.Name); at >= 0 {
				w.open = append(w.open, at)
			}
		}
	}
	return w
}

func (w *dateWatch) pass(r record, p *row.Pipeline) {
	if len(w.open) > 0 && w.inDoubt(r) {
		w.waiting, w.size = append(w.waiting, record{bytes.Clone(r.text), r.line}), w.size+len(r.text)
		if w.size > maxWaiting {
			w.open = nil
			w.release(p)
		}
		return
	}
	w.release(p)
	p.Add(r.text, r.line, 0)
}

// inDoubt looks at a row's dates, and says whether any date so far could be in either order.
func (w *dateWatch) inDoubt(r record) (doubt bool) {
	w.cells, _, _ = w.split(w.cells[:0], r.text)
	w.open = slices.DeleteFunc(w.open, func(at int) (settled bool) {
		order := w.orders[at].get()
		if at < len(w.cells) && isFilled(w.cells[at]) {
			date, _ := cutClock(string(bytes.TrimSpace(w.cells[at])), digits)
			order = max(order, orderOf(date))
			w.orders[at].order.Store(int32(order))
			settled = order != eitherOrder
		}
		doubt = doubt || order == eitherOrder
		return settled
	})
	return doubt
}

func (w *dateWatch) release(p *row.Pipeline) {
	for _, r := range w.waiting {
		p.Add(r.text, r.line, 0)
	}
	w.waiting, w.size = nil, 0
}
