package acceptance

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"tap-workday-raas/tap"
	"tap-workday-raas/tap/fault"
	sim "tap-workday-raas/tap/workdaytest"
)

var histories = flag.Int("histories", 20, "how many random histories each seeded test plays in each protocol")

// forEachSeed plays each random history in both protocols. Its name is its seed.
func forEachSeed(t *testing.T, play func(p *pipeline, seed uint64)) {
	for seed := range uint64(*histories) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			inBothProtocols(t, func(_ *testing.T, p *pipeline) { play(p, seed) })
		})
	}
}

// Which request meets which edit is up to the scheduler.
func TestTheWarehouseEndsEqualToTheReport(t *testing.T) {
	t.Parallel()
	forEachSeed(t, func(p *pipeline, seed uint64) {
		h := newHistory(p, seed)
		for range 2 {
			for range h.random.IntN(4) {
				h.busyRun()
			}
			h.converge()
		}
	})
}

// busyRun makes a run during which anything may happen, and loads some or all of its lines.
func (h *history) busyRun() {
	var job tap.Job
	for range h.random.IntN(6) {
		h.step(anyOf(h.random, time.Hour, h.past/10))
	}
	if h.chance(8) {
		job = resyncHours
	}
	r := h.play(job, true)
	for _, failure := range fault.All(r.err) {
		if failure.Code == fault.Internal || failure.Code.Kind == fault.Setup && !h.mayBeCut() {
			h.fail(r, "a false alarm: %v", failure)
		}
	}
}

// converge is the oracle. After a quiet whole read the table equals one
// request's answer, or the run has said what to do, and that gets there.
func (h *history) converge() {
	var job tap.Job
	if h.later(8 * oneDay); h.report["full_refresh_every"] == "never" {
		job = resyncHours
	}
	for attempt := 1; ; attempt++ {
		first, resumes := !h.converged, gjson.GetBytes(h.state["hours"], "first_load").Bool() && job.Resync == nil
		r := h.play(job, false)
		wrong, extra := h.differences()
		switch {
		case r.err == nil && len(wrong)+len(extra) == 0:
			h.converged = true
			return
		case attempt == 8:
			h.fail(r, "the fixes lead nowhere")
		case r.err != nil:
			job = h.applyFix(r, job)
		case resumes: // the rest of a first load is no whole read
			h.later(8 * oneDay)
		case len(wrong) > 0:
			if !r.warned() || !h.allowOneRequest() {
				h.fail(r, "missing or wrong: %s", brief(wrong))
			}
			job = resyncHours
		case !h.canRemove(): // Airbyte's "Refresh and remove records"
			clear(h.state)
			clear(h.tables)
		case strings.Contains(r.log(), "if the next whole read agrees"): // at once, or a log would forget more
			job = resyncHours
		case h.overwrites["hours"] || r.activated():
			h.fail(r, "left over: %s", brief(extra))
		case job.Resync == nil && first && h.firstLoadKeepsRows():
			job = resyncHours
		case r.warned() && h.mayBeCut():
			if job.Resync != nil {
				h.allowOneRequest()
			}
			job = resyncHours
		default:
			h.fail(r, "left over: %s", brief(extra))
		}
		h.later(time.Minute)
	}
}

func (h *history) firstLoadKeepsRows() bool {
	return h.report["sync"] == "incremental" && (h.report["start_date"] != nil || h.config["end_date"] != nil)
}

// applyFix does what the error of a quiet run asks for.
func (h *history) applyFix(r *result, job tap.Job) tap.Job {
	failure := fault.From(r.err)
	switch {
	case failure.Code == fault.Shrunk && strings.Contains(failure.Fix, "min_rows") && h.report["min_rows"] == nil:
		h.set(object{"min_rows": 0})
	case failure.Code == fault.Shrunk && strings.Contains(failure.Fix, "resync"):
		return resyncHours
	case h.maxRows > 0 && failure.Code != fault.Internal:
		h.liftLimit()
	case h.hasWindows() && strings.Contains(failure.Fix, "window"):
		h.set(object{"window": nil})
	default:
		h.fail(r, "nothing can be done about: %v\nfix: %s", failure, failure.Fix)
	}
	return job
}

// allowOneRequest is the way out for a read that was cut and said so. It is false if nothing cut it.
func (h *history) allowOneRequest() bool {
	switch {
	case h.maxRows > 0:
		h.liftLimit()
	case h.hasWindows() && h.report["start_date"] == nil:
		h.set(object{"window": nil})
	default:
		return false
	}
	return true
}

