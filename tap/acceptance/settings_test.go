package acceptance

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/workdaytest"
)

// kinds holds what makes a report of each kind. A file drop also gets its folder.
var kinds = map[string]object{
	"full":              {},
	"full with prompts": {"sync": "full", "start_prompt": "From", "end_prompt": "To"},
	"as-of":             {"end_prompt": "To"},
	"history":           {"end_prompt": "To", "history": "day"},
	"incremental":       {"start_prompt": "From", "end_prompt": "To"},
	"start prompt only": {"start_prompt": "From"},
	"from_start":        {"sync": "from_start", "start_prompt": "From", "end_prompt": "To"},
	"replace":           {"files.mode": "replace"},
	"latest":            {"files.mode": "latest"},
	"append":            {"files.mode": "append"},
	"replace over SFTP": {"files.mode": "replace"},
}

// probe is a value of a setting that must change what its runs do, and the settings that go with it.
type probe struct {
	value any
	given object
	late  bool // it is set after the first run
	grows bool // the report gains a column after the first run
}

var (
	controlled  = object{"control.report_url": "$TENANT/Pay_Control", "control.count_column": "Count"}
	summed      = and(controlled, object{"control.sums": []object{{"column": "Pay", "control_column": "Total_Pay"}}})
	signedIn    = and(controlled, object{"control.credentials.username": workdaytest.Username, "control.credentials.password": workdaytest.Password})
	partitioned = object{"partition.prompt": "Org!WID", "partition.values": []string{"org0", "org1"}}
	listed      = object{"partition.prompt": "Org!WID", "partition.values_from.report_url": "$TENANT/Orgs", "partition.values_from.column": "All"}
	prompted    = object{"prompts": []object{{"name": "Org!WID", "value": "org0"}}}
	renamed     = object{"rename_columns": []object{{"column": "Dept", "to": "Unit"}}}
	typed       = object{"files.types": []object{{"column": "Pay", "type": "decimal"}}}
)

func and(a, b object) object {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return both
}

var probes = map[string]probe{
	"report_url":         {value: "$TENANT/Orgs"},
	"report_name":        {value: "other"},
	"key_properties":     {value: "Dept"},
	"prompts.0.name":     {value: "Nothing", given: prompted},
	"prompts.0.value":    {value: "org1", given: prompted},
	"start_prompt":       {value: "Nothing"},
	"end_prompt":         {value: "Nothing"},
	"sync":               {value: "from_start"},
	"history":            {value: "week"},
	"start_date":         {value: "2026-02-20"},
	"lookback":           {value: "9d"},
	"window":             {value: "9d"},
	"full_refresh_every": {value: "1h"},

	"partition.prompt":                 {value: "Nothing", given: partitioned},
	"partition.values":                 {value: "org0", given: partitioned},
	"partition.values_from.report_url": {value: "$TENANT/Nothing", given: listed},
	"partition.values_from.column":     {value: "First", given: listed},

	"include_columns": {value: "Dept"},
	"exclude_columns": {value: "Dept"},
	"hash_columns":    {value: "Dept"},
	"add_columns":     {value: "Bonus"},
	"schema_changes":  {value: "fail", given: object{"max_shrink": 1}, grows: true},
	"max_shrink":      {value: 1},
	"send":            {value: "changes"},
	"min_rows":        {value: 1000},
	"resync_id":       {value: "again", late: true},

	"rename_columns.0.column": {value: "Pay", given: renamed},
	"rename_columns.0.to":     {value: "Team", given: renamed},

	"control.report_url":            {value: "$TENANT/Nothing", given: controlled},
	"control.count_column":          {value: "Total_Pay", given: controlled},
	"control.sums.0.column":         {value: "Nothing", given: summed},
	"control.sums.0.control_column": {value: "Count", given: summed},
	"control.tolerance":             {value: 1000, given: object{"control.report_url": "$TENANT/Pay_Control"}},

	"control.credentials.username":       {value: "nobody", given: signedIn},
	"control.credentials.password":       {value: "wrong", given: signedIn},
	"control.credentials.client_id":      {value: "wrong", given: signedIn},
	"control.credentials.client_secret":  {value: "wrong", given: signedIn},
	"control.credentials.refresh_token":  {value: "wrong", given: signedIn},
	"control.credentials.isu":            {value: "wrong", given: signedIn},
	"control.credentials.private_key":    {value: "wrong", given: signedIn},
	"control.credentials.auth_method":    {value: "jwt_bearer", given: signedIn},
	"control.credentials.token_endpoint": {value: "$TENANT/token", given: signedIn},
	"control.credentials.hostname":       {value: "sandbox.example.com", given: signedIn},
	"control.credentials.tenant":         {value: "sandbox", given: signedIn},

	"files.url":                 {value: "https://example.com"},
	"files.directory":           {value: "/nowhere"},
	"files.pattern":             {value: "pay1*"},
	"files.mode":                {value: "latest", given: object{"max_shrink": 1}},
	"files.username":            {value: "nobody"},
	"files.password":            {value: "wrong"},
	"files.private_key":         {value: "wrong"},
	"files.passphrase":          {value: "wrong"},
	"files.host_key":            {value: "wrong"},
	"files.pgp_private_key":     {value: "wrong"},
	"files.pgp_passphrase":      {value: "wrong"},
	"files.xsd_file":            {value: "nowhere.xsd"},
	"files.types.0.column":      {value: "Nothing", given: typed},
	"files.types.0.type":        {value: "text", given: typed},
	"files.delimiter":           {value: ";"},
	"files.encoding":            {value: "windows-1252"},
	"files.skip_rows":           {value: 1},
	"files.skip_last_rows":      {value: 1},
	"files.date_format":         {value: "DD/MM/YYYY", given: object{"files.types": []object{{"column": "Day", "type": "date"}}}},
	"files.decimal_separator":   {value: ",", given: typed},
	"files.delete_after_load":   {value: true, given: object{"max_shrink": 1, "key_properties": nil}},
	"files.deleted_on_download": {value: true},
	"files.environment":         {value: "elsewhere"},
}

