package term

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jedib0t/go-pretty/v6/text"

	"tap-workday-raas/tap/event"
)

func TestSummary(t *testing.T) {
	same(t, logged(Auto, 80, nil, started(2),
		completed(event.Tally{
			Report: "workers_with_a_name_that_is_far_too_long", Sync: "incremental", Rows: 12_345_678, Checks: []string{"key", "control"},
			Waiting: 2 * time.Hour, Downloading: 61 * time.Second, Sending: 300 * time.Millisecond,
		}, nil),
		completed(event.Tally{Report: "従業員", Sync: "full", Notes: []string{"no baseline"}}, trimmed), ended), `
                                                    Wait for            Wait for
Report             Sync         Result        Rows   Workday  Download    target
─────────────────  ───────────  ──────  ──────────  ────────  ────────  ────────
workers_with_a_n…  incremental  ok      12,345,678     2h00m     1m01s      0.3s
従業員             full         failed           0      0.0s      0.0s      0.0s

checked: report workers_with_a_name_that_is_far_too_long: control, key
note: report 従業員: no baseline
Sent 1,200 rows from 3.4 MB in 1m35s. Run r1.
`)
}

func TestOneNoteForAHundredReports(t *testing.T) {
	events := []event.Event{started(100)}
	for i := range 100 {
		events = append(events, completed(event.Tally{Report: fmt.Sprintf("r%02d", i), Notes: []string{"no baseline"}}, nil))
	}
	got := logged(Auto, 80, nil, append(events, ended)...)
	if strings.Count(got, "no baseline") != 1 || !strings.Contains(got, "note: reports r00, r01, r02 and 97 more: no baseline\n") {
		t.Error(got)
	}
}

func TestRunningReportsFitTheirRoom(t *testing.T) {
	var b tracker
	b.record(started(100))
	for i := range 100 {
		b.record(progressed(fmt.Sprint("r", i), event.Waiting, 0))
	}
	b.record(completed(event.Tally{Report: "r0"}, nil))
	b.record(event.Event{Tally: event.Tally{Report: strings.Repeat("東", 40), Status: event.Sending, Bytes: 2e9, Rows: 123_456_789}})

	var got string
	for i := range 3 {
		got += runningLine(b.status().running(), i, 3, 80)
	}
	same(t, got, `
  東東東東東東東東東東東東東…   being sent           2.0 GB  123,456,789 rows
  r1                            waiting for Workday
  and 98 more
`)
	if narrow := runningLine(b.status().running(), 0, 3, 40); text.StringWidth(narrow) >= 40 {
		t.Errorf("%q would wrap at 40 columns", narrow)
	}
}

func TestAMessageOutlivesTheBars(t *testing.T) {
	var out strings.Builder
	log := NewLog(Screen{Writer: &out, Width: 80, Height: 24}, Auto, false)
	log.Event(started(1))
	log.Event(event.Event{Name: event.Notice, Level: event.Warning, Message: "slow today"})
	log.Event(ended)
	if !strings.Contains(out.String(), "warning: slow today\n") {
		t.Errorf("got %q", out.String())
	}
}

func TestAReportIsNotShownAsWaitingBetweenDownloadAndSending(t *testing.T) {
	var b tracker
	b.record(started(1))
	b.record(progressed("workers", event.Downloading, 0))
	b.record(event.Event{Name: event.ExtractionCompleted, Tally: event.Tally{Report: "workers", Status: event.Waiting}})
	same(t, string(b.status().running()[0].Status), "downloading")
}
