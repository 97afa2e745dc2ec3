package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"tap-workday-raas/tap/fault"
	wd "tap-workday-raas/tap/workdaytest"
)

func (u *user) incremental() { u.report["start_prompt"], u.report["end_prompt"] = "From", "To" }

func (u *user) monthly() {
	u.report["history"], u.report["end_prompt"], u.report["start_date"] = "month", "To", "2025-01-01"
}

// delivers makes the report a file drop, and adds a file of some age to it.
func (u *user) delivers(mode, name, content string, age time.Duration) {
	delete(u.report, "report_url")
	u.report["report_name"], u.report["files"] = "staff", object{"url": "file://" + filepath.ToSlash(u.dir), "pattern": "staff_*", "mode": mode}
	at := time.Now().Add(-time.Hour - age)
	u.check(os.Chtimes(u.write(name, content), at, at))
}

func (u *user) state() string {
	saved, err := os.ReadFile(filepath.Join(u.dir, "state.json"))
	u.check(err)
	return string(saved)
}

// doctor gives the checks that have a status, as "check: detail" lines, and the code of the first.
func (u *user) doctor(status string, args ...string) (found, code string, exit int) {
	stdout, _, exit := u.run(append([]string{"doctor", "--json"}, args...)...)
	if strings.Contains(stdout, " NAME") {
		u.t.Errorf("a fix does not name its report: %s", stdout)
	}
	checks := gjson.Get(stdout, `checks.#(status=="`+status+`")#`)
	for _, check := range checks.Array() {
		found += check.Get("check").Str + ": " + check.Get("detail").Str + "\n"
	}
	return found, checks.Get("0.code").Str, exit
}

func TestDoctorSeesWhatTheNextSyncStopsOn(t *testing.T) {
	t.Parallel()
	half := wd.Trim{Rows: func(r wd.Record) bool { return r.Index > 20 }}
	appended := func(u *user) { u.delivers("append", "staff_1.csv", "ID,Name\n1,a\n", time.Hour) }
	for name, c := range map[string]struct {
		before, after func(*user)
		code          *fault.Code
		check         string
		quick         bool // --quick sees it too
	}{
		"a column that has left": {nil, func(u *user) { u.edit(func(r *wd.Report) { r.RemoveColumn("Name") }) }, fault.Drift, "schema", true},
		"a new key":              {nil, func(u *user) { u.report["key_properties"] = "Name" }, fault.StateMismatch, "state", true},
		"another tenant":         {nil, func(u *user) { u.serve((*wd.Tenant).Listen) }, fault.StateMismatch, "state", true},
		"a broken entry":         {nil, func(u *user) { u.write("state.json", `{"bookmarks": {"staff": {"format": 2}}}`) }, fault.State, "state", true},
		"a broken file":          {nil, func(u *user) { u.write("state.json", `{"bookm`) }, fault.State, "state", true},
		"a bookmark in the future": {(*user).incremental, func(u *user) {
			u.tenant.SetClock(wednesday.AddDate(0, 0, -3))
		}, fault.State, "state", true},
		"lost rows":         {nil, func(u *user) { u.deny(half) }, fault.Shrunk, "rows", false},
		"an emptied column": {nil, func(u *user) { u.deny(wd.Trim{Blank: []string{"Pay"}}) }, fault.Shrunk, "rows", false},
		"lost rows, when a whole read is due": {(*user).incremental, func(u *user) {
			u.deny(half)
			u.tenant.SetClock(wednesday.AddDate(0, 0, 1))
		}, fault.Shrunk, "rows", false},
		"a file that lacks a column": {appended, func(u *user) { u.delivers("append", "staff_2.csv", "ID\n2\n", 0) }, fault.Drift, "schema", false},
		"two deliveries in one snapshot": {func(u *user) { u.delivers("replace", "staff_1.csv", "ID\n1\n", 48*time.Hour) }, func(u *user) {
			u.delivers("replace", "staff_2.csv", "ID\n2\n", 24*time.Hour)
			u.delivers("replace", "staff_3.csv", "ID\n3\n", 0)
			u.report["files"].(object)["delete_after_load"] = true
		}, fault.Key, "key", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t, c.code)
			if c.before != nil {
				c.before(u)
			}
			if _, log, exit := u.run(); exit != 0 {
				t.Fatal(log)
			}
			if found, _, exit := u.doctor("fail"); exit != 0 {
				t.Fatalf("with nothing wrong: %s", found)
			}

			c.after(u)
			before := u.state()
			found, code, exit := u.doctor("fail")
			if !strings.HasPrefix(found, c.check+": ") || code != c.code.Name || exit != c.code.Kind.ExitCode() || u.state() != before {
				t.Errorf("want %s under %s, got %s and exit %d: %s", c.code.Name, c.check, code, exit, found)
			}
			if quick, _, _ := u.doctor("fail", "--quick"); c.quick && quick != found {
				t.Errorf("--quick found: %s", quick)
			}
			if told, cause := u.isTold(""), strings.TrimSpace(strings.TrimPrefix(found, c.check+": ")); !strings.Contains(told, cause) {
				t.Errorf("doctor said %q, and the sync:\n%s", cause, told)
			}
		})
	}
}

