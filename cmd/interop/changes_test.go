//go:build interop

package interop

import (
	"fmt"
	"os"
	"testing"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"tap-workday-raas/cmd/internal/testenv"
	wt "tap-workday-raas/tap/workdaytest"
)

const (
	changesPage = "docs/changes.md"
	sqlSection  = "Current rows and history in SQL"
	syncInto    = `"$CHECKOUT/docs/examples/sync.sh" . "$1" --config target.json`
)

// A feed is a tenant with a few workers, and the config of the changes page for it.
type feed struct {
	*shell
	tenant *wt.Tenant
	config object
}

func (d *shell) startFeed() feed {
	d.t.Helper()
	tenant, err := wt.Start(wt.Report{
		Name: "Workers",
		Columns: []wt.Column{
			{Name: "Employee_ID"}, {Name: "Job_Title"}, {Name: "Base_Pay", Type: wt.Decimal}, {Name: "Hire_Date", Type: wt.Date},
			{Name: "Active", Type: wt.Boolean}, {Name: "Dependents", Type: wt.Group, Children: []wt.Column{{Name: "Relation"}}},
		},
		Rows: []wt.Row{worker("001", "Analyst"), worker("002", "Buyer"), {"Employee_ID": "003"}},
	})
	check(d.t, err)
	d.t.Cleanup(tenant.Close)
	tenant.SetClock(wednesday)
	report := gjson.Get(d.blocks(changesPage, "", "json")[0], "reports.0").Value().(object)
	report["report_url"] = tenant.ReportURL("Workers")
	f := feed{d, tenant, object{"username": wt.Username, "password": wt.Password, "hash_key": "a long secret", "reports": []object{report}}}
	f.set("change_store", object{"url": d.path("store")})
	return f
}

func worker(id, title string) wt.Row {
	return wt.Row{"Employee_ID": id, "Job_Title": title, "Base_Pay": "100", "Hire_Date": "2024-01-31", "Active": "1", "Dependents": []wt.Row{{"Relation": "Child"}}}
}

func (f feed) set(name string, value any) {
	f.config[name] = value
	f.writeJSON("config.json", f.config)
}

// change puts some rows in the report, and deletes one.
func (f feed) change(deleted string, rows ...wt.Row) {
	f.tenant.Edit("Workers", func(r *wt.Report) {
		for _, row := range rows {
			r.Put("Employee_ID", row)
		}
		r.Delete("Employee_ID", deleted)
	})
}

// live takes a consumer through inserts, updates, deletes and returning rows.
// After each sync, it must have the titles that the report has.
func (f feed) live(sync func(), expect func(titles string)) {
	f.t.Log("a first load")
	sync()
	expect("001|Analyst\n002|Buyer\n003|")

	f.t.Log("an update, a delete and an insert")
	f.change("002", worker("001", "Manager"), worker("004", "Clerk"))
	sync()
	expect("001|Manager\n003|\n004|Clerk")

	f.t.Log("a row returns as it was, one changes back, and another goes")
	f.change("004", worker("001", "Analyst"), worker("002", "Buyer"))
	sync()
	expect("001|Analyst\n002|Buyer\n003|")
}

// loseState deletes a worker, and has the next run send every row again.
func (f feed) loseState() (titles string) {
	f.t.Log("the state is lost")
	f.change("002")
	check(f.t, os.Remove(f.path("all.state")))
	return "001|Analyst\n003|"
}

// useBucket moves the store to a real S3 server, and leaves the login to the caller.
func (f feed) useBucket() (*testenv.S3, object) {
	s3, err := testenv.StartS3(f.t.Context())
	check(f.t, err)
	f.t.Cleanup(s3.Stop)
	return s3, object{"url": "s3://" + s3.Bucket + "/workday", "endpoint": s3.Endpoint()}
}

