package workdaytest

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestAFaultStrikesOneRequest(t *testing.T) {
	tenant := start(t, people())
	for name, tc := range map[string]struct {
		fault            Fault
		status           int
		body, retryAfter string
	}{
		"429 with Retry-After": {Throttle(1500 * time.Millisecond), 429, "Too Many", "2"},
		"429 without":          {Throttle(0), 429, "Too Many", ""},
		"502":                  {Status(502), 502, "Bad Gateway", ""},
		"passing 500":          {Passing500(), 500, "Internal", ""},
		"permanent 500":        {Permanent500(), 500, "400 : Validation error occurred. Report not found=", ""},
		"429 inside a 500":     {Refuse(429, "Busy"), 500, "429 : Busy", ""},
		"not authorized":       {NotAuthorized(), 500, "not authorized", ""},
		"error as data":        {ErrorAsData(), 200, `{"error":`, ""},
		"echo":                 {EchoAuthorization(400), 400, basic(Username, Password), ""},
		"no answer":            {Disconnect(), 0, "", ""},
		"outage page":          {Maintenance(OutagePage), 200, "Workday is currently unavailable.", ""},
		"outage 503":           {Maintenance(Outage503), 503, "ERR_TENANT_OUTAGE", ""},
		"outage 500":           {Maintenance(Outage500), 500, "/maintenance-page", ""},
	} {
		t.Run(name, func(t *testing.T) {
			tenant.Inject(Data, "People", tc.fault)
			same(t, get(t, tenant, "xsds").Status, 200)
			got := get(t, tenant, "format=json")
			same(t, got.Status, tc.status)
			same(t, strings.Contains(got.Body, tc.body), true)
			same(t, got.Header.Get("Retry-After"), tc.retryAfter)
			same(t, ids(t, get(t, tenant, "format=json").Body), "ABCD")
		})
	}
}

func TestCuts(t *testing.T) {
	tenant := start(t, people())
	whole := render(t, tenant, "People", "")
	for _, zipped := range []bool{false, true} {
		tenant.Set(func(s *Settings) { s.Gzip = zipped })
		for _, ending := range []Ending{CleanClose, Drop, Reset, ShortGzip} {
			for _, n := range []int{0, 30, len(whole) - 1, len(whole)} {
				tenant.Inject(Data, "", Cut(n, ending))
				got := get(t, tenant, "format=json")
				broken := ending != CleanClose && n < len(whole)
				// A reset may overtake bytes that the client has not read yet.
				if (got.Err != nil) != broken || got.Body != whole[:n] && (ending != Reset || !broken) {
					t.Errorf("gzip %v, ending %d at byte %d: got %d bytes and error %v", zipped, ending, n, len(got.Body), got.Err)
				}
			}
		}
	}
}

func TestStallsLastUntilTheClientLeaves(t *testing.T) {
	tenant := start(t, people())
	for _, fault := range []Fault{Hang(), Delay(time.Hour), Cut(10, Stall)} {
		tenant.OnRequest(func(Request) Fault { return fault })
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
		r := request(t, tenant.ReportURL("People")+"?format=json", basic(Username, Password))
		same(t, errors.Is(do(&http.Transport{}, r.WithContext(ctx)).Err, context.DeadlineExceeded), true)
		cancel()
	}
}

func TestTheOutageSiteNoticesCredentials(t *testing.T) {
	tenant := start(t, people())
	for form, status := range map[Outage]int{OutageSeeOther: 303, OutageFound: 302} {
		tenant.ResetLog()
		tenant.Set(func(s *Settings) { s.Maintenance = form })
		got := get(t, tenant, "xsds")
		same(t, got.Status, status)
		site := got.Header.Get("Location")
		same(t, strings.HasPrefix(site, "http://127.0.0.1:") && !strings.HasPrefix(site, tenant.URL+"/"), true)
		same(t, fetch(t, site, "").Body, outagePage)
		fetch(t, site, basic(Username, Password))
		same(t, tenant.Stats(), Stats{PeakInFlight: 1, OutageVisits: 2, LeakedCredentials: 1})
	}
}
