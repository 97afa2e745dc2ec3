package main

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"tap-workday-raas/cmd/internal/demo"
	"tap-workday-raas/tap/workdaytest"
)

// TestShellBlocksRun runs the unmarked sh blocks of each page in one shell, against the demo tenant.
func TestShellBlocksRun(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip(err)
	}
	p := newPlayground(t)
	for path, text := range manual(t) {
		var script string
		for _, b := range blocks(text) {
			if b.language == "sh" && b.mark == "" {
				script += b.code
			}
		}
		if script == "" {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if filepath.Base(path) != "getting-started.md" { // whose reader has no config yet
				must(t, os.CopyFS(dir, os.DirFS(p.dir)))
			}
			p.run(t, dir, script)
		})
	}
}

// TestOtherCommandsAreAccountedFor keeps a command from escaping TestShellBlocksRun unnoticed.
func TestOtherCommandsAreAccountedFor(t *testing.T) {
	ci, interop := readAll(t, "../../.ci/run"), readAll(t, "../interop/*_test.go")
	for path, text := range manual(t) {
		page := strings.TrimPrefix(filepath.ToSlash(path), "../../")
		for _, b := range blocks(text) {
			var ok bool
			switch {
			case b.language != "sh":
				ok = !anyShell.MatchString(b.language) && !tapCommand.MatchString(b.code)
			case b.mark == "ci":
				ok = strings.Contains(ci, b.code)
			case b.mark == "interop":
				ok = strings.Contains(interop, `blocks("`+page+`", "`+b.heading+`", "sh")`)
			default:
				ok = b.mark == "" || strings.HasPrefix(b.mark, "untested: ")
			}
			if !ok {
				t.Errorf("%s: nothing runs this block; see docs/contributing.md\n%s", page, b.code)
			}
		}
	}
}

var (
	anyShell   = regexp.MustCompile(`^(|bash|shell|console|zsh)$`)
	tapCommand = regexp.MustCompile(`(?m)^(\$ )?(tap-workday-raas|meltano|go) `)
	exitsWith  = regexp.MustCompile(`(?m)^(.*?) +# exits with (\d+)$`)
)

// A playground is the demo tenant, with the files and variables that the manual takes for granted.
type playground struct {
	dir string
	env []string
}

func newPlayground(t *testing.T) playground {
	tenant, err := demo.Start(false)
	must(t, err)
	t.Cleanup(tenant.Close)
	p := playground{dir: t.TempDir()}
	guide, err := tenant.WriteConfig(p.dir)
	must(t, err)
	workers, err := url.Parse(regexp.MustCompile(`http\S+/Workers\b`).FindString(guide))
	must(t, err)
	p.env = append(os.Environ(),
		"PASSWORD="+workdaytest.Password, "PRODUCTION_HOST=http://"+workers.Host,
		"WORKERS_URL="+workers.String(), "WORKERS_AS_OF_URL="+workers.String()+"_As_Of")
	last := p.run(t, p.dir, `mkdir secrets; echo "$PASSWORD" > secrets/password; tap-workday-raas --config config.json | tail -n 1`)
	must(t, os.WriteFile(filepath.Join(p.dir, "state.json"), []byte(gjson.Get(last, "value").Raw), 0o600))
	return p
}

// run returns a script's stdout. Each command must succeed, unless it ends in "# exits with N".
func (p playground) run(t *testing.T, dir, script string) string {
	t.Helper()
	script = exitsWith.ReplaceAllString(script, `code=0; $1 || code=$$?; test $$code = $2`)
	var log strings.Builder
	cmd := exec.CommandContext(t.Context(), "bash", "-euxo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, p.env, &log
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &log)
	}
	return string(stdout)
}

func readAll(t *testing.T, pattern string) string {
	t.Helper()
	var all strings.Builder
	paths, err := filepath.Glob(pattern)
	must(t, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		must(t, err)
		all.Write(text)
	}
	return strings.ReplaceAll(all.String(), "\r\n", "\n")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
