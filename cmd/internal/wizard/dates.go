package wizard

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
)

// What date prompts can mean, as --dates spells it.
const (
	change   = "change"
	business = "business"
	logged   = "event"
	total    = "total"
	asOf     = "as-of"
	none     = "none"

	otherPair = "other" // only on the form
)

var meanings = map[string]string{
	change:    "When a row last changed: read what is new",
	business:  "A business date that can be back-posted: also re-read 45 days",
	logged:    "When a log's event happened: keep rows that Workday forgets",
	total:     "The range of a total: read it whole, in one request",
	asOf:      "An as-of date: read everything as of today, or of past dates",
	none:      "None of these: read everything, with fixed or blank dates",
	otherPair: "Choose other prompts for the start and the end",
}

func isDate(p catalog.Prompt) bool { return p.Type == catalog.Date || p.Type == catalog.DateTime }

// chooseDates sets the mode to suit what the date prompts mean.
func (w *Wizard) chooseDates(ctx context.Context, r *report) (err error) {
	dates := slices.DeleteFunc(slices.Clone(r.prompts), func(p catalog.Prompt) bool { return !isDate(p) })
	start, end := cmp.Or(w.StartPrompt, r.pasted.StartPrompt), cmp.Or(w.EndPrompt, r.pasted.EndPrompt)
	named, meaning := start+end != "", w.Dates
	if w.History != "" {
		if meaning = cmp.Or(meaning, asOf); meaning != asOf {
			return fault.Usage.Errorf("--history needs an as-of date, but --dates is %s", meaning).WithFix("leave one of the two out")
		}
	}
	if len(dates) == 0 && !named {
		if meaning == "" || meaning == none || len(w.URLs) > 1 {
			return nil
		}
		return fault.Prompt.Errorf("--dates or --history is given, but Workday lists no date prompt for %s", r.Name).
			WithFix("leave the flag out, or name the prompts with --start-prompt and --end-prompt")
	}

	if meaning == asOf && !named {
		end = asOfPrompt(dates)
	}
	s := guessRange(dates, start, end)
	switch {
	case meaning == none, meaning == asOf && s.start == "":
	case w.History != "" && s.end != "": // the end of a range would file today's values under past dates
		return fault.Usage.Errorf("--history needs an as-of prompt, but %s look like a range", s).
			WithFix("name the as-of prompt in --end-prompt, with no --start-prompt; docs/workday-setup.md says how to add one")
	case meaning != "" && (!s.sure || named && start == ""):
		return fault.Usage.Errorf("the names of the date prompts do not say which to use").WithFix("pass --start-prompt and --end-prompt")
	case meaning != "":
	case w.Ask != nil:
		if meaning, err = w.askMeaning(ctx, dates, &s); err != nil {
			return err
		}
	case named && start == "":
		meaning = asOf
	case !named && len(dates) == 1:
		meaning = none
	default:
		return missing("the meaning of "+s.String(),
			"pass --dates with change (when a row last changed), business (a date that can be back-posted), "+
				"event (a log that Workday forgets), total (the range of a total), as-of (the day to show) or none")
	}
	return w.useDates(ctx, r, meaning, s)
}

// useDates sets the mode, and asks for what that needs.
func (w *Wizard) useDates(ctx context.Context, r *report, meaning string, s dateRange) error {
	switch r.setMode(meaning, s); {
	case meaning == asOf:
		return w.chooseHistory(ctx, r)
	case r.StartPrompt == "":
		return nil
	}
	if r.StartDate = w.StartDate; meaning == change {
		w.warnOfStartDate(r)
		return nil
	}
	return w.askStartDate(ctx, r)
}

// dateRange is the prompts that bound a range. One alone may be either bound.
type dateRange struct {
	start, end string
	sure       bool
	likely     string // its meaning
}

func (s dateRange) String() string {
	if s.start == "" || s.end == "" {
		return s.start + s.end
	}
	return s.start + " and " + s.end
}

