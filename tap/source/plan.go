package source

import (
	"context"
	"iter"
	"slices"
	"time"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/row"
	"tap-workday-raas/tap/state"
	"tap-workday-raas/tap/workday/control"
)

// Plan is one way to read a report. A sync takes its units, a preview its sample, and a dry run its requests.
type Plan struct {
	Mode, Reason string    // Reason says why an incremental report is read whole
	From, To     time.Time // zero for an open bound
	NeedsKey     string    // why the rows must have a key, if they must
	Divisible    bool      // the report can be spread over several requests

	// Requests lists the URLs or files that the read would start with.
	Requests func() []string
	// Sample lists the parts that a preview reads, until it has enough rows.
	Sample func() []fetch.Part
	// Units reads the units, oldest first, and ends at an error. The source closes
	// each unit's extracts once yield has returned.
	Units func(context.Context) iter.Seq2[Unit, error]

	// The rest is optional.

	// By the incoming state, the table is up to date until CurrentTo, and its next whole read is due at WholeDue.
	CurrentTo, WholeDue time.Time
	// Begin is the change to the state that comes before any unit's.
	Begin func(state.Stream) state.Stream
	// CheckpointEvery spaces out the checkpoints of a state that is too large to write after each unit.
	CheckpointEvery time.Duration
	// Cleanup deletes what the incoming state proves to be loaded. Only a sync calls it, before Units.
	Cleanup func(context.Context) error
	// Fallback gives a plan to follow once this one has failed, if there is one.
	Fallback func(failure error) (Plan, bool)
	// Recovers says of a fallback that its success makes up for that failure.
	Recovers bool
}

// Unit is rows that are sent together or not at all.
type Unit struct {
	Kind     Kind
	Reads    []fetch.Extracts  // the responses for each range in turn, or one set of files
	Readings *control.Readings // nil if no control covers the unit
	Dates    []Date            // one for each of Reads, if the report is a history

	Keeps   string // why a snapshot removes no row, and what would let it; empty if it removes those that it lacks
	Partial bool   // a snapshot may cover less than the last one, so fewer rows are no loss

	// RowsMayMove says that a snapshot may lack a row which moved from one of its requests to another.
	RowsMayMove bool
	// Increment reads what would have been sent in place of a routine whole read. It is nil for any other unit.
	Increment func(context.Context) (fetch.Extracts, error)

	Cut                        bool // it is one piece of a read, so a run that dies should go on from its state
	InFirstLoad, EndsFirstLoad bool // the windows of a first load together make up the whole table

	// Recheck asks again about rows that two requests hold with different values. It says whether they
	// clash, or merely changed in between, in which case the later one wins. If it is nil, they clash.
	Recheck func(Conflict) (clash bool, err error)
	// ShortfallCause is what else may explain a control that counts more rows, as the start of a fix.
	ShortfallCause string

	// Advance gives the state once the unit has been sent. Nil leaves the stored state as it is.
	Advance func(state.Stream, state.Sent) state.Stream
}

// Date describes one read of a history. Its rows share no key with those of another date.
type Date struct {
	Day       time.Time
	JustEnded bool              // its period has ended since the table was last loaded
	Readings  *control.Readings // nil without a control
}

// Conflict is some keys that two requests hold with different values.
type Conflict struct {
	Earlier, Later fetch.Part
	Keys           []row.Key
	Apart          int // how many ranges Later comes after Earlier
}

// Emptied is the failure of a window in which columns that were mostly filled are empty. Only a whole read can tell why.
type Emptied struct {
	Columns []string
	Err     *fault.Error
}

func (e *Emptied) Error() string { return e.Err.Error() }
func (e *Emptied) Unwrap() error { return e.Err }

// Kind is how a unit's rows relate to the table.
type Kind int

// The kinds.
const (
	Addition Kind = iota // adds rows, whatever other units hold
	Window               // adds rows, and may share some with the windows before it
	Snapshot             // is the whole table
)

// Removes says whether the rows that the unit lacks must leave the table.
func (u Unit) Removes() bool { return u.Kind == Snapshot && u.Keeps == "" }

// Extracts lists those of all the unit's reads.
func (u Unit) Extracts() fetch.Extracts { return slices.Concat(u.Reads...) }

// Units turns a function that yields units, and then returns its failure, into [Plan.Units].
// Once yield has returned false, its later units and its failure are ignored.
func Units(read func(ctx context.Context, yield func(Unit) bool) error) func(context.Context) iter.Seq2[Unit, error] {
	return func(ctx context.Context) iter.Seq2[Unit, error] {
		return func(yield func(Unit, error) bool) {
			wanted := true
			err := read(ctx, func(u Unit) bool {
				wanted = wanted && yield(u, nil)
				return wanted
			})
			if err != nil && wanted {
				yield(Unit{}, err)
			}
		}
	}
}
