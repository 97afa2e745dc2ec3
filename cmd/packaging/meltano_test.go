package packaging

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"tap-workday-raas/protocol/singer"
	"tap-workday-raas/tap/config"
)

var update = flag.Bool("update", false, "rewrite "+pluginFile)

const (
	root       = "../../"
	pluginFile = "docs/meltano-plugin.yml"
	pluginLead = `# Generated from tap/config/schema.json by: go test ./cmd/packaging -update
#
# Add it to a project with: meltano add --from-ref meltano-plugin.yml tap-workday-raas
# Meltano then runs the tap-workday-raas on PATH. To have it install the tap
# instead, give the plugin a pip_url: the path of a wheel, or a git URL.
`
)

type plugin struct {
	Name         string
	Namespace    string
	Variant      string
	Label        string
	Description  string
	Quality      string
	Executable   string
	Capabilities []string
	Logins       [][]string `yaml:"settings_group_validation,flow"`
	Settings     []setting
}

type setting struct {
	Name        string
	Label       string
	Description string
	Kind        string
	Options     []option `yaml:",omitempty"`
	Value       any      `yaml:",omitempty"`
	Sensitive   bool     `yaml:",omitempty"`
}

type option struct{ Label, Value string }

func definition() plugin {
	p := plugin{
		Name: "tap-workday-raas", Namespace: "tap_workday_raas", Variant: "go",
		Label: "Workday RaaS", Description: "Workday custom reports (Reports as a Service)",
		Quality: "unknown", Executable: "tap-workday-raas", Capabilities: singer.Capabilities,
		Logins: [][]string{
			{"reports", "username", "password"},
			{"reports", "client_id", "client_secret", "refresh_token"},
			{"reports", "client_id", "isu", "private_key"},
			{"reports"}, // file drops
		},
	}
	for name, schema := range gjson.GetBytes(config.Schema(), "properties").ForEach {
		p.Settings = append(append(p.Settings, settingOf(name.Str, schema)), settingsIn(name.Str, schema)...)
	}
	return p
}

// settingsIn gives each value inside an object a setting of its own, and so a variable. Of the many in
// report_defaults it takes only the secrets, so that Meltano keeps only those in .env.
func settingsIn(path string, object gjson.Result) (inner []setting) {
	for name, schema := range object.Get("properties").ForEach {
		if schema.Get("airbyte_secret").Bool() || !strings.HasPrefix(path, "report_defaults") && schema.Get("type").Str != "object" {
			s := settingOf(path+"."+name.Str, schema)
			s.Value = nil // a default would make Meltano write the object
			inner = append(inner, s)
		}
		inner = append(inner, settingsIn(path+"."+name.Str, schema)...)
	}
	return inner
}

// settingOf leaves dates as strings, so that the tap alone says what "-90d" or a bare date means.
func settingOf(name string, schema gjson.Result) setting {
	kind := schema.Get("type").Str
	s := setting{
		Name: name, Label: schema.Get("title").Str, Description: schema.Get("description").Str,
		Kind:      cmp.Or(map[string]string{"number": "decimal"}[kind], kind),
		Value:     schema.Get("default").Value(),
		Sensitive: schema.Get("airbyte_secret").Bool(),
	}
	for _, choice := range schema.Get("enum").Array() {
		s.Kind, s.Options = "options", append(s.Options, option{choice.Str, choice.Str})
	}
	// Meltano keeps a sensitive setting whole in .env, which is no place for the list of reports.
	if strings.Contains(schema.Get("items").Raw, "airbyte_secret") {
		s.Description += " To keep a password or key out of meltano.yml, put it in report_defaults, or write it as $VARIABLE."
	}
	return s
}

func TestPluginDefinitionIsCurrent(t *testing.T) {
	want := bytes.NewBufferString(pluginLead)
	encoder := yaml.NewEncoder(want)
	encoder.SetIndent(2)
	must(t, encoder.Encode(definition()))
	if *update {
		must(t, os.WriteFile(root+pluginFile, want.Bytes(), 0o644))
	}
	if read(t, pluginFile) != want.String() {
		t.Errorf("%s is stale: run go test ./cmd/packaging -update", pluginFile)
	}
}

func TestDefaultsThatMeltanoFillsInChangeNothing(t *testing.T) {
	var p plugin
	must(t, yaml.Unmarshal([]byte(read(t, pluginFile)), &p))
	settings := map[string]any{
		"username": "isu", "password": "secret",
		"reports": `[{"report_url": "https://example.com/ccx/service/customreport2/acme/owner/Workers"}]`,
	}
	bare := parsed(t, settings)
	for _, s := range p.Settings {
		if s.Value != nil {
			settings[s.Name] = s.Value
		}
	}
	if filled := parsed(t, settings); !reflect.DeepEqual(bare, filled) {
		t.Errorf("with Meltano's defaults the config is\n%v\nand without them\n%v", filled, bare)
	}
}

// parsed returns a config's exported fields, as the rest remembers what was typed.
func parsed(t *testing.T, settings map[string]any) map[string]any {
	t.Helper()
	doc, err := json.Marshal(settings)
	must(t, err)
	c, err := config.Parse(doc)
	must(t, err)
	fields := map[string]any{}
	for field, value := range reflect.ValueOf(*c).Fields() {
		if field.IsExported() {
			fields[field.Name] = value.Interface()
		}
	}
	return fields
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(root + path)
	must(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
