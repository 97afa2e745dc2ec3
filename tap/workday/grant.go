package workday

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
)

const (
	tokenTimeout    = 30 * time.Second
	tokenAddressFix = "set token_endpoint to the Token Endpoint that View API Clients shows, https://HOST/ccx/oauth2/TENANT/token"
)

var errUnknownTenant = fault.Login.Errorf("the token address answered HTTP 503, which is how Workday refuses an unknown tenant").
	WithFix(tokenAddressFix + "; if it is right, the tenant is down, so run again later")

// exchange posts a grant to the token address. It goes over this package's
// transport, so that redirects, limits and failures are as for any other request.
func (t *tokens) exchange(ctx context.Context, form url.Values) (*oauth2.Token, error) {
	limited, cancel := context.WithTimeout(ctx, tokenTimeout)
	defer cancel()
	// clientcredentials sends any grant type. Without AuthStyle, it would make two failed logins.
	grant := clientcredentials.Config{TokenURL: t.login.TokenEndpoint, AuthStyle: oauth2.AuthStyleInParams, EndpointParams: form}
	token, err := grant.Token(context.WithValue(limited, oauth2.HTTPClient, &http.Client{Transport: t}))
	failure, explained := errors.AsType[*fault.Error](err)
	switch {
	case err == nil:
		return token, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil:
		return nil, fault.Server.Errorf("the token address did not answer within %v", tokenTimeout)
	case explained:
		return nil, failure
	}
	// The library's own errors quote the body.
	return nil, fault.Response.Errorf("the answer from the token address is not a valid token").WithFix(tokenAddressFix)
}

// RoundTrip hands the library only an answer that holds a token.
func (t *tokens) RoundTrip(req *http.Request) (*http.Response, error) {
	var body []byte
	r := &request{
		purpose:    forToken,
		account:    t.login.Account(),
		method:     t.login.AuthMethod,
		timeout:    2 * tokenTimeout, // exchange's own limit comes first
		idle:       2 * tokenTimeout,
		firstToken: t.current == nil,
	}
	r.accept = func(res *response) (err error) {
		body, err = res.readAll("the answer from the token address", maxTokenBody)
		if err == nil && gjson.GetBytes(body, "access_token").Str == "" {
			return r.explain(res, body[:min(len(body), maxExcerpt)])
		}
		return err
	}
	res, err := t.transport.send(req, r)
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(body))}, res.Close()
}

// explainTokenAnswer explains a permanent failure at the token address.
func (r *request) explainTokenAnswer(status int, body []byte) *fault.Error {
	refused := status == 400 || status == 401 || status == 403 || status == 200 && gjson.GetBytes(body, "error").Exists()
	switch {
	case !refused:
		return fault.Config.Errorf("the token address gave no token (HTTP %d)", status).WithFix(tokenAddressFix)
	case r.method == config.JWTBearer:
		return fault.Login.Errorf("Workday refused the signed login of %s (HTTP %d)", r.account, status).
			WithFix("check client_id and isu, that private_key matches the API client's x509 public key, and this machine's clock")
	}
	return fault.Login.Errorf("Workday refused the client ID, client secret or refresh token of %s (HTTP %d)", r.account, status).
		WithFix("check client_id and client_secret against View API Clients; if the refresh token has expired or was replaced, generate one with Manage Refresh Tokens for Integrations")
}
