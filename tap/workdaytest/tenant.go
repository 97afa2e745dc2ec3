package workdaytest

import (
	"net/http"
	"net/url"
	"sync"
	"time"
)

// The names in a tenant's URLs. Any owner is accepted.
const (
	TenantName = "acme"
	Owner      = "ISU_Warehouse"

	tokenPath = "/ccx/oauth2/" + TenantName + "/token"
)

// Tenant is a simulated Workday tenant, and an http.Handler.
type Tenant struct {
	URL         string // scheme and host, once it listens
	Certificate []byte // the PEM to trust, after ListenTLS

	servers   []*http.Server
	outageURL string

	mu       sync.Mutex
	settings Settings
	reports  map[string]*Report // never changed in place
	accounts map[string]*account
	tokens   map[string]accessToken
	hook     func(Request) Fault
	injected []injection
	requests []*Request
	inFlight int
	stats    Stats
	executed time.Time // the last time given to an ExecutionTime column
}

// New returns a tenant that holds the reports and the two standard accounts,
// and does not listen yet.
func New(reports ...Report) *Tenant {
	t := &Tenant{
		settings: Settings{Now: time.Now, Zone: Pacific(), TokenLife: time.Hour},
		reports:  map[string]*Report{},
		accounts: map[string]*account{},
		tokens:   map[string]accessToken{},
	}
	t.AddAccount(Account{Username, Password, ClientID, ClientSecret, RefreshToken})
	t.AddAccount(Account{Username: TrimmedUsername, Password: TrimmedPassword})
	t.Add(reports...)
	return t
}

// Start returns a new tenant that serves plain HTTP on a free loopback port.
func Start(reports ...Report) (*Tenant, error) {
	t := New(reports...)
	return t, t.Listen(0)
}

// Add stores copies of reports, in place of any with the same names.
func (t *Tenant) Add(reports ...Report) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range reports {
		t.reports[r.Name] = r.clone()
	}
}

// Edit changes a report for the requests that follow. The function gets a copy
// that it may change in any way, and must not call the tenant. Edit panics if
// there is no such report.
func (t *Tenant) Edit(name string, change func(*Report)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	edited := t.mustFind(name).clone()
	change(edited)
	t.reports[name] = edited.clone()
}

// Report returns a copy of a report, and panics if there is none.
func (t *Tenant) Report(name string) Report {
	t.mu.Lock()
	defer t.mu.Unlock()
	return *t.mustFind(name).clone()
}

func (t *Tenant) mustFind(name string) *Report {
	if t.reports[name] == nil {
		panic("workdaytest: no report named " + name)
	}
	return t.reports[name]
}

// Remove deletes a report.
func (t *Tenant) Remove(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.reports, name)
}

// ReportURL returns a report's web service address, with no query.
func (t *Tenant) ReportURL(name string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if r := t.reports[name]; r != nil && r.Standard {
		return t.URL + "/ccx/service/systemreport2/" + TenantName + "/" + url.PathEscape(name)
	}
	return t.URL + "/ccx/service/customreport2/" + TenantName + "/" + Owner + "/" + url.PathEscape(name)
}

// TokenURL returns the address that gives access tokens.
func (t *Tenant) TokenURL() string { return t.URL + tokenPath }
