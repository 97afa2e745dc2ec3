package workday

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"tap-workday-raas/tap/fault"
)

// rotating swaps the refresh token at each grant, and honours only the latest tokens.
type rotating struct {
	mu        sync.Mutex
	grants    int
	expired   bool
	expiresIn string
	log       []string
}

func (o *rotating) start(t *testing.T) *tenant {
	t.Helper()
	s := serve(t, settings(oauthLogin), after(100*time.Millisecond, o.handle))
	s.account.tokens.keep = SaveWith(func(old, rotated string) error {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.log = append(o.log, old+">"+rotated)
		return nil
	})
	return s
}

func (o *rotating) handle(w http.ResponseWriter, r *http.Request) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case r.URL.Path == tokenPath && r.PostForm.Get("client_secret") == oauthLogin.ClientSecret &&
		r.PostForm.Get("refresh_token") == fmt.Sprint("MARKER-R", o.grants+1):
		o.grants++
		o.expired = false
		fmt.Fprintf(w, `{"access_token":"MARKER-A%d","refresh_token":"MARKER-R%d"%s}`, o.grants, o.grants+1, o.expiresIn)
	case r.Header.Get("Authorization") == fmt.Sprint("Bearer MARKER-A", o.grants) && !o.expired:
		o.log = append(o.log, "report")
		fmt.Fprint(w, rows)
	default:
		w.WriteHeader(http.StatusUnauthorized)
	}
}

