package workdaytest

import (
	"maps"
	"slices"
	"time"
)

// Timeline holds a report's effective-dated changes. Workday has two clocks: when
// a change was entered, and when it applies. A request sees the changes that are
// past by both, unless an EffectiveAsOf or EnteredAsOf prompt names another moment.
type Timeline struct {
	Key string // the column that identifies a row

	// Updated is the column that holds a row's last entry time, if any. It does
	// not move when a change takes effect.
	Updated           string
	CorrectionsUpdate bool // a correction moves Updated
	RescindsUpdate    bool // so does a rescind

	changes []change
}

// Change is one business event, such as a hire, a raise or a termination.
type Change struct {
	Entered, Effective time.Time

	Cells   Row  // the key, and the cells that change; an unknown key adds a row
	Removes bool // the row leaves the report
}

// ChangeID names a change that was entered.
type ChangeID int

type change struct {
	Change
	corrections []correction
	rescinded   time.Time
}

type correction struct {
	entered time.Time
	cells   Row
}

// Enter records a change.
func (t *Timeline) Enter(c Change) ChangeID {
	t.changes = append(t.changes, change{Change: c})
	return ChangeID(len(t.changes) - 1)
}

// Correct replaces some of a change's cells, on every date since it took effect.
func (t *Timeline) Correct(id ChangeID, entered time.Time, cells Row) {
	t.changes[id].corrections = append(t.changes[id].corrections, correction{entered, cells})
}

// Rescind undoes a change, as if it had never taken effect.
func (t *Timeline) Rescind(id ChangeID, entered time.Time) {
	if t.changes[id].rescinded.IsZero() {
		t.changes[id].rescinded = entered
	}
}

// ChangesTo lists the changes to the row with a key, in the order of Enter.
func (t *Timeline) ChangesTo(key any) (ids []ChangeID) {
	for id, c := range t.changes {
		if c.Cells[t.Key] == key {
			ids = append(ids, ChangeID(id))
		}
	}
	return ids
}

// apply returns the rows as they were at one moment by each clock.
func (t *Timeline) apply(rows []Row, entered, effective time.Time) []Row {
	if len(t.changes) == 0 {
		return rows
	}
	var changes []change
	for _, c := range t.changes {
		if !c.Entered.After(entered) {
			changes = append(changes, c.knownAt(entered))
		}
	}
	slices.SortStableFunc(changes, func(a, b change) int { return a.Effective.Compare(b.Effective) })

	rows = slices.Clone(rows) // each row is copied before it changes
	places := map[any]int{}
	for i, row := range rows {
		places[row[t.Key]] = i
	}
	for _, c := range changes {
		if !c.rescinded.IsZero() || c.Effective.After(effective) {
			continue
		}
		key := c.Cells[t.Key]
		if _, known := places[key]; !known {
			places[key], rows = len(rows), append(rows, nil)
		}
		rows[places[key]] = c.applyTo(rows[places[key]])
	}
	for _, c := range changes {
		if i, known := places[c.Cells[t.Key]]; known && rows[i] != nil && t.Updated != "" {
			if before, _ := rows[i][t.Updated].(time.Time); t.lastEntry(c).After(before) {
				rows[i] = maps.Clone(rows[i])
				rows[i][t.Updated] = t.lastEntry(c)
			}
		}
	}
	return slices.DeleteFunc(rows, func(row Row) bool { return row == nil })
}

func (t *Timeline) lastEntry(c change) time.Time {
	entries := []time.Time{c.Entered}
	if t.CorrectionsUpdate {
		for _, each := range c.corrections {
			entries = append(entries, each.entered)
		}
	}
	if t.RescindsUpdate {
		entries = append(entries, c.rescinded)
	}
	return slices.MaxFunc(entries, time.Time.Compare)
}

// knownAt leaves out the corrections and the rescind that were entered later.
func (c change) knownAt(entered time.Time) change {
	c.corrections = slices.DeleteFunc(slices.Clone(c.corrections), func(each correction) bool { return each.entered.After(entered) })
	if c.rescinded.After(entered) {
		c.rescinded = time.Time{}
	}
	return c
}

// applyTo takes and returns nil for a row that is not in the report.
func (c change) applyTo(row Row) Row {
	if c.Removes {
		return nil
	}
	row = written(maps.Clone(row))
	maps.Copy(row, c.Cells)
	for _, each := range c.corrections {
		maps.Copy(row, each.cells)
	}
	return row
}

func cloneChanges(changes []change) []change {
	changes = slices.Clone(changes)
	for i := range changes {
		c := &changes[i]
		c.Cells, c.corrections = cloneRow(c.Cells), slices.Clone(c.corrections)
		for n := range c.corrections {
			c.corrections[n].cells = cloneRow(c.corrections[n].cells)
		}
	}
	return changes
}
