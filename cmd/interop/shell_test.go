//go:build interop

package interop

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// noTelemetry keeps the consumers from sending usage data. Meltano reports that its
// statistics were turned off unless it has nowhere to report to.
var noTelemetry = []string{
	"MELTANO_SEND_ANONYMOUS_USAGE_STATS=false",
	"MELTANO_SNOWPLOW_COLLECTOR_ENDPOINTS=[]",
	"MELTANO_CLI_DISABLE_VERSION_CHECK=true",
	"AIRBYTE_OFFLINE_MODE=1",
	"DO_NOT_TRACK=1",
}

// A shell runs scripts in a folder of its own, with the tap and some consumers
// on its PATH. $CHECKOUT is the repository.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

func newShell(t *testing.T, packages ...string) *shell {
	t.Helper()
	t.Parallel()
	path := []string{filepath.Dir(binary)}
	for _, pkg := range packages {
		path = append(path, filepath.Dir(install(t, pkg).Program("python")))
	}
	d := &shell{t: t, dir: t.TempDir(), env: append(os.Environ(), noTelemetry...)}
	d.export("PATH", strings.Join(append(path, os.Getenv("PATH")), ":"))
	d.export("CHECKOUT", checkout)
	return d
}

// in returns the same shell for a subtest.
func (d *shell) in(t *testing.T) *shell { return &shell{t, d.dir, d.env} }

func (d *shell) export(name, value string) { d.env = append(d.env, name+"="+value) }

func (d *shell) path(name string) string { return filepath.Join(d.dir, name) }

func (d *shell) read(name string) string {
	d.t.Helper()
	return read(d.t, d.path(name))
}

func (d *shell) write(name, text string) {
	d.t.Helper()
	check(d.t, os.WriteFile(d.path(name), []byte(text), 0o600))
}

func (d *shell) writeJSON(name string, value any) {
	d.t.Helper()
	text, err := json.Marshal(value)
	check(d.t, err)
	d.write(name, string(text))
}

// command stops at the first step that fails, in a pipe too. The end of the
// test ends it, with all that it started.
func (d *shell) command(script string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(d.t.Context(), "bash", append([]string{"-eo", "pipefail", "-c", script, "bash"}, args...)...)
	cmd.Dir, cmd.Env = d.dir, d.env
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// exits runs a script that must end with a code, and returns its stdout and stderr.
func (d *shell) exits(code int, script string, args ...string) (string, string) {
	d.t.Helper()
	var stdout, stderr strings.Builder
	cmd := d.command(script, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if cmd.ProcessState.ExitCode() != code {
		d.t.Fatalf("%s\nwant exit status %d, got %v\n%s%s", script, code, err, tail(stdout.String()), tail(stderr.String()))
	}
	return strings.TrimSpace(stdout.String()), stderr.String()
}

// sh runs a script that must succeed, and returns its stdout.
func (d *shell) sh(script string, args ...string) string {
	d.t.Helper()
	stdout, _ := d.exits(0, script, args...)
	return stdout
}

// background leaves a script running, and returns once it has made a file.
func (d *shell) background(script, file string) {
	d.t.Helper()
	var output strings.Builder
	cmd := d.command(script)
	cmd.Stdout, cmd.Stderr = &output, &output
	check(d.t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // it ends by being killed
		close(ended)
	}()
	d.t.Cleanup(func() { <-ended })
	for {
		if _, err := os.Stat(d.path(file)); !errors.Is(err, os.ErrNotExist) {
			return
		}
		select {
		case <-ended:
			d.t.Fatalf("%s\nended before it made %s:\n%s", script, file, &output)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// equal compares texts line by line, whatever their indentation.
func (d *shell) equal(what, got, want string) {
	d.t.Helper()
	if diff := cmp.Diff(lines(want), lines(got)); diff != "" {
		d.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (d *shell) contains(text string, parts ...string) {
	d.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			d.t.Errorf("%q is missing from:\n%s", part, tail(text))
		}
	}
}

func lines(text string) (all []string) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		all = append(all, strings.TrimSpace(line))
	}
	return all
}

func tail(text string) string { return text[max(0, len(text)-6000):] }

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
