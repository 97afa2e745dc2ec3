package workdaytest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// Every tenant starts with two accounts. The second has no API client, and
// sees less only of the reports whose Trim names it.
const (
	Username     = "ISU_Warehouse"
	Password     = "simulated-password"
	ClientID     = "simulated-client"
	ClientSecret = "simulated-client-secret"
	RefreshToken = "simulated-refresh-token"

	TrimmedUsername = "ISU_Limited"
	TrimmedPassword = "simulated-limited-password"
)

// AccessTokenPrefix begins every access token, so that a test can look for leaks.
const AccessTokenPrefix = "simulated-access-"

// Account is an integration user and, optionally, its API client.
type Account struct {
	Username, Password                   string
	ClientID, ClientSecret, RefreshToken string
}

type account struct {
	Account
	publicKey *rsa.PublicKey
	failures  int // in a row
	locked    bool
}

type accessToken struct {
	username string
	expires  time.Time
}

// AddAccount adds an account, or replaces and unlocks the one with its name.
func (t *Tenant) AddAccount(a Account) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.accounts[a.Username] = &account{Account: a}
}

// Account returns an account as it is now, with its latest refresh token, and
// whether it is locked.
func (t *Tenant) Account(username string) (a Account, locked bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if found := t.accounts[username]; found != nil {
		return found.Account, found.locked
	}
	return Account{}, false
}

// NewPrivateKey registers a new key pair for an account's JWT bearer grant, and
// returns the private key as PEM.
func (t *Tenant) NewPrivateKey(username string) (string, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return "", err
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return "", err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.accounts[username] == nil {
		return "", fmt.Errorf("no account named %s", username)
	}
	t.accounts[username].publicKey = &key.PublicKey
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})), nil
}

// ExpireTokens ends the life of every access token issued so far.
func (t *Tenant) ExpireTokens() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for text, token := range t.tokens {
		t.tokens[text] = accessToken{username: token.username}
	}
}

// reportUser returns the user that a request for a report says it comes from.
func (t *Tenant) reportUser(r *http.Request) string {
	if username, _, ok := r.BasicAuth(); ok {
		return strings.TrimSuffix(username, "@"+TenantName)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.tokens[bearer(r)].username
}

func bearer(r *http.Request) string {
	if token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); ok {
		return token
	}
	return ""
}

func (t *Tenant) signedIn(r *http.Request, username string) bool {
	now := t.Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, password, ok := r.BasicAuth(); ok {
		a := t.accounts[username]
		return t.login(a, a != nil && a.Password == password)
	}
	return t.tokens[bearer(r)].expires.After(now)
}

// login records an attempt on an account, which may be nil, and says whether it
// succeeds. The caller holds the lock.
func (t *Tenant) login(a *account, right bool) bool {
	if right && !a.locked {
		a.failures = 0
		return true
	}
	t.stats.FailedLogins++
	if a != nil {
		a.failures++
		a.locked = a.locked || t.settings.LockAfter > 0 && a.failures >= t.settings.LockAfter
	}
	return false
}
