package workday

import (
	"cmp"
	"context"
	"io"
	"time"

	"tap-workday-raas/tap/fault"
)

// watchdog cancels a request whose first byte is late, or whose body stalls.
type watchdog struct {
	caller    context.Context
	ctx       context.Context // the request's
	cancel    context.CancelCauseFunc
	firstByte *time.Timer
	idle      time.Duration
}

func newWatchdog(caller context.Context, timeout, idle time.Duration) *watchdog {
	ctx, cancel := context.WithCancelCause(caller)
	late := func() { cancel(fault.Timeout.Errorf("Workday did not start to answer within %v", timeout)) }
	return &watchdog{caller, ctx, cancel, time.AfterFunc(timeout, late), idle}
}

func (w *watchdog) stalled() {
	w.cancel(fault.Cut.Errorf("the response stalled: nothing came for %v", w.idle))
}

// err returns why the caller or the watchdog cancelled the request, or nil.
func (w *watchdog) err() error { return cmp.Or(w.caller.Err(), context.Cause(w.ctx)) }

func (w *watchdog) stop() {
	w.firstByte.Stop()
	w.cancel(nil)
}

// rawBody is a body before decompression, read under a watchdog.
type rawBody struct {
	io.ReadCloser
	watchdog *watchdog
	size     int64
}

// Read counts only its own time as a stall: a slow reader is not Workday's fault.
func (b *rawBody) Read(p []byte) (int, error) {
	if b.size > 0 {
		defer time.AfterFunc(b.watchdog.idle, b.watchdog.stalled).Stop()
	}
	n, err := b.ReadCloser.Read(p)
	if b.size == 0 && n > 0 {
		b.watchdog.firstByte.Stop()
	}
	b.size += int64(n)
	return n, err
}
