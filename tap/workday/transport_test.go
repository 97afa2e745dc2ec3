package workday

import (
	"context"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
)

// serveTLS starts a server, and returns settings whose ca_file trusts it. Its
// certificate is for 127.0.0.1 and example.com.
func serveTLS(t *testing.T, handler http.HandlerFunc) (*httptest.Server, *config.Config) {
	t.Helper()
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	cfg := settings(basicLogin)
	cfg.CAFile = filepath.Join(t.TempDir(), "ca.pem")
	wantNone(t, os.WriteFile(cfg.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	return server, cfg
}

func fetchBody(t *testing.T, cfg *config.Config, origin string) error {
	t.Helper()
	_, err := download(t.Context(), mustClient(t, cfg), mustURL(t, origin+"/Workers?Salary=MARKER"))
	return err
}

func TestTLS(t *testing.T) {
	server, cfg := serveTLS(t, answer(200, rows))
	plain := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request came in clear") }))
	defer plain.Close()
	t.Run("ca_file adds an authority", func(t *testing.T) {
		wantNone(t, fetchBody(t, cfg, server.URL))
	})
	t.Run("an unknown authority points to ca_file", func(t *testing.T) {
		wantFault(t, fetchBody(t, settings(basicLogin), server.URL), fault.Certificate, "ca_file")
	})
	t.Run("a server without TLS is a wrong host", func(t *testing.T) {
		wantFault(t, fetchBody(t, cfg, strings.Replace(plain.URL, "http", "https", 1)), fault.Host, "HTTPS")
	})
	t.Run("a redirect to plain HTTP is not followed", func(t *testing.T) {
		server, cfg := serveTLS(t, answer(307, "", "Location", plain.URL))
		wantFault(t, fetchBody(t, cfg, server.URL), fault.Redirect, "plain HTTP")
	})
	t.Run("ca_file must exist and hold a certificate", func(t *testing.T) {
		cfg := settings(basicLogin)
		cfg.CAFile = filepath.Join(t.TempDir(), "ca.pem")
		_, err := NewClient(cfg, nil)
		wantFault(t, err, fault.Config, "cannot be opened")
		wantNone(t, os.WriteFile(cfg.CAFile, []byte("MARKER"), 0o600))
		_, err = NewClient(cfg, nil)
		wantFault(t, err, fault.Config, "no certificate")
	})
}

func TestProxy(t *testing.T) {
	server, cfg := serveTLS(t, answer(200, rows))
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Proxy-Authorization") == "":
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Host == "blocked.example.net:443":
			w.WriteHeader(http.StatusForbidden)
		case r.Host == "busy.example.net:443":
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			tunnel(t, w, server.Listener.Addr().String())
		}
	}))
	defer proxy.Close()
	down := httptest.NewServer(nil)
	down.Close()
	withLogin := strings.Replace(proxy.URL, "//", "//user:MARKER@", 1)
	useProxy := func(t *testing.T, address string) {
		t.Helper()
		for name, value := range map[string]string{"HTTPS_PROXY": address, "NO_PROXY": "direct.example.com"} {
			t.Setenv(name, value)
			t.Setenv(strings.ToLower(name), value)
		}
	}
	for _, test := range []struct {
		name, proxy, origin string
		code                *fault.Code
		words               string
	}{
		{"HTTPS_PROXY carries the request", withLogin, "https://example.com", nil, ""},
		{"the certificate must still fit the host", withLogin, "https://example.net", fault.Certificate, "another name"},
		{"a proxy may want a login", proxy.URL, "https://example.com", fault.Host, "407"},
		{"a proxy may refuse the host", withLogin, "https://blocked.example.net", fault.Host, "403"},
		{"a proxy's 503 may pass", withLogin, "https://busy.example.net", fault.Server, "503"},
		{"a proxy that is down may come back", down.URL, "https://example.com", fault.Server, "HTTPS_PROXY"},
	} {
		t.Run(test.name, func(t *testing.T) {
			useProxy(t, test.proxy)
			wantFault(t, fetchBody(t, cfg, test.origin), test.code, test.words)
		})
	}
	t.Run("NO_PROXY exempts a host", func(t *testing.T) {
		useProxy(t, proxy.URL)
		req := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "https://direct.example.com/", nil)
		if via, err := connections(mustClient(t, cfg)).Proxy(req); via != nil || err != nil {
			t.Errorf("got %v, %v", via, err)
		}
	})
}

