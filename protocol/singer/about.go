package singer

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"tap-workday-raas/protocol"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
)

const (
	name        = "tap-workday-raas"
	description = "Reads Workday custom reports (RaaS) as a Singer tap or an Airbyte source."
)

// Capabilities is what the tap can do, in Meltano's words.
var Capabilities = []string{"catalog", "discover", "state", "about", "activate-version", "batch", "structured-logging"}

// About describes the tap and its settings, as "json" (the default) or "markdown".
func About(out *protocol.Writer, version, format string) error {
	switch strings.ToLower(format) {
	case "", "json":
		return out.Document(struct {
			Name         string          `json:"name"`
			Description  string          `json:"description"`
			Version      string          `json:"version"`
			SDK          *string         `json:"sdk_version"`
			Pythons      []string        `json:"supported_python_versions"`
			Capabilities []string        `json:"capabilities"`
			Settings     json.RawMessage `json:"settings"`
		}{name, description, version, nil, []string{}, Capabilities, config.Schema()})
	case "markdown":
		return out.Text(markdown(version))
	}
	return fault.Usage.Errorf("--about has no format %q", format).WithFix("use --format json or --format markdown")
}

func markdown(version string) string {
	var page strings.Builder
	fmt.Fprintf(&page, "# `%s`\n\n%s\n\nVersion %s\n\n## Capabilities\n\n", name, description, version)
	for _, capability := range Capabilities {
		fmt.Fprintf(&page, "- `%s`\n", capability)
	}
	page.WriteString("\n## Settings\n\n| Setting | Required | Default | Description |\n|---|---|---|---|\n")
	writeSettings(&page, "", gjson.ParseBytes(config.Schema()))
	return page.String()
}

// writeSettings writes a table row for each property of an object's schema, and for those inside it.
func writeSettings(page *strings.Builder, prefix string, object gjson.Result) {
	required := map[string]string{}
	for _, setting := range object.Get("required").Array() {
		required[setting.Str] = "yes"
	}
	cell := strings.NewReplacer("|", `\|`, "\n", " ")
	for key, setting := range object.Get("properties").ForEach {
		path, byDefault := prefix+key.Str, ""
		if value := setting.Get("default"); value.Exists() {
			byDefault = "`" + value.String() + "`"
		}
		fmt.Fprintf(page, "| `%s` | %s | %s | %s |\n", path, required[key.Str], byDefault, cell.Replace(setting.Get("description").Str))
		writeSettings(page, path+".", setting)
		writeSettings(page, path+"[].", setting.Get("items"))
	}
}
