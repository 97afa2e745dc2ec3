// Package diagnostics is the back end of doctor, init and preview --check.
package diagnostics

import (
	"errors"
	"os"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/spool"
)

// CheckSpoolDirectory returns the free bytes in the temporary directory, and fails if it is not writable.
func CheckSpoolDirectory() (freeBytes uint64, err error) {
	freeBytes, err = spool.Free()
	if err != nil {
		return 0, err
	}
	file, err := os.CreateTemp("", "tap-workday-raas-")
	if err == nil {
		err = errors.Join(file.Close(), os.Remove(file.Name()))
	}
	if err != nil {
		return 0, fault.Disk.Errorf("the temporary directory cannot be written: %v", err)
	}
	return freeBytes, nil
}
