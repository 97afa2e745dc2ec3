package filestore

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"time"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/lockout"
	"tap-workday-raas/tap/internal/neterr"
)

// connectTimeout is the longest that connecting and signing in may take.
const connectTimeout = time.Minute

// server connects to a folder over SFTP.
type server struct {
	location
	guard   *lockout.Guard
	login   login
	trust   *trustedKeys // nil: use known_hosts
	timeout time.Duration
}

// untrustedKey ends a handshake before any credential is sent.
type untrustedKey struct{ ssh.PublicKey }

func (untrustedKey) Error() string { return "untrusted host key" }

func newServer(at location, files config.Files, idle time.Duration, guard *lockout.Guard) (*server, error) {
	key, keyErr := parseSSHKey(files.PrivateKey, files.Passphrase)
	trust, trustErr := parseHostKey(files.HostKey, at.address)
	return &server{
		location: at, guard: guard,
		login: login{key: key, password: files.Password},
		trust: trust, timeout: min(idle, connectTimeout),
	}, errors.Join(keyErr, trustErr)
}

// dial signs in. It calls lost when the connection ends, as idle ones do.
func (s *server) dial(ctx context.Context, lost func()) (folder, error) {
	next, err := s.guard.Wait(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer next()
	trust := s.trust
	if trust == nil {
		if trust, err = knownHosts(s.address); err != nil {
			return nil, err
		}
	}
	var rejected []ssh.PublicKey
	for {
		attempt := s.login
		folder, err := s.connect(ctx, &ssh.ClientConfig{
			Config:            ssh.Config{KeyExchanges: keyExchanges()},
			User:              s.username,
			AuthCallback:      attempt.next,
			HostKeyAlgorithms: trust.algorithms(rejected),
			HostKeyCallback: func(_ string, _ net.Addr, key ssh.PublicKey) error {
				if !trust.accepts(key) {
					return untrustedKey{key}
				}
				return nil
			},
		})
		shown, untrusted := errors.AsType[untrustedKey](err)
		_, nothingShared := errors.AsType[*ssh.AlgorithmNegotiationError](err)
		switch {
		case err == nil:
			go func() {
				_ = folder.client.Wait()
				lost()
			}()
			return folder, nil
		case untrusted:
			// A fingerprint does not say which of the server's keys it belongs to.
			rejected = append(rejected, shown.PublicKey)
			if !trust.hasBareFingerprint() || len(rejected) == maxHostKeys {
				return nil, trust.refusal(s.address, rejected)
			}
		case nothingShared && len(rejected) > 0:
			return nil, trust.refusal(s.address, rejected)
		case attempt.wasRefused(err):
			return nil, s.guard.Record(fault.Login.Errorf("%s refused the login of %q", s.address, s.username).
				WithFix("check files.username and its password or private_key, and that the account is not locked or asked for a second factor"))
		default:
			return nil, s.explain(err)
		}
	}
}

// keyExchanges is wider than the library's default, which lacks the only ones that some FIPS servers
// allow. Last comes the one from that default which old servers need.
func keyExchanges() []string {
	return append(ssh.SupportedAlgorithms().KeyExchanges, ssh.InsecureKeyExchangeDH14SHA1)
}

func (s *server) connect(ctx context.Context, settings *ssh.ClientConfig) (*sftpFolder, error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", s.address)
	if err != nil {
		return nil, err
	}
	stopWatching := context.AfterFunc(ctx, func() { _ = conn.Close() })
	folder, err := s.startSFTP(conn, settings)
	if !stopWatching() {
		return nil, ctx.Err()
	}
	if err != nil {
		_ = conn.Close()
	}
	return folder, err
}

func (s *server) startSFTP(conn net.Conn, settings *ssh.ClientConfig) (*sftpFolder, error) {
	secured, channels, requests, err := ssh.NewClientConn(conn, s.address, settings)
	if err != nil {
		return nil, err
	}
	client, err := sftp.NewClient(ssh.NewClient(secured, channels, requests))
	if err != nil {
		return nil, err
	}
	// Only 32 KiB is safe everywhere. OpenSSH serves more, for less CPU at both ends.
	if _, isOpenSSH := client.HasExtension("limits@openssh.com"); isOpenSSH {
		err = sftp.MaxPacketUnchecked(chunkSize)(client)
	}
	return &sftpFolder{secured, client, s.dir}, err
}

// explain turns a failure to connect into a fault.
func (s *server) explain(err error) error {
	mismatch, _ := errors.AsType[*ssh.AlgorithmNegotiationError](err)
	network, _ := errors.AsType[*net.OpError](err)
	problem := "it does not answer as an SFTP server does"
	switch kind := neterr.Classify(err); {
	case errors.Is(err, context.Canceled):
		return context.Canceled
	case kind == neterr.UnknownName:
		host, _, _ := net.SplitHostPort(s.address)
		return fault.Host.Errorf("the name %s does not resolve", host).WithFix("check the host in files.url")
	case mismatch != nil:
		return fault.Config.Errorf("%s offers no safe %s algorithm", s.address, mismatch.What).
			WithFix("ask whoever runs the server to turn on current SSH algorithms")
	case strings.Contains(err.Error(), "subsystem request failed"):
		return fault.Access.Errorf("%s accepts the login of %q, but not SFTP", s.address, s.username).
			WithFix("ask whoever runs the server to allow SFTP for this account")
	case kind == neterr.TimedOut, errors.Is(err, context.DeadlineExceeded): // during a lookup too
		problem = "no answer for " + s.timeout.String()
	case network != nil:
		problem = network.Err.Error()
	case errors.Is(err, io.EOF):
		problem = "it hung up"
	}
	return fault.Server.Errorf("cannot connect to %s: %s", s.address, problem).WithFix(laterFix)
}
