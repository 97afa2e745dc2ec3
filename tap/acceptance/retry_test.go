package acceptance

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	sim "tap-workday-raas/tap/workdaytest"
)

var (
	quietTuesday = time.Date(2026, 3, 3, 12, 0, 0, 0, sim.Pacific())
	closedFriday = time.Date(2026, 3, 6, 23, 30, 0, 0, sim.Pacific())
	teamRows     = []string{"E1|Ada", "E2|Łukasz", "E3|東"}
)

// serveTeams serves and configures the reports t0, t1 and so on, each with teamRows.
func (p *pipeline) serveTeams(n int) *sim.Tenant {
	tenant := p.serve()
	tenant.SetClock(quietTuesday)
	var reports []object
	for i := range n {
		name := fmt.Sprint("t", i)
		tenant.Add(sim.Report{
			Name: name, Columns: []sim.Column{{Name: "ID"}, {Name: "Name"}},
			Rows: []sim.Row{{"ID": "E1", "Name": "Ada"}, {"ID": "E2", "Name": "Łukasz"}, {"ID": "E3", "Name": "東"}},
		})
		reports = append(reports, object{"report_url": tenant.ReportURL(name), "key_properties": []string{"ID"}})
	}
	p.reads(reports...)
	if p.airbyte {
		p.discover()
		tenant.ResetLog()
	}
	return tenant
}

// sendsTeam requires each of teamRows exactly once.
func (r *result) sendsTeam(stream string) *result {
	r.t.Helper()
	var sent []string
	for _, m := range r.of("RECORD", stream) {
		sent = append(sent, m.record.Get("ID").Str+"|"+m.record.Get("Name").Str)
	}
	if !slices.Equal(sent, teamRows) {
		r.t.Fatalf("%s sent %q, want %q\n%s", stream, sent, teamRows, r.log())
	}
	return r
}

func (r *result) eventsNamed(name event.Name) []event.Event {
	return slices.DeleteFunc(slices.Clone(r.events), func(e event.Event) bool { return e.Name != name })
}

func wantRequestCount(t *testing.T, tenant *sim.Tenant, kind sim.Kind, least, most int) {
	t.Helper()
	if n := len(tenant.Requests(kind, "")); n < least || n > most {
		t.Errorf("the tenant got %d requests of the kind %q, want %d to %d", n, kind, least, most)
	}
}

func failAlways(tenant *sim.Tenant, kind sim.Kind, f sim.Fault) {
	tenant.OnRequest(func(r sim.Request) sim.Fault {
		if kind == sim.Any || kind == r.Kind {
			return f
		}
		return nil
	})
}

func TestPassingFaultsAreRetried(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		fault sim.Fault
		code  *fault.Code
	}{
		"429":     {sim.Throttle(0), fault.Throttled},
		"500":     {sim.Passing500(), fault.Server},
		"502":     {sim.Status(502), fault.Server},
		"503":     {sim.Status(503), fault.Server},
		"504":     {sim.Status(504), fault.Server},
		"a stall": {sim.Cut(60, sim.Stall), fault.Cut},
		"a cut":   {sim.Cut(60, sim.CleanClose), fault.Cut},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPipeline(t, false)
			tenant := p.serveTeams(1)
			p.config["idle_timeout"], p.config["retry_for"] = "300ms", "10s"
			tenant.Inject(sim.Data, "", test.fault)
			retries := p.sync().succeeds().sendsTeam("t0").eventsNamed(event.Retry)
			if len(retries) == 0 || retries[0].Err.Code != test.code || retries[0].Report != "t0" {
				t.Errorf("the retries are %+v, want one of t0 for %v", retries, test.code)
			}
		})
	}
}

