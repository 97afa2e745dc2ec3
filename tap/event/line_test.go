package event

import (
	"testing"
	"time"

	"tap-workday-raas/tap/fault"
)

func TestLine(t *testing.T) {
	for name, c := range map[string]struct {
		event Event
		want  string
	}{
		"the report comes first, the cause last": {
			Event{Tally: Tally{Report: "workers"}, Message: "failed", Err: fault.Key.Errorf("no key")}, "workers: failed: no key"},
		"a report's last line repeats its notices": {
			Event{Name: ReportCompleted, Tally: Tally{Notices: []string{"a", "b"}}, Message: "sent"}, "sent (a; b)"},
		"accents and CJK stay":      {Event{Message: "Łódź 東京"}, "Łódź 東京"},
		"text cannot start a line":  {Event{Message: "a\r\nb\u2028c"}, `a\r\nb\u2028c`},
		"text cannot move a cursor": {Event{Message: "\x1b[2J\u009b1A\u202e"}, `\x1b[2J\u009b1A\u202e`},
	} {
		if got := c.event.Line(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTagged(t *testing.T) {
	tally := Tally{Report: "workers", Sync: "incremental", To: time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)}
	for name, c := range map[string]struct {
		event Event
		want  string
	}{
		"every event has the run ID": {Event{Name: ReportStarted, RunID: "r1", Tally: tally, Message: "started"}, "workers: started [run_id=r1]"},
		"a report ends with its sync type and the bounds that it has": {
			Event{Name: ReportCompleted, RunID: "r1", Tally: tally, Message: "done"},
			"workers: done [sync=incremental to=2026-03-02T12:00:00Z run_id=r1]"},
		"a failure has its kind and its code": {
			Event{Name: Retry, RunID: "r1", Message: "again", Err: fault.Cut.Errorf("cut")}, "again: cut [kind=unavailable code=cut run_id=r1]"},
	} {
		if got := c.event.Tagged(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