func guessRange(dates []catalog.Prompt, start, end string) dateRange {
	switch {
	case start != "":
		return dateRange{start, end, true, likelyMeaning(catalog.Prompt{Name: start})}
	case end != "":
		return dateRange{"", end, true, asOf}
	case len(dates) == 1 && rangeScore(dates[0].Name, "to") > 0:
		return dateRange{dates[0].Name, "", true, likelyMeaning(dates[0])}
	case len(dates) == 1:
		return dateRange{"", dates[0].Name, true, asOf}
	}
	from, to, sure := likelyRange(dates)
	if name := asOfPrompt(dates); !sure && name != "" {
		return dateRange{"", name, false, asOf}
	}
	if !sure {
		return dateRange{from.Name, to.Name, false, none}
	}
	return dateRange{from.Name, to.Name, true, likelyMeaning(from)}
}

// asOfPrompt is the prompt whose name says that it takes the as-of date, if there is one.
func asOfPrompt(dates []catalog.Prompt) string {
	if at := slices.IndexFunc(dates, func(p catalog.Prompt) bool { return mentions(p.Name, "effective as of") }); at >= 0 {
		return dates[at].Name
	}
	return ""
}

func (w *Wizard) askMeaning(ctx context.Context, dates []catalog.Prompt, s *dateRange) (string, error) {
	for {
		q := Question{Title: "Date prompts", Default: []string{s.likely}}
		offered := []string{change, business, logged, total, none, otherPair}
		if s.start == "" || s.end == "" {
			q.Help, offered = "What does "+s.String()+" stand for?", []string{change, business, logged, asOf, none, otherPair}
		} else {
			q.Help = "The range runs from " + s.start + " to " + s.end + ". What does it filter on?"
		}
		for _, meaning := range offered {
			if meaning != otherPair || len(dates) > 1 {
				q.Options = append(q.Options, Option{meaning, meanings[meaning]})
			}
		}
		meaning, err := w.askOne(ctx, q)
		if err != nil || meaning != otherPair {
			return meaning, err
		}
		if s.start, err = w.askPrompt(ctx, "Start prompt", dates, ""); err != nil {
			return "", err
		}
		if s.end, err = w.askPrompt(ctx, "End prompt", dates, s.start); err != nil {
			return "", err
		}
		*s = guessRange(dates, s.start, s.end)
	}
}

func (w *Wizard) askPrompt(ctx context.Context, title string, dates []catalog.Prompt, taken string) (string, error) {
	q := Question{Title: title}
	for _, p := range dates {
		if p.Name != taken {
			q.Options = append(q.Options, Option{p.Name, p.Name})
		}
	}
	q.Default = []string{q.Options[0].Value}
	return w.askOne(ctx, q)
}

func (e *entry) setMode(meaning string, s dateRange) {
	switch meaning {
	case none:
		e.Sync = config.Full
		return
	case asOf:
		e.Sync, e.EndPrompt = config.Full, cmp.Or(s.end, s.start)
		return
	case total:
		e.Sync, e.Window = config.FromStart, "none"
	case change:
		e.Sync = config.Incremental
	case business:
		e.Sync, e.Lookback = config.Incremental, "45d"
	case logged:
		e.Sync, e.FullRefreshEvery = config.Incremental, "never"
	}
	if e.StartPrompt, e.EndPrompt = s.start, s.end; s.start == "" {
		e.StartPrompt, e.EndPrompt = s.end, ""
	}
}

// warnOfStartDate is for a filter on the last change, where an old date is no sign of an old row.
func (w *Wizard) warnOfStartDate(r *report) {
	const leavesOut = " leaves out every row that has not changed since, such as a long-serving worker; doctor counts them. To read them, "
	switch {
	case r.StartDate != "":
		w.warn("--start-date " + r.StartDate + leavesOut + "leave the flag out")
	case !r.pasted.StartDate.IsZero():
		w.warn("the config's start_date" + leavesOut + "set start_date only on the reports that need it")
	}
}

func (w *Wizard) askStartDate(ctx context.Context, r *report) (err error) {
	if w.Ask == nil || r.StartDate != "" || !r.pasted.StartDate.IsZero() {
		return nil
	}
	r.StartDate, err = w.askOne(ctx, Question{
		Title: "Start date", Help: "Such as 2024-01-31. Blank: read from the beginning.",
		Check: func(date string) error {
			dated := r.entry
			dated.StartDate = strings.TrimSpace(date)
			_, err := w.draft.with(dated)
			return err
		},
	})
	return err
}
