//go:build interop

package interop

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	wt "tap-workday-raas/tap/workdaytest"
)

const (
	meltanoRun     = `meltano run "$@" tap-workday-raas target-postgres`
	runWithJSONLog = `meltano --log-format=json run tap-workday-raas target-postgres`
)

// newMeltanoShell has Meltano and a database, and no tap on its PATH.
func newMeltanoShell(t *testing.T) *shell {
	t.Helper()
	d := newShell(t)
	d.export("PATH", filepath.Dir(install(t, "meltano").Program("meltano"))+":"+os.Getenv("PATH"))
	d.export("UV_CONSTRAINT", pins("meltanolabs-target-postgres"))
	d.export("PGOPTIONS", "-c search_path=workday")
	d.usePostgres()
	return d
}

func (d *shell) initMeltano() {
	d.t.Helper()
	d.sh(`meltano init --force . && meltano add --from-ref "$CHECKOUT/docs/examples/target-postgres.yml" target-postgres`)
}

func TestMeltanoIntoPostgres(t *testing.T) {
	d := newMeltanoShell(t)
	d.sh(copySource)
	terminals := d.blocks("docs/meltano.md", "Into PostgreSQL", "sh")
	d.background(terminals[0], "playground/config.json")
	d.contains(d.sh(terminals[1]), " 2000\n(1 row)")
	d.inPostgres(`select (select count(*) from cost_centers), count(*) from journal_lines`, "48|5000")
}

func TestCommandsThatInitPrints(t *testing.T) {
	d := newMeltanoShell(t)
	d.export("PATH", filepath.Dir(binary)+":"+d.sh(`echo "$PATH"`))
	w := d.startWorkday()
	d.export("TAP_WORKDAY_RAAS_PASSWORD", wt.Password)
	printed := d.sh(`tap-workday-raas init "$1" --config 'my config.json' --username "$2" \
		--dates change --suggest-key --hash Email`, w.ReportURL(wt.Workers), wt.Username)
	d.sh(`meltano init project && cd project` + "\n" + regexp.MustCompile(`(?s)meltano add .*done\n`).FindString(printed) +
		`meltano invoke tap-workday-raas > ../meltano.jsonl`)
	const records = ` | jq -c '.record | values' | sort`
	d.equal("records", d.sh(`cat meltano.jsonl`+records), d.sh(`tap-workday-raas --config 'my config.json' --config ENV`+records))
	d.equal("workers", d.sh(`cat meltano.jsonl`+records+` | wc -l`), "60")
}

// A project is a Meltano project that loads a tenant into PostgreSQL.
type project struct {
	*shell
	workday workday
}

// TestMeltano is one project's life. Each step starts from the tables that the last one left.
func TestMeltano(t *testing.T) {
	d := newMeltanoShell(t)
	project{d, d.startWorkday()}.live(t, []step{
		{"add and install", project.install},
		{"config test", project.configTest},
		{"select", project.deselect},
		{"values are exact", project.firstRun},
		{"the second run uses the state", project.secondRun},
		{"the SQL in the docs runs", project.queries},
		{"a failed run leaves the table", project.failedRun},
		{"new columns", project.newColumns},
		{"full refresh", project.fullRefresh},
		{"a resync deletes", project.resync},
		{"a schedule runs, but not twice at once", project.schedule},
	})
}

type step struct {
	name string
	run  func(project)
}

// live takes the steps in order, until one fails.
func (p project) live(t *testing.T, steps []step) {
	for _, step := range steps {
		if !t.Run(step.name, func(t *testing.T) { step.run(project{p.in(t), p.workday}) }) {
			return
		}
	}
}

func (p project) install() {
	p.initMeltano()
	p.write("plugin.yml", read(p.t, checkout+"/docs/meltano-plugin.yml")+"pip_url: "+checkout+"\n")
	p.sh(`meltano add --no-install --from-ref plugin.yml tap-workday-raas && meltano install tap-workday-raas`)
	p.configure()
}

func (p project) configure() {
	p.workday.config["audit_stream"] = true
	var env strings.Builder
	for name, value := range p.workday.config {
		if _, isText := value.(string); !isText {
			value, _ = json.Marshal(value) // it was read from JSON
		}
		fmt.Fprintf(&env, "TAP_WORKDAY_RAAS_%s='%s'\n", strings.ToUpper(name), value)
	}
	p.write(".env", env.String())
}

func (p project) configTest() {
	p.sh(`meltano config test tap-workday-raas`)
	stdout, stderr := p.exits(1, `TAP_WORKDAY_RAAS_PASSWORD=wrong meltano config test tap-workday-raas`)
	p.contains(stdout+stderr, "password")
}

// deselect leaves out Cost_Center_-_ID, and Issued in the group Certifications.
func (p project) deselect() {
	p.sh(p.blocks("docs/meltano.md", "Select", "sh")[0])
}

func (p project) firstRun() {
	p.sh(meltanoRun)
	p.expectExactPayments()
	p.inPostgres(`select count(*), bool_or(to_jsonb(workers) ? 'Cost_Center_-_ID') from workers`, "60|f")
	p.inPostgres(`select distinct jsonb_object_keys(unnest("Certifications")) from workers`, "Name")
}

