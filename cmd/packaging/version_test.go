package packaging

import (
	"regexp"
	"testing"
)

// The version is written in main.go. Wheels read it from there, and Airbyte's
// metadata, which can refer to nothing, repeats it, as do the docs.
func TestEveryPackageHasTheVersionOfMain(t *testing.T) {
	want := find(t, "cmd/tap-workday-raas/main.go", `^var version = "(\d+\.\d+\.\d+)"$`)

	wheelSource := find(t, "pyproject.toml", `^\[tool\.hatch\.version\]\npath = "(.+)"$`)
	wheelPattern := find(t, "pyproject.toml", `^pattern = '(.+)'$`)
	for file, got := range map[string]string{
		"pyproject.toml":  find(t, wheelSource, wheelPattern),
		"metadata.yaml":   find(t, "metadata.yaml", `^  dockerImageTag: (.+)$`),
		"docs/airbyte.md": find(t, "docs/airbyte.md", `source-workday-raas:([\d.]+)`),
		"docs/install.md": find(t, "docs/install.md", `tap_workday_raas_go-([\d.]+)`),
		"CHANGELOG.md":    find(t, "CHANGELOG.md", `^## (\d.*)$`),
	} {
		if got != want {
			t.Errorf("%s gives the version %s, but main.go has %s", file, got, want)
		}
	}
}

func TestImageIsBuiltWithTheGoOfTheModule(t *testing.T) {
	want := find(t, "go.mod", `^go (\d+\.\d+)`)
	if got := find(t, "Dockerfile", `^ARG GO_IMAGE=golang:(\d+\.\d+)`); got != want {
		t.Errorf("the Dockerfile builds with Go %s, but go.mod asks for %s", got, want)
	}
}

// find returns the first group of a pattern in a file.
func find(t *testing.T, path, pattern string) string {
	t.Helper()
	match := regexp.MustCompile("(?m)" + pattern).FindStringSubmatch(read(t, path))
	if match == nil {
		t.Fatalf("%s has no line like %s", path, pattern)
	}
	return match[1]
}
