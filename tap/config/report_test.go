package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestModesAndPlaceholders(t *testing.T) {
	for _, tt := range []struct{ name, query, members, want string }{
		{"a start prompt means incremental", "", `"start_prompt": "From"`, "incremental From.. since 2020-01-01 []"},
		{"a lone end prompt is an as-of date", "", `"end_prompt": "On"`, "full ..On since 2020-01-01 []"},
		{"pasted values of prompts that the tap fills are dropped", "From=2019-08-19-07%3A00;A=1&to=x&Org%21WID=a",
			`"start_prompt": "From", "end_prompt": "To", "partition": {"prompt": "Org!WID", "values": ["b"]}`, "incremental From..To since 2020-01-01 [A=1]"},
		{"a date in braces is the start date", "From={2015-01-01}&To={end}", "", "incremental From..To since 2015-01-01 []"},
		{"start and end may come in any order, or encoded", "To=%7Bend%7D&From=%7BStart%7D", "", "incremental From..To since 2020-01-01 []"},
		{"a fixed date with {end} is from_start", "From=2015-01-01&A=1&To={end}", "", "from_start From..To since 2015-01-01 [A=1]"},
		{"of two fixed dates neither is guessed", "A=2015-01-01&B=2016-01-01&To={end}", "", "full ..To since 2020-01-01 [A=2015-01-01 B=2016-01-01]"},
		{"one placeholder is an as-of date", "Hired=2015-01-01&On={x}", "", "full ..On since 2020-01-01 [Hired=2015-01-01]"},
		{"a lone {start} is a start prompt", "From={start}", "", "incremental From.. since 2020-01-01 []"},
		{"the report's own settings win", "From={2015-01-01}&To={end}", `"sync": "from_start", "start_date": "2018-01-01"`, "from_start From..To since 2018-01-01 []"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			members := fmt.Sprintf(`"report_url": "%s?%s"`, workers, tt.query)
			if tt.members != "" {
				members += ", " + tt.members
			}
			r := parse(t, document(basic+`, "start_date": "2020-01-01"`, members)).Reports[0]
			same(t, fmt.Sprintf("%s %s..%s since %s %v", r.Sync, r.StartPrompt, r.EndPrompt, r.StartDate, r.URL.Query), tt.want)
		})
	}
}

func TestControlKeepsOnlyItsFixedPrompts(t *testing.T) {
	c := parse(t, document(basic, report+`, "start_prompt": "From", "control": {"report_url": "`+owner+`Count?From=2019-01-01&On={x}&A=1"}`))
	same(t, c.Reports[0].Control.URL.Query, []string{"A=1"})
}

func TestDropNeedsNoLogin(t *testing.T) {
	c := parse(t, document("", `"report_name": "pay", "files": {"url": "file://", "pattern": "pay.csv", "delimiter": "\t",
		"skip_rows": "0", "types": [{"column": "At", "type": "Date_Time"}]}`))
	same(t, c.Reports[0].Files, &Files{
		URL: "file://", Pattern: "pay.csv", Mode: Replace, Delimiter: "\t", SkipRows: new(0), Types: []ColumnType{{"At", "datetime"}},
	})
	same(t, c.Login, Login{})
}

func TestLogins(t *testing.T) {
	const (
		jwt     = `"client_id": "id", "isu": "jwt user", "private_key": "k"`
		derived = " https://wd.example.com/ccx/oauth2/acme/token"
	)
	for _, tt := range []struct{ name, login, report, want string }{
		{"the endpoint comes from the report URL", oauth, report, "authorization_code id" + derived},
		{"a key means JWT", jwt, report, "jwt_bearer jwt user" + derived},
		{"OAuth wins over Basic, as in the Python tap", basic + ", " + oauth, report, "authorization_code id" + derived},
		{"a complete method wins over a partial one", basic + `, "client_id": "id", "refresh_token": "R1"`, report, "basic isu "},
		{"auth_method chooses", basic + ", " + jwt + `, "auth_method": "JWT_Bearer"`, report, "jwt_bearer jwt user" + derived},
		{"hostname and tenant make the endpoint", oauth + `, "hostname": "auth.example.com", "tenant": "a/b"`, `"report_url": "https://wd.example.com/r"`,
			"authorization_code id https://auth.example.com/ccx/oauth2/a%2Fb/token"},
		{"a hostname may be pasted as a URL", oauth + `, "hostname": "https://wd.example.com/"`, report, "authorization_code id" + derived},
		{"a given endpoint is kept", oauth + `, "token_endpoint": "https://auth.example.com/t"`, report, "authorization_code id https://auth.example.com/t"},
		{"loopback keeps its scheme and port", oauth + `, "hostname": "localhost:81", "tenant": "acme"`, `"report_url": "http://localhost:81/r"`,
			"authorization_code id http://localhost:81/ccx/oauth2/acme/token"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			c := parse(t, document(tt.login, tt.report))
			same(t, fmt.Sprint(c.AuthMethod, " ", c.Account(), " ", c.TokenEndpoint), tt.want)
		})
	}
}

func TestControlLoginHasItsOwnHost(t *testing.T) {
	c := parse(t, document(basic, report+`, "control": {"report_url": "https://other.example.com/ccx/service/customreport2/t/o/Count",
		"credentials": {"client_id": "id", "isu": "audit", "private_key": "BEGIN\\nbody\\nEND"}}`))
	same(t, c.Reports[0].Control.Credentials, &Login{
		AuthMethod: JWTBearer, ClientID: "id", ISU: "audit", PrivateKey: "BEGIN\nbody\nEND",
		TokenEndpoint: "https://other.example.com/ccx/oauth2/t/token",
	})
}

func TestAHistoryThatCannotWorkIsRefused(t *testing.T) {
	for name, tt := range map[string]struct{ doc, want string }{
		"history with no key":         {withDefaults("", strings.Replace(history, `, "key_properties": "ID"`, "", 1)), "key_properties is missing, and history needs it"},
		"or no as-of prompt":          {withDefaults("", strings.Replace(history, `, "end_prompt": "To"`, "", 1)), "end_prompt is missing, and history needs it"},
		"or no start_date":            {withDefaults("", strings.Replace(history, `, "start_date": "2022-01-01"`, "", 1)), "start_date is missing, and history needs it"},
		"history with a start prompt": {withDefaults("", history+`, "start_prompt": "From"`), "history does not apply to a report with a start_prompt"},
		"or another mode":             {withDefaults("", history+`, "sync": "from_start"`), "sync is from_start, but a history is incremental"},
		"or windows":                  {withDefaults("", history+`, "window": "30d"`), "window does not apply"},
		"history of a file drop":      {withDefaults("", drop+`, "history": "month"`), "history does not apply to a report that is read from files"},
	} {
		if got := refuses(t, tt.doc); !strings.Contains(got, tt.want) {
			t.Errorf("%s: got %s, want %s", name, got, tt.want)
		}
	}
}
