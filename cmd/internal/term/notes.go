package term

import (
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
)

const resyncAny = "--resync NAME"

// Notes gathers remarks on reports until the end of a sync, so that one that many
// reports share takes one line. The zero value is ready for use.
type Notes struct{ remarks byReport[string] }

// Add takes the remarks on one report.
func (n *Notes) Add(report string, remarks ...string) {
	for _, remark := range remarks {
		// Advice to resync names its own report, and is otherwise the same for all.
		n.remarks.add(strings.ReplaceAll(remark, fault.WithReport(resyncAny, report), resyncAny), report)
	}
}

// Take returns a line for each remark, and forgets them. Only Verbose names every report.
func (n *Notes) Take(verbosity event.Verbosity) (lines []string) {
	remarks := n.remarks
	if n.remarks = nil; verbosity == event.Quiet {
		return nil
	}
	for _, remark := range remarks {
		slices.Sort(remark.reports)
		named := maxNamed
		if verbosity == event.Verbose {
			named = len(remark.reports)
		}
		if len(remark.reports) == 1 {
			remark.message = fault.WithReport(remark.message, remark.reports[0])
		}
		lines = append(lines, remark.prefix(named)+remark.message)
	}
	return lines
}

func (s Screen) notes(notes *Notes, verbosity event.Verbosity) {
	for _, line := range notes.Take(verbosity) {
		s.Labelled(text.FgCyan, "note:", line)
	}
}
