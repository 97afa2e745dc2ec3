package acceptance

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	sim "tap-workday-raas/tap/workdaytest"
)

var faultRuns = flag.Int("fault-runs", 32, "how many runs the seeded fault test spoils")

const (
	badDaysInARow = 4
	secretCell    = "MARKER"
)

var badWeekStreams = []string{"keyed", "keyless", "changes"}

// Each seed is a few runs spoilt by faults and kills, and then a clean one.
func TestFaultsAndKillsLoseNothing(t *testing.T) {
	t.Parallel()
	var weeks errgroup.Group
	weeks.SetLimit(8) // most of a run is spent waiting
	for seed := range uint64(*faultRuns / badDaysInARow) {
		weeks.Go(func() error {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
				w := newBadWeek(t, seed)
				w.goodDay()
				for range badDaysInARow {
					w.badDay()
				}
				w.goodDay()
			})
			return nil
		})
	}
	_ = weeks.Wait() // failures go to t
}

// badWeek is a pipeline, and the rows that its warehouse should come to hold.
type badWeek struct {
	*pipeline
	tenant *sim.Tenant
	dice   *rand.Rand
	rows   map[string]sim.Row // by ID; every report has them all
}

func newBadWeek(t *testing.T, seed uint64) *badWeek {
	w := &badWeek{pipeline: newPipeline(t, seed%2 == 1), dice: rand.New(rand.NewPCG(seed, 0)), rows: map[string]sim.Row{}}
	w.tenant = w.serve()
	w.tenant.SetClock(quietTuesday)
	w.tenant.Set(func(s *sim.Settings) {
		s.Gzip, s.ContentLength, s.TrueStatus, s.Refresh = w.dice.IntN(2) == 0, w.dice.IntN(2) == 0, w.dice.IntN(2) == 0, sim.RefreshRotated
	})
	if seed%4 > 1 {
		w.signInWithToken()
	}
	if seed%8 > 3 { // which has no meaning in Airbyte
		w.useBatches()
	}
	w.config["concurrency"], w.config["start_date"] = 1+w.dice.IntN(6), "2026-03-01"
	w.config["retry_for"], w.config["maintenance_wait"] = "5s", "5s"
	w.reads(
		object{"report_url": w.tenant.ReportURL("keyed"), "key_properties": []string{"ID"}},
		object{"report_url": w.tenant.ReportURL("keyless")},
		object{
			"report_url": w.tenant.ReportURL("changes"), "key_properties": []string{"ID"},
			"start_prompt": "From", "end_prompt": "To", "window": "1d",
		},
	)
	return w
}

// pass moves the clock on by two days, in which rows are added and changed.
func (w *badWeek) pass() {
	then := w.tenant.Now()
	w.tenant.SetClock(then.Add(48 * time.Hour))
	for range 12 {
		id := fmt.Sprint("E", w.dice.IntN(40))
		w.rows[id] = sim.Row{
			"ID": id, "Pay": fmt.Sprint(secretCell, w.dice.Int()),
			"Updated": then.Add(time.Duration(1+w.dice.IntN(47)) * time.Hour), // some lie on a window's edge
		}
	}
	for _, name := range badWeekStreams {
		report := sim.Report{Name: name, Columns: []sim.Column{{Name: "ID"}, {Name: "Pay"}, {Name: "Updated", Type: sim.DateTime}}}
		for _, id := range slices.Sorted(maps.Keys(w.rows)) {
			report.Rows = append(report.Rows, w.rows[id])
		}
		if name == "changes" {
			report.Prompts = sim.Range("From", "To", sim.DateTime, "Updated")
		}
		w.tenant.Add(report)
	}
}

func (w *badWeek) goodDay() {
	w.pass()
	w.tenant.OnRequest(nil)
	w.config["request_timeout"], w.config["idle_timeout"] = "1m", "1m"
	w.sync().succeeds().keepsSecrets(secretCell)
	w.isComplete()
}

func (w *badWeek) badDay() {
	w.pass()
	w.config["request_timeout"], w.config["idle_timeout"] = "250ms", "250ms"
	lasting := w.spoilRequests()
	held := map[string][]string{}
	for _, stream := range badWeekStreams {
		held[stream] = w.table(stream, "ID")
	}

	r, killed := w.runAndMaybeKill()
	w.load(r.messages, r.err == nil && !killed)

	r.keepsSecrets(secretCell)
	for _, e := range fault.All(r.err) {
		stopped := killed && (e.Code == fault.Cancelled || e.Code == fault.Output)
		if e.Code == fault.Internal || e.Code.Kind != fault.Unavailable && !stopped && !lasting.Load() {
			w.t.Errorf("no fault explains %v (%s)\n%s", e, e.Code, r.log())
		}
	}
	for _, stream := range badWeekStreams {
		w.repeatsNoRow(r, stream)
		now := w.table(stream, "ID")
		if slices.ContainsFunc(held[stream], func(id string) bool { return !slices.Contains(now, id) }) {
			w.t.Errorf("%s held %q, and now only %q", stream, held[stream], now)
		}
	}
	w.bookmarkPassesNoRow()
	if r.err == nil && !killed {
		w.isComplete()
	}
}

