//go:build interop

package interop

import (
	"strings"
	"testing"

	wt "tap-workday-raas/tap/workdaytest"
)

// extremes holds the values at and beyond the edges of what Parquet, XML and Excel can store.
var extremes = wt.Report{
	Name: "Extremes",
	Columns: []wt.Column{
		{Name: "Text"},
		{Name: "Number", Type: wt.Decimal},
		{Name: "Jobs", Type: wt.Group, Children: []wt.Column{
			{Name: "Pay", Type: wt.Group, Children: []wt.Column{{Name: "Amount", Type: wt.Decimal}, {Name: "At", Type: wt.DateTime}}},
			{Name: "Title"},
		}},
		{Name: "Day", Type: wt.Date},
		{Name: "Instant", Type: wt.DateTime},
	},
	Rows: []wt.Row{
		{"Text": "=1+1", "Number": "99999999999999999999999999.999999999999", "Day": "9999-12-31", "Instant": "9999-12-31T12:00:00.999Z"},
		{"Text": "007", "Number": "-99999999999999999999999999.999999999999", "Day": "1900-01-01", "Instant": "1899-12-31T23:59:59.5Z"},
		{"Text": " <a> & \"b\"\r\n\t😀 ", "Number": "0.000000000001", "Day": "0001-01-01", "Instant": "2024-01-01T00:00:00.123456-08:00"},
		{"Text": "\x01\x1b\uffff _x0041_", "Number": "999999999999999", "Day": "1900-03-01", "Instant": "1969-12-31T23:59:59.001Z"},
		{"Text": "NA", "Number": "-1234567890123.45", "Jobs": []wt.Row{
			{"Title": "first"}, {"Pay": []wt.Row{{"Amount": "1.10", "At": "2024-02-29T00:00:00Z"}, {"Amount": "-2"}}},
		}},
		{"Text": strings.Repeat("é", 32_767), "Number": "0"},
	},
}

func TestExportsAreReadBackExactly(t *testing.T) {
	d := newShell(t, "export-readers")
	w := d.startWorkday()
	w.Add(extremes)
	w.Add(wt.Report{Name: "Empty", Columns: extremes.Columns})
	w.config["reports"] = append(w.config["reports"].([]any),
		object{"report_url": w.ReportURL("Extremes")}, object{"report_url": w.ReportURL("Empty"), "min_rows": 0})
	d.writeJSON("config.json", w.config)
	d.sh(`for format in parquet xlsx jsonl; do tap-workday-raas export --format $format; done`)

	for report, rows := range map[string]string{"Payments": "3", "Extremes": "6", "Empty": "0", "Cost_Centers": "48", "Workers": "60"} {
		d.equal(report, d.sh(`python -c "$1" "$2" "$3" "$4" | python "$CHECKOUT/cmd/interop/testdata/read_exports.py" "$5"`,
			download, w.ReportURL(report), wt.Username, wt.Password, strings.ToLower(report)), rows)
	}

	query := func(sql, want string) {
		t.Helper()
		const script = "import duckdb, sys\nfor row in duckdb.sql(sys.argv[1]).fetchall(): print(*row, sep='|')"
		d.equal(sql, d.sh(`python -c "$1" "$2"`, script, sql), want)
	}
	query(`select column_name, column_type from (describe 'payments.parquet')`, `
		ID|VARCHAR
		Payee|VARCHAR
		Amount|DECIMAL(38,12)
		Due|DATE
		Paid_At|TIMESTAMP WITH TIME ZONE
		Approved|BOOLEAN
		Bank_-_Code|VARCHAR
		Lines|STRUCT(Memo VARCHAR, Part DECIMAL(38,12))[]`)
	query(`select sum(Amount) from 'payments.parquet'`, "12345678901234567.791000000000")
	query(`select ID from 'payments.parquet' where Amount < 0`, "002") // which trusts the file's statistics
	query(`select decode(value) from parquet_kv_metadata('workers.parquet') where key = 'tap_workday_raas.rows'`, "60")
	query(`select count(*) from 'workers.jsonl'`, "60")

	// A value is text only if Excel would change it.
	d.equal("the types of cells", d.sh(`python -c "$1"`, `
import openpyxl
for row in openpyxl.load_workbook("extremes.xlsx")["extremes"].iter_rows(min_row=2, max_row=5): print(*(cell.data_type for cell in row))
for row in openpyxl.load_workbook("payments.xlsx")["Lines"].values: print(*row)`), `
		n s s d d
		n s s s s
		n s n s s
		n s n d d
		ID Memo Part
		001 rent 12345678901234567.89
		001 None 0.001`)

	const page = "docs/export.md"
	query(d.blocks(page, "Load into DuckDB", "sql")[0]+"select count(*) from workers", "60")
	d.equal("the pandas example", d.sh(`python -c "$1"`, d.blocks(page, "Load into pandas", "python")[0]+
		`print(len(workers), list(workers.Employee_ID) == list(sheets["workers"].Employee_ID))`), "60 True")
}
