package wizard

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"tap-workday-raas/cmd/internal/term"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/workday/tokenstore"
	wd "tap-workday-raas/tap/workdaytest"
)

// cell is in every row, and must never be shown.
const cell = "CELL"

var wednesday = time.Date(2026, 3, 4, 18, 0, 0, 0, time.UTC)

// visit is a user with a tenant, an environment and some flags.
type visit struct {
	*testing.T
	tenant *wd.Tenant
	Flags
	env    map[string]string
	script map[string][][]string // answers by title, in turn; nil for no terminal
	asked  []string
	shown  bytes.Buffer
}

func newVisit(t *testing.T) *visit {
	pay := wd.Report{
		Name: "Pay",
		Columns: []wd.Column{
			{Name: "Employee_ID"}, {Name: "Email"}, {Name: "Spare_ID"}, {Name: "Paid", Type: wd.Date}, {Name: "Amount", Type: wd.Decimal},
			{Name: "Active", Type: wd.Boolean}, {Name: "Updated", Type: wd.DateTime},
			{Name: "Dependents", Type: wd.Group, Children: []wd.Column{{Name: "First_Name"}, {Name: "Relation"}}},
		},
		Prompts: append(wd.Range("Updated_From", "Updated_To", wd.DateTime, "Updated"), wd.Prompt{Name: "Organization"}),
	}
	for i := range 30 {
		row := wd.Row{
			"Employee_ID": fmt.Sprint(cell, i/2), "Email": fmt.Sprint(cell, i), "Paid": wednesday.AddDate(0, -i%2, 0), "Amount": i,
			"Active": true, "Updated": wednesday.AddDate(0, 0, -90+i), "Dependents": []wd.Row{{"First_Name": cell}},
		}
		if i > 0 {
			row["Spare_ID"] = fmt.Sprint(cell, i)
		}
		pay.Rows = append(pay.Rows, row)
	}
	tenant, err := wd.Start(pay, wd.Report{Name: "Sites", Columns: []wd.Column{{Name: "Code"}}, Rows: []wd.Row{{"Code": cell}}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tenant.Close)
	tenant.SetClock(wednesday)
	return &visit{
		T: t, tenant: tenant,
		Flags: Flags{URLs: []string{tenant.ReportURL("Pay")}, Config: filepath.Join(t.TempDir(), "config.json")},
		env:   map[string]string{"USERNAME": wd.Username, "PASSWORD": wd.Password},
	}
}

func (v *visit) sites() { v.URLs, v.NoKey = []string{v.tenant.ReportURL("Sites")}, true }

func (v *visit) oauth() {
	v.env = map[string]string{"CLIENT_ID": wd.ClientID, "CLIENT_SECRET": wd.ClientSecret, "REFRESH_TOKEN": wd.RefreshToken}
}

// ask presses Enter on a question that the script has no answer for.
func (v *visit) ask(_ context.Context, q Question) ([]string, error) {
	if v.asked = append(v.asked, q.Title); len(v.asked) > 50 {
		return nil, errors.New("asked in circles")
	}
	answer := q.Default
	if answers := v.script[q.Title]; len(answers) > 0 {
		answer, v.script[q.Title] = answers[0], answers[1:]
	}
	if !q.Many && answer == nil {
		answer = []string{""}
	}
	for _, value := range answer {
		if q.Options != nil && !slices.ContainsFunc(q.Options, func(o Option) bool { return o.Value == value }) {
			return nil, fmt.Errorf("%s does not offer %s", q.Title, value)
		}
	}
	if q.Check != nil && q.Check(answer[0]) != nil {
		return v.ask(v.Context(), q)
	}
	return answer, nil
}

func (v *visit) run() error {
	v.Helper()
	w := Wizard{Flags: v.Flags, Screen: term.Screen{Writer: &v.shown}, Variables: config.Variables{}}
	for name, value := range v.env {
		w.Variables[strings.ToLower(name)] = value
	}
	if v.script != nil {
		w.Ask = v.ask
	}
	err := w.Run(v.Context())
	for _, private := range []string{cell, "simulated-", "PRIVATE KEY", v.file().Get("hash_key").Str} {
		if private != "" && strings.Contains(fmt.Sprint(&v.shown, err), private) {
			v.Errorf("%q was shown", private)
		}
	}
	return err
}

func (v *visit) mustRun() {
	v.Helper()
	if err := v.run(); err != nil {
		v.Fatalf("%v\n%s", err, &v.shown)
	}
	if info, _ := os.Stat(v.Config); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		v.Errorf("the mode is %v", info.Mode())
	}
}

