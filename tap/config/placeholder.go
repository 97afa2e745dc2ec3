package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A placeholder is a prompt value that is a word or a date in braces, as in
// Fivetran's report URLs. Other text in braces is a value like any other.

func isPlaceholder(p Prompt) bool {
	inside, opens := strings.CutPrefix(p.Value, "{")
	inside, closes := strings.CutSuffix(inside, "}")
	return opens && closes && !strings.ContainsAny(inside, `{}"`)
}

// hasTextAfterPlaceholder matches a value such as {start}T00:00.
func hasTextAfterPlaceholder(p Prompt) bool {
	head, rest, _ := strings.Cut(p.Value, "}")
	word := Prompt{Value: head}.word()
	return strings.HasPrefix(head, "{") && rest != "" &&
		(slices.Contains([]string{"start", "end", "date"}, word) || new(Moment).UnmarshalText([]byte(word)) == nil)
}

func (p Prompt) word() string {
	return strings.ToLower(strings.TrimSpace(strings.Trim(p.Value, "{}")))
}

// applyURL applies the placeholders in report_url as it was typed. That of a partition's prompt is no date.
func (r *Report) applyURL(text string) error {
	pasted, _ := parsePasted(text) // a wrong URL has no prompts, and has been refused
	if r.Partition != nil {
		pasted = pasted.without(named(r.Partition.Prompt))
	}
	return r.applyPlaceholders(pasted.Prompts())
}

// applyPlaceholders sets the prompts, mode and start date that a URL's
// placeholders stand for. The report's own sync and start_date win.
func (r *Report) applyPlaceholders(pasted []Prompt) error {
	start, end, err := r.rangeIn(pasted)
	if err != nil {
		return err
	}
	if differ(r.StartPrompt, start.Name) || differ(r.EndPrompt, end.Name) {
		return errors.New("has a {placeholder} for a prompt other than start_prompt and end_prompt")
	}
	r.StartPrompt, r.EndPrompt = cmp.Or(r.StartPrompt, start.Name), cmp.Or(r.EndPrompt, end.Name)
	if start.Name != "" && !isPlaceholder(start) {
		r.Sync = cmp.Or(r.Sync, FromStart)
	}
	if strings.ContainsAny(start.word(), "0123456789") && r.StartDate.IsZero() {
		if err := r.StartDate.UnmarshalText([]byte(start.word())); err != nil {
			return fmt.Errorf("has a {placeholder} that %w", err)
		}
	}
	return nil
}

func differ(set, pasted string) bool {
	return set != "" && pasted != "" && !strings.EqualFold(set, pasted)
}

// rangeIn finds the pasted prompts that bound the range. Either may be empty.
func (r *Report) rangeIn(pasted []Prompt) (start, end Prompt, err error) {
	placeholders := slices.DeleteFunc(slices.Clone(pasted), func(p Prompt) bool { return !isPlaceholder(p) })
	starts := func(p Prompt) bool { return named(r.StartPrompt)(p) || p.word() == "start" && !named(r.EndPrompt)(p) }
	ends := func(p Prompt) bool { return named(r.EndPrompt)(p) || p.word() == "end" }
	switch {
	case len(placeholders) > 2:
		err = errors.New("has more than two {placeholders}: keep those for the start and the end of the range")
	case len(placeholders) == 2 && (ends(placeholders[0]) && !starts(placeholders[0]) || starts(placeholders[1])):
		start, end = placeholders[1], placeholders[0]
	case len(placeholders) == 2:
		start, end = placeholders[0], placeholders[1]
	case len(placeholders) == 1 && starts(placeholders[0]):
		start = placeholders[0]
	case len(placeholders) == 1 && placeholders[0].word() == "end":
		start, end = r.fixedStart(pasted), placeholders[0]
	case len(placeholders) == 1:
		end = placeholders[0]
	}
	return start, end, err
}

// fixedStart finds the date that goes with a lone {end}. Of several, none is
// taken: they stay fixed prompts, which asks Workday for the same rows.
func (r *Report) fixedStart(pasted []Prompt) Prompt {
	dates := slices.DeleteFunc(slices.Clone(pasted), func(p Prompt) bool {
		var date Moment
		return date.UnmarshalText([]byte(p.Value)) != nil || date.form == relative || differ(r.StartPrompt, p.Name)
	})
	if len(dates) != 1 {
		return Prompt{}
	}
	return dates[0]
}
