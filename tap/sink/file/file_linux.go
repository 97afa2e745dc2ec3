package file

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// createLinkable makes a file with no name in a folder, if its file system can, and can give it one later.
func createLinkable(folder string) (_ *os.File, ok bool) {
	file, err := os.OpenFile(folder, os.O_WRONLY|unix.O_TMPFILE, 0o600)
	if err != nil {
		return nil, false
	}
	if _, err := os.Stat(descriptorPath(file)); err != nil {
		_ = file.Close()
		return nil, false
	}
	return file, true
}

func giveName(file *os.File, path string) error {
	return unix.Linkat(unix.AT_FDCWD, descriptorPath(file), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
}

func descriptorPath(file *os.File) string { return fmt.Sprint("/proc/self/fd/", file.Fd()) }