func (v *visit) file() gjson.Result {
	saved, _ := os.ReadFile(v.Config)
	return gjson.ParseBytes(saved)
}

func (v *visit) write(doc string) {
	doc = strings.NewReplacer("$PAY", v.tenant.ReportURL("Pay"), "$LOGIN", `"username":"`+wd.Username+`","password":"`+wd.Password+`"`).Replace(doc)
	if err := os.WriteFile(v.Config, []byte(doc), 0o644); err != nil {
		v.Fatal(err)
	}
}

func (v *visit) expect(path, want string) {
	v.Helper()
	if got := v.file().Get(path + "|@ugly").Raw; got != want {
		v.Errorf("%s is %s, want %s", path, got, want)
	}
}

func (v *visit) expectShown(want string) {
	v.Helper()
	if !strings.Contains(v.shown.String(), want) {
		v.Errorf("%q is not in:\n%s", want, &v.shown)
	}
}

func TestEnterAloneGivesASoundConfig(t *testing.T) {
	v := newVisit(t)
	v.script = map[string][][]string{"Report URL": {{"https://example.com/acme/d/task/1.htmld"}, {" " + v.URLs[0] + " "}}, "User name": {{wd.Username}}, "Password": {{wd.Password}}}
	v.URLs, v.env = nil, nil
	v.mustRun()
	v.expect("reports.0.[report_name,key_properties,sync,start_prompt,end_prompt,start_date,full_refresh_every,hash_columns,min_rows,exclude_columns,prompts]",
		`["pay",["Employee_ID","Paid"],"incremental","Updated_From","Updated_To",["Email","Dependents.First_Name"],24]`)
	if cfg, err := config.Load([]string{v.Config}); err != nil || cfg.Password != wd.Password || len(cfg.HashKey) < 32 {
		t.Errorf("the config does not load, or lacks a secret: %v", err)
	}
}

func TestMeaningSetsTheMode(t *testing.T) {
	for meaning, want := range map[string]string{
		change:   `{"sync":"incremental","start_prompt":"Updated_From","end_prompt":"Updated_To"}`,
		logged:   `{"sync":"incremental","start_prompt":"Updated_From","end_prompt":"Updated_To","full_refresh_every":"never"}`,
		business: `{"sync":"incremental","start_prompt":"Updated_From","end_prompt":"Updated_To","lookback":"45d"}`,
		total:    `{"sync":"from_start","start_prompt":"Updated_From","end_prompt":"Updated_To","window":"none"}`,
		asOf:     `{"sync":"full","end_prompt":"Updated_To"}`,
		none:     `{"sync":"full"}`,
	} {
		t.Run(meaning, func(t *testing.T) {
			v := newVisit(t)
			v.Dates, v.SuggestKey = meaning, true
			v.mustRun()
			v.expect("reports.0.{sync,start_prompt,end_prompt,lookback,window,full_refresh_every}", want)
			v.expect("reports.0.[key_properties,min_rows,hash_columns]", `[["Employee_ID","Paid"],24]`)
			v.expectShown("look personal, and are sent as they are: Email, Dependents.First_Name")
		})
	}
}

func TestStartDateIsNotAskedOfAFilterOnTheLastChange(t *testing.T) {
	for meaning, want := range map[string]string{change: `[]`, business: `["2026-01-01"]`, logged: `["2026-01-01"]`, total: `["2026-01-01"]`} {
		v := newVisit(t)
		v.script = map[string][][]string{"Date prompts": {{meaning}}, "Start date": {{"2026-01-01"}}}
		v.mustRun()
		v.expect("reports.0.[start_date]", want)
		if strings.Contains(v.shown.String(), "leaves out") {
			t.Errorf("%s: a needless warning in:\n%s", meaning, &v.shown)
		}
	}
}

