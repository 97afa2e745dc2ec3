package doctor

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tap-workday-raas/cmd/internal/term"
	"tap-workday-raas/tap"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/filestore/sftptest"
	"tap-workday-raas/tap/source"
	wd "tap-workday-raas/tap/workdaytest"
)

type object = map[string]any

// cell is in every row, and must be in no output.
const cell = "CELL"

var wednesday = time.Date(2026, 3, 4, 18, 0, 0, 0, time.UTC)

// clinic is a healthy tenant and config, for a test to spoil.
type clinic struct {
	*wd.Tenant
	config, report object
	options        Options
}

func newClinic(t *testing.T) *clinic {
	workers := wd.Report{
		Name: "Workers",
		Columns: []wd.Column{
			{Name: "ID"}, {Name: "Team"}, {Name: "Pay", Type: wd.Decimal}, {Name: "Updated", Type: wd.DateTime},
			{Name: "Plans", Type: wd.Group, Children: []wd.Column{{Name: "Plan"}}},
		},
		Prompts: append(wd.Range("From", "To", wd.DateTime, "Updated"), wd.Prompt{Name: "Team", Column: "Team"}),
	}
	for i := range 20 {
		workers.Rows = append(workers.Rows, wd.Row{
			"ID": fmt.Sprint(cell, i), "Team": fmt.Sprint(cell, i%2), "Pay": 100 + i,
			"Updated": wednesday.AddDate(0, 0, -60+i), "Plans": []wd.Row{{"Plan": cell}},
		})
	}
	tenant, err := wd.Start(workers, wd.Control("Count", workers, "Pay"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tenant.Close)
	tenant.SetClock(wednesday)
	c := &clinic{Tenant: tenant, report: object{
		"report_url": tenant.ReportURL("Workers"), "key_properties": "ID", "start_prompt": "From", "end_prompt": "To", "full_refresh_every": "7d",
		"control": object{
			"report_url": tenant.ReportURL("Count"), "count_column": "Count", "sums": object{"column": "Pay", "control_column": "Total_Pay"},
			"credentials": object{"username": wd.Username, "password": wd.Password},
		},
	}}
	c.config = object{"username": wd.TrimmedUsername, "password": wd.TrimmedPassword, "start_date": "2025-01-01", "reports": []object{c.report}}
	return c
}

func (c *clinic) edit(change func(*wd.Report)) { c.Edit("Workers", change) }

func (c *clinic) trim(trim wd.Trim) {
	c.edit(func(r *wd.Report) { r.Trim = map[string]wd.Trim{wd.TrimmedUsername: trim} })
}

func (c *clinic) snapshot() {
	maps.Copy(c.report, object{"start_prompt": nil, "end_prompt": nil, "full_refresh_every": nil})
}

// examine also holds the output to its promise of no cell and no secret.
func (c *clinic) examine(t *testing.T) Checklist {
	t.Helper()
	doc, _ := json.Marshal(c.config)
	cfg, err := config.Parse(doc)
	if err != nil {
		t.Fatal(err)
	}
	engine, err := tap.New(cfg, tap.Options{Now: func() time.Time { return wednesday }})
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	list, err := Run(t.Context(), engine, c.options, func(s Section) { s.Print(term.Screen{Writer: &out}) })
	if err != nil {
		t.Fatal(err)
	}
	t.Log(out.String())
	if err := list.WriteJSON(&out); err != nil {
		t.Fatal(err)
	}
	for _, private := range []string{wd.Password, wd.TrimmedPassword, sftptest.Password, "mistyped", "a long and random secret", cell} {
		if strings.Contains(out.String(), private) {
			t.Errorf("the output holds %q", private)
		}
	}
	return list
}

func checksOf(results []Result) string {
	var checks []string
	for _, r := range results {
		checks = append(checks, r.Check)
	}
	return strings.Join(checks, " ")
}

func TestHealthyTenantIsAllGreen(t *testing.T) {
	list := newClinic(t).examine(t)
	want := "network login found schema prompts refresh filters start_date key control rows empty size room clock"
	if got := checksOf(list.having(Pass)); got != want || list.Err() != nil {
		t.Errorf("passed %s, want %s; error %v", got, want, list.Err())
	}
}

type finding struct {
	name        string
	spoil       func(*clinic)
	status      Status
	check       string
	detail, fix string
	exit        int
}

func (f finding) expectIn(t *testing.T, list Checklist) {
	t.Helper()
	found := append(list.having(Fail), list.having(Warn)...)
	if len(found) != 1 {
		t.Fatalf("want one finding, got: %s", checksOf(found))
	}
	if got := found[0]; got.Status != f.status || got.Check != f.check || !strings.Contains(got.Detail, f.detail) || !strings.Contains(got.Fix, f.fix) {
		t.Errorf("got %+v, want %s %s with %q and %q", got, f.status, f.check, f.detail, f.fix)
	}
	if got := fault.ExitCode(list.Err()); got != f.exit {
		t.Errorf("the exit code is %d, want %d", got, f.exit)
	}
}

func TestEachMistakeIsNamedWithItsFix(t *testing.T) {
	hideOdd := wd.Trim{Rows: func(r wd.Record) bool { return r.Index%2 == 1 }}
	for _, f := range []finding{
		{"a wrong password", func(c *clinic) { c.config["password"] = "mistyped" },
			Fail, login, "refused the user name or password of ISU_Limited", "check the credentials", 2},
		{"a wrong password where schemas need none", func(c *clinic) {
			c.config["password"], c.options.Quick = "mistyped", true
			c.Set(func(s *wd.Settings) { s.AnonymousSchema = true })
		}, Fail, login, "refused", "check the credentials", 2},
		{"an unshared report", func(c *clinic) { c.edit(func(r *wd.Report) { r.Unshared = []string{wd.TrimmedUsername} }) },
			Fail, found, "not shared with ISU_Limited", "on its Share tab", 2},
		{"a misspelt prompt", func(c *clinic) { c.report["start_prompt"] = "Form" },
			Fail, prompts, "no prompt Form; its prompts are From, To, Team", "XML alias", 2},
		{"a prompt of the wrong type", func(c *clinic) { c.report["end_prompt"] = "Team" },
			Fail, prompts, "Team does not take a date", "", 2},
		{"a required prompt with no value", func(c *clinic) { c.edit(func(r *wd.Report) { r.Prompts[2].Required = true }) },
			Fail, prompts, "needs a value for the prompt Team", "give it a value", 2},
		{"a missing start filter", func(c *clinic) { c.edit(func(r *wd.Report) { r.RemoveFilter("From") }) },
			Fail, filters, "ignores its prompt From", `"greater than or equal to" the value of the prompt From`, 2},
		{"a missing end filter", func(c *clinic) { c.edit(func(r *wd.Report) { r.RemoveFilter("To") }) },
			Fail, filters, "ignores its prompt To", `"less than or equal to" the value of the prompt To`, 2},
		{"swapped date prompts", func(c *clinic) { c.report["start_prompt"], c.report["end_prompt"] = "To", "From" },
			Fail, filters, "To ends the range and From starts it", "swap start_prompt and end_prompt", 2},
		{"a key that is not unique", func(c *clinic) { c.report["key_properties"] = "Team" },
			Fail, key, "have the same key", "add columns to key_properties", 1},
		{"a key that is no column", func(c *clinic) { c.report["key_properties"] = "IDs" },
			Fail, key, `did you mean "ID"`, "correct the name", 2},
		{"an incremental report with no key", func(c *clinic) { c.report["key_properties"], c.options.Quick = nil, true },
			Fail, key, "needs a key", "set key_properties", 2},
		{"trimmed rows", func(c *clinic) { c.trim(hideOdd) },
			Fail, control, "read 10 rows, but the control report counts 20 (10 missing)", "Activate Pending Security Policy Changes", 1},
		{"trimmed rows and a control with no prompts", func(c *clinic) {
			c.trim(hideOdd)
			c.Edit("Count", func(r *wd.Report) { r.Prompts = nil })
		}, Fail, control, "10 missing", "Get access", 1},
		{"trimmed rows and min_rows", func(c *clinic) { c.trim(hideOdd); c.report["control"], c.report["min_rows"] = nil, 15 },
			Fail, rows, "fewer than min_rows (15)", "domain security policy", 1},
		{"a control that is not there", func(c *clinic) { c.Remove("Count") },
			Fail, control, "no report Count", "share the report", 2},
		{"a misspelt column to hash", func(c *clinic) { c.config["hash_key"], c.report["hash_columns"] = "a long and random secret", "Paye" },
			Fail, schema, `did you mean "Pay"`, "correct the name", 2},
		{"a value that does not fit", func(c *clinic) { c.edit(func(r *wd.Report) { r.Rows[3]["Pay"] = cell }); c.report["control"] = nil },
			Fail, rows, "Pay", "", 1},
		{"a report past 2 GB that cannot be cut", func(c *clinic) { c.snapshot(); c.Set(func(s *wd.Settings) { s.MaxBytes = 1000 }) },
			Fail, size, "2 GB", "read in pieces", 1},
		{"maintenance is not waited out", func(c *clinic) { c.Set(func(s *wd.Settings) { s.Maintenance = wd.Outage503 }) },
			Fail, network, "maintenance", "run again", 75},
		{"a passing fault is not retried", func(c *clinic) { c.Inject(wd.Schema, "Workers", wd.Status(502)) },
			Fail, network, "HTTP 502", "run again later", 75},
		{"an untrusted certificate", func(c *clinic) {
			c.Tenant = wd.New()
			if err := c.ListenTLS(0); err != nil {
				panic(err)
			}
			c.report["report_url"], c.report["control"] = c.URL+"/ccx/service/customreport2/acme/owner/Workers", nil
		}, Fail, network, "not signed by a trusted authority", "ca_file", 2},
		{"empty columns, with a group named once", func(c *clinic) {
			c.edit(func(r *wd.Report) {
				for _, row := range r.Rows {
					delete(row, "Plans")
				}
			})
			c.trim(wd.Trim{Blank: []string{"Team"}})
		}, Warn, empty, "no row has a value in Plans, Team", "a permission is missing", 0},
		{"a start date that leaves rows out", func(c *clinic) { c.config["start_date"] = "2026-01-10" },
			Warn, startDate, "leaves out 7 of 20 rows", "remove start_date", 0},
		{"an empty report", func(c *clinic) { c.edit(func(r *wd.Report) { r.Rows = nil }); c.report["control"] = nil },
			Fail, rows, "no rows", "min_rows", 1},
		{"a clock that is ahead", func(c *clinic) { c.SetClock(wednesday.Add(-time.Hour)) },
			Warn, "clock", "1h0m0s ahead of", "NTP", 0},
	} {
		t.Run(f.name, func(t *testing.T) {
			c := newClinic(t)
			f.spoil(c)
			defer c.Close()
			f.expectIn(t, c.examine(t))
		})
	}
}

func TestDeliberateSettingsAreNoMistakes(t *testing.T) {
	for detail, set := range map[string]func(*clinic){
		"never read whole again": func(c *clinic) { c.report["full_refresh_every"] = "never" },
		"read whole every day":   func(c *clinic) { c.report["full_refresh_every"], c.config["start_date"] = nil, nil },
		"0 rows, and min_rows is 0": func(c *clinic) {
			c.edit(func(r *wd.Report) { r.Rows = nil })
			c.report["control"], c.report["min_rows"] = nil, 0
		},
	} {
		c := newClinic(t)
		set(c)
		list := c.examine(t)
		shown := slices.ContainsFunc(list.having(Pass), func(r Result) bool { return strings.HasPrefix(r.Detail, detail) })
		if found := append(list.having(Fail), list.having(Warn)...); !shown || found != nil {
			t.Errorf("%q is shown: %v; findings: %+v", detail, shown, found)
		}
	}
}

func TestStartDateExplainsAnEmptyReport(t *testing.T) {
	c := newClinic(t)
	c.config["start_date"] = "2026-03-01"
	list := c.examine(t)
	if warned := list.having(Warn); checksOf(list.having(Fail)) != rows || len(warned) != 1 || warned[0].Detail != "start_date leaves out 20 of 20 rows" {
		t.Errorf("got %+v", list[0])
	}
}

func TestMistakesComeTogether(t *testing.T) {
	c := newClinic(t)
	c.report["key_properties"] = "IDs"
	c.edit(func(r *wd.Report) { r.RemoveFilter("From"); r.RemoveFilter("To") })
	if got := checksOf(c.examine(t).having(Fail)); got != "filters filters key" {
		t.Errorf("failed: %s", got)
	}
}

func TestReportPastTheLimitIsReadInWindows(t *testing.T) {
	c := newClinic(t)
	c.Set(func(s *wd.Settings) { s.MaxBytes = 600 })
	list := c.examine(t)
	finding{status: Warn, check: rows, detail: "so the range is read in windows"}.expectIn(t, list)
	if len(list.having(Skip)) > 0 || !slices.Contains(list.having(Pass), Result{Check: rows, Status: Pass, Detail: "20 rows"}) {
		t.Errorf("got %+v", list[0])
	}
}

func TestSizeWarnsNearTheLimit(t *testing.T) {
	for trial, want := range map[*tap.Trial]Status{{Read: 1.4e9}: Pass, {Read: 1.6e9}: Warn, {Read: 9e9, Divisible: true}: Pass} {
		e := &exam{Inspection: &tap.Inspection{Source: source.Info{SizeLimit: 2e9}}}
		if e.checkSize(*trial); e.results[0].Status != want {
			t.Errorf("%+v: got %+v, want %s", *trial, e.results[0], want)
		}
	}
}

func TestRoomIsForTheLargestReportsAtOnce(t *testing.T) {
	exams := []*exam{{held: 1000}, {held: 3000}, {held: 2000}}
	if got := checkRoom(exams, 2)[0]; got.Status != Pass || !strings.HasSuffix(got.Detail, "up to 5.0 kB") {
		t.Errorf("got %+v", got)
	}
	if got := checkRoom([]*exam{{held: 1 << 62}}, 2)[0]; got.Status != Fail || !strings.Contains(got.Fix, "TMPDIR") {
		t.Errorf("got %+v", got)
	}
}

func (c *clinic) multiply(n int) (names []string) {
	var reports []object
	for i := range n {
		report := maps.Clone(c.report)
		report["report_name"] = fmt.Sprint("r", i)
		reports, names = append(reports, report), append(names, fmt.Sprint("r", i))
	}
	c.config["reports"] = reports
	return names
}

func TestWrongPasswordIsOneFailedLogin(t *testing.T) {
	for _, anonymous := range []bool{false, true} {
		c := newClinic(t)
		c.Set(func(s *wd.Settings) { s.AnonymousSchema = anonymous })
		c.config["password"] = "mistyped"
		c.multiply(20)
		list := c.examine(t)
		if got := c.Stats().FailedLogins; got != 1 || len(list.having(Fail)) != 20 || strings.Contains(checksOf(list.having(Pass)), login) {
			t.Errorf("anonymous schemas %v: %d failed logins, %d failures", anonymous, got, len(list.having(Fail)))
		}
	}
}

func TestQuickStartsOneReportAndKeepsTheOrder(t *testing.T) {
	c := newClinic(t)
	want := append(c.multiply(12), "")
	c.options.Quick = true
	list := c.examine(t)
	var got []string
	for _, section := range list {
		got = append(got, section.Report)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if n, skipped := len(c.Requests(wd.Data, "")), checksOf(list[:1].having(Skip)); n != 1 || skipped != "filters start_date rows empty size" {
		t.Errorf("%d requests for rows; skipped %s", n, skipped)
	}
}

func TestFileDrops(t *testing.T) {
	const good = "ID,Name\n1," + cell + "\n2," + cell + "\n"
	start := func(t *testing.T, newest string) (*clinic, object, *sftptest.Server) {
		server := sftptest.Start(t)
		for i, content := range []string{"ID,Name\n9," + cell + "\n", newest} {
			path, at := filepath.Join(server.Dir, fmt.Sprint("w", i, ".csv")), wednesday.AddDate(-3, 0, i)
			if err := os.WriteFile(path, []byte(content), 0o600); err != nil || os.Chtimes(path, at, at) != nil {
				t.Fatal(err)
			}
		}
		files := object{
			"url": server.URL, "username": sftptest.Username, "password": sftptest.Password, "host_key": server.HostKey,
			"pattern": "w*.csv", "mode": "append", "delete_after_load": true,
		}
		c := &clinic{report: object{"report_name": "drop", "key_properties": "ID", "files": files}}
		c.config = object{"reports": []object{c.report}}
		return c, files, server
	}
	for _, mode := range []string{"append", "replace", "latest"} {
		t.Run(mode+" is all green, and deletes nothing", func(t *testing.T) {
			c, files, server := start(t, good)
			files["mode"] = mode
			if got := checksOf(c.examine(t).having(Pass)); got != "network login found schema key rows empty size room" {
				t.Errorf("passed %s", got)
			}
			if left, _ := os.ReadDir(server.Dir); len(left) != 2 {
				t.Errorf("%d files are left", len(left))
			}
		})
	}
	for _, test := range []struct {
		finding
		newest string
		files  object
	}{
		{finding{"a wrong password", nil, Fail, login, "refused", "", 2}, good, object{"password": "mistyped"}},
		{finding{"another host key", nil, Fail, network, "host key", "", 2}, good, object{"host_key": "SHA256:" + strings.Repeat("A", 43)}},
		{finding{"no file", nil, Fail, found, "no file matches", "pattern", 2}, good, object{"pattern": "other.csv", "mode": "replace"}},
		{finding{"a key twice", nil, Fail, key, "same key", "key_properties", 1}, good + "2,other\n", nil},
		{finding{"an empty column", nil, Warn, empty, "newest file has a value in Name", "permission", 0}, "ID,Name\n1,\n", nil},
	} {
		t.Run(test.name, func(t *testing.T) {
			c, files, _ := start(t, test.newest)
			maps.Copy(files, test.files)
			test.expectIn(t, c.examine(t))
		})
	}
	t.Run("one wrong password is one failed login", func(t *testing.T) {
		c, files, server := start(t, good)
		files["password"] = "mistyped"
		c.multiply(10)
		if c.examine(t); server.Logins() != 1 {
			t.Errorf("%d logins", server.Logins())
		}
	})
}
