//go:build interop

package interop

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	wt "tap-workday-raas/tap/workdaytest"
)

func TestMeltanoKeepsADefaultSecretAndSelectsGroups(t *testing.T) {
	d := newMeltanoShell(t)
	d.export("PATH", filepath.Dir(binary)+":"+d.sh(`echo "$PATH"`))
	w := d.startWorkday()
	const set = `meltano config set tap-workday-raas "$1" "$2"`
	d.sh(`meltano init --force . && meltano add --from-ref "$CHECKOUT/docs/meltano-plugin.yml" tap-workday-raas`)
	d.export("TAP_WORKDAY_RAAS_USERNAME", wt.Username)
	d.export("TAP_WORKDAY_RAAS_PASSWORD", wt.Password)
	d.sh(set, "reports", fmt.Sprintf(`[{"report_url": %[1]q, "control": {"report_url": %[1]q}}]`, w.ReportURL(wt.Workers)))
	d.sh(set, "report_defaults", fmt.Sprintf(`{"exclude_columns": ["Email"], "control": {"credentials": {"username": %q}}}`, wt.Username))
	d.sh(set, "report_defaults.control.credentials.password", wt.Password)
	d.contains(d.read(".env"), wt.Password)
	if shown := d.read("meltano.yml") + d.sh(`meltano config list tap-workday-raas`); strings.Contains(shown, wt.Password) {
		t.Errorf("the password shows in %s", shown)
	}

	d.sh(`meltano select tap-workday-raas workers Certifications`)
	_, log := d.exits(1, `meltano invoke tap-workday-raas || exit 1`)
	d.contains(log, "select workers.Certifications.*")
	d.sh(`meltano select tap-workday-raas workers '*'`)
	const columns = `meltano invoke tap-workday-raas | jq -c '.record | values | [has("Email"), has("Certifications")]' | uniq`
	d.equal("what is sent", d.sh(columns), "[false,true]")
	d.sh(`meltano select tap-workday-raas --exclude workers Certifications`)
	d.equal("what is sent", d.sh(columns), "[false,false]")
}
