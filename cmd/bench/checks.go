package main

import "tap-workday-raas/tap/workdaytest"

const (
	checksTitle = "key, control with one sum, two hashed columns"
	hashKey     = "a key that only the benchmark uses"
)

// checked adds a control report to the tenant, and returns a job that uses it.
func (s *tenant) checked() job {
	s.Add(workdaytest.Report{
		Name:    "Control",
		Columns: []column{{Name: "Count", Type: workdaytest.Decimal}, {Name: "Total", Type: workdaytest.Decimal}},
		Rows:    []workdaytest.Row{{"Count": s.rows, "Total": s.block.total("Base_Pay", s.rows)}},
	})
	j := s.job()
	j.settings["hash_key"] = hashKey
	j.reports[0]["hash_columns"] = []string{"Email", "National_ID"}
	j.reports[0]["control"] = object{
		"report_url": s.ReportURL("Control"), "count_column": "Count",
		"sums": []object{{"column": "Base_Pay", "control_column": "Total"}},
	}
	return j
}

func costOfChecks(b *bench) ([]result, error) {
	s, err := b.serve(workload{shape: workers, rows: b.scaled(headlineRows), keyed: true})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	unchecked := s.job()
	delete(unchecked.reports[0], "key_properties")
	singer, airbyte, plain, curl := b.singer(s.checked()), b.airbyte(s.checked()), b.singer(unchecked), s.curl("format=json")
	if err := b.timeAll(several.warmed(), singer, airbyte, plain, curl); err != nil {
		return nil, err
	}
	cost := newMeasure("%s%%", 100*(1-singer.rate()/plain.rate()), "fewer rows/s than without them").atMost(35)
	return []result{rowsResult(checksTitle, singer, cost, versusCurl(singer, curl), airbyteGap(singer, airbyte))}, nil
}

func memoryOfChecks(b *bench) ([]result, error) {
	s, err := b.serve(workload{shape: workers, rows: b.scaled(manyRows), keyed: true})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	singer, airbyte, curl := b.singer(s.checked()), b.airbyte(s.checked()), s.curl("format=json")
	if err := b.timeAll(once.warmed(), singer, airbyte, curl); err != nil {
		return nil, err
	}
	return []result{rowsResult(checksTitle, singer,
		memory(keyedLimit(s.rows), singer, airbyte), versusCurl(singer, curl), airbyteGap(singer, airbyte),
	)}, nil
}
