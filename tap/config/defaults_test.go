package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"tap-workday-raas/tap/fault"
)

const sftp = `"url": "sftp://files.example.com", "username": "u"`

const history = report + `, "end_prompt": "To", "history": "month", "start_date": "2022-01-01", "key_properties": "ID"`

func withDefaults(defaults string, reports ...string) string {
	return document(basic+`, "hash_key": "k", "report_defaults": {`+defaults+`}`, reports...)
}

func TestReportDefaults(t *testing.T) {
	const dated = report + `, "start_prompt": "From", "end_prompt": "To"`
	for _, tt := range []struct{ name, defaults, own, want string }{
		{"fill what a report leaves unset", `"min_rows": 5, "max_shrink": 0.1, "key_properties": "ID"`, report + `, "key_properties": []`,
			report + `, "min_rows": 5, "max_shrink": 0.1, "key_properties": "ID"`},
		{"a report's own value wins, even the usual one", `"max_shrink": 0.1, "include_columns": "A", "prompts": {"name": "P"}`,
			report + `, "max_shrink": 0.5, "include_columns": "B", "prompts": {"name": "Q"}`, report + `, "include_columns": "B", "prompts": {"name": "Q"}`},
		{"hidden columns add up", `"exclude_columns": "A", "hash_columns": "C"`, report + `, "exclude_columns": "B", "hash_columns": "D"`,
			report + `, "exclude_columns": ["B", "A"], "hash_columns": ["D", "C"]`},
		{"renames merge", `"rename_columns": {"A": "x", "B": "y"}`, report + `, "rename_columns": {"a": "z"}`,
			report + `, "rename_columns": [{"column": "a", "to": "z"}, {"column": "B", "to": "y"}]`},
		{"objects merge", `"control": {"tolerance": 2, "credentials": {"username": "a", "password": "b"}}`,
			report + `, "control": {` + control + `, "credentials": {"username": "c"}}`,
			report + `, "control": {` + control + `, "tolerance": 2, "credentials": {"username": "c", "password": "b"}}`},
		{"a control's whole login wins over another method", `"control": {"credentials": {` + oauth + `}}`,
			report + `, "control": {` + control + `, "credentials": {` + basic + `}}`, report + `, "control": {` + control + `, "credentials": {` + basic + `}}`},
		{"an increment's settings pass a full report by", `"lookback": "1d", "window": "1d", "start_date": "-9d", "full_refresh_every": "2d"`, report, report},
		{"an SSH login passes a mounted folder by", `"files": {` + sftp + `, "password": "p"}`, drop, drop},
		{"files and control reach only reports that have them", `"files": {` + sftp + `}, "control": {` + control + `}`,
			report + `, "files": {"delete_after_load": false}, "control": {"tolerance": 0}`, report},
		{"a report's settings pass a file drop by", `"start_prompt": "From", "sync": "incremental", "lookback": "1d", "partition": {"prompt": "P", "values": "a"}`, drop, drop},
		{"a mode passes a report that has no prompt for it", `"sync": "from_start"`, report, report},
		{"and reaches one that has", `"sync": "from_start"`, dated, dated + `, "sync": "from_start"`},
		{"history passes a report that has no as-of prompt", `"history": "month"`, report, report},
		{"or a range", `"history": "month"`, dated, dated},
		{"and reaches an as-of report", `"history": "month", "start_date": "2022-01-01", "key_properties": "ID"`, report + `, "end_prompt": "To"`, history},
		{"a range passes a history by", `"start_prompt": "From", "sync": "from_start", "window": "1d"`, history, history},
		{"a URL's placeholders are the report's own", `"start_prompt": "A", "end_prompt": "B", "start_date": "2001-01-01"`,
			`"report_url": "` + workers + `?From={2015-01-01}&To={end}"`, dated + `, "start_date": "2015-01-01"`},
		{"a report's values replace values_from", `"partition": {"prompt": "P", "values_from": {` + control + `, "column": "ID"}}`,
			report + `, "partition": {"values": "a"}`, report + `, "partition": {"prompt": "P", "values": "a"}`},
		{"a masked secret gives way to the default", `"files": {` + sftp + `, "password": "p"}`,
			`"report_name": "pay", "files": {"pattern": "a", "username": "u", "password": "**********"}`,
			`"report_name": "pay", "files": {"pattern": "a", "password": "p", ` + sftp + `}`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			got, want := parse(t, withDefaults(tt.defaults, tt.own)).Reports, parse(t, withDefaults("", tt.want)).Reports
			if diff := cmp.Diff(want, got, cmpopts.EquateComparable(Moment{}), cmpopts.IgnoreTypes(Inherited{})); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAColumnThatAReportNamesItselfIsNotOptional(t *testing.T) {
	c := parse(t, withDefaults(`"exclude_columns": ["A", "B"], "key_properties": "ID"`, report+`, "add_columns": "B"`))
	same(t, [][]string{c.Reports[0].OptionalColumns, c.DefaultColumns()}, [][]string{{"A", "ID"}, {"A", "B", "ID"}})
}

func TestReportDefaultsOfEverySourceAddUp(t *testing.T) {
	t.Setenv("TAP_WORKDAY_RAAS_REPORT_DEFAULTS_FILES_PGP_PRIVATE_KEY", "key")
	t.Setenv("TAP_WORKDAY_RAAS_REPORT_DEFAULTS_FILES_PASSWORD", "from the environment")
	t.Setenv("TAP_WORKDAY_RAAS_REPORT_DEFAULTS", `{"exclude_columns": "B"}`)
	main := save(t, withDefaults(`"exclude_columns": "A", "files": {"password": "old"}`, `"report_name": "pay", "files": {"pattern": "a"}`))
	r := load(t, main, save(t, `{"report_defaults": {"files": {`+sftp+`}}}`), "ENV").Reports[0]
	same(t, []any{r.ExcludeColumns, r.Files.Username, r.Files.Password, r.Files.PGPPrivateKey}, []any{[]string{"B", "A"}, "u", "from the environment", "key"})
}

// refuses requires one problem, and returns it with its fix.
func refuses(t *testing.T, doc string) string {
	t.Helper()
	_, err := Parse([]byte(doc))
	all := fault.All(err)
	if len(all) != 1 {
		t.Fatalf("got %v, want one problem in %s", err, doc)
	}
	return all[0].Cause + "; " + all[0].Fix
}

func TestRefusedDefaultsMasksAndPlaces(t *testing.T) {
	const masked = `"report_name": "pay", "files": {"pattern": "a", "password": "**********", ` + sftp + `}`
	for name, tt := range map[string]struct{ doc, want string }{
		"a URL in the defaults":       {withDefaults(report, report), `report_defaults."report_url" belongs inside a report`},
		"a wrong default, once":       {withDefaults(`"min_rows": -1`, report, control), "report_defaults.min_rows must be"},
		"a misspelt default":          {withDefaults(`"files": {"pasword": "a"}`, report), "did you mean password?"},
		"a default hash needs a key":  {document(basic+`, "report_defaults": {"hash_columns": "A"}`, report), "hash_key is missing"},
		"a mask in a report":          {withDefaults("", masked), "move it to report_defaults.files.password"},
		"a mask of another account":   {withDefaults(`"files": {"username": "other", "password": "p"}`, masked), "reports[0].files.password holds **********"},
		"a mask in a control's login": {withDefaults("", report+`, "control": {`+control+`, "credentials": {"username": "a", "password": "**********"}}`), "report_defaults.control.credentials.password"},
		"a mask at the top level":     {document(`"username": "isu", "password": "**********"`, report), "enter the secret again"},
		"a sandbox's host":            {document(basic+`, "hostname": "impl.example.com", "tenant": "ACME"`, report), "hostname is not wd.example.com"},
		"a sandbox's tenant":          {document(basic+`, "hostname": "https://WD.example.com/", "tenant": "acme_preview"`, report), "tenant is not acme"},
		"the way to follow a tenant":  {document(basic+`, "tenant": "acme_preview"`, report), "owner/Report, so that it follows tenant"},
		"with OAuth too":              {document(oauth+`, "tenant": "acme_preview"`, report), "tenant is not acme"},
		"a host that gives no token":  {document(oauth+`, "hostname": "impl.example.com", "token_endpoint": "https://wd.example.com/t"`, report), "hostname is not"},
		"a control's own tenant":      {withDefaults("", report+`, "control": {`+control+`, "credentials": {"tenant": "b", `+basic+`}}`), "credentials.tenant is not acme"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := refuses(t, tt.doc); !strings.Contains(got, tt.want) {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}

func TestANearMissOfAnySettingStopsAtTheTopLevel(t *testing.T) {
	for typed, meant := range map[string]string{
		"excluded_columns": "exclude_columns", "ExcludeColumn": "exclude_columns", "exclude": "exclude_columns", "columns_to_exclude": "exclude_columns",
		"exclude_fields": "exclude_columns", "hashed_cols": "hash_columns", "include_columns": "include_columns", "primary": "",
		"defaults": "report_defaults", "reports_default": "report_defaults", "key_property": "key_properties", "min_row": "min_rows",
		"pgp_private_key": "files.pgp_private_key", "delimeter": "files.delimiter", "tiemzone": "timezone",
		"user_agent": "", "version": "", "name": "", "mode": "", "rename_columns": "rename_columns", "reorder_columns": "", "max_rows": "",
	} {
		doc := document(basic+fmt.Sprintf(`, %q: ["A"]`, typed), report)
		if meant == "" {
			same(t, parse(t, doc).Ignored(), []string{`"` + typed + `"`})
		} else if got := refuses(t, doc); !strings.Contains(got, " "+meant) {
			t.Errorf("%s: got %s, want %s", typed, got, meant)
		}
	}
}

func TestASuggestionNeverChangesTheMeaning(t *testing.T) {
	for typed := range strings.FieldsSeq(`rename_columns mask_columns keep_columns drop_columns unhash_columns all_columns enclude_columns columns
		max_rows min_shrink end_date start_time files.public_key files.hash_key files.delete_before_load files.keep_rows`) {
		member := fmt.Sprintf(`%q: "A"`, typed)
		if section, name, nested := strings.Cut(typed, "."); nested {
			member = fmt.Sprintf(`%q: {%q: "A"}`, section, name)
		}
		if got := refuses(t, document(basic, report+", "+member)); strings.Contains(got, "did you mean") || strings.Contains(got, "rename it") {
			t.Errorf("%s: %s", typed, got)
		}
	}
}
