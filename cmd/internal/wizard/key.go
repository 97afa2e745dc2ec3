package wizard

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/state"
)

func (r *report) needsKey() bool { return r.Sync == config.Incremental || r.history.period != "" }

// keyCandidates lists the columns that a key may have.
func (r *report) keyCandidates() []catalog.Column {
	return slices.DeleteFunc(slices.Clone(r.columns), func(c catalog.Column) bool {
		return c.Type == catalog.Group || leaf{c.Name, c}.among(r.Exclude)
	})
}

// chooseKey sets the key and min_rows, from the real rows if the user lets the report run.
func (w *Wizard) chooseKey(ctx context.Context, r *report) (err error) {
	r.MinRows = w.MinRows
	runs := w.SuggestKey || w.TestKey
	switch undecided := w.Key == nil && !w.SuggestKey && !w.NoKey; {
	case w.NoKey && r.needsKey():
		return fault.KeyNeeded.Errorf("%s is incremental, and so needs a key", r.Name).WithFix("pass --key or --suggest-key in place of --no-key")
	case w.NoKey:
		return nil
	case undecided && w.Ask == nil:
		return missing("the key of "+r.Name, "pass --key COLUMN, --suggest-key to find one in the rows, or --no-key for a snapshot")
	case undecided && !runs:
		runs, err = w.confirm(ctx, "Run the report to find a key?", "It is read once, which takes as long as a sync. No value is shown or kept.")
		if err != nil {
			return err
		}
	}
	if !runs {
		return w.decideKey(ctx, r, nil)
	}
	return w.keyFromRows(ctx, r)
}

func (w *Wizard) keyFromRows(ctx context.Context, r *report) error {
	// A misspelt name should not cost a run of the report.
	for _, name := range w.Key {
		if _, err := catalog.Find(r.columns, name); err != nil {
			return fault.From(err).In("--key")
		}
	}
	unchecked := r.entry
	unchecked.Hash, unchecked.MinRows = nil, nil
	read := false
	err := w.inspect(ctx, unchecked, func(i *tap.Inspection) error {
		rows, err := w.readRows(ctx, i)
		if read = err == nil; !read {
			return err
		}
		return w.decideKey(ctx, r, rows)
	})
	if read || w.Ask == nil || ctx.Err() != nil || errors.Is(err, fault.TokenNotSaved) {
		return err
	}
	w.Screen.Failures(err)
	// Only a run shows that a prompt is required.
	if errors.Is(err, fault.Prompt) {
		if again, err := w.confirm(ctx, "Change the prompts' values?", ""); err != nil {
			return err
		} else if again {
			if err := w.fillPrompts(ctx, r); err != nil {
				return err
			}
			return w.keyFromRows(ctx, r)
		}
	}
	w.warn("the rows could not be read, so the key is not tested")
	return w.decideKey(ctx, r, nil)
}

func (w *Wizard) readRows(ctx context.Context, i *tap.Inspection) (*tap.HeldRows, error) {
	if i.Err != nil {
		return nil, i.Err
	}
	w.Screen.Paragraph("Running the report...")
	rows, err := i.Hold(ctx)
	if w.showWarnings(i); err == nil {
		w.show("Read", event.Count(rows.Rows, "row")+", "+humanize.Bytes(uint64(rows.Read)))
	}
	return rows, err
}

// decideKey takes nil rows if the report was not run.
func (w *Wizard) decideKey(ctx context.Context, r *report, rows *tap.HeldRows) (err error) {
	if r.Key = w.Key; w.Key == nil {
		err = w.findKey(ctx, r, rows)
	} else if err = w.testKey(ctx, r.Key, rows); errors.Is(err, fault.Key) && w.Ask != nil {
		w.Screen.Failures(err)
		err = w.findKey(ctx, r, rows)
	}
	switch {
	case err != nil || rows == nil:
		return err
	case w.MinRows == nil:
		return w.chooseMinRows(ctx, r, rows.Rows)
	case *w.MinRows > rows.Rows:
		return fault.Shrunk.Errorf("%s has %s, fewer than --min-rows", r.Name, event.Count(rows.Rows, "row")).
			WithFix("lower --min-rows; if Workday shows you more rows, %s", fault.Access.Fix)
	}
	return nil
}

func (w *Wizard) findKey(ctx context.Context, r *report, rows *tap.HeldRows) (err error) {
	switch r.Key, err = suggestKey(ctx, r.keyCandidates(), rows); {
	case err != nil:
		return err
	case w.SuggestKey && r.Key != nil:
		w.showKey(r.Key, rows)
	case w.Ask != nil:
		return w.askKey(ctx, r, rows)
	case r.needsKey():
		return fault.KeyNeeded.Errorf("the rows of %s suggest no key, and an incremental report needs one", r.Name).
			WithFix("pass --key with the columns that identify a row")
	default:
		w.warn("the rows suggest no key, so none is set")
	}
	return nil
}

