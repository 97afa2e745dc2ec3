//go:build !linux

package protocol

import "os"

// pipe is never made here: only Linux tells how large a pipe's buffer is.
type pipe struct{ size int }

func growPipe(*os.File) *pipe { return nil }

func (*pipe) fits(int, lineKind) bool { return false }

func (*pipe) awaitRoom(int, lineKind, func() error) error { return nil }
