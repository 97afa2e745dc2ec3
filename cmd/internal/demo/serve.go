package demo

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"

	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/workdaytest"
)

const guide = `A simulated Workday tenant is listening on this machine. Ctrl-C stops it.

Reports:
%[1]s
User name: %[2]s
Password:  %[3]s

Both are in %[4]s. In another terminal, try:
  tap-workday-raas doctor --config %[4]s
  tap-workday-raas preview workers --config %[4]s
  tap-workday-raas --config %[4]s --discover
  tap-workday-raas --config %[4]s | target-jsonl

Or write a config of your own, and paste a URL and the login when asked:
  tap-workday-raas init --config my-config.json

To load five years of month-ends, give it the URL of Workers_As_Of and choose a history.
`

// WriteConfig writes config.json in dir, and returns what to tell the user.
func (d *Demo) WriteConfig(dir string) (string, error) {
	past := company.Past() // it takes a moment to make, and the demo's own runs do not read it
	d.tenant.Add(past)
	path := filepath.Join(dir, "config.json")
	if err := d.saveConfig(path); err != nil {
		return "", err
	}
	var urls strings.Builder
	for _, report := range append(company.Reports(), past) {
		urls.WriteString("  " + d.tenant.ReportURL(report.Name) + "\n")
	}
	if path = event.Printable(path); strings.Contains(path, " ") {
		path = `"` + path + `"`
	}
	account, _ := d.tenant.Account(d.username)
	return fmt.Sprintf(guide, &urls, account.Username, account.Password, path), nil
}

// saveConfig replaces an earlier demo's config, but never a real one.
func (d *Demo) saveConfig(path string) error {
	old, err := os.ReadFile(path)
	if err == nil && !bytes.Contains(old, []byte(workdaytest.Password)) {
		return fault.Usage.Errorf("%s exists, and is not from a demo", path).WithFix("give --serve another folder")
	}
	if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
		err = atomic.WriteFile(path, bytes.NewReader(d.config())) // a new file gets mode 0600
	}
	if err != nil {
		return fault.Usage.Errorf("%s cannot be written: %v", path, err).WithFix("give --serve a folder that you can write to")
	}
	return nil
}
