package tokenstore

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const (
	// growth is the room that is set aside for a longer token.
	growth    = 16 << 10
	lockEvery = 20 * time.Millisecond
)

// beside names a hidden file in the folder of path.
func beside(path, ending string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+ending)
}

// lock waits until no other run is using the file. The lock is on a file of its
// own, since the file itself is replaced, and it ends with the process.
func lock(ctx context.Context, path string) (unlock func(), err error) {
	held := flock.New(beside(path, ".lock"))
	_, err = held.TryLockContext(ctx, lockEvery)
	switch {
	case err == nil, errors.Is(err, errors.ErrUnsupported), errors.Is(err, syscall.ENOLCK): // some network folders have no locks
		return func() { _ = held.Unlock() }, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	return nil, unwritable(path, err)
}

// replacement is the next version of a file, whose room on the disk is already taken.
type replacement struct {
	path string
	file *os.File
}

// reserve fails if the file could not be replaced by one a little larger. The caller holds the lock.
func reserve(path string) (*replacement, error) {
	size := int64(growth)
	if info, err := os.Stat(path); err == nil {
		size += 2 * info.Size()
	}
	if existing, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
		_ = existing.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, unwritable(path, err)
	}
	_ = os.Remove(beside(path, ".new")) // left by a run that was killed
	file, err := os.OpenFile(beside(path, ".new"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, unwritable(path, err)
	}
	r := &replacement{path, file}
	filler := make([]byte, size)
	_, _ = rand.Read(filler) // some file systems store zeros in no room
	if err := overwrite(file, filler); err != nil {
		r.discard()
		return nil, unwritable(path, err)
	}
	return r, nil
}

// CheckRoom says why a file that no other run uses could not be replaced now, or returns nil.
func CheckRoom(path string) error {
	file, err := reserve(path)
	if err == nil {
		file.discard()
	}
	return err
}

// commit makes doc the file's content.
func (r *replacement) commit(doc []byte) error {
	if errors.Join(overwrite(r.file, doc), r.file.Close()) == nil && os.Rename(r.file.Name(), r.path) == nil {
		return nil
	}
	// A file that is mounted into a container cannot be renamed over, and the token must not be lost.
	r.discard()
	file, err := os.OpenFile(r.path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err == nil {
		err = errors.Join(overwrite(file, doc), file.Close())
	}
	return unwritable(r.path, err)
}

// discard does nothing after commit.
func (r *replacement) discard() {
	_ = r.file.Close()
	_ = os.Remove(r.file.Name())
}

// overwrite writes before it truncates, so that the file keeps its room.
func overwrite(file *os.File, doc []byte) error {
	if _, err := file.WriteAt(doc, 0); err != nil {
		return err
	}
	return errors.Join(file.Truncate(int64(len(doc))), file.Sync())
}