func (h *history) liftLimit() {
	h.maxRows = 0
	h.limit(0, sim.TooLarge406)
	h.note("the size limit is lifted")
}

func (h *history) hasWindows() bool { return h.report["window"] != nil && h.report["window"] != "none" }

// mayBeCut says whether the last run had a reason to read in windows.
func (h *history) mayBeCut() bool { return h.hasWindows() || h.maxRows > 0 || h.faults > 0 }

// play makes one run and loads it. No row that stays in the report may leave the table.
func (h *history) play(job tap.Job, busy bool) *result {
	h.tenant.ResetLog()
	h.mu.Lock()
	h.busy, h.faults, h.burst, h.live, h.moved = busy, 0, nil, h.places(), map[string]bool{}
	h.mu.Unlock()
	r := h.extract(h.t.Context(), nil, job)
	h.mu.Lock()
	h.busy = false // for the hooks of requests that a failed run has left behind
	h.mu.Unlock()

	before, lines := h.held(), len(r.messages)
	if busy && h.chance(3) {
		lines = h.random.IntN(lines + 1)
	}
	h.load(r.messages[:lines], r.err == nil && lines == len(r.messages))
	h.note("run: busy %t, resync %t, %d faults, %d executions, %d rows, activated %t, warned %t, %d of %d lines loaded, error %v",
		busy, job.Resync != nil, h.faults, h.executions(), r.sent(), r.activated(), r.warned(), lines, len(r.messages), r.err)
	h.checkVersions(r)
	if lost := h.lost(before, job, r); len(lost) > 0 {
		h.fail(r, "live rows were removed: %s", brief(lost))
	}
	return r
}

// lost lists the rows that a run has removed with no excuse.
func (h *history) lost(before rowsByID, job tap.Job, r *result) []string {
	dated := rowsByID{}
	for _, row := range h.ask(true) {
		dated.add(row)
	}
	// Windows may drop undated rows in a resync, or in an overwrite that has no other way.
	accepted := job.Resync != nil && h.mayBeCut()
	if h.airbyte && (h.overwrites["hours"] || h.report["send"] == nil) {
		accepted = r.warned() && (h.hasWindows() || slices.ContainsFunc(h.tenant.Requests(sim.Data, ""), isRefusedAsTooLarge) || h.maxRows > 0)
	}
	return slices.DeleteFunc(before.notIn(h.held()), func(id string) bool {
		return h.live[id] == "" || h.moved[id] && (h.mayBeCut() || h.report["partition"] != nil) || dated[id] == "" && accepted
	})
}

func isRefusedAsTooLarge(r sim.Request) bool { return r.Status == 406 }

// places holds the dates by which each of the report's rows is found.
func (h *history) places() rowsByID {
	places := rowsByID{}
	for _, row := range h.ask(false) {
		places[row.Get("ID").Str] = row.Get("[Updated,Ends,Count,Total_Hours]").Raw
	}
	return places
}

// meanwhile changes the report as requests arrive, and spoils some of them.
func (h *history) meanwhile(r sim.Request) sim.Fault {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.busy {
		return nil
	}
	if h.chance(4 + h.executions()/4) { // less and less often, so that a long read stays quick
		h.step(20 * time.Minute)
		now := h.places()
		maps.DeleteFunc(h.live, func(id, _ string) bool { return now[id] == "" })
		for id, place := range h.live {
			h.moved[id] = h.moved[id] || now[id] != place
		}
	}
	if r.Kind != sim.Data {
		return nil
	}
	if len(h.burst) == 0 && h.faults < 6 && h.chance(12) {
		spoil := anyOf(h.random, sim.ErrorAsData(), sim.Status(406), sim.Status(504), sim.Passing500(),
			sim.Cut(1, sim.CleanClose), sim.Cut(30, sim.Drop), sim.Cut(200, sim.Reset))
		h.burst = slices.Repeat([]sim.Fault{spoil}, anyOf(h.random, 1, 1, 3))
	}
	if len(h.burst) == 0 {
		return nil
	}
	spoil := h.burst[0]
	h.burst, h.faults = h.burst[1:], h.faults+1
	return spoil
}

func (h *history) fail(r *result, format string, args ...any) {
	h.t.Helper()
	h.t.Fatalf("%s\n%s\n%s%s", fmt.Sprintf(format, args...), strings.Join(h.notes, "\n"), h.requests(), r.log())
}
