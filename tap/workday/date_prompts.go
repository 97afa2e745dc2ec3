package workday

import (
	"errors"
	"slices"
	"strings"
	"time"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/dates"
)

// Range is the bounds of one request. A zero time leaves its prompt blank.
type Range struct{ From, To time.Time }

// String shows the bounds for a message.
func (r Range) String() string {
	bound := func(t time.Time, blank string) string {
		if t.IsZero() {
			return blank
		}
		return t.Format(time.RFC3339)
	}
	return bound(r.From, "the beginning") + " to " + bound(r.To, "an open end")
}

// DatePrompts is a report's pair of date prompts. Either may lack a name.
type DatePrompts struct {
	Start, End DatePrompt
	Zone       *time.Location
	Untyped    bool // Workday did not tell whether they take a time
}

// DatePrompt is one of them.
type DatePrompt struct {
	Name  string
	ByDay bool // it takes a date, not a date and time
}

// Fill gives the prompts' values for a range, as Workday writes them.
func (p DatePrompts) Fill(r Range) []config.Prompt {
	return append(p.Start.fill(r.From, p.Zone), p.End.fill(r.To, p.Zone)...)
}

// ByDay says whether either takes a date with no time.
func (p DatePrompts) ByDay() bool { return p.Start.ByDay || p.End.ByDay }

func (p DatePrompt) fill(t time.Time, zone *time.Location) []config.Prompt {
	if p.Name == "" || t.IsZero() {
		return nil
	}
	if t = t.In(zone); p.ByDay {
		return []config.Prompt{{Name: p.Name, Value: p.Floor(t).Format("2006-01-02-07:00")}}
	}
	// Pacific time with its offset is right whether or not the tenant reads offsets.
	return []config.Prompt{{Name: p.Name, Value: p.Floor(t).In(dates.Pacific()).Format("2006-01-02T15:04:05.000-07:00")}}
}

// Floor is the moment that the prompt can express at or before t, in t's zone.
func (p DatePrompt) Floor(t time.Time) time.Time {
	switch {
	case t.IsZero():
		return time.Time{}
	case p.ByDay:
		return config.StartOfDay(t)
	}
	return t.Truncate(time.Millisecond)
}

// Before is a value for the prompt that takes in t, even if its filter is "greater than".
func (p DatePrompt) Before(t time.Time) time.Time {
	if p.ByDay {
		return p.Floor(p.Floor(t).Add(-12 * time.Hour))
	}
	// A tenant that ignores offsets may be an hour out, at both ends of a range, when the clocks go back.
	_, earlier := t.Add(-time.Hour).In(dates.Pacific()).Zone()
	if _, later := t.Add(time.Hour).In(dates.Pacific()).Zone(); later < earlier {
		return p.Floor(t.Add(-2 * time.Hour))
	}
	return p.Floor(t.Add(-time.Second))
}

// Match gives the prompts as the report spells them, and with their types.
func (p DatePrompts) Match(listed []catalog.Prompt) (DatePrompts, error) {
	var startErr, endErr error
	p.Start, startErr = p.Start.Match(listed)
	p.End, endErr = p.End.Match(listed)
	return p, errors.Join(startErr, endErr)
}

// Match finds a prompt that must take a date, and learns whether it takes a time too.
func (p DatePrompt) Match(listed []catalog.Prompt) (DatePrompt, error) {
	if p.Name == "" {
		return p, nil
	}
	found, err := FindPrompt(p.Name, listed)
	if err == nil && found.Type != catalog.Date && found.Type != catalog.DateTime {
		err = fault.Prompt.Errorf("the prompt %s does not take a date", found.Name)
	}
	return DatePrompt{found.Name, found.Type == catalog.Date}, err
}

// FindPrompt looks a name up in any letter case. The result has the report's
// spelling of it, with any suffix such as !WID. On failure it has the name as given.
func FindPrompt(name string, listed []catalog.Prompt) (catalog.Prompt, error) {
	alias, _, _ := strings.Cut(name, "!")
	names := make([]string, len(listed))
	for i, p := range listed {
		names[i] = p.Name
	}
	at := slices.Index(names, alias)
	if at < 0 {
		at = slices.IndexFunc(names, func(each string) bool { return strings.EqualFold(each, alias) })
	}
	if at < 0 {
		return catalog.Prompt{Name: name}, fault.Prompt.Errorf("the report has no prompt %s; its prompts are %s", alias, strings.Join(names, ", "))
	}
	return catalog.Prompt{Name: names[at] + name[len(alias):], Type: listed[at].Type}, nil
}
