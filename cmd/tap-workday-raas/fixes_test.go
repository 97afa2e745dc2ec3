package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"tap-workday-raas/tap/fault"
	wd "tap-workday-raas/tap/workdaytest"
)

// TestEveryFixWorks meets each code's error with the real program, does what its fix says, and then succeeds.
func TestEveryFixWorks(t *testing.T) {
	t.Parallel()
	for _, code := range fault.Codes {
		if code == fault.Internal { // no input is known to cause it, and its fix is a bug report
			continue
		}
		if len(fixes[code]) == 0 {
			t.Errorf("no test follows the fix of %s", code.Name)
		}
		for _, follow := range fixes[code] {
			t.Run(code.Name, func(t *testing.T) {
				t.Parallel()
				u := newUser(t, code)
				follow(u)
				if !u.met || !u.mended {
					t.Error("the test must meet the error and then succeed")
				}
			})
		}
	}
}

var fixes = map[*fault.Code][]func(*user){
	fault.Usage: {func(u *user) {
		u.isTold("--help", "--selekt", "staff")
		if help, _, _ := u.run("sync", "--help"); !strings.Contains(help, "--select") {
			u.t.Error("the help lacks the flag")
		}
		u.gets(200, "--select", "staff")
	}, func(u *user) {
		u.isTold("staff", "--select", "stuff")
		u.gets(200, "--select", "staff")
	}},
	fault.Config: {func(u *user) {
		u.report["key_propertys"] = []string{"ID"}
		u.isTold("key_properties")
		delete(u.report, "key_propertys")
		u.gets(200)
	}, func(u *user) {
		u.config["username"] = wd.Username + ":" + wd.Password
		u.isTold("user name alone")
		u.config["username"] = wd.Username
		u.gets(200)
	}},
	fault.Catalog: {func(u *user) {
		u.discover()
		u.report["report_name"] = "people"
		u.isTold("run discovery again", "--catalog", "catalog.json")
		u.discover()
		u.gets(200, "--catalog", "catalog.json")
	}},
	fault.State: {func(u *user) {
		u.write("state.json", `{"bookmarks": {"staff": {"format": 1, "bookmark": "noon"}}}`)
		u.gets(200, resync(u.isTold("--resync staff"))...)
	}, func(u *user) {
		u.write("state.json", `{"bookmarks": {"staff": {"format": 99, "bookmark": ""}}}`)
		u.isTold("resync_id")
		u.report["resync_id"] = "again"
		u.gets(200)
	}, func(u *user) {
		u.write("state.json", `["no state"]`)
		u.isTold("run once with no state")
		u.write("state.json", "")
		u.gets(200)
	}},
	fault.StateMismatch: {func(u *user) {
		u.gets(200)
		u.report["key_properties"] = []string{"Name"}
		u.gets(200, resync(u.isTold("drop the table in the warehouse"))...)
	}, func(u *user) {
		u.gets(200)
		u.serve((*wd.Tenant).Listen)
		u.gets(200, resync(u.isTold("empty the table in the warehouse"))...)
	}},
	fault.KeyNeeded: {func(u *user) {
		u.partition("a", "b")
		delete(u.report, "key_properties")
		u.isTold("set key_properties")
		u.report["key_properties"] = []string{"ID"}
		u.gets(200)
	}},
	fault.ColumnClash: {func(u *user) {
		u.edit(func(r *wd.Report) { r.Columns = append(r.Columns, wd.Column{Name: "NAME"}) })
		u.isTold("exclude_columns")
		u.report["exclude_columns"] = []string{"NAME"}
		u.gets(200)
	}},

	fault.Host: {func(u *user) {
		right := u.tenant.ReportURL("Staff")
		u.report["report_url"] = strings.Replace(right, "http:", "https:", 1)
		u.isTold("check the host in the URL")
		u.report["report_url"] = right
		u.gets(200)
	}},
	fault.Certificate: {func(u *user) {
		u.serve((*wd.Tenant).ListenTLS)
		u.isTold("ca_file")
		u.config["ca_file"] = u.write("ca.pem", string(u.tenant.Certificate))
		u.gets(200)
	}},
	fault.Login: {func(u *user) {
		u.config["password"] = "wrong"
		u.isTold("check the credentials")
		u.config["password"] = wd.Password
		u.gets(200)
	}, func(u *user) {
		u.useToken("expired")
		u.isTold("generate one with Manage Refresh Tokens")
		u.useToken(wd.RefreshToken)
		u.gets(200)
	}},
	fault.TokenNotSaved: {func(u *user) {
		u.useToken(wd.RefreshToken)
		u.tenant.Set(func(s *wd.Settings) { s.Refresh = wd.RefreshRotated })
		u.env = []string{"MELTANO_EXTRACTOR_NAME=tap"}
		u.isTold("set token_file")
		u.config["token_file"] = "tokens.json"
		u.gets(200)
		u.gets(200)
	}},
	fault.NotFound: {func(u *user) {
		u.edit(func(r *wd.Report) { r.Unshared = []string{wd.Username} })
		u.isTold("share the report with " + wd.Username)
		u.edit(func(r *wd.Report) { r.Unshared = nil })
		u.gets(200)
	}},
	fault.Access: {func(u *user) { u.mendsInWorkday(wd.NotAuthorized(), "give it Get access") }},
	fault.Prompt: {func(u *user) {
		u.report["prompts"] = []object{{"name": "Squad!WID", "value": "a"}}
		u.isTold("use the prompt's XML alias")
		u.report["prompts"] = []object{{"name": "Team!WID", "value": "a"}}
		u.gets(100)
	}, func(u *user) {
		u.valuesFrom(wd.Report{Rows: []wd.Row{{"Fine": "a!b", "Coarse": "a"}, {"Fine": "b", "Coarse": "b"}}}, "a column of IDs that have none")
	}},
	fault.Redirect: {func(u *user) {
		old := u.tenant
		u.serve((*wd.Tenant).Listen)
		right := u.report["report_url"].(string)
		old.OnRequest(func(wd.Request) wd.Fault { return wd.Serve(http.RedirectHandler(right, http.StatusFound).ServeHTTP) })
		u.report["report_url"] = old.ReportURL("Staff")
		u.isTold("use the URL from Web Service > View URLs")
		u.report["report_url"] = right
		u.gets(200)
	}},
	fault.Throttled: {func(u *user) { u.mendsInWorkday(wd.Throttle(0), "run again later") }},
	fault.Server: {func(u *user) {
		u.tenant.Inject(wd.Data, "Staff", wd.Status(502), wd.Status(502))
		u.isTold("raise retry_for")
		u.config["retry_for"] = "1m"
		u.gets(200)
	}},
	fault.Cut: {func(u *user) {
		u.tenant.Set(func(s *wd.Settings) { s.MaxRows, s.TooLarge = 150, wd.TooLargeCut })
		u.isTold("a partition")
		u.partition("a", "b")
		u.gets(200)
	}},
	fault.Timeout: {func(u *user) {
		u.tenant.Set(func(s *wd.Settings) { s.Delay = 2 * time.Second })
		u.config["request_timeout"] = "1s"
		u.isTold("raise request_timeout")
		u.config["request_timeout"] = "1m"
		u.gets(200)
	}},
	fault.Maintenance: {func(u *user) {
		closed := wd.Maintenance(wd.Outage503)
		u.tenant.Inject(wd.Data, "Staff", closed, closed)
		u.isTold("raise maintenance_wait")
		u.config["maintenance_wait"] = "1m"
		u.gets(200)
	}},
	fault.FileChanging: {func(u *user) {
		u.report = object{"report_name": "staff", "files": object{"url": "file://" + filepath.ToSlash(filepath.Join(u.dir, "drop")), "pattern": "*", "mode": "replace"}}
		u.check(os.Mkdir(filepath.Join(u.dir, "drop"), 0o700))
		earlier := time.Now().Add(-time.Hour)
		u.check(os.Chtimes(u.write("drop/1.csv", "ID,Name\n1,Ada\n"), earlier, earlier))
		upload := u.write("drop/2.csv.part", "ID,Name\n2,B")
		running, finish := context.WithCancel(u.t.Context())
		var uploading sync.WaitGroup
		uploading.Go(func() {
			for size := int64(20); running.Err() == nil; size++ {
				_ = os.Truncate(upload, size) // if it fails, the run meets no error
				time.Sleep(20 * time.Millisecond)
			}
		})
		u.isTold("once the upload has finished")
		finish()
		uploading.Wait()
		u.check(os.Remove(upload))
		u.check(os.Chtimes(u.write("drop/2.csv", "ID,Name\n2,Bo\n"), earlier, earlier))
		u.gets(2)
	}},

	fault.TooLarge: {func(u *user) {
		u.tenant.Set(func(s *wd.Settings) { s.MaxRows = 150 })
		u.isTold("a partition")
		u.partition("a", "b")
		u.gets(200)
	}, func(u *user) {
		u.tenant.Set(func(s *wd.Settings) { s.MaxRows = 150 })
		u.isTold("two date prompts")
		u.report["start_prompt"], u.report["end_prompt"] = "From", "To"
		u.gets(200)
	}},
	fault.Response: {func(u *user) { u.mendsInWorkday(wd.Reply(200, "text/plain", "OK"), "Enable As Web Service") }},
	fault.Value: {func(u *user) {
		u.edit(func(r *wd.Report) { r.Rows[0]["Pay"] = "much" })
		u.isTold("correct the value in Workday")
		u.edit(func(r *wd.Report) { r.Rows[0]["Pay"] = "1" })
		u.gets(200)
	}, func(u *user) {
		u.edit(func(r *wd.Report) { r.Rows[0]["Pay"] = "much" })
		u.isTold("make the column text")
		u.edit(func(r *wd.Report) { r.Columns[2].Type = wd.Text })
		u.gets(200)
	}},
	fault.Limit: {func(u *user) { u.valuesFrom(wd.Report{Generated: 50_001}, "partition by something coarser") }},
	fault.Key: {func(u *user) {
		u.edit(func(r *wd.Report) { r.Rows[1]["ID"] = r.Rows[0]["ID"] })
		if told := u.isTold("add columns to key_properties"); !strings.Contains(told, "the same key (ID)") {
			u.t.Errorf("the key's columns are not named in %q", told)
		}
		u.report["key_properties"] = []string{"ID", "Name"}
		u.gets(200)
	}, func(u *user) {
		u.gets(200)
		u.edit(func(r *wd.Report) { r.Rows[1]["ID"] = r.Rows[0]["ID"] })
		told := u.isTold("drop it in the warehouse")
		u.report["key_properties"] = []string{"ID", "Name"}
		u.gets(200, resync(told)...)
	}, func(u *user) {
		u.edit(func(r *wd.Report) { delete(r.Rows[1], "ID") })
		u.isTold("key_properties")
		u.report["key_properties"] = []string{"Name"}
		u.gets(200)
	}},
	fault.Control: {func(u *user) {
		u.tenant.Add(wd.Control("Count", staff()))
		u.report["control"] = object{
			"report_url": u.tenant.ReportURL("Count"), "count_column": wd.CountColumn,
			"credentials": object{"username": wd.TrimmedUsername, "password": wd.TrimmedPassword},
		}
		u.deny(wd.Trim{Rows: func(wd.Record) bool { return true }})
		u.isTold("give the integration user Get access")
		u.deny(wd.Trim{})
		u.gets(200)
	}},
	fault.Shrunk: {func(u *user) {
		u.gets(200)
		u.edit(func(r *wd.Report) { r.Rows = r.Rows[:50] })
		u.gets(50, resync(u.isTold("if the change is real"))...)
	}, func(u *user) {
		u.gets(200)
		u.deny(wd.Trim{Blank: []string{"Pay"}})
		u.isTold("resync_id")
		u.report["resync_id"] = "no pay"
		u.gets(200)
	}, func(u *user) {
		u.gets(200)
		u.edit(func(r *wd.Report) { r.Rows = r.Rows[:50] })
		u.isTold("max_shrink")
		u.report["max_shrink"] = 1
		u.gets(50)
	}, func(u *user) {
		u.edit(func(r *wd.Report) { r.Rows = nil })
		u.isTold("min_rows")
		u.report["min_rows"] = 0
		u.gets(0)
	}},
	fault.Drift: {func(u *user) {
		u.gets(200)
		u.deny(wd.Trim{Columns: []string{"Pay"}})
		u.isTold("if a permission was lost, restore it")
		u.deny(wd.Trim{})
		u.gets(200)
	}, func(u *user) {
		u.gets(200)
		u.deny(wd.Trim{Columns: []string{"Pay"}})
		u.gets(200, resync(u.isTold("if the change is real"))...)
	}, func(u *user) {
		u.gets(200)
		u.edit(func(r *wd.Report) { r.Columns[2].Type = wd.Text })
		u.gets(200, resync(u.isTold("in the warehouse"))...)
	}, func(u *user) {
		u.config["schema_changes"] = "fail"
		u.gets(200)
		u.edit(func(r *wd.Report) { r.Columns = append(r.Columns, wd.Column{Name: "Grade"}) })
		u.isTold("add_columns")
		u.report["add_columns"] = []string{"Grade"}
		u.gets(200)
	}},

	fault.Disk: {func(u *user) {
		u.edit(func(r *wd.Report) {
			for _, row := range r.Rows {
				row["Name"] = strings.Repeat("long ", 12_000) // more than memory holds
			}
		})
		u.env = []string{"TMPDIR=" + filepath.Join(u.dir, "absent"), "TMP=" + filepath.Join(u.dir, "absent")}
		u.isTold("point TMPDIR at a writable folder")
		u.env = []string{"TMPDIR=" + u.dir}
		u.gets(200)
	}},
	fault.Store: {func(u *user) {
		u.sendChanges(map[string]any{"url": "changes"})
		u.gets(200)
		u.check(os.RemoveAll(filepath.Join(u.dir, "changes")))
		u.gets(200, resync(u.isTold("--resync staff"))...)
	}, func(u *user) {
		u.sendChanges(map[string]any{"url": u.write("a file", "")})
		u.isTold("a folder that this user can write to")
		u.sendChanges(map[string]any{"url": "changes"})
		u.gets(200)
	}},
	fault.StoreUnavailable: {func(u *user) {
		u.sendChanges(map[string]any{"url": "changes"})
		u.gets(200)
		locks, _ := filepath.Glob(filepath.Join(u.dir, "changes", "*", "lock"))
		otherRun := flock.New(locks[0])
		u.check(otherRun.Lock())
		u.isTold("once that run has ended")
		u.check(otherRun.Unlock())
		u.gets(0)
	}},
	fault.Output: {func(u *user) {
		u.interrupts("the target's own error", func(_ *os.Process, stdout io.Closer) error { return stdout.Close() })
	}},
	fault.Cancelled: {func(u *user) {
		u.interrupts("run again with the last state", func(tap *os.Process, _ io.Closer) error { return tap.Signal(os.Interrupt) })
	}},
}

