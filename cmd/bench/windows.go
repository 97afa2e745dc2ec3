package main

import (
	"fmt"
	"io"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/tidwall/gjson"

	"tap-workday-raas/tap/workdaytest"
)

// datedWorkers is five years of workers behind date prompts. Its answers depend on
// the prompts, so the simulator renders each one as it is asked for.
type datedWorkers struct {
	*workdaytest.Tenant
	company workdaytest.Company
}

func (b *bench) serveDatedWorkers(rows int, recent float64, set func(*workdaytest.Settings)) (datedWorkers, error) {
	yesterday := time.Now().AddDate(0, 0, -1)
	company := workdaytest.Company{Seed: b.Seed, Workers: rows, Recent: recent, From: yesterday.AddDate(-5, 0, 0), To: yesterday}
	tenant, err := workdaytest.Start(company.Reports()...)
	if err == nil {
		tenant.Set(set)
	}
	return datedWorkers{tenant, company}, err
}

func (h datedWorkers) job() job {
	j := job{settings: login(), rows: h.company.Workers, reports: []object{{
		"report_url": h.ReportURL(workdaytest.Workers), "key_properties": []string{"Employee_ID"},
		"start_prompt": "Updated_From", "end_prompt": "Updated_To",
	}}}
	j.settings["start_date"] = h.company.From.In(workdaytest.Pacific()).Format(time.DateOnly)
	return j
}

// windowed asks for windows from the first moment. By default they start only after two minutes with no answer.
func (h datedWorkers) windowed() job {
	j := h.job()
	j.reports[0]["window"] = "auto"
	return j
}

// inOneRequest names no date prompt, so the tap has nothing to test and makes no other request.
func (h datedWorkers) inOneRequest() job {
	j := h.job()
	delete(j.reports[0], "start_prompt")
	delete(j.reports[0], "end_prompt")
	return j
}

// requests counts the data requests since it was last called.
func (h datedWorkers) requests() measure {
	defer h.ResetLog()
	n := len(h.Requests(workdaytest.Data, ""))
	return newMeasure("%s", float64(n), english.PluralWord(n, "data request", ""))
}

func behindSizeLimit(b *bench) ([]result, error) {
	rows, err := b.workersIn(5e9)
	if err != nil {
		return nil, err
	}
	limit := b.scaled(2e9)
	h, err := b.serveDatedWorkers(b.scaled(rows), 0, func(s *workdaytest.Settings) { s.MaxBytes = int64(limit) })
	if err != nil {
		return nil, err
	}
	defer h.Close()
	singer := b.singer(h.job())
	if err := b.timeAll(once, singer); err != nil {
		return nil, err
	}
	title := fmt.Sprintf("%s behind a limit of %s", humanize.Bytes(uint64(b.scaled(5e9))), humanize.Bytes(uint64(limit)))
	return []result{rowsResult(title, singer, memory(keyedLimit(singer.want), singer), h.requests())}, nil
}

func firstLoad(b *bench) ([]result, error) {
	rows := b.scaled(300_000)
	slow := func(s *workdaytest.Settings) {
		s.RowsPerSecond = 5000
		// The tap goes by a tenant's clock when it is behind, so this load is an hour ago.
		s.Now = func() time.Time { return time.Now().Add(-time.Hour) }
	}
	even, err := b.serveDatedWorkers(rows, 0, slow)
	if err != nil {
		return nil, err
	}
	defer even.Close()
	recent, err := b.serveDatedWorkers(rows, 0.8, slow)
	if err != nil {
		return nil, err
	}
	defer recent.Close()

	var state []byte
	evenly, lately := b.singer(even.windowed()), b.singer(recent.windowed())
	evenly.count = keepState(&state)
	if err := b.timeAll(once, evenly, lately); err != nil {
		return nil, err
	}
	evenRequests, recentRequests := even.requests(), recent.requests()

	// One request takes the same time however the rows are spread.
	whole, airbyte := b.singer(recent.inOneRequest()), b.airbyte(even.windowed())
	if err := b.timeAll(once, whole, airbyte); err != nil {
		return nil, err
	}
	if n := len(recent.Requests(workdaytest.Data, "")); n != 1 {
		return nil, fmt.Errorf("the run that stands for one request made %d", n)
	}
	hourly, err := b.anHourLater(even, state)
	overWhole := fmt.Sprintf("as fast as one request (%s)", seconds(whole.wall))
	return []result{
		rowsResult("a tenant that builds 5,000 rows/s, spread evenly", evenly,
			timeOf(whole, evenly, overWhole).atLeast(5), evenRequests, airbyteGap(evenly, airbyte)),
		rowsResult("the same, 80% in the last year", lately, timeOf(whole, lately, overWhole).atLeast(3), recentRequests),
		hourly,
	}, err
}

// keepState is a counter that also keeps the last Singer state.
func keepState(state *[]byte) func(io.Reader) (int, error) {
	return func(r io.Reader) (int, error) {
		return scanMessages(r, func(line []byte) {
			if gjson.GetBytes(line, "type").Str == "STATE" {
				*state = []byte(gjson.GetBytes(line, "value").Raw)
			}
		})
	}
}

func (b *bench) anHourLater(h datedWorkers, state []byte) (result, error) {
	const hired = 20
	h.Set(func(s *workdaytest.Settings) { s.Now = time.Now })
	h.company.Change(h.Tenant, workdaytest.Changes{Hired: hired, At: time.Now().Add(-30 * time.Minute)})
	h.ResetLog()
	stateFile, err := b.save("state.json", state)
	if err != nil {
		return result{}, err
	}
	argv, err := b.singerCommand(b.tap, h.windowed())
	if err != nil {
		return result{}, err
	}
	hourly := command("hourly run", countRecords, hired, append(argv, "--state", stateFile)...)
	err = b.timeAll(once, hourly)
	return rowsResult("the run an hour later", hourly, h.requests().atMost(1)), err
}
