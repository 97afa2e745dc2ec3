// Package wizard turns a report's URL into a config that works.
//
// Start from [Wizard.Run]. Each answer comes from a flag, else from a question,
// and with nobody to ask the wizard names the flag that is missing. What it
// learns of a report comes through [tap.Inspection], and it shows no cell value.
// The file is validated before it is written, is private to its owner, and loses
// nothing that it held.
package wizard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tap-workday-raas/catalog"
	"tap-workday-raas/cmd/internal/term"
	"tap-workday-raas/tap"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/source"
)

// Wizard is one run of init.
type Wizard struct {
	Flags
	Screen    term.Screen
	Ask       Ask // nil if there is nobody to ask
	Variables config.Variables

	draft  *draft
	typed  []setting // the part of the login that was asked for
	warned map[string]bool
}

// entry is a report as the config file has it.
type entry struct {
	URL              string          `json:"report_url"`
	Name             string          `json:"report_name,omitempty"`
	Key              []string        `json:"key_properties,omitempty"`
	Sync             config.Sync     `json:"sync,omitempty"`
	Send             string          `json:"send,omitempty"`
	StartPrompt      string          `json:"start_prompt,omitempty"`
	EndPrompt        string          `json:"end_prompt,omitempty"`
	History          config.Period   `json:"history,omitempty"`
	StartDate        string          `json:"start_date,omitempty"`
	Lookback         string          `json:"lookback,omitempty"`
	Window           string          `json:"window,omitempty"`
	FullRefreshEvery string          `json:"full_refresh_every,omitempty"`
	Prompts          []config.Prompt `json:"prompts,omitempty"`
	Include          []string        `json:"include_columns,omitempty"`
	Exclude          []string        `json:"exclude_columns,omitempty"`
	Hash             []string        `json:"hash_columns,omitempty"`
	MinRows          *int64          `json:"min_rows,omitempty"`
}

// report is an unfinished entry, with the columns and prompts that Workday lists.
type report struct {
	entry
	pasted  config.Report // the settings that the URL alone implies
	columns []catalog.Column
	prompts []catalog.Prompt
	history history
}

// Run adds the reports to the config: all of them, or none.
func (w *Wizard) Run(ctx context.Context) (err error) {
	w.warned = map[string]bool{}
	if w.draft, err = openDraft(w.Config, w.Variables); err != nil {
		return err
	}
	if err = w.interview(ctx); err != nil && w.draft.rotated {
		w.warn("Workday replaced the refresh token, so the login is saved in " + w.Config + ", where the next init will find it")
	}
	return err
}

func (w *Wizard) interview(ctx context.Context) error {
	urls, err := w.urls(ctx)
	if err != nil {
		return err
	}
	if err := w.chooseLogin(ctx); err != nil {
		return err
	}
	for _, url := range urls {
		r := &report{entry: entry{URL: strings.TrimSpace(url), Name: w.Name, Send: sendAll}}
		for _, step := range []func(context.Context, *report) error{
			w.chooseName, w.checkHost, w.describe, w.chooseColumns, w.chooseHashed, w.chooseDates, w.fillPrompts, w.chooseKey, w.addHistory, w.verify, w.chooseSend,
		} {
			if err := step(ctx, r); err != nil {
				return err
			}
		}
		w.draft.add(r.entry)
	}
	return w.finish(ctx)
}

func (w *Wizard) urls(ctx context.Context) ([]string, error) {
	check := func(url string) error {
		_, err := config.ParseReportURL(url)
		return err
	}
	switch {
	case len(w.URLs) == 0 && w.Ask == nil:
		return nil, missing("the report's URL", "give it after init; it is under the report's Actions > Web Service > View URLs")
	case len(w.URLs) == 0:
		url, err := w.askOne(ctx, Question{
			Title: "Report URL", Help: "Any of those under the report's Actions > Web Service > View URLs.", Check: check,
		})
		return []string{url}, err
	case len(w.URLs) > 1 && w.forOneReport() != "":
		return nil, fault.Usage.Errorf("%s is for one report, and there are %d URLs", w.forOneReport(), len(w.URLs)).
			WithFix("run init once for each report; each run adds to the config")
	}
	var failures []error
	for _, url := range w.URLs {
		failures = append(failures, check(url))
	}
	return w.URLs, errors.Join(failures...)
}