func TestStartDateOnTheLastChangeIsObeyedWithAWarning(t *testing.T) {
	v := newVisit(t)
	v.Dates, v.Key, v.StartDate = change, []string{"Email"}, "2026-01-01"
	v.mustRun()
	v.expect("reports.0.start_date", `"2026-01-01"`)
	v.expectShown("--start-date 2026-01-01 leaves out every row that has not changed since")

	v.write(`{$LOGIN, "start_date": "2026-01-01"}`)
	v.StartDate = ""
	v.mustRun()
	v.expectShown("the config's start_date leaves out every row")
}

func TestMinRowsOfZeroIsWrittenOnlyIfAskedFor(t *testing.T) {
	const question, warning = "Accept an empty report?", "--min-rows 0"
	for name, test := range map[string]struct {
		set         func(*visit)
		want, shown string
	}{
		"the flag":           {func(v *visit) { v.MinRows = new(int64(0)) }, `[0]`, ""},
		"the flag, untested": {func(v *visit) { v.MinRows, v.TestKey = new(int64(0)), false }, `[0]`, ""},
		"a yes":              {func(v *visit) { v.script = map[string][][]string{question: {{"yes"}}} }, `[0]`, question},
		"Enter":              {func(v *visit) { v.script = map[string][][]string{} }, `[]`, warning},
		"no terminal":        {func(*visit) {}, `[]`, warning},
		"a suggested key":    {func(v *visit) { v.Key, v.SuggestKey = nil, true }, `[]`, warning},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVisit(t)
			v.tenant.Edit("Sites", func(r *wd.Report) { r.Rows = nil })
			v.URLs, v.Key, v.TestKey = []string{v.tenant.ReportURL("Sites")}, []string{"Code"}, true
			test.set(v)
			v.mustRun()
			v.expect("reports.0.[min_rows]", test.want)
			v.expectShown(test.shown)
		})
	}
}

func TestChoicesReachInsideGroups(t *testing.T) {
	for kept, want := range map[string]string{
		"Employee_ID Paid Dependents.Relation": `["Email","Spare_ID","Amount","Active","Updated","Dependents.First_Name"]`,
		"Employee_ID Paid":                     `["Email","Spare_ID","Amount","Active","Updated","Dependents"]`,
	} {
		v := newVisit(t)
		v.script = map[string][][]string{"Columns to send": {nil, strings.Fields(kept)}}
		v.mustRun()
		v.expect("reports.0.exclude_columns", want)
		v.expect("reports.0.include_columns", encode(strings.Fields(kept)))
	}
}

func TestSentColumnsAreNamedOnlyIfOneIsHidden(t *testing.T) {
	for hashed, want := range map[string]string{
		"":      "",
		"Email": `["Employee_ID","Email","Spare_ID","Paid","Amount","Active","Updated","Dependents.First_Name","Dependents.Relation"]`,
	} {
		v := newVisit(t)
		v.Dates, v.NoKey, v.Hash = none, true, strings.Fields(hashed)
		v.mustRun()
		v.expect("reports.0.include_columns", want)
	}
}

func TestKeysAreTestedAfterOneRead(t *testing.T) {
	v := newVisit(t)
	v.Dates = none
	v.script = map[string][][]string{"Key": {{"Employee_ID"}, {"Spare_ID"}, {"Email"}}, "Fewest rows to accept": {{"31"}, {""}}}
	v.mustRun()
	v.expectShown("Employee_ID is no key: row 1 and row 2 have the same key")
	v.expectShown("the key column Spare_ID is empty")
	v.expect("reports.0.[key_properties,min_rows]", `[["Email"]]`)
	if got := len(v.tenant.Requests(wd.Data, "")); got != 2 {
		t.Errorf("%d requests for rows, want one to prove the login and one to read", got)
	}
}