func (p project) expectExactPayments() {
	p.inPostgres(`select "ID", "Payee", "Amount", "Due", "Paid_At", "Approved", "Bank_-_Code", "Lines"[1]->'Part' from payments order by 1`, `
		001|Zoë "田中", O’Neil|12345678901234567.891|2024-01-31|2024-11-03 08:30:00.123|t|0042|12345678901234567.89
		002|Søren|-0.1|2024-02-29|2024-11-03 09:30:00.123|f||
		003|||||||`)
	p.inPostgres(`select distinct pg_typeof("Amount"), pg_typeof("Due"), pg_typeof("Paid_At"), pg_typeof("Lines") from payments`,
		"numeric|date|timestamp without time zone|jsonb[]")
}

// sentLast counts the workers that the latest run sent.
const sentLast = `select rows_sent from _sync_runs where report = 'workers' order by finished_at desc limit 1`

func (p project) secondRun() {
	p.workday.workADay()
	p.workday.deletePayment("002")
	_, log := p.exits(0, runWithJSONLog)
	p.inPostgres(sentLast, "5")
	p.inPostgres(`select count(*), count(*) filter (where "Job_Title" = 'Team Lead'), count(_sdc_deleted_at) from workers`, "62|3|0")
	p.inPostgres(`select "ID" from payments where _sdc_deleted_at is not null`, "002")
	p.equal("the row count in Meltano's log",
		p.logged(log, `.metric_info | select(.metric == "record_count" and .tags.stream == "workers").value`), "5")
}

// logged applies a jq filter to the lines that Meltano parsed as the tap's.
func (p project) logged(log, filter string) string {
	p.write("log.jsonl", log)
	return p.sh(`jq -Rr 'fromjson? | select(.plugin_logger == "tap-workday-raas") | '"$1" log.jsonl`, filter)
}

func (p project) queries() {
	allowances := strings.TrimRight(p.blocks("docs/meltano.md", "Groups", "sql")[0], ";\n")
	var report strings.Builder
	check(p.t, p.workday.Render(&report, wt.Workers, ""))
	amounts := gjson.Get(report.String(), "Report_Entry.#.Allowances.#.Amount|@flatten").Raw
	p.inPostgres(`select count(*), sum(amount) from (`+allowances+`) as found`,
		p.psql(`select count(*), sum(value::numeric) from json_array_elements_text('`+amounts+`')`))

	audit := p.blocks("docs/completeness.md", "", "sql")
	p.contains(p.psql(audit[0]), "|succeeded|5|5|5|0")
	p.equal("runs listed", fmt.Sprint(len(lines(p.psql(audit[1])))), "8")
}

func (p project) failedRun() {
	const table = `select * from payments order by "ID"`
	before := p.psql(table)
	p.workday.cutPayments(p.t)
	_, log := p.exits(1, runWithJSONLog)
	p.equal("the error in Meltano's log", p.logged(log, `select(.level == "error") | .stream_name, .tap.error.code`), "payments\ncut")
	p.inPostgres(table, before)
	p.inPostgres(`select report from _sync_runs where status = 'failed'`, "payments")
}

const workersHaveFee = `select bool_or(to_jsonb(workers) ? 'Fee') from workers`

// newColumns come in behind Meltano's cached catalog.
func (p project) newColumns() {
	for _, report := range []string{payments.Name, wt.Workers} {
		p.workday.Edit(report, func(r *wt.Report) {
			r.Columns = append(r.Columns, wt.Column{Name: "Fee", Type: wt.Decimal})
			r.Rows[0]["Fee"] = "1.50"
		})
	}
	_, log := p.exits(0, meltanoRun)
	p.inPostgres(`select "Fee", pg_typeof("Fee") from payments where "ID" = '001'`, "1.50|numeric")
	p.inPostgres(workersHaveFee, "f") // as others are deselected
	p.contains(log, "add_columns")

	p.sh(`TAP_WORKDAY_RAAS_RESYNC_ID=first `+meltanoRun, "--refresh-catalog")
	p.inPostgres(workersHaveFee, "f")
}

func (p project) fullRefresh() {
	p.workday.Edit(wt.JournalLines, func(r *wt.Report) { r.Drop(0) })
	p.sh(meltanoRun, "--full-refresh")
	p.inPostgres(sentLast, "62")
	p.inPostgres(`select count(*), count(_sdc_deleted_at) from journal_lines`, "100|0")
	p.inPostgres(`select "ID" from payments where _sdc_deleted_at is null order by 1`, "001\n003")
	p.inPostgres(workersHaveFee, "t") // with no state, the tap cannot tell that it is new
}

func (p project) resync() {
	p.sh(`printf '%s\n' TAP_WORKDAY_RAAS_RESYNC_ID=second TARGET_POSTGRES_HARD_DELETE=true >> .env;` + meltanoRun)
	p.inPostgres(`select count(*), count(_sdc_deleted_at) from journal_lines`, "99|0")
	p.inPostgres(`select count(*), count(_sdc_deleted_at) from workers`, "62|0")
	p.inPostgres(`select "ID" from payments order by 1`, "001\n003")
}

func (p project) schedule() {
	overlap := p.workday.duringRequest(p.command(`meltano schedule run workday-mornings`))
	p.workday.deletePayment("003")
	p.sh(p.blocks("docs/scheduling.md", "Meltano", "sh")[0])
	p.inPostgres(`select "ID" from payments`, "001")
	p.inPostgres(sentLast, "5") // those within the lookback
	p.contains(overlap(), "already running")
}
