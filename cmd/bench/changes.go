package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"tap-workday-raas/tap/workdaytest"
)

// One row in this many changes between two runs.
const changeEvery = 100

// changesIntoPostgres times the run after 1% of the workers have changed. The Python tap can only send them all.
func changesIntoPostgres(b *bench, t target, s *tenant) ([]result, error) {
	python := b.python(s.job())
	if err := b.timeInto(t, once, s, python); err != nil {
		return nil, err
	}

	ours, amount := b.singer(s.changesJob(filepath.Join(b.dir, "store"))), 0
	ours.into = t.argv
	b.keepingState(ours, keepLastLine)
	// Counts the rows that have the amount of this run, and gives the next run another.
	ours.stored = func() (int, error) {
		query := "select count(*) from loaded." + s.names[0]
		if amount != 0 {
			query += fmt.Sprintf(` where "%s" = %d`, s.columns[s.amountColumn()].Name, amount)
		}
		rows, err := t.db.Query(b.ctx, query)
		amount--
		if err := errors.Join(err, s.change(amount)); err != nil {
			return 0, err
		}
		return strconv.Atoi(rows)
	}
	if err := b.timeAll(once, ours); err != nil {
		return nil, err
	}
	ours.want = s.changedRows()
	err := b.timeAll(few, ours)
	return []result{s.readResult("into "+t.name+", after 1% of the rows changed", ours,
		asFastAs(ours, python).atLeast(10), cpuSplit("this tap", ours), cpuSplit("the Python tap", python),
	)}, err
}

// nothingChanged compares a run that finds nothing to send with one that sends every row.
func nothingChanged(b *bench) (results []result, err error) {
	s, err := b.serve(workload{shape: workers, rows: b.scaled(headlineRows), keyed: true})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	for _, p := range b.protocols() {
		all, changes := p.tap(s.job()), p.tap(s.changesJob(filepath.Join(b.dir, p.name)))
		b.keepingState(changes, p.keepState)
		if err := b.timeAll(once, changes); err != nil {
			return nil, err
		}
		changes.want = 0
		if err := b.timeAll(several.warmed(), changes, all); err != nil {
			return nil, err
		}
		results = append(results, s.readResult(p.name+", nothing changed", changes,
			timeOf(changes, all, "the time of `send: all`").atMost(1), times(changes.cpu.Seconds()/all.cpu.Seconds(), "its CPU time"),
		))
	}
	return results, nil
}

// manyKeys measures the memory and the store of a first run, and of the next one.
func manyKeys(b *bench) (results []result, err error) {
	s, err := b.serve(workload{shape: byWorkdayID, rows: b.scaled(manyRows), keyed: true})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	store := filepath.Join(b.dir, "store")
	c := b.singer(s.changesJob(store))
	b.keepingState(c, keepState)
	for _, title := range []string{"a first run, keyed by Workday ID", "the next, after 1% of the rows changed"} {
		if err := b.timeAll(once, c); err != nil {
			return nil, err
		}
		size, err := folderSize(store)
		if err := errors.Join(err, s.change(-1)); err != nil {
			return nil, err
		}
		perKey := newMeasure("%s bytes", float64(size)/float64(s.rows), "a key in the store").atMost(40)
		results = append(results, s.readResult(title, c, memory(400*mebibyte, c), perKey))
		c.want = s.changedRows()
	}
	return results, nil
}

// readResult is the line for a program that read the whole workload, however few rows it sent.
func (s *tenant) readResult(title string, c *program, measures ...measure) result {
	read := *c
	read.want = s.rows
	return rowsResult(title, &read, measures...)
}

func (s *tenant) changesJob(store string) job {
	j := s.job()
	j.settings["change_store"], j.settings["hash_key"] = object{"url": store}, hashKey
	j.reports[0]["send"] = "changes"
	return j
}

// change gives an amount to one row in changeEvery. No row has a small negative one of its own.
func (s *tenant) change(amount int) error {
	columns, at := slices.Clone(s.columns), s.amountColumn()
	columns[at].Cell = func(dst []byte, i int) []byte {
		if i%changeEvery == 0 {
			return strconv.AppendInt(dst, int64(amount), 10)
		}
		return s.columns[at].Cell(dst, i)
	}
	changed, err := render(columns, len(s.block.rows))
	s.answers.Store(s.names[0], http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _ = changed.write(w, s.rows) }))
	return err
}

func (s *tenant) amountColumn() int {
	return slices.IndexFunc(s.columns, func(c column) bool { return c.Type == workdaytest.Decimal })
}

func (s *tenant) changedRows() int { return (s.rows + changeEvery - 1) / changeEvery }

// A stateKeeper makes a counter that also keeps the last state in the output.
type stateKeeper func(state *[]byte) func(io.Reader) (int, error)

type protocol struct {
	name      string
	tap       func(job) *program
	keepState stateKeeper
}

func (b *bench) protocols() []protocol {
	return []protocol{{"Singer", b.singer, keepState}, {"Airbyte", b.airbyte, keepAirbyteState}}
}

// keepingState starts each run of a program from the state that its last run left.
func (b *bench) keepingState(c *program, keep stateKeeper) {
	var state []byte
	file, prepare, count := filepath.Join(b.dir, c.name+".state"), c.prepare, keep(&state)
	c.prepare = func() ([]string, error) {
		argv, err := prepare()
		return append(argv, "--state", file), errors.Join(err, os.WriteFile(file, state, 0o600))
	}
	c.count = func(r io.Reader) (int, error) {
		records, err := count(r)
		return records, errors.Join(err, os.WriteFile(file, state, 0o600))
	}
}

func keepAirbyteState(state *[]byte) func(io.Reader) (int, error) {
	return func(r io.Reader) (int, error) {
		return scanMessages(r, func(line []byte) {
			if gjson.GetBytes(line, "type").Str == "STATE" {
				*state = []byte(gjson.GetBytes(line, "[state]").Raw)
			}
		})
	}
}

// keepLastLine is for a target, which prints only states.
func keepLastLine(state *[]byte) func(io.Reader) (int, error) {
	return func(r io.Reader) (int, error) {
		return scanMessages(r, func(line []byte) { *state = bytes.Clone(line) })
	}
}

func folderSize(dir string) (size int64, err error) {
	err = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return err
	})
	return size, err
}
