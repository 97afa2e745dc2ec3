package workdaytest

import (
	"fmt"
	"iter"
	"maps"
	"strings"
	"time"
)

const (
	dateLayout     = time.DateOnly
	dateTimeLayout = "2006-01-02T15:04:05.000-07:00"
	instanceJoint  = "; "
)

// Record is one row of a report, written out or generated.
type Record struct {
	Index int // its place in the report, from 0

	row    Row // nil when generated
	report *Report
	zone   *time.Location
}

// Text returns a top-level cell as Workday writes it.
func (r Record) Text(column string) string {
	return string(r.appendText(nil, r.report.column(column)))
}

func (r *Report) records(zone *time.Location) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		for i := range r.Generated {
			if !r.dropped[i] && !yield(Record{i, nil, r, zone}) {
				return
			}
		}
		for i, row := range r.Rows {
			if !yield(Record{r.Generated + i, written(row), r, zone}) {
				return
			}
		}
	}
}

// cells returns a copy of the row's top level.
func (r Record) cells() Row {
	if r.row == nil {
		return generate(r.report.Columns, r.Index)
	}
	return maps.Clone(r.row)
}

// written keeps a nil Row from passing for a generated one.
func written(row Row) Row {
	if row == nil {
		return Row{}
	}
	return row
}

func (r Record) appendText(dst []byte, c *Column) []byte {
	switch {
	case c.ExecutionTime:
		return r.appendTime(dst, c, c.executed)
	case r.row != nil:
		return r.appendValue(dst, c, r.row[c.Name])
	case c.Cell != nil:
		return c.Cell(dst, r.Index)
	case c.When != nil:
		return r.appendTime(dst, c, c.When(r.Index))
	}
	return dst
}

func (r Record) appendValue(dst []byte, c *Column, cell any) []byte {
	switch v := cell.(type) {
	case nil:
		return dst
	case string:
		return append(dst, v...)
	case []string:
		return append(dst, strings.Join(v, instanceJoint)...)
	case time.Time:
		return r.appendTime(dst, c, v)
	case bool:
		if v {
			return append(dst, '1')
		}
		return append(dst, '0')
	}
	return fmt.Append(dst, cell)
}

func (r Record) appendTime(dst []byte, c *Column, t time.Time) []byte {
	switch {
	case t.IsZero():
		return dst
	case c.Type == Date:
		return t.AppendFormat(dst, dateLayout)
	}
	return t.In(r.zone).AppendFormat(dst, dateTimeLayout)
}

// instant returns a cell as a time in the tenant's zone, or zero if it is not one.
func (r Record) instant(c *Column) time.Time {
	t, _ := r.row[c.Name].(time.Time)
	if r.row == nil && c.When != nil {
		t = c.When(r.Index)
	}
	switch {
	case t.IsZero():
		t, _ = parseTime(string(r.appendText(nil, c)), r.zone)
	case c.Type == Date:
		t = midnight(t, r.zone)
	}
	return t.Truncate(time.Millisecond).In(r.zone)
}

// size returns how many elements a group has.
func (r Record) size(group *Column) int {
	if r.row == nil && group.Size != nil {
		return group.Size(r.Index)
	}
	return len(elementsOf(r.row[group.Name]))
}

func (r Record) element(group *Column, n int) Record {
	if r.row != nil {
		r.row = written(elementsOf(r.row[group.Name])[n])
	}
	r.Index = r.Index*MaxGroup + n
	return r
}

func elementsOf(cell any) []Row {
	switch v := cell.(type) {
	case Row:
		return []Row{v}
	case []Row:
		return v
	}
	return nil
}

// generate writes out generated row i.
func generate(columns []Column, i int) Row {
	row := Row{}
	for _, c := range columns {
		switch {
		case c.Cell != nil:
			row[c.Name] = string(c.Cell(nil, i))
		case c.When != nil:
			row[c.Name] = c.When(i)
		case c.Size != nil:
			elements := make([]Row, c.Size(i))
			for n := range elements {
				elements[n] = generate(c.Children, i*MaxGroup+n)
			}
			row[c.Name] = elements
		}
	}
	return row
}

// parseTime reads a date or a dateTime, with or without an offset, and says
// which it was. The time is zero if the text is neither.
func parseTime(text string, zone *time.Location) (time.Time, Type) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05"} {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil {
			return t, DateTime
		}
	}
	for _, layout := range []string{dateLayout, dateLayout + "Z07:00"} {
		if t, err := time.Parse(layout, text); err == nil {
			return midnight(t, zone), Date
		}
	}
	return time.Time{}, Text
}

// midnight returns the first instant in zone of the day that t shows.
func midnight(t time.Time, zone *time.Location) time.Time {
	year, month, day := t.Date()
	start := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if start.Day() != day {
		// The clocks skipped midnight, and Go chose the evening before.
		_, start = start.ZoneBounds()
	}
	return start
}