// reportSettings lists the path of every setting in a part of the schema that holds no others.
func reportSettings(object gjson.Result, prefix string) (paths []string) {
	for name, setting := range object.Get("properties").ForEach {
		inner := slices.Concat(reportSettings(setting, prefix+name.Str+"."), reportSettings(setting.Get("items"), prefix+name.Str+".0."))
		if inner == nil {
			inner = []string{prefix + name.Str}
		}
		paths = append(paths, inner...)
	}
	return paths
}

func TestEverySettingOfAReportIsObeyedOrRefused(t *testing.T) {
	t.Parallel()
	for kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			plain := newProbedReport(t, kind).play(nil, nil, false)
			if again := newProbedReport(t, kind).play(nil, nil, false); plain != again || strings.HasPrefix(plain, refused) {
				t.Fatalf("the plain config must load, and do the same twice:\n%s\n%s", plain, again)
			}
			for _, path := range reportSettings(gjson.GetBytes(config.Schema(), "properties.reports.items"), "") {
				probe, ok := probes[path]
				if !ok {
					t.Fatalf("%s has no probe", path)
				}
				if kinds[kind][path] == probe.value { // the kind has that value already
					probe.value = map[string]string{"sync": "full", "files.mode": "append"}[path]
				}
				early, late := and(object{}, probe.given), object{}
				map[bool]object{false: early, true: late}[probe.late][path] = probe.value
				with, without := newProbedReport(t, kind).play(early, late, probe.grows), plain
				if strings.HasPrefix(with, refused) {
					continue
				}
				if len(probe.given) > 0 {
					without = newProbedReport(t, kind).play(probe.given, nil, probe.grows)
				}
				if with == without {
					t.Errorf("%s is ignored; with and without it:\n%s", path, with)
				}
			}
		})
	}
}

const refused = "refused: "

// probedReport is a report of one kind, which is synced, loses most of its pay, and is synced twice more.
type probedReport struct {
	*pipeline
	tenant *workdaytest.Tenant
	inbox  *inbox // nil unless the report is a file drop
	report string // as JSON
}

