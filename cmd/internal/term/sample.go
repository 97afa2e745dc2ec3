package term

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/tidwall/gjson"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/state"
)

const (
	maxCellWidth = 26 // on a terminal; an instant with milliseconds fits
	maxHashWidth = 10 // enough to tell two apart
	maxHidden    = 12 // columns that did not fit are named up to this many
)

// Sample is a sink that keeps each stream's first rows, to print as a table.
type Sample struct {
	limit   int
	mu      sync.Mutex
	streams map[string]*streamSample
}

type streamSample struct {
	catalog.Stream
	rows   []map[string]gjson.Result
	failed bool
}

// NewSample makes a sink that keeps at most limit rows of a stream.
func NewSample(limit int) *Sample {
	return &Sample{limit: limit, streams: map[string]*streamSample{}}
}

func (s *Sample) change(stream string, change func(*streamSample)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.streams[stream] == nil {
		s.streams[stream] = &streamSample{}
	}
	change(s.streams[stream])
	return nil
}

// Begin does nothing.
func (s *Sample) Begin(string) error { return nil }

// Schema gives a table its columns.
func (s *Sample) Schema(stream catalog.Stream) error {
	return s.change(stream.Name, func(kept *streamSample) { kept.Stream = stream })
}

// Rows keeps rows until it has enough.
func (s *Sample) Rows(stream string, _ int64, rows []byte) error {
	return s.change(stream, func(kept *streamSample) {
		for row := range bytes.Lines(rows) {
			if len(kept.rows) >= s.limit {
				return
			}
			kept.rows = append(kept.rows, gjson.ParseBytes(row).Map())
		}
	})
}

// Activate does nothing.
func (s *Sample) Activate(string, int64) error { return nil }

// Checkpoint does nothing.
func (s *Sample) Checkpoint(string, state.Stream, bool) error { return nil }

// End notes a failure, so that a failed stream is not shown as an empty one.
func (s *Sample) End(stream string, failure error) error {
	return s.change(stream, func(kept *streamSample) { kept.failed = failure != nil })
}

// Print shows a table for each stream that did not fail. On a terminal it has
// the columns that fit; elsewhere it has them all, with every cell whole.
func (s *Sample) Print(screen Screen) {
	for _, name := range slices.Sorted(maps.Keys(s.streams)) {
		if kept := s.streams[name]; !kept.failed {
			kept.print(screen, name)
		}
	}
}

func (k *streamSample) print(screen Screen, name string) {
	var columns []column
	var names []string
	for _, c := range k.Columns {
		if c.Use == catalog.Sent {
			columns, names = append(columns, k.column(c, screen.IsTerminal())), append(names, c.As)
		}
	}
	if len(k.rows) == 0 || len(columns) == 0 {
		screen.Heading(name + ": no rows")
		screen.printf("\n")
		return
	}
	screen.Heading(name + ": first " + event.Count(len(k.rows), "row"))
	shown := screen.fit(columns)
	screen.table(columns[:shown])
	if hidden := names[shown:]; len(hidden) > 0 {
		screen.Labelled(text.Faint, "no room for", Some(hidden, maxHidden))
	}
	screen.printf("\n")
}

func (k *streamSample) column(c catalog.Column, short bool) column {
	name, kind := event.Printable(c.As), string(c.Type)
	made, widest := column{align: text.AlignLeft}, maxCellWidth
	switch {
	case c.Form == catalog.Hashed:
		kind, widest = "hashed", maxHashWidth
	case c.Type == catalog.Decimal:
		made.align = text.AlignRight
	}
	if slices.Contains(k.Key, c.As) {
		kind += ", key"
	}
	for _, row := range k.rows {
		made.cells = append(made.cells, cell(row[c.As], short))
	}
	if short {
		name = truncate(name, maxCellWidth)
		made.narrow(widest)
	}
	made.heading = name + "\n" + kind
	return made
}

// cell shows a number by its own digits, and a short group by its size.
func cell(value gjson.Result, short bool) string {
	switch {
	case value.Type == gjson.String:
		return event.Printable(value.Str)
	case value.Type == gjson.Null:
		return "null"
	case short && value.IsArray():
		return fmt.Sprintf("[%s]", event.Count(len(value.Array()), "row"))
	default:
		return event.Printable(value.Raw)
	}
}

// fit says how many of the first columns there is room for, and at least one.
func (s Screen) fit(columns []column) int {
	used := -gap
	for i, c := range columns {
		if used += gap + c.width(); s.IsTerminal() && used > s.Width {
			return max(i, 1)
		}
	}
	return len(columns)
}
