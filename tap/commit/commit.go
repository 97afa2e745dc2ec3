// Package commit checks a unit, sends it and checkpoints. It is the only caller of a [Sink].
//
// Start at [Committer.Commit]. No row is sent until its whole unit has passed
// every check, and no state is written until its rows have been sent. The checks
// work on counts and digests, so no message can hold a cell value.
package commit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/cdc"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/row"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/state"
)

// Settings is all that a committer is told of its stream.
type Settings struct {
	Report config.Report
	Shape  catalog.Shape
	Added  []string // the tap's own columns that each row carries

	Incoming    state.Stream
	Origin      string
	ResyncID    []string // the top level's and the report's
	Resync      bool
	AcceptsLoss bool // a resync was asked for after the guard reported the incoming state's loss

	Incremental bool // a run may send only what is new
	FullRefresh bool // the catalog asks for the whole table
	Appends     bool // the destination merges nothing
	Activates   bool // a snapshot ends with [Sink.Activate]
	Exports     bool // nothing is sent until [Committer.Publish]
	HashKey     string

	Changes *cdc.Store // nil if every row is sent

	RunID string
	Now   func() time.Time

	// OnBadRows, if set, is given the rows that share a key. The encoder then keeps a row that it refuses, too.
	OnBadRows func(failure error, rows ...[]byte)
}

// Committer commits the units of one stream. Calls come one at a time.
type Committer struct {
	columns *columns
	deduper *deduper
	guard   *guard
	store   *cdc.Store
	sender  *sender
	states  *checkpoints
	meter   *event.Meter

	onBadRows func(error, ...[]byte)

	runID     string
	activates bool
	now       func() time.Time
	units     int
	last      state.Counts
	sending   bool // a unit has passed its checks, and has not been sent to its end

	exports bool
	held    heldRows
}

// New makes a committer, and sends nothing.
func New(s Settings, out Output, meter *event.Meter) (*Committer, error) {
	summed, err := summedColumns(s.Report.Control, s.Shape.Columns)
	if err != nil {
		return nil, fault.From(err).About("control")
	}
	layout := row.Layout{
		Columns: s.Shape.Columns, Key: s.Shape.Key, Sums: summed, HashKey: []byte(s.HashKey), Fold: true,
		NoGroupsAsText: s.Shape.NoGroupsAsText, KeepsBadRow: s.OnBadRows != nil, KeyCells: s.Changes != nil,
		Digested: s.Report.StartPrompt != "", // for the source to compare its answers
	}
	if s.Shape.SendNew {
		layout.Rename = s.Shape.Rename
	}
	// A destination that only appends needs no key, but a row on the edge of two windows is still sent once.
	keyless := len(s.Shape.Key) == 0 && s.Appends && s.Report.Sync == config.Incremental
	return &Committer{
		columns: newColumns(s, meter), deduper: newDeduper(layout, keyless), guard: newGuard(s, meter), onBadRows: s.OnBadRows,
		store: s.Changes, sender: newSender(s, layout, out, meter), states: newCheckpoints(s, out, meter),
		meter: meter, runID: s.RunID, activates: s.Activates, exports: s.Exports, now: s.Now,
	}, nil
}

// Schema describes the rows that are sent.
func (c *Committer) Schema() catalog.Stream { return c.sender.schema(c.columns.shape) }

// Columns lists all the columns, sent or not.
func (c *Committer) Columns() []catalog.Column { return c.columns.shape.Columns }

// ReportColumns reports how the columns differ from the last run's.
func (c *Committer) ReportColumns() {
	c.columns.report(c.columns.shape.Changes)
	c.meter.SchemaChecked(len(c.columns.shape.Columns))
}

// Request tells a source how this stream needs its rows.
func (c *Committer) Request() source.Request {
	return source.Request{
		Encoder: c.sender.encoder, HasKey: len(c.columns.shape.Key) > 0, Keyed: c.deduper.keys != nil,
		GeneratedKey: catalog.IsRowHash(c.columns.shape.Key), Reshaped: c.columns.reshaped(), Rehashed: c.columns.hashingChanged(),
	}
}

// Begin comes before the units of a plan.
func (c *Committer) Begin(plan source.Plan) {
	c.deduper.reset(false) // a failed plan leaves the keys of rows that were never sent
	c.Discard()
	c.guard.begin()
	c.states.begin(plan)
}

