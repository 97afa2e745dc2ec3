package main

import (
	"archive/zip"
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/parquet-go/parquet-go"

	"tap-workday-raas/cmd/internal/testenv"
)

const (
	duckDBTarget = "target-duckdb==0.8.0"
	// With a later one, the target can drop a row.
	duckDBLibrary = "duckdb==1.0.0"
)

// rowsIn counts the rows of an exported file, by its format.
var rowsIn = map[string]func(file *os.File, size int64) (int, error){
	"parquet": func(file *os.File, size int64) (int, error) {
		opened, err := parquet.OpenFile(file, size)
		if err != nil {
			return 0, err
		}
		return int(opened.NumRows()), nil
	},
	"jsonl": func(file *os.File, _ int64) (int, error) { return countEndings(file, '\n', "}") },
	"xlsx": func(file *os.File, size int64) (int, error) {
		workbook, err := zip.NewReader(file, size)
		if err != nil {
			return 0, err
		}
		sheet, err := workbook.Open("xl/worksheets/sheet1.xml")
		if err != nil {
			return 0, err
		}
		rows, err := countEndings(sheet, '>', "</row")
		return rows - 1, err // less the header
	},
}

// countEndings counts how often some text comes just before a delimiter.
func countEndings(r io.Reader, delimiter byte, text string) (n int, _ error) {
	pieces, ending := bufio.NewReaderSize(r, 16*readSize), append([]byte(text), delimiter)
	for {
		switch piece, err := pieces.ReadSlice(delimiter); {
		case err == io.EOF:
			return n, nil
		case err != nil:
			return n, err
		case bytes.HasSuffix(piece, ending):
			n++
		}
	}
}

// export is this tap, writing a job's one report to a file.
func (b *bench) export(j job, format string) *program {
	path := filepath.Join(b.dir, "exported."+format)
	c := &program{name: format, want: j.rows, count: countBytes, prepare: func() ([]string, error) {
		config, err := b.saveJSON("config.json", j.config())
		return []string{b.tap, "export", "--config", config, "-o", path}, err
	}}
	c.stored = func() (int, error) {
		file, err := os.Open(path)
		if err != nil {
			return 0, err
		}
		defer os.Remove(path)
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return 0, err
		}
		return rowsIn[format](file, info.Size())
	}
	return c
}

// exports times each format beside the Singer stream. Parquet has a goal if its share is not 0.
func exports(title string, runs repeats, l workload, parquetShare float64) func(*bench) ([]result, error) {
	return func(b *bench) (results []result, _ error) {
		l.rows = b.scaled(l.rows)
		s, err := b.serve(l)
		if err != nil {
			return nil, err
		}
		defer s.Close()
		singer := b.singer(s.job())
		files := []*program{b.export(s.job(), "parquet"), b.export(s.job(), "jsonl"), b.export(s.job(), "xlsx")}
		if err := b.timeAll(runs, append(files, singer)...); err != nil {
			return nil, err
		}
		for _, c := range files {
			share := timeOf(singer, c, fmt.Sprintf("the Singer stream's %s rows/s", short(singer.rate())))
			if c.name == "parquet" && parquetShare > 0 {
				share = share.atLeast(parquetShare)
			}
			results = append(results, rowsResult(title+", to "+c.name, c, share))
		}
		return results, nil
	}
}

func memoryOfExport(b *bench) ([]result, error) {
	s, err := b.serve(workload{shape: workers, rows: b.scaled(manyRows), keyed: true})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	file := b.export(s.job(), "parquet")
	err = b.timeAll(once, file)
	return []result{rowsResult("40 columns with a key, to parquet", file, memory(128*mebibyte, file))}, err
}

// intoDuckDB loads one report into a table: through a Parquet file, and with each tap into target-duckdb.
func intoDuckDB(b *bench) ([]result, error) {
	venv, err := testenv.InstallOverriding(b.ctx, []string{duckDBLibrary}, duckDBTarget)
	if err != nil {
		return nil, err
	}
	s, err := b.serve(workload{shape: workers, rows: b.scaled(100_000), keyed: true})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	database := filepath.Join(b.dir, "loaded.duckdb")
	config, err := b.saveJSON("target.json", object{"path": database, "default_target_schema": "main"})
	if err != nil {
		return nil, err
	}
	query := func(sql string) []string {
		return []string{venv.Program("python"), "-c", "import duckdb, sys; print(duckdb.connect(sys.argv[1]).execute(sys.argv[2]).fetchone()[0])", database, sql}
	}
	stored := func() (int, error) {
		defer os.Remove(database)
		count, err := b.output(nil, query("select count(*) from "+s.names[0])...)
		if err != nil {
			return 0, err
		}
		return strconv.Atoi(string(bytes.TrimSpace(count)))
	}

	throughFile, records, python := b.export(s.job(), "parquet"), b.singer(s.job()), b.python(s.job())
	// The load starts only once the export has ended, which closes the pipe.
	load := query(fmt.Sprintf("create table %s as from '%s'", s.names[0], filepath.Join(b.dir, "exported.parquet")))
	throughFile.into = append([]string{"sh", "-c", `cat && exec "$@"`, "sh"}, load...)
	records.into = []string{venv.Program("target-duckdb"), "--config", config}
	python.into = records.into
	for _, c := range []*program{throughFile, records, python} {
		c.count, c.stored = countBytes, stored
	}
	err = b.timeAll(once, throughFile, records, python)
	return []result{rowsResult("a report into a DuckDB table, through Parquet", throughFile,
		timeOf(python, throughFile, fmt.Sprintf("as fast as the Python tap into target-duckdb (%s)", seconds(python.wall))).atLeast(15),
		timeOf(records, throughFile, fmt.Sprintf("as fast as this tap into target-duckdb (%s)", seconds(records.wall))),
		measure{text: fmt.Sprintf("CPU: the export %s, DuckDB %s", seconds(throughFile.cpu), seconds(throughFile.targetCPU))},
	)}, err
}
