package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	mebibyte       = 1 << 20
	throughAirbyte = "Singer's time through Airbyte"
)

// A result is one line of the table.
type result struct {
	scenario, title string
	absent          string // why there is no figure

	ours     sample
	figure   string
	measures []measure
	rates    map[string]float64 // rows a second by program, for the chart
}

// A measure is a ratio or a count, with its goal if it has one.
type measure struct {
	text   string
	value  float64
	format string // of the value and of the goal's bound
	goal   string
	met    bool
}

func newMeasure(format string, value float64, what string) measure {
	return measure{text: fmt.Sprintf(format, short(value)) + " " + what, value: value, format: format}
}

func times(value float64, what string) measure { return newMeasure("%s×", value, what) }

func (m measure) atLeast(bound float64) measure { return m.against("≥ ", bound, m.value >= bound) }
func (m measure) atMost(bound float64) measure  { return m.against("≤ ", bound, m.value <= bound) }

func (m measure) against(sign string, bound float64, met bool) measure {
	m.goal, m.met = sign+fmt.Sprintf(m.format, short(bound)), met
	return m
}

// timeOf compares the wall time of two programs.
func timeOf(a, b *program, what string) measure {
	return times(a.wall.Seconds()/b.wall.Seconds(), what)
}

// airbyteGap holds the two protocols to within a tenth of each other.
func airbyteGap(singer, airbyte *program) measure {
	return timeOf(airbyte, singer, throughAirbyte).atMost(1.1)
}

func versusCurl(ours, curl *program) measure { return timeOf(ours, curl, "the time of curl") }

// asFastAs compares whole processes that did the same work.
func asFastAs(ours, python *program) measure {
	return timeOf(python, ours, fmt.Sprintf("as fast as the Python tap (%s)", seconds(python.wall)))
}

// memory holds the programs' highest peak to a number of bytes.
func memory(limit int, programs ...*program) measure {
	highest := slices.MaxFunc(programs, func(a, b *program) int { return a.peak - b.peak }).peak
	if highest == 0 {
		return measure{text: "memory not measured"}
	}
	return newMeasure("%s MiB", float64(highest)/mebibyte, "at the peak").atMost(float64(limit) / mebibyte)
}

// keyedLimit is the memory allowed for a report whose keys are checked.
func keyedLimit(rows int) int { return 64*mebibyte + 64*rows }

// rowsResult is the line for a program that sent rows.
func rowsResult(title string, c *program, measures ...measure) result {
	return result{
		title:    fmt.Sprintf("%s; %s rows", title, humanize.Comma(int64(c.want))),
		ours:     c.sample,
		figure:   short(c.rate()) + " rows/s",
		measures: measures,
	}
}

// short keeps three significant digits.
func short(value float64) string {
	_, _ = fmt.Sscan(fmt.Sprintf("%.3g", value), &value)
	return humanize.Commaf(value)
}

func seconds(d time.Duration) string {
	if d < time.Second {
		return short(d.Seconds()*1000) + " ms"
	}
	return short(d.Seconds()) + " s"
}
