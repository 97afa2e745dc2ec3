package event

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize"
)

// Changes is how the rows that were read compare with those that were sent before.
type Changes struct {
	New       int64  `json:"new"`
	Changed   int64  `json:"changed"` // or sent again, since the target may lack the last version
	Deleted   int64  `json:"deleted"`
	Unchanged int64  `json:"unchanged"`
	Missed    *int64 `json:"missed_by_date_filter,omitempty"` // of those changes; nil if that was not counted
}

// Plus adds up two counts. Either may be nil.
func (c *Changes) Plus(more *Changes) *Changes {
	if c == nil || more == nil {
		return cmp.Or(c, more)
	}
	sum := &Changes{c.New + more.New, c.Changed + more.Changed, c.Deleted + more.Deleted, c.Unchanged + more.Unchanged, cmp.Or(c.Missed, more.Missed)}
	if c.Missed != nil && more.Missed != nil {
		sum.Missed = new(*c.Missed + *more.Missed)
	}
	return sum
}

// Read is how many distinct rows were compared.
func (c *Changes) Read() int64 { return c.New + c.Changed + c.Unchanged }

// String gives the counts in words.
func (c *Changes) String() string {
	text := fmt.Sprintf("%s read, %s new, %s changed, %s deleted, %s unchanged",
		humanize.Comma(c.Read()), humanize.Comma(c.New), humanize.Comma(c.Changed), humanize.Comma(c.Deleted), humanize.Comma(c.Unchanged))
	if c.Missed != nil {
		text += "; the date filter had missed " + Count(*c.Missed, "change")
	}
	return text
}

// Compared adds to the report's counts of changes.
func (m *Meter) Compared(more Changes) {
	m.update(func(t *Tally) { t.Changes = t.Changes.Plus(&more) })
}
