package term

import (
	"fmt"
	"io"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"tap-workday-raas/tap/event"
)

const (
	barWidth   = 32
	maxRunning = 16 // lines under the bar
	nameWidth  = 28
)

// startProgress draws a bar for the run, over a line for each running report. It
// polls the tracker, so many events cost no more drawing than few. What is
// written to above appears over the bar, and stop erases the bar.
func startProgress(screen Screen, tracker *tracker) (above io.Writer, stop func()) {
	var now runStatus // taken once a frame, by the first thing drawn
	percent := decor.Any(func(decor.Statistics) string {
		now = tracker.status()
		return fmt.Sprintf("%3d%%", now.percent())
	})
	done := decor.Any(func(decor.Statistics) string { return now.reportsDone() + "  " + now.elapsed() })
	style := mpb.BarStyle().Build()
	fill := mpb.BarFillerFunc(func(w io.Writer, stat decor.Statistics) error {
		stat.Current, stat.Total = int64(now.percent()), 100
		return style.Fill(w, stat)
	})

	// Lines that have scrolled off the screen could not be drawn over.
	below := make([]mpb.BarFiller, max(min(maxRunning, screen.Height-3), 0))
	for i := range below {
		below[i] = mpb.BarFillerFunc(func(w io.Writer, stat decor.Statistics) error {
			_, err := io.WriteString(w, runningLine(now.running(), i, len(below), stat.AvailableWidth))
			return err
		})
	}

	bars := mpb.New(mpb.WithOutput(screen.Writer), mpb.WithAutoRefresh())
	bar, _ := bars.Add(0, fill, // fails only after Wait
		mpb.BarWidth(barWidth), mpb.PrependDecorators(percent), mpb.AppendDecorators(done), mpb.BarBtmExtender(below...))
	return bars, func() {
		screen.printf("\r") // the terminal's echo of ^C has moved the cursor
		bar.Abort(true)
		bars.Wait()
	}
}

// runningLine is line i of the few that there is room for. An empty one takes no room.
func runningLine(running []event.Tally, i, room, width int) string {
	var line string
	switch {
	case i >= len(running):
		return ""
	case i == room-1 && len(running) > room:
		line = fmt.Sprintf("and %d more", len(running)-i)
	default:
		t := running[i]
		line = fmt.Sprintf("%s  %-19s", text.Pad(truncate(event.Printable(t.Report), nameWidth), nameWidth, ' '), activities[t.Status])
		if t.Bytes > 0 {
			line += fmt.Sprintf("  %6s", size(t.Bytes))
		}
		if t.Rows > 0 {
			line += "  " + event.Count(t.Rows, "row")
		}
	}
	return truncate("  "+line, width-1) + "\n"
}
