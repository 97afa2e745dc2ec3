package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
)

const (
	headlineRows = 250_000
	manyRows     = 5_000_000

	// The Python tap gets this many bytes of a report, which take it a few seconds.
	pythonBytes = 5_000_000
)

// A comparison is one workload, read by everything that can read it.
type comparison struct {
	singer, airbyte, curl *program
	pythonRate            float64
	bytes                 int
}

func (b *bench) compare(runs repeats, s *tenant) (comparison, error) {
	c := comparison{singer: b.singer(s.job()), airbyte: b.airbyte(s.job()), curl: s.curl("format=json")}
	c.bytes = c.curl.want
	if s.wait == 0 {
		runs = runs.warmed()
	}
	share := cmp.Or(s.pythonBytes, pythonBytes)
	share = max(b.scaled(share), share/5) // any less is lost in the noise of its start-up
	rows := min(s.rows, share*s.rows/s.block.size(s.rows))
	python := b.python(s.jobFor(s.addReports("sample", 1, rows, s.wait), rows))
	idle := b.python(s.jobFor(s.addReports("single", 1, 1, 0), 1))
	if err := b.timeAll(runs, c.singer, c.airbyte, c.curl, python, idle); err != nil {
		return c, err
	}
	// On so few rows, its start-up would count for far more than on the whole workload.
	working := python.wall - idle.wall
	if working <= 0 {
		return c, errors.New("the Python tap's rows took less than its start-up: raise --scale")
	}
	c.pythonRate = float64(rows) / working.Seconds()
	return c, nil
}

func (b *bench) compareLoad(runs repeats, l workload) (comparison, error) {
	s, err := b.serve(l)
	if err != nil {
		return comparison{}, err
	}
	defer s.Close()
	return b.compare(runs, s)
}

func (c comparison) versusPython() measure {
	return times(c.singer.rate()/c.pythonRate, fmt.Sprintf("the Python tap's %s rows/s", short(c.pythonRate)))
}

func (c comparison) versusCurl() measure { return versusCurl(c.singer, c.curl) }
func (c comparison) airbyteGap() measure { return airbyteGap(c.singer, c.airbyte) }

// large returns the measures that every large shape is held to, after any others.
func (c comparison) large(others ...measure) []measure {
	return append(others, c.versusPython().atLeast(40), c.versusCurl(), c.airbyteGap())
}

func (c comparison) line(title string, measures ...measure) []result {
	r := rowsResult(title, c.singer, measures...)
	r.title += ", " + humanize.Bytes(uint64(c.bytes))
	r.rates = map[string]float64{
		"singer": c.singer.rate(), "airbyte": c.airbyte.rate(), "python": c.pythonRate,
		"curl": float64(c.singer.want) / c.curl.wall.Seconds(),
	}
	return []result{r}
}

func headline(b *bench) ([]result, error) {
	c, err := b.compareLoad(several, workload{shape: workers, rows: b.scaled(headlineRows)})
	if err != nil {
		return nil, err
	}
	return c.line("40 columns", c.versusPython().atLeast(120), c.versusCurl().atMost(2), c.airbyteGap()), nil
}

func throughput(title string, l workload) func(*bench) ([]result, error) {
	return func(b *bench) ([]result, error) {
		l.rows = b.scaled(l.rows)
		c, err := b.compareLoad(few, l)
		if err != nil {
			return nil, err
		}
		return c.line(title, c.large()...), nil
	}
}

func twoGigabytes(b *bench) ([]result, error) {
	rows, err := b.workersIn(2e9)
	if err != nil {
		return nil, err
	}
	c, err := b.compareLoad(once, workload{shape: workers, rows: b.scaled(rows)})
	if err != nil {
		return nil, err
	}
	return c.line("one large report", c.large(memory(64*mebibyte, c.singer, c.airbyte))...), nil
}

// workersIn returns how many workers make a report of at least some bytes.
func (b *bench) workersIn(size int) (int, error) {
	block, err := newBlock(workers(b.Seed), blockRows)
	if err != nil {
		return 0, err
	}
	return (size/len(block.text) + 1) * len(block.rows), nil
}

func tenTimesTheRows(b *bench) ([]result, error) {
	rows := b.scaled(manyRows / 10)
	s, err := b.serve(workload{shape: workers, rows: 10 * rows, keyed: true})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	tenth := b.singer(s.jobFor(s.addReports("tenth", 1, rows, 0), rows))
	if err := b.timeAll(few.warmed(), tenth); err != nil {
		return nil, err
	}
	c, err := b.compare(once, s)
	if err != nil {
		return nil, err
	}
	return c.line("keyed", c.large(
		timeOf(c.singer, tenth, "the time of a tenth of the rows").atMost(11),
		memory(tenth.peak+64*9*rows, c.singer, c.airbyte),
	)...), nil
}