func (f feed) intoPostgres(settings object) (sync func()) {
	f.usePostgres()
	settings["sqlalchemy_url"], settings["default_target_schema"] = "postgresql+psycopg://", "public"
	f.writeJSON("target.json", settings)
	return func() { f.sh(syncInto, "target-postgres") }
}

// currentTitles runs one of the page's queries for current rows.
func (f feed) currentTitles(query int) func(titles string) {
	sql := f.blocks(changesPage, sqlSection, "sql")[query]
	return func(titles string) {
		f.t.Helper()
		f.inPostgres(`select "Employee_ID", "Job_Title" from (`+sql+`) page order by 1`, titles)
	}
}

// The page's queries, in its order.
const (
	ofMerged = iota
	ofMergedWithoutMetadata
	ofAppended
	ofHistory
)

const postgresMarks = `select "Employee_ID", "Job_Title", _deleted_at is not null, _sdc_deleted_at is not null from workers order by 1`

func TestChangesIntoPostgres(t *testing.T) {
	f := newShell(t, "meltanolabs-target-postgres").startFeed()
	sync, expect := f.intoPostgres(object{"add_record_metadata": true}), f.currentTitles(ofMerged)

	t.Log("the table is older than the setting, and has a worker who leaves before the first run with it")
	report := f.config["reports"].([]object)[0]
	f.change("", worker("000", "Founder"))
	report["send"] = "all"
	f.writeJSON("config.json", f.config)
	sync()
	f.change("000")
	report["send"] = "changes"
	f.writeJSON("config.json", f.config)

	f.live(sync, expect)
	f.inPostgres(`select "Employee_ID" from workers where _extracted_at = (select min(_extracted_at) from workers)`, "003") // sent only once
	titles := f.loseState()
	sync()
	expect(titles)
	f.inPostgres(postgresMarks, `
		000|Founder|f|t
		001|Analyst|f|f
		002||t|t
		003||f|f
		004||t|t`)
}

func TestChangesIntoPostgresWithHardDelete(t *testing.T) {
	f := newShell(t, "meltanolabs-target-postgres").startFeed()
	f.live(f.intoPostgres(object{"add_record_metadata": true, "hard_delete": true}), f.currentTitles(ofMerged))
	f.inPostgres(postgresMarks, `
		001|Analyst|f|f
		002|Buyer|f|f
		003||f|f
		004||t|t`) // the setting applies only to ACTIVATE_VERSION
}

func TestChangesIntoPostgresInBatches(t *testing.T) {
	f := newShell(t, "meltanolabs-target-postgres").startFeed()
	f.set("batch_config", object{"storage": object{"root": f.path("batches")}})
	f.live(f.intoPostgres(object{"add_record_metadata": true}), f.currentTitles(ofMerged))
	f.inPostgres(`select count(*), count(_deleted_at), count(_sdc_received_at) from workers`, "4|1|0") // only a RECORD gets the last
}

// TestChangesAsAFeedInPostgres has the page's settings for the target, which fill a merged table and an appended one.
func TestChangesAsAFeedInPostgres(t *testing.T) {
	f := newShell(t, "meltanolabs-target-postgres").startFeed()
	var settings object
	check(t, yaml.Unmarshal([]byte(f.blocks(changesPage, sqlSection, "yaml")[0]), &settings))
	load := f.intoPostgres(settings)
	f.psql(`create table runs (began timestamp default timezone('utc', now()))`)
	sync := func() {
		f.psql(`insert into runs default values`)
		load()
	}
	expect := func(titles string) {
		t.Helper()
		f.currentTitles(ofMergedWithoutMetadata)(titles)
		f.currentTitles(ofAppended)(titles)
	}
	f.live(sync, expect)
	titles := f.loseState()
	sync()
	expect(titles)
	f.inPostgres(`select count(*) from information_schema.columns where column_name = '_sdc_deleted_at'`, "0")
	f.inPostgres(`select "Employee_ID", count(*), count(_deleted_at) from workers_feed group by 1 order by 1`, `
		001|4|0
		002|4|2
		003|2|0
		004|3|2`) // the last run sent two rows and a delete again

	t.Log("each version has the runs that began and ended it, even if the feed was loaded twice")
	history := fmt.Sprintf(`select "Employee_ID", "Job_Title",
		(select count(*) from runs where began < valid_from), (select nullif(count(*), 0) from runs where began < valid_to)
		from (%s) page order by 1, 3`, f.blocks(changesPage, sqlSection, "sql")[ofHistory])
	for range 2 {
		expect(titles)
		f.inPostgres(history, `
			001|Analyst|1|2
			001|Manager|2|3
			001|Analyst|3|
			002|Buyer|1|2
			002|Buyer|3|4
			003||1|
			004|Clerk|2|3`)
		f.psql(`insert into workers_feed select * from workers_feed`)
	}
}

