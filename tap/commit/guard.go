package commit

import (
	"fmt"
	"slices"
	"strings"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/state"
)

// Below these sizes, such a loss is an ordinary change.
const (
	enoughToShrink   = 100 // by max_shrink
	enoughToCollapse = 20  // to a tenth of its rows, or of a column's values
	enoughToEmpty    = 10
)

const noBaseline = "no earlier snapshot to compare with, so lost rows or columns would not show"

// guard stops a table that holds much less than it should. Workday answers an
// account that lacks a permission with fewer rows or empty columns, and no error.
type guard struct {
	report    string
	maxShrink float64
	minRows   *int64
	exports   bool
	resync    bool
	meter     *event.Meter

	baseline *state.Counts // nil if there is none
	accepted *state.Stop   // the loss that this run may accept, if any
	cleared  []string

	resumed, loaded state.Counts // a first load's rows before this run, and so far
}

func newGuard(s Settings, meter *event.Meter) *guard {
	g := &guard{report: s.Report.Name, maxShrink: s.Report.MaxShrink, minRows: s.Report.MinRows, exports: s.Exports, resync: s.Resync, meter: meter, cleared: s.Incoming.Cleared}
	if s.Incoming.FirstLoad {
		g.resumed = s.Incoming.Counts
	} else if !s.Incoming.SnapshotAt.IsZero() && s.Incoming.Origin == s.Origin && s.Incoming.History == string(s.Report.History) {
		g.baseline = &s.Incoming.Counts
	}
	if s.AcceptsLoss {
		g.accepted = &s.Incoming.Stop
	}
	return g
}

func (g *guard) begin() { g.loaded = g.resumed }

func (g *guard) check(u source.Unit, counts state.Counts) error {
	switch {
	case u.Kind == source.Snapshot:
		return g.compare(g.baseline, counts, u.Partial, inSnapshot)
	case u.InFirstLoad:
		if g.loaded = g.loaded.Plus(counts); u.EndsFirstLoad {
			return g.compare(g.baseline, g.loaded, false, inSnapshot)
		}
	case u.Dates != nil && u.Dates[0].JustEnded: // it has been compared with the date before
	case u.Kind == source.Window && g.baseline != nil && g.maxShrink < 1 && counts.Rows >= enoughToCollapse:
		if columns := catalog.Without(emptied(*g.baseline, counts), g.cleared); len(columns) > 0 {
			return &source.Emptied{Columns: columns, Err: fault.Shrunk.Errorf("%s", describeEmptied(columns, inSnapshot)).
				WithFix("%s; if the rows really have no value there, set max_shrink: 1 for one run", lookForPolicy)}
		}
	}
	return nil
}

// checkFile stops an appended file in which a column has emptied, and returns the state with the next baseline.
func (g *guard) checkFile(name string, counts state.Counts, s state.Stream) (state.Stream, error) {
	small := counts.Rows < enoughToCollapse
	columns := catalog.Without(emptied(s.Counts, counts), s.Dropped)
	accepted := g.accepted != nil || g.exports && g.resync // an export has no state to record the loss in first
	if small || len(columns) == 0 || g.maxShrink >= 1 || accepted {
		return s.FileAppended(counts, small), nil
	}
	return s, &loss{rows: counts.Rows, columns: columns, inFile: true, err: fault.Shrunk.
		Errorf("almost no row of %q has a value in %s, which over half had in the file before it", name, strings.Join(columns, ", ")).
		WithFix("%s, and replace the file; if the change is real, run once with max_shrink: 1, or with --resync %s, which reads every file again", lookForPolicy, g.report)}
}

const lookForPolicy = "look for a changed domain security policy, or changes not yet activated"

// loss is the guard's failure. The state records it, so that a later resync can accept it.
type loss struct {
	rows    int64
	columns []string
	inFile  bool // the files before it are not in doubt
	err     *fault.Error
}

func (l *loss) Error() string { return l.err.Error() }
func (l *loss) Unwrap() error { return l.err }

// Where a baseline is from, for messages.
const (
	inSnapshot   = "in the last snapshot"
	onDateBefore = "on the date before"
	whenLastRead = "when it was last read"
)

