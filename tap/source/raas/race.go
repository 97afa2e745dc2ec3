package raas

import (
	"context"
	"errors"
	"iter"
	"sync"
	"time"
)

// Windows are started beside a request that has not begun to answer by then.
const raceAfter = 2 * time.Minute

// errRequestEnded ends windows whose race the one request has decided.
var errRequestEnded = errors.New("the one request has ended")

// background is one request that runs beside other work.
type background struct {
	cancel context.CancelFunc
	done   chan struct{}
	window *window
	err    error
}

func inBackground(ctx context.Context, read func(context.Context) (*window, error)) *background {
	ctx, cancel := context.WithCancel(ctx)
	b := &background{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(b.done)
		b.window, b.err = read(ctx)
	}()
	return b
}

func (b *background) ended() bool {
	select {
	case <-b.done:
		return true
	default:
		return false
	}
}

// close stops the request, and lets go of its rows.
func (b *background) close() {
	b.cancel()
	if <-b.done; b.err == nil {
		b.window.Close()
	}
}

// ofOneRequest reads the plan's range in one request. If that is slow to answer, windows race it.
func (u *units) ofOneRequest(ctx context.Context) error {
	answered, alone := make(chan struct{}), *u
	request := inBackground(ctx, func(ctx context.Context) (*window, error) {
		return alone.readOne(ctx, sync.OnceFunc(func() { close(answered) }))
	})
	defer request.close()
	var slow <-chan time.Time
	if u.plan.Races() {
		slow = time.After(raceAfter)
	}
	select {
	case <-request.done:
	case <-answered:
	case <-slow:
		u.in.Meter.Inform("the report has not answered in " + raceAfter.String() + ", so windows are read beside it")
		u.switchToWindows()
		u.raced = true
		if err := u.ofWindows(ctx, racing(request, u.windows(0))); !errors.Is(err, errRequestEnded) {
			return err
		}
		u.plan = alone.plan
	}
	if <-request.done; request.err != nil {
		return request.err
	}
	return u.sendOne(ctx, request.window)
}

// racing holds windows back while a request for their whole range is running. It
// ends with [errRequestEnded] unless they finish first, or the request proves too much.
func racing(request *background, windows func(context.Context) iter.Seq2[*window, error]) func(context.Context) iter.Seq2[*window, error] {
	return func(ctx context.Context) iter.Seq2[*window, error] {
		return func(yield func(*window, error) bool) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			go func() {
				if <-request.done; !tooMuch(request.err) {
					cancel()
				}
			}()
			var waiting heldWindows
			defer waiting.close()
			for w, err := range windows(ctx) {
				if err != nil {
					if <-request.done; !tooMuch(request.err) {
						yield(nil, errRequestEnded)
					} else if waiting.flush(yield) {
						yield(nil, err)
					}
					return
				}
				if waiting = append(waiting, w); request.ended() && tooMuch(request.err) && !waiting.flush(yield) {
					return
				}
			}
			request.cancel()
			waiting.flush(yield)
		}
	}
}
