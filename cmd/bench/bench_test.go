package main

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"math/big"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tidwall/gjson"
)

func TestRepeatedBlockIsAWholeReport(t *testing.T) {
	b, err := newBlock(withDistinctKeys(workers(1)), 7)
	if err != nil {
		t.Fatal(err)
	}
	for name, rows := range map[string]int{"one row": 1, "one lap": 7, "whole laps": 21, "a part lap": 25} {
		t.Run(name, func(t *testing.T) {
			var body bytes.Buffer
			if err := b.write(&body, rows); err != nil || !gjson.ValidBytes(body.Bytes()) {
				t.Fatalf("not JSON: %v", err)
			}
			if body.Len() != b.size(rows) {
				t.Errorf("wrote %d bytes, but size says %d", body.Len(), b.size(rows))
			}
			keys, sum := map[string]bool{}, new(big.Rat)
			for _, row := range gjson.GetBytes(body.Bytes(), "Report_Entry").Array() {
				keys[row.Get("Employee_ID").Str] = true
				pay, _ := new(big.Rat).SetString(row.Get("Base_Pay").Str)
				sum.Add(sum, pay)
			}
			if len(keys) != rows {
				t.Errorf("%d distinct keys, want %d", len(keys), rows)
			}
			if got, want := b.total("Base_Pay", rows), sum.FloatString(2); got != want {
				t.Errorf("total %s, want %s", got, want)
			}
		})
	}
}

func TestOnlyRecordsAreCounted(t *testing.T) {
	for name, c := range map[string]struct {
		line string
		want int
	}{
		"this tap's record":              {`{"type":"RECORD","record":{}}`, 1},
		"the Python tap's record":        {`{"type": "RECORD", "record": {}}`, 1},
		"a record longer than a read":    {`{"type":"RECORD","record":"` + strings.Repeat("x", 2*readSize) + `"}`, 1},
		"not a message that names one":   {`{"type":"LOG","message":"RECORD"}`, 0},
		"not a line shorter than a type": {`{}`, 0},
	} {
		if got, err := countRecords(strings.NewReader(c.line + "\n")); got != c.want || err != nil {
			t.Errorf("%s: got %d, %v", name, got, err)
		}
	}
}

func TestARunThatMissesRowsHasNoFigure(t *testing.T) {
	b := &bench{ctx: t.Context()}
	err := b.timeAll(once, command("silent", countRecords, 3, os.Args[0], "-test.run=^$"))
	if got, want := fmt.Sprint(err), "silent: delivered 0 where 3 were expected"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryProgramGetsTheSameWarmUp(t *testing.T) {
	for runs, want := range map[repeats]string{few: "ababab", few.warmed(): "aabbaabbaabb"} {
		var order string
		noting := func(name string) *program {
			c := command(name, countRecords, 0, os.Args[0], "-test.run=^$")
			c.stored = func() (int, error) { order += name; return 0, nil }
			return c
		}
		if err := (&bench{ctx: t.Context()}).timeAll(runs, noting("a"), noting("b")); err != nil || order != want {
			t.Errorf("they ran as %s (%v), want %s", order, err, want)
		}
	}
}

func TestMedianKeepsTheHighestMemory(t *testing.T) {
	got := median([]sample{{wall: 9, cpu: 1, peak: 5}, {wall: 1, cpu: 2, peak: 7}, {wall: 3, cpu: 4, peak: 6}})
	if want := (sample{wall: 3, cpu: 4, peak: 7}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTableJudgesUnroundedFigures(t *testing.T) {
	got := table([]result{
		{scenario: "a", title: "rows", ours: sample{wall: 1500e6, cpu: 20e6, peak: 30 * mebibyte}, measures: []measure{
			times(2, "free"), times(1234.5, "quick").atLeast(100), times(3.501, "slow").atMost(3.5),
		}},
		{scenario: "b", absent: "skipped: curl is not installed"},
	})
	for _, want := range []string{
		"| `a`: rows | 1.5 s, CPU 20 ms, 30 MiB | 1,230× quick<br>3.5× slow<br>2× free | ≥ 100×<br>≤ 3.5× | yes<br>**no** |\n",
		"| `b` | skipped: curl is not installed |  |  |  |\n",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no line %q in\n%s", want, got)
		}
	}
}

func TestPublishUpdatesOnlyWhatWasMeasured(t *testing.T) {
	t.Chdir(t.TempDir())
	const page = "above\n" + beginMarker + "stale\n" + endMarker + "below\n"
	if err := os.CopyFS(".", fstest.MapFS{"README.md": {Data: []byte(page)}, "docs/performance.md": {Data: []byte(page)}}); err != nil {
		t.Fatal(err)
	}
	measured := func(scenario string, ratio float64) result {
		return result{scenario: scenario, title: "load; 9 rows", ours: sample{wall: 2e9, cpu: 1e9}, measures: []measure{times(ratio, "quick").atLeast(99)}}
	}
	expect := func(caption string, results []result, path, want string) {
		t.Helper()
		err := publish("docs", caption, results)
		text, _ := os.ReadFile(path)
		if got := string(text); err != nil || !strings.HasPrefix(got, "above\n"+beginMarker) || strings.Contains(got, "stale") ||
			!strings.HasSuffix(got, "|---|\n"+want+"\n"+endMarker+"below\n") {
			t.Errorf("%v: %s is\n%s\nwant the rows\n%s", err, path, got, want)
		}
	}
	charted := measured("headline", 1)
	charted.rates = map[string]float64{"python": 1e3, "singer": 1e5, "airbyte": 1e5, "curl": 1e6}

	t.Log("the README has whole pipelines first")
	expect("here\n", []result{charted, measured("wide", 2), measured("batch", 3)}, "README.md",
		"| A first load into PostgreSQL, with batch files | 9 rows | 2 s | 3× quick |\n| The tap alone, on 40 columns | 9 rows | 2 s | 1× quick |\n")

	t.Log("a scenario that did not run, or failed, keeps its row and its place in the chart")
	line := func(scenario, ratio string) string {
		return "| `" + scenario + "`: load; 9 rows | 2 s, CPU 1 s | " + ratio + "× quick |\n"
	}
	expect("here\n", []result{measured("wide", 4), {scenario: "batch", absent: "**failed**"}}, "docs/performance.md",
		line("headline", "1")+line("wide", "4")+line("batch", "3")+"\nhere\n")
	svg, _ := os.ReadFile("docs/performance.svg")
	if err := xml.Unmarshal(svg, new(struct{})); err != nil || !bytes.Contains(svg, []byte(`"#singer" x="530"`)) {
		t.Errorf("100,000 should stand two thirds along the axis: %v\n%s", err, svg)
	}

	t.Log("figures of two machines are never mixed")
	expect("elsewhere\n", []result{measured("wide", 5)}, "docs/performance.md", line("wide", "5")+"\nelsewhere\n")
}

func TestTheDocsShowTheStoredFigures(t *testing.T) {
	const dir = "../../docs"
	f, err := readFigures(dir)
	if err != nil {
		t.Fatal(err)
	}
	files, err := f.render(dir)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%s differs from what %s gives: run go run ./cmd/bench --write docs startup", path, figuresFile)
		}
	}
}
