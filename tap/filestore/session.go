package filestore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"syscall"
	"time"

	"github.com/pkg/sftp"

	"tap-workday-raas/tap/fault"
)

const laterFix = "check that the server is up and can be reached from this machine, then run again; raise retry_for to wait longer"

var errStalled = errors.New("stalled")

// session is one connection to a folder. It puts a limit on every wait, and
// turns every failure into a fault.
type session struct {
	folder folder
	place  string
	idle   time.Duration
	life   context.Context
	end    context.CancelFunc
}

// result is the outcome of a call that may block.
type result[T any] struct {
	value T
	err   error
}

// call runs a function that may block, and waits for it with [await].
func call[T any](ctx context.Context, s *session, blocking func() (T, error)) (T, error) {
	done := make(chan result[T], 1)
	go func() {
		value, err := blocking()
		done <- result[T]{value, err}
	}()
	return await(ctx, s, done)
}

// await receives a result, unless ctx ends or the session's idle time passes.
func await[T any](ctx context.Context, s *session, done <-chan result[T]) (none T, err error) {
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		return none, ctx.Err()
	case <-time.After(s.idle):
		return none, errStalled
	}
}

func (s *session) stat(ctx context.Context, name string) (fs.FileInfo, error) {
	return call(ctx, s, func() (fs.FileInfo, error) { return s.folder.stat(name) })
}

// checkUnchanged checks that a file is still as it was listed. One that is gone passes, since some
// servers delete a file as its download ends. If it went any earlier, the download fails.
func (s *session) checkUnchanged(ctx context.Context, file File) error {
	info, err := s.stat(ctx, file.Name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return s.explain(err, "read %q", file.Name)
	case !file.matches(info):
		return fault.FileChanging.Errorf("%q is still being written: its size or time changed after it was listed", file.Name)
	}
	return nil
}

// explain turns the error of a call into a fault. Unless the folder itself
// answered, it ends the session, so that the next attempt connects again.
func (s *session) explain(err error, format string, args ...any) error {
	failed := "cannot " + fmt.Sprintf(format, args...) + " in " + s.place
	switch {
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return fault.NotFound.Errorf("%s: it does not exist", failed).
			WithFix("check files.directory: it is absolute with a leading /, and otherwise starts from the login folder")
	case errors.Is(err, fs.ErrPermission):
		return fault.Access.Errorf("%s: permission denied", failed).
			WithFix("let the account list that folder and read its files")
	case isRefusal(err):
		return fault.Server.Errorf("%s: %s", failed, reason(err)).WithFix(laterFix)
	}
	s.end()
	if errors.Is(err, errStalled) {
		return fault.Cut.Errorf("%s: no answer for %v", failed, s.idle).WithFix("run again later, or raise idle_timeout")
	}
	return fault.Cut.Errorf("%s: the connection broke", failed).WithFix(laterFix)
}

// isRefusal reports whether the folder was reached, and refused the call.
func isRefusal(err error) bool {
	_, fromServer := errors.AsType[*sftp.StatusError](err)
	_, fromNetwork := errors.AsType[*net.OpError](err)
	_, fromSystem := errors.AsType[syscall.Errno](err)
	return fromServer || errors.Is(err, fs.ErrPermission) || fromSystem && !fromNetwork
}

// reason is a refusal without the path, and without the server's own words,
// which could say anything.
func reason(err error) string {
	if status, ok := errors.AsType[*sftp.StatusError](err); ok {
		return fmt.Sprintf("the server answered with SFTP status %d", status.Code)
	}
	return fault.WithoutPath(err).Error()
}
