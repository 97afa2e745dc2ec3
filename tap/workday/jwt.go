package workday

import (
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/oauth2"

	"tap-workday-raas/tap/fault"
)

const assertionLife = 5 * time.Minute

// jwtGrant makes the JWT bearer grant. Workday's clients disagree on the audience,
// so the second is tried if the first is refused: two refusals a run at most.
func (t *tokens) jwtGrant(ctx context.Context) (*oauth2.Token, error) {
	assertion, err := t.signJWT(t.audiences[0])
	if err != nil {
		return nil, fault.Config.Errorf("private_key is not an RSA private key in PEM form, without a passphrase").
			WithFix("give the whole text of the key whose x509 public key is registered with the API client, from -----BEGIN to the end")
	}
	// Package oauth2/jwt would reject an expires_in that is a string.
	token, err := t.exchange(ctx, url.Values{"grant_type": {"urn:ietf:params:oauth:grant-type:jwt-bearer"}, "assertion": {assertion}})
	if errors.Is(err, fault.Login) && !errors.Is(err, errUnknownTenant) && len(t.audiences) > 1 {
		t.audiences = t.audiences[1:]
		return t.jwtGrant(ctx)
	}
	if err == nil {
		t.audiences = t.audiences[:1]
	}
	return token, err
}

func (t *tokens) signJWT(audience string) (string, error) {
	key, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(t.login.PrivateKey))
	if err != nil {
		return "", err
	}
	return jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.MapClaims{
		"iss": t.login.ClientID,
		"sub": t.login.ISU,
		"aud": audience,
		"exp": time.Now().Add(assertionLife).Unix(),
	}).SignedString(key)
}