func TestDoctorSeesALossBeforeTheWholeReadThatWouldMeetIt(t *testing.T) {
	t.Parallel()
	u := newUser(t, fault.Shrunk)
	u.incremental()
	u.gets(200)
	u.deny(wd.Trim{Rows: func(r wd.Record) bool { return r.Index > 20 }})
	if found, code, _ := u.doctor("fail"); code != "shrunk" {
		t.Errorf("got %s", found)
	}

	u.report["full_refresh_every"] = "never" // so no sync will meet it
	if found, _, exit := u.doctor("ok"); exit != 0 || !strings.Contains(found, "rows: 0 rows since the last sync") {
		t.Errorf("got exit %d and %s", exit, found)
	}
}

func TestDoctorWarnsFromTheState(t *testing.T) {
	t.Parallel()
	later := func(days int) func(*user) {
		return func(u *user) { u.tenant.SetClock(wednesday.AddDate(0, 0, days)) }
	}
	for name, c := range map[string]struct {
		before, after func(*user)
		args          []string
		want          string
	}{
		"nothing, a day later":     {(*user).incremental, later(1), nil, ""},
		"nothing, of a start_date": {func(u *user) { u.incremental(); u.config["start_date"] = "2020-01-01" }, later(0), nil, ""},
		"nothing, past end_date": {func(u *user) {
			u.incremental()
			u.config["end_date"], u.report["full_refresh_every"] = "2026-06-01", "never"
		}, later(9), nil, ""},
		"an increment that is overdue":      {(*user).incremental, later(9), nil, "overdue: the table is up to date only to 2026-06-10T18:00:00Z, 9 days ago"},
		"a snapshot that is overdue":        {nil, later(3), nil, "overdue: the table is up to date only to 2026-06-10T18:00:00Z, 3 days ago"},
		"nothing, within a history's month": {(*user).monthly, later(15), nil, ""},
		"a month that a history lacks":      {(*user).monthly, later(25), nil, "overdue: the table is up to date only to 2026-07-01T06:59:59Z, 4 days ago"},
		"a shorter limit":                   {nil, later(1), []string{"--overdue", "6h"}, "24 hours ago"},
		"a longer limit":                    {nil, later(9), []string{"--overdue", "10d"}, ""},
		"a whole read that is overdue": {(*user).incremental, func(u *user) {
			later(5)(u)
			u.report["full_refresh_every"] = "never"
			u.run()
			delete(u.report, "full_refresh_every")
		}, nil, "overdue: a whole read has been due since 2026-06-11T17:45:00Z, 4 days ago"},
		"files that no longer come": {func(u *user) { u.delivers("latest", "staff_1.csv", "ID\n1\n", 5*24*time.Hour) }, later(0), nil, "overdue: the newest loaded file is from "},
		"a new column": {nil, func(u *user) {
			u.edit(func(r *wd.Report) { r.Columns = append(r.Columns, wd.Column{Name: "Teams"}) })
		}, []string{"--quick"}, "schema: column Teams is new, and is sent"},
		"a report that the state lacks": {nil, func(u *user) { u.report["report_name"] = "renamed" }, nil, "state: the state has other reports but not this one"},
		"a guard that has stopped": {nil, func(u *user) {
			u.deny(wd.Trim{Blank: []string{"Pay"}})
			u.run()
		}, []string{"--quick"}, "state: the guard stopped the last sync"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t, nil)
			if c.before != nil {
				c.before(u)
			}
			if _, log, exit := u.run(); exit != 0 {
				t.Fatal(log)
			}
			c.after(u)
			found, _, exit := u.doctor("warn", c.args...)
			found = regexp.MustCompile(`(?m)^clock: .*\n`).ReplaceAllString(found, "") // the tenant's is set in the past
			if exit != 0 || !strings.Contains(found, c.want) || strings.Count(found, "\n") != min(len(c.want), 1) {
				t.Errorf("want %q, got exit %d and: %s", c.want, exit, found)
			}
		})
	}
}

