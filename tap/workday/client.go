// Package workday asks a tenant for its reports and their schemas.
//
// Start from [NewClient]. A call is one attempt: the caller decides from the
// fault's code whether to try again. Throttled, Server, Cut, Timeout and
// Maintenance are temporary, TooLarge needs a smaller request, and the rest
// are permanent. A cancelled context gives its own error.
//
// Credentials go only to the host that was asked, a wrong password costs one
// failed login however many reports there are, and no error holds a value from
// a response or a prompt.
package workday

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"golang.org/x/oauth2"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
)

// interactiveTimeout is how long an interactive client waits for the next byte of a schema.
const interactiveTimeout = time.Minute

// Client makes requests as one account. It is safe for concurrent use.
type Client struct {
	*shared
	account     *account
	interactive bool
}

// shared is what the accounts of a run have in common.
type shared struct {
	transport      *transport
	limiter        *limiter
	requestTimeout time.Duration
	idleTimeout    time.Duration
	keep           TokenKeeper

	mu       sync.Mutex
	accounts map[config.Login]*account
}

// NewClient returns a client for the config's own login, and makes no request.
// With no keeper, a refresh token that Workday rotates is an error.
func NewClient(cfg *config.Config, keep TokenKeeper) (*Client, error) {
	if keep == nil {
		keep = SaveWith(keepNowhere)
	}
	transport, err := newTransport(cfg)
	if err != nil {
		return nil, err
	}
	common := &shared{
		transport:      transport,
		limiter:        &limiter{limit: cfg.Concurrency},
		requestTimeout: cfg.RequestTimeout.Duration,
		idleTimeout:    cfg.IdleTimeout.Duration,
		keep:           keep,
		accounts:       map[config.Login]*account{},
	}
	return (&Client{shared: common}).As(cfg.Login), nil
}

// As returns a client for another login, within the same concurrency. Clients
// for equal logins share their tokens and their refusal.
func (c *Client) As(login config.Login) *Client {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.accounts[login] == nil {
		c.accounts[login] = newAccount(login, c.transport, c.keep)
	}
	return &Client{c.shared, c.accounts[login], c.interactive}
}

// Interactive returns a client that waits a minute at most for a silent schema,
// for commands that a person is waiting for.
func (c *Client) Interactive() *Client { return &Client{c.shared, c.account, true} }

// Pause delays the new requests of every login.
func (c *Client) Pause(pause time.Duration) { c.limiter.pause(pause) }

// Schema is a report's XSD.
type Schema struct {
	XSD  []byte
	Date time.Time // the tenant's clock, or zero
}

// Schema fetches the XSD that fits the report's JSON or, when full, the one
// that also lists its prompts.
func (c *Client) Schema(ctx context.Context, u config.ReportURL, full bool) (Schema, error) {
	var schema Schema
	r := c.request(forSchema, u, u.Base+"?xsds")
	if full {
		r.url = u.Base + "?xsd"
	}
	if c.interactive {
		r.shortened = r.timeout > interactiveTimeout
		r.timeout, r.idle = min(r.timeout, interactiveTimeout), min(r.idle, interactiveTimeout)
	}
	r.accept = func(res *response) (err error) {
		schema.XSD, err = r.readSchema(res)
		schema.Date, _ = http.ParseTime(res.header.Get("Date"))
		return err
	}
	res, err := c.call(ctx, r)
	if errors.Is(err, fault.Cut) { // no prompt makes a schema smaller
		err = fault.From(err).WithFix(networkFix)
	}
	if err != nil {
		return Schema{}, err
	}
	c.account.schema.Store(&u)
	return schema, res.Close()
}

// Open runs a report and returns its JSON as soon as it begins. The request
// counts towards the concurrency until Close.
func (c *Client) Open(ctx context.Context, u config.ReportURL, prompts []config.Prompt) (io.ReadCloser, error) {
	res, err := c.call(ctx, c.reportRequest(u, prompts))
	if err != nil {
		return nil, err
	}
	return res, nil
}

// CheckLogin checks that Workday accepts the credentials, without waiting for a
// slow report. Fetching a schema would not: some tenants serve those to
// anyone. Checks of one account take turns, and after one has passed the rest
// pass with no request.
func (c *Client) CheckLogin(ctx context.Context, u config.ReportURL, prompts []config.Prompt) error {
	a := c.account
	if err := a.checking.Acquire(ctx, 1); err != nil {
		return err
	}
	defer a.checking.Release(1)
	if a.checked {
		return nil
	}
	err := c.tryLogin(ctx, u, prompts)
	a.checked = err == nil
	return err
}

