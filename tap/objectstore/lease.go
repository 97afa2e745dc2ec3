package objectstore

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"
)

// A bucket has no lock that ends with the process, and not every server has conditional writes.
// So each run writes a lock object of its own and keeps rewriting it. One that has
// stayed the same for leaseTime is a dead run's, and is deleted.
const (
	leaseTime  = 20 * time.Second
	lockPrefix = "lock-"
)

type lease struct {
	lasts    time.Duration
	name     string // of this run's lock object; empty without one
	stop     context.CancelFunc
	renewing sync.WaitGroup
}

func (b *bucket) Lock(ctx context.Context) error {
	b.lease.name = lockPrefix + rand.Text()
	ctx, b.lease.stop = context.WithCancel(ctx)
	err := b.writeLock(ctx)
	if err == nil {
		err = b.waitForOthers(ctx)
	}
	if err != nil {
		b.Unlock()
		return err
	}
	b.lease.renewing.Go(func() {
		for b.pause(ctx) == nil {
			if b.checkLease(ctx) == nil {
				_ = b.writeLock(ctx) // if that keeps failing and another run takes over, the next Put says so
			}
		}
	})
	return nil
}

func (b *bucket) Unlock() {
	if b.lease.name == "" {
		return
	}
	b.lease.stop()
	b.lease.renewing.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), b.lease.lasts/10)
	defer cancel()
	_ = b.Delete(ctx, b.lease.name) // one that is left runs out
	b.lease.name = ""
}

// writeLock writes new content each time, so that others see a new ETag.
func (b *bucket) writeLock(ctx context.Context) error {
	content := strings.NewReader(rand.Text())
	return b.put(ctx, b.lease.name, content, content.Size())
}

// checkLease fails if another run has taken this one for dead.
func (b *bucket) checkLease(ctx context.Context) error {
	if b.lease.name == "" {
		return nil
	}
	_, err := b.client.StatObject(ctx, b.name, b.prefix+b.lease.name, minio.StatObjectOptions{})
	if minio.ToErrorResponse(err).StatusCode == http.StatusNotFound {
		return inUse(b)
	}
	return b.failed("written", err)
}

// waitForOthers watches the other runs' locks until each is gone or has run out. It fails if one is renewed.
func (b *bucket) waitForOthers(ctx context.Context) error {
	firstSeen := map[string]string{} // the ETag of each
	for {
		locks, err := b.objects(ctx, lockPrefix)
		if err != nil {
			return err
		}
		own := slices.IndexFunc(locks, func(lock minio.ObjectInfo) bool { return lock.Key == b.lease.name })
		if own < 0 {
			return inUse(b)
		}
		now, waiting := locks[own].LastModified, false // by the one clock that all runs share
		for _, lock := range locks {
			switch tag, seen := firstSeen[lock.Key]; {
			case lock.Key == b.lease.name:
			case seen && tag != lock.ETag:
				return inUse(b)
			case now.Sub(lock.LastModified) > b.lease.lasts:
				err = b.Delete(ctx, lock.Key)
			default:
				firstSeen[lock.Key], waiting = lock.ETag, true
			}
			if err != nil {
				return err
			}
		}
		if !waiting {
			return nil
		}
		if err := cmp.Or(b.pause(ctx), b.writeLock(ctx)); err != nil {
			return err
		}
	}
}

func (b *bucket) pause(ctx context.Context) error {
	select {
	case <-time.After(b.lease.lasts / 5):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
