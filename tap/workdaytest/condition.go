package workdaytest

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

// The years that every tenant accepts in a prompt.
const firstYear, lastYear = 1900, 2100

// errPlain500 is answered with no reason, like a fault that may pass.
var errPlain500 = refusal{http.StatusInternalServerError, ""}

// condition is a prompt together with the value that a request gave it.
type condition struct {
	Prompt
	column *Column // nil if it filters no rows
	values []string
	asked  time.Time // the bound; for a Date prompt, the start of its day
	last   time.Time // the last instant that the bound covers
}

// parseConditions checks a request's prompts, and returns those that have a value.
func (v *view) parseConditions(q query) ([]condition, error) {
	given, err := q.byPrompt(v.report, v.settings)
	if err != nil {
		return nil, err
	}
	var conditions []condition
	for _, p := range v.report.Prompts {
		c := condition{Prompt: p, values: given[p.Name]}
		if p.Column != "" {
			c.column = v.source.column(p.Column)
		}
		switch {
		case strings.Join(c.values, "") != "":
			if err := c.parseBound(v.settings); err != nil {
				return nil, err
			}
		case p.Default != nil:
			c.setBound(p.Default(v.now.In(v.settings.Zone)), v.settings.Zone)
		case p.Required:
			return nil, invalid("Report parameter " + p.Name + " is required")
		default:
			continue
		}
		conditions = append(conditions, c)
	}
	return conditions, nil
}

func (q query) byPrompt(report *Report, s Settings) (map[string][]string, error) {
	given := map[string][]string{}
	for parameter, values := range q {
		name, _, _ := strings.Cut(parameter, "!")
		known := slices.ContainsFunc(report.Prompts, func(p Prompt) bool { return p.Name == name })
		if s.RejectUnknownPrompts && !known && name != "format" && name != "bom" {
			return nil, invalid("Invalid report parameter " + name)
		}
		given[name] = append(given[name], values...)
	}
	return given, nil
}

func (c *condition) parseBound(s Settings) error {
	if c.Type != Date && c.Type != DateTime {
		return nil
	}
	t, typ := parseTime(strings.Join(c.values, "!"), s.Zone)
	far := t.Year() < firstYear || t.Year() > lastYear
	switch {
	case typ == Text, s.RejectPromptMismatch && typ != c.Type, far && s.FarYears == FarRefused:
		return invalid("Invalid value for report parameter " + c.Name)
	case far && s.FarYears == FarPlain500:
		return errPlain500
	case typ == DateTime && s.IgnoreOffsets:
		t = time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), Pacific())
	}
	c.setBound(t, s.Zone)
	return nil
}

func (c *condition) setBound(t time.Time, zone *time.Location) {
	switch {
	case c.Type != Date:
		c.asked, c.last = t, t
	case c.Midnight:
		c.asked, c.last = midnight(t, zone), midnight(t, zone)
	default:
		year, month, day := t.Date()
		next := time.Date(year, month, day+1, 0, 0, 0, 0, time.UTC)
		c.asked, c.last = midnight(t, zone), midnight(next, zone).Add(-time.Nanosecond)
	}
}

// passes compares a cell of a row, or of a group's element.
func (c *condition) passes(r Record, column *Column) bool {
	if c.Filter == OneOf {
		for instance := range strings.SplitSeq(string(r.appendText(nil, column)), instanceJoint) {
			if slices.Contains(c.values, instance) {
				return true
			}
		}
		return false
	}
	switch t := r.instant(column); {
	case t.IsZero():
		return false
	case t.Before(c.asked):
		return c.Filter == OnOrBefore
	case t.After(c.last):
		return c.Filter == OnOrAfter
	}
	return !c.Strict
}

// subfilter returns a row without the elements of a group that do not pass.
func (c *condition) subfilter(r Record) Record {
	name, child, _ := strings.Cut(c.Subfilter, ".")
	group := r.report.column(name)
	column := findColumn(group.Children, child)
	r.row = r.cells()
	var kept []Row
	for n, element := range elementsOf(r.row[name]) {
		if c.passes(r.element(group, n), column) {
			kept = append(kept, element)
		}
	}
	r.row[name] = kept
	return r
}
