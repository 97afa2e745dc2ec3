package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"tap-workday-raas/tap/fault"
)

const (
	basic   = `"username": "isu", "password": "SECRET"`
	oauth   = `"client_id": "id", "client_secret": "SECRET", "refresh_token": "R1"`
	report  = `"report_url": "` + workers + `"`
	control = `"report_url": "` + owner + `Count"`
	prompts = `"start_prompt": "From", "end_prompt": "To"`
	drop    = `"report_name": "pay", "files": {"url": "file:///drop", "pattern": "pay.csv"}`
)

// document is a config with the given members at the top level and in each report.
func document(topLevel string, reports ...string) string {
	return "{" + strings.TrimPrefix(topLevel+`, "reports": [{`, ", ") + strings.Join(reports, "}, {") + "}]}"
}

func parse(t *testing.T, doc string) *Config {
	t.Helper()
	c, err := Parse([]byte(doc))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func save(t *testing.T, doc string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.json")
	if err := os.WriteFile(path, []byte(doc), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, sources ...string) *Config {
	t.Helper()
	c, err := Load(sources)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func same(t *testing.T, got, want any) {
	t.Helper()
	sameZone := cmp.Comparer(func(a, b Zone) bool { return a.String() == b.String() })
	if diff := cmp.Diff(want, got, sameZone, cmpopts.EquateComparable(Moment{}), cmpopts.IgnoreUnexported(Config{})); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestDefaults(t *testing.T) {
	t.Setenv("MELTANO_ENVIRONMENT", "dev")
	const base = owner + "Pay_-_Caf%C3%A9s"
	same(t, parse(t, document(basic, `"report_url": "`+base+`"`)), &Config{
		Login: Login{AuthMethod: Basic, Username: "isu", Password: "SECRET"},
		Reports: []Report{{
			Name: "pay_cafés", Sync: Full, MaxShrink: 0.5,
			URL: ReportURL{Base: base, Host: "wd.example.com", Tenant: "acme", Report: "Pay_-_Cafés"},
		}},
		Timezone:       Zone{zoneNamed(t, "America/Los_Angeles")},
		Concurrency:    8,
		RequestTimeout: Duration{2 * time.Hour}, IdleTimeout: Duration{10 * time.Minute},
		RetryFor: Duration{15 * time.Minute}, MaintenanceWait: Duration{6 * time.Hour},
		ActivateVersion: true, ColumnNames: "as_is", Decimals: "number", Dates: "date", Timestamps: "utc",
		Environment: "dev", Verbosity: "normal",
	})
}

func TestInputAsPeopleWriteIt(t *testing.T) {
	plain := document(basic, report)
	inTop := func(members string) string { return document(basic+", "+members, report) }
	inReport := func(members string) string { return document(basic, report+", "+members) }
	for _, tt := range []struct{ name, typed, clean string }{
		{"numbers and booleans in quotes", inTop(`"concurrency": " 4 ", "activate_version": "False", "audit_stream": 1`),
			inTop(`"concurrency": 4, "activate_version": false, "audit_stream": true`)},
		{"empty strings and nulls are unset", inTop(`"concurrency": "", "start_date": " ", "timezone": null, "dates": "", "stream_maps": {}`), plain},
		{"modes in any case", inTop(`"column_names": "Snake-Case", "dates": "DateTime"`), inTop(`"column_names": "snake_case", "dates": "date_time"`)},
		{"a number where text belongs keeps its digits", inTop(`"resync_id": 20240131000000000001`), inTop(`"resync_id": "20240131000000000001"`)},
		{"a timeout's bare number is seconds, and zero the default", inTop(`"request_timeout": 300, "idle_timeout": "0"`), inTop(`"request_timeout": "5m"`)},
		{"reports as a JSON string", fmt.Sprintf(`{%s, "reports": %q}`, basic, "[{"+report+"}]"), plain},
		{"a lone value is a list of one", inReport(`"key_properties": " ID ", "prompts": {"name": "A", "value": true}`),
			inReport(`"key_properties": ["ID"], "prompts": [{"name": "A", "value": "1"}]`)},
		{"never is 0, in any letter case", inReport(prompts + `, "full_refresh_every": "Never", "window": "Automatic"`), inReport(prompts + `, "full_refresh_every": "0", "window": "auto"`)},
		{"a form's untouched sections are unset", inReport(`"control": {"tolerance": 0, "sums": [], "credentials": {}},
			"files": {"delete_after_load": false}, "partition": {"values_from": {"column": ""}}, "hash_columns": [""]`), plain},
		{"other programs' keys are ignored", inTop(`"user_agent": "x", "metrics_config": {"a": 1}, "__injected_config": 1, "_password": "old",
			"access_token": "x", "jwt_assertion_ttl_secs": 300, "flattening_enabled": true, "sync_id": 1, "stream_map_config": {"a": 1}`), plain},
		{"the Python tap's word for Basic", inTop(`"auth_method": "client_credentials"`), plain},
	} {
		t.Run(tt.name, func(t *testing.T) { same(t, parse(t, tt.typed), parse(t, tt.clean)) })
	}
}

func TestKeptAsTyped(t *testing.T) {
	c := parse(t, document(`"username": " isu ", "password": " {a\\n<b> ", "hash_key": " k "`,
		report+`, "report_name": "My Workers-2", "max_shrink": 0, "start_prompt": "From", "lookback": "0", "prompts": [{"name": "A", "value": " x "}]`))
	r := c.Reports[0]
	same(t, []any{c.Username, c.Password, c.HashKey, r.Name, r.MaxShrink, r.Lookback, r.Prompts},
		[]any{"isu", ` {a\n<b> `, " k ", "My Workers-2", 0.0, &Duration{}, []Prompt{{"A", " x "}}})
}

func TestRefused(t *testing.T) {
	inTop := func(members string) string { return document(basic+", "+members, report) }
	inReport := func(members string) string { return document(basic, report+", "+members) }
	inFiles := func(members string) string { return document("", `"report_name": "pay", "files": {`+members+`}`) }
	const elsewhere = `"report_url": "https://other.example.com/r"`
	for _, tt := range []struct{ name, doc, want string }{
		{"not an object", `["SECRET"]`, "the config: it is not a JSON object"},
		{"no reports", "{" + basic + "}", "reports is missing"},
		{"a report that is not an object", `{` + basic + `, "reports": ["SECRET"]}`, `reports[0] must be an object such as {"report_url": ...}`},
		{"broken JSON in reports", `{` + basic + `, "reports": "[{'SECRET'}]"}`, "reports holds JSON with a mistake at line 1, column 3"},
		{"a near miss is not also missing", document(`"username": "isu", "pasword": "SECRET"`, report), `"pasword" is not a setting: did you mean password?`},
		{"a key in another style", inTop(`"startDate": "2024-01-31"`), `"startDate" is not a setting: did you mean start_date?`},
		{"stream maps", inTop(`"stream_maps": {"workers": {"Pay": null}}`), `"stream_maps" is not supported`},
		{"a guard at the top level", inTop(`"min_rows": 100`), `"min_rows" belongs inside a report`},
		{"masking at the top level", inTop(`"exclude_columns": ["Pay"]`), `"exclude_columns" belongs inside a report`},
		{"a short name in a report", inReport(`"key": ["ID"]`), `reports[0]."key" is not a setting: did you mean key_properties?`},
		{"an unknown key in a report", inReport(`"zzz": 1`), `reports[0]."zzz" is not a setting`},
		{"a top-level key in a report", inReport(`"end_date": "2024-01-31"`), `reports[0]."end_date" belongs at the top level`},
		{"a number out of range", inTop(`"concurrency": 0`), "concurrency must be a whole number from 1 to 1000"},
		{"a number past any float", inReport(`"max_shrink": 1e999999999`), "reports[0].max_shrink must be a number from 0 to 1"},
		{"an unknown mode", inReport(`"sync": "SECRET"`), `reports[0].sync must be one of "full", "incremental", "from_start"`},
		{"a control character", document(`"username": "isu\u0000", "password": "SECRET"`, report), "username has a line break or another control"},
		{"too many values", document(basic, make([]string, MaxValues)...), "the config holds more than the limit"},
		{"a list for text", document(`"username": "isu", "password": ["SECRET"]`, report), "password must be text"},
		{"a duration needs its unit", inReport(`"lookback": 45`), "reports[0].lookback is not a length of time"},
		{"a date with two meanings", inTop(`"start_date": "01/02/2024"`), "start_date could have the day or the month first"},
		{"an unknown zone", inTop(`"timezone": "SECRET", "start_date": "2024-01-01", "end_date": "2024-01-02"`), "timezone is not a time zone"},
		{"start after end", inTop(`"start_date": "2024-02-01", "end_date": "2024-01-31"`), "start_date is after end_date"},
		{"a report's start after the end", document(basic+`, "end_date": "2024-01-31"`, report+`, "start_prompt": "From", "start_date": "-1d"`), "reports[0].start_date is after end_date"},
		{"a bad URL is not also missing", document(basic, `"report_url": "SECRET"`), "reports[0].report_url is not a whole address"},
		{"no source", document(basic, `"report_name": "x"`), "reports[0].report_url is missing"},
		{"one name twice, in any case", document(basic, report, report+`, "report_name": "Workers"`), `reports[1].report_name is "Workers", which reports[0] is called too`},
		{"the audit stream's name", inReport(`"report_name": "_Sync_Runs"`), "reports[0].report_name is _sync_runs"},
		{"the name of the state's entry for batches", inReport(`"report_name": "_batch_files"`), "reports[0].report_name is _batch_files"},
		{"batches need a folder", document(basic+`, "batch_config": {"batch_size": 5}`, report), "batch_config.storage.root is missing"},
		{"batches in a bucket", document(basic+`, "batch_config": {"storage": {"root": "s3://SECRET"}}`, report), "batch_config.storage.root must be a folder on this machine"},
		{"a batch folder that a target would misread", document(basic+`, "batch_config": {"storage": {"root": "a#b"}}`, report), "batch_config.storage.root has a ? or a #"},
		{"a batch prefix that leaves the folder", document(basic+`, "batch_config": {"storage": {"root": ".", "prefix": "../"}}`, report), "batch_config.storage.prefix must be"},
		{"batches with offsets", document(basic+`, "batch_config": {"storage": {"root": "."}}, "timestamps": "as_sent"`, report), "timestamps cannot be as_sent"},
		{"batches in Parquet", document(basic+`, "batch_config": {"storage": {"root": "."}, "encoding": {"format": "parquet"}}`, report), `batch_config.encoding.format must be one of "jsonl"`},
		{"batches with no compression", document(basic+`, "batch_config": {"storage": {"root": "."}, "encoding": {"compression": "none"}}`, report), `batch_config.encoding.compression must be one of "gzip"`},
		{"hashing needs a key", inReport(`"hash_columns": ["Pay"]`), "hash_key is missing, and reports[0].hash_columns needs it"},
		{"incremental needs a start prompt", inReport(`"sync": "incremental", "end_prompt": "To"`), "reports[0].start_prompt is missing"},
		{"from_start needs a start prompt", inReport(`"sync": "from_start"`), "reports[0].start_prompt is missing"},
		{"a fixed prompt that is a date prompt", inReport(`"start_prompt": "From", "prompts": [{"name": "from", "value": "SECRET"}]`),
			"reports[0].prompts[0].name names the same prompt as reports[0].start_prompt"},
		{"a prompt called format", inReport(`"prompts": [{"name": "format", "value": "csv"}]`), "reports[0].prompts[0].name is not a prompt"},
		{"half a sum", inReport(`"control": {` + control + `, "sums": [{"control_column": "Pay"}]}`), "reports[0].control.sums[0].column is missing"},
		{"a control needs its URL", inReport(`"control": {"tolerance": 1}`), "reports[0].control.report_url is missing"},
		{"a partition needs values", inReport(`"partition": {"prompt": "Org"}`), "reports[0].partition.values is missing"},
		{"a partition takes one source", inReport(`"partition": {"prompt": "Org", "values": ["a"], "values_from": {` + control + `, "column": "ID"}}`),
			"reports[0].partition.values and values_from are both set"},
		{"three placeholders", document(basic, `"report_url": "`+workers+`?A={a}&B={b}&C={c}"`), "reports[0].report_url has more than two"},
		{"a placeholder with two meanings", document(basic, `"report_url": "`+workers+`?A={01/02/2024}&B={end}"`), "reports[0].report_url has a {placeholder} that could"},
		{"a placeholder against the settings", document(basic, `"end_prompt": "To", "report_url": "`+workers+`?B={end}"`), "reports[0].report_url has a {placeholder} for a prompt other"},

		{"half a login", document(`"client_id": "id", "refresh_token": "SECRET"`, report), "client_secret is missing, and the authorization_code login needs it"},
		{"half a control's login", inReport(`"control": {` + control + `, "credentials": {"username": "audit"}}`), "reports[0].control.credentials.password is missing"},
		{"tokens over plain HTTP", document(oauth+`, "token_endpoint": "http://wd.example.com/token"`, report), "token_endpoint must start with https"},
		{"a token host over plain HTTP", document(oauth+`, "hostname": "http://wd.example.com"`, report), "hostname is not a host name"},
		{"OAuth behind a gateway needs the tenant", document(oauth, elsewhere), "tenant is missing"},
		{"a token on two hosts", document(oauth, report, elsewhere), "reports[1].report_url is on other.example.com, but reports[0] uses the same login on wd.example.com"},
		{"a control on another host", inReport(`"control": {` + elsewhere + `}`), "reports[0].control.report_url is on other"},
		{"the same login copied to another host", inReport(`"control": {` + elsewhere + `, "credentials": {` + basic + `}}`), "reports[0].control.report_url is on other"},
		{"values from another host", inReport(`"partition": {"prompt": "Org", "values_from": {` + elsewhere + `, "column": "ID"}}`), "reports[0].partition.values_from.report_url is on other"},

		{"files and a URL", document("", drop+", "+report), "reports[0].report_url does not apply"},
		{"files and a prompt", document("", drop+`, "start_prompt": "From"`), "reports[0].start_prompt does not apply"},
		{"files need a name", document("", `"files": {"url": "file://", "pattern": "a"}`), "reports[0].report_name is missing"},
		{"a drop's control needs a login", document(`"username": "isu"`, drop+`, "control": {`+control+`}`), "password is missing"},
		{"a wildcard needs a mode", inFiles(`"url": "file://", "pattern": "*.csv"`), "reports[0].files.mode is missing"},
		{"SFTP needs a login", inFiles(`"url": "SFTP://files.example.com", "pattern": "a", "username": "u"`), "reports[0].files.password is missing"},
		{"a login in a drop's URL", inFiles(`"url": "sftp://u:SECRET@files.example.com", "pattern": "a"`), "reports[0].files.url has a login"},
		{"a folder taken for a host", inFiles(`"url": "file://mnt/drop", "pattern": "a"`), "reports[0].files.url needs three slashes"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			_, err := Parse([]byte(tt.doc))
			if len(fault.All(err)) != 1 || !errors.Is(err, fault.Config) || !strings.HasPrefix(err.Error(), tt.want) || strings.Contains(err.Error(), "SECRET") {
				t.Errorf("got  %v\nwant %s, alone and with no value", err, tt.want)
			}
		})
	}
}

func TestAllProblemsComeAtOnce(t *testing.T) {
	_, err := Parse([]byte(document(`"username": "isu", "concurrency": "many", "retry_for": "soon"`,
		report+`, "min_rows": [], "sync": "incremental"`, report+`, "windw": "1d"`)))
	var places []string
	for _, problem := range fault.All(err) {
		places = append(places, strings.Fields(problem.Cause)[0])
	}
	same(t, places, []string{
		`reports[1]."windw"`, "retry_for", "concurrency", "reports[0].min_rows", "reports[0].start_prompt", "reports[1].report_name", "password",
	})
}

func TestEndlessProblemsAreCounted(t *testing.T) {
	_, err := Parse([]byte(document(basic, make([]string, maxProblems+5)...)))
	all := fault.All(err)
	same(t, []any{len(all), all[len(all)-1].Cause}, []any{maxProblems + 1, "5 more settings are wrong"})
}

func TestSources(t *testing.T) {
	file := save(t, document(basic+`, "concurrency": 2`, report))
	if _, err := Load(nil); !errors.Is(err, fault.Config) || !strings.Contains(err.Error(), "no config") {
		t.Errorf("with no source: %v", err)
	}
	t.Setenv("TAP_WORKDAY_RAAS_USERNAME", "env")
	t.Setenv("TAP_WORKDAY_RAAS_PASSWORD", " 007 ")
	t.Setenv("TAP_WORKDAY_RAAS_CONCURRENCY", "")
	t.Setenv("TAP_WORKDAY_RAAS_REPORTS", "[{"+control+"}]")
	t.Setenv("TAP_WORKDAY_RAAS__SELECT", `["*.*"]`)
	for _, tt := range []struct {
		name    string
		sources []string
		want    []any
	}{
		{"a file alone ignores the environment", []string{file}, []any{"SECRET", 2, "workers"}},
		{"no source is the environment", nil, []any{" 007 ", 8, "count"}},
		{"a later source wins, but not with an empty variable", []string{file, "ENV"}, []any{" 007 ", 2, "count"}},
		{"a blank file adds nothing", []string{"ENV", file, save(t, "\n")}, []any{"SECRET", 2, "workers"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			c := load(t, tt.sources...)
			same(t, []any{c.Password, c.Concurrency, c.Reports[0].Name}, tt.want)
		})
	}
}

func FuzzParse(f *testing.F) {
	f.Add(document(basic+`, "start_date": "-1d", "hash_key": 1`, report+`, "hash_columns": "A", "prompts": [{"name": "A"}], "window": "1d"`))
	f.Add(document(oauth, `"report_url": "`+workers+`?A={start};B={end}", "partition": {"prompt": "P", "values": [1]}`))
	f.Add(document("", drop+`, "control": {`+control+`, "credentials": {`+oauth+`}, "sums": "[{}]"}`))
	f.Fuzz(func(t *testing.T, doc string) {
		c, err := Parse([]byte(doc))
		for _, problem := range fault.All(err) {
			if problem.Code != fault.Config {
				t.Fatalf("not a config problem: %v", problem)
			}
		}
		if err != nil {
			return
		}
		for _, r := range c.Reports {
			if r.Name == "" || r.Sync == "" || (r.Files == nil) == (r.URL.Base == "") {
				t.Fatalf("an incomplete report: %+v", r)
			}
		}
		written, _ := json.Marshal(c.Written())
		same(t, parse(t, string(written)).Reports, c.Reports)
	})
}

func TestAPasswordServesReportsOnTwoHosts(t *testing.T) {
	cfg, err := Parse([]byte(`{` + basic + `, "reports": [
		{"report_url": "https://wd.example.com/a"}, {"report_url": "https://other.example.com/b"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	if got := cfg.Reports[1].URL.Host; got != "other.example.com" {
		t.Errorf("the second report is on %s, want other.example.com", got)
	}
}