// runAndMaybeKill ends about half the runs with a signal, a closed output or a kill at any line.
func (w *badWeek) runAndMaybeKill() (r *result, killed bool) {
	ctx, stop := stoppable(w.t)
	defer stop()
	how, events, writes := w.dice.IntN(6), w.dice.IntN(16), w.dice.IntN(16)
	r = w.watch(ctx, targetFunc(func([]byte) error {
		if writes--; how == 0 && writes < 0 {
			return io.ErrClosedPipe
		}
		return nil
	}), func(e event.Event) {
		if e.Name == event.Progress {
			return
		}
		if events--; how == 1 && events < 0 {
			stop()
		}
	})
	if share := w.dice.Float64(); how == 2 {
		r.messages = r.messages[:int(share*float64(len(r.messages)))]
	}
	if ctx.Err() == nil && errors.Is(r.err, fault.Cancelled) {
		w.t.Errorf("nothing stopped the run, yet %v", r.err)
	}
	return r, how <= 2
}

// spoilRequests fails about a request in four. Each draw follows from the seed
// and the request, not from the order of arrival. The result tells whether
// any fault was one that no retry heals.
func (w *badWeek) spoilRequests() (lasting *atomic.Bool) {
	lasting = new(atomic.Bool)
	day := w.dice.Uint64()
	var mu sync.Mutex
	attempts := map[string]uint64{}
	w.tenant.OnRequest(func(r sim.Request) sim.Fault {
		mu.Lock()
		defer mu.Unlock()
		attempts[r.URL]++
		dice := rand.New(rand.NewPCG(day^xxh3.HashString(r.URL), attempts[r.URL]))
		switch roll := dice.IntN(100); {
		case roll < 3:
			lasting.Store(true)
			return anyOf(dice, sim.Permanent500(), sim.NotAuthorized(), sim.ErrorAsData(), sim.Status(406), sim.Status(401),
				sim.EchoAuthorization(400), sim.Reply(200, "text/html", "<html>"+secretCell),
				sim.Reply(200, "application/json", `{"Report_Entry":[{"ID":"E1","Updated":"`+secretCell+`"}]}`))
		case roll < 4:
			return sim.Throttle(0)
		case roll < 15:
			return anyOf(dice, sim.Passing500(), sim.Status(502), sim.Status(504), sim.Disconnect(), sim.EchoAuthorization(500),
				sim.Maintenance(sim.Outage(1+dice.IntN(5))))
		case r.Kind == sim.Token: // a rotated token whose answer is cut is lost for good
		case roll < 25:
			return sim.Cut(1+dice.IntN(1+dice.IntN(2500)), anyOf(dice, sim.CleanClose, sim.Drop, sim.Reset, sim.ShortGzip))
		case roll < 28:
			return anyOf(dice, sim.Status(503), sim.Hang(), sim.Cut(1+dice.IntN(200), sim.Stall))
		case roll < 30 && attempts[""] == 0:
			attempts[""]++ // two expiries in one request mean a token that never works
			w.tenant.ExpireTokens()
		}
		return nil
	})
	return lasting
}

func anyOf[T any](dice *rand.Rand, choices ...T) T { return choices[dice.IntN(len(choices))] }

func (w *badWeek) repeatsNoRow(r *result, stream string) {
	sent := map[string]bool{}
	for _, m := range r.of("RECORD", stream) {
		id := m.record.Get("ID").Str
		if sent[id] || m.record.Get("Pay").Str != w.rows[id]["Pay"] {
			w.t.Errorf("%s sent %s twice, or wrongly\n%s", stream, id, r.log())
		}
		sent[id] = true
	}
}

func (w *badWeek) bookmarkPassesNoRow() {
	if w.bookmark("changes") == "" { // a spoilt probe made the report look unfiltered
		return
	}
	bookmark, err := time.Parse(time.RFC3339, w.bookmark("changes"))
	w.must(err)
	held := w.table("changes", "ID", "Pay")
	for id, row := range w.rows {
		if row["Updated"].(time.Time).Before(bookmark) && !slices.Contains(held, fmt.Sprint(id, "|", row["Pay"])) {
			w.t.Errorf("the bookmark %v has passed %v", bookmark, row)
		}
	}
}

func (w *badWeek) isComplete() {
	var want []string
	for id, row := range w.rows {
		want = append(want, fmt.Sprint(id, "|", row["Pay"]))
	}
	slices.Sort(want)
	for _, stream := range badWeekStreams {
		if got := w.table(stream, "ID", "Pay"); !slices.Equal(got, want) {
			w.t.Fatalf("%s holds\n%q, want\n%q", stream, got, want)
		}
	}
}
