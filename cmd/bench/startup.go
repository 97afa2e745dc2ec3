package main

func smallSync(b *bench) ([]result, error) {
	s, err := b.serve(workload{shape: workers, rows: 100})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	singer, airbyte, python, curl := b.singer(s.job()), b.airbyte(s.job()), b.python(s.job()), s.curl("format=json")
	if err := b.timeAll(often, singer, airbyte, python, curl); err != nil {
		return nil, err
	}
	return []result{rowsResult("a whole process", singer,
		asFastAs(singer, python).atLeast(5), versusCurl(singer, curl), airbyteGap(singer, airbyte),
	)}, nil
}

func startup(b *bench) ([]result, error) {
	executable, err := b.pythonTap()
	if err != nil {
		return nil, err
	}
	python := command("Python tap", someOutput, 0, executable, "--help") // it has none of the three
	var ours []*program
	for _, arg := range []string{"--version", "spec", "--about"} {
		ours = append(ours, command(arg, someOutput, 0, b.tap, arg))
	}
	if err := b.timeAll(often, append(ours, python)...); err != nil {
		return nil, err
	}
	var results []result
	for _, c := range ours {
		measures := []measure{timeOf(python, c, "as fast as the Python tap's `--help`")}
		if c.name == "--version" {
			measures = append(measures, newMeasure("%s ms", c.wall.Seconds()*1000, "from start to exit").atMost(20))
		}
		results = append(results, result{title: "`" + c.name + "`", ours: c.sample, measures: measures})
	}
	return results, nil
}
