package doctor

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"tap-workday-raas/cmd/internal/term"
	"tap-workday-raas/tap/event"
)

var colors = map[Status]text.Color{Pass: text.FgGreen, Warn: text.FgYellow, Fail: text.FgRed, Skip: text.Faint}

// Announce says what is about to be asked of Workday.
func (o Options) Announce(screen term.Screen) {
	if o.Quick {
		screen.Paragraph("No report is read. To prove a password, one is started and dropped within seconds.")
	} else {
		screen.Paragraph("These checks run each report in full, and so take at least as long as a first sync: " +
			strings.Join(reading, ", ") + ". --quick leaves them out.")
	}
}

// Print shows a section, with the checks skipped for one reason on one line.
func (s Section) Print(screen term.Screen) {
	screen.Print("\n")
	screen.Heading(cmp.Or(s.Report, "this machine"))
	var reasons []string
	skipped := map[string][]string{}
	for _, r := range s.Results {
		if r.Status == Skip {
			if skipped[r.Detail] == nil {
				reasons = append(reasons, r.Detail)
			}
			skipped[r.Detail] = append(skipped[r.Detail], r.Check)
			continue
		}
		screen.Labelled(colors[r.Status], label(r.Status, r.Check), r.Detail)
		if r.Fix != "" {
			screen.Labelled(text.Bold, label("", "fix:"), r.Fix)
		}
		if r.Code != "" {
			screen.Labelled(text.Faint, label("", "code:"), r.Code)
		}
	}
	for _, reason := range reasons {
		screen.Labelled(colors[Skip], "  skip ", strings.Join(skipped[reason], ", ")+": "+reason)
	}
}

func label(status Status, check string) string {
	if status == Fail {
		status = "FAIL" // so that it stands out in a ticket, which has no colour
	}
	return fmt.Sprintf("  %-4s  %-10s", status, check)
}

// PrintTotal shows how many checks had each outcome.
func (c Checklist) PrintTotal(screen term.Screen) {
	total := fmt.Sprintf("%d passed, %s, %d failed", len(c.having(Pass)), event.Count(len(c.having(Warn)), "warning"), len(c.having(Fail)))
	if skipped := len(c.having(Skip)); skipped > 0 {
		total += fmt.Sprintf(", %d skipped", skipped)
	}
	screen.Print("\n")
	screen.Heading(total)
}

// WriteJSON writes the checklist as one object on one line.
func (c Checklist) WriteJSON(w io.Writer) error {
	type line struct {
		Report string `json:"report,omitempty"`
		Result
	}
	var lines []line
	for _, section := range c {
		for _, result := range section.Results {
			lines = append(lines, line{section.Report, result})
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		OK     bool   `json:"ok"`
		Checks []line `json:"checks"`
	}{c.Err() == nil, lines})
}