const groupSchema = `<xsd:schema xmlns:xsd="http://www.w3.org/2001/XMLSchema" xmlns:wd="urn:com.workday.report/Staff" targetNamespace="urn:com.workday.report/Staff">
<xsd:complexType name="Report_EntryType"><xsd:sequence>
  <xsd:element name="ID" type="xsd:string"/><xsd:element name="Name" type="xsd:string"/>
  <xsd:element name="Plans" type="wd:PlansType" maxOccurs="unbounded"/>
</xsd:sequence></xsd:complexType>
<xsd:complexType name="PlansType"><xsd:sequence><xsd:element name="Plan" type="xsd:string"/></xsd:sequence></xsd:complexType>
</xsd:schema>`

func TestPreviewShowsTheRowAtFault(t *testing.T) {
	t.Parallel()
	set := func(row int, column string, value any) func(*user) {
		return func(u *user) { u.edit(func(r *wd.Report) { r.Rows[row][column] = value }) }
	}
	typed := func(name, content string) func(*user) {
		return func(u *user) {
			u.delivers("replace", name, content, 0)
			u.report["files"].(object)["types"] = []object{{"column": "Pay", "type": "decimal"}}
		}
	}
	for name, c := range map[string]struct {
		spoil func(*user)
		code  *fault.Code
		early bool // it is in the first rows, and so needs no --check
		want  string
	}{
		"a bad value":       {set(150, "Pay", "12,5 CELL"), fault.Value, false, `ID "E150" Name "Worker 150" Pay "12,5 CELL"`},
		"an early one":      {set(2, "Pay", "CELL"), fault.Value, true, `ID "E2" Name "Worker 2" Pay "CELL"`},
		"an empty key":      {set(150, "ID", nil), fault.Key, false, `ID null Name "Worker 150" Pay "151"`},
		"a repeated key":    {set(150, "ID", "E7"), fault.Key, false, `ID "E7" Name first: "Worker 7" second: "Worker 150" Pay first: 8 second: 151`},
		"an early repeat":   {set(3, "ID", "E1"), fault.Key, true, `ID "E1" Name first: "Worker 1" second: "Worker 3"`},
		"terminal controls": {set(2, "Pay", "CELL\x1b[2J\u009b\u202e\u200b\n"), fault.Value, true, `Pay "CELL\x1b[2J\u009b\u202e\u200b\n"`},
		"a key in two partitions": {func(u *user) { set(151, "ID", "E8")(u); u.partition("a", "b") },
			fault.Key, false, `ID "E8" Name first: "Worker 8" second: "Worker 151"`},
		"a key in two windows": {func(u *user) {
			set(150, "ID", "E7")(u)
			u.incremental()
			u.report["window"], u.config["start_date"] = "400d", "2023-01-01"
		}, fault.Key, false, `ID "E7" Name first: "Worker 7" second: "Worker 150"`},
		"a row of a history":   {func(u *user) { set(150, "Pay", "CELL")(u); u.monthly() }, fault.Value, false, `Pay "CELL" Updated "2024-05-20T11:00:00.000-07:00" _as_of "2025-01-31"`},
		"a line of a CSV file": {typed("staff_1.csv", "ID,Name,Pay\n1,Worker 1,5\n\n2,Worker 2,CELL\n3,Worker 3,7\n"), fault.Value, true, `ID "2" Name "Worker 2" Pay "CELL"`},
		"a key in two files": {func(u *user) {
			u.delivers("replace", "staff_1.csv", "ID,Name\n1,Worker 1\n2,Worker 2\n", time.Minute)
			u.delivers("replace", "staff_2.csv", "ID,Name\n3,Worker 3\n2,Worker 4\n", 0)
		}, fault.Key, false, `ID "2" Name first: "Worker 2" second: "Worker 4"`},
		"a group that is text": {func(u *user) {
			u.delivers("replace", "staff_1.json", `{"Report_Entry": [{"ID": "1", "Name": "Worker 1", "Plans": "CELL"}]}`, 0)
			u.report["files"].(object)["xsd_file"] = u.write("staff.xsd", groupSchema)
		}, fault.Value, true, `ID "1" Name "Worker 1"`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t, c.code)
			c.spoil(u)
			shows := func(args ...string) bool {
				stdout, log, exit := u.run(append([]string{"preview", "staff", "--verbose"}, args...)...)
				if strings.Contains(log, "CELL") || strings.Contains(log, "Worker ") || strings.ContainsAny(stdout, "\x1b\u009b\u202e") {
					t.Errorf("a value got out:\n%q\n%s", stdout, log)
				}
				_, rows, shown := strings.Cut(stdout, "at fault")
				if shown != (exit == 1) || shown && (!strings.Contains(strings.Join(strings.Fields(rows), " "), c.want) || !strings.Contains(log, "code: "+c.code.Name)) {
					t.Errorf("want %s, got exit %d:\n%s%s", c.want, exit, stdout, log)
				}
				return shown
			}
			if early, checked := shows(), shows("--check"); early != c.early || !checked {
				t.Errorf("shown by preview: %v, and with --check: %v", early, checked)
			}
		})
	}
}

