package workdaytest

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

type response struct {
	Status int
	Body   string
	Header http.Header
	Err    error // from reading the body
}

func start(t *testing.T, reports ...Report) *Tenant {
	t.Helper()
	tenant, err := Start(reports...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tenant.Close)
	return tenant
}

func basic(username, password string) string {
	r := http.Request{Header: http.Header{}}
	r.SetBasicAuth(username, password)
	return r.Header.Get("Authorization")
}

func request(t *testing.T, url, authorization string) *http.Request {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	r.Header.Set("Authorization", authorization)
	return r
}

// do follows no redirect. A request that gets no answer has status 0.
func do(transport *http.Transport, r *http.Request) response {
	defer transport.CloseIdleConnections()
	answer, err := transport.RoundTrip(r)
	if err != nil {
		return response{Err: err}
	}
	defer func() { _ = answer.Body.Close() }()
	body, err := io.ReadAll(answer.Body)
	return response{answer.StatusCode, string(body), answer.Header, err}
}

func fetch(t *testing.T, url, authorization string) response {
	t.Helper()
	return do(&http.Transport{}, request(t, url, authorization))
}

func get(t *testing.T, tenant *Tenant, query string) response {
	t.Helper()
	return fetch(t, tenant.ReportURL("People")+"?"+query, basic(Username, Password))
}

func TestPaths(t *testing.T) {
	tenant := start(t, people(), Report{Name: "All", Standard: true}, Report{Name: "Private", Unshared: []string{Username}},
		Report{Name: "Canned", Body: []byte("<html>"), XSD: []byte("<xsd>")})
	const missing = "400 : Validation error occurred. Report not found=urn:com.workday.report/"
	for name, tc := range map[string]struct {
		path   string
		status int
		body   string
	}{
		"any owner will do":               {"customreport2/acme/a%40b.com/People?format=json&From=2099-01-01", 200, "{}"},
		"a standard report has no owner":  {"systemreport2/acme/All?format=json", 200, "{}"},
		"a custom report needs one":       {"systemreport2/acme/People?format=json", 500, missing + "People"},
		"an unknown report is a 500":      {"customreport2/acme/o/Nope?xsds", 500, missing + "o/Nope"},
		"an unshared report is not found": {"customreport2/acme/o/Private?xsds", 500, missing + "o/Private"},
		"nor is one of another tenant":    {"customreport2/other/o/People?xsds", 500, missing + "o/People"},
		"a canned body is sent as it is":  {"customreport2/acme/o/Canned?format=json", 200, "<html>"},
		"so is a canned schema":           {"customreport2/acme/o/Canned?xsd", 200, "<xsd>"},
		"other paths are 404":             {"nothing", 404, "Not Found"},
	} {
		t.Run(name, func(t *testing.T) {
			got := fetch(t, tenant.URL+"/ccx/service/"+tc.path, basic(Username, Password))
			same(t, got.Status, tc.status)
			same(t, got.Body, tc.body)
		})
	}
	tenant.Set(func(s *Settings) { s.TrueStatus = true })
	same(t, get(t, tenant, "format=csv").Status, 400)
}

func TestLogAndDateFollowTheClock(t *testing.T) {
	tenant := start(t, people())
	now := time.Date(2026, 3, 2, 3, 0, 0, 0, time.UTC)
	tenant.SetClock(now)
	get(t, tenant, "xsds")
	same(t, get(t, tenant, "Org%21WID=x!y&format=json").Header.Get("Date"), "Mon, 02 Mar 2026 03:00:00 GMT")
	logged := tenant.Requests(Data, "People")
	logged[0].Header = nil
	same(t, logged, []Request{{
		Kind: Data, Report: "People", URL: "/ccx/service/customreport2/acme/ISU_Warehouse/People?Org%21WID=x!y&format=json",
		Prompts: map[string]string{"Org!WID": "x!y"}, Account: Username, Time: now, Status: 200,
	}})
	same(t, len(tenant.Requests(Any, "")), 2)
}

func TestFraming(t *testing.T) {
	tenant := start(t, people())
	for _, zipped := range []bool{false, true} {
		for _, sized := range []bool{false, true} {
			tenant.Set(func(s *Settings) { s.Gzip, s.ContentLength = zipped, sized })
			same(t, ids(t, get(t, tenant, "format=json").Body), "ABCD")
			r := request(t, tenant.ReportURL("People")+"?format=json", basic(Username, Password))
			r.Header.Set("Accept-Encoding", "gzip")
			raw := do(&http.Transport{}, r)
			same(t, strings.HasPrefix(raw.Body, "\x1f\x8b"), zipped)
			same(t, raw.Header.Get("Content-Length") != "", sized)
		}
	}
}

