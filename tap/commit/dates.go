package commit

import (
	"time"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/state"
)

// checkDates checks each date of a history alone, and returns the state with the baseline for the next.
// The guard sees only the newest dates, so a company that shrank years ago raises no alarm.
func (c *Committer) checkDates(u source.Unit, s state.Stream) (_ state.Stream, err error) {
	endsTable := u.EndsFirstLoad || u.Kind == source.Snapshot && !u.Partial
	for i, date := range u.Dates {
		if date.Readings != nil {
			err = c.checkControl(source.Unit{Reads: u.Reads[i : i+1], Readings: date.Readings})
		}
		if err == nil && (date.JustEnded || endsTable && i == len(u.Dates)-1) {
			counts := c.deduper.count(u.Reads[i], c.columns.shape.Columns)
			err = c.guard.checkDate(s.LastDate, counts, date.JustEnded)
			s = s.DateSent(counts, date.JustEnded)
		}
		if err != nil {
			return s, onDate(date.Day, err)
		}
	}
	return s, nil
}

// onDate names the date in a failure, which stays a loss if it is one.
func onDate(day time.Time, err error) error {
	place := "as of " + day.Format(time.DateOnly)
	if l, ok := err.(*loss); ok { //nolint:errorlint // the guard does not wrap it
		l.err = l.err.In("%s", place)
		return l
	}
	return fault.Within(place, err)
}

// checkDate compares a date with the newest one that the table has: the date before, or else the same one.
// A permission that is lost late in a whole read empties too few dates to show in the total.
func (g *guard) checkDate(before state.LastDate, now state.Counts, justEnded bool) error {
	if g.baseline == nil {
		return g.checkMinRows(now.Rows)
	}
	when := whenLastRead
	if justEnded {
		when = onDateBefore
	}
	return g.compare(&state.Counts{Rows: before.DateRows, Filled: before.DateFilled}, now, false, when)
}
