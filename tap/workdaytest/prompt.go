package workdaytest

import (
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Filter is how a prompt's value is compared with a column.
type Filter int

// The filters. A prompt with no value turns its filter off, and an empty cell
// passes no filter that is on.
const (
	OneOf      Filter = iota // the cell, or one of its instances, is among the "!"-joined values
	OnOrAfter                // the start of a range
	OnOrBefore               // the end of a range, or an as-of date

	// These two choose what a [Timeline] shows, and need no column.
	EffectiveAsOf // the changes that had taken effect by then
	EnteredAsOf   // the changes that had been entered by then
)

// Prompt is a report parameter. A bound is inclusive, and a Date prompt compares
// whole days in the tenant's zone. The two ends of a range may differ in every
// way, their column included.
type Prompt struct {
	Name     string // the XML alias, without "!WID"
	Type     Type
	Filter   Filter
	Column   string // empty: the value is accepted and filters nothing
	Required bool

	Strict    bool   // > or <: the bound itself is left out
	Midnight  bool   // a Date prompt stands for the first instant of its day
	Subfilter string // Group.Child: a row keeps only the elements of that group that pass

	// Default gives a date prompt's value when a request has none.
	Default func(now time.Time) time.Time
}

// DaysAgo returns a [Prompt.Default]. Zero days ago is today, or now.
func DaysAgo(days int) func(time.Time) time.Time {
	return func(now time.Time) time.Time { return now.AddDate(0, 0, -days) }
}

// Range returns a start and an end prompt, of type Date or DateTime, on a column.
func Range(start, end string, typ Type, column string) []Prompt {
	return []Prompt{
		{Name: start, Type: typ, Filter: OnOrAfter, Column: column},
		{Name: end, Type: typ, Filter: OnOrBefore, Column: column},
	}
}

// AsOf returns a prompt that hides the rows whose column is later than its value.
func AsOf(name string, typ Type, column string) Prompt {
	return Prompt{Name: name, Type: typ, Filter: OnOrBefore, Column: column}
}

// Instances returns a prompt that is asked as name!WID=a!b. A row belongs to
// several values when its cell is a []string.
func Instances(name, column string) Prompt {
	return Prompt{Name: name, Type: MultiInstance, Column: column}
}

// query holds each parameter's values by its decoded name.
type query map[string][]string

// parseQuery splits before it decodes: only a bare "!" is known to join values.
func parseQuery(raw string) query {
	q := query{}
	for pair := range strings.FieldsFuncSeq(raw, func(r rune) bool { return r == '&' || r == ';' }) {
		name, joined, _ := strings.Cut(pair, "=")
		name = unescape(name)
		for value := range strings.SplitSeq(joined, "!") {
			q[name] = append(q[name], unescape(value))
		}
	}
	return q
}

func unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

// refusal is an error as Workday words it.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

func invalid(text string) refusal {
	return refusal{http.StatusBadRequest, "Validation error occurred. " + text}
}