func TestKeyIsFoundInAReportPastTheLimit(t *testing.T) {
	v := newVisit(t)
	v.tenant.Set(func(s *wd.Settings) { s.MaxBytes = 2000 })
	v.Dates, v.SuggestKey = change, true
	v.mustRun()
	v.expect("reports.0.[key_properties,min_rows]", `[["Employee_ID","Paid"],24]`)
}

func TestKeyIsFoundWhateverTheOutputForms(t *testing.T) {
	v := newVisit(t)
	v.write(`{$LOGIN, "column_names": "snake_case", "dates": "date_time", "decimals": "string", "audit_stream": true}`)
	v.Dates, v.SuggestKey = none, true
	v.mustRun()
	v.expect("reports.0.key_properties", `["Employee_ID","Paid"]`)
}

func TestUnreadableRowsLeaveTheKeyUntested(t *testing.T) {
	v := newVisit(t)
	v.tenant.Set(func(s *wd.Settings) { s.MaxBytes = 100 })
	v.Dates, v.script = none, map[string][][]string{"Key": {{"Email"}}}
	v.mustRun()
	v.expectShown("Email (not tested)")
}

func TestRequiredPromptIsAskedAgain(t *testing.T) {
	v := newVisit(t)
	wid := strings.Repeat("0a", 16)
	v.tenant.Edit("Pay", func(r *wd.Report) { r.Prompts[2] = wd.Instances("Organization", ""); r.Prompts[2].Required = true })
	v.script = map[string][][]string{"Prompt Organization": {{""}, {wid}}}
	v.mustRun()
	v.expect("reports.0.prompts", `[{"name":"Organization!WID","value":"`+wid+`"}]`)
}

func TestRefusedPasswordIsAskedAgain(t *testing.T) {
	v := newVisit(t)
	v.sites()
	v.tenant.Set(func(s *wd.Settings) { s.AnonymousSchema = true })
	delete(v.env, "PASSWORD")
	v.script = map[string][][]string{"Password": {{"mistyped"}, {wd.Password}}}
	v.mustRun()
	if v.expect("password", `"`+wd.Password+`"`); v.tenant.Stats().FailedLogins != 1 {
		t.Errorf("%d failed logins", v.tenant.Stats().FailedLogins)
	}
}

