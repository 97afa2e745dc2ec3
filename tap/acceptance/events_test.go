package acceptance

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"tap-workday-raas/protocol"
	"tap-workday-raas/protocol/singer"
	"tap-workday-raas/tap"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/state"
	sim "tap-workday-raas/tap/workdaytest"
)

func TestEventsTellARunInOrder(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, p *pipeline) {
		tenant := p.serveTeams(2)
		p.config["concurrency"] = 1
		tenant.Inject(sim.Data, "t0", sim.Status(502))
		tenant.Inject(sim.Data, "t1", sim.NotAuthorized())
		r := p.sync().fails(fault.Access)

		var got []string
		for _, e := range r.events {
			if e.RunID == "" || e.RunID != r.events[0].RunID || !e.Time.Equal(quietTuesday) {
				t.Errorf("%s has the run %q and the time %v", e.Name, e.RunID, e.Time)
			}
			if e.Duration != e.Waiting+e.Downloading+e.Sending && e.Report != "" {
				t.Errorf("the times of %s do not add up: %+v", e.Name, e.Tally)
			}
			line := fmt.Sprint(e.Name, " ", e.Level, " ", e.Report, " ", e.Sync, " ", e.Status, " ", e.Read, e.Rows, e.Bytes > 0)
			if e.Err != nil {
				line += fmt.Sprint(" ", e.Err.Code.Kind, " ", e.Err.Code)
			}
			if e.Name != event.Progress {
				got = append(got, strings.Join(strings.Fields(line), " "))
			}
		}
		want := []string{
			"sync_started info 0 0 false",
			"report_started info t0 full waiting 0 0 false",
			"schema_checked info t0 full waiting 0 0 false",
			"retry warning t0 full waiting 0 0 false unavailable server",
			"extraction_completed info t0 full waiting 3 0 true",
			"report_completed info t0 full succeeded 3 3 true",
			"report_started info t1 full waiting 0 0 false",
			"schema_checked info t1 full waiting 0 0 false",
			"report_completed error t1 full failed 0 0 false setup access",
			"sync_completed warning failed 3 3 true",
		}
		if !slices.Equal(got, want) {
			t.Errorf("the events are\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
		r.says("as run " + r.events[0].RunID)
	})
}

// serveChanges serves an incremental report with one row, and loads it once.
func (p *pipeline) serveChanges(settings object) *sim.Tenant {
	tenant := p.serve(sim.Report{
		Name: "changes", Columns: []sim.Column{{Name: "ID"}, {Name: "Updated", Type: sim.DateTime}},
		Prompts: sim.Range("From", "To", sim.DateTime, "Updated"),
		Rows:    []sim.Row{{"ID": "E1", "Updated": quietTuesday.Add(-2 * time.Hour)}},
	})
	tenant.SetClock(quietTuesday)
	settings["report_url"], settings["key_properties"] = tenant.ReportURL("changes"), []string{"ID"}
	settings["start_prompt"], settings["end_prompt"], settings["window"] = "From", "To", "none"
	settings["full_refresh_every"] = cmp.Or[any](settings["full_refresh_every"], "7d")
	p.reads(settings)
	p.sync().succeeds()
	tenant.SetClock(quietTuesday.Add(48 * time.Hour))
	return tenant
}

func TestAReportsEventsCarryItsRange(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, p *pipeline) {
		tenant := p.serveChanges(object{})
		e := p.sync().succeeds().eventsNamed(event.ReportCompleted)[0]
		if e.Sync != "incremental" || !e.From.Equal(quietTuesday.Add(-time.Hour)) || !e.To.Equal(tenant.Now()) {
			t.Errorf("got %s from %v to %v", e.Sync, e.From, e.To)
		}
	})
}

func TestEachIncrementalWindowNamesItsRange(t *testing.T) {
	withPayroll(t, 20, func(t *testing.T, p *payroll) {
		p.incremental("7d")
		var got []string
		for _, e := range p.sends(20).eventsNamed(event.ExtractionCompleted) {
			_, window, _ := strings.Cut(e.Message, ") from ")
			got = append(got, window)
		}
		want := []string{
			"2026-01-25T00:00:00-08:00 to 2026-02-01T00:00:00-08:00", "2026-02-01T00:00:00-08:00 to 2026-02-08T00:00:00-08:00",
			"2026-02-08T00:00:00-08:00 to 2026-02-15T00:00:00-08:00", "2026-02-15T00:00:00-08:00 to 2026-02-22T00:00:00-08:00",
			"2026-02-22T00:00:00-08:00 to 2026-02-24T12:00:00-08:00", "2026-02-24T12:00:00-08:00 to an open end",
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestAReportWithSeveralFailuresTellsThemAll(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, p *pipeline) {
		tenant := p.serveChanges(object{"full_refresh_every": "1d"})
		tenant.Inject(sim.Data, "", sim.ErrorAsData(), sim.NotAuthorized())
		r := p.sync().fails(fault.Response).fails(fault.Access)
		e := r.eventsNamed(event.ReportCompleted)[0]
		if all := e.Failures(); len(all) != 2 || all[0].Code != fault.Access || all[1].Code != fault.Response {
			t.Fatalf("the event has the failures %v, want access and then response", all)
		}
		r.says(e.Err.Cause + "; also, " + e.Also[0].Cause)
	})
}

func TestTextFromTheServerCannotForgeALine(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, p *pipeline) {
		p.serveTeams(1).Edit("t0", func(r *sim.Report) {
			r.Body = []byte(`{"Report_Entry":[{"ID":"E1","New\nINFO forged\u001b[2J":"x"}]}`)
		})
		for _, e := range p.sync().says("forged").events {
			if strings.ContainsAny(e.Line(), "\n\x1b") {
				t.Errorf("the line %q is not safe to print", e.Line())
			}
		}
	})
}

// stallingSink keeps each message that is not a row waiting until the report has told its status.
type stallingSink struct {
	tap.Sink
	stall func()
}

func (s stallingSink) Activate(string, int64) error                { s.stall(); return nil }
func (s stallingSink) Checkpoint(string, state.Stream, bool) error { s.stall(); return nil }
func (s stallingSink) End(string, error) error                     { s.stall(); return nil }

func TestAWaitForTheTargetIsNotPutDownToWorkday(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, false)
	p.serveTeams(1)
	statuses := make(chan event.Status)
	engine := p.tap(func(e event.Event) {
		select {
		case statuses <- e.Status:
		default:
		}
	})
	var got []event.Status
	sink := stallingSink{singer.NewSink(protocol.NewWriter(t.Context(), io.Discard), nil), func() {
		<-statuses // may have been taken before the call
		got = append(got, <-statuses)
	}}
	p.must(engine.Sync(t.Context(), tap.Job{}, sink))
	if want := slices.Repeat([]event.Status{event.Sending}, 3); !slices.Equal(got, want) {
		t.Errorf("while the target was busy, the report was %v", got)
	}
}
