package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"tap-workday-raas/tap/config"
	wd "tap-workday-raas/tap/workdaytest"
)

func TestThirtyReportsTakeUnderFiftyLinesAndLogUnderForty(t *testing.T) {
	t.Parallel()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	company := wd.Company{Seed: 1, Workers: 100, JournalLines: 100}
	tenant, err := wd.Start(company.Reports()...)
	check(err)
	defer tenant.Close()

	// The demo's reports ten times over, with relative URLs. init adds the last, and lays out the file.
	hostname, tenantName, _, _ := config.SplitURL(tenant.ReportURL(wd.Workers))
	short := strings.ReplaceAll(string(company.Config(tenant, wd.Username)), hostname+"/ccx/service/customreport2/"+tenantName+"/", "")
	var settings object
	check(json.Unmarshal([]byte(short), &settings))
	var reports []object
	for i := 1; i < 30; i++ {
		report := maps.Clone(settings["reports"].([]any)[i%3].(object))
		report["report_name"] = fmt.Sprint("report_", i)
		reports = append(reports, report)
	}
	settings["reports"], settings["hostname"], settings["tenant"] = reports, hostname, tenantName
	doc, err := json.Marshal(settings)
	check(err)
	dir := t.TempDir()
	path := filepath.Join(dir, "config.json")
	check(os.WriteFile(path, doc, 0o600))
	check(exec.CommandContext(t.Context(), program, "init", tenant.ReportURL(wd.CostCenters), "--key", "Cost_Center_ID", "--config", path).Run())
	doc, err = os.ReadFile(path)
	check(err)
	lines := strings.Count(string(doc), "\n")
	if lines >= 50 || strings.Count(string(doc), "\n    {") != 30 || strings.Count(string(doc), hostname) != 1 {
		t.Fatalf("the config has %d lines, or not one for each report, or repeats the host:\n%s", lines, doc)
	}
	t.Logf("the config has %d lines", lines)

	var state string
	for _, run := range []string{"first load", "idle run"} {
		check(os.WriteFile(filepath.Join(dir, "state.json"), []byte(state), 0o600))
		var log strings.Builder
		cmd := exec.CommandContext(t.Context(), program, "--config", "config.json", "--state", "state.json")
		cmd.Dir, cmd.Stderr = dir, &log
		output, err := cmd.Output()
		lines := strings.Count(log.String(), "\n") - strings.Count(log.String(), "INFO METRIC")
		if err != nil || lines >= 40 || strings.Count(log.String(), ": sent ") != 30 {
			t.Fatalf("the %s logged %d lines (%v):\n%s", run, lines, err, &log)
		}
		t.Logf("the %s logged %d lines", run, lines)
		state = gjson.GetBytes(output, `..#(type=="STATE")#|@reverse|0.value`).Raw
	}
}
