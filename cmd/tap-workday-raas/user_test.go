package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"tap-workday-raas/tap/fault"
	wd "tap-workday-raas/tap/workdaytest"
)

// user runs the real program on one report, and keeps each run's last state for the next.
type user struct {
	t      *testing.T
	code   *fault.Code // the failure that the user is to meet
	tenant *wd.Tenant
	dir    string

	config, report object
	env            []string
	during         func(tap *os.Process, stdout io.Closer) // if set, it is called once the program has started

	met, mended bool
}

// wednesday is far from Workday's weekly maintenance.
var wednesday = time.Date(2026, 6, 10, 18, 0, 0, 0, time.UTC)

// staff has 200 rows, half in team a and half in team b.
func staff() wd.Report {
	r := wd.Report{
		Name:    "Staff",
		Columns: []wd.Column{{Name: "ID"}, {Name: "Name"}, {Name: "Pay", Type: wd.Decimal}, {Name: "Updated", Type: wd.DateTime}},
		Prompts: append(wd.Range("From", "To", wd.DateTime, "Updated"), wd.Instances("Team", "Teams")),
	}
	for i := range 200 {
		r.Rows = append(r.Rows, wd.Row{
			"ID": fmt.Sprint("E", i), "Name": fmt.Sprint("Worker ", i), "Pay": i + 1,
			"Updated": wednesday.AddDate(0, 0, -1-5*i), "Teams": []string{"ab"[i%2:][:1]},
		})
	}
	return r
}

func newUser(t *testing.T, code *fault.Code) *user {
	u := &user{
		t: t, code: code, dir: t.TempDir(), report: object{"key_properties": []string{"ID"}},
		config: object{"username": wd.Username, "password": wd.Password, "retry_for": "0s", "maintenance_wait": "0s"},
	}
	u.serve((*wd.Tenant).Listen)
	u.write("state.json", "")
	return u
}

// serve starts a new tenant, and points the report at it.
func (u *user) serve(listen func(*wd.Tenant, int) error) {
	u.tenant = wd.New(staff())
	u.tenant.SetClock(wednesday)
	u.check(listen(u.tenant, 0))
	u.t.Cleanup(u.tenant.Close)
	u.report["report_url"] = u.tenant.ReportURL("Staff")
}

func (u *user) check(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

func (u *user) write(name, text string) (path string) {
	path = filepath.Join(u.dir, name)
	u.check(os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (u *user) edit(change func(*wd.Report)) { u.tenant.Edit("Staff", change) }

func (u *user) deny(what wd.Trim) {
	u.edit(func(r *wd.Report) { r.Trim = map[string]wd.Trim{wd.Username: what} })
}

func (u *user) partition(teams ...string) {
	u.report["partition"] = object{"prompt": "Team!WID", "values": teams}
}

func (u *user) useToken(token string) {
	u.config = object{"client_id": wd.ClientID, "client_secret": wd.ClientSecret, "refresh_token": token}
}

func (u *user) discover() {
	catalog, _, _ := u.run("--discover")
	u.write("catalog.json", catalog)
}

func (u *user) run(args ...string) (stdout, stderr string, exit int) {
	u.config["reports"] = []object{u.report}
	config, err := json.Marshal(u.config)
	u.check(err)
	u.write("config.json", string(config))

	var log strings.Builder
	cmd := exec.CommandContext(u.t.Context(), program, append(args, "--config", "config.json", "--state", "state.json", "--log-format", "text")...)
	cmd.Dir, cmd.Env, cmd.Stderr = u.dir, append(os.Environ(), u.env...), &log
	pipe, err := cmd.StdoutPipe()
	u.check(err)
	u.check(cmd.Start())
	if u.during != nil {
		u.during(cmd.Process, pipe)
	}
	output, _ := io.ReadAll(pipe) // during may have closed it
	_ = cmd.Wait()                // the exit code tells
	for line := range strings.Lines(string(output)) {
		if strings.HasPrefix(line, `{"type":"STATE"`) {
			u.write("state.json", gjson.Get(line, "value").Raw)
		}
	}
	return string(output), log.String(), cmd.ProcessState.ExitCode()
}

var printedFailure = regexp.MustCompile(`(?m)^error: .*\n  fix: (.*)\n code: (\w+)$`)

// isTold expects the user's code, with some advice in the fix, and returns the whole failure.
func (u *user) isTold(advice string, args ...string) string {
	u.t.Helper()
	_, log, exit := u.run(args...)
	told := printedFailure.FindStringSubmatch(log)
	if told == nil || told[2] != u.code.Name || exit != u.code.Kind.ExitCode() || !strings.Contains(told[1], advice) || strings.Contains(log, "--resync NAME") {
		u.t.Fatalf("want %s and the advice %q, got exit %d:\n%s", u.code.Name, advice, exit, log)
	}
	u.met, u.mended = true, false
	return told[0]
}

// gets expects a run that succeeds and sends so many rows.
func (u *user) gets(rows int, args ...string) {
	u.t.Helper()
	stdout, log, exit := u.run(args...)
	if sent := strings.Count(stdout, `{"type":"RECORD"`); exit != 0 || sent != rows || strings.Contains(log, "--resync NAME") {
		u.t.Fatalf("want %d rows, got %d and exit %d:\n%s", rows, sent, exit, log)
	}
	u.mended = true
}

// resync copies the flag and its value from a fix.
func resync(fix string) []string {
	return strings.Fields(regexp.MustCompile(`--resync \w+`).FindString(fix))
}
