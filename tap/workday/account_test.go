package workday

import (
	"errors"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"tap-workday-raas/tap/fault"
)

func wantOneRefusal(t *testing.T, errs []error) {
	t.Helper()
	wantFault(t, errs[0], fault.Login)
	for _, err := range errs {
		if !errors.Is(err, errs[0]) {
			t.Fatalf("got %v beside %v", err, errs[0])
		}
	}
}

// serveSchemas returns a client that has been served a schema, which is public or needs a login.
func serveSchemas(t *testing.T, public bool, report http.HandlerFunc) *tenant {
	t.Helper()
	s := serve(t, settings(basicLogin), func(w http.ResponseWriter, r *http.Request) {
		switch _, _, signed := r.BasicAuth(); {
		case !r.Form.Has("xsds"):
			report(w, r)
		case public || signed:
			answer(200, schemaDoc)(w, r)
		default:
			answer(401, "")(w, r)
		}
	})
	wantNone(t, s.schema())
	return s
}

func TestLockout(t *testing.T) {
	refuse := after(900*time.Millisecond, answer(401, ""))
	bubble(t, "100 schemas and reports make one failed login", func(t *testing.T) {
		s := serve(t, settings(basicLogin), refuse)
		var calls atomic.Int32
		wantOneRefusal(t, together(100, func() error {
			if calls.Add(1)%2 == 0 {
				return s.As(basicLogin).CheckLogin(t.Context(), s.url, nil)
			}
			return s.schema()
		}))
		s.wantRequests(1)
	})
	bubble(t, "a schema does not prove the login", func(t *testing.T) {
		s := serve(t, settings(basicLogin), func(w http.ResponseWriter, r *http.Request) {
			if r.Form.Has("xsds") {
				after(2*time.Second, answer(200, schemaDoc))(w, r)
				return
			}
			refuse(w, r)
		})
		start := time.Now()
		wantNone(t, together(9, s.schema)...)
		wantElapsed(t, start, 4*time.Second)
		wantOneRefusal(t, together(100, s.report))
		s.wantRequests(10)
	})
	bubble(t, "a passing fault does not prove the login", func(t *testing.T) {
		var s *tenant
		s = serve(t, settings(basicLogin), func(w http.ResponseWriter, r *http.Request) {
			if s.requests.Load() <= 3 {
				answer(502, "")(w, r)
				return
			}
			refuse(w, r)
		})
		together(100, s.report)
		s.wantRequests(4)
	})
	bubble(t, "a slow connection does not prove the login", func(t *testing.T) {
		s := serve(t, settings(basicLogin), refuse)
		s.slowDial()
		wantOneRefusal(t, together(100, s.report))
		s.wantRequests(1)
	})
	for _, wait := range []time.Duration{2 * time.Second, 15 * time.Second, 110 * time.Second} {
		bubble(t, "a refusal costs one login after "+wait.String(), func(t *testing.T) {
			s := serve(t, settings(basicLogin), after(wait, answer(401, "")))
			wantOneRefusal(t, together(100, s.schema))
			s.wantRequests(1)

			var logins atomic.Int32
			s = serveSchemas(t, true, after(wait, func(w http.ResponseWriter, r *http.Request) {
				logins.Add(1)
				answer(401, "")(w, r)
			}))
			wantOneRefusal(t, together(100, s.report))
			if time.Sleep(time.Hour); logins.Load() != 1 {
				t.Errorf("with a public schema, %d logins failed", logins.Load())
			}
		})
	}
	bubble(t, "a schema that needs a login lets slow reports run together", func(t *testing.T) {
		s, start := serveSchemas(t, false, after(time.Hour, answer(200, rows))), time.Now()
		wantNone(t, together(8, s.report)...)
		wantElapsed(t, start, time.Hour+slowAfter)
	})
	bubble(t, "so does a token", func(t *testing.T) {
		s := serve(t, settings(oauthLogin), func(w http.ResponseWriter, r *http.Request) {
			after(map[bool]time.Duration{false: time.Hour}[r.URL.Path == tokenPath], answer(200, `{"access_token":"A"}`))(w, r)
		})
		start := time.Now()
		wantNone(t, together(8, s.report)...)
		wantElapsed(t, start, time.Hour+slowAfter)
	})
	bubble(t, "with no proof, silent reports start two minutes apart", func(t *testing.T) {
		s, start := serveSchemas(t, true, after(time.Hour, answer(200, rows))), time.Now()
		wantNone(t, together(3, s.report)...)
		wantElapsed(t, start, time.Hour+2*nextAfter)
	})
	bubble(t, "a refusal ends the wait at the limiter, and spares other accounts", func(t *testing.T) {
		cfg := settings(basicLogin)
		cfg.Concurrency = 1
		s := serve(t, cfg, func(w http.ResponseWriter, r *http.Request) {
			if user, _, _ := r.BasicAuth(); user == "ISU_Audit" {
				after(time.Hour, answer(200, rows))(w, r)
				return
			}
			after(time.Minute, answer(401, ""))(w, r)
		})
		audit, done := basicLogin, make(chan error, 2)
		audit.Username = "ISU_Audit"
		go func() { done <- s.read() }()
		synctest.Wait()
		go func() {
			_, err := download(t.Context(), s.As(audit), s.url)
			done <- err
		}()
		synctest.Wait()
		start := time.Now()
		wantOneRefusal(t, append(together(5, s.report), <-done))
		wantElapsed(t, start, time.Minute)
		wantNone(t, <-done)
		s.wantRequests(2)
	})
}

