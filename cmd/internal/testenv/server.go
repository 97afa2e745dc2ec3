package testenv

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

// Host is the only address that the servers listen on.
const Host = "127.0.0.1"

const startLimit = time.Minute

// A server is a throwaway process with a port and a folder of its own.
type server struct {
	Port int
	dir  string
	stop func()
}

func newServer(name string) (server, error) {
	probe, err := net.Listen("tcp", net.JoinHostPort(Host, "0"))
	if err != nil {
		return server{}, err
	}
	defer probe.Close()
	dir, err := os.MkdirTemp("", "testenv-"+name)
	return server{Port: probe.Addr().(*net.TCPAddr).Port, dir: dir, stop: func() {}}, err
}

func (s *server) address() string { return net.JoinHostPort(Host, strconv.Itoa(s.Port)) }

// accepts succeeds once the server listens.
func (s *server) accepts() error {
	conn, err := net.Dial("tcp", s.address())
	if err != nil {
		return err
	}
	return conn.Close()
}

// Stop ends the server and removes its files.
func (s *server) Stop() {
	s.stop()
	os.RemoveAll(s.dir)
}

// start runs cmd in the background and returns once ready succeeds.
func (s *server) start(ctx context.Context, cmd *exec.Cmd, ready func() error) error {
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	alive, exited := context.WithCancelCause(ctx)
	done := make(chan struct{})
	go func() {
		exited(cmd.Wait())
		close(done)
	}()
	s.stop = func() {
		interrupt(cmd.Process)
		<-done
	}
	starting, cancel := context.WithTimeout(alive, startLimit)
	defer cancel()
	for ready() != nil {
		select {
		case <-time.After(50 * time.Millisecond):
		case <-starting.Done():
			output, _ := os.ReadFile(log.Name())
			return fmt.Errorf("%s did not start: %w\n%s", cmd.Path, context.Cause(starting), output)
		}
	}
	return nil
}
