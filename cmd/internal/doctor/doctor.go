// Package doctor checks a config against its tenant and its file drops, and
// gives the fix for each failure.
//
// Start from [Run]. Every verdict comes from the engine's own steps, through
// [tap.Inspection], so a config that passes here passes its next sync. Nothing is
// retried or deleted, and no result holds a cell value or a secret.
package doctor

import (
	"context"
	"slices"
	"sync"
	"time"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/state"
)

// Options says how much to check.
type Options struct {
	Quick  bool     // leave out the checks that run a report
	Select []string // if any, only these reports

	Catalog []catalog.Selection // the one that syncs are given, if any
	State   state.File          // nil to check a first sync
	Overdue time.Duration       // how far behind the state may be
}

// Status is a check's outcome.
type Status string

// The outcomes. Only Fail changes the exit code.
const (
	Pass Status = "ok"
	Warn Status = "warn"
	Fail Status = "fail"
	Skip Status = "skip"
)

// Result is one line of the checklist.
type Result struct {
	Check  string `json:"check"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
	Code   string `json:"code,omitempty"`

	failure *fault.Error
}

func failed(check string, failure *fault.Error) Result {
	return Result{check, Fail, failure.Cause, failure.Fix, failure.Code.Name, failure}
}

// Section is the results for one report or, with no name, for what all share.
type Section struct {
	Report  string
	Results []Result
}

// Checklist is every section, in the config's order.
type Checklist []Section

// Run checks the reports in parallel, and passes each section to show in order.
func Run(ctx context.Context, engine *tap.Tap, options Options, show func(Section)) (Checklist, error) {
	var mu sync.Mutex
	var list Checklist
	var exams []*exam
	finished := map[int]*exam{}
	err := engine.Inspect(ctx, tap.Job{Select: options.Select, Catalog: options.Catalog, State: options.State}, func(place int, inspection *tap.Inspection) {
		e := &exam{Inspection: inspection, options: options}
		e.run(ctx)
		mu.Lock()
		defer mu.Unlock()
		for finished[place] = e; finished[len(list)] != nil && ctx.Err() == nil; {
			next := finished[len(list)]
			exams, list = append(exams, next), append(list, next.section())
			show(list[len(list)-1])
		}
	})
	if err != nil {
		return nil, err
	}
	machine := Section{Results: slices.Concat(checkRoom(exams, engine.Config().Concurrency), checkClock(exams))}
	show(machine)
	return append(list, machine), nil
}

// Unusable is the checklist of a config, a catalog or a state that could not be loaded, or of a --select that names no report.
func Unusable(err error) Checklist {
	var section Section
	for _, failure := range fault.All(err) {
		check := "config"
		if failure.Code == fault.State {
			check = stored
		}
		section.Results = append(section.Results, failed(check, failure))
	}
	return Checklist{section}
}

func (c Checklist) having(status Status) (results []Result) {
	for _, section := range c {
		for _, result := range section.Results {
			if result.Status == status {
				results = append(results, result)
			}
		}
	}
	return results
}

// Err sums up the failures under the code of the one that ranks highest, or is nil.
func (c Checklist) Err() error {
	failures := c.having(Fail)
	if len(failures) == 0 {
		return nil
	}
	worst := slices.MaxFunc(failures, func(a, b Result) int { return int(a.failure.Code.Kind - b.failure.Code.Kind) })
	return worst.failure.Code.Errorf("%s failed", event.Count(len(failures), "check")).
		WithFix("follow the fix under each failure, then run doctor again")
}