// chooseName asks only if the name in the URL is taken.
func (w *Wizard) chooseName(ctx context.Context, r *report) error {
	check := func(name string) error {
		r.Name = name
		cfg, err := w.draft.with(r.entry)
		if err == nil {
			r.pasted = cfg.Reports[len(cfg.Reports)-1]
			r.Name = r.pasted.Name
		}
		return err
	}
	err := check(r.Name)
	place := fmt.Sprintf("reports[%d].report_name", len(w.draft.found.reports())+len(w.draft.reports))
	if failures := fault.All(err); len(failures) != 1 || failures[0].Setting != place {
		return err
	}
	if w.Ask == nil {
		return fault.From(err).WithFix("to change that report, edit the config; to add a second one, pass --name with another name, or --config with another file")
	}
	name, err := w.askOne(ctx, Question{Title: "Stream name", Help: "The config already has a report of this name.", Check: check})
	if err != nil {
		return err
	}
	return check(name)
}

// checkHost refuses a URL on a new host, so that a typo cannot send it the stored password.
func (w *Wizard) checkHost(_ context.Context, r *report) error {
	cfg, err := w.draft.with(r.entry)
	if err != nil {
		return err
	}
	var hosts []string
	for _, other := range cfg.Reports {
		if other.Name != r.Name && other.URL.Host != "" {
			hosts = append(hosts, other.URL.Host)
		}
	}
	if hosts == nil || slices.Contains(hosts, r.pasted.URL.Host) {
		return nil
	}
	return fault.Config.Errorf("%s is on %s, but %s uses the same login on %s", r.Name, r.pasted.URL.Host, w.Config, hosts[0]).
		WithFix("correct the URL, or pass --config with another file")
}

// describe signs in, and fetches the columns and the prompts.
func (w *Wizard) describe(ctx context.Context, r *report) error {
	for {
		err := w.inspect(ctx, r.entry, func(i *tap.Inspection) (err error) {
			// Columns whose names clash are for the next step to put right.
			if err = i.Err; i.Columns == nil {
				return err
			}
			if w.Ask != nil {
				w.Screen.Failures(err)
			}
			if _, err = i.Check(ctx, source.Login); err == nil {
				r.columns = i.Columns
				r.prompts, err = i.Prompts(ctx)
			}
			return err
		})
		if err == nil {
			w.Screen.Print("\n")
			w.Screen.Heading(r.Name + ": " + event.Count(len(r.columns), "column") + ", " + event.Count(len(r.prompts), "prompt"))
		}
		if !errors.Is(err, fault.Login) || len(w.typed) == 0 {
			return err
		}
		w.Screen.Failures(err)
		w.Screen.Paragraph("Workday locks an account after a few wrong tries. Ctrl-C stops here.")
		if err := w.askLogin(ctx); err != nil {
			return err
		}
	}
}

// verify has the engine check the finished entry, without running the report.
func (w *Wizard) verify(ctx context.Context, r *report) error {
	return w.inspect(ctx, r.entry, func(i *tap.Inspection) error {
		err := i.Err
		if i.Columns != nil {
			_, wrong := i.Check(ctx, source.Prompts)
			err = errors.Join(err, wrong)
		}
		if err != nil {
			return err
		}
		r.includeSent(i.Columns)
		w.showWarnings(i)
		_, err = i.Plan(ctx)
		return err
	})
}

// inspect calls look with the entry's report, under the rest of the config.
func (w *Wizard) inspect(ctx context.Context, e entry, look func(*tap.Inspection) error) error {
	cfg, err := w.draft.with(e)
	if err != nil {
		return err
	}
	keepToken, err := w.draft.tokenKeeper(ctx, cfg)
	if err != nil {
		return err
	}
	engine, err := tap.New(cfg, tap.Options{KeepToken: keepToken})
	if err != nil {
		return err
	}
	var failure error
	if err := engine.Inspect(ctx, tap.Job{Select: []string{e.Name}}, func(_ int, i *tap.Inspection) { failure = look(i) }); err != nil {
		return err
	}
	return failure
}

func missing(what, fix string) *fault.Error {
	return fault.Usage.Errorf("%s is missing, and init cannot ask without a terminal or with --yes", what).WithFix("%s", fix)
}