func TestRefusalsSaveNothing(t *testing.T) {
	ready := func(v *visit) { v.Dates, v.Key = change, []string{"Email"} }
	for _, test := range []struct {
		name string
		set  func(*visit)
		code *fault.Code
		says string
	}{
		{"no URL", func(v *visit) { v.URLs = nil }, fault.Usage, "give it after init"},
		{"no user name", func(v *visit) { v.env = nil }, fault.Usage, "pass --username, or set TAP_WORKDAY_RAAS_USERNAME"},
		{"no password", func(v *visit) { delete(v.env, "PASSWORD") }, fault.Usage, "set TAP_WORKDAY_RAAS_PASSWORD"},
		{"no refresh token", func(v *visit) { v.oauth(); delete(v.env, "REFRESH_TOKEN") }, fault.Usage, "set TAP_WORKDAY_RAAS_REFRESH_TOKEN"},
		{"no meaning", func(*visit) {}, fault.Usage, "pass --dates"},
		{"no key", func(v *visit) { v.Dates = none }, fault.Usage, "pass --key COLUMN, --suggest-key"},
		{"an incremental report with no key", func(v *visit) { v.Dates, v.NoKey = change, true }, fault.KeyNeeded, "in place of --no-key"},
		{"an end with no start", func(v *visit) { ready(v); v.EndPrompt = "Updated_To" }, fault.Usage, "pass --start-prompt"},
		{"a wrong password", func(v *visit) { v.env["PASSWORD"] = "mistyped" }, fault.Login, "refused"},
		{"a key that is not unique", func(v *visit) { v.Dates, v.Key, v.TestKey = change, []string{"employee_id"}, true }, fault.Key, "same key"},
		{"a floor above the rows", func(v *visit) { v.Dates, v.SuggestKey, v.MinRows = change, true, new(int64(31)) }, fault.Shrunk, "30 rows, fewer than"},
		{"a misspelt column", func(v *visit) { ready(v); v.Hash = []string{"Dependents.Frist_Name"} }, fault.Config, `did you mean "Dependents.First_Name"`},
		{"a misspelt prompt", func(v *visit) { ready(v); v.Prompt = []string{"Org=1"} }, fault.Prompt, "no prompt Org"},
		{"a date with two meanings", func(v *visit) { ready(v); v.StartDate = "01/02/2024" }, fault.Config, "day or the month"},
		{"one report's flag for two", func(v *visit) { ready(v); v.URLs = append(v.URLs, v.tenant.ReportURL("Sites")) }, fault.Usage, "--key is for one report"},
		{"a no at the review", func(v *visit) { v.script = map[string][][]string{"Save?": {{"no"}}} }, fault.Cancelled, "no report was added"},
		{"a folder that is not there", func(v *visit) { v.Config = filepath.Join(v.Config, "a.json") }, fault.Usage, "cannot be written"},
		{"a broken file", func(v *visit) { v.write(`{"password": }`) }, fault.Config, "line 1"},
		{"broken reports in a string", func(v *visit) { v.write(`{"reports": "[{"}`) }, fault.Config, "reports"},
		{"a name that is taken", func(v *visit) { v.write(`{$LOGIN, "reports": [{"report_url": "$PAY"}]}`) }, fault.Config, "pass --name"},
		{"another user than the file's", func(v *visit) { v.write(`{$LOGIN}`); v.Username = "other" }, fault.Usage, "replaces nothing"},
		{"another host than the file's", func(v *visit) {
			v.write(`{$LOGIN, "reports": [{"report_url": "https://example.com/ccx/service/customreport2/acme/owner/Other"}]}`)
		}, fault.Config, "uses the same login on example.com"},
	} {
		t.Run(test.name, func(t *testing.T) {
			v := newVisit(t)
			test.set(v)
			before := v.file().Raw
			failure := fault.From(v.run())
			if failure == nil || failure.Code != test.code || !strings.Contains(failure.Cause+failure.Fix, test.says) {
				t.Errorf("got %#v, want %s with %q", failure, test.code, test.says)
			}
			if v.file().Raw != before {
				t.Errorf("the file is now %s", v.file().Raw)
			}
		})
	}
}

