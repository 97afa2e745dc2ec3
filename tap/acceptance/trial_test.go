package acceptance

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"tap-workday-raas/tap"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	sim "tap-workday-raas/tap/workdaytest"
)

var resyncHours = tap.Job{Resync: []string{"hours"}}

// trial is a timesheet with no start_date, whose table is judged by what the
// tenant answers to one request.
type trial struct {
	*timesheet
	zone      *time.Location // the tenant's, and the config's
	activated map[int64]bool // the Singer table versions
}

func newTrial(p *pipeline) *trial {
	s := &trial{newTimesheet(p, sim.DateTime), sim.Pacific(), map[int64]bool{}}
	s.set(object{"start_date": nil, "min_rows": nil})
	return s
}

func onTrial(t *testing.T, test func(t *testing.T, s *trial)) {
	t.Helper()
	inBothProtocols(t, func(t *testing.T, p *pipeline) { test(t, newTrial(p)) })
}

// onTrials runs a test for each case, in both protocols.
func onTrials[C any](t *testing.T, cases map[string]C, test func(s *trial, c C)) {
	t.Helper()
	t.Parallel()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { onTrial(t, func(_ *testing.T, s *trial) { test(s, c) }) })
	}
}

// onSingerTrials is for what only Singer can do, such as removing rows from an incremental table.
func onSingerTrials[C any](t *testing.T, cases map[string]C, test func(s *trial, c C)) {
	t.Helper()
	t.Parallel()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newTrial(newPipeline(t, false)), c)
		})
	}
}

func (s *trial) moveTo(zone string) {
	var err error
	s.zone, err = time.LoadLocation(zone)
	s.must(err)
	s.config["timezone"] = zone
	s.tenant.Set(func(settings *sim.Settings) { settings.Zone = s.zone })
}

func (s *trial) prompts(change func(from, to *sim.Prompt)) {
	s.edit(func(r *sim.Report) { change(&r.Prompts[0], &r.Prompts[1]) })
}

func (s *trial) eachRow(change func(i int, row sim.Row)) {
	s.edit(func(r *sim.Report) {
		for i, row := range r.Rows {
			change(i, row)
		}
	})
}

// touch changes the first n rows, just now.
func (s *trial) touch(n int) {
	s.later(time.Second)
	now := s.tenant.Now()
	s.edit(func(r *sim.Report) {
		for _, row := range r.Rows[:n] {
			hours, _ := row["Hours"].(int)
			row["Hours"], row["Updated"] = hours+10_000, now
		}
	})
	s.later(time.Second)
}

func (s *trial) addUndated(n int) {
	s.edit(func(r *sim.Report) {
		for i := range n {
			r.Rows = append(r.Rows, sim.Row{"ID": fmt.Sprint("U", i), "Hours": 1})
		}
	})
}

// keepOnly deletes all but the first n rows.
func (s *trial) keepOnly(n int) { s.edit(func(r *sim.Report) { r.Rows = r.Rows[:n] }) }

func (s *trial) limit(rows int, answer sim.TooLarge) {
	s.tenant.Set(func(settings *sim.Settings) { settings.MaxRows, settings.TooLarge = rows, answer })
}

// control adds a control that counts and sums under the report's prompts.
func (s *trial) control() {
	s.tenant.Add(sim.Control("Hours_Control", s.tenant.Report("Hours"), "Hours"))
	s.set(object{"control": object{
		"report_url": s.tenant.ReportURL("Hours_Control"), "count_column": "Count",
		"sums": []object{{"column": "Hours", "control_column": "Total_Hours"}},
	}})
}

// airbyteMode sets the stream's modes in Airbyte's catalog.
func (s *trial) airbyteMode(source, destination string) {
	if s.airbyte {
		s.discover()
		s.entry("hours")["sync_mode"], s.entry("hours")["destination_sync_mode"] = source, destination
	}
}

func (s *trial) overwrite() { s.airbyteMode("full_refresh", "overwrite") }

// preload puts a row in the table, as an earlier pipeline did.
func (s *trial) preload(id string, hours any, version int64) {
	s.keys["hours"] = []string{"ID"}
	s.merge(message{
		stream: "hours", line: gjson.Parse(fmt.Sprintf(`{"version":%d}`, version)),
		record: gjson.Parse(fmt.Sprintf(`{"ID":%q,"Hours":%v}`, id, hours)),
	})
}

// run syncs, and checks the versions that rows carry.
func (s *trial) run(job ...tap.Job) *result {
	s.t.Helper()
	r := s.sync(job...)
	s.checkVersions(r)
	return r
}

// checkVersions requires that a run which succeeds has used only versions that
// are active by its end. One that fails may have been about to activate its own.
func (s *trial) checkVersions(r *result) {
	s.t.Helper()
	for _, m := range r.of("ACTIVATE_VERSION", "hours") {
		s.activated[m.line.Get("version").Int()] = true
	}
	for _, m := range r.of("RECORD", "hours") {
		if version := m.line.Get("version"); r.err == nil && version.Exists() && !s.activated[version.Int()] {
			s.t.Fatalf("a row carries version %d, which was never activated\n%s", version.Int(), r.log())
		}
	}
}

