package file

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"

	"tap-workday-raas/tap/fault"
)

// newFile is a private file that takes its path only once it is whole.
type newFile struct {
	path, temporary string
	file            *os.File
	unnamed         bool // it is not at temporary yet, so a killed run leaves nothing behind
}

// create fails now if the file could not take its path later.
func create(path string) (*newFile, error) {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fault.Usage.Errorf("%s is there already, and is not an ordinary file", path).WithFix("remove it, or give -o another path")
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, badPath(path, err)
	}
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, badPath(path, err)
	}
	f := &newFile{path: path, temporary: filepath.Join(folder, ".export-"+rand.Text()+".tmp")}
	if f.file, f.unnamed = createLinkable(folder); f.unnamed {
		return f, nil
	}
	var err error
	if f.file, err = os.OpenFile(f.temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
		return nil, badPath(path, err)
	}
	return f, nil
}

func (f *newFile) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	return n, f.failed(err)
}

// publish puts the file in the place of any older one.
func (f *newFile) publish() error {
	err := f.file.Sync()
	if err == nil && f.unnamed {
		err = giveName(f.file, f.temporary)
	}
	if err == nil {
		err = f.file.Close()
	}
	if err == nil {
		err = atomic.ReplaceFile(f.temporary, f.path)
	}
	return f.failed(err)
}

// discard does nothing after publish.
func (f *newFile) discard() {
	_ = f.file.Close()
	_ = os.Remove(f.temporary)
}

func (f *newFile) failed(err error) error {
	if err == nil {
		return nil
	}
	return fault.Disk.Errorf("cannot write %s: %v", f.path, fault.WithoutPath(err)).
		WithFix("make room on its disk, close any program that has the old file open, or give -o another path")
}

func badPath(path string, err error) error {
	return fault.Usage.Errorf("cannot write %s: %v", path, fault.WithoutPath(err)).WithFix("give -o a path in a folder that you can write to")
}
