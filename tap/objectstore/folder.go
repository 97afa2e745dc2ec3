package objectstore

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"tap-workday-raas/tap/fault"
)

type folder struct {
	path string
	lock *flock.Flock // ends with the process
}

func newFolder(root, name string) *folder {
	path := filepath.Join(root, name)
	return &folder{path, flock.New(filepath.Join(path, "lock"))}
}

func (f *folder) String() string { return f.path }

func (f *folder) Lock(context.Context) error {
	if err := os.MkdirAll(f.path, 0o700); err != nil {
		return f.failed("made", err)
	}
	locked, err := f.lock.TryLock()
	if err == nil && !locked {
		return inUse(f)
	}
	return f.failed("locked", err)
}

func (f *folder) Unlock() { _ = f.lock.Close() }

func (f *folder) List(context.Context) (names []string, err error) {
	entries, err := os.ReadDir(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, f.failed("listed", err)
}

func (f *folder) Open(_ context.Context, name string) (io.ReadCloser, error) {
	file, err := os.Open(filepath.Join(f.path, name))
	return file, f.failed("read", err)
}

func (f *folder) Put(_ context.Context, name string, content *io.SectionReader) error {
	err := os.MkdirAll(f.path, 0o700)
	if err == nil {
		err = atomic.WriteFile(filepath.Join(f.path, name), content)
	}
	// The file's name is on the disk only once its folder is. Windows cannot do this, and need not.
	if dir, err := os.Open(f.path); err == nil {
		_, _ = dir.Sync(), dir.Close()
	}
	return f.failed("written", err)
}

func (f *folder) Delete(_ context.Context, name string) error {
	return f.failed("cleared of old files", os.Remove(filepath.Join(f.path, name)))
}

func (f *folder) failed(action string, err error) error {
	if err == nil {
		return nil
	}
	return fault.Store.Errorf("the change store %s cannot be %s: %v", f, action, err).
		WithFix("set change_store.url to a folder that this user can write to, on a disk that has room and outlasts the run")
}