func TestABodyCutAtEveryByteRepeatsNoRow(t *testing.T) {
	t.Parallel()
	for name, ending := range map[string]sim.Ending{"clean close": sim.CleanClose, "drop": sim.Drop, "reset": sim.Reset, "short gzip": sim.ShortGzip} {
		t.Run(name, func(t *testing.T) {
			inBothProtocols(t, func(t *testing.T, p *pipeline) {
				const longest = 136 // past the end of the body
				tenant := p.serveTeams(longest)
				p.config["concurrency"] = 32
				for at := range longest {
					tenant.Inject(sim.Data, fmt.Sprint("t", at), sim.Cut(at, ending))
				}
				r := p.sync()
				for at := range longest {
					if stream := fmt.Sprint("t", at); at == 0 && ending == sim.CleanClose {
						r.fails(fault.Response, "empty").sendsNothing(stream)
					} else {
						r.sendsTeam(stream)
					}
				}
				if n := len(tenant.Requests(sim.Data, fmt.Sprint("t", longest-1))); n != 1 {
					t.Errorf("the last report took %d requests, so the cuts stop short of the end", n)
				}
			})
		})
	}
}

func TestRowsSpooledBeforeACutAreNotRepeated(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, p *pipeline) {
		tenant := p.serve(bulky("big", 3000))
		p.config["retry_for"] = "10s"
		p.reads(object{"report_url": tenant.ReportURL("big")}) // no key could hide a repeat
		tenant.Inject(sim.Data, "", sim.Cut(2<<20, sim.CleanClose), sim.Cut(1<<20, sim.Reset))
		p.sync().succeeds()
		if ids := p.table("big", "ID"); len(ids) != 3000 || len(slices.Compact(ids)) != 3000 {
			t.Errorf("the table has %d rows, want 3000 different ones", len(ids))
		}
	})
}

func TestInputPastALimitIsRefusedAndNotRetried(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*sim.Report){
		"a row of 32 MiB": func(r *sim.Report) {
			r.Body = []byte(`{"Report_Entry":[{"ID":"` + strings.Repeat("x", 32<<20) + `"}]}`)
		},
		"values nested 10,001 deep": func(r *sim.Report) {
			r.Body = []byte(`{"Report_Entry":[{"ID":"E1","New":` + strings.Repeat("[", 10_001) + strings.Repeat("]", 10_001) + `}]}`)
		},
		"10,001 columns": func(r *sim.Report) {
			for i := len(r.Columns); i < 10_001; i++ {
				r.Columns = append(r.Columns, sim.Column{Name: fmt.Sprint("C", i)})
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPipeline(t, false)
			p.serveTeams(1).Edit("t0", spoil)
			if r := p.sync().fails(fault.Limit).sendsNothing("t0"); len(r.eventsNamed(event.Retry)) > 0 {
				t.Errorf("it was retried:\n%s", r.log())
			}
		})
	}
}

func TestABodyThatIsAlwaysCutFailsSafely(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, p *pipeline) {
		tenant := p.serveTeams(1)
		p.sync().succeeds()
		before := string(p.state["t0"])
		p.config["retry_for"] = "100ms"
		failAlways(tenant, sim.Data, sim.Cut(70, sim.CleanClose))
		r := p.sync().fails(fault.Cut).sendsNothing("t0")
		if code := fault.ExitCode(r.err); code != 75 || string(p.state["t0"]) != before || !slices.Equal(p.table("t0", "ID", "Name"), teamRows) {
			t.Errorf("exit %d left the state %s and the rows %q", code, p.state["t0"], p.table("t0", "ID", "Name"))
		}
	})
}

func TestASchemaCutAtAnyByteIsFetchedAgain(t *testing.T) {
	t.Parallel()
	const xsd = `<?xml version="1.0"?><!-- a --><xsd:schema xmlns:xsd="http://www.w3.org/2001/XMLSchema">` +
		`<xsd:complexType name="Report_EntryType"><xsd:sequence><xsd:element name="ID" type="xsd:string"/></xsd:sequence></xsd:complexType></xsd:schema>`
	p := newPipeline(t, false)
	tenant := p.serveTeams(len(xsd))
	p.config["concurrency"] = 32
	for at := range len(xsd) {
		tenant.Edit(fmt.Sprint("t", at), func(r *sim.Report) { r.XSD = []byte(xsd) })
		tenant.Inject(sim.Schema, fmt.Sprint("t", at), sim.Cut(at, sim.CleanClose))
	}
	p.discover()
	wantRequestCount(t, tenant, sim.Schema, 2*len(xsd), 2*len(xsd))
}

