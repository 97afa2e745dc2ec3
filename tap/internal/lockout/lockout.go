// Package lockout keeps a wrong password from locking an account.
//
// Servers lock an account after a few failed logins. So a [Guard] lets attempts
// go one at a time, and allows none after the first has been refused.
package lockout

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"tap-workday-raas/tap/fault"
)

// Guard protects one account. It is safe for concurrent use.
type Guard struct {
	turn    chan struct{}
	refused context.Context // its cause is the refusal
	refuse  context.CancelCauseFunc
}

// New returns the guard of an account that has not been refused.
func New() *Guard {
	refused, refuse := context.WithCancelCause(context.Background())
	return &Guard{make(chan struct{}, 1), refused, refuse}
}

// Wait returns when an attempt may start. Calling next, once or more, lets the
// next one start. Once trusted is closed nobody waits; it may be nil.
func (g *Guard) Wait(ctx context.Context, trusted <-chan struct{}) (next func(), err error) {
	next = func() {}
	select {
	case <-ctx.Done():
	case <-trusted:
	case g.turn <- struct{}{}:
		next = sync.OnceFunc(func() { <-g.turn })
	}
	select {
	case <-trusted:
		next()
	default:
	}
	if err = g.Err(ctx); err != nil {
		next()
	}
	return next, err
}

// Record takes an attempt's result, and returns the error to report. Every
// [fault.Login] becomes the first one, so that the user sees one message.
func (g *Guard) Record(err error) error {
	if !errors.Is(err, fault.Login) {
		return err
	}
	g.Refuse(err)
	return context.Cause(g.refused)
}

// Refuse makes every later attempt fail with err, unless the account is already refused.
func (g *Guard) Refuse(err error) { g.refuse(err) }

// Err returns the context's error, or the refusal, or nil.
func (g *Guard) Err(ctx context.Context) error { return cmp.Or(ctx.Err(), context.Cause(g.refused)) }

// UntilRefused returns a context that also ends when the account is refused.
func (g *Guard) UntilRefused(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(g.refused, cancel)
	return ctx, func() { stop(); cancel() }
}