// tryLogin gets a token, or else starts the report and abandons it.
func (c *Client) tryLogin(ctx context.Context, u config.ReportURL, prompts []config.Prompt) error {
	if tokens := c.account.tokens; tokens != nil {
		_, err := tokens.get(ctx, nil)
		return err
	}
	attempt, abandon := context.WithCancel(ctx)
	defer abandon()
	r := c.reportRequest(u, prompts)
	r.timeout = interactiveTimeout
	r.whileSilent = func(silent context.Context) {
		defer time.AfterFunc(checkUnprovenFor, abandon).Stop()
		if elapse(silent, checkProvenFor) && c.loginProven(silent) {
			abandon()
		}
		<-silent.Done()
	}
	res, err := c.call(attempt, r)
	switch {
	case err == nil:
		return res.Close()
	case errors.Is(err, context.Canceled), signedIn(err):
		return ctx.Err()
	}
	return err
}

func (c *Client) request(purpose purpose, u config.ReportURL, address string) *request {
	login := c.account.login
	return &request{
		purpose: purpose,
		url:     address,
		report:  u.Report,
		account: login.Account(),
		timeout: c.requestTimeout,
		idle:    c.idleTimeout,
		user:    userOf(login),
		private: []string{login.Password, login.ClientSecret, login.RefreshToken},
	}
}

func (c *Client) reportRequest(u config.ReportURL, prompts []config.Prompt) *request {
	r := c.request(forReport, u, u.With(prompts))
	r.accept, r.prompts = r.expectJSON, append(u.Prompts(), prompts...)
	for _, p := range r.prompts {
		r.private = append(r.private, p.Value)
	}
	return r
}

// call waits for the account's turn and for the limiter, and then sends r.
func (c *Client) call(ctx context.Context, r *request) (*response, error) {
	guard := c.account.guard
	next, err := guard.Wait(ctx, c.account.trusted[r.purpose])
	if err != nil {
		return nil, err
	}
	defer next()
	waiting, stop := guard.UntilRefused(ctx)
	defer stop()
	slot, err := c.limiter.acquire(waiting)
	if err != nil {
		return nil, cmp.Or(guard.Err(ctx), err)
	}

	if r.whileSilent == nil {
		r.whileSilent = func(silent context.Context) { c.letOthersStart(silent, r.purpose, next) }
	}
	res, err := c.sendSigned(ctx, r)
	// The guard and the limiter hear the result before any waiting request starts.
	if err = guard.Record(err); signedIn(err) {
		c.account.trust(r.purpose)
	}
	if errors.Is(err, fault.Throttled) {
		slot.throttled(fault.From(err).RetryAfter)
	}
	if err != nil {
		slot.release()
		return nil, err
	}
	res.release = slot.release
	return res, nil
}

// letOthersStart keeps a request that is slow to answer from holding up the account's others.
func (c *Client) letOthersStart(silent context.Context, p purpose, next func()) {
	defer time.AfterFunc(nextAfter, next).Stop()
	if elapse(silent, slowAfter) && !c.account.trusts(p) && c.loginProven(silent) {
		c.account.trust(p)
	}
	<-silent.Done()
}

// sendSigned sends r with the account's credentials. An access token can expire
// early, with a 401 or a 403, so a refused one is replaced and r is sent once more.
func (c *Client) sendSigned(ctx context.Context, r *request) (*response, error) {
	if err := c.account.guard.Err(ctx); err != nil { // refused while it waited for the limiter
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, r.url, nil)
	if err != nil {
		return nil, fault.Config.Errorf("the URL of %s is not valid", r.report)
	}
	tokens := c.account.tokens
	if tokens == nil {
		req.SetBasicAuth(c.account.login.Username, c.account.login.Password)
		return c.transport.send(req, r)
	}
	var token *oauth2.Token
	for repeated := false; ; repeated = true {
		if token, err = tokens.get(ctx, token); err != nil {
			return nil, err
		}
		req.Header.Set("Authorization", "Bearer "+token.AccessToken)
		res, err := c.transport.send(req, r)
		switch {
		case !errors.Is(err, fault.Login) && (r.status != http.StatusForbidden || !errors.Is(err, fault.Access) || repeated):
			return res, err
		case repeated && !tokens.replaced(ctx, token):
			return nil, fault.Login.Errorf("Workday granted an access token to %s, and then refused it", r.account).
				WithFix("give the API client the Tenant Non-Configurable scope and Include Workday Owned Scope, and check that the report's URL names the same tenant as the token address")
		}
	}
}