func TestCheckLogin(t *testing.T) {
	for _, test := range []struct {
		name    string
		handler http.HandlerFunc
		code    *fault.Code
		elapsed time.Duration
	}{
		{"rows prove the login", answer(200, rows), nil, 0},
		{"a slow report is dropped", after(time.Hour, answer(200, rows)), nil, checkUnprovenFor},
		{"too large proves the login", answer(406, ""), nil, 0},
		{"a missing prompt proves the login", answer(500, "400 : Validation error occurred. Report parameter X is required"), nil, 0},
		{"a slow refusal is heard", after(30*time.Second, answer(401, "")), fault.Login, 30 * time.Second},
		{"an outage proves nothing", answer(200, outagePage), fault.Maintenance, 0},
	} {
		bubble(t, test.name, func(t *testing.T) {
			s, start := serveSchemas(t, true, test.handler), time.Now()
			wantFault(t, s.CheckLogin(t.Context(), s.url, nil), test.code)
			wantElapsed(t, start, test.elapsed)
		})
	}
	bubble(t, "a slow report is dropped sooner if its schema needed the login", func(t *testing.T) {
		s, start := serveSchemas(t, false, after(time.Hour, answer(200, rows))), time.Now()
		wantNone(t, s.CheckLogin(t.Context(), s.url, nil))
		wantElapsed(t, start, checkProvenFor)
	})
	bubble(t, "checks take turns until one passes, and the rest make no request", func(t *testing.T) {
		var s *tenant
		s = serve(t, settings(basicLogin), func(w http.ResponseWriter, r *http.Request) {
			if s.requests.Load() == 1 {
				answer(502, "")(w, r)
				return
			}
			after(2*time.Second, answer(200, rows))(w, r)
		})
		check := func() error { return s.Interactive().CheckLogin(t.Context(), s.url, nil) }
		wantFault(t, check(), fault.Server)
		wantNone(t, together(20, check)...)
		s.wantRequests(2)
	})
	bubble(t, "a token proves the login, and no report is run", func(t *testing.T) {
		s := serve(t, settings(oauthLogin), answer(200, `{"access_token":"A"}`))
		wantNone(t, s.CheckLogin(t.Context(), s.url, nil))
		s.wantRequests(1)
	})
}