func (u *user) sendChanges(store map[string]any) {
	u.report["send"], u.report["key_properties"], u.config["change_store"], u.config["hash_key"] = "changes", "ID", store, "a long secret"
}

// mendsInWorkday meets an answer whose cause only Workday or time can remove.
func (u *user) mendsInWorkday(answer wd.Fault, advice string) {
	onData(u.tenant, "Staff", func() wd.Fault { return answer })
	u.isTold(advice)
	u.tenant.OnRequest(nil)
	u.gets(200)
}

// valuesFrom partitions by a list's fine column, which fails, and then by its coarse one.
func (u *user) valuesFrom(list wd.Report, advice string) {
	list.Name, list.Columns = "Teams", []wd.Column{
		{Name: "Fine", Cell: func(dst []byte, i int) []byte { return fmt.Append(dst, i) }},
		{Name: "Coarse", Cell: func(dst []byte, i int) []byte { return append(dst, "ab"[i%2]) }},
	}
	u.tenant.Add(list)
	from := object{"report_url": u.tenant.ReportURL("Teams"), "column": "Fine"}
	u.report["partition"] = object{"prompt": "Team!WID", "values_from": from}
	u.isTold(advice)
	from["column"] = "Coarse"
	u.gets(200)
}

// interrupts stops a run that is waiting for Workday, and then runs again.
func (u *user) interrupts(advice string, stop func(tap *os.Process, stdout io.Closer) error) {
	if runtime.GOOS == "windows" {
		u.t.Skip("signals and closed pipes are Unix matters")
	}
	asked := hang(u.tenant, "Staff")
	u.during = func(tap *os.Process, stdout io.Closer) {
		<-asked
		u.check(stop(tap, stdout))
	}
	u.isTold(advice)
	u.during = nil
	u.tenant.OnRequest(nil)
	u.gets(200)
}