func TestAPermanent500IsNotRetried(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, p *pipeline) {
		tenant := p.serveTeams(2)
		tenant.Inject(sim.Data, "t0", sim.Permanent500())
		p.sync().fails(fault.NotFound, "report t0", "share the report with "+sim.Username).sendsNothing("t0").sendsTeam("t1")
		wantRequestCount(t, tenant, sim.Data, 2, 2)
	})
}

func TestAPastedURLArrivesAsWorkdayWroteIt(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, p *pipeline) {
		const path = "/ccx/service/customreport2/acme/a%40b.com/t0?A=1;B=2&Org%21WID=aa!bb&T=09:00%2B05:30&format="
		tenant := p.serveTeams(1)
		p.reads(object{"report_url": tenant.URL + path + "csv", "key_properties": []string{"ID"}})
		p.sync().succeeds().sendsTeam("t0")
		if got := tenant.Requests(sim.Data, "")[0].URL; got != path+"json" {
			t.Errorf("the tenant got %s", got)
		}
	})
}

func TestRetryAfterIsHonoured(t *testing.T) {
	t.Parallel()
	t.Run("the retry waits as long as asked", func(t *testing.T) {
		p := newPipeline(t, false)
		p.config["retry_for"] = "1h"
		p.serveTeams(1).Inject(sim.Data, "", sim.Throttle(40*time.Second))
		if first := p.syncUntil(event.Retry).eventsNamed(event.Retry)[0]; first.Message != "trying again in 40s" {
			t.Errorf("the retry says %q", first.Message)
		}
	})
	t.Run("a pause past retry_for ends every report with no more requests", func(t *testing.T) {
		p := newPipeline(t, false)
		p.config["concurrency"] = 1
		tenant := p.serveTeams(20)
		tenant.Inject(sim.Data, "", sim.Throttle(time.Hour))
		p.sync().fails(fault.Throttled, "run again in 1h0m0s")
		wantRequestCount(t, tenant, sim.Any, 2, 2)
	})
}

func TestA429LowersTheNumberInFlightForTheRestOfTheRun(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, false)
	p.config["concurrency"], p.config["retry_for"] = 2, "10s"
	tenant := p.serveTeams(8)
	tenant.Set(func(s *sim.Settings) { s.Delay, s.ContentLength = 20*time.Millisecond, true })
	tenant.Inject(sim.Schema, "", sim.Throttle(time.Second))
	p.sync().succeeds()
	if peak := tenant.Stats().PeakInFlight; peak != 1 {
		t.Errorf("%d requests were in flight at once, want 1", peak)
	}
}

func TestQueuedReportsDoNotEachWaitOutAnOutage(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		kind  sim.Kind
		fault sim.Fault
		code  *fault.Code
	}{
		"everything fails":               {sim.Any, sim.Status(502), fault.Server},
		"schemas come, but reports fail": {sim.Data, sim.Status(502), fault.Server},
		"the tenant is closed":           {sim.Any, sim.Maintenance(sim.Outage503), fault.Maintenance},
		"only reports are closed":        {sim.Data, sim.Maintenance(sim.Outage503), fault.Maintenance},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPipeline(t, false)
			p.config["retry_for"], p.config["maintenance_wait"] = "500ms", "500ms"
			tenant := p.serveTeams(100)
			failAlways(tenant, test.kind, test.fault)
			if failures := fault.All(p.sync().fails(test.code).err); len(failures) != 100 {
				t.Errorf("%d reports failed, want 100", len(failures))
			}
			// A whole wait takes six tries or more.
			wantRequestCount(t, tenant, test.kind, 100, 350)
		})
	}
}

