package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"tap-workday-raas/cmd/internal/testenv"
)

const (
	jsonlTarget    = "target-jsonl==0.1.4"
	postgresTarget = "meltanolabs-target-postgres==0.8.1"

	pipelineReports = 8
)

// A target is a real Singer target, ready to be run.
type target struct {
	name   string
	argv   []string
	stored func(streams []string) (int, error) // counts the rows, and clears them
	stop   func()
	db     *testenv.Postgres // if it loads into one
}

func (b *bench) targetCommand(requirement, executable string, settings object) ([]string, error) {
	venv, err := testenv.Install(b.ctx, requirement)
	if err != nil {
		return nil, err
	}
	config, err := b.saveJSON("target.json", settings)
	return []string{venv.Program(executable), "--config", config}, err
}

func targetJSONL(b *bench) (target, error) {
	dir := filepath.Join(b.dir, "loaded")
	argv, err := b.targetCommand(jsonlTarget, "target-jsonl", object{"destination_path": dir})
	return target{name: "target-jsonl", argv: argv, stop: func() { os.RemoveAll(dir) }, stored: func([]string) (int, error) {
		return takeFiles(dir, countText("\n"))
	}}, err
}

func targetPostgres(b *bench) (target, error) {
	db, err := testenv.StartPostgres(b.ctx)
	if err != nil {
		return target{}, err
	}
	argv, err := b.targetCommand(postgresTarget, "target-postgres", object{
		"host": testenv.Host, "port": db.Port, "user": db.User, "password": db.Password, "database": db.Database,
		"default_target_schema": "loaded",
	})
	if err != nil {
		db.Stop()
		return target{}, err
	}
	return target{name: "target-postgres", argv: argv, stop: db.Stop, db: db, stored: func(streams []string) (int, error) {
		const count = "(select count(*) from loaded."
		total, err := db.Query(b.ctx, "select "+count+strings.Join(streams, ") + "+count)+"); drop schema loaded cascade")
		if err != nil {
			return 0, err
		}
		return strconv.Atoi(total)
	}}, nil
}

// pipelines times both taps into a target, from a quick tenant and a slow one.
func pipelines(open func(*bench) (target, error)) func(*bench) ([]result, error) {
	return func(b *bench) ([]result, error) {
		t, err := open(b)
		if err != nil {
			return nil, err
		}
		defer t.stop()
		quick, err := b.pipeline(few, t, 0)
		if err != nil {
			return nil, err
		}
		slow, err := b.pipeline(once, t, 2*time.Second)
		return []result{quick, slow}, err
	}
}

func (b *bench) pipeline(runs repeats, t target, wait time.Duration) (result, error) {
	s, err := b.serve(workload{shape: workers, rows: b.scaled(2000), reports: pipelineReports, keyed: true, wait: wait})
	if err != nil {
		return result{}, err
	}
	defer s.Close()
	ours, python := b.singer(s.job()), b.python(s.job())
	err = b.timeInto(t, runs, s, ours, python)
	title := fmt.Sprintf("into %s, %d reports that answer at once", t.name, pipelineReports)
	if wait > 0 {
		title = fmt.Sprintf("into %s, %d reports that each wait %s", t.name, pipelineReports, seconds(wait))
	}
	return rowsResult(title, ours, asFastAs(ours, python), cpuSplit("this tap", ours), cpuSplit("the Python tap", python)), err
}

// withLargeReport gives a scenario target-postgres, and a tenant with one large report.
func withLargeReport(run func(*bench, target, *tenant) ([]result, error)) func(*bench) ([]result, error) {
	return func(b *bench) ([]result, error) {
		t, err := targetPostgres(b)
		if err != nil {
			return nil, err
		}
		defer t.stop()
		s, err := b.serve(workload{shape: workers, rows: b.scaled(100_000), keyed: true})
		if err != nil {
			return nil, err
		}
		defer s.Close()
		return run(b, t, s)
	}
}

// firstLoadInBatches loads one large report into PostgreSQL: through batch files, as records, and with the Python tap.
func firstLoadInBatches(b *bench, t target, s *tenant) ([]result, error) {
	inFiles := s.job()
	inFiles.settings["batch_config"] = object{"storage": object{"root": filepath.Join(b.dir, "batches")}}
	batches, records, python := b.singer(inFiles), b.singer(s.job()), b.python(s.job())
	err := b.timeInto(t, once, s, batches, records, python)
	return []result{rowsResult("a first load into "+t.name+", with BATCH", batches,
		asFastAs(batches, python).atLeast(2.5),
		timeOf(records, batches, fmt.Sprintf("as fast as with RECORD (%s)", seconds(records.wall))),
		cpuSplit("this tap", batches), cpuSplit("the Python tap", python),
	)}, err
}

// timeInto pipes each tap into the target, and counts the rows that were stored.
func (b *bench) timeInto(t target, runs repeats, s *tenant, taps ...*program) error {
	for _, c := range taps {
		c.into, c.count = t.argv, countBytes
		c.stored = func() (int, error) { return t.stored(s.names) }
	}
	return b.timeAll(runs, taps...)
}

func cpuSplit(name string, c *program) measure {
	return measure{text: fmt.Sprintf("CPU: %s %s, its target %s", name, seconds(c.cpu), seconds(c.targetCPU))}
}
