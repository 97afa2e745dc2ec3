package main

import (
	"fmt"
	"time"
)

func waitingReports(b *bench) ([]result, error) {
	const wait = 2 * time.Second
	reports := b.scaled(100)
	c, err := b.compareLoad(once, workload{shape: workers, rows: 100, reports: reports, wait: wait})
	if err != nil {
		return nil, err
	}
	ideal := time.Duration((reports+defaultConcurrency-1)/defaultConcurrency) * wait
	overIdeal := times(c.singer.wall.Seconds()/ideal.Seconds(), "the ideal of "+seconds(ideal)).atMost(1.15)
	title := fmt.Sprintf("%d reports that each wait %s", reports, seconds(wait))
	return []result{rowsResult(title, c.singer, overIdeal, c.versusPython(), c.versusCurl(), c.airbyteGap())}, nil
}

func manyReports(b *bench) ([]result, error) {
	const reports = 100
	rows, err := b.workersIn(reports * 20e6)
	if err != nil {
		return nil, err
	}
	c, err := b.compareLoad(once, workload{shape: workers, rows: b.scaled(rows / reports), reports: reports, concurrency: reports})
	if err != nil {
		return nil, err
	}
	return c.line("100 reports at `concurrency: 100`", c.large(memory(256*mebibyte, c.singer, c.airbyte))...), nil
}

func discovery(b *bench) ([]result, error) {
	s, err := b.serve(workload{shape: workers, rows: 1, reports: b.scaled(500)})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	config, err := b.saveJSON("config.json", s.job().config())
	if err != nil {
		return nil, err
	}
	executable, err := b.pythonTap()
	if err != nil {
		return nil, err
	}
	singer := command("Singer", countList("streams"), len(s.names), b.tap, "--config", config, "--discover")
	airbyte := command("Airbyte", countList(airbyteStreams), len(s.names), b.tap, "discover", "--config", config)
	python := command("Python tap", countList("streams"), len(s.names), executable, "--config", config, "--discover")
	curl := s.curl("xsds")
	curl.count, curl.want = countText("</xsd:schema>"), len(s.names)
	if err := b.timeAll(few, singer, airbyte, python, curl); err != nil {
		return nil, err
	}
	return []result{{
		title: fmt.Sprintf("%d reports", len(s.names)), ours: singer.sample, figure: short(singer.rate()) + " reports/s",
		measures: []measure{asFastAs(singer, python), versusCurl(singer, curl), timeOf(airbyte, singer, throughAirbyte)},
	}}, nil
}
