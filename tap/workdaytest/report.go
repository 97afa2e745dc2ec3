package workdaytest

import (
	"maps"
	"slices"
	"time"
)

// Type is the type of a column or a prompt.
type Type int

// The types. An Instance is text in JSON and in ?xsds, and a reference in ?xsd.
const (
	Text Type = iota
	Decimal
	Boolean
	Date
	DateTime
	RichText
	Instance
	MultiInstance
	Group
)

// Column is a field of a report.
type Column struct {
	Name     string
	Type     Type
	Children []Column // of a Group
	Single   bool     // a Group that occurs once
	XSDType  string   // replaces the type's name in the schema, as in "xsd:time"
	Unlisted bool     // sent in rows, but missing from the schema
	Hidden   bool     // only for filters: in neither rows nor schema

	// ExecutionTime fills a top-level DateTime column with the time of the
	// execution. No two executions share one, even if the clock stands still.
	ExecutionTime bool
	executed      time.Time

	// One of these gives the column's cell in generated row i. They must be
	// pure. A group's children get i*MaxGroup+n for its nth element.
	Cell func(dst []byte, i int) []byte // appends the text
	When func(i int) time.Time          // for Date and DateTime; zero is empty
	Size func(i int) int                // a Group's number of elements
}

// MaxGroup is the most elements that a generated group may have.
const MaxGroup = 1024

// Row holds cells by column name. A cell is a string, sent as it is whatever
// the column's type, or a time.Time, bool, int, []string (several instances),
// Row or []Row (a group), or Raw. Empty cells are left out, and a key that no
// column names is seen only by filters.
type Row map[string]any

// Raw is a cell that is sent without quotes or escapes.
type Raw string

// Report is a report's definition and its data.
type Report struct {
	Name     string
	Standard bool // served under systemreport2, with no owner
	Columns  []Column
	Prompts  []Prompt

	Generated int // rows that the columns make on demand, ahead of Rows
	Rows      []Row
	Timeline  Timeline // effective-dated changes to Rows
	Retention Retention
	Total     *Total // sends totals in place of rows

	Trim     map[string]Trim // by user name
	Unshared []string        // the user names that cannot find the report

	Body []byte // sent in place of the rows, whatever the prompts
	XSD  []byte // sent in place of both schemas

	dropped map[int]bool
}

// Retention makes a report a log that forgets. Zero Days keep every row.
type Retention struct {
	Column string // a row is gone once this is over Days old
	Days   int
}

// Trim is what an account lacks permission for. Workday leaves it out and
// still answers 200.
type Trim struct {
	Rows    func(Record) bool // true hides the row
	Columns []string          // gone from schema and rows; Group.Child inside a group
	Blank   []string          // still in the schema, but empty in every row
}

// Drop deletes generated row i.
func (r *Report) Drop(i int) {
	if r.dropped == nil {
		r.dropped = map[int]bool{}
	}
	r.dropped[i] = true
}

// Expand moves generated row i into Rows and returns it, so that it can change.
func (r *Report) Expand(i int) Row {
	row := generate(r.Columns, i)
	r.Drop(i)
	r.Rows = append(r.Rows, row)
	return row
}

// Put replaces the row of Rows that has the same cell under key, or adds row.
func (r *Report) Put(key string, row Row) {
	r.Delete(key, row[key])
	r.Rows = append(r.Rows, row)
}

// Delete removes from Rows those that have value under key.
func (r *Report) Delete(key string, value any) {
	r.Rows = slices.DeleteFunc(r.Rows, func(row Row) bool { return row[key] == value })
}

// RemoveColumn takes out a column, written Group.Child inside a group.
func (r *Report) RemoveColumn(name string) {
	r.Columns = without(r.Columns, "", []string{name})
}

// RemoveFilter leaves a prompt in place but stops it from filtering.
func (r *Report) RemoveFilter(prompt string) {
	for i := range r.Prompts {
		if p := &r.Prompts[i]; p.Name == prompt {
			p.Column, p.Subfilter = "", ""
			if p.Filter == EffectiveAsOf || p.Filter == EnteredAsOf {
				p.Filter = OnOrBefore
			}
		}
	}
}

// clone copies all that an edit can reach, since responses under way keep
// reading the original.
func (r Report) clone() *Report {
	r.Columns = without(r.Columns, "", nil)
	r.Prompts = slices.Clone(r.Prompts)
	r.Rows = cloneRows(r.Rows)
	r.Timeline.changes = cloneChanges(r.Timeline.changes)
	r.Trim = maps.Clone(r.Trim)
	r.Unshared = slices.Clone(r.Unshared)
	r.dropped = maps.Clone(r.dropped)
	if r.Total != nil {
		r.Total = &Total{Of: r.Total.Of, By: r.Total.By, Sums: slices.Clone(r.Total.Sums)}
	}
	return &r
}

func cloneRows(rows []Row) []Row {
	copies := make([]Row, len(rows))
	for i, row := range rows {
		copies[i] = cloneRow(row)
	}
	return copies
}

func cloneRow(row Row) Row {
	clone := maps.Clone(row)
	for name, cell := range row {
		if elements := elementsOf(cell); elements != nil {
			clone[name] = cloneRows(elements)
		} else if instances, ok := cell.([]string); ok {
			clone[name] = slices.Clone(instances)
		}
	}
	return clone
}

// without returns a deep copy of columns, less those at the dotted paths.
func without(columns []Column, prefix string, paths []string) []Column {
	var kept []Column
	for _, c := range columns {
		if !slices.Contains(paths, prefix+c.Name) {
			c.Children = without(c.Children, prefix+c.Name+".", paths)
			kept = append(kept, c)
		}
	}
	return kept
}

// column finds a top-level column. A name that only rows hold is plain text.
func (r *Report) column(name string) *Column { return findColumn(r.Columns, name) }

func findColumn(columns []Column, name string) *Column {
	for i := range columns {
		if columns[i].Name == name {
			return &columns[i]
		}
	}
	return &Column{Name: name}
}
