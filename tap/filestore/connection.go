package filestore

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/internal/lockout"
)

// Accounts lets the stores of one run share a [lockout.Guard] for each login, so
// that refused credentials are tried only once. The zero value is ready for use.
type Accounts struct{ guards sync.Map }

// connection keeps one session to a folder, and opens another when that one ends.
type connection struct {
	location location
	server   *server // nil for a local folder
	idle     time.Duration
	life     context.Context
	close    context.CancelFunc

	flight  singleflight.Group // protects current
	current *session
}

func newConnection(files config.Files, idle time.Duration, accounts *Accounts) (_ *connection, err error) {
	c := &connection{idle: idle}
	if c.location, err = locate(files); err == nil && c.location.address != "" {
		login := [...]string{c.location.address, files.Username, files.Password, files.PrivateKey}
		guard, _ := accounts.guards.LoadOrStore(login, lockout.New())
		c.server, err = newServer(c.location, files, idle, guard.(*lockout.Guard))
	}
	c.life, c.close = context.WithCancel(context.Background())
	return c, err
}

// session returns a live session. Callers that arrive together share one login.
func (c *connection) session(ctx context.Context) (*session, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	select {
	case result := <-c.flight.DoChan("", func() (any, error) { return c.connect() }):
		return result.Val.(*session), result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *connection) connect() (*session, error) {
	if err := c.life.Err(); err != nil {
		return nil, err
	}
	if c.current != nil && c.current.life.Err() == nil {
		return c.current, nil
	}
	life, end := context.WithCancel(c.life)
	var folder folder = localFolder(c.location.dir)
	if c.server != nil {
		var err error
		if folder, err = c.server.dial(life, end); err != nil {
			end()
			return nil, err
		}
	}
	context.AfterFunc(life, folder.close)
	c.current = &session{folder: folder, place: c.location.String(), idle: c.idle, life: life, end: end}
	return c.current, nil
}
