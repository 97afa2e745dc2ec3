package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"tap-workday-raas/cmd/internal/term"
	"tap-workday-raas/tap"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
)

const mostNamed = 20

// checkRows reads the whole report once, for all the checks that need its rows.
func (e *exam) checkRows(ctx context.Context) {
	trial, err := e.Try(ctx)
	e.adoptWarnings(rows)
	e.held = trial.Held
	// Keys are checked as the rows come in, and so before their count.
	if err == nil || errors.Is(err, fault.Control) || errors.Is(err, fault.Shrunk) {
		e.passKey()
	}
	if slices.Contains(trial.Checks, event.CountCheck) {
		e.passControl(trial)
	}
	if !e.record(rows, err) {
		return
	}
	if trial.OnlyNew {
		e.passNewRows(trial)
		return
	}
	if !e.has(Pass, control) && e.applies(control) {
		e.warn(control, "appended files are not compared with a control report", "remove control, or use the mode replace or latest")
	}
	e.checkCount(trial)
	e.checkEmpty(trial)
	e.checkSize(trial)
}

// passNewRows ends a read that shows nothing of the whole report.
func (e *exam) passNewRows(trial tap.Trial) {
	e.pass(rows, "%s since the last sync", event.Count(trial.Rows, "row"))
	for _, check := range []string{control, empty, size} {
		if e.applies(check) && !e.has(Pass, check) {
			e.add(Result{Check: check, Status: Skip, Detail: "with this state, a sync reads only what is new"})
		}
	}
}

func (e *exam) passKey() {
	if len(e.Report.Key) == 0 {
		e.pass(key, "none is set, and none is needed")
	} else {
		e.pass(key, "%s is filled and unique", e.keyName())
	}
}

func (e *exam) passControl(trial tap.Trial) {
	settings, agreed := e.Report.Control, "the count"
	if slices.Contains(trial.Checks, event.SumsCheck) {
		agreed += " and the sums"
	}
	if settings.Credentials == nil && e.Source.UsesLogin {
		agreed += "; as the same account, it cannot count rows hidden from that account"
	}
	e.pass(control, "%s agrees on %s", settings.URL.Report, agreed)
}

func (e *exam) checkCount(trial tap.Trial) {
	read, r := event.Count(trial.Rows, "row"), e.Report
	switch {
	case trial.Rows == 0 && (r.MinRows == nil || *r.MinRows > 0):
		e.warn(rows, e.Source.NoRows.Detail, e.Source.NoRows.Fix)
	case r.MinRows != nil:
		e.pass(rows, "%s, and min_rows is %s", read, humanize.Comma(*r.MinRows))
	case slices.Contains(trial.Checks, event.GuardCheck):
		e.pass(rows, "%s, and the guard finds no loss since the last whole read", read)
	case r.Control == nil:
		e.pass(rows, "%s; no control or min_rows says how many to expect", read)
	default:
		e.pass(rows, "%s", read)
	}
}

func (e *exam) checkEmpty(trial tap.Trial) {
	var names []string
	for _, filled := range trial.Filled {
		inEmptyGroup := len(names) > 0 && strings.HasPrefix(filled.Column, names[len(names)-1]+".")
		if filled.Rows == 0 && !inEmptyGroup {
			names = append(names, filled.Column)
		}
	}
	where := "row"
	if trial.NewestOnly {
		where = "row of the newest file"
	}
	switch {
	case trial.Filled == nil:
		e.add(Result{Check: empty, Status: Skip, Detail: "there is no " + where + " to look at"})
	case names == nil:
		e.pass(empty, "no column is empty in every %s", where)
	default:
		e.warn(empty, fmt.Sprintf("no %s has a value in %s", where, term.Some(names, mostNamed)),
			"if Workday holds values for these, a permission is missing: "+fault.Access.Fix)
	}
}

func (e *exam) checkSize(trial tap.Trial) {
	switch read := humanize.Bytes(uint64(trial.Read)); {
	case e.Source.SizeLimit == 0:
		e.pass(size, "%s", read)
	case trial.Read < e.Source.SizeLimit*3/4:
		e.pass(size, "%s of the 2 GB that one response may hold", read)
	case trial.Divisible:
		e.pass(size, "%s, read in pieces of under 2 GB", read)
	default:
		e.warn(size, read+" in one response, and Workday stops at 2 GB", fault.TooLarge.Fix)
	}
}
