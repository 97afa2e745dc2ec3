package wizard

import (
	"cmp"
	"context"
	"strings"

	"tap-workday-raas/tap/config"
)

// history is what the user has chosen for an as-of prompt. It joins the entry only once that
// has its key, since a history needs one and the key is found in today's rows.
type history struct {
	period config.Period
	start  string
}

// chooseHistory offers to read an as-of report for past dates too.
func (w *Wizard) chooseHistory(ctx context.Context, r *report) (err error) {
	period, start := w.History, w.StartDate
	switch {
	case period != "":
	case w.Ask == nil:
		w.show("Suggested", "--history month --start-date DATE, to load each past month's end too")
	default:
		period, err = w.askOne(ctx, Question{
			Title: "History", Help: "Workday can show this report as of any past date. Which dates should the table hold?", Default: []string{none},
			Options: []Option{
				{none, "Only the day of the run"}, {string(config.Month), "The end of each month"}, {string(config.Quarter), "The end of each quarter"},
				{string(config.Year), "The end of each year"}, {string(config.Week), "Each Sunday"}, {string(config.Day), "Each day"},
			},
		})
	}
	if err != nil || cmp.Or(period, none) == none {
		return err
	}
	switch {
	case start != "" || !r.pasted.StartDate.IsZero():
	case w.Ask == nil:
		return missing("the start of the history", "pass --start-date, such as 2022-01-01")
	default:
		start, err = w.askOne(ctx, Question{
			Title: "Start date", Help: "Where the history begins, such as 2022-01-01.",
			Check: func(date string) error {
				dated := r.entry
				dated.Key = []string{"any"} // the real one is chosen later
				_, err := w.draft.with(dated.withHistory(history{config.Period(period), date}))
				return err
			},
		})
	}
	r.history = history{config.Period(period), start}
	return err
}

func (w *Wizard) addHistory(_ context.Context, r *report) error {
	if r.history.period != "" {
		r.entry = r.withHistory(r.history)
	}
	return nil
}

func (e entry) withHistory(h history) entry {
	e.Sync, e.History, e.StartDate = "", h.period, strings.TrimSpace(h.start)
	return e
}