func TestTLSNeedsTheCertificate(t *testing.T) {
	tenant := New(people())
	if err := tenant.ListenTLS(0); err != nil {
		t.Fatal(err)
	}
	defer tenant.Close()
	r := request(t, tenant.ReportURL("People")+"?xsds", basic(Username, Password))
	trust := &tls.Config{RootCAs: x509.NewCertPool()}
	same(t, do(&http.Transport{TLSClientConfig: trust}, r).Status, 0)
	trust.RootCAs.AppendCertsFromPEM(tenant.Certificate)
	same(t, do(&http.Transport{TLSClientConfig: trust}, r).Status, 200)
}

func TestLimits(t *testing.T) {
	size := int64(len(render(t, New(people()), "People", "")))
	for name, tc := range map[string]struct {
		bytes int64
		rows  int
		span  time.Duration
		query string
		over  bool
	}{
		"a body at the limit passes":         {bytes: size},
		"one byte more is too large":         {bytes: size - 1, over: true},
		"rows at the limit pass":             {rows: 2, query: "Org!WID=x"},
		"one row more is too large":          {rows: 3, over: true},
		"a range at the limit passes":        {span: 8 * day, query: "From=2024-01-25&To=2024-02-02"},
		"a longer one is too large":          {span: 8 * day, query: "From=2024-01-25&To=2024-02-03", over: true},
		"a blank start is the earliest row":  {span: 8 * day, query: "To=2024-02-02"},
		"blank bounds span the whole report": {span: 8 * day, over: true},
	} {
		t.Run(name, func(t *testing.T) {
			tenant := start(t, people())
			tenant.Set(func(s *Settings) { s.MaxBytes, s.MaxRows, s.MaxRange = tc.bytes, tc.rows, tc.span })
			same(t, get(t, tenant, tc.query+"&format=json").Status == 406, tc.over)
			tenant.Set(func(s *Settings) { s.TooLarge = TooLarge504 })
			same(t, get(t, tenant, tc.query+"&format=json").Status == 504, tc.over)
			tenant.Set(func(s *Settings) { s.TooLarge = TooLargeCut })
			got := get(t, tenant, tc.query+"&format=json")
			same(t, got.Status, 200)
			same(t, got.Err != nil, tc.over)
		})
	}
}

func TestRowsAreBuiltBeforeTheFirstByte(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tenant := New(people())
		tenant.Set(func(s *Settings) { s.Delay, s.RowsPerSecond = time.Minute, 2 })
		began := time.Now()
		var requests sync.WaitGroup
		for range 3 {
			r := request(t, tenant.ReportURL("People")+"?format=json", basic(Username, Password))
			requests.Go(func() { tenant.ServeHTTP(httptest.NewRecorder(), r) })
		}
		requests.Wait()
		same(t, time.Since(began), 62*time.Second)
		same(t, tenant.Stats().PeakInFlight, 3)
	})
}

func TestAHookChangesItsOwnResponse(t *testing.T) {
	tenant := start(t, people())
	tenant.OnRequest(func(Request) Fault {
		tenant.Edit("People", func(r *Report) {
			r.Delete("ID", "B")
			r.Put("ID", Row{"ID": "A"})
		})
		return nil
	})
	same(t, ids(t, get(t, tenant, "format=json").Body), "CDA")
}

// editor changes the report at each write of a response.
type editor struct {
	tenant *Tenant
	strings.Builder
}

func (e *editor) Write(p []byte) (int, error) {
	e.tenant.Edit(Workers, func(r *Report) {
		r.Drop(999)
		r.RemoveColumn("Allowances.Plan")
	})
	return e.Builder.Write(p)
}

func TestAResponseUnderWayIgnoresEdits(t *testing.T) {
	e := &editor{tenant: New(company.Reports()...)}
	want := render(t, e.tenant, Workers, "")
	same(t, e.tenant.Render(e, Workers, ""), nil)
	same(t, e.String() == want, true)
	same(t, len(entries(t, render(t, e.tenant, Workers, ""))), 999)
}

func TestABlockedWriteHangsUp(t *testing.T) {
	tenant := New(Company{Workers: 1_000_000}.Reports()...)
	tenant.Set(func(s *Settings) { s.HangUpAfter = 20 * time.Millisecond })
	done := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer close(done)
		tenant.ServeHTTP(w, r)
	}))
	defer server.Close()
	answer, err := server.Client().Do(request(t, server.URL+tenant.ReportURL(Workers)+"?format=json", basic(Username, Password)))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = answer.Body.Close() }()
	<-done
	if _, err := io.Copy(io.Discard, answer.Body); err == nil {
		t.Error("the body ended cleanly")
	}
}
