package workdaytest

import (
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
)

// exchange is one request and its answer.
type exchange struct {
	tenant   *Tenant
	w        http.ResponseWriter
	r        *http.Request
	entry    *Request
	settings Settings
	leave    func() // takes the request out of those in flight, once

	query      query
	tenantName string
	owner      string // empty for a standard report
	cut        *cut
}

// ServeHTTP answers as Workday does.
func (t *Tenant) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x := &exchange{tenant: t, w: w, r: r, leave: sync.OnceFunc(t.leave), query: parseQuery(r.URL.RawQuery)}
	x.identify()
	hook, queued := t.arrive(x.entry)
	defer x.leave()
	var hooked Fault
	if hook != nil {
		hooked = hook(*x.entry)
	}
	x.settings = t.currentSettings()
	w.Header().Set("Date", x.settings.Now().UTC().Format(http.TimeFormat))
	for _, fault := range []Fault{Maintenance(x.settings.Maintenance), queued, hooked} {
		if fault != nil && fault(x) {
			return
		}
	}
	switch x.entry.Kind {
	case Token:
		x.serveToken()
	case Other:
		x.reply(http.StatusNotFound, plainType, "Not Found")
	default:
		x.serveReport()
	}
}

// identify works out what the request asks for, and who asks.
func (x *exchange) identify() {
	x.entry = &Request{
		Kind: Other, URL: x.r.URL.RequestURI(), Prompts: map[string]string{},
		Header: x.r.Header.Clone(), Time: x.tenant.Now(),
	}
	parts := strings.Split(x.r.URL.Path, "/")
	switch {
	case x.matches("/ccx/oauth2/*/token"):
		x.tenantName, x.entry.Kind, x.entry.Account = parts[3], Token, x.tenant.tokenUser(x.r)
		return
	case x.matches("/ccx/service/customreport2/*/*/*"):
		x.tenantName, x.owner, x.entry.Report = parts[4], parts[5], parts[6]
	case x.matches("/ccx/service/systemreport2/*/*"):
		x.tenantName, x.entry.Report = parts[4], parts[5]
	default:
		return
	}
	x.entry.Kind, x.entry.Account = Data, x.tenant.reportUser(x.r)
	for name, values := range x.query {
		if kind := Kind(name); kind == Schema || kind == FullSchema {
			x.entry.Kind = kind
		} else if name != "format" {
			x.entry.Prompts[name] = strings.Join(values, "!")
		}
	}
}

func (x *exchange) matches(pattern string) bool {
	ok, _ := path.Match(pattern, x.r.URL.Path)
	return ok
}

func (x *exchange) serveReport() {
	anonymous := x.settings.AnonymousSchema && x.entry.Kind != Data
	if !anonymous && !x.tenant.signedIn(x.r, x.entry.Account) {
		x.w.Header().Set("WWW-Authenticate", `Basic realm="Workday"`)
		x.reply(http.StatusUnauthorized, plainType, "Invalid Username or Password")
		return
	}
	v, ok := x.tenant.view(x.entry.Report, x.entry.Account)
	switch {
	case !ok || x.tenantName != TenantName || v.report.Standard != (x.owner == ""):
		x.refuse(notFound(x.owner, x.entry.Report))
	case x.entry.Kind != Data:
		x.reply(http.StatusOK, xmlType, string(v.xsd(x.entry.Kind == FullSchema)))
	case !slices.Equal(x.query["format"], []string{"json"}):
		x.refuse(invalid("The simulated tenant serves only format=json"))
	default:
		x.serveRows(v)
	}
}

func notFound(owner, report string) refusal {
	return invalid("Report not found=" + path.Join("urn:com.workday.report", owner, report))
}

func (x *exchange) serveRows(v *view) {
	table, err := v.run(x.query)
	if err != nil {
		x.refuse(err)
		return
	}
	s, start := x.settings, time.Now()
	var rows int
	var size int64
	if s.MaxBytes > 0 || s.MaxRows > 0 || s.MaxRange > 0 || s.RowsPerSecond > 0 {
		rows, size = table.measure()
	}
	if at, over := v.limit(rows, size); over && s.TooLarge.fault(at)(x) {
		return
	}
	building := s.Delay
	if s.RowsPerSecond > 0 {
		building += time.Duration(rows) * time.Second / time.Duration(s.RowsPerSecond)
	}
	if x.wait(building - time.Since(start)) {
		x.send(http.StatusOK, jsonType, table.write)
	}
}

// limit says whether an answer of some size is too large, and where to cut it.
func (v *view) limit(rows int, size int64) (at int64, over bool) {
	s := v.settings
	if s.MaxBytes > 0 && size > s.MaxBytes {
		return s.MaxBytes, true
	}
	return size / 2, s.MaxRows > 0 && rows > s.MaxRows || s.MaxRange > 0 && v.span() > s.MaxRange
}

func (t TooLarge) fault(cutAt int64) Fault {
	switch t {
	case TooLargeCut:
		return Cut(int(cutAt), Drop)
	case TooLarge504:
		return Status(http.StatusGatewayTimeout)
	}
	return Status(http.StatusNotAcceptable)
}

// wait says whether the client is still there afterwards.
func (x *exchange) wait(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-x.r.Context().Done():
		return false
	}
}
