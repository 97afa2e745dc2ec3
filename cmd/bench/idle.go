package main

import (
	"fmt"
	"io"
	"slices"
	"time"

	"tap-workday-raas/tap/workdaytest"
)

// idleRun measures what the state costs: many wide incremental reports, in which nothing has changed.
func idleRun(b *bench) ([]result, error) {
	const rows = 20
	lastChange := lastDay.Format(time.RFC3339)
	columns := wide(b.Seed)
	for i := 1; i < len(columns); i++ {
		columns[i].Name = "Worker_Compensation_" + columns[i].Name // as long as real names are
	}
	columns[1] = column{Name: "Updated", Type: workdaytest.DateTime, Cell: func(dst []byte, _ int) []byte { return append(dst, lastChange...) }}
	reports := make([]workdaytest.Report, b.scaled(100))
	for i := range reports {
		reports[i] = workdaytest.Report{
			Name: fmt.Sprint("report_", i), Columns: columns, Generated: rows,
			Prompts: workdaytest.Range("From", "To", workdaytest.DateTime, "Updated"),
		}
	}
	tenant, err := workdaytest.Start(reports...)
	if err != nil {
		return nil, err
	}
	defer tenant.Close()
	j := job{settings: login(), rows: len(reports) * rows}
	for _, report := range reports {
		j.reports = append(j.reports, object{
			"report_url": tenant.ReportURL(report.Name), "key_properties": []string{"ID"}, "start_prompt": "From", "end_prompt": "To",
		})
	}

	var state []byte
	first := b.singer(j)
	first.count = keepState(&state)
	firstOutput := megabytes(first)
	if err := b.timeAll(once, first); err != nil {
		return nil, err
	}
	stateFile, err := b.save("state.json", state)
	if err != nil {
		return nil, err
	}
	idle := command("idle run", countRecords, 0, slices.Concat(first.argv, []string{"--state", stateFile})...)
	idleOutput := megabytes(idle)
	if err := b.timeAll(few, idle); err != nil {
		return nil, err
	}
	return []result{
		rowsResult(fmt.Sprintf("first load of %d incremental reports of 500 columns", len(reports)), first, firstOutput()),
		{title: "the next run, with no change", ours: idle.sample, measures: []measure{idleOutput().atMost(10), memory(128*mebibyte, idle)}},
	}, nil
}

// megabytes returns the way to learn how much the program wrote in its last run.
func megabytes(c *program) func() measure {
	var written byteCount
	count := c.count
	c.count = func(r io.Reader) (int, error) {
		written = 0
		return count(io.TeeReader(r, &written))
	}
	return func() measure { return newMeasure("%s MB", float64(written)/1e6, "written") }
}

type byteCount int

func (n *byteCount) Write(text []byte) (int, error) {
	*n += byteCount(len(text))
	return len(text), nil
}
