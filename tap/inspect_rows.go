package tap

import (
	"context"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/commit"
	"tap-workday-raas/tap/state"
)

// Trial is what a read of a whole report showed.
type Trial struct {
	Rows      int64
	Read      int64    // bytes from the source
	Held      int64    // bytes that a sync would keep until they are sent
	Checks    []string // those that passed, by their names in the audit stream
	OnlyNew   bool     // the state let it read only what is new, so the rest is not of the whole report
	Divisible bool     // a sync can spread the report over several requests

	Filled     []state.Filled // for each sent column; nil if there were no rows
	NewestOnly bool           // Filled is of the newest of several files that are each added alone
}

// Try reads the report through all its checks, and keeps nothing. With no state it reads as a resync
// would. With one it reads as the next sync would, once the time for a whole read has come.
func (i *Inspection) Try(ctx context.Context) (Trial, error) {
	sink := &trialSink{keep: func([]byte) error { return nil }}
	resync := i.stream.run.job.State == nil
	committer, err := i.stream.committer(commit.NewOutput(sink, i.Report.Name), func(s *commit.Settings) { s.Resync = s.Resync || resync })
	if err != nil {
		return Trial{}, err
	}
	return i.read(ctx, committer, sink, resync)
}

func (i *Inspection) read(ctx context.Context, committer *commit.Committer, sink *trialSink, whole bool) (Trial, error) {
	request := committer.Request()
	request.Whole, request.WholeDue = whole, true
	plan, err := i.stream.plan(ctx, request)
	if err == nil {
		err = i.stream.follow(ctx, plan, committer)
	}
	tally := i.stream.meter.Tally()
	counts, wholeTable := committer.Counts()
	trial := Trial{Rows: tally.Rows, Read: tally.Size, Held: sink.bytes, Checks: tally.Checks, OnlyNew: i.stream.readsOnlyNew(plan), Divisible: plan.Divisible}
	if trial.NewestOnly = !wholeTable; counts.Rows > 0 {
		trial.Filled = counts.Filled
	}
	return trial, err
}

type trialSink struct {
	keep  func(rows []byte) error
	bytes int64
}

func (*trialSink) Begin(string) error                          { return nil }
func (*trialSink) Schema(catalog.Stream) error                 { return nil }
func (*trialSink) Activate(string, int64) error                { return nil }
func (*trialSink) Checkpoint(string, state.Stream, bool) error { return nil }
func (*trialSink) End(string, error) error                     { return nil }

func (s *trialSink) Rows(_ string, _ int64, rows []byte) error {
	s.bytes += int64(len(rows))
	return s.keep(rows)
}
