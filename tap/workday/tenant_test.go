package workday

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/workdaytest"
)

const (
	loopback  = "http://127.0.0.1"
	reportURL = loopback + "/ccx/service/customreport2/acme/owner/Workers"
	tokenPath = "/ccx/oauth2/acme/token"
	rows      = `{"Report_Entry":[{"City":"Łódź 東京"}]}`
	schemaDoc = `<!-- a comment --><xsd:schema xmlns:xsd="http://www.w3.org/2001/XMLSchema"/>`
)

var (
	basicLogin = config.Login{AuthMethod: config.Basic, Username: "ISU_Warehouse", Password: "MARKER-password"}
	oauthLogin = config.Login{
		AuthMethod: config.RefreshToken, ClientID: "client", ClientSecret: "MARKER-secret",
		RefreshToken: "MARKER-R1", TokenEndpoint: loopback + tokenPath,
	}
)

func settings(login config.Login) *config.Config {
	return &config.Config{
		Login:          login,
		Concurrency:    8,
		RequestTimeout: config.Duration{Duration: 2 * time.Hour},
		IdleTimeout:    config.Duration{Duration: 10 * time.Minute},
	}
}

// tenant is a client whose every connection goes through memory to one handler,
// so that it can run under synctest.
type tenant struct {
	*Client
	t        *testing.T
	url      config.ReportURL
	requests atomic.Int32
	dial     Dial
}

func serve(t *testing.T, cfg *config.Config, handler http.HandlerFunc) *tenant {
	t.Helper()
	s := &tenant{Client: mustClient(t, cfg), t: t, url: mustURL(t, reportURL)}
	s.dial = workdaytest.InMemory(t.Context(), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		_ = r.ParseForm()
		handler(w, r)
	}))
	s.DialWith(s.dial)
	t.Cleanup(func() { time.Sleep(24 * time.Hour) }) // lets sleeping handlers return
	return s
}

func (s *tenant) slowDial() {
	s.DialWith(func(ctx context.Context, network, address string) (net.Conn, error) {
		time.Sleep(5 * time.Second)
		return s.dial(ctx, network, address)
	})
}

func mustClient(t testing.TB, cfg *config.Config) *Client {
	t.Helper()
	client, err := NewClient(cfg, SaveWith(func(string, string) error { return nil }))
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func mustURL(t testing.TB, text string) config.ReportURL {
	t.Helper()
	u, err := config.ParseReportURL(text)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func connections(c *Client) *http.Transport { return c.transport.connections }

func download(ctx context.Context, c *Client, u config.ReportURL, prompts ...config.Prompt) (string, error) {
	body, err := c.Open(ctx, u, prompts)
	if err != nil {
		return "", err
	}
	defer body.Close()
	text, err := io.ReadAll(body)
	return string(text), err
}

func (s *tenant) read(prompts ...config.Prompt) error {
	_, err := download(s.t.Context(), s.Client, s.url, prompts...)
	return err
}

func (s *tenant) report() error { return s.read() }

func (s *tenant) schema() error {
	_, err := s.Schema(s.t.Context(), s.url, false)
	return err
}

func (s *tenant) wantRequests(want int32) {
	s.t.Helper()
	if got := s.requests.Load(); got != want {
		s.t.Errorf("the tenant got %d requests, want %d", got, want)
	}
}

// bubble runs a subtest on a fake clock.
func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func together(n int, call func() error) []error {
	errs := make([]error, n)
	var group sync.WaitGroup
	for i := range errs {
		group.Go(func() { errs[i] = call() })
	}
	group.Wait()
	return errs
}

func answer(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Date", "Tue, 03 Mar 2026 20:00:00 GMT")
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func after(wait time.Duration, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(wait)
		next(w, r)
	}
}

func flush(w http.ResponseWriter, text string) {
	_, _ = io.WriteString(w, text)
	_ = http.NewResponseController(w).Flush()
}

// wantFault also checks that the message is one line and holds no marker. A nil
// code asks for no error.
func wantFault(t *testing.T, err error, code *fault.Code, words ...string) {
	t.Helper()
	if code == nil {
		wantNone(t, err)
		return
	}
	failure, ok := errors.AsType[*fault.Error](err)
	if !ok || failure.Code != code {
		t.Fatalf("got %#v, want the fault %v", fault.From(err), code)
	}
	message := err.Error() + " / " + failure.Fix
	if strings.Contains(message, "MARKER") || strings.ContainsAny(message, "\n\r\x1b") {
		t.Errorf("%q is unsafe to print", message)
	}
	for _, word := range words {
		if !strings.Contains(message, word) {
			t.Errorf("%q lacks %q", message, word)
		}
	}
}

func wantNone(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func wantElapsed(t *testing.T, start time.Time, want time.Duration) {
	t.Helper()
	if got := time.Since(start); got != want {
		t.Errorf("took %v on the fake clock, want %v", got, want)
	}
}
