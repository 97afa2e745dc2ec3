package workdaytest

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const jwtBearerGrant = "urn:ietf:params:oauth:grant-type:jwt-bearer"

func (x *exchange) serveToken() {
	if x.tenantName != TenantName {
		x.reply(http.StatusServiceUnavailable, plainType, "Service Unavailable")
		return
	}
	answer := x.tenant.grant(x.r, x.entry.Account)
	if answer == nil {
		x.reply(http.StatusUnauthorized, jsonType, `{"error":"invalid_client"}`)
		return
	}
	body, _ := json.Marshal(answer)
	x.reply(http.StatusOK, jsonType, string(body))
}

// client reads the API client's credentials, which may come as Basic or in the form.
func client(r *http.Request) (id, secret string) {
	if id, secret, ok := r.BasicAuth(); ok {
		return unescape(id), unescape(secret)
	}
	return r.PostFormValue("client_id"), r.PostFormValue("client_secret")
}

// tokenUser returns the user that a request for a token says it comes from.
func (t *Tenant) tokenUser(r *http.Request) string {
	var claims jwt.RegisteredClaims
	if _, _, err := jwt.NewParser().ParseUnverified(r.PostFormValue("assertion"), &claims); err == nil {
		return claims.Subject
	}
	id, _ := client(r)
	t.mu.Lock()
	defer t.mu.Unlock()
	var username string
	for _, a := range t.accounts {
		// Several users may share a client, each with a refresh token of its own.
		if id != "" && a.ClientID == id && (username == "" || a.RefreshToken == r.PostFormValue("refresh_token")) {
			username = a.Username
		}
	}
	return username
}

// grant returns the token response, or nil if the request is refused.
func (t *Tenant) grant(r *http.Request, username string) map[string]any {
	now := t.Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	a, s := t.accounts[username], t.settings
	refreshes := r.PostFormValue("grant_type") == "refresh_token"
	if !t.login(a, a != nil && (refreshes && a.acceptsRefresh(r) || a.acceptsJWT(r, t.audiences()))) {
		return nil
	}
	token := AccessTokenPrefix + rand.Text()
	t.tokens[token] = accessToken{username, now.Add(s.TokenLife)}
	t.stats.TokenRefreshes++

	answer := map[string]any{"access_token": token, "token_type": "Bearer"}
	switch seconds := int(s.TokenLife / time.Second); s.ExpiresIn {
	case ExpiresNumber:
		answer["expires_in"] = seconds
	case ExpiresString:
		answer["expires_in"] = strconv.Itoa(seconds)
	}
	if refreshes && s.Refresh == RefreshRotated {
		a.RefreshToken = RefreshToken + "-" + rand.Text()
	}
	if refreshes && s.Refresh != RefreshAbsent {
		answer["refresh_token"] = a.RefreshToken
	}
	return answer
}

func (t *Tenant) audiences() []string {
	if t.settings.Audience != "" {
		return []string{t.settings.Audience}
	}
	return []string{"wd", t.TokenURL()}
}

func (a *account) acceptsRefresh(r *http.Request) bool {
	id, secret := client(r)
	return id == a.ClientID && secret == a.ClientSecret && r.PostFormValue("refresh_token") == a.RefreshToken
}

// acceptsJWT judges expiry by the real clock, which is the one that signed it.
func (a *account) acceptsJWT(r *http.Request, audiences []string) bool {
	if r.PostFormValue("grant_type") != jwtBearerGrant || a.publicKey == nil {
		return false
	}
	_, err := jwt.Parse(r.PostFormValue("assertion"), func(*jwt.Token) (any, error) { return a.publicKey, nil },
		jwt.WithValidMethods([]string{"RS256"}), jwt.WithExpirationRequired(),
		jwt.WithIssuer(a.ClientID), jwt.WithAudience(audiences...))
	return err == nil
}
