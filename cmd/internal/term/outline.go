package term

import (
	"time"

	"tap-workday-raas/tap"
	"tap-workday-raas/tap/event"
)

// Outlines prints what a sync would ask for. Each request has a line to itself,
// so that it can be copied.
func (s Screen) Outlines(outlines []tap.Outline) {
	for _, o := range outlines {
		s.Heading(o.Report + ": " + o.Sync + ", " + event.Count(len(o.Requests), "request"))
		if o.Reason != "" {
			s.printf("  why:  %s\n", s.wrap(8, o.Reason))
		}
		if !o.From.IsZero() || !o.To.IsZero() {
			s.printf("  from: %s\n  to:   %s\n", bound(o.From), bound(o.To))
		}
		for _, request := range o.Requests {
			s.printf("  %s\n", event.Printable(request))
		}
	}
}

func bound(t time.Time) string {
	if t.IsZero() {
		return "no limit"
	}
	return t.Format(time.RFC3339)
}
