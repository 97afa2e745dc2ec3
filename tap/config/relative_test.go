package config

import (
	"strings"
	"testing"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
)

const acme = basic + `, "hostname": "wd.example.com", "tenant": "acme"`

func TestRelativeURLs(t *testing.T) {
	settings := func(at string) string {
		return `"report_url": "` + at + `Workers?From={start}&To={end}&Dir=a/b", "control": {"report_url": "` + at + `Count"},
			"partition": {"prompt": "Org", "values_from": {"report_url": "` + at + `All Orgs/", "column": "ID"}}`
	}
	const local = "http://127.0.0.1:8080"
	for _, tt := range []struct{ name, top, relative, absolute string }{
		{"each URL of a report", acme, "jo@acme.com/", "https://wd.example.com" + reportPath + "acme/jo@acme.com/"},
		{"a leading slash", acme, "/jo/", "https://wd.example.com" + reportPath + "acme/jo/"},
		{"a port", basic + `, "hostname": "wd.example.com:8443", "tenant": "a"`, "jo/", "https://wd.example.com:8443" + reportPath + "a/jo/"},
		{"plain HTTP on loopback", oauth + `, "hostname": "` + local + `/", "tenant": "a"`, "jo/", local + reportPath + "a/jo/"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			same(t, parse(t, document(tt.top, settings(tt.relative))), parse(t, document(tt.top, settings(tt.absolute))))
		})
	}
}

func TestShortFormsRefused(t *testing.T) {
	const a, b = `"report_url": "jo/A"`, `"report_url": "jo/B"`
	for want, doc := range map[string]string{
		"hostname is missing, and reports[0].report_url is relative": document(basic+`, "tenant": "acme"`, a, b),
		"tenant is missing, and reports[0].report_url is relative":   document(oauth+`, "hostname": "wd.example.com"`, a, b),
		"hostname is not a host name that can be reached over HTTPS": document(basic+`, "hostname": "http://wd.example.com", "tenant": "acme"`, a),
		"reports[0].report_url is not a whole address":               document(acme, `"report_url": "acme/jo/A"`),
		"reports[0].rename_columns[0].to is missing":                 document(acme, a+`, "rename_columns": {"A": ""}`),
		`reports[0].rename_columns[1].column is "A", which is`:       document(acme, a+`, "rename_columns": [{"column": "A", "to": "x"}, {"column": "A", "to": "y"}]`),
	} {
		if _, err := Parse([]byte(doc)); len(fault.All(err)) != 1 || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got  %v\nwant %s, alone", err, want)
		}
	}
}

func TestRenamesAsPeopleWriteThem(t *testing.T) {
	for _, typed := range []string{
		`[{"column": "G.A", "to": "x"}]`, `{"column": "G.A", "to": "x"}`, `{"G.A": " x "}`, `{"G": {"A": "x"}}`, `"{\"G.A\": \"x\"}"`,
	} {
		same(t, parse(t, document(basic, report+`, "rename_columns": `+typed)).Reports[0].RenameColumns, []catalog.Rename{{Column: "G.A", To: "x"}})
	}
}
