package workdaytest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// Listen serves plain HTTP on a loopback port; 0 picks a free one. Call it, or
// ListenTLS, once and before sharing the tenant.
func (t *Tenant) Listen(port int) error { return t.listen(port, nil) }

// ListenTLS serves HTTPS under a new self-signed Certificate.
func (t *Tenant) ListenTLS(port int) error {
	certificate, err := selfSigned()
	if err != nil {
		return err
	}
	t.Certificate = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]})
	return t.listen(port, &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12})
}

// Close stops listening and drops every connection.
func (t *Tenant) Close() {
	for _, server := range t.servers {
		_ = server.Close()
	}
}

// listen also starts the site that maintenance redirects lead to.
func (t *Tenant) listen(port int, secure *tls.Config) (err error) {
	if t.outageURL, err = t.serve(0, secure, http.HandlerFunc(t.serveOutageSite)); err != nil {
		return err
	}
	if t.URL, err = t.serve(port, secure, t); err != nil {
		t.Close()
	}
	return err
}

func (t *Tenant) serve(port int, secure *tls.Config, handler http.Handler) (string, error) {
	var listener net.Listener
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	if err != nil {
		return "", err
	}
	scheme := "http://"
	if secure != nil {
		scheme, listener = "https://", tls.NewListener(listener, secure)
	}
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}
	t.servers = append(t.servers, server)
	go func() { _ = server.Serve(listener) }()
	return scheme + listener.Addr().String(), nil
}

func selfSigned() (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "Simulated Workday tenant"},
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().AddDate(1, 0, 0),
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		IsCA:                  true,
		BasicConstraintsValid: true,
		DNSNames:              []string{"localhost"},
		IPAddresses:           []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
}
