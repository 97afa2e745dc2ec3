package raas

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/row"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/source/raas/plan"
)

func (s *raas) Check(ctx context.Context, check source.Check) (source.Finding, error) {
	// The login can be checked even if a prompt is wrong.
	p, err := s.prompts()
	switch check {
	case source.Prompts:
		return source.Finding{Detail: "the report has " + strings.Join(s.report.PromptNames(), ", ")}, err
	case source.Login:
		// A range of one moment has next to no rows, so it answers soonest.
		login, quickest := s.settings.Login, slices.Concat(p.fixed, p.dates.Fill(plan.Range{From: s.now(), To: s.now()}))
		return source.Finding{Detail: fmt.Sprintf("signed in as %s (%s)", login.Account(), login.AuthMethod)}, s.settings.Client.CheckLogin(ctx, s.report.URL, quickest)
	case source.Found:
		return source.Finding{Detail: s.report.URL.Report + " exists and is shared"}, nil
	case source.Control:
		_, err := s.openControl(ctx, p.dates)
		return source.Finding{}, err
	case source.Filters:
		return s.checkFilters(ctx)
	case source.StartDate:
		return s.countLeftOut(ctx)
	}
	return source.Finding{}, nil
}

// prepare gives what the checks that run the report need. They compare whole rows, and send none.
func (s *raas) prepare(ctx context.Context) (requester, plan.Plan, error) {
	columns := slices.Clone(s.description.Columns)
	for i := range columns {
		columns[i] = catalog.Column{Name: columns[i].Name, As: columns[i].Name, Type: catalog.Text}
	}
	q, err := s.newRequester(ctx, row.NewEncoder(row.Layout{Columns: columns, Digested: true}), false)
	if err != nil {
		return q, plan.Plan{}, err
	}
	p, _ := s.plan(q, source.Request{Whole: true}) // the check of the plan reports its failure
	return q, p, nil
}

// countLeftOut compares the rows from start_date on with all of them.
func (s *raas) countLeftOut(ctx context.Context) (found source.Finding, err error) {
	q, p, err := s.prepare(ctx)
	if err != nil || p.Range.From.IsZero() {
		return found, err
	}
	var rows [2]int64
	for i, r := range []plan.Range{{To: p.Range.To}, p.Range} {
		a, err := q.read(ctx, p, r, "", true)
		if tooMuch(err) {
			return source.Finding{Detail: "the report is too large to count the rows that start_date leaves out"}, nil
		} else if err != nil {
			return found, err
		}
		rows[i], _ = a.Size()
		a.Close()
	}
	if rows[0] <= rows[1] {
		return source.Finding{Detail: "start_date leaves out no row"}, nil
	}
	return source.Finding{
		Detail: fmt.Sprintf("start_date leaves out %s of %s", humanize.Comma(rows[0]-rows[1]), event.Count(rows[0], "row")),
		Fix:    "if the table should hold them, remove start_date: with a filter on the last change, they are the rows that have not changed since",
	}, nil
}

func (s *raas) checkFilters(ctx context.Context) (found source.Finding, err error) {
	q, p, err := s.prepare(ctx)
	if err != nil {
		return found, err
	}
	q = q.first(valuesTested)
	ignored, sure, err := q.findIgnored(ctx, p, 2)
	if err == nil {
		err = q.checkOrder(ctx, p)
	}
	for _, each := range ignored {
		found.Failures = append(found.Failures, fault.Prompt.Errorf("the report ignores its prompt %s, so every request returns more rows than it needs to", each.prompt).
			WithFix("on the report's Filter tab, add the date field %q the value of the prompt %s", each.comparison, each.prompt))
	}
	switch {
	case errors.Is(err, fault.Prompt):
		return source.Finding{}, fault.From(err).About("start_prompt")
	case err != nil:
	case !sure:
		found.Detail = "Workday would not run the report for a far-off range, so the filters are not tested"
		found.Fix = "run the report in Workday for a range with no changes, and see that it has no rows"
	case s.report.EndPrompt == "":
		found.Detail = s.report.StartPrompt + " filters the rows"
	default:
		found.Detail = fmt.Sprintf("%s and %s both filter the rows", s.report.StartPrompt, s.report.EndPrompt)
	}
	return found, err
}
