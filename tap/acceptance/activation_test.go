package acceptance

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	sim "tap-workday-raas/tap/workdaytest"
)

// ending lists what follows the last RECORD or SCHEMA.
func (r *result) ending() string {
	var kinds []string
	for _, m := range r.messages {
		if kinds = append(kinds, strings.TrimSpace(m.kind+" "+m.stream)); m.kind == "RECORD" || m.kind == "SCHEMA" {
			kinds = nil
		}
	}
	return strings.Join(kinds, ", ")
}

func TestAFailedOrStoppedRunEndsByActivatingWhatFinished(t *testing.T) {
	t.Parallel()
	for name, stops := range map[string]bool{"failed": false, "stopped": true} {
		t.Run(name, func(t *testing.T) {
			p := newPipeline(t, false)
			tenant := p.serveTeams(3)
			p.config["concurrency"] = 1
			ctx, stop := stoppable(t)
			tenant.OnRequest(func(r sim.Request) sim.Fault {
				if r.Report != "t2" {
					return nil
				} else if stops {
					stop()
				}
				return sim.NotAuthorized()
			})
			r := p.extract(ctx, nil)
			if got, want := r.ending(), "ACTIVATE_VERSION t0, ACTIVATE_VERSION t1, STATE"; got != want || r.err == nil {
				t.Errorf("the run ended with %v and %s, want a failure and %s", r.err, got, want)
			}
		})
	}
}

// A snapshot that is due sends its rows early in the run, while another report writes a STATE after each window.
func TestARunThatIsKilledAtAnyLineStillRemovesWhatIsGone(t *testing.T) {
	t.Parallel()
	s := newTimesheet(newPipeline(t, false), sim.DateTime)
	s.config["concurrency"] = 1
	s.fill(4, 100*oneDay)
	s.sync().succeeds()
	s.later(oneDay + time.Hour)
	s.remove("T2")
	windowed := maps.Clone(s.report)
	windowed["report_name"], windowed["window"] = "windowed", "300d"
	s.reads(s.report, windowed)

	tables, states := s.tables["hours"], s.state
	run := s.extract(t.Context(), nil).succeeds()
	if n := len(run.of("STATE", "")); n < 3 {
		t.Fatalf("got %d STATE messages, want one after each window", n)
	}
	for line := range len(run.messages) + 1 {
		s.tables, s.state = map[string]map[string]stored{"hours": maps.Clone(tables)}, maps.Clone(states)
		s.load(run.messages[:line], false)
		s.sync().succeeds()
		for _, stream := range []string{"hours", "windowed"} {
			if got := s.table(stream, "ID", "Hours"); !slices.Equal(got, s.source()) {
				t.Errorf("killed after %d lines, %s holds %s", line, stream, got)
			}
		}
	}
}