func TestTheRowAtFaultKeepsWhatIsHidden(t *testing.T) {
	t.Parallel()
	for column, value := range map[string]any{"Pay": "no number", "ID": "E7"} {
		u := newUser(t, fault.Value)
		u.config["hash_key"], u.report["hash_columns"], u.report["exclude_columns"] = "a key that only the warehouse team knows", "Name", []string{"Updated", "Plans.Secret"}
		u.edit(func(r *wd.Report) {
			r.Columns = append(r.Columns, wd.Column{Name: "Plans", Type: wd.Group, Children: []wd.Column{{Name: "Plan"}, {Name: "Secret"}}})
			r.Rows[150][column], r.Rows[150]["Plans"] = value, []wd.Row{{"Plan": "dental", "Secret": "HIDDEN"}}
		})
		if _, log, _ := u.run(); !strings.Contains(log, "to see the row, run preview staff --check") {
			t.Errorf("the sync does not say how to see the row:\n%s", log)
		}
		stdout, _, _ := u.run("preview", "staff", "--check")
		if !regexp.MustCompile(`(?s)Name .*[0-9a-f]{64} \(hashed\).*\[\{"Plan":"dental"\}\]`).MatchString(stdout) || regexp.MustCompile(`Worker|Updated|202\d-|HIDDEN`).MatchString(stdout) {
			t.Errorf("%s:\n%s", column, stdout)
		}
	}
}

func TestPreviewChecksAGoodReportAndKeepsTheState(t *testing.T) {
	t.Parallel()
	u := newUser(t, nil)
	stdout, log, exit := u.run("preview", "staff", "--check")
	if want := fmt.Sprint("Every check passed on ", len(staff().Rows), " rows"); exit != 0 || !strings.Contains(stdout, "staff: first 10 rows") || !strings.Contains(stdout, want) || u.state() != "" {
		t.Errorf("got exit %d:\n%s%s", exit, stdout, log)
	}
}
