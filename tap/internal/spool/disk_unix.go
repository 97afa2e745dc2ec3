//go:build unix

package spool

import (
	"os"

	"golang.org/x/sys/unix"
)

// createUnnamed makes a file that lasts only while it is open.
func createUnnamed(folder string) (*os.File, error) {
	file, err := os.CreateTemp(folder, "tap-workday-raas-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

func roomIn(folder string) (uint64, error) {
	var disk unix.Statfs_t
	err := unix.Statfs(folder, &disk)
	return disk.Bavail * uint64(disk.Bsize), err
}
