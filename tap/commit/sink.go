package commit

import (
	"errors"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/state"
)

// Sink receives what a sync sends. Calls for one stream come one at a time
// and in order; calls for different streams may overlap. A call may block while
// the target is busy. Once one has failed, the run stops.
type Sink interface {
	// Begin comes first for every stream, before anything is known about it.
	Begin(stream string) error
	// Schema comes before the first rows, and again only if it has widened.
	Schema(stream catalog.Stream) error
	// Rows takes whole JSON objects, each ended by a newline, and must not keep them.
	// The version is 0 for a stream that has none.
	Rows(stream string, version int64, rows []byte) error
	// Activate says that the rows of this version are the whole table. A sink may write it at the end of the run.
	Activate(stream string, version int64) error
	// Checkpoint covers every row taken so far, and any activation. A sink may write it later. It
	// is urgent if it follows one piece of a cut read, or takes earlier checkpoints back.
	Checkpoint(stream string, reached state.Stream, urgent bool) error
	// End comes last, with the stream's failure if it had one.
	End(stream string, failure error) error
}

// Output is one stream's place in a sink. Only this package can write rows or states to it.
type Output struct {
	sink   Sink
	stream string
}

// NewOutput writes nothing.
func NewOutput(sink Sink, stream string) Output { return Output{sink, stream} }

// Begin comes before anything else.
func (o Output) Begin() error { return o.sink.Begin(o.stream) }

// End comes last.
func (o Output) End(failure error) error { return o.sink.End(o.stream, failure) }

// SendAll writes a stream of the tap's own from beginning to end. It has no checks and no state.
func (o Output) SendAll(schema catalog.Stream, rows []byte) error {
	err := errors.Join(o.Begin(), o.sink.Schema(schema), o.sink.Rows(o.stream, 0, rows))
	if err != nil {
		err = fault.From(err)
	}
	return errors.Join(err, o.End(err))
}
