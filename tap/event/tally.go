package event

import (
	"slices"
	"time"

	"tap-workday-raas/tap/fault"
)

// Tally is what the report has done so far.
func (m *Meter) Tally() Tally { return m.update(func(*Tally) {}) }

// update changes the tally, brings its times up to date and returns a copy.
func (m *Meter) update(change func(*Tally)) Tally {
	m.mu.Lock()
	defer m.mu.Unlock()
	t := &m.tally
	if !m.since.IsZero() {
		spent := time.Since(m.since)
		m.since = m.since.Add(spent)
		t.Duration += spent
		switch t.Status {
		case Sending:
			t.Sending += spent
		case Downloading:
			t.Downloading += spent
		default:
			t.Waiting += spent
		}
	}
	change(t)
	return *t
}

// During counts one download or send as active until end is called. They may overlap,
// so the tally shows Sending if any is, then Downloading, and otherwise Waiting.
func (m *Meter) During(status Status) (end func()) {
	move := func(by int) {
		m.update(func(t *Tally) {
			m.active[status] += by
			t.Status = Waiting
			for _, s := range []Status{Downloading, Sending} {
				if m.active[s] > 0 {
					t.Status = s
				}
			}
		})
	}
	move(1)
	return func() { move(-1) }
}

// Planned records how the report is about to be read, and forgets what an earlier plan expected.
func (m *Meter) Planned(mode string, from, to time.Time) {
	m.update(func(t *Tally) { t.Sync, t.From, t.To, t.Expected = mode, from, to, nil })
}

// Received counts bytes from the source.
func (m *Meter) Received(bytes int64) { m.update(func(t *Tally) { t.Bytes += bytes }) }

// Sent counts rows that the sink has taken.
func (m *Meter) Sent(rows int64) { m.update(func(t *Tally) { t.Rows += rows }) }

// Expect adds a control report's count to the number of rows expected.
func (m *Meter) Expect(rows int64) {
	m.update(func(t *Tally) {
		if t.Expected != nil {
			rows += *t.Expected
		}
		t.Expected = &rows
	})
}

// Note leaves a remark for the summary.
func (m *Meter) Note(remark string) {
	m.update(func(t *Tally) { t.Notes = with(t.Notes, fault.WithReport(remark, t.Report)) })
}

// Passed records a check, by its name in the audit stream.
func (m *Meter) Passed(check string) {
	m.update(func(t *Tally) { t.Checks = with(t.Checks, check) })
}

// Progress raises the estimate of how much is done, from 0 to 1.
func (m *Meter) Progress(done float64) {
	m.update(func(t *Tally) { t.Done = max(t.Done, done) })
}

func with(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
