//go:build interop

package interop

import (
	"strings"
	"testing"
)

func TestCronScript(t *testing.T) {
	d := newShell(t, "target-jsonl")
	d.background(`tap-workday-raas demo --serve .`, "config.json")
	const sync = `"$CHECKOUT/docs/examples/sync.sh" . "$@"`
	const count = `for s in cost_centers workers; do cat $s-*.jsonl | wc -l; done`

	t.Log("the second run starts from the first one's state")
	d.sh(sync, "target-jsonl")
	d.sh(sync, "target-jsonl")
	d.equal("rows", d.sh(count), "96\n2000")
	state := d.read("all.state")

	t.Log("a run is skipped while the lock is held")
	d.exits(99, `flock all.lock `+sync, "target-jsonl")

	t.Log("a target that fails leaves the state")
	for _, printed := range []string{"", `{"bookmarks":{"wor`, "null", "{}", `{"level":"error"}`} {
		d.exits(3, sync, "sh", "-c", `cat > /dev/null; printf %s "$0"; exit 3`, printed)
		d.equal("state after "+printed, d.read("all.state"), state)
	}

	t.Log("one report has a lock and a state of its own")
	d.sh(`REPORT=workers flock all.lock `+sync, "target-jsonl")
	d.equal("rows", d.sh(count), "96\n4000")
	d.equal("bookmarks", d.sh(`jq -c '.bookmarks | keys' workers.state`), `["workers"]`)

	t.Log("flags before -- go to the tap")
	_, log := d.exits(0, sync, "--resync", "workers", "--quiet", "--", "target-jsonl")
	d.equal("rows", d.sh(count), "144\n6000")
	if strings.Contains(log, "workers: sent") {
		t.Errorf("the log is not quiet:\n%s", log)
	}
	d.exits(2, sync, "--quiet", "target-jsonl")
	d.exits(2, `"$CHECKOUT/docs/examples/sync.sh"`)

	t.Log("a report that fails does not cost the others their progress")
	d.sh(`rm all.state; jq '.reports[0].report_url += "_Gone"' config.json > new.json; mv new.json config.json`)
	d.exits(2, sync, "target-jsonl")
	d.equal("bookmarks", d.sh(`jq -c '.bookmarks | keys' all.state`), `["journal_lines","workers"]`)
}
