//go:build interop

package interop

import (
	"path/filepath"
	"strings"
	"testing"

	wt "tap-workday-raas/tap/workdaytest"
)

const copySource = `cp -R "$CHECKOUT"/{go.mod,go.sum,catalog,cmd,docs,protocol,tap} .`

func TestREADME(t *testing.T) {
	d := newShell(t, "target-jsonl")
	d.sh(copySource)
	d.export("GOBIN", d.path("bin"))
	d.export("PATH", d.path("bin")+":"+d.sh(`echo "$PATH"`))
	terminals := d.blocks("README.md", "", "sh")
	d.background(terminals[0], "playground/config.json")
	d.sh(terminals[1])
	d.equal("files", d.sh(`cd playground; head -c 4 workers.parquet; echo; cat *.jsonl | wc -l`), "PAR1\n48")
}

func TestGettingStarted(t *testing.T) {
	d := newShell(t, "target-jsonl", "meltanolabs-target-postgres")
	d.usePostgres()
	d.export("WORKERS_URL", d.startWorkday().ReportURL(wt.Workers))
	d.export("PASSWORD", wt.Password)
	printed := d.sh("rm config.json\n" + d.blocks("docs/getting-started.md", "Write the config", "sh")[0] +
		d.blocks("docs/getting-started.md", "Sync", "sh")[0] + d.blocks("docs/getting-started.md", "Load PostgreSQL", "sh")[0])
	d.contains(printed, " 60\n(1 row)")
	d.equal("rows, which the second run does not repeat", d.sh(`cat workers-*.jsonl | wc -l`), "60")
}

func TestHashByHand(t *testing.T) {
	d := newShell(t)
	w := d.startWorkday()
	w.Edit(payments.Name, func(r *wt.Report) { r.Rows[0]["Payee"] = "ada@example.com" })
	report := w.paymentsEntry()
	report["hash_columns"] = []string{"Payee"}
	w.config["reports"], w.config["hash_key"] = []object{report}, "a long random secret"
	d.writeJSON("config.json", w.config)
	d.export("HASH_KEY", "a long random secret")
	_, hash, _ := strings.Cut(d.sh(d.blocks("docs/privacy.md", "Hash columns", "sh")[0]), "= ")
	d.equal("the hash", d.sh(`tap-workday-raas --config config.json | jq -r '.record | select(.ID == "001").Payee'`), hash)
}

func TestCronExample(t *testing.T) {
	d := newShell(t, "target-jsonl")
	d.startWorkday()
	d.export("FOLDER", d.dir)
	d.export("PATH", filepath.Join(checkout, "docs/examples")+":"+d.sh(`echo "$PATH"`))
	d.sh(d.blocks("docs/scheduling.md", "cron", "sh")[0])
	d.equal("rows of a first load and a resync", d.sh(`cat workers-*.jsonl | wc -l`), "120")
}
