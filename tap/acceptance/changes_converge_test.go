package acceptance

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"tap-workday-raas/tap"
	"tap-workday-raas/tap/fault"
	sim "tap-workday-raas/tap/workdaytest"
)

// Rows take few keys and few values, so they often leave, come back, and flip to what they were.
func TestAFeedOfChangesEndsEqualToTheReport(t *testing.T) {
	t.Parallel()
	forEachSeed(t, func(p *pipeline, seed uint64) {
		f := newRandomFeed(p, seed)
		for range 2 {
			for range 2 + f.random.IntN(5) {
				f.edits()
				f.troubledRun()
			}
			f.edits()
			f.converge()
		}
	})
}

type randomFeed struct {
	*feed
	random *rand.Rand
	states []map[string]json.RawMessage // every one that was stored
	notes  []string
}

func newRandomFeed(p *pipeline, seed uint64) *randomFeed {
	f := &randomFeed{feed: newFeed(p), random: rand.New(rand.NewPCG(seed, 1))}
	if seed%3 == 0 {
		f.useBatches()
	}
	f.ignoresActivation, f.dropsStale = f.random.IntN(2) == 0, true
	dated := object{"start_prompt": "From", "end_prompt": "To"}
	f.set(anyOf(f.random, object{}, object{"end_prompt": "To"}, dated, dated,
		and(dated, object{"start_date": "2026-02-01", "window": "12d"}),
		and(dated, object{"start_date": "2026-02-01", "sync": "from_start"})))
	f.set(object{"max_shrink": 1, "partition": anyOf[any](f.random, nil, nil, object{"prompt": "Team!WID", "values": []string{"a", "b"}})})
	f.edit(func(r *sim.Report) { r.Rows = nil })
	for range 3 {
		f.edits()
	}
	f.notes = []string{fmt.Sprint(f.report, " ignores activation: ", f.ignoresActivation)}
	return f
}

func (f *randomFeed) edits() {
	f.later(anyOf(f.random, time.Minute, 3*time.Hour, oneDay))
	for range f.random.IntN(6) {
		id, old := fmt.Sprint("T", f.random.IntN(8)), rfc3339("2026-02-10T12:00:00Z")
		if f.random.IntN(4) == 0 {
			f.remove(id)
		} else {
			f.put(id, f.random.IntN(2), anyOf(f.random, old, old, f.tenant.Now()), anyOf(f.random, "a", "b"))
		}
	}
	f.later(time.Second)
}

// troubledRun may start from a lost or an old state, have a wrong clock, fail to read the whole, and kill the tap or the target at any line.
func (f *randomFeed) troubledRun() {
	var job tap.Job
	trouble := anyOf(f.random, "none", "none", "none", "none", "no state", "old state", "old state", "resync", "backfill")
	switch {
	case trouble == "no state":
		clear(f.state)
	case trouble == "old state" && f.states != nil:
		f.state = maps.Clone(anyOf(f.random, f.states...))
	case trouble == "resync":
		job = resyncHours
	case trouble == "backfill" && f.report["start_prompt"] != nil:
		job.From = f.moment("2026-02-05")
	}
	skew, refused := anyOf(f.random, 0, 0, 0, 0, 0, 3*oneDay), f.random.IntN(5) == 0
	f.skew(skew)
	f.refuseWholeReads(refused)
	defer f.skew(0)
	defer f.refuseWholeReads(false)
	trouble += fmt.Sprintf(", clock ahead by %s, whole reads refused %t", skew, refused)
	ctx, kill := context.WithCancel(f.t.Context())
	defer kill()
	writes := anyOf(f.random, -1, -1, 1+f.random.IntN(6))
	r := f.extract(ctx, targetFunc(func([]byte) error {
		if writes--; writes == 0 {
			kill()
		}
		return nil
	}), job)

	loaded := r.messages
	switch f.random.IntN(4) {
	case 0:
		loaded = loaded[:f.random.IntN(len(loaded)+1)]
	case 1: // the target stores every row, and no state
		loaded = slices.DeleteFunc(slices.Clone(loaded), func(m message) bool { return m.kind == "STATE" })
	}
	f.finish(r, loaded, trouble)
	if failure := fault.From(r.err); failure != nil && failure.Code != fault.Cancelled && !refused {
		f.fail(r, "a false alarm: %v", failure)
	}
}

// finish loads some of a run's lines. No row that is in the report may leave the table.
func (f *randomFeed) finish(r *result, loaded []message, trouble string) {
	before := f.table("hours", "ID")
	f.load(loaded, r.err == nil)
	f.states = append(f.states, maps.Clone(f.state))
	f.notes = append(f.notes, fmt.Sprintf("%s: the report has %v; sent %v; loaded %d of %d lines; error %v",
		trouble, f.source(), r.feedOf("hours", "ID"), len(loaded), len(r.messages), r.err))
	for _, row := range f.tenant.Report("Hours").Rows {
		if id := row["ID"].(string); slices.Contains(before, id) && !slices.Contains(f.table("hours", "ID"), id) {
			f.fail(r, "%s was removed", id)
		}
	}
}

// converge makes quiet whole reads: one that may finish a first load, two that may be needed to delete, and one that must send nothing.
func (f *randomFeed) converge() {
	for run := 1; run <= 4; run++ {
		f.later(8 * oneDay)
		r := f.extract(f.t.Context(), nil).succeeds()
		f.finish(r, r.messages, "quiet")
		switch held := f.table("hours", "ID", "Hours"); {
		case run == 2 && slices.ContainsFunc(f.source(), func(row string) bool { return !slices.Contains(held, row) }),
			run >= 3 && !slices.Equal(held, f.source()):
			f.fail(r, "the warehouse holds %v", held)
		case run == 4 && r.sent() > 0:
			f.fail(r, "rows were sent though nothing had changed")
		}
	}
}

func (f *randomFeed) fail(r *result, format string, args ...any) {
	f.t.Helper()
	f.t.Fatalf("%s\n%s\n%s", fmt.Sprintf(format, args...), strings.Join(f.notes, "\n"), r.log())
}
