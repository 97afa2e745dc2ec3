package protocol

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const (
	pipeSize   = 1 << 20 // the most that Linux grants by default
	firstPause = 50 * time.Microsecond
	lastPause  = 10 * time.Millisecond
)

// pipe keeps writes from blocking halfway. A write that starts only when it
// fits leaves whole lines behind, however and whenever the process ends.
type pipe struct {
	file *os.File
	size int
}

// growPipe enlarges the file's buffer, or returns nil if it is not a pipe.
func growPipe(file *os.File) *pipe {
	size := 0
	withDescriptor(file, func(fd int) {
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, pipeSize) // a user over quota keeps the smaller one
		size, _ = unix.FcntlInt(uintptr(fd), unix.F_GETPIPE_SZ, 0)
	})
	if size <= 0 {
		return nil
	}
	return &pipe{file, size}
}

// awaitRoom returns when length bytes fit, or when checkWritable fails.
// Linux signals a pipe's first free page but no larger amount, so this polls.
func (p *pipe) awaitRoom(length int, kind lineKind, checkWritable func() error) error {
	for pause := firstPause; !p.fits(length, kind); pause = min(2*pause, lastPause) {
		if hungUp(p.file) {
			return nil // the write will say so
		}
		// Go's own timers would round the pause up to a millisecond, in which a fast reader empties the pipe.
		span := unix.NsecToTimespec(pause.Nanoseconds())
		_ = unix.Nanosleep(&span, nil) // a signal only shortens the pause
		if err := checkWritable(); err != nil {
			return err
		}
	}
	return nil
}

// fits reports whether a write is sure not to block. An empty pipe takes
// anything, since no wait would help a line that is longer than the pipe.
func (p *pipe) fits(length int, kind lineKind) bool {
	unread := 0
	withDescriptor(p.file, func(fd int) { unread, _ = unix.IoctlGetInt(fd, unix.TIOCINQ) })
	room := p.size - 3*os.Getpagesize() // the first page, the last one and ours may be partly used
	if kind == records {
		room -= length + p.size/8 // kept for closing messages, even if the target reads no more
	}
	// The buffer is counted in pages, and writes may leave them only half full.
	return unread == 0 || 2*unread+length <= room
}
