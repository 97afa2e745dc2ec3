package workday

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
)

const outagePage = "\n<!DOCTYPE html><html><title>Workday is currently unavailable.</title></html>"

func TestReportAnswers(t *testing.T) {
	const invalid = "400 : Validation error occurred. "
	for _, test := range []struct {
		name    string
		handler http.HandlerFunc
		code    *fault.Code
		words   string
	}{
		{"JSON may follow a BOM and blank space", answer(200, "\ufeff \r\n"+rows), nil, ""},
		{"a cell may mention an outage", answer(200, `{"Report_Entry":[{"A":"ERR_TENANT_OUTAGE"}]}`), nil, ""},
		{"a 500 for an unknown report names it and its sharing", answer(500, invalid+"Report not found=urn:MARKER"), fault.NotFound, "Workers at this URL, or it is not shared with ISU_Warehouse"},
		{"a 500 may say that access is missing", answer(500, "Processing error occurred. The task submitted is not authorized."), fault.Access, "ISU_Warehouse"},
		{"a 500 may say that the login is wrong", answer(500, "<faultstring>invalid username or password</faultstring>"), fault.Login, "ISU_Warehouse"},
		{"a 500 may carry a 401", answer(500, "401 : MARKER"), fault.Login, ""},
		{"a 500 may carry a 406", answer(500, "406 : MARKER"), fault.TooLarge, ""},
		{"a 500 may carry a 429", answer(500, "429 : MARKER"), fault.Throttled, ""},
		{"a 500 may carry a 502", answer(500, "502 : MARKER"), fault.Server, "502"},
		{"any other 500 may pass", answer(500, "MARKER\nerror: forged\x1b[2J"), fault.Server, "500"},
		{"a missing prompt is named", answer(500, invalid+"Report parameter As_Of is required"), fault.Prompt, "prompt As_Of"},
		{"a bad ID names its prompt, not its value", answer(500, invalid+"Invalid ID value.  'MARKER' is not a valid ID value for type = 'WID'"), fault.Prompt, "prompt Org!WID"},
		{"a rejected value that mentions maintenance is no outage", answer(400, invalid+"'Planned Maintenance' does not suit Org"), fault.Prompt, "Org!WID"},
		{"401 is a refused login", answer(401, ""), fault.Login, ""},
		{"403 is missing access", answer(403, "MARKER"), fault.Access, ""},
		{"404 is a wrong URL", answer(404, "MARKER"), fault.NotFound, ""},
		{"406 is too large", answer(406, ""), fault.TooLarge, "2 GB"},
		{"414 is a URL that is too long", answer(414, ""), fault.Config, "too long"},
		{"429 is throttling", answer(429, ""), fault.Throttled, ""},
		{"504 may pass", answer(504, "<html>MARKER</html>"), fault.Server, "504"},
		{"204 is no report", answer(204, ""), fault.Response, "204"},
		{"an empty 200 is no report", answer(200, ""), fault.Response, "empty"},
		{"a web page is no report", answer(200, "<html>MARKER</html>"), fault.Response, "web page"},
		{"XML is no report", answer(200, "<wd:Report_Data>MARKER"), fault.Response, "JSON"},

		{"an outage page may come with 200", answer(200, outagePage), fault.Maintenance, ""},
		{"an outage page may come with 406", answer(406, outagePage), fault.Maintenance, ""},
		{"an outage page may come with 422", answer(422, "<html>Down for scheduled maintenance</html>"), fault.Maintenance, ""},
		{"an outage may be a script", answer(500, `<script>location="/wday/drs/outage?t=acme"</script>`), fault.Maintenance, ""},
		{"an outage may be a code", answer(503, `{"errorCode":"ERR_TENANT_OUTAGE"}`), fault.Maintenance, ""},
		{"an outage code may come with 200", answer(200, `{"errorCode":"ERR_TENANT_OUTAGE"}`), fault.Maintenance, ""},
		{"a bare 503 on Friday night is maintenance", answer(503, "", "Date", "Sat, 07 Mar 2026 07:30:00 GMT"), fault.Maintenance, ""},
		{"a bare 503 on Friday morning is not", answer(503, "", "Date", "Fri, 06 Mar 2026 19:00:00 GMT"), fault.Server, ""},
		{"a bare 503 on Saturday morning is not", answer(503, "", "Date", "Sat, 07 Mar 2026 14:00:00 GMT"), fault.Server, ""},

		{"a redirect to an outage page elsewhere is maintenance", answer(303, "", "Location", "https://status.example.com/maintenance-page"), fault.Maintenance, ""},
		{"a redirect to the tenant's outage page is maintenance", answer(302, "", "Location", "/wday/drs/outage?t=acme"), fault.Maintenance, ""},
		{"a report's name does not make an outage", answer(302, "", "Location", "https://example.com/ccx/service/customreport2/a/b/Maintenance"), fault.Redirect, ""},
		{"a redirect elsewhere names only the host", answer(302, "", "Location", "https://www.example.com/MARKER?next=MARKER"), fault.Redirect, "www.example.com"},
		{"a redirect to single sign-on is a refused login", answer(302, "", "Location", "https://sso.example.com/MARKER"), fault.Login, "sso.example.com"},
		{"a redirect to the tenant's sign-in page is a refused login", answer(302, "", "Location", "/wday/authgwy/acme/login.htmld"), fault.Login, "sign-in page"},
		{"a sign-in page in place of the rows is a refused login", answer(200, `<html><input type="password">`), fault.Login, "sign-in page"},
		{"a report's name does not make a sign-in page", answer(302, "", "Location", "https://example.com/ccx/service/customreport2/a/b/Login_History"), fault.Redirect, ""},
		{"another port is elsewhere", answer(307, "", "Location", loopback+":8080/x"), fault.Redirect, ""},
		{"a broken redirect is not quoted", answer(302, "", "Location", "http://[MARKER"), fault.Server, ""},
	} {
		bubble(t, test.name, func(t *testing.T) {
			s := serve(t, settings(basicLogin), test.handler)
			wantFault(t, s.read(config.Prompt{Name: "Org!WID", Value: "MARKER"}), test.code, test.words)
			s.wantRequests(1)
		})
	}
}

