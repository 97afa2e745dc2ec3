//go:build unix

package protocol

import (
	"os"

	"golang.org/x/sys/unix"
)

// hungUp reports whether the file's reader has gone.
func hungUp(file *os.File) bool {
	var events int16
	withDescriptor(file, func(fd int) {
		polled := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}
		_, _ = unix.Poll(polled, 0) // an interrupted poll reports nothing, and another follows
		events = polled[0].Revents
	})
	return events&(unix.POLLERR|unix.POLLHUP) != 0
}

// withDescriptor calls use unless the file is closed, which the next write reports.
func withDescriptor(file *os.File, use func(fd int)) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { use(int(fd)) })
	}
}