func tunnel(t *testing.T, w http.ResponseWriter, address string) {
	t.Helper()
	far, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
	if err != nil {
		t.Error(err)
		return
	}
	defer far.Close()
	near, _, _ := http.NewResponseController(w).Hijack()
	defer near.Close()
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(far, near) }()
	_, _ = io.Copy(near, far)
}

func TestFailuresToConnect(t *testing.T) {
	failWith := func(s *tenant, err error) *int {
		dials := 0
		connections(s.Client).DialContext = func(context.Context, string, string) (net.Conn, error) {
			dials++
			return nil, &net.OpError{Op: "dial", Err: err}
		}
		return &dials
	}
	for _, test := range []struct {
		name  string
		err   error
		code  *fault.Code
		dials int
	}{
		{"an unknown name is looked up once", &net.DNSError{IsNotFound: true}, fault.Host, 1},
		{"a lookup that times out may pass", &net.DNSError{IsTimeout: true, IsTemporary: true}, fault.Server, 20},
		{"a name server that fails may recover", &net.DNSError{IsTemporary: true}, fault.Server, 20},
		{"a refused connection may pass", syscall.ECONNREFUSED, fault.Server, 20},
		{"a connection that times out may pass", os.ErrDeadlineExceeded, fault.Server, 20},
	} {
		bubble(t, test.name, func(t *testing.T) {
			s := serve(t, settings(basicLogin), answer(200, rows))
			dials := failWith(s, test.err)
			for _, err := range together(20, s.report) {
				wantFault(t, err, test.code, "127.0.0.1")
			}
			if *dials != test.dials {
				t.Errorf("dialled %d times, want %d", *dials, test.dials)
			}
		})
	}
	bubble(t, "a name that resolved before may resolve again", func(t *testing.T) {
		s := serve(t, settings(basicLogin), answer(200, rows, "Connection", "close"))
		wantNone(t, s.read())
		failWith(s, &net.DNSError{IsNotFound: true})
		wantFault(t, s.read(), fault.Server)
		connections(s.Client).DialContext = s.dial
		wantNone(t, s.read())
	})
}

func TestAnInteractiveClient(t *testing.T) {
	bubble(t, "gives a silent host a minute, and does not ask it again", func(t *testing.T) {
		s := serve(t, settings(basicLogin), after(time.Hour, answer(200, schemaDoc)))
		s.Client = s.Interactive().As(basicLogin)
		start := time.Now()
		for range 100 {
			wantFault(t, s.schema(), fault.Timeout, "within 1m0s", "firewall")
		}
		wantElapsed(t, start, time.Minute)
		s.wantRequests(1)
	})
	bubble(t, "gives a schema that stalls a minute, and a report its idle_timeout", func(t *testing.T) {
		s := serve(t, settings(basicLogin), func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Query().Has("xsds") {
				flush(w, schemaDoc[:len(schemaDoc)/2])
			} else {
				flush(w, "{")
			}
			<-r.Context().Done()
		})
		s.Client = s.Interactive()
		start := time.Now()
		wantFault(t, s.schema(), fault.Cut, "stalled", "1m0s", "firewall")
		wantElapsed(t, start, time.Minute)
		wantFault(t, s.read(), fault.Cut, "10m0s")
	})
	bubble(t, "still waits for a report, and goes on asking a host that has answered", func(t *testing.T) {
		s := serve(t, settings(basicLogin), after(time.Hour, answer(200, rows)))
		s.Client = s.Interactive()
		wantNone(t, s.report())
		wantFault(t, s.schema(), fault.Timeout)
		wantNone(t, s.report())
	})
}
