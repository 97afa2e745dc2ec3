//go:build interop

package interop

import (
	"path/filepath"
	"testing"

	wt "tap-workday-raas/tap/workdaytest"
)

// TestBatch is the life of a Meltano project that loads through batch files. Each step starts from the tables that the last one left.
func TestBatch(t *testing.T) {
	d := newMeltanoShell(t)
	d.export("PATH", filepath.Dir(binary)+":"+d.sh(`echo "$PATH"`))
	project{d, d.startWorkday()}.live(t, []step{
		{"the commands in the docs turn it on", project.useBatches},
		{"values are exact", project.firstBatches},
		{"updates and soft deletes", project.changedBatches},
		{"a failed report leaves its table", project.failedReportsBatches},
		{"a failed target loses nothing", project.failedTargetsBatches},
		{"a row returns, and hard deletes", project.hardDeletedBatches},
		{"only changes, with delete records", project.batchesOfChanges},
	})
}

const (
	batchFiles   = `find .meltano/batches -type f | sort`
	livePayments = `select "ID" from payments where _sdc_deleted_at is null order by 1`
)

func (p project) useBatches() {
	p.initMeltano()
	p.sh(`meltano add --no-install --from-ref "$CHECKOUT/docs/meltano-plugin.yml" tap-workday-raas`)
	p.configure()
	p.sh(p.blocks("docs/loading.md", "PostgreSQL", "sh")[0])
	p.sh(`meltano config set tap-workday-raas batch_config.batch_size 25`)
}

func (p project) firstBatches() {
	p.sh(meltanoRun)
	p.expectExactPayments()
	p.inPostgres(`select count(*), count(_sdc_deleted_at), count(_sdc_table_version), count(_sdc_extracted_at) from payments`, "3|0|3|3")
	p.inPostgres(`select count(*), count(_sdc_deleted_at) from workers`, "60|0")
	p.inPostgres(`select count(*), count(_sdc_received_at) from journal_lines`, "100|0") // which only a RECORD gets
}

func (p project) changedBatches() {
	loaded := lines(p.sh(batchFiles))
	p.workday.workADay()
	p.workday.deletePayment("002")
	p.sh(meltanoRun)
	p.inPostgres(sentLast, "5")
	p.inPostgres(`select count(*), count(*) filter (where "Job_Title" = 'Team Lead'), count(_sdc_deleted_at) from workers`, "62|3|0")
	p.inPostgres(`select "ID" from payments where _sdc_deleted_at is not null`, "002")
	p.equal("the first run's files that are left", p.sh(`ls "$@" 2> /dev/null || true`, loaded...), "")
}

func (p project) failedReportsBatches() {
	const table = `select * from payments order by "ID"`
	before := p.psql(table)
	p.workday.cutPayments(p.t)
	p.exits(1, meltanoRun)
	p.inPostgres(table, before)
	p.inPostgres(`select report from _sync_runs where status = 'failed'`, "payments")
}

func (p project) failedTargetsBatches() {
	p.workday.Edit(payments.Name, func(r *wt.Report) { r.Put("ID", wt.Row{"ID": "004"}) })
	p.psql(`alter table payments add constraint refuse check ("ID" <> '004')`)
	p.exits(1, meltanoRun)
	p.inPostgres(livePayments, "001\n003")
	unconfirmed := lines(p.sh(batchFiles))

	p.psql(`alter table payments drop constraint refuse`)
	p.sh(meltanoRun)
	p.inPostgres(livePayments, "001\n003\n004")
	p.sh(`touch -d '2 days ago' "$@"`, unconfirmed...) // they are still there, until the next step
}

func (p project) hardDeletedBatches() {
	p.workday.Edit(payments.Name, func(r *wt.Report) { r.Put("ID", wt.Row{"ID": "002"}) })
	p.workday.deletePayment("003")
	p.workday.Edit(wt.JournalLines, func(r *wt.Report) { r.Drop(0) })
	p.sh(`TAP_WORKDAY_RAAS_RESYNC_ID=first TARGET_POSTGRES_HARD_DELETE=true ` + meltanoRun)
	p.inPostgres(`select "ID", _sdc_deleted_at from payments order by 1`, "001|\n002|\n004|")
	p.inPostgres(`select count(*), count(_sdc_deleted_at) from journal_lines`, "99|0")
	p.inPostgres(`select count(*), count(_sdc_deleted_at) from workers`, "62|0")
	p.equal("runs that have files", p.sh(batchFiles+` | cut -d - -f 3 | uniq | wc -l`), "1")
}

func (p project) batchesOfChanges() {
	entry := p.workday.paymentsEntry()
	entry["send"] = "changes"
	p.workday.config["reports"], p.workday.config["resync_id"] = []object{entry}, "first"
	p.workday.config["change_store"], p.workday.config["hash_key"] = object{"url": p.path("changes")}, "a secret of the test"
	p.configure()
	p.sh(meltanoRun)

	p.workday.Edit(payments.Name, func(r *wt.Report) { r.Put("ID", wt.Row{"ID": "004", "Payee": "Ada"}) })
	p.workday.deletePayment("002")
	p.sh(meltanoRun)
	p.inPostgres(`select rows_sent from _sync_runs order by finished_at desc limit 1`, "2")
	p.inPostgres(`select "ID", "Payee", _deleted_at is not null, _sdc_deleted_at is not null from payments where "ID" > '001' order by 1`, `
		002||t|t
		004|Ada|f|f`)
	p.inPostgres(livePayments, "001\n004")
}
