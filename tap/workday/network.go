package workday

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"sync"
	"syscall"
	"time"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/neterr"
)

const networkFix = "run again later; if it repeats, check the firewall, and any proxy on the way"

// hosts tells a wrong address from a temporary failure of the network. A host
// that has answered once is right. One found wrong is not tried again, so that
// 100 reports do not each wait for a name server.
type hosts struct {
	known sync.Map // by host: nil once it has answered, or a *fault.Error
}

func (h *hosts) answered(host string) { h.known.Store(host, nil) }

func (h *hosts) knownFailure(host string) error {
	known, _ := h.known.Load(host)
	err, _ := known.(error)
	return err
}

// failed explains a request that got no answer. It never quotes err, which
// holds the URL and may hold what the server sent.
func (h *hosts) failed(host string, err error) error {
	if redirected, ok := errors.AsType[*fault.Error](err); ok {
		h.answered(host)
		return redirected
	}
	failure := networkFault(host, err)
	if failure.Code.Kind != fault.Setup {
		return failure
	}
	known, _ := h.known.LoadOrStore(host, failure)
	if known == nil && failure.Code == fault.Host {
		return fault.Server.Errorf("%s, though the host answered earlier in this run", failure.Cause)
	}
	return failure
}

// timedOut explains an interactive request that timed out. A host that has never
// answered is not asked again.
func (h *hosts) timedOut(host string, waited time.Duration) error {
	failure := fault.Timeout.Errorf("%s gave no answer to a request for a schema within %v", host, waited).
		WithFix(networkFix)
	h.known.LoadOrStore(host, failure)
	return failure
}

func networkFault(host string, err error) *fault.Error {
	if unverified, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return certificateFault(host, unverified.Err)
	}
	if status, ok := errors.AsType[tunnelRefused](err); status == http.StatusProxyAuthRequired {
		return fault.Host.Errorf("the proxy asks for a login (HTTP 407)").
			WithFix("write HTTPS_PROXY as http://USER:PASSWORD@HOST:PORT")
	} else if status >= 500 || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests {
		return fault.Server.Errorf("the proxy could not connect to %s (HTTP %d)", host, int(status)).
			WithFix("run again later; if it repeats, check the host in the URL, and the proxy")
	} else if ok {
		return fault.Host.Errorf("the proxy would not connect to %s (HTTP %d)", host, int(status)).
			WithFix("check the host in the URL, and that the proxy allows it")
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "proxyconnect" {
		const fix = "check the address in HTTPS_PROXY, or put %s in NO_PROXY"
		if neterr.Classify(err) == neterr.UnknownName {
			return fault.Host.Errorf("the name of the proxy does not resolve").WithFix(fix, host)
		}
		return fault.Server.Errorf("the proxy cannot be reached%s", systemReason(err)).WithFix("run again later; if it repeats, "+fix, host)
	}
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch kind := neterr.Classify(err); {
	case kind == neterr.UnknownName:
		return fault.Host.Errorf("the name %s does not resolve", host)
	case kind == neterr.NameServerFailed:
		return fault.Server.Errorf("the name server gave no answer for %s", host).
			WithFix("run again later; if it repeats, check this machine's name server, and HTTPS_PROXY if this network needs a proxy")
	case notTLS, errors.Is(err, http.ErrSchemeMismatch):
		return fault.Host.Errorf("%s does not speak HTTPS", host)
	case kind == neterr.TimedOut:
		return fault.Server.Errorf("the connection to %s timed out", host).
			WithFix("run again later; if it repeats, check the firewall, and HTTPS_PROXY if this network needs a proxy")
	}
	return fault.Server.Errorf("the connection to %s failed before an answer came%s", host, systemReason(err))
}

func certificateFault(host string, err error) *fault.Error {
	if _, ok := errors.AsType[x509.HostnameError](err); ok {
		return fault.Certificate.Errorf("the certificate of %s was issued for another name", host).
			WithFix("use the host that Web Service > View URLs shows")
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return fault.Certificate.Errorf("the certificate of %s has expired, or is not valid yet", host).
			WithFix("check this machine's clock, and the certificate of any proxy that inspects traffic")
	}
	return fault.Certificate.Errorf("the certificate of %s is not signed by a trusted authority", host)
}

// systemReason returns the operating system's words for err, if it has any.
func systemReason(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return ": " + errno.Error()
	}
	return ""
}