// compare stops a table, or one date of a history, that has lost too much since the baseline, which may be nil.
func (g *guard) compare(baseline *state.Counts, now state.Counts, partial bool, when string) error {
	if err := g.checkMinRows(now.Rows); err != nil || g.maxShrink >= 1 {
		return err
	}
	var columns []string
	if baseline != nil {
		columns = emptied(*baseline, now)
	}
	cause := g.lostRows(baseline, now.Rows, when)
	if partial || g.accepted != nil && now.Rows >= g.accepted.StoppedRows {
		cause = ""
	}
	if cause == "" && len(columns) > 0 && (g.accepted == nil || len(catalog.Without(columns, g.accepted.StoppedColumns)) > 0) {
		cause = describeEmptied(columns, when)
	}
	switch {
	case cause != "":
		return g.newLoss(cause, now.Rows, columns)
	case g.exports: // it never has a baseline
	case baseline == nil:
		g.meter.Note(noBaseline)
	case g.accepted == nil:
		g.meter.Passed(event.GuardCheck)
	}
	return nil
}

// newLoss is the failure of a table that is left with so many rows, and whose columns have emptied.
func (g *guard) newLoss(cause string, rows int64, columns []string) *loss {
	fix := fmt.Sprintf("%s; if the change is real, run once with --resync %s or a new resync_id, or with max_shrink: 1, which needs no state", lookForPolicy, g.report)
	if g.exports && rows == 0 {
		fix = lookForPolicy + "; if the report is really empty, pass --allow-empty, or set min_rows: 0"
	} else if rows == 0 {
		fix += "; min_rows: 0 always lets it be empty"
	}
	l := &loss{rows: rows, columns: columns, err: fault.Shrunk.Errorf("%s", cause).WithFix("%s", fix)}
	if g.accepted != nil { // or two dates' losses would each stop the resync that accepts the other
		l.rows = min(l.rows, g.accepted.StoppedRows)
		l.columns = append(l.columns, catalog.Without(g.accepted.StoppedColumns, columns)...)
	}
	return l
}

// lostRows says how the table has too few rows, if it has.
func (g *guard) lostRows(baseline *state.Counts, rows int64, when string) string {
	switch {
	case rows == 0 && g.minRows != nil: // which is 0, or checkMinRows had failed
	case baseline == nil:
		if rows == 0 {
			return "the report has no rows"
		}
	case rows == 0 && baseline.Rows >= enoughToEmpty:
		return fmt.Sprintf("the report has no rows, but had %d %s", baseline.Rows, when)
	case baseline.Rows >= enoughToShrink && float64(baseline.Rows-rows)/float64(baseline.Rows) > g.maxShrink:
		return fmt.Sprintf("the report has %s, but had %d %s, and max_shrink is %g", event.Exact(rows, "row"), baseline.Rows, when, g.maxShrink)
	case baseline.Rows >= enoughToCollapse && rows*10 < baseline.Rows:
		return fmt.Sprintf("the report has %s, but had %d %s", event.Exact(rows, "row"), baseline.Rows, when)
	}
	return ""
}

// emptied lists the columns that over half of the rows filled, and that are now filled in under a tenth
// of that share. It looks only at the columns that now lists, since the others are no longer sent.
func emptied(last, now state.Counts) (columns []string) {
	if last.Rows < enoughToCollapse {
		return nil
	}
	for _, was := range last.Filled {
		at, sent := slices.BinarySearchFunc(now.Filled, was.Column, func(f state.Filled, name string) int { return strings.Compare(f.Column, name) })
		if sent && was.Rows*2 > last.Rows && float64(now.Filled[at].Rows)*10*float64(last.Rows) < float64(was.Rows)*float64(now.Rows) {
			columns = append(columns, was.Column)
		}
	}
	return columns
}

func describeEmptied(columns []string, when string) string {
	return "almost no row has a value in " + strings.Join(columns, ", ") + ", which over half had " + when
}

func (g *guard) checkMinRows(rows int64) error {
	switch {
	case g.minRows == nil || *g.minRows == 0:
	case rows < *g.minRows:
		return fault.Shrunk.Errorf("the report has %s, fewer than min_rows (%d)", event.Exact(rows, "row"), *g.minRows).
			WithFix("%s; if the change is real, lower min_rows", lookForPolicy)
	default:
		g.meter.Passed(event.MinRowsCheck)
	}
	return nil
}
