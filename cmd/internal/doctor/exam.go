package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tap-workday-raas/tap"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/source"
)

// exam is the checks of one report. Each step goes as far as those before it allow.
type exam struct {
	*tap.Inspection
	options Options

	results []Result
	adopted int   // how many of the inspection's warnings have become results
	held    int64 // the room that a sync needs
}

func (e *exam) run(ctx context.Context) {
	e.checkRefresh()
	if !e.checkAccess(ctx) {
		return
	}
	ready := !e.has(Fail) && e.checkPlan(ctx)
	if place, err := e.CheckChanges(ctx); e.record(changeStore, err) {
		e.pass(changeStore, "%s can be read and written", place)
	}
	if e.options.Quick {
		if ready {
			e.checkNames(ctx)
		}
		return
	}
	if e.applies(filters) && !e.has(Fail, prompts) && !e.ask(ctx, source.Filters) {
		return
	}
	if e.applies(startDate) && !e.has(Fail, prompts, filters) && !e.ask(ctx, source.StartDate) {
		return
	}
	if ready && e.Source.OnlySyncReads {
		e.warn(rows, "the server deletes a file once it is downloaded, so the rows are not checked", "to check them, run doctor on copies of the files in a folder")
	} else if ready {
		e.checkRows(ctx)
	}
}

// checkAccess covers all that comes before a report's rows, and says whether they can be asked for.
func (e *exam) checkAccess(ctx context.Context) bool {
	e.record(schema, e.Err)
	e.adoptWarnings(schema)
	// A state, or one of a source's settings, may be refused before it connects.
	if e.Columns != nil || fault.From(e.Err).Setting == "" && !e.has(Fail, stored) {
		e.pass(network, "%s", e.Source.Route)
	}
	if e.Columns == nil {
		return false
	}
	e.pass(schema, "%s", event.Count(len(e.Columns), "column"))
	e.ask(ctx, source.Prompts)
	e.adoptWarnings(prompts)
	return e.ask(ctx, source.Login) && e.ask(ctx, source.Found)
}

// checkPlan says whether a sync could start.
func (e *exam) checkPlan(ctx context.Context) bool {
	next, err := e.Plan(ctx)
	if err == nil {
		e.checkState(next)
		e.checkOverdue(next)
	}
	return e.record(schema, err)
}

// ask runs one of the source's own checks, and says whether later ones can run.
func (e *exam) ask(ctx context.Context, which source.Check) bool {
	check := string(which)
	finding, err := e.Check(ctx, which)
	for _, failure := range finding.Failures {
		e.add(failed(check, failure))
	}
	switch {
	case !e.record(check, err):
		return false
	case finding.Fix != "":
		e.warn(check, finding.Detail, finding.Fix)
	case finding.Detail != "":
		e.pass(check, "%s", finding.Detail)
	}
	return true
}

func (e *exam) checkRefresh() {
	switch every := e.Report.FullRefreshEvery.Every; {
	case !e.applies(refresh):
	case e.Report.FullRefreshEvery.Never:
		e.pass(refresh, "never read whole again, so the warehouse keeps the rows that Workday drops")
	case every == 0 && e.Report.History != "":
		e.pass(refresh, "read whole every 30 days")
	case every == 0:
		e.pass(refresh, "read whole every day, or every week if that is slow")
	case every%day == 0:
		e.pass(refresh, "read whole every %s", event.Count(int64(every/day), "day"))
	default:
		e.pass(refresh, "read whole every %s", every)
	}
}

// checkNames does what can be done for the key and the control without a row.
func (e *exam) checkNames(ctx context.Context) {
	if len(e.Report.Key) > 0 {
		e.pass(key, "%s is in the schema; uniqueness is not tested", e.keyName())
	}
	if e.ask(ctx, source.Control) && e.Report.Control != nil {
		e.pass(control, "%s has its columns; the count is not compared", e.Report.Control.URL.Report)
	}
}

func (e *exam) keyName() string { return strings.Join(e.Report.Key, " + ") }

// record files each failure in err under its check, and says whether there was none.
func (e *exam) record(step string, err error) bool {
	for _, failure := range fault.All(err) {
		e.add(failed(owner(failure, step), failure))
	}
	return err == nil
}

func (e *exam) pass(check, format string, args ...any) {
	if e.applies(check) {
		e.add(Result{Check: check, Status: Pass, Detail: fmt.Sprintf(format, args...)})
	}
}

func (e *exam) warn(check, detail, fix string) {
	e.add(Result{Check: check, Status: Warn, Detail: detail, Fix: fix})
}

func (e *exam) add(result Result) {
	result.Fix = fault.WithReport(result.Fix, e.Report.Name)
	if !slices.ContainsFunc(e.results, func(r Result) bool { return r.Check == result.Check && r.Detail == result.Detail }) {
		e.results = append(e.results, result)
	}
}

// adoptWarnings files what the engine has warned of since the last call.
func (e *exam) adoptWarnings(check string) {
	warnings := e.Warnings()
	for _, warning := range warnings[e.adopted:] {
		// The filters have a check of their own.
		if warning.Topic != event.IgnoredPrompt {
			e.warn(check, warning.Message, "")
		}
	}
	e.adopted = len(warnings)
}

// has says whether one of the checks, or with none given any check, has the status.
func (e *exam) has(status Status, checks ...string) bool {
	return slices.ContainsFunc(e.results, func(r Result) bool {
		return r.Status == status && (checks == nil || slices.Contains(checks, r.Check))
	})
}

// section puts the results in order. A later step's doubt or failure outweighs an earlier pass.
func (e *exam) section() Section {
	section := Section{Report: e.Report.Name}
	e.results = slices.DeleteFunc(slices.Clone(e.results), func(r Result) bool {
		return r.Status == Warn && e.has(Fail, explainedBy[r.Check])
	})
	for _, check := range order {
		// A warning of how the rows were read does not put their count in doubt.
		doubted := e.has(Fail, check) || e.has(Warn, check) && check != rows
		own := slices.DeleteFunc(slices.Clone(e.results), func(r Result) bool { return r.Check != check || doubted && r.Status == Pass })
		if len(own) == 0 && e.applies(check) {
			reason := "a failure is in the way"
			if e.options.Quick && slices.Contains(reading, check) {
				reason = "--quick runs no report"
			} else if e.Source.OnlySyncReads && !e.has(Fail) {
				reason = "only a sync opens the files"
			}
			own = []Result{{Check: check, Status: Skip, Detail: reason}}
		}
		section.Results = append(section.Results, own...)
	}
	return section
}