func TestSchemaAnswers(t *testing.T) {
	for _, test := range []struct {
		name    string
		handler http.HandlerFunc
		code    *fault.Code
	}{
		{"a schema may open with a comment", answer(200, schemaDoc), nil},
		{"an outage page is no schema", answer(200, outagePage), fault.Maintenance},
		{"rows are no schema", answer(200, rows), fault.Response},
		{"an unknown report is permanent", answer(500, "400 : Validation error occurred. Report not found=x"), fault.NotFound},
		{"a schema is never too large for Workday", answer(406, ""), fault.Response},
		{"a cut schema may pass", answer(200, schemaDoc, "Content-Length", "1000"), fault.Cut},
		{"an endless schema is refused", endless(200, schemaDoc), fault.Limit},
		{"an endless error is not read to its end", endless(500, "404 : "), fault.NotFound},
	} {
		bubble(t, test.name, func(t *testing.T) {
			wantFault(t, serve(t, settings(basicLogin), test.handler).schema(), test.code)
		})
	}
}

func TestRetryAfter(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"120":                           2 * time.Minute,
		"Tue, 03 Mar 2026 20:00:30 GMT": 30 * time.Second,
		"Tue, 03 Mar 2026 19:00:00 GMT": 0,
		"-5":                            0,
		"soon":                          0,
		strings.Repeat("9", 30):         (1<<31 - 1) * time.Second,
	} {
		bubble(t, value, func(t *testing.T) {
			for _, status := range []int{429, 503} {
				err := serve(t, settings(basicLogin), answer(status, "", "Retry-After", value)).read()
				if got := fault.From(err).RetryAfter; got != want {
					t.Errorf("with %d: got %v, want %v", status, got, want)
				}
			}
		})
	}
}

func TestEchoedCredentialsStayOutOfErrors(t *testing.T) {
	for _, status := range []int{200, 302, 400, 401, 403, 404, 418, 429, 500, 503} {
		bubble(t, http.StatusText(status), func(t *testing.T) {
			for _, login := range []config.Login{basicLogin, oauthLogin} {
				var signature string
				err := serve(t, settings(login), func(w http.ResponseWriter, r *http.Request) {
					signature = strings.TrimPrefix(r.Header.Get("Authorization"), "Basic ")
					answer(status, "Validation error occurred. "+signature+" "+r.Form.Encode())(w, r)
				}).read(config.Prompt{Name: "Salary", Value: "MARKER"})
				wantFault(t, err, fault.From(err).Code)
				if signature != "" && strings.Contains(err.Error(), signature) {
					t.Errorf("%q holds the encoded password", err)
				}
			}
		})
	}
}

func TestRedirectsWithinTheTenant(t *testing.T) {
	for _, test := range []struct {
		name, page string
		code       *fault.Code
	}{
		{"a moved report is followed with the credentials", rows, nil},
		{"a sign-in page is a refused login", `<html><input name="p" type="password">`, fault.Login},
		{"any other page is a redirect", "<html>Welcome", fault.Redirect},
	} {
		bubble(t, test.name, func(t *testing.T) {
			s := serve(t, settings(basicLogin), func(w http.ResponseWriter, r *http.Request) {
				if _, _, signed := r.BasicAuth(); signed && r.URL.Path == "/moved" {
					answer(200, test.page)(w, r)
					return
				}
				answer(302, "", "Location", "/moved")(w, r)
			})
			wantFault(t, s.read(), test.code)
			s.wantRequests(2)
		})
	}
	bubble(t, "a loop ends", func(t *testing.T) {
		wantFault(t, serve(t, settings(basicLogin), answer(302, "", "Location", "/again")).read(), fault.Redirect)
	})
}