func TestABrokenReportLeavesTheNextOneARetry(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, false)
	p.config["concurrency"], p.config["retry_for"] = 1, "200ms"
	tenant := p.serveTeams(2)
	tenant.Inject(sim.Data, "t0", slices.Repeat([]sim.Fault{sim.Passing500()}, 100)...)
	tenant.Inject(sim.Data, "t1", sim.Status(502))
	p.sync().fails(fault.Server, "report t0").sendsTeam("t1")
}

func TestMaintenanceIsWaitedOut(t *testing.T) {
	t.Parallel()
	for name, closed := range map[string]sim.Fault{
		"303 to another host":        sim.Maintenance(sim.OutageSeeOther),
		"302 to another host":        sim.Maintenance(sim.OutageFound),
		"a page with status 200":     sim.Maintenance(sim.OutagePage),
		"503 with an outage code":    sim.Maintenance(sim.Outage503),
		"500 with a script":          sim.Maintenance(sim.Outage500),
		"a bare 503 on Friday night": sim.Status(503),
	} {
		t.Run(name, func(t *testing.T) {
			inBothProtocols(t, func(t *testing.T, p *pipeline) {
				tenant := p.serveTeams(1)
				tenant.SetClock(closedFriday)
				p.config["retry_for"], p.config["maintenance_wait"] = "1ms", "1m"
				tenant.Inject(sim.Data, "", closed, closed, closed)
				r := p.sync().succeeds().sendsTeam("t0").says("waiting out maintenance for up to 1m0s (maintenance_wait sets the limit)")
				if waits := len(r.eventsNamed(event.Wait)); waits != 1 {
					t.Errorf("the wait was announced %d times, want once", waits)
				}

				p.config["maintenance_wait"] = "50ms"
				failAlways(tenant, sim.Any, closed)
				r = p.sync().fails(fault.Maintenance).sendsNothing("t0")
				if fault.ExitCode(r.err) != 75 || p.airbyte && !strings.Contains(r.stdout, "transient_error") {
					t.Errorf("exit %d, after:\n%s", fault.ExitCode(r.err), r.stdout)
				}
				if visits := tenant.Stats().OutageVisits; visits != 0 {
					t.Errorf("%d requests followed the redirect", visits)
				}
			})
		})
	}
}

func TestCheckNeverWaits(t *testing.T) {
	t.Parallel()
	for code, f := range map[*fault.Code]sim.Fault{
		fault.Server: sim.Status(502), fault.Throttled: sim.Throttle(2 * time.Second), fault.Maintenance: sim.Maintenance(sim.OutagePage),
	} {
		t.Run(code.Name, func(t *testing.T) {
			t.Parallel()
			p := newPipeline(t, false)
			p.config["retry_for"], p.config["maintenance_wait"], p.config["concurrency"] = "1h", "6h", 1
			tenant := p.serveTeams(100)
			failAlways(tenant, sim.Any, f)
			(&result{t: t, err: p.tap(nil).Check(t.Context())}).fails(code)
			wantRequestCount(t, tenant, sim.Any, 1, 1)
		})
	}
}

func TestDiscoveryEndsBeforeItsDeadline(t *testing.T) {
	for name, test := range map[string]struct {
		fault    sim.Fault
		deadline time.Duration
		code     *fault.Code
	}{
		"maintenance is told as such": {sim.Maintenance(sim.Outage503), 30200 * time.Millisecond, fault.Maintenance},
		"so is a passing fault":       {sim.Status(http.StatusBadGateway), 30200 * time.Millisecond, fault.Server},
		"silence is a timeout":        {sim.Hang(), 50 * time.Millisecond, fault.Timeout},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPipeline(t, false)
			p.config["retry_for"], p.config["maintenance_wait"] = "1h", "6h"
			failAlways(p.serveTeams(20), sim.Any, test.fault)
			ctx, cancel := context.WithTimeout(t.Context(), test.deadline)
			defer cancel()
			_, err := p.tap(nil).Discover(ctx)
			if (&result{t: t, err: err}).fails(test.code); fault.ExitCode(err) != 75 {
				t.Errorf("exit %d, want 75", fault.ExitCode(err))
			}
		})
	}
}