// suggestKey gives the likeliest key that is filled and unique in the rows, or nil.
func suggestKey(ctx context.Context, columns []catalog.Column, rows *tap.HeldRows) ([]string, error) {
	if rows == nil || rows.Rows == 0 {
		return nil, nil
	}
	full := map[state.Filled]bool{}
	for _, filled := range rows.Filled {
		full[filled] = true
	}
	columns = slices.DeleteFunc(columns, func(c catalog.Column) bool { return !full[state.Filled{Column: c.Name, Rows: rows.Rows}] })
	for _, key := range likelyKeys(columns) {
		if err := rows.TestKey(ctx, key); !errors.Is(err, fault.Key) {
			return key, err
		}
	}
	return nil, nil
}

func (w *Wizard) askKey(ctx context.Context, r *report, rows *tap.HeldRows) (err error) {
	help := "Tick the columns that together identify a row."
	switch {
	case r.Key != nil:
		help = strings.Join(r.Key, " + ") + " is unique today. Keep it only if it always will be."
	case !r.needsKey():
		help += " A snapshot can do without."
	}
	options := columnOptions(leaves(r.keyCandidates(), ""))
	for len(options) > 0 {
		if r.Key, err = w.Ask(ctx, Question{Title: "Key", Help: help, Options: options, Many: true, Default: r.Key}); err != nil {
			return err
		}
		switch {
		case len(r.Key) == 0 && r.needsKey():
			w.warn("an incremental report needs a key, since it sends a changed row again")
		case len(r.Key) == 0:
			w.showKey(nil, nil)
			return nil
		default:
			if err = w.testKey(ctx, r.Key, rows); !errors.Is(err, fault.Key) {
				return err
			}
			w.warn(strings.Join(r.Key, " + ") + " is no key: " + fault.From(err).Cause)
		}
	}
	return nil
}

func (w *Wizard) testKey(ctx context.Context, key []string, rows *tap.HeldRows) error {
	if rows != nil {
		if err := rows.TestKey(ctx, key); errors.Is(err, fault.Key) {
			return fault.From(err).WithFix("add columns to the key until they identify one row, and use none that can be empty")
		} else if err != nil {
			return err
		}
	}
	w.showKey(key, rows)
	return nil
}

func (w *Wizard) showKey(key []string, rows *tap.HeldRows) {
	switch name := strings.Join(key, " + "); {
	case len(key) == 0:
		w.show("Key", "none")
	case rows == nil || rows.Rows == 0:
		w.show("Key", name+" (not tested)")
	default:
		w.show("Key", name+" (filled and unique in "+event.Count(rows.Rows, "row")+")")
	}
}

func (w *Wizard) chooseMinRows(ctx context.Context, r *report, rows int64) error {
	if rows == 0 {
		return w.offerEmpty(ctx, r)
	}
	likely := strconv.FormatInt(likelyMinRows(rows), 10)
	switch {
	case w.SuggestKey:
		r.MinRows = new(likelyMinRows(rows))
		return nil
	case w.Ask == nil:
		w.show("Suggested", "--min-rows "+likely)
		return nil
	}
	check := func(answer string) error {
		if r.MinRows = nil; strings.TrimSpace(answer) == "" {
			return nil
		}
		floor, err := strconv.ParseInt(strings.ReplaceAll(strings.TrimSpace(answer), ",", ""), 10, 64)
		if err != nil || floor < 0 || floor > rows {
			return fault.Usage.Errorf("give a whole number from 0 to %d", rows)
		}
		r.MinRows = &floor
		return nil
	}
	answer, err := w.askOne(ctx, Question{
		Title: "Fewest rows to accept", Help: "Workday gives no error when a lost permission hides rows. Blank: no floor.",
		Default: []string{likely}, Check: check,
	})
	if err != nil {
		return err
	}
	return check(answer)
}

// offerEmpty never writes min_rows: 0 unasked, since a missing permission also gives no rows.
func (w *Wizard) offerEmpty(ctx context.Context, r *report) error {
	if w.Ask != nil {
		answer, err := w.askOne(ctx, Question{
			Title: "Accept an empty report?", Help: "Yes writes min_rows: 0. A missing permission also gives no rows.",
			Options: yesOrNo, Default: []string{"no"},
		})
		if err != nil {
			return err
		}
		if answer == "yes" {
			r.MinRows = new(int64(0))
			return nil
		}
	}
	w.warn(r.Name + " has no rows, so a sync will stop. If it may be empty, set min_rows to 0, as --min-rows 0 does; if Workday shows you rows, " + fault.Access.Fix)
	return nil
}