// Commit checks a unit, sends it and checkpoints.
func (c *Committer) Commit(ctx context.Context, u source.Unit) error {
	c.units++
	counts, next, err := c.check(u, c.states.reached)
	if err != nil {
		return err
	}
	if c.exports {
		c.states.reached = next // for the next unit's checks
		return c.hold(u)
	}
	c.sending = true
	diff, err := c.compare(ctx, u, counts, next)
	if err == nil {
		next, err = c.send(ctx, u, diff, next)
	}
	if err != nil {
		return err
	}
	if c.sending, c.last = false, counts; u.Advance == nil {
		return nil
	}
	if u.Kind == source.Snapshot {
		next = next.SnapshotSent(counts, c.now())
	}
	next = next.RowsSent(c.columns.table).ChangesSent(c.store.Reached())
	err = c.states.advance(u.Advance(next, state.Sent{Counts: counts, Reshaped: c.columns.reshaped()}), u.Cut)
	if err == nil && diff != nil && u.Increment != nil {
		c.countMissed(ctx, u, diff)
	}
	return err
}

// send writes a unit's rows, and has those that are gone removed: by delete records, an activation or both.
func (c *Committer) send(ctx context.Context, u source.Unit, diff *cdc.Diff, s state.Stream) (state.Stream, error) {
	// An activation removes every row that it does not follow, so all must be sent.
	activates := u.Removes() && c.activates && (diff == nil || diff.SendsAll)
	// Some targets hide rows whose version is never activated, so rows get a version
	// only if it is already active or is activated below.
	var version int64
	switch {
	case activates && diff != nil:
		version = s.NextVersion(diff.At)
	case activates:
		version = s.NextVersion(c.now())
	case s.Activated && c.activates:
		version = s.Version
	}
	if err := c.sender.send(ctx, u.Extracts(), c.columns.shape, c.deduper, diff, version); err != nil {
		return s, err
	}
	if diff != nil {
		if c.meter.Compared(diff.Changes); u.Removes() {
			s = s.RowsRemoved()
		}
		if diff.Waiting > 0 {
			c.meter.Note(fmt.Sprintf("%s that this read lacks may have moved between its requests, and will be deleted if the next whole read agrees", event.Count(diff.Waiting, "row")))
		}
	}
	if activates {
		return s.VersionActivated(version), c.sender.activate(version)
	}
	if u.Keeps != "" && (c.activates || diff != nil) {
		c.meter.Note("no row is removed, since " + u.Keeps)
	}
	return s, nil
}

// Interrupted says whether a unit failed after its checks. No other plan may follow, since its checkpoints would cover that unit.
func (c *Committer) Interrupted() bool { return c.sending }

// check counts the rows that will be sent, and adds to the state what the next file is compared with.
func (c *Committer) check(u source.Unit, s state.Stream) (state.Counts, state.Stream, error) {
	all := u.Extracts()
	err := c.columns.addFound(all)
	if err == nil {
		s, err = c.columns.checkHeaders(u, s)
	}
	if err == nil {
		err = c.explainKeys(c.deduper.add(u), all)
	}
	if err != nil {
		return state.Counts{}, s, err
	}
	shape := c.columns.shape
	counts := c.deduper.count(all, shape.Columns)
	if u.Readings != nil {
		err = c.checkControl(u)
	}
	if err == nil {
		s, err = c.checkDates(u, s)
	}
	if err == nil {
		err = c.guard.check(u, counts)
	}
	if err == nil && u.Kind == source.Addition {
		s, err = c.guard.checkFile(all[0].File, counts, s)
	}
	if err == nil {
		err = c.columns.checkHashed(counts)
	}
	if err == nil && len(shape.Key) > 0 {
		c.meter.Passed(event.KeyCheck)
	}
	return counts, s, err
}

// Counts gives the size of the last snapshot or first load. If there was none, it gives the size of the last unit.
func (c *Committer) Counts() (counts state.Counts, wholeTable bool) {
	if reached := c.states.reached; !reached.SnapshotAt.IsZero() {
		return reached.Counts, true
	}
	return c.last, false
}

// End comes after the units of a plan, and takes the failure that ended them, if any.
func (c *Committer) End(failure error) error {
	if loss, ok := errors.AsType[*loss](failure); ok {
		return errors.Join(failure, c.states.stop(loss))
	}
	clash, clashed := errors.AsType[*clash](failure)
	switch {
	case clashed && clash.acrossWindows, errors.Is(failure, fault.Shrunk): // the earlier windows are wrong too
		return errors.Join(failure, c.states.rollBack())
	case failure == nil && c.units == 0:
		return c.states.nothingSent()
	}
	return cmp.Or(failure, c.states.flush())
}