func TestExistingFileLosesNothing(t *testing.T) {
	const rest = `"user_agent":{"n":12345678901234567890.10,"s":"\u00e9&<"},"hash_key":"an old key"`
	for name, test := range map[string]struct{ reports, count string }{
		"a list":                  {`[{"report_url":"$PAY"}]`, "reports.#"},
		"one report":              {`{"report_url":"$PAY"}`, "reports.#"},
		"a string stays a string": {`"[{\"report_url\":\"$PAY\"}]"`, "reports.@fromstr.#"},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVisit(t)
			v.write("\ufeff{" + rest + ",\r\n$LOGIN,\"reports\":" + test.reports + "}")
			v.sites()
			v.Hash, v.env["PASSWORD"] = []string{"Code"}, "another tenant's"
			v.mustRun()
			v.expect("{user_agent,hash_key}", "{"+rest+"}")
			v.expect("@keys", `["user_agent","hash_key","username","password","reports","hostname","tenant"]`)
			v.expect(test.count, "2")
			if _, err := config.Load([]string{v.Config}); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestFileWithoutSecretsStaysWithout(t *testing.T) {
	v := newVisit(t)
	v.write(`{"reports": [{"report_url": "$PAY"}]}`)
	v.sites()
	v.Hash, v.env["HASH_KEY"] = []string{"Code"}, "from the environment"
	v.mustRun()
	v.expect("@keys", `["reports","hostname","tenant"]`)
	v.expectShown("--config ENV")
}

func TestTakenNameIsAskedFor(t *testing.T) {
	v := newVisit(t)
	v.sites()
	v.URLs, v.script = slices.Repeat(v.URLs, 2), map[string][][]string{"Stream name": {{"SITES"}, {"places"}}}
	v.mustRun()
	v.expect("reports.#.report_name", `["sites","places"]`)
}

func TestRotatedTokenIsNeverLost(t *testing.T) {
	v := newVisit(t)
	v.env = map[string]string{"CLIENT_ID": wd.ClientID}
	v.script = map[string][][]string{
		"Login": {{"oauth"}}, "Client secret": {{wd.ClientSecret}}, "Refresh token": {{wd.RefreshToken}}, "Save?": {{"no"}},
	}
	v.tenant.Set(func(s *wd.Settings) { s.Refresh = wd.RefreshRotated })
	expectLatest := func() {
		t.Helper()
		account, _ := v.tenant.Account(wd.Username)
		v.expect("refresh_token", `"`+account.RefreshToken+`"`)
	}
	if v.run() == nil {
		t.Fatal("the report was saved")
	}
	v.script = nil
	v.expectShown("Workday replaced the refresh token")
	expectLatest()
	v.Dates, v.SuggestKey = change, true
	v.mustRun()
	expectLatest()
	v.Dates, v.SuggestKey = "", false
	v.sites()
	v.mustRun()
	expectLatest()
	v.expect("reports.#", "2")
}

func TestATokenFromTheEnvironmentRotatesIntoATokenFile(t *testing.T) {
	v := newVisit(t)
	v.oauth()
	v.tenant.Set(func(s *wd.Settings) { s.Refresh = wd.RefreshRotated })
	if v.run() == nil {
		t.Fatal("--dates was not asked for")
	}
	v.Dates, v.SuggestKey = change, true
	v.mustRun()
	v.Dates, v.SuggestKey = "", false
	v.sites()
	v.mustRun()
	v.expect("@keys", `["client_id","token_file","hostname","tenant","reports"]`)
	for name, value := range v.env {
		t.Setenv(config.EnvPrefix+name, value)
	}
	account, _ := v.tenant.Account(wd.Username)
	if cfg, _, err := tokenstore.Load([]string{v.Config, config.EnvSource}); err != nil || cfg.RefreshToken != account.RefreshToken {
		t.Errorf("a sync would not get the latest token: %v", err)
	}
}

func TestEachReportIsOneLineWithARelativeURL(t *testing.T) {
	v := newVisit(t)
	v.write("{\"reports\": [{\n\"report_url\":\n\"$PAY\"\n}]}")
	v.sites()
	v.URLs[0] += "?format=csv"
	v.mustRun()
	hostname, tenant, sites, _ := config.SplitURL(v.URLs[0])
	want := fmt.Sprintf(`{
  "reports": [
    {"report_url": %q},
    {"report_url": %q, "report_name": "sites"}
  ],
  "hostname": %q,
  "tenant": %q
}
`, v.tenant.ReportURL("Pay"), sites, hostname, tenant)
	if saved, _ := os.ReadFile(v.Config); string(saved) != want || strings.Count(sites, "/") != 1 || !strings.HasSuffix(sites, "/Sites") {
		t.Errorf("got\n%swant\n%s", saved, want)
	}
}

func TestAConfigThatNeedsMoreOfTheEnvironmentCanBeAddedTo(t *testing.T) {
	v := newVisit(t)
	v.write(`{$LOGIN, "reports": [{"report_name": "drop", "files": {"url": "sftp://127.0.0.1:1", "username": "u", "pattern": "a"}}]}`)
	v.sites()
	v.env["HOSTNAME"], v.env["TENANT"], _, _ = config.SplitURL(v.URLs[0])
	v.env["REPORT_DEFAULTS_FILES_PASSWORD"] = "simulated-drop"
	v.mustRun()
	v.expect("@keys", `["username","password","reports"]`)
	v.expectShown("--config ENV")
}

func TestPrivateKeyComesFromItsFile(t *testing.T) {
	v := newVisit(t)
	v.sites()
	pem, err := v.tenant.NewPrivateKey(wd.Username)
	v.env, v.ClientID, v.ISU, v.PrivateKeyFile = nil, wd.ClientID, wd.Username, v.Config+".pem"
	if err := errors.Join(err, os.WriteFile(v.PrivateKeyFile, []byte(pem), 0o600)); err != nil {
		t.Fatal(err)
	}
	v.mustRun()
	v.expect("@keys", `["client_id","isu","private_key","hash_key","hostname","tenant","reports"]`)
}
