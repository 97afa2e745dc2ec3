package workday

import (
	"cmp"
	"context"
	"errors"
	"net/http/httptrace"
	"net/url"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/sync/semaphore"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/lockout"
)

// TokenKeeper keeps the refresh tokens that Workday rotates. It hands use the latest successor of
// token, and saves the one that use returns. If it can tell that it could not, it does not call use.
type TokenKeeper func(ctx context.Context, token string, use func(latest string) (next string, err error)) error

// SaveWith is the keeper of tokens that no other run shares.
func SaveWith(save func(old, rotated string) error) TokenKeeper {
	return func(_ context.Context, token string, use func(string) (string, error)) error {
		next, err := use(token)
		if err != nil || next == token {
			return err
		}
		return save(token, next)
	}
}

func keepNowhere(string, string) error { return errors.New("there is nowhere to keep it") }

// tokens holds one account's access token, and renews it once for all requests.
type tokens struct {
	guard     *lockout.Guard
	transport *transport
	keep      TokenKeeper

	lock      *semaphore.Weighted // protects the fields below
	login     config.Login        // with the latest refresh token
	current   *oauth2.Token       // its Expiry is when to renew it, or zero if unknown
	audiences []string            // those that the tenant may want in a JWT
}

// get returns an access token other than the refused one, which may be nil.
// Tokens are compared by address, since Workday may grant the same text again.
func (t *tokens) get(ctx context.Context, refused *oauth2.Token) (*oauth2.Token, error) {
	if err := t.lock.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer t.lock.Release(1)
	if err := t.guard.Err(ctx); err != nil {
		return nil, err
	}
	if c := t.current; c != nil && c != refused && (c.Expiry.IsZero() || time.Now().Before(c.Expiry)) {
		return c, nil
	}
	err := t.renew(ctx)
	if failure, ok := errors.AsType[*fault.Error](err); ok && failure.Code.Kind != fault.Unavailable {
		t.guard.Refuse(failure)
		return nil, failure // even if ctx is cancelled, since it may say that a token was lost
	}
	return t.current, cmp.Or(t.guard.Err(ctx), err)
}

// replaced says whether a later token has been granted, which may have retired this one.
func (t *tokens) replaced(ctx context.Context, token *oauth2.Token) bool {
	if t.lock.Acquire(ctx, 1) != nil {
		return false
	}
	defer t.lock.Release(1)
	return t.current != token
}

func (t *tokens) renew(ctx context.Context) error {
	grant := t.refreshGrant
	if t.login.AuthMethod == config.JWTBearer {
		grant = t.jwtGrant
	}
	token, err := grant(ctx)
	if err != nil {
		return err
	}
	t.current = &oauth2.Token{AccessToken: token.AccessToken}
	if life := time.Until(token.Expiry); life > 0 {
		t.current.Expiry = token.Expiry.Add(-life / 10)
	}
	return nil
}

// refreshGrant saves a rotated refresh token before the access token is used.
func (t *tokens) refreshGrant(ctx context.Context) (granted *oauth2.Token, err error) {
	err = t.keep(ctx, t.login.RefreshToken, func(latest string) (string, error) {
		ctx, cancel := cancelUntilConnected(ctx)
		defer cancel()
		token, err := t.exchange(ctx, url.Values{
			"grant_type": {"refresh_token"}, "refresh_token": {latest},
			"client_id": {t.login.ClientID}, "client_secret": {t.login.ClientSecret},
		})
		if err != nil {
			return "", err
		}
		granted, t.login.RefreshToken = token, token.RefreshToken
		return token.RefreshToken, nil
	})
	if err != nil && granted != nil {
		return nil, fault.TokenNotSaved.Errorf("Workday replaced the refresh token of %s, and the new one could not be saved: %v", t.login.Account(), err).
			WithFix("%s, then generate a new token with Manage Refresh Tokens for Integrations", fault.TokenNotSaved.Fix)
	}
	return granted, err
}

// cancelUntilConnected returns a context that follows ctx only until its request
// has a connection. From then on the old refresh token may be retired, and to
// abandon the answer would lose the new one.
func cancelUntilConnected(ctx context.Context) (context.Context, func()) {
	detached, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, cancel)
	connected := false
	return httptrace.WithClientTrace(detached, &httptrace.ClientTrace{
		GotConn: func(info httptrace.GotConnInfo) {
			if connected = connected || stop(); !connected {
				_ = info.Conn.Close()
			}
		},
	}), func() { stop(); cancel() }
}