func TestChangesIntoDuckDBThroughS3(t *testing.T) {
	f := newShell(t, "target-duckdb").startFeed()
	s3, store := f.useBucket()
	store["access_key_id"], store["secret_access_key"] = s3.AccessKeyID, s3.SecretAccessKey
	f.set("change_store", store)
	f.writeJSON("target.json", object{"path": "warehouse.duckdb", "default_target_schema": "main", "hard_delete": true, "validate_records": true})
	sync := func() { f.sh(syncInto, "target-duckdb") }
	expect := func(titles string) { f.inDuckDB(`select employee_id, job_title from workers order by 1`, titles) }
	locks := func() string { return f.sh(`find "$1" -name 'lock-*' | wc -l`, s3.Folder()) }
	f.live(sync, expect)

	t.Log("a run that holds the lock keeps a second one out")
	f.change("001", worker("005", "Driver"))
	f.tenant.OnRequest(func(r wt.Request) wt.Fault {
		if r.Kind != wt.Data {
			return nil
		}
		f.write("asked", "")
		return wt.Hang()
	})
	const tap = `tap-workday-raas --config config.json --state all.state`
	f.background(`echo $$ > pid; exec `+tap, "asked")
	f.tenant.OnRequest(func(wt.Request) wt.Fault { return nil })
	stdout, stderr := f.exits(75, tap)
	f.contains(stderr, "another run is using the change store s3://pipelines/workday/workers-")
	f.equal("its records", gjson.Get(stdout, `..#(type=="RECORD")#|#`).Raw, "0")

	t.Log("it is killed, and the next run goes on")
	f.sh(`kill -KILL "$(cat pid)"`)
	f.equal("locks after the kill", locks(), "1")
	sync()
	expect("002|Buyer\n003|\n005|Driver")
	f.equal("locks after the next run", locks(), "0")

	t.Log("a wrong key stops the report")
	_, stderr = f.exits(2, `TAP_WORKDAY_RAAS_CHANGE_STORE_SECRET_ACCESS_KEY=mistyped `+tap+` --config ENV`)
	f.contains(stderr, "the server answers 403")
}

func TestChangesIntoPyAirbyteThroughS3(t *testing.T) {
	f := newShell(t, "airbyte").startFeed()
	s3, store := f.useBucket()
	f.set("change_store", store)
	f.export("AWS_ACCESS_KEY_ID", s3.AccessKeyID)
	f.export("AWS_SECRET_ACCESS_KEY", s3.SecretAccessKey)
	f.export("AWS_SESSION_TOKEN", "")
	f.export("AIRBYTE_LOGGING_ROOT", f.dir)
	f.live(func() { f.sh(`python "$CHECKOUT/cmd/interop/testdata/pyairbyte.py"`) }, func(titles string) {
		f.inDuckDB(`select employee_id, job_title from workers where _deleted_at is null order by 1`, titles)
	})
	f.inDuckDB(`select employee_id, job_title, _ab_cdc_deleted_at is not null, _extracted_at = min(_extracted_at) over () from workers order by 1`, `
		001|Analyst|false|false
		002|Buyer|false|false
		003||false|true
		004||true|false`) // 003 was sent only once
}
