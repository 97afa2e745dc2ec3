package main

import (
	"fmt"
	"time"

	"tap-workday-raas/tap/workdaytest"
)

const (
	historyDates = 60
	asOfPrompt   = "Effective_as_of_Date"
)

// historyEnd is the last month's end that the scenario loads.
var historyEnd = time.Date(2025, time.December, 31, 0, 0, 0, 0, time.UTC)

func monthEnds(b *bench) ([]result, error) {
	const wait = 4 * time.Second // for 20,000 rows, as from the tenant of first-load
	rows := b.scaled(20_000)
	s, err := b.serve(workload{shape: workers, rows: rows, keyed: true})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	// Each month has one worker more than the next, or the tap would take the prompt for one that does nothing.
	s.OnRequest(func(r workdaytest.Request) workdaytest.Fault {
		if r.Kind != workdaytest.Data {
			return nil
		}
		date, _ := time.Parse("2006-01-02-07:00", r.Prompts[asOfPrompt])
		monthsBack := 12*(historyEnd.Year()-date.Year()) + int(historyEnd.Month()-date.Month())
		return workdaytest.Serve(s.answer(rows+monthsBack, map[string]time.Duration{"slow": wait}[r.Report]))
	})

	slow := b.singer(s.historyJob("slow", historyDates))
	if err := b.timeAll(once, slow); err != nil {
		return nil, err
	}
	// Memory is highest when the tenant takes no time.
	first, firstFewer := b.singer(s.historyJob("first", historyDates)), b.singer(s.historyJob("first", historyDates/4))
	whole, wholeFewer := resynced(b.singer(s.historyJob("whole", historyDates))), resynced(b.singer(s.historyJob("whole", historyDates/4)))
	if err := b.timeAll(once, first, firstFewer, whole, wholeFewer); err != nil {
		return nil, err
	}

	ideal := (historyDates + defaultConcurrency - 1) / defaultConcurrency * wait
	overIdeal := times(slow.wall.Seconds()/ideal.Seconds(), "the ideal of "+seconds(ideal)).atMost(1.2)
	return []result{
		rowsResult(fmt.Sprintf("%d month-ends that each wait %s", historyDates, seconds(wait)), slow, overIdeal, memory(128*mebibyte, slow)),
		rowsResult("the same with no wait", first, memory(128*mebibyte, first), flatMemory(first, firstFewer)),
		rowsResult("the same as a whole read", whole, memory(128*mebibyte, whole), flatMemory(whole, wholeFewer)),
	}, nil
}

// historyJob adds a report with an as-of prompt, and asks for its last month-ends.
func (s *tenant) historyJob(name string, dates int) job {
	s.Add(workdaytest.Report{Name: name, Columns: s.columns, Prompts: []workdaytest.Prompt{{Name: asOfPrompt, Type: workdaytest.Date}}})
	j := s.jobFor([]string{name}, 0)
	j.rows = dates*s.rows + dates*(dates-1)/2
	j.reports[0]["end_prompt"], j.reports[0]["history"] = asOfPrompt, "month"
	j.settings["start_date"] = historyEnd.AddDate(0, 0, 1).AddDate(0, -dates, 0).Format(time.DateOnly)
	j.settings["end_date"] = historyEnd.Format(time.DateOnly)
	return j
}

// resynced has a program read the report "whole" as one snapshot.
func resynced(c *program) *program {
	prepare := c.prepare
	c.prepare = func() ([]string, error) {
		argv, err := prepare()
		return append(argv, "--resync", "whole"), err
	}
	return c
}

// flatMemory allows for the collector's noise, which is far less than the keys of the further dates would take.
func flatMemory(all, aQuarter *program) measure {
	if all.peak == 0 || aQuarter.peak == 0 {
		return measure{text: "memory not measured"}
	}
	return times(float64(all.peak)/float64(aQuarter.peak), "the memory of a quarter of the dates").atMost(1.15)
}
