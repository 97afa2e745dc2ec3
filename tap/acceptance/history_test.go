package acceptance

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	sim "tap-workday-raas/tap/workdaytest"
)

// A row's number gives its teams.
var teamsOfRows = [][]string{{"a"}, {"b"}, {"a", "b"}}

// history is a report that was built, configured and then edited at random.
type history struct {
	*trial
	random    *rand.Rand
	past      time.Duration // how far back the rows go
	maxRows   int
	sums      bool
	lines     int // made so far; a line is a row, unless the report sums
	edits     int
	changes   []sim.ChangeID
	converged bool
	notes     []string // what happened, for a failure's message

	mu     sync.Mutex // held by the hooks of a run
	busy   bool       // rows change and faults come
	faults int
	burst  []sim.Fault
	live   rowsByID        // in the report all through the run
	moved  map[string]bool // those of them whose dates changed
}

func newHistory(p *pipeline, seed uint64) *history {
	h := &history{trial: newTrial(p), random: rand.New(rand.NewPCG(seed, 0))}
	h.past = anyOf(h.random, 4*oneDay, 50*oneDay, 900*oneDay)
	h.drawTenant()
	h.drawReport()
	h.drawRows()
	h.drawConfig()
	h.tenant.OnRequest(h.meanwhile)
	return h
}

func (h *history) chance(oneIn int) bool { return h.random.IntN(oneIn) == 0 }

func (h *history) note(format string, args ...any) {
	h.notes = append(h.notes, h.tenant.Now().In(sim.Pacific()).Format("2006-01-02T15:04 ")+fmt.Sprintf(format, args...))
}

// draws turns a switch on now and then.
func (h *history) draws(name string, oneIn int) bool {
	on := h.chance(oneIn)
	if on {
		h.note("%s", name)
	}
	return on
}

func (h *history) drawTenant() {
	h.moveTo(anyOf(h.random, "America/Los_Angeles", "America/New_York", "UTC", "Asia/Kolkata", "Australia/Lord_Howe",
		"America/Havana", "America/Santiago", "Pacific/Kiritimati"))
	now := time.Date(2025, time.Month(1+h.random.IntN(12)), 1, 0, 0, 0, 0, h.zone)
	if _, change := now.ZoneBounds(); change.Year() == now.Year() {
		now = change
	}
	h.tenant.SetClock(now.Add(-h.within(2 * oneDay)))
	h.maxRows = anyOf(h.random, 0, 0, 0, 10, 25)
	tooLarge := anyOf(h.random, sim.TooLarge406, sim.TooLarge406, sim.TooLargeCut, sim.TooLarge504)
	h.limit(h.maxRows, tooLarge)
	ignoreOffsets, farYears := h.draws("offsets are ignored", 3), anyOf(h.random, sim.FarAccepted, sim.FarRefused, sim.FarPlain500)
	h.tenant.Set(func(s *sim.Settings) {
		s.IgnoreOffsets, s.FarYears, s.RejectPromptMismatch, s.RejectUnknownPrompts = ignoreOffsets, farYears, true, true
		s.Gzip, s.EmptyList, s.TrueStatus = h.chance(4), h.chance(2), h.chance(2)
	})
	h.note("%s, a past of %s, at most %d rows (answer %d), far years %d", h.zone, h.past, h.maxRows, tooLarge, farYears)
}

func (h *history) drawReport() {
	r := h.tenant.Report("Hours")
	for i, days := range []int{int(h.past / oneDay / 3), 0} {
		p := &r.Prompts[i]
		if h.draws(p.Name+" takes a date", 2) {
			p.Type, p.Midnight = sim.Date, h.draws(p.Name+" stands for midnight", 3)
		}
		if p.Strict = h.draws(p.Name+" is strict", 4); h.draws(p.Name+" has a default", 5) {
			p.Default = sim.DaysAgo(days)
		}
	}
	if h.draws("two fields", 6) {
		filterTwoFields(&r)
	}
	if h.draws("a filtered group", 8) {
		filterAGroup(&r)
	}
	if h.draws("the time of the execution", 5) {
		showTheExecutionTime(&r)
	}
	if h.sums = h.draws("sums", 8); h.sums {
		sumOverTheRange(&r)
	}
	if h.draws("a prompt has no filter", 15) {
		r.RemoveFilter(anyOf(h.random, "From", "To"))
	}
	if h.draws("a log that forgets", 8) {
		r.Retention = sim.Retention{Column: "Updated", Days: int(h.past/oneDay) + 8}
	}
	r.Timeline = sim.Timeline{Key: "Line", Updated: "Updated", CorrectionsUpdate: h.chance(2), RescindsUpdate: h.chance(2)}
	h.tenant.Add(r)
}

func (h *history) drawRows() {
	var rows []sim.Row
	for range anyOf(h.random, 0, 5, 30, 30, 60) {
		rows = append(rows, h.newLine(h.earlier()))
	}
	if h.draws("rows in the future", 4) {
		rows = append(rows, h.newLine(h.tenant.Now().Add(h.within(h.past))), h.newLine(h.tenant.Now().AddDate(2, 0, 0)))
	}
	if h.draws("undated rows", 3) {
		for i := range 3 {
			rows = append(rows, sim.Row{"Line": -1 - i, "ID": fmt.Sprint("U", i), "Hours": 1, "Teams": teamsOfRows[0]})
		}
	}
	h.edit(func(r *sim.Report) { r.Rows = rows })
}

