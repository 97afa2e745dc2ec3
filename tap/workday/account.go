package workday

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/lockout"
)

// Silence proves no login, since a refusal may be slow too.
const (
	// slowAfter is when a request that has no answer looks for other proof of its login.
	slowAfter = time.Second
	// nextAfter is when it lets one more request start, if there is no such proof.
	nextAfter = 2 * time.Minute
	// CheckLogin gives a report this long to be refused, with such proof and without.
	checkProvenFor   = 3 * time.Second
	checkUnprovenFor = 40 * time.Second
)

// account is one login. Its requests go one at a time until it is trusted.
type account struct {
	login   config.Login
	tokens  *tokens // nil for Basic
	guard   *lockout.Guard
	trusted [forReport + 1]chan struct{} // by purpose; closed by trust
	once    [forReport + 1]sync.Once
	schema  atomic.Pointer[config.ReportURL] // of a report whose schema it has been served

	checking *semaphore.Weighted // held during CheckLogin; protects checked
	checked  bool
}

func newAccount(login config.Login, transport *transport, keep TokenKeeper) *account {
	a := &account{login: login, guard: lockout.New(), checking: semaphore.NewWeighted(1)}
	a.trusted[forSchema], a.trusted[forReport] = make(chan struct{}), make(chan struct{})
	if login.AuthMethod == config.RefreshToken || login.AuthMethod == config.JWTBearer {
		a.tokens = &tokens{
			login: login, guard: a.guard, transport: transport, keep: keep,
			lock: semaphore.NewWeighted(1), audiences: []string{"wd", login.TokenEndpoint},
		}
	}
	return a
}

// trust lets requests run in parallel. A schema earns that only for other
// schemas, since some tenants serve them without a login.
func (a *account) trust(p purpose) {
	for _, each := range []purpose{forSchema, p} {
		a.once[each].Do(func() { close(a.trusted[each]) })
	}
}

func (a *account) trusts(p purpose) bool {
	select {
	case <-a.trusted[p]:
		return true
	default:
		return false
	}
}

// signedIn reports whether a request with this result got past the login.
func signedIn(err error) bool {
	return err == nil || errors.Is(err, fault.TooLarge) || errors.Is(err, fault.Prompt)
}

// loginProven says whether the credentials are known to be right, with no report's answer to show it.
// A token proves that, and so does a schema that the tenant refuses to a request with no credentials.
func (c *Client) loginProven(ctx context.Context) bool {
	served := c.account.schema.Load()
	if c.account.tokens != nil || served == nil {
		return c.account.tokens != nil
	}
	r := c.request(forSchema, *served, served.Base+"?xsds")
	r.accept = func(*response) error { return nil }
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, r.url, nil)
	if err != nil {
		return false
	}
	res, err := c.transport.send(req, r)
	if err == nil {
		_ = res.Close()
	}
	return errors.Is(err, fault.Login) || errors.Is(err, fault.Access)
}

// elapse waits, and returns false if ctx ends first.
func elapse(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
	return ctx.Err() == nil
}

// userOf names the user whose access counts. A client ID is no user, and nothing can be shared with it.
func userOf(login config.Login) string {
	if login.AuthMethod == config.RefreshToken {
		return "the integration user that the refresh token was generated for"
	}
	return login.Account()
}
