package main

// A scenario sets something up, measures it, and returns lines of the table.
type scenario struct {
	name string
	run  func(*bench) ([]result, error)
}

// Row counts make each shape about as many bytes as the headline report.
var scenarios = []scenario{
	{"headline", headline},
	{"narrow", throughput("5 columns", workload{shape: narrow, rows: 2_000_000})},
	{"wide", throughput("500 columns", workload{shape: wide, rows: 20_000})},
	{"sparse", throughput("200 columns, 95% empty", workload{shape: sparse, rows: 800_000})},
	{"groups", throughput("groups of up to 200", workload{shape: grouped, rows: 20_000})},
	{"text", throughput("long text, escapes and CJK", workload{shape: prose, rows: 100_000, pythonBytes: 50_000_000})},
	{"numbers", throughput("decimals and dates", workload{shape: numeric, rows: 200_000})},
	{"gzip", throughput("40 columns, gzip", workload{shape: workers, rows: headlineRows, gzip: true})},
	{"tls", throughput("40 columns, TLS", workload{shape: workers, rows: headlineRows, tls: true})},
	{"deselected", throughput("4 of 40 columns selected", workload{shape: workers, rows: headlineRows, selected: 4})},
	{"small", smallSync},
	{"startup", startup},
	{"memory", twoGigabytes},
	{"growth", tenTimesTheRows},
	{"checks", costOfChecks},
	{"checks-memory", memoryOfChecks},
	{"size-limit", behindSizeLimit},
	{"first-load", firstLoad},
	{"history", monthEnds},
	{"waiting", waitingReports},
	{"crowd", manyReports},
	{"idle", idleRun},
	{"discovery", discovery},
	{"drop", localFolder},
	{"drop-many", manySmallFiles},
	{"drop-gzip", largeCompressedFile},
	{"drop-csv", largeCSVFile},
	{"drop-json", largeJSONFile},
	{"export", exports("40 columns", few.warmed(), workload{shape: workers, rows: headlineRows}, 0.5)},
	{"export-groups", exports("groups of up to 200", once.warmed(), workload{shape: grouped, rows: 5_000}, 0)},
	{"export-small", exports("a whole process", often, workload{shape: workers, rows: 100}, 0)},
	{"export-memory", memoryOfExport},
	{"duckdb", intoDuckDB},
	{"jsonl", pipelines(targetJSONL)},
	{"postgres", pipelines(targetPostgres)},
	{"batch", withLargeReport(firstLoadInBatches)},
	{"changes", withLargeReport(changesIntoPostgres)},
	{"changes-none", nothingChanged},
	{"changes-memory", manyKeys},
}
