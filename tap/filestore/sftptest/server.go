// Package sftptest is an SFTP server on loopback, for tests.
//
// [Start] serves a folder, which is both the root and the login folder. Tests
// put files there with the os package. It shares no code with package filestore.
package sftptest

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"
)

// The one account.
const (
	Username = "workday"
	Password = "drop-password-marker"
)

// Server is a running server. Its methods are safe for concurrent use.
type Server struct {
	URL        string // sftp://127.0.0.1:port
	Dir        string
	HostKey    string // as in a .pub file
	SecondKey  string // a host key of another type, shown only on request
	PrivateKey string // signs Username in

	logins           atomic.Int64
	refuseDeletes    atomic.Bool
	interactive      atomic.Bool
	deleteOnDownload atomic.Bool
	readLimit        atomic.Int64

	hostKeys []ssh.Signer
	userKey  ssh.PublicKey

	mu       sync.Mutex
	conns    []net.Conn
	readHook *readHook
}

// readHook is a function to run, once, when a read passes an offset.
type readHook struct {
	offset int64
	run    func()
}

// Start serves a new, empty folder until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	first, user := newEd25519(), newEd25519()
	second := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	s := &Server{
		URL:        "sftp://" + listener.Addr().String(),
		Dir:        t.TempDir(),
		PrivateKey: string(pem.EncodeToMemory(must(ssh.MarshalPrivateKey(user, "")))),
		hostKeys:   []ssh.Signer{must(ssh.NewSignerFromKey(first)), must(ssh.NewSignerFromKey(second))},
		userKey:    must(ssh.NewPublicKey(user.Public())),
	}
	s.HostKey, s.SecondKey = publicText(s.hostKeys[0]), publicText(s.hostKeys[1])

	var accepting, serving sync.WaitGroup
	accepting.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			s.mu.Lock()
			s.conns = append(s.conns, conn)
			s.mu.Unlock()
			serving.Go(func() { s.serve(conn) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		accepting.Wait()
		s.HangUp()
		serving.Wait()
	})
	return s
}

// Logins counts the passwords and keys that clients have offered.
func (s *Server) Logins() int { return int(s.logins.Load()) }

// RefuseDeletes makes every delete fail, or work again.
func (s *Server) RefuseDeletes(refuse bool) { s.refuseDeletes.Store(refuse) }

// DeleteOnDownload deletes each file as soon as a client that opened it closes it.
func (s *Server) DeleteOnDownload() { s.deleteOnDownload.Store(true) }

// AskInteractively takes passwords by keyboard-interactive login only.
func (s *Server) AskInteractively() { s.interactive.Store(true) }

// LimitReads answers each read with at most n bytes, as the protocol allows.
func (s *Server) LimitReads(n int) { s.readLimit.Store(int64(n)) }

// HangUp drops every connection. New ones are still accepted.
func (s *Server) HangUp() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, conn := range s.conns {
		_ = conn.Close()
	}
	s.conns = nil
}

// OnRead calls do once, before the next read that passes an offset of any file
// is answered. OnRead(n, s.HangUp) drops the connection in mid-file. A do that
// blocks is a stall, and should end with the test's Context.
func (s *Server) OnRead(offset int64, do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.readHook = &readHook{offset, do}
}

// reading runs the function given to [Server.OnRead] once a read passes its offset.
// Reads still queued on a dropped connection are ignored, so that they do not use it up.
func (s *Server) reading(conn net.Conn, end int64) {
	s.mu.Lock()
	readHook := s.readHook
	if readHook == nil || end <= readHook.offset || !slices.Contains(s.conns, conn) {
		s.mu.Unlock()
		return
	}
	s.readHook = nil
	s.mu.Unlock()
	readHook.run()
}

func (s *Server) serve(conn net.Conn) {
	defer conn.Close()
	_, channels, requests, err := ssh.NewServerConn(conn, s.settings())
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for offered := range channels {
		channel, requests, err := offered.Accept()
		if err != nil {
			return
		}
		go func() {
			for request := range requests {
				_ = request.Reply(request.Type == "subsystem", nil)
			}
		}()
		h := handlers{s, conn}
		_ = sftp.NewRequestServer(channel, sftp.Handlers{FileGet: h, FilePut: h, FileCmd: h, FileList: h}).Serve()
	}
}

func (s *Server) settings() *ssh.ServerConfig {
	admit := func(client ssh.ConnMetadata, proven bool) (*ssh.Permissions, error) {
		s.logins.Add(1)
		if client.User() != Username || !proven {
			return nil, errors.New("refused")
		}
		return &ssh.Permissions{}, nil
	}
	settings := &ssh.ServerConfig{
		PublicKeyCallback: func(client ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
			return admit(client, bytes.Equal(key.Marshal(), s.userKey.Marshal()))
		},
		KeyboardInteractiveCallback: func(client ssh.ConnMetadata, ask ssh.KeyboardInteractiveChallenge) (*ssh.Permissions, error) {
			answers, err := ask("", "", []string{"Password: "}, []bool{false})
			return admit(client, err == nil && answers[0] == Password)
		},
	}
	if !s.interactive.Load() {
		settings.PasswordCallback = func(client ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
			return admit(client, string(password) == Password)
		}
	}
	for _, key := range s.hostKeys {
		settings.AddHostKey(key)
	}
	return settings
}

func newEd25519() crypto.Signer {
	seed := make([]byte, ed25519.SeedSize)
	rand.Read(seed)
	return ed25519.NewKeyFromSeed(seed)
}

func publicText(key ssh.Signer) string {
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key.PublicKey())))
}

// must is for set-up that fails only on a broken machine.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
