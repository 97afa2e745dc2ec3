package acceptance

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tap-workday-raas/protocol"
	"tap-workday-raas/tap"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	sim "tap-workday-raas/tap/workdaytest"
)

// targetFunc is a target that does something with each write.
type targetFunc func(lines []byte) error

func (f targetFunc) Write(lines []byte) (int, error) { return len(lines), f(lines) }

func stoppable(t *testing.T) (context.Context, context.CancelFunc) {
	return context.WithCancel(t.Context())
}

// watch runs the tap into a target, and shows each event as it comes.
func (p *pipeline) watch(ctx context.Context, target io.Writer, see event.Handler) *result {
	var job tap.Job
	var stdout bytes.Buffer
	r := &result{t: p.t}
	sink := p.connect(protocol.NewWriter(ctx, io.MultiWriter(target, &stdout)), &job)
	r.err = p.tap(func(e event.Event) { r.events = append(r.events, e); see(e) }).Sync(ctx, job, sink)
	_ = sink.Close() // a failure to write has ended the sync too
	r.stdout = stdout.String()
	r.messages = parse(p.t, r.stdout)
	return r
}

// syncUntil stops a run at an event, as a signal would.
func (p *pipeline) syncUntil(name event.Name) *result {
	ctx, stop := stoppable(p.t)
	defer stop()
	return p.watch(ctx, io.Discard, func(e event.Event) {
		if e.Name == name {
			stop()
		}
	})
}

// endings lists how each report ended, and then the run's last event.
func (r *result) endings() string {
	var ends []string
	for _, e := range r.eventsNamed(event.ReportCompleted) {
		ends = append(ends, e.Report+" "+string(e.Status))
	}
	slices.Sort(ends)
	return strings.Join(append(ends, string(r.events[len(r.events)-1].Name)), ", ")
}

func TestAStoppedRunKeepsWhatHadFinished(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		holdUp sim.Fault
		until  event.Name // else it is stopped as the request arrives
	}{
		"while Workday is silent": {sim.Hang(), ""},
		"in a body":               {sim.Cut(70, sim.Stall), event.Progress},
		"between retries":         {sim.Throttle(time.Minute), event.Retry},
		"during maintenance":      {sim.Maintenance(sim.OutagePage), event.Wait},
	} {
		t.Run(name, func(t *testing.T) {
			inBothProtocols(t, func(t *testing.T, p *pipeline) {
				tenant := p.serveTeams(3)
				p.config["concurrency"], p.config["retry_for"], p.config["maintenance_wait"] = 1, "1h", "6h"
				ctx, stop := stoppable(t)
				tenant.OnRequest(func(r sim.Request) sim.Fault {
					if r.Report != "t1" || r.Kind != sim.Data {
						return nil
					}
					if test.until == "" {
						stop()
					}
					return test.holdUp
				})
				r := p.watch(ctx, io.Discard, func(e event.Event) {
					if e.Name == test.until && e.Report == "t1" {
						stop()
					}
				})
				r.fails(fault.Cancelled).sendsTeam("t0").sendsNothing("t1").sendsNothing("t2")
				if got, want := r.endings(), "t0 succeeded, t1 cancelled, t2 cancelled, sync_cancelled"; got != want || fault.ExitCode(r.err) != 1 {
					t.Errorf("exit %d with %s, want 1 with %s", fault.ExitCode(r.err), got, want)
				}
				if p.load(r.messages, false); p.state["t0"] == nil || p.state["t1"] != nil {
					t.Errorf("the state is %s, want only that of t0", p.state)
				}
			})
		})
	}
}

func TestAClosedOutputStopsTheRun(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, p *pipeline) {
		tenant := p.serveTeams(3)
		p.config["concurrency"] = 1
		r := p.extract(t.Context(), targetFunc(func(lines []byte) error {
			if bytes.Contains(lines, []byte(`"RECORD"`)) && bytes.Contains(lines, []byte(`"t1"`)) {
				return io.ErrClosedPipe
			}
			return nil
		})).fails(fault.Output).sendsTeam("t0")
		if got, want := r.endings(), "t0 succeeded, t1 failed, t2 cancelled, sync_cancelled"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		wantRequestCount(t, tenant, sim.Data, 2, 2)
	})
}

// bulky is a report of about 1 kB a row.
func bulky(name string, rows int) sim.Report {
	padding := strings.Repeat("x", 1000)
	return sim.Report{Name: name, Generated: rows, Columns: []sim.Column{
		{Name: "ID", Cell: func(dst []byte, i int) []byte { return fmt.Append(dst, i) }},
		{Name: "Text", Cell: func(dst []byte, _ int) []byte { return append(dst, padding...) }},
	}}
}

func TestASlowTargetNeverSlowsADownload(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, p *pipeline) {
		const rows = 12_000 // more than sockets and the spool's memory hold
		tenant := p.serve(bulky("big", rows))
		tenant.Set(func(s *sim.Settings) { s.HangUpAfter = 10 * time.Second })
		p.reads(object{"report_url": tenant.ReportURL("big"), "key_properties": []string{"ID"}})
		p.discover()
		downloaded := make(chan struct{})
		r := p.watch(t.Context(), targetFunc(func(lines []byte) error {
			if bytes.Contains(lines, []byte(`"RECORD"`)) {
				<-downloaded
			}
			return nil
		}), func(e event.Event) {
			if e.Name == event.ExtractionCompleted {
				close(downloaded)
			}
		}).succeeds()
		if p.load(r.messages, true); len(r.of("RECORD", "big")) != rows || len(p.tables["big"]) != rows {
			t.Errorf("sent %d rows with %d keys, want %d", len(r.of("RECORD", "big")), len(p.tables["big"]), rows)
		}
		wantRequestCount(t, tenant, sim.Data, 1, 1)
	})
}

func TestABlockedTargetHoldsBackFurtherDownloads(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, false)
	p.config["concurrency"] = 3
	tenant := p.serveTeams(30)
	unblocked := make(chan struct{})
	unblock := sync.OnceFunc(func() {
		wantRequestCount(t, tenant, sim.Data, 3, 3)
		close(unblocked)
	})
	ticks := 0
	p.watch(t.Context(), targetFunc(func([]byte) error { <-unblocked; return nil }), func(e event.Event) {
		if e.Name == event.Progress && e.Status == event.Sending && len(tenant.Requests(sim.Data, "")) >= 3 {
			if ticks++; ticks == 6 {
				unblock()
			}
		}
	}).succeeds().sendsTeam("t29")
}

func TestNoRoomOnDiskFailsOnlyTheReportsThatNeedIt(t *testing.T) {
	p := newPipeline(t, false)
	for _, variable := range []string{"TMPDIR", "TMP"} {
		t.Setenv(variable, filepath.Join(p.dir, "missing"))
	}
	tenant := p.serveTeams(1)
	tenant.Add(bulky("big", 12_000))
	p.config["concurrency"] = 1
	p.reads(object{"report_url": tenant.ReportURL("big")}, object{"report_url": tenant.ReportURL("t0")})
	p.sync().fails(fault.Disk, "report big", "TMPDIR").sendsNothing("big").sendsTeam("t0")
	wantRequestCount(t, tenant, sim.Data, 2, 2)
}