func TestRotatingToken(t *testing.T) {
	bubble(t, "eight reports share each refresh, and the token is saved first", func(t *testing.T) {
		var o rotating
		s := o.start(t)
		wantNone(t, together(8, s.report)...)
		o.expired = true
		wantNone(t, together(8, s.report)...)
		want := []string{"MARKER-R1>MARKER-R2", "report", "MARKER-R2>MARKER-R3", "report"}
		if got := slices.Compact(o.log); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
	for expiresIn, grants := range map[string]int{``: 1, `,"expires_in":3600`: 2, `,"expires_in":"3600"`: 2} {
		bubble(t, "a token is renewed ahead only of a stated end"+expiresIn, func(t *testing.T) {
			o := rotating{expiresIn: expiresIn}
			s := o.start(t)
			for range 3 {
				wantNone(t, s.read())
				time.Sleep(29 * time.Minute)
			}
			if o.grants != grants {
				t.Errorf("got %d grants, want %d", o.grants, grants)
			}
		})
	}
	bubble(t, "a refresh in flight outlives its context", func(t *testing.T) {
		var o rotating
		s := o.start(t)
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if _, err := s.Open(ctx, s.url, nil); !errors.Is(err, ctx.Err()) || !slices.Equal(o.log, []string{"MARKER-R1>MARKER-R2"}) {
			t.Errorf("got %v after %v", err, o.log)
		}
	})
	bubble(t, "a refresh that has no connection yet does not", func(t *testing.T) {
		s, start := new(rotating).start(t), time.Now()
		s.slowDial()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := s.CheckLogin(ctx, s.url, nil); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		wantElapsed(t, start, time.Second)
		time.Sleep(time.Minute)
		s.wantRequests(0)
	})
	bubble(t, "a failed save stops the account", func(t *testing.T) {
		s := new(rotating).start(t)
		s.account.tokens.keep = SaveWith(func(string, string) error { return errors.New("read-only file system") })
		for _, err := range together(8, s.report) {
			wantFault(t, err, fault.TokenNotSaved, "read-only", "token_file")
		}
		s.wantRequests(1)
	})
	bubble(t, "a token that is not rotated is not saved", func(t *testing.T) {
		s := serve(t, settings(oauthLogin), answer(200, `{"access_token":"A"}`))
		s.account.tokens.keep = SaveWith(keepNowhere)
		wantNone(t, s.read())
	})
	bubble(t, "a refused access token is replaced only once", func(t *testing.T) {
		s := serve(t, settings(oauthLogin), func(w http.ResponseWriter, r *http.Request) {
			answer(map[bool]int{true: 200, false: 401}[r.URL.Path == tokenPath], `{"access_token":"MARKER"}`)(w, r)
		})
		wantOneRefusal(t, together(100, s.report))
		s.wantRequests(4)
	})
}

func TestA403UnderOAuth(t *testing.T) {
	forbidding := func(t *testing.T, times int) *tenant {
		t.Helper()
		return serve(t, settings(oauthLogin), func(w http.ResponseWriter, r *http.Request) {
			status := http.StatusOK
			if r.URL.Path != tokenPath && times > 0 {
				times, status = times-1, http.StatusForbidden
			}
			answer(status, `{"access_token":"MARKER"}`)(w, r)
		})
	}
	bubble(t, "a new token may end it", func(t *testing.T) {
		s := forbidding(t, 1)
		wantNone(t, s.read())
		s.wantRequests(4)
	})
	bubble(t, "a second one names the token's user, and leaves the login usable", func(t *testing.T) {
		s := forbidding(t, 2)
		wantFault(t, s.read(), fault.Access, "share the report with the integration user that the refresh token was generated for")
		s.wantRequests(4)
		wantNone(t, s.read())
	})
}

func TestTokenAnswers(t *testing.T) {
	for _, test := range []struct {
		name    string
		handler http.HandlerFunc
		code    *fault.Code
		words   string
	}{
		{"401 is a refusal", answer(401, `{"error":"MARKER"}`), fault.Login, "refresh token"},
		{"400 is a refusal", answer(400, `{"error":"invalid_grant"}`), fault.Login, "refresh token"},
		{"an error with 200 is a refusal", answer(200, `{"error":"MARKER"}`), fault.Login, "refresh token"},
		{"404 is a wrong address", answer(404, ""), fault.Config, "token_endpoint"},
		{"a web page is a wrong address", answer(200, "<html>MARKER"), fault.Config, "token_endpoint"},
		{"503 is a wrong tenant", answer(503, ""), fault.Login, "unknown tenant"},
		{"503 with Retry-After may pass", answer(503, "", "Retry-After", "1"), fault.Server, ""},
		{"503 on Friday night is maintenance", answer(503, "", "Date", "Sat, 07 Mar 2026 07:30:00 GMT"), fault.Maintenance, ""},
		{"an outage page is maintenance", answer(200, outagePage), fault.Maintenance, ""},
		{"an outage redirect is maintenance", answer(307, "", "Location", "https://example.com/maintenance-page"), fault.Maintenance, ""},
		{"secrets follow no redirect elsewhere", answer(307, "", "Location", "https://example.com/token"), fault.Redirect, ""},
		{"a redirect that drops the form is refused", answer(302, "", "Location", "/login"), fault.Redirect, "token_endpoint"},
		{"429 is throttling", answer(429, ""), fault.Throttled, ""},
		{"silence may pass", after(time.Hour, answer(200, "")), fault.Server, "30s"},
		{"a broken token is not quoted", answer(200, `{"access_token":"MARKER","expires_in":"MARKER"}`), fault.Response, ""},
		{"an endless answer is refused", endless(200, "{"), fault.Limit, ""},
	} {
		bubble(t, test.name, func(t *testing.T) {
			s := serve(t, settings(oauthLogin), test.handler)
			wantFault(t, s.read(), test.code, test.words)
			wantFault(t, s.read(), test.code)
			s.wantRequests(map[bool]int32{true: 2, false: 1}[test.code.Kind == fault.Unavailable])
		})
	}
	bubble(t, "503 may pass once a token has been granted", func(t *testing.T) {
		handler := answer(200, `{"access_token":"A","expires_in":60}`)
		s := serve(t, settings(oauthLogin), func(w http.ResponseWriter, r *http.Request) { handler(w, r) })
		wantNone(t, s.read())
		handler = answer(503, "")
		time.Sleep(time.Minute)
		wantFault(t, s.read(), fault.Server)
	})
}

func TestJWTBearer(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	wantNone(t, err)
	login := oauthLogin
	login.AuthMethod, login.ISU, login.ClientSecret, login.RefreshToken = "jwt_bearer", "ISU_Warehouse", "", ""
	login.PrivateKey = string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
	wanting := func(audience string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			_, err := jwt.Parse(r.PostForm.Get("assertion"), func(*jwt.Token) (any, error) { return &key.PublicKey, nil },
				jwt.WithValidMethods([]string{"RS256"}), jwt.WithExpirationRequired(),
				jwt.WithIssuer("client"), jwt.WithSubject("ISU_Warehouse"), jwt.WithAudience(audience))
			if err != nil || r.PostForm.Get("grant_type") != "urn:ietf:params:oauth:grant-type:jwt-bearer" {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			fmt.Fprint(w, `{"access_token":"A","expires_in":"3600"}`)
		}
	}
	for _, test := range []struct {
		name     string
		handler  http.HandlerFunc
		code     *fault.Code
		requests int32
	}{
		{"the audience may be wd", wanting("wd"), nil, 3},
		{"the audience may be the token address, which is remembered", wanting(login.TokenEndpoint), nil, 4},
		{"a wrong key is refused twice at most", wanting("neither"), fault.Login, 2},
		{"a wrong tenant is asked once", answer(503, ""), fault.Login, 1},
	} {
		bubble(t, test.name, func(t *testing.T) {
			s := serve(t, settings(login), test.handler)
			for range 3 {
				wantFault(t, s.tryLogin(t.Context(), s.url, nil), test.code)
				time.Sleep(time.Hour)
			}
			s.wantRequests(test.requests)
		})
	}
	bubble(t, "a broken key is not quoted", func(t *testing.T) {
		broken := login
		broken.PrivateKey = "MARKER"
		s := serve(t, settings(broken), wanting("wd"))
		wantFault(t, s.read(), fault.Config, "private_key")
		s.wantRequests(0)
	})
}
