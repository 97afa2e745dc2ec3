package commit

import (
	"errors"
	"testing"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/state"
)

func TestGuard(t *testing.T) {
	counts := func(rows, paid int64) state.Counts { return state.NewCounts(rows, map[string]int64{"Pay": paid}) }
	type change func(*Settings, *source.Unit)
	shrink := func(most float64) change { return func(s *Settings, _ *source.Unit) { s.Report.MaxShrink = most } }
	accepts := func(rows int64, columns ...string) change {
		return func(s *Settings, _ *source.Unit) {
			s.AcceptsLoss, s.Incoming.Stop = true, state.Stop{Stopped: true, StoppedRows: rows, StoppedColumns: columns}
		}
	}
	first := func(s *Settings, _ *source.Unit) { s.Incoming = state.Stream{} }
	increment := func(_ *Settings, u *source.Unit) { u.Kind = source.Window }
	for name, test := range map[string]struct {
		last, now state.Counts
		change    change
		stops     bool
	}{
		"growth passes":                           {counts(100, 100), counts(1000, 100), shrink(0), false},
		"losing exactly max_shrink passes":        {counts(100, 100), counts(70, 70), shrink(0.3), false},
		"losing one row more stops":               {counts(100, 100), counts(69, 69), shrink(0.3), true},
		"a report of 99 rows may fall to a tenth": {counts(99, 99), counts(10, 10), nil, false},
		"one of 20 rows may fall no further":      {counts(20, 20), counts(1, 1), nil, true},
		"one of 19 rows may":                      {counts(19, 19), counts(1, 0), nil, false},
		"falling to zero from 10 stops":           {counts(10, 10), counts(0, 0), nil, true},
		"falling to zero from 9 passes":           {counts(9, 9), counts(0, 0), nil, false},
		"an empty report may stay empty":          {counts(0, 0), counts(0, 0), nil, false},
		"an empty first read stops":               {now: counts(0, 0), change: first, stops: true},
		"min_rows: 0 lets a report be empty": {counts(500, 500), counts(0, 0),
			func(s *Settings, _ *source.Unit) { s.Report.MinRows = new(int64(0)) }, false},
		"max_shrink: 1 lifts everything": {counts(500, 500), counts(0, 0), shrink(1), false},
		"a read of part of the table may have fewer rows": {counts(500, 500), counts(5, 5),
			func(_ *Settings, u *source.Unit) { u.Partial = true }, false},

		"a column filled in over half may not empty": {counts(100, 51), counts(100, 5), nil, true},
		"it may fall to a tenth of its share":        {counts(100, 60), counts(200, 12), nil, false},
		"a column filled in half may empty":          {counts(100, 50), counts(100, 0), nil, false},
		"a column that is no longer sent is free":    {counts(100, 100), state.Counts{Rows: 100}, nil, false},

		"a resync alone lifts nothing": {counts(600, 600), counts(12, 12),
			func(s *Settings, _ *source.Unit) { s.Resync = true }, true},
		"a later resync accepts the reported count": {counts(600, 600), counts(12, 12), accepts(12), false},
		"but no fewer":                     {counts(600, 600), counts(11, 11), accepts(12), true},
		"it accepts the reported columns":  {counts(600, 600), counts(599, 0), accepts(600, "Pay"), false},
		"but no others":                    {counts(600, 600), counts(12, 0), accepts(12), true},
		"an increment may be small":        {counts(600, 600), counts(19, 0), increment, false},
		"one of 20 may not empty a column": {counts(600, 600), counts(20, 0), increment, true},
		"unless a whole read has cleared it": {counts(600, 600), counts(20, 0),
			func(s *Settings, u *source.Unit) { s.Incoming.Cleared, u.Kind = []string{"Pay"}, source.Window }, false},
	} {
		t.Run(name, func(t *testing.T) {
			settings, unit := Settings{Report: config.Report{MaxShrink: 0.5}}, source.Unit{Kind: source.Snapshot}
			settings.Incoming.Counts, settings.Incoming.SnapshotAt.Time = test.last, settings.Incoming.SnapshotAt.AddDate(2025, 0, 0)
			if test.change != nil {
				test.change(&settings, &unit)
			}
			err := newGuard(settings, event.NewMeter("pay", func(event.Event) {})).check(unit, test.now)
			if errors.Is(err, fault.Shrunk) != test.stops {
				t.Errorf("got %v, want a stop: %t", err, test.stops)
			}
		})
	}
}