func newProbedReport(t *testing.T, kind string) *probedReport {
	pr := &probedReport{pipeline: newPipeline(t, false)}
	report := workdaytest.Report{
		Name:    "Pay",
		Columns: []workdaytest.Column{{Name: "ID"}, {Name: "Dept"}, {Name: "Pay", Type: workdaytest.Decimal}, {Name: "Updated", Type: workdaytest.DateTime}},
		Prompts: append(workdaytest.Range("From", "To", workdaytest.DateTime, "Updated"), workdaytest.Instances("Org", "Org")),
	}
	for i := range probedRows {
		report.Rows = append(report.Rows, payRow(i))
	}
	pr.tenant = pr.serve(report, workdaytest.Control("Pay_Control", report, "Pay"), workdaytest.Report{
		Name: "Orgs", Columns: []workdaytest.Column{{Name: "All"}, {Name: "First"}},
		Rows: []workdaytest.Row{{"All": "org0", "First": "org0"}, {"All": "org1", "First": "org0"}},
	})
	pr.tenant.SetClock(payday)
	login := pr.config
	if kinds[kind]["files.mode"] == nil {
		pr.set(object{"report_url": "$TENANT/Pay", "key_properties": "ID"})
	} else {
		pr.inbox = newInbox(pr.pipeline, "", strings.HasSuffix(kind, "SFTP"))
		pr.set(pr.inbox.report)
	}
	pr.config = and(login, object{"start_date": "2026-01-25", "retry_for": "0"})
	if kind == "history" {
		pr.config["timezone"] = "Europe/Istanbul" // where a day ends between the runs
	}
	pr.addChangeStore()
	pr.set(kinds[kind])
	return pr
}

const probedRows = 24

func (pr *probedReport) set(settings object) {
	// A path's section is set before it.
	for _, path := range slices.Sorted(maps.Keys(settings)) {
		var err error
		pr.report, err = sjson.Set(pr.report, path, settings[path])
		pr.must(err)
	}
	pr.report = strings.ReplaceAll(pr.report, "$TENANT", strings.TrimSuffix(pr.tenant.ReportURL("Pay"), "/Pay"))
	pr.config["reports"] = []json.RawMessage{[]byte(pr.report)}
}

// play tells all that the runs asked for, sent, deleted and failed with.
func (pr *probedReport) play(early, late object, grows bool) string {
	defer pr.tenant.Close()
	var seen []string
	for run, settings := range []object{early, late, nil} {
		pr.set(settings)
		if _, err := config.Load([]string{pr.file("config.json", pr.config)}); err != nil {
			return refused + err.Error()
		}
		if run < 2 {
			pr.deliver(run, grows && run > 0)
		}
		r := pr.sync()
		for _, failure := range fault.All(r.err) {
			seen = append(seen, fmt.Sprintln(run, "failed with", failure.Code.Name))
		}
		for _, m := range r.messages {
			if m.kind == "RECORD" || m.kind == "SCHEMA" {
				record, _ := sjson.Delete(m.record.Raw, "_extracted_at")
				seen = append(seen, fmt.Sprintln(run, m.stream, record, m.line.Get("schema.properties.@keys"), m.line.Get("key_properties")))
			}
		}
		if strings.Contains(string(pr.state["pay"]), `"again"`) {
			seen = append(seen, fmt.Sprintln(run, "took the resync_id"))
		}
		pr.tenant.SetClock(payday.Add(2 * time.Hour))
	}
	for _, request := range pr.tenant.Requests(workdaytest.Data, "") {
		seen = append(seen, fmt.Sprintln(request.Account, request.URL))
	}
	if pr.inbox != nil {
		left, err := os.ReadDir(pr.inbox.folder)
		pr.must(err)
		seen = append(seen, fmt.Sprintln(len(left), "files are left"))
		_, err = pr.tap(nil).Discover(pr.t.Context())
		seen = append(seen, fmt.Sprintln("discovery fails:", err != nil))
	}
	slices.Sort(seen)
	return strings.Join(seen, "")
}

// deliver gives a run its rows. In the second, every worker has changed and has no pay, which the guard stops.
func (pr *probedReport) deliver(run int, grown bool) {
	pay := []string{"7303.2", ""}[run]
	pr.tenant.Edit("Pay", func(r *workdaytest.Report) {
		for _, row := range r.Rows[:run*probedRows] {
			row["Pay"], row["Updated"] = pay, payday.Add(time.Hour)
		}
		if grown {
			r.Columns = append(r.Columns, bonusColumn)
		}
	})
	if pr.inbox == nil {
		return
	}
	file := "ID,Dept,Pay,Day\n"
	for i := range probedRows {
		file += fmt.Sprintf("E%d,Café,%s,01/02/2024\n", i, pay)
	}
	if grown {
		file = strings.Replace(strings.ReplaceAll(file, "\n", ",5\n"), "Day,5", "Day,Bonus", 1)
	}
	if report := gjson.Parse(pr.report); report.Get("files.mode").Str == "replace" && report.Get("key_properties").Value() != nil {
		_ = os.Remove(filepath.Join(pr.inbox.folder, "pay0.csv")) // or the snapshot would have each key twice
	}
	pr.inbox.deliver(fmt.Sprintf("pay%d.csv", run), file)
}
