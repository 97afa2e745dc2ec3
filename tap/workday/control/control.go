// Package control reads a control report: a second report that says how many
// rows the first should have, and what some of its columns add up to.
//
// Start from [Open]. [Control.Around] takes the [Readings] that a unit carries.
package control

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/row"
	"tap-workday-raas/tap/workday"
)

// Control is a control report whose schema has been read. A nil one checks nothing.
type Control struct {
	settings config.Control
	report   workday.Report
	fetcher  *fetch.Fetcher

	prompts    workday.DatePrompts // those of the report's that the control has too
	takesRange bool                // it has them all
	columns    []string            // the sums' columns, then the count's
	encoder    *row.Encoder
	previous   sync.Map // the last Totals of each range, by its prompts
}

// Open reads the schema of a control for a report with the given prompts. It returns nil for nil settings.
func Open(ctx context.Context, client *workday.Client, settings *config.Control, prompts workday.DatePrompts, fetcher *fetch.Fetcher) (*Control, error) {
	if settings == nil {
		return nil, nil
	}
	c := &Control{settings: *settings, report: signIn(client, *settings).Report(settings.URL, fetcher), fetcher: fetcher}
	err := c.findColumns(ctx)
	if err == nil {
		err = c.findPrompts(ctx, prompts)
	}
	return c, explain(c.settings, err)
}

// CheckLogin shows that the login of a control works, if there is a control.
func CheckLogin(ctx context.Context, client *workday.Client, settings *config.Control) error {
	if settings == nil {
		return nil
	}
	return explain(*settings, signIn(client, *settings).CheckLogin(ctx, settings.URL, nil))
}

func signIn(client *workday.Client, settings config.Control) *workday.Client {
	if settings.Credentials == nil {
		return client
	}
	return client.As(*settings.Credentials)
}

// TakesRange says whether the control can check a window, and not just a snapshot.
func (c *Control) TakesRange() bool { return c != nil && c.takesRange }

func (c *Control) findColumns(ctx context.Context) error {
	columns, _, err := c.report.Columns(ctx)
	if err != nil {
		return err
	}
	var wanted []string
	for _, sum := range c.settings.Sums {
		wanted = append(wanted, sum.ControlColumn)
	}
	if c.settings.CountColumn != "" {
		wanted = append(wanted, c.settings.CountColumn)
	}
	var layout row.Layout
	for _, name := range wanted {
		column, err := catalog.Find(columns, name)
		if err != nil {
			return err
		}
		if !slices.Contains(c.columns, column.Name) {
			layout.Columns = append(layout.Columns, catalog.Column{Name: column.Name, As: column.Name, Type: catalog.Decimal})
		}
		c.columns = append(c.columns, column.Name)
	}
	layout.Sums = c.columns
	c.encoder = row.NewEncoder(layout)
	return nil
}

// findPrompts fails if the control's prompts cannot be listed, since windows would then go unchecked.
func (c *Control) findPrompts(ctx context.Context, prompts workday.DatePrompts) error {
	c.prompts, c.takesRange = prompts, true
	if prompts.Start.Name+prompts.End.Name == "" {
		return nil
	}
	listed, err := c.report.Prompts(ctx)
	if err != nil {
		return err
	}
	for _, prompt := range []*workday.DatePrompt{&c.prompts.Start, &c.prompts.End} {
		switch own, err := prompt.Match(listed); {
		case err != nil:
			*prompt, c.takesRange = workday.DatePrompt{}, false
		case own.ByDay != prompt.ByDay:
			return fault.Prompt.Errorf("the prompt %s takes a date in one of the two reports, and a date and time in the other", own.Name).
				WithFix("give the control report the same prompts and filters as the report")
		default:
			*prompt = own
		}
	}
	return nil
}

// Around takes a reading before and after read, so that a hire in between is no false alarm.
// read returns the range that it asked for, which is not r if a prompt could not be left out.
func (c *Control) Around(ctx context.Context, r workday.Range, read func() (workday.Range, error)) (*Readings, error) {
	if c == nil {
		_, err := read()
		return nil, err
	}
	// A prompt error is ignored here: the report probably needs that prompt too, and read then fills it in.
	if _, err := c.Read(ctx, r); err != nil && !errors.Is(err, fault.Prompt) {
		return nil, err
	}
	asked, err := read()
	if err != nil {
		return nil, err
	}
	return c.Read(ctx, asked)
}

// Read takes a reading, and pairs it with the previous one of the same range.
func (c *Control) Read(ctx context.Context, r workday.Range) (*Readings, error) {
	totals, err := c.read(ctx, r)
	if err != nil {
		return nil, explain(c.settings, err)
	}
	readings := &Readings{Before: totals, After: totals, Single: true, Tolerance: c.settings.Tolerance}
	if before, ok := c.previous.Swap(fmt.Sprint(c.prompts.Fill(r)), totals); ok {
		readings.Before, readings.Single = before.(Totals), false
	}
	if r != (workday.Range{}) {
		readings.Range = r.String()
	}
	for _, sum := range c.settings.Sums {
		readings.Columns = append(readings.Columns, sum.Column)
	}
	return readings, nil
}

func (c *Control) read(ctx context.Context, r workday.Range) (Totals, error) {
	totals := NewTotals(len(c.columns))
	e, err := c.fetcher.Fetch(ctx, c.report.Part(c.prompts.Fill(r)), c.encoder)
	if err != nil {
		return totals, err
	}
	defer e.Close()
	totals.Rows = e.Rows
	err = e.EachDigest(func(digest row.Digest) error { return totals.Add(digest.Sums) })
	if err != nil || c.settings.CountColumn == "" {
		return totals, err
	}
	if totals.Rows, err = totals.Sums[len(c.settings.Sums)].Int64(); err != nil {
		return totals, fault.Config.Errorf("%s is not a whole number", c.settings.CountColumn).WithFix("set count_column to the control's count of rows")
	}
	return totals, nil
}

// explain marks a failure as the control's.
func explain(settings config.Control, err error) error {
	// A refusal of the control's own account is no reason to stop the other reports.
	if failure := fault.From(err); settings.Credentials != nil && errors.Is(err, fault.Login) {
		err = fault.Access.Errorf("%s", failure.Cause).WithFix("%s", failure.Fix)
	}
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		return fault.Within("control report", failure.About("control"))
	}
	return err
}
