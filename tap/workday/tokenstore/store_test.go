package tokenstore

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
)

const (
	oauth   = `"client_id": "id", "client_secret": "s", "refresh_token": "R1"`
	report  = `"report_url": "https://wd.example.com/ccx/service/customreport2/acme/owner/Workers"`
	auditor = report + `, "control": {` + report + `, "credentials": {"client_id": "c", "client_secret": "s", "refresh_token": "C1"}}`
)

func document(topLevel, report string) string {
	return "{" + topLevel + `, "reports": [{` + report + "}]}"
}

func save(t *testing.T, doc string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.json")
	if err := os.WriteFile(path, []byte(doc), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, sources ...string) *Store {
	t.Helper()
	_, s, err := Load(sources)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func same(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func rotate(t *testing.T, c *Store, old, rotated string) {
	t.Helper()
	err := c.Refresh(t.Context(), old, func(latest string) (string, error) {
		same(t, latest, old)
		return rotated, nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// unused is the use of a token that must not be spent.
func unused(t *testing.T) func(string) (string, error) {
	return func(string) (string, error) {
		t.Error("the token was used")
		return "R2", nil
	}
}

func privateContent(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
	if siblings, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*")); !slices.Equal(siblings, []string{beside(path, ".lock"), path}) {
		t.Errorf("files were left behind: %v", siblings)
	}
	return string(content)
}

func TestConfigFileChangesOnlyInItsTokens(t *testing.T) {
	written := func(token, controlToken string) string {
		reports := "[{" + strings.Replace(auditor, "C1", controlToken, 1) + "}]"
		return fmt.Sprintf("{\r\n\t\"note\": \"R1\", \"n\": 1.50,\r\n\t\"client_id\": \"id\", \"client_secret\": \"s\", \"refresh_token\" :  %q,\r\n\t\"reports\": %q\r\n}\r\n", token, reports)
	}
	path, link := save(t, written(" R1 ", "C1")), filepath.Join(t.TempDir(), "link.json")
	if err := os.Symlink(path, link); err != nil {
		t.Skip(err)
	}
	c := load(t, link)
	rotate(t, c, "R1", "R2")
	rotate(t, c, "C1", "C2")
	rotate(t, c, "R2", `R"3`)
	same(t, privateContent(t, path), written(`R"3`, "C2"))
}

func TestTokenPastedDuringARunIsNotOverwritten(t *testing.T) {
	path := save(t, document(oauth, report))
	c := load(t, path)
	err := c.Refresh(t.Context(), "R1", func(string) (string, error) {
		return "R2", os.Rename(save(t, strings.Replace(document(oauth, report), "R1", "Pasted", 1)), path)
	})
	same(t, errors.Is(err, fault.TokenNotSaved), true)
	same(t, load(t, path).cfg.RefreshToken, "Pasted")
}

func TestTokenFile(t *testing.T) {
	t.Setenv("MELTANO_PROJECT_ROOT", "project")
	kept := filepath.Join(t.TempDir(), "tokens.json")
	doc := document(fmt.Sprintf(`%s, "token_file": %q`, oauth, kept), auditor)
	path := save(t, doc)
	tokensOf := func(c *Store) string {
		return c.cfg.RefreshToken + " " + c.cfg.Reports[0].Control.Credentials.RefreshToken
	}

	rotate(t, load(t, path), "R1", "R2")
	same(t, tokensOf(load(t, path)), "R2 C1")
	rotate(t, load(t, path), "R2", "R3")
	rotate(t, load(t, path), "C1", "C2")
	same(t, tokensOf(load(t, path)), "R3 C2")
	same(t, strings.Contains(privateContent(t, kept), "R1"), false)
	same(t, tokensOf(load(t, save(t, strings.Replace(doc, `"R1"`, `"Pasted"`, 1)))), "Pasted C2")
}

func TestTokenFileIsNeverAnotherFile(t *testing.T) {
	other := save(t, `{"bookmarks": {}}`)
	_, _, err := Load([]string{save(t, document(fmt.Sprintf(`%s, "token_file": %q`, oauth, other), report))})
	same(t, errors.Is(err, fault.Config), true)
}

func TestTokenWouldBeLost(t *testing.T) {
	file := save(t, document(oauth, report))
	tokenFile := func(path string) string { return save(t, fmt.Sprintf(`{"token_file": %q}`, path)) }
	for _, tt := range []struct {
		name, variable string
		sources        []string
		want           string
	}{
		{"under Meltano", "MELTANO_EXTRACTOR_NAME", []string{file}, "Meltano deletes"},
		{"with several sources", "UNRELATED", []string{file, "ENV"}, "several places"},
		{"from the environment", "UNRELATED", nil, "does not come from a file"},
		{"with no folder for token_file", "UNRELATED", []string{file, tokenFile(filepath.Join(t.TempDir(), "absent", "t.json"))}, "cannot be written"},
		{"with a device as token_file", "UNRELATED", []string{file, tokenFile(os.DevNull)}, "not an ordinary file"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Setenv(tt.variable, "set")
			for name, value := range map[string]string{"CLIENT_ID": "id", "CLIENT_SECRET": "s", "REFRESH_TOKEN": "R1", "REPORTS": "[{" + report + "}]"} {
				t.Setenv(config.EnvPrefix+name, value)
			}
			c := load(t, tt.sources...)
			for _, err := range []error{c.CheckWritable(t.Context()), c.Refresh(t.Context(), "R1", unused(t))} {
				if !errors.Is(err, fault.TokenNotSaved) || !strings.Contains(err.Error(), tt.want) {
					t.Errorf("got %v, want %q", err, tt.want)
				}
			}
		})
	}
}

func TestConfigWithAddsUp(t *testing.T) {
	doc := document(oauth+`, "__injected": 12345678901234567890, "concurrency": "4"`, auditor)
	c := load(t, save(t, doc))
	c.ConfigWith("R1", "R2")
	c.ConfigWith("C1", "C2")
	decode := func(doc string) (value any) {
		decoder := json.NewDecoder(strings.NewReader(doc))
		decoder.UseNumber()
		same(t, decoder.Decode(&value), nil)
		return value
	}
	same(t, decode(string(c.ConfigWith("R2", "R3"))), decode(strings.NewReplacer("R1", "R3", "C1", "C2").Replace(doc)))
}

func TestTheStoredFormatOfATokenFile(t *testing.T) {
	kept := save(t, `{"refresh_tokens": {"a791366f6f6201254edcac9ec72017b12d8a69513b5e1e29a29a4048ffb16e27": "R9"}}`)
	same(t, load(t, save(t, document(fmt.Sprintf(`%s, "token_file": %q`, oauth, kept), report))).cfg.RefreshToken, "R9")
}

func TestRunsThatShareAFileLoseNoToken(t *testing.T) {
	shared := func() string { return fmt.Sprintf(`, "token_file": %q`, filepath.Join(t.TempDir(), "tokens.json")) }
	configOf := func(token, more string) string {
		return save(t, document(strings.Replace(oauth, "R1", token, 1)+more, report))
	}
	one, two, alone := shared(), shared(), configOf("A", "")
	for name, tt := range map[string]struct{ configs, want []string }{
		"two tokens in one token_file": {[]string{configOf("A", one), configOf("B", one)}, []string{"A+++++", "B+++++"}},
		"one token in one token_file":  {[]string{configOf("A", two), configOf("A", two)}, []string{"A++++++++++", "A++++++++++"}},
		"one config file":              {[]string{alone, alone}, []string{"A++++++++++", "A++++++++++"}},
	} {
		t.Run(name, func(t *testing.T) {
			var runs sync.WaitGroup
			for _, s := range []*Store{load(t, tt.configs[0]), load(t, tt.configs[1])} {
				runs.Go(func() {
					for range 5 {
						same(t, s.Refresh(t.Context(), s.cfg.RefreshToken, func(latest string) (string, error) { return latest + "+", nil }), nil)
					}
				})
			}
			runs.Wait()
			same(t, []string{load(t, tt.configs[0]).cfg.RefreshToken, load(t, tt.configs[1]).cfg.RefreshToken}, tt.want)
		})
	}
}

func TestATokenIsSavedInPlaceIfTheRenameFails(t *testing.T) {
	path := save(t, document(oauth, report))
	same(t, load(t, path).Refresh(t.Context(), "R1", func(string) (string, error) {
		_ = os.Remove(beside(path, ".new"))
		return "R2", nil
	}), nil)
	same(t, load(t, path).cfg.RefreshToken, "R2")
}