// loads requires a run that succeeds, and leaves the table right.
func (s *trial) loads(job ...tap.Job) *result {
	s.t.Helper()
	r := s.run(job...).succeeds()
	wrong, extra := s.differences()
	if len(wrong) > 0 || len(extra) > 0 && s.canRemove() {
		s.t.Fatalf("missing or wrong: %s\nleft over: %s\n%s%s", brief(wrong), brief(extra), s.requests(), r.log())
	}
	return r
}

// keeps requires a run that succeeds, activates nothing and removes no row.
func (s *trial) keeps() *result {
	s.t.Helper()
	before := s.held()
	r := s.run().succeeds()
	if s.stillHolds(before, r); r.activated() {
		s.t.Fatalf("a version was activated\n%s", r.log())
	}
	return r
}

func (s *trial) stillHolds(before rowsByID, r *result) {
	s.t.Helper()
	if gone := before.notIn(s.held()); len(gone) > 0 {
		s.t.Fatalf("removed: %s\n%s%s", brief(gone), s.requests(), r.log())
	}
}

// stops requires a failure with a fix, and no row or activation.
func (s *trial) stops(kind fault.Kind, job ...tap.Job) *result {
	s.t.Helper()
	before := s.held()
	r := s.run(job...)
	if failure := fault.From(r.err); r.err == nil || failure.Code.Kind != kind || failure.Code == fault.Internal || failure.Fix == "" {
		s.t.Fatalf("got %v, want a failure of the kind %q with a fix\n%s%s", r.err, kind, s.requests(), r.log())
	}
	if r.sent() > 0 || r.activated() || !maps.Equal(before, s.held()) {
		s.t.Fatalf("a run that stopped sent %d rows, or changed the table\n%s", r.sent(), r.log())
	}
	return r
}

// canRemove is false for an Airbyte stream that only merges, and gets no delete record.
func (s *trial) canRemove() bool {
	return !s.airbyte || s.overwrites["hours"] || s.report["send"] == "changes"
}

func (s *trial) executions() int { return len(s.tenant.Requests(sim.Data, "")) }

// requests lists the last few executions, for a failure's message.
func (s *trial) requests() string {
	var lines strings.Builder
	all := s.tenant.Requests(sim.Data, "")
	for _, r := range all[max(0, len(all)-40):] {
		fmt.Fprintln(&lines, r.Status, r.Report, r.Prompts)
	}
	return lines.String()
}

func (r *result) sent() int       { return len(r.of("RECORD", "hours")) }
func (r *result) activated() bool { return len(r.of("ACTIVATE_VERSION", "hours")) > 0 }

func (r *result) warned() bool {
	return slices.ContainsFunc(r.events, func(e event.Event) bool { return e.Level == event.Warning && e.Name != event.Retry })
}

func (r *result) warns() {
	r.t.Helper()
	if !r.warned() {
		r.t.Errorf("the run gave no warning\n%s", r.log())
	}
}

// rowsByID holds the cells that are compared, as text.
type rowsByID map[string]string

func (rows rowsByID) add(row gjson.Result) {
	rows[row.Get("ID").Str] = fmt.Sprint(row.Get("Hours").String(), row.Get("Total_Hours").String(), row.Get("Days.#.Note").Array())
}

func (rows rowsByID) notIn(others rowsByID) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(rows)), func(id string) bool { return others[id] != "" })
}

func brief(list []string) string { return fmt.Sprint(len(list), " rows ", list[:min(len(list), 8)]) }

func (s *trial) held() rowsByID {
	rows := rowsByID{}
	for _, row := range s.tables["hours"] {
		rows.add(row.record)
	}
	return rows
}

// differences compares the table with the answer.
func (s *trial) differences() (wrong, extra []string) {
	held, want := s.held(), s.answer()
	for _, id := range slices.Sorted(maps.Keys(want)) {
		if held[id] != want[id] {
			wrong = append(wrong, fmt.Sprintf("%s is %q, not %q;", id, held[id], want[id]))
		}
	}
	return wrong, held.notIn(want)
}

func (s *trial) answer() rowsByID {
	rows := rowsByID{}
	for _, row := range s.ask(false) {
		rows.add(row)
	}
	return rows
}

// ask makes one request for the range in the config. An open end is left out,
// unless its prompt has a default or only dated rows are wanted.
func (s *trial) ask(dated bool) []gjson.Result {
	prompts, query := s.tenant.Report("Hours").Prompts, url.Values{}
	bound := func(p sim.Prompt, setting any, open string, last bool) {
		date, _ := setting.(string)
		if date == "" && (dated || p.Default != nil) {
			date = open
		}
		if date != "" {
			query.Set(p.Name, s.promptValue(p, date, last))
		}
	}
	if s.report["start_prompt"] != nil {
		bound(prompts[0], s.report["start_date"], "1901-01-01", false)
	}
	if s.report["end_prompt"] != nil {
		bound(prompts[1], s.config["end_date"], "2099-12-31", true)
	}
	var body strings.Builder
	s.must(s.tenant.Render(&body, "Hours", query.Encode()))
	return gjson.Get(body.String(), "Report_Entry").Array()
}

// promptValue writes a day's first or last instant in the form that a prompt takes.
func (s *trial) promptValue(p sim.Prompt, date string, last bool) string {
	switch {
	case p.Type == sim.Date:
		return date
	case last:
		return s.moment(date).End(time.Time{}, s.zone).In(sim.Pacific()).Format(time.RFC3339Nano)
	}
	return s.moment(date).Start(time.Time{}, s.zone).In(sim.Pacific()).Format(time.RFC3339Nano)
}
