//go:build interop

package interop

import "testing"

func TestDemoIntoTargetJSONL(t *testing.T) {
	d := newShell(t, "target-jsonl")
	state := d.sh(`tap-workday-raas demo | target-jsonl`)
	d.contains(state, `"cost_centers"`, `"workers"`, `"journal_lines"`)
	d.equal("rows", d.sh(`for s in cost_centers workers journal_lines; do cat $s-*.jsonl | wc -l; done`), "48\n2006\n5000")
}

func TestTargetJSONL(t *testing.T) {
	d := newShell(t, "target-jsonl")
	w := d.startWorkday()
	d.writeJSON("target.json", object{"do_timestamp_file": false})

	d.sh(`tap-workday-raas --config config.json | target-jsonl --config target.json > state.json`)
	d.contains(d.read("payments.jsonl"), `"ID": "001"`, `"Amount": 12345678901234567.891`, `"Part": 12345678901234567.89`,
		`"Due": "2024-01-31"`, `"Paid_At": "2024-11-03T08:30:00.123Z"`, `"Paid_At": "2024-11-03T09:30:00.123Z"`)

	w.workADay()
	d.sh(`tap-workday-raas --config config.json --state state.json | target-jsonl --config target.json`)
	d.equal("workers, then the five that changed", d.sh(`wc -l < workers.jsonl`), "65")
}

func TestTargetCSV(t *testing.T) {
	d := newShell(t, "meltanolabs-target-csv")
	d.startWorkday()
	d.contains(d.sh(`tap-workday-raas --config config.json | target-csv`), `"bookmarks"`)
	d.equal("payments.csv", d.read("payments.csv"), `
		ID,Payee,Amount,Due,Paid_At,Approved,Bank_-_Code,Lines
		001,"Zoë ""田中"", O’Neil",12345678901234567.891,2024-01-31,2024-11-03 08:30:00.123000+00:00,True,0042,"[{'Memo': 'rent', 'Part': Decimal('12345678901234567.89')}, {'Memo': None, 'Part': Decimal('0.001')}]"
		002,Søren,-0.1,2024-02-29,2024-11-03 09:30:00.123000+00:00,False,,
		003,,,,,,,`)
}

func TestTargetDuckDB(t *testing.T) {
	d := newShell(t, "target-duckdb")
	w := d.startWorkday()
	d.writeJSON("target.json", object{"path": "warehouse.duckdb", "default_target_schema": "main", "validate_records": true})
	d.export("TAP_WORKDAY_RAAS_DECIMALS", "string") // or the target stores doubles

	d.sh(`tap-workday-raas --config config.json --config ENV | target-duckdb --config target.json > state.json`)
	d.inDuckDB(`select id, payee, amount, due, paid_at, approved, "bank_-_code", lines->>'$[0].Part' from payments order by id`, `
		001|Zoë "田中", O’Neil|12345678901234567.891|2024-01-31|2024-11-03 08:30:00.123|true|0042|12345678901234567.89
		002|Søren|-0.1|2024-02-29|2024-11-03 09:30:00.123|false||
		003|||||||`)

	w.workADay()
	w.deletePayment("002")
	d.sh(`tap-workday-raas --config config.json --config ENV --state state.json | target-duckdb --config target.json`)
	d.inDuckDB(`select count(*), count(*) filter (job_title = 'Team Lead') from workers`, "62|3")
	d.inDuckDB(`select count(*) from payments`, "3") // this target ignores ACTIVATE_VERSION
}

func TestSingerCheckTap(t *testing.T) {
	d := newShell(t, "singer-tools")
	d.startWorkday()
	d.contains(d.sh(`tap-workday-raas --config config.json | singer-check-tap`), "The output is valid.", " 211 record messages")
}
