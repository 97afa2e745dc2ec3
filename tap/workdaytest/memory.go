package workdaytest

import (
	"context"
	"net"
	"net/http"
	"time"
)

// InMemory serves a handler, such as a [Tenant], until ctx ends. Whatever address is dialled,
// the connection leads there and uses no socket, so it works under [testing/synctest].
func InMemory(ctx context.Context, handler http.Handler) (dial func(ctx context.Context, network, address string) (net.Conn, error)) {
	listener := pipes{make(chan net.Conn), ctx.Done()}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	go func() {
		_ = server.Serve(listener)
		_ = server.Close()
	}()
	return listener.dial
}

// pipes is a listener for the connections that its dial makes.
type pipes struct {
	conns chan net.Conn
	done  <-chan struct{}
}

func (p pipes) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case p.conns <- far:
		return near, nil
	case <-p.done:
		return nil, net.ErrClosed
	}
}

func (p pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.conns:
		return conn, nil
	case <-p.done:
		return nil, net.ErrClosed
	}
}

func (pipes) Addr() net.Addr { return &net.TCPAddr{} }
func (pipes) Close() error   { return nil }
