package workdaytest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

func post(t *testing.T, tenant *Tenant, form url.Values, authorization string) (status int, answer map[string]any) {
	t.Helper()
	r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, tenant.TokenURL(), strings.NewReader(form.Encode()))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.Header.Set("Authorization", authorization)
	w := httptest.NewRecorder()
	tenant.ServeHTTP(w, r)
	same(t, json.Unmarshal(w.Body.Bytes(), &answer), nil)
	return w.Code, answer
}

func refresh(t *testing.T, tenant *Tenant, token string) (int, map[string]any) {
	t.Helper()
	return post(t, tenant, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {token}}, basic(ClientID, ClientSecret))
}

func TestWrongPasswordsLockAnAccount(t *testing.T) {
	tenant := start(t, people())
	tenant.Set(func(s *Settings) { s.LockAfter = 2 })
	var statuses []int
	for _, password := range []string{"no", Password, "no", "no", Password} {
		statuses = append(statuses, fetch(t, tenant.ReportURL("People")+"?xsds", basic(Username+"@acme", password)).Status)
	}
	same(t, statuses, []int{401, 200, 401, 401, 401})
	same(t, tenant.Stats().FailedLogins, 4)
}

func TestAnAnonymousSchemaProvesNothing(t *testing.T) {
	tenant := start(t, people())
	tenant.Set(func(s *Settings) { s.AnonymousSchema = true })
	same(t, fetch(t, tenant.ReportURL("People")+"?xsds", basic(Username, "no")).Status, 200)
	same(t, fetch(t, tenant.ReportURL("People")+"?format=json", basic(Username, "no")).Status, 401)
}

func TestAccessTokensExpire(t *testing.T) {
	tenant := start(t, people())
	for _, expire := range []func(){tenant.ExpireTokens, func() { tenant.SetClock(time.Now().Add(time.Hour)) }} {
		_, answer := post(t, tenant, url.Values{
			"grant_type": {"refresh_token"}, "refresh_token": {RefreshToken},
			"client_id": {ClientID}, "client_secret": {ClientSecret},
		}, "")
		bearer := "Bearer " + answer["access_token"].(string)
		same(t, fetch(t, tenant.ReportURL("People")+"?xsds", bearer).Status, 200)
		expire()
		same(t, fetch(t, tenant.ReportURL("People")+"?xsds", bearer).Status, 401)
	}
	same(t, tenant.Stats(), Stats{TokenRefreshes: 2, PeakInFlight: 1})
}

func TestTokenResponseForms(t *testing.T) {
	tenant := New()
	for form, want := range map[ExpiresIn]any{ExpiresAbsent: nil, ExpiresNumber: 3600.0, ExpiresString: "3600"} {
		tenant.Set(func(s *Settings) { s.ExpiresIn = form })
		_, answer := refresh(t, tenant, RefreshToken)
		same(t, answer["expires_in"], want)
	}
	for form, want := range map[Refresh]any{RefreshSame: RefreshToken, RefreshAbsent: nil} {
		tenant.Set(func(s *Settings) { s.Refresh = form })
		_, answer := refresh(t, tenant, RefreshToken)
		same(t, answer["refresh_token"], want)
	}
}

func TestARotatedTokenIsRefused(t *testing.T) {
	tenant := New()
	tenant.Set(func(s *Settings) { s.Refresh = RefreshRotated })
	_, answer := refresh(t, tenant, RefreshToken)
	account, _ := tenant.Account(Username)
	same(t, answer["refresh_token"], any(account.RefreshToken))
	old, _ := refresh(t, tenant, RefreshToken)
	rotated, _ := refresh(t, tenant, account.RefreshToken)
	same(t, []int{old, rotated}, []int{401, 200})
}

func TestAWrongTenantAtTheTokenAddressIs503(t *testing.T) {
	same(t, fetch(t, start(t).URL+"/ccx/oauth2/other/token", "").Status, 503)
}

func TestJWTBearer(t *testing.T) {
	tenant := New()
	text, err := tenant.NewPrivateKey(Username)
	same(t, err, nil)
	key, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(text))
	same(t, err, nil)
	for name, tc := range map[string]struct {
		claim  string
		value  any
		status int
	}{
		"the audience may be wd":       {"aud", "wd", 200},
		"or the token address":         {"aud", tenant.TokenURL(), 200},
		"but nothing else":             {"aud", "other", 401},
		"the issuer is the client":     {"iss", "other", 401},
		"the subject must own the key": {"sub", TrimmedUsername, 401},
		"an old assertion is refused":  {"exp", 1, 401},
	} {
		t.Run(name, func(t *testing.T) {
			claims := jwt.MapClaims{"iss": ClientID, "sub": Username, "aud": "wd", "exp": time.Now().Unix() + 300}
			claims[tc.claim] = tc.value
			assertion, err := jwt.NewWithClaims(jwt.SigningMethodRS256, claims).SignedString(key)
			same(t, err, nil)
			status, _ := post(t, tenant, url.Values{"grant_type": {jwtBearerGrant}, "assertion": {assertion}}, "")
			same(t, status, tc.status)
		})
	}
}
