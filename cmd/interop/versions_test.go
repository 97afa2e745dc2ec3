//go:build interop

package interop

import (
	"fmt"
	"testing"

	wt "tap-workday-raas/tap/workdaytest"
)

// This target keeps the rows of a newer version in a side table until that version is activated.
func TestDatamillTargetPostgres(t *testing.T) {
	d := newShell(t, "singer-target-postgres")
	w := d.startWorkday()
	d.usePostgres()
	d.sh(`jq -n '{postgres_host: env.PGHOST, postgres_port: env.PGPORT, postgres_database: env.PGDATABASE, postgres_username: env.PGUSER,
		postgres_password: env.PGPASSWORD, disable_collection: true}' > target.json`)
	loads := func(what, flags string) {
		t.Helper()
		t.Log(what)
		d.sh(`tap-workday-raas --config config.json ` + flags + ` | target-postgres --config target.json | tail -1 > next.json; mv next.json state.json`)
		d.inPostgres(`select employee_id, job_title from workers order by 1`, d.reported(w, "Workers", `"\(.Employee_ID)|\(.Job_Title // "")"`))
		d.inPostgres(`select id from payments order by 1`, d.reported(w, "Payments", ".ID"))
		d.inPostgres(`select count(*) from pg_tables where tablename ~ '__[0-9]{13}'`, "0")
	}
	remove := func(worker int) {
		id := lines(d.reported(w, "Workers", ".Employee_ID"))[worker]
		w.Edit("Workers", func(r *wt.Report) { r.Delete("Employee_ID", id) })
	}

	loads("a first load", "")
	w.workADay()
	remove(5)
	w.deletePayment("002")
	loads("a run with no state", "")
	w.workADay()
	loads("an increment", "--state state.json")
	w.workADay()
	remove(6)
	loads("a snapshot", "--state state.json --resync workers")
	w.workADay()
	loads("the increment after it", "--state state.json")
}

// reported asks the tenant itself, and returns a sorted line for each row.
func (d *shell) reported(w workday, report, jqLine string) string {
	d.t.Helper()
	return d.sh(`python -c "$1" "$2" "$3" "$4" | jq -r ".Report_Entry[] | $5" | LC_ALL=C sort`, download, w.ReportURL(report), wt.Username, wt.Password, jqLine)
}

const download = `
import base64, sys, urllib.request as web
login = base64.b64encode(":".join(sys.argv[2:]).encode()).decode()
request = web.Request(sys.argv[1] + "?format=json", headers={"Authorization": "Basic " + login})
sys.stdout.buffer.write(web.build_opener(web.ProxyHandler({})).open(request).read())`

const querySQLite = `
import sqlite3, sys
for row in sqlite3.connect("warehouse.db").execute(sys.argv[1]):
    print(*("" if cell is None else cell for cell in row), sep="|")`

// The SDK's own sink, which target-snowflake and target-redshift build on, acts on an activation before it stores its buffer.
func TestTheSDKsSQLSink(t *testing.T) {
	for _, hard := range []bool{false, true} {
		t.Run(fmt.Sprint("hard_delete=", hard), func(t *testing.T) {
			d := newShell(t, "meltanolabs-target-postgres") // for its SDK
			w := d.startWorkday()
			w.Add(wt.Report{Name: "Slow", Columns: []wt.Column{{Name: "ID"}}, Rows: []wt.Row{{"ID": "1"}}})
			entry := w.paymentsEntry()
			entry["exclude_columns"] = []string{"Lines"} // SQLite has no lists
			w.config["reports"], w.config["decimals"] = []object{entry, {"report_url": w.ReportURL("Slow")}}, "string"
			d.writeJSON("config.json", w.config)
			d.writeJSON("target.json", object{"add_record_metadata": true, "hard_delete": hard})
			const sync = `tap-workday-raas --config config.json --state state.json | python "$CHECKOUT/cmd/interop/testdata/target_sqlite.py" --config target.json > next.json
				tail -1 next.json > state.json`
			const live = `select group_concat(id) from (select id from payments where _sdc_deleted_at is null order by id)`
			holds := func(sql, want string) {
				t.Helper()
				d.equal(sql, d.sh(`python -c "$1" "$2"`, querySQLite, sql), want)
			}

			d.write("state.json", "{}")
			d.sh(sync)
			holds(live, "001,002,003")
			holds(`select type from pragma_table_info('payments') where name = 'amount'`, "DECIMAL(38, 12)")
			// SQLite itself keeps a decimal as a double.
			holds(`select id, amount = cast(case id when '001' then '12345678901234567.891' else '-0.1' end as numeric) from payments order by id`, "001|1\n002|1\n003|")

			// While the last report is awaited, the table of the first one is still whole.
			w.deletePayment("002")
			meanwhile := make(chan []byte, 1)
			w.OnRequest(func(r wt.Request) wt.Fault {
				if r.Kind == wt.Data && r.Report == "Slow" {
					// The pause lets the target act on all that followed the SCHEMA.
					_ = d.command(`until [ -e payments.arrived ]; do sleep 0.1; done; sleep 2`).Run()
					rows, _ := d.command(`python -c "$1" "$2"`, querySQLite, live).CombinedOutput() // judged by its text
					meanwhile <- rows
				}
				return nil
			})
			d.sh(`rm payments.arrived; ` + sync)
			w.OnRequest(nil)
			d.equal("the table during the run", string(<-meanwhile), "001,002,003")
			holds(live, "001,003")
			holds(`select count(*) from payments`, map[bool]string{false: "3", true: "2"}[hard])

			w.Edit(payments.Name, func(r *wt.Report) { r.Put("ID", wt.Row{"ID": "002"}) })
			d.sh(sync)
			holds(live, "001,002,003")
		})
	}
}
