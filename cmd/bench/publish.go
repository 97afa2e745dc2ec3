package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Generated text goes between these lines of a page.
const (
	beginMarker = "<!-- bench:begin -->\n"
	endMarker   = "<!-- bench:end -->\n"
)

// figuresFile keeps what the docs show, so that a run of some scenarios can update only those.
const figuresFile = "performance.json"

type figures struct {
	Caption string `json:"caption"`
	Rows    []row  `json:"rows"`
}

// A row is a result as the docs show it, with no goals.
type row struct {
	Scenario string             `json:"scenario"`
	Title    string             `json:"title"` // what was run and, after a semicolon, its size
	Figure   string             `json:"figure,omitempty"`
	Time     string             `json:"time"`
	Cost     string             `json:"cost"`
	Measures []string           `json:"measures,omitempty"`
	Rates    map[string]float64 `json:"rates,omitempty"`
}

// headlines are the scenarios that the README shows, each with its first measure.
var headlines = []struct{ scenario, label string }{
	{"changes", "Into PostgreSQL, after 1% of the rows changed"},
	{"batch", "A first load into PostgreSQL, with batch files"},
	{"duckdb", "Into DuckDB, through Parquet"},
	{"headline", "The tap alone, on 40 columns"},
	{"memory", "Memory for a large report"},
}

// publish adds results to the figures in a folder of docs, and rewrites what shows them.
func publish(dir, caption string, results []result) error {
	f, err := readFigures(dir)
	if err != nil {
		return err
	}
	if f.Caption != caption && len(f.Rows) > 0 {
		fmt.Fprintln(os.Stderr, "dropping the earlier figures, which had another machine, seed, scale or version")
		f.Rows = nil
	}
	f.Caption = caption
	f.update(results)
	files, err := f.render(dir)
	for path, content := range files {
		err = errors.Join(err, os.WriteFile(path, []byte(content), 0o644))
	}
	return err
}

func readFigures(dir string) (f figures, _ error) {
	text, err := os.ReadFile(filepath.Join(dir, figuresFile))
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	} else if err != nil {
		return f, err
	}
	err = json.Unmarshal(text, &f)
	return f, err
}

// update replaces the rows of each scenario that was measured. One that failed or was skipped keeps its rows.
func (f *figures) update(results []result) {
	var rows []row
	for _, s := range scenarios {
		before := len(rows)
		for _, r := range results {
			if r.scenario == s.name && r.absent == "" {
				rows = append(rows, r.row())
			}
		}
		if len(rows) == before {
			rows = append(rows, f.of(s.name)...)
		}
	}
	f.Rows = rows
}

func (f *figures) of(scenario string) []row {
	return slices.DeleteFunc(slices.Clone(f.Rows), func(r row) bool { return r.Scenario != scenario })
}

func (r result) row() row {
	shown := row{Scenario: r.scenario, Title: r.title, Figure: r.figure, Time: seconds(r.ours.wall), Cost: r.cost(), Rates: r.rates}
	for _, m := range r.measures {
		shown.Measures = append(shown.Measures, m.text)
	}
	return shown
}

// render returns the content of each file that holds or shows the figures, by its path.
func (f *figures) render(dir string) (map[string]string, error) {
	pagePath, readmePath := filepath.Join(dir, "performance.md"), filepath.Join(dir, "..", "README.md")
	page, pageErr := pageWith(pagePath, f.table())
	readme, readmeErr := pageWith(readmePath, f.headlineTable())
	picture, chartErr := chart(f.Rows)
	data, dataErr := json.MarshalIndent(f, "", " ")
	if err := errors.Join(pageErr, readmeErr, chartErr, dataErr); err != nil {
		return nil, err
	}
	return map[string]string{
		pagePath:                              page,
		readmePath:                            readme,
		filepath.Join(dir, "performance.svg"): string(picture),
		filepath.Join(dir, figuresFile):       string(data) + "\n",
	}, nil
}

func (f *figures) table() string {
	var t strings.Builder
	t.WriteString("![Rows a second for each shape of report](performance.svg)\n\n| Scenario | This tap | Measured |\n|---|---|---|\n")
	for _, r := range f.Rows {
		fmt.Fprintf(&t, "| `%s`: %s | %s | %s |\n", r.Scenario, r.Title, stack(r.Figure, r.Time+", "+r.Cost), stack(r.Measures...))
	}
	return t.String() + "\n" + f.Caption
}

func (f *figures) headlineTable() string {
	var t strings.Builder
	t.WriteString("| Load | Size | Time | Result |\n|---|---|---|---|\n")
	for _, h := range headlines {
		for _, r := range f.of(h.scenario) {
			_, size, _ := strings.Cut(r.Title, "; ")
			fmt.Fprintf(&t, "| %s | %s | %s | %s |\n", h.label, size, r.Time, r.Measures[0])
		}
	}
	return t.String()
}

// pageWith returns a page with new text between its markers.
func pageWith(path, text string) (string, error) {
	old, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	before, rest, _ := strings.Cut(string(old), beginMarker)
	_, after, found := strings.Cut(rest, endMarker)
	if !found {
		return "", fmt.Errorf("%s needs the lines %q and %q", path, beginMarker, endMarker)
	}
	return before + beginMarker + "\n" + text + "\n" + endMarker + after, nil
}
