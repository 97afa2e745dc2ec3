package singer

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"tap-workday-raas/protocol"
	"tap-workday-raas/tap/fault"
)

func about(t *testing.T, format string) (string, error) {
	var out bytes.Buffer
	err := About(protocol.NewWriter(t.Context(), &out), "1.2.3", format)
	return out.String(), err
}

func TestAboutAsJSON(t *testing.T) {
	got, err := about(t, "")
	const keys = `["name","description","version","sdk_version","supported_python_versions","capabilities","settings"]`
	if err != nil || gjson.Get(got, "@keys").Raw != keys || gjson.Get(got, "version").Str != "1.2.3" || !gjson.Get(got, "settings.properties.reports").Exists() {
		t.Errorf("error %v, output %.400s", err, got)
	}
}

func TestAboutAsMarkdown(t *testing.T) {
	got, err := about(t, "Markdown")
	for _, want := range []string{"Version 1.2.3\n", "- `discover`\n", "| `concurrency` |  | `8` | ", "| `reports[].control.report_url` |"} {
		if err != nil || !strings.Contains(got, want) {
			t.Errorf("error %v, or the page lacks %q", err, want)
		}
	}
}

func TestAboutRefusesAnUnknownFormat(t *testing.T) {
	if got, err := about(t, "yaml"); got != "" || !errors.Is(err, fault.Usage) {
		t.Errorf("error %v, output %q", err, got)
	}
}