func (h *history) drawConfig() {
	day := func(from time.Duration) string { return h.tenant.Now().Add(from).In(h.zone).Format(time.DateOnly) }
	h.config["concurrency"], h.config["retry_for"] = 1+h.random.IntN(8), "60ms"
	h.set(object{
		"sync":       anyOf(h.random, "incremental", "incremental", "incremental", "incremental", "from_start", "full"),
		"start_date": anyOf[any](h.random, nil, nil, day(-h.past-oneDay), day(-h.past/2)),
		"window":     anyOf[any](h.random, nil, nil, nil, nil, "none", "auto", (h.past / 2).Truncate(oneDay).String()),
		"max_shrink": anyOf[any](h.random, nil, 1),
	})
	if h.report["sync"] == "incremental" {
		h.set(object{"lookback": anyOf[any](h.random, nil, nil, "0", "36h"), "full_refresh_every": anyOf[any](h.random, nil, nil, "2d", "never")})
	}
	switch {
	case h.report["sync"] == "full":
		h.set(object{"start_date": nil})
	case h.draws("an end_date", 10):
		h.config["end_date"] = day(anyOf(h.random, -h.past/4, 5*oneDay))
	case h.draws("no end prompt", 10):
		h.set(object{"end_prompt": nil, "window": nil})
	}
	if h.report["sync"] == "from_start" && h.report["start_date"] == nil {
		h.set(object{"start_date": day(-h.past)})
	}
	if h.hasWindows() && h.report["window"] != "auto" && h.report["start_date"] == nil {
		h.set(object{"window": "900d"}) // short ones would take thousands of requests to cross the empty years
	}
	if h.chance(5) {
		h.set(object{"partition": object{"prompt": "Team!WID", "values": []string{"a", "b"}}})
	}
	if !h.sums && h.draws("a control", 5) {
		h.control()
	}
	if h.chance(3) {
		h.addChangeStore()
		h.set(object{"send": "changes"})
		h.dropsStale = true
	}
	if h.draws("an overwrite in Airbyte", 5) {
		h.overwrite()
	}
	settings := maps.Clone(h.report)
	delete(settings, "report_url")
	delete(settings, "control")
	h.note("%v, end_date %v", settings, h.config["end_date"])
}

func (h *history) within(most time.Duration) time.Duration {
	return time.Duration(h.random.Int64N(int64(most))).Truncate(time.Millisecond)
}

// earlier favours the moments at which windows meet.
func (h *history) earlier() time.Time {
	t := h.tenant.Now().Add(-h.within(h.past)).In(h.zone)
	midnight := time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, h.zone)
	return anyOf(h.random, t, t.Truncate(time.Minute), midnight, midnight.Add(-time.Millisecond))
}

func (h *history) newLine(at time.Time) sim.Row {
	h.lines++
	return h.cells(h.lines, at)
}

// cells makes a new value of a line. A row stays in its teams.
func (h *history) cells(line int, at time.Time) sim.Row {
	id := line
	if h.edits++; h.sums {
		id %= 12
	}
	return sim.Row{
		"Line": line, "ID": fmt.Sprint("T", id), "Hours": h.edits, "Teams": teamsOfRows[id%len(teamsOfRows)],
		"Updated": at, "Ends": at.Add(h.within(h.past / 3)), "Days": daysUpTo(at, h.past/10),
	}
}

// step lets up to some time pass, and then does one piece of business.
func (h *history) step(most time.Duration) {
	now := h.tenant.Now().Add(time.Millisecond + h.within(most))
	h.tenant.SetClock(now)
	r, line := h.tenant.Report("Hours"), 1+h.random.IntN(max(h.lines, 1))
	enter := func(cells sim.Row, removes bool) {
		effective := anyOf(h.random, now, now, h.earlier(), now.Add(h.within(10*oneDay)))
		h.changes = append(h.changes, r.Timeline.Enter(sim.Change{Entered: now, Effective: effective, Cells: cells, Removes: removes}))
	}
	switch kind := h.random.IntN(10); {
	case kind < 2 || h.lines == 0:
		enter(h.newLine(now), false)
	case kind < 5 || len(h.changes) == 0:
		enter(h.cells(line, now), false)
	case kind == 5:
		enter(sim.Row{"Line": line}, true)
	case kind == 6:
		h.edits++
		r.Timeline.Correct(anyOf(h.random, h.changes...), now, sim.Row{"Hours": h.edits})
	case kind == 7:
		r.Timeline.Rescind(anyOf(h.random, h.changes...), now)
	case kind == 8:
		r.Rows = append(r.Rows, h.newLine(h.earlier()))
	case len(r.Rows) > 0:
		i := h.random.IntN(len(r.Rows))
		r.Rows = slices.Delete(r.Rows, i, i+1)
	}
	h.tenant.Add(r)
}
