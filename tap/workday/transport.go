package workday

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"golang.org/x/net/http/httpproxy"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
)

const (
	connectTimeout = 10 * time.Second // to resolve and connect, and again for TLS
	readBuffer     = 64 << 10
	maxHeaders     = 1 << 20
	maxCAFile      = 16 << 20
)

// transport sends one request, and turns every failure into a fault.
type transport struct {
	client      *http.Client
	connections *http.Transport
	hosts       hosts
}

func newTransport(cfg *config.Config) (*transport, error) {
	roots, err := trustedRoots(cfg.CAFile)
	if err != nil {
		return nil, err
	}
	proxyFor := httpproxy.FromEnvironment().ProxyFunc()
	// This speaks HTTP/1.1. Under HTTP/2 each response would buffer megabytes,
	// and one reset would cut them all.
	connections := &http.Transport{
		Proxy:                  func(req *http.Request) (*url.URL, error) { return proxyFor(req.URL) },
		OnProxyConnectResponse: checkTunnel,
		DialContext:            (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSClientConfig:        &tls.Config{RootCAs: roots},
		TLSHandshakeTimeout:    connectTimeout,
		DisableCompression:     true,
		ReadBufferSize:         readBuffer,
		MaxResponseHeaderBytes: maxHeaders,
		MaxIdleConnsPerHost:    cfg.Concurrency,
		IdleConnTimeout:        30 * time.Second,
	}
	return &transport{client: &http.Client{Transport: connections, CheckRedirect: checkRedirect}, connections: connections}, nil
}

// Dial opens a connection, as [net.Dialer.DialContext] does.
type Dial func(ctx context.Context, network, address string) (net.Conn, error)

// DialWith replaces the network for every login. No request may be running.
func (c *Client) DialWith(dial Dial) { c.transport.connections.DialContext = dial }

// Transport reaches any other server with the same proxy and certificate authorities. It has no login.
func (c *Client) Transport() http.RoundTripper {
	other := c.transport.connections.Clone()
	other.ResponseHeaderTimeout = time.Minute
	return other
}

// trustedRoots returns the system's authorities and those in the file, or nil
// for the system's alone.
func trustedRoots(caFile string) (*x509.CertPool, error) {
	if caFile == "" {
		return nil, nil
	}
	const fix = "set ca_file to the path of a PEM file, which starts with -----BEGIN CERTIFICATE-----"
	file, err := os.Open(caFile)
	if err != nil {
		return nil, fault.Config.Errorf("ca_file cannot be opened%s", systemReason(err)).WithFix(fix)
	}
	defer file.Close()
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, fault.Certificate.Errorf("this machine's certificate authorities cannot be read: %v", err)
	}
	pem, err := io.ReadAll(io.LimitReader(file, maxCAFile))
	if err != nil || !roots.AppendCertsFromPEM(pem) {
		return nil, fault.Config.Errorf("ca_file %q holds no certificate", caFile).WithFix(fix)
	}
	return roots, nil
}

// send returns a 200 that r accepts, or the reason why there is none.
func (t *transport) send(req *http.Request, r *request) (*response, error) {
	caller, host := req.Context(), req.URL.Host
	if err := t.hosts.knownFailure(host); err != nil {
		return nil, err
	}
	watch := newWatchdog(caller, r.timeout, r.idle)
	ctx, answered := r.watchSilence(watch.ctx)
	defer answered()

	req = req.Clone(ctx)
	req.Header.Set("Accept-Encoding", "gzip")
	req.Header.Set("User-Agent", "tap-workday-raas")
	raw, err := t.client.Do(req) //nolint:bodyclose // The response closes it.
	if err != nil {
		defer watch.stop()
		switch cancelled := watch.err(); {
		case r.shortened && errors.Is(cancelled, fault.Timeout):
			return nil, t.hosts.timedOut(host, r.timeout)
		case cancelled != nil:
			return nil, cancelled
		}
		return nil, t.hosts.failed(host, err)
	}
	t.hosts.answered(host)

	res := newResponse(raw, watch)
	if r.status = res.status; r.status == http.StatusOK {
		err = r.accept(res)
	} else {
		answered()
		err = r.explain(res, res.excerpt())
	}
	if err != nil {
		_ = res.Close()
		return nil, cmp.Or(caller.Err(), err)
	}
	return res, nil
}

// tunnelRefused is a proxy's status when it will not connect to the host.
type tunnelRefused int

func (tunnelRefused) Error() string { return "the proxy refused the connection" }

func checkTunnel(_ context.Context, _ *url.URL, _ *http.Request, res *http.Response) error {
	if res.StatusCode != http.StatusOK {
		return tunnelRefused(res.StatusCode)
	}
	return nil
}
