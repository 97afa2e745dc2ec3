package tap

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/state"
)

// openResult is what [stream.open] returned ahead of the stream's turn. It is
// kept for that turn, since a server may let a file be downloaded only once.
type openResult struct {
	stream *openStream
	err    error
}

// closeEarly closes a source that was opened ahead of its turn, and never used.
func (s *stream) closeEarly() {
	if s.early != nil && s.early.err == nil {
		s.early.stream.Close()
	}
	s.early = nil
}

// lookup finds a name among these columns, those of the stream's state and those of add_columns.
func (s *stream) lookup(columns []catalog.Column) catalog.Lookup {
	stored, _ := state.Parse(s.run.job.State[s.report.Name]) // a broken one fails its own stream
	return catalog.NewLookup(columns, rules(s.run.cfg, s.report), stored.Known)
}

// columnSearch looks through the reports for the columns that report_defaults names.
type columnSearch struct {
	mu       sync.Mutex
	missing  []string
	searched []catalog.Lookup
	failure  error // of a report that could not be opened
}

func (c *columnSearch) fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.failure = cmp.Or(c.failure, err)
}

func (c *columnSearch) add(columns catalog.Lookup) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.missing, c.searched = slices.DeleteFunc(c.missing, columns.Has), append(c.searched, columns)
}

func (c *columnSearch) done() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.missing) == 0
}

// checkDefaultColumns refuses a column in report_defaults that no report has. It comes
// before any row is sent, since a misspelt name hides nothing. A report is opened
// for this only while a name is in no state.
func (r *run) checkDefaultColumns(ctx context.Context, chosen []*stream) error {
	search := &columnSearch{missing: slices.Clone(r.cfg.DefaultColumns())}
	if search.done() {
		return nil
	}
	candidates := slices.Clone(chosen)
	for _, report := range r.cfg.Reports {
		if !slices.ContainsFunc(chosen, func(s *stream) bool { return strings.EqualFold(s.report.Name, report.Name) }) {
			other := r.newStream(report, nil)
			other.meter = event.NewMeter(report.Name, func(event.Event) {})
			defer other.closeEarly()
			candidates = append(candidates, other)
		}
	}
	for _, s := range candidates {
		if !search.done() {
			search.add(s.lookup(nil))
		}
	}
	search.searched = nil // a state may lack columns that its report now has

	var group errgroup.Group
	group.SetLimit(r.cfg.Concurrency)
	for i, s := range candidates {
		if i >= len(chosen) && s.report.Files != nil { // looking at a file may use it up
			continue
		}
		group.Go(func() error {
			if !search.done() {
				opened, err := s.open(ctx)
				if s.early = (&openResult{opened, err}); err != nil {
					search.fail(s.named(err))
				} else if opened.Describe().NoColumns == nil {
					search.add(s.lookup(opened.Describe().Columns))
				}
			}
			return nil
		})
	}
	_ = group.Wait() // each stream reports its own failure in its turn

	err := r.refuseMissing(search)
	if err != nil {
		for _, s := range chosen {
			s.closeEarly()
		}
	}
	return err
}

// refuseMissing fails for the names that were not found. A report that could not be searched
// may have one, so that only gets a warning, unless it looks misspelt or is to hide a column.
func (r *run) refuseMissing(search *columnSearch) error {
	var failures []error
	for _, name := range search.missing {
		var likely string
		for _, columns := range search.searched {
			likely = cmp.Or(likely, columns.Closest(name).String())
		}
		switch {
		case likely != "":
			failures = append(failures, fault.Config.Errorf("report_defaults: no report has the column %q; did you mean %q?", name, likely).
				WithFix("correct the name; if it is right, move it to the report that has it"))
		case len(search.searched) == len(r.cfg.Reports):
			failures = append(failures, fault.Config.Errorf("report_defaults: no report has the column %q", name).
				WithFix("correct or remove the name; if the column turns up only in a report's rows, name it in that report's add_columns too"))
		case len(search.searched) > 0 && r.hides(name):
			failures = append(failures, unconfirmed(name, search.failure))
		default:
			r.warn("report_defaults names the column %q, which none of the reports that could be opened has", name)
		}
	}
	return errors.Join(failures...)
}

func (r *run) hides(column string) bool {
	return slices.ContainsFunc(r.cfg.Reports, func(report config.Report) bool {
		return slices.Contains(report.ExcludeColumns, column) || slices.Contains(report.HashColumns, column)
	})
}

// unconfirmed is the error for a hidden name that only an unsearched report could have.
// It keeps the code of that report's failure, so that an outage is still retried.
func unconfirmed(name string, failure error) error {
	const (
		cause = "report_defaults hides the column %q, which none of the reports that could be opened has, so the name may be wrong"
		fix   = "correct the column's name, or move it to the report that has it"
	)
	if failure == nil {
		return fault.Config.Errorf(cause, name).WithFix(fix)
	}
	why := fault.All(failure)[0]
	return why.Code.Errorf(cause+"; %v", name, why).WithFix("%s; or "+fix, why.Fix)
}
