package workdaytest

import (
	"net/http"
	"slices"
	"time"
)

// Kind is what a request asks for.
type Kind string

// The kinds. Any matches them all in [Tenant.Requests] and [Tenant.Inject].
const (
	Any        Kind = ""
	Data       Kind = "data"
	Schema     Kind = "xsds"
	FullSchema Kind = "xsd"
	Token      Kind = "token"
	Other      Kind = "other"
)

// Request is an entry in the tenant's log.
type Request struct {
	Kind    Kind
	Report  string
	URL     string            // path and query, as they arrived
	Prompts map[string]string // decoded, as in "Organization!WID": "a!b"; without format
	Header  http.Header
	Account string    // the user name that it claims, rightly or not
	Time    time.Time // by the tenant's clock
	Status  int       // 0 until it is answered, and for an answer by Serve
}

func (r *Request) is(kind Kind, report string) bool {
	return (kind == Any || kind == r.Kind) && (report == "" || report == r.Report)
}

// Stats are a tenant's counters.
type Stats struct {
	FailedLogins   int // wrong passwords and refused grants, but not expired access tokens
	TokenRefreshes int // access tokens issued, by either grant
	PeakInFlight   int

	OutageVisits      int // requests that followed a maintenance redirect
	LeakedCredentials int // those of them with an Authorization header or a body
}

// Requests returns the log in order of arrival, narrowed to a kind and a
// report unless they are empty.
func (t *Tenant) Requests(kind Kind, report string) []Request {
	t.mu.Lock()
	defer t.mu.Unlock()
	var found []Request
	for _, r := range t.requests {
		if r.is(kind, report) {
			found = append(found, *r)
		}
	}
	return found
}

// Stats returns the counters.
func (t *Tenant) Stats() Stats {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.stats
}

// ResetLog empties the log and zeroes the counters.
func (t *Tenant) ResetLog() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.requests, t.stats = nil, Stats{}
}

// OnRequest sets a hook that runs as each request arrives, before the login is
// checked or the report is read. It may block, change the tenant, and return a
// fault or nil. Hooks for different requests run at the same time.
func (t *Tenant) OnRequest(hook func(Request) Fault) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.hook = hook
}

type injection struct {
	kind   Kind
	report string
	fault  Fault
}

// Inject queues one fault for each of the next requests of a kind for a report
// (empty: any report). A nil fault lets its request through.
func (t *Tenant) Inject(kind Kind, report string, faults ...Fault) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, fault := range faults {
		t.injected = append(t.injected, injection{kind, report, fault})
	}
}

// arrive logs a request, and returns the hook and the fault queued for it.
func (t *Tenant) arrive(r *Request) (hook func(Request) Fault, queued Fault) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.requests = append(t.requests, r)
	t.inFlight++
	t.stats.PeakInFlight = max(t.stats.PeakInFlight, t.inFlight)
	if i := slices.IndexFunc(t.injected, func(in injection) bool { return r.is(in.kind, in.report) }); i >= 0 {
		queued = t.injected[i].fault
		t.injected = slices.Delete(t.injected, i, i+1)
	}
	return t.hook, queued
}

func (t *Tenant) answered(r *Request, status int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	r.Status = status
}

func (t *Tenant) leave() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.inFlight--
}
