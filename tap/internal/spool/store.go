// Package spool holds rows between their download and their release.
//
// Workday drops a connection that is read slowly, and a target cannot take
// rows back, so a response is drained here first. Start with [NewStore].
//
// All the spools of a store share a few megabytes of memory and one encrypted
// file. The file has no name and its key lives only in memory: nothing is left
// to read if the process is killed. It grows only to the most that was held at
// one time.
package spool

import (
	"io/fs"
	"os"
	"sync"

	"golang.org/x/sync/semaphore"

	"tap-workday-raas/tap/fault"
)

// memoryBudget is how many bytes of frames a store keeps off the disk.
const memoryBudget = 8 << 20

// Store is the memory and the disk behind a run's spools. It is safe for
// concurrent use.
type Store struct {
	memory *semaphore.Weighted // the bytes of memoryBudget

	mu     sync.Mutex
	file   *encryptedFile // nil until memory first runs out
	closed bool
}

// NewStore returns an empty store. It touches the disk only when it must.
func NewStore() *Store { return &Store{memory: semaphore.NewWeighted(memoryBudget)} }

// New returns an empty spool.
func (s *Store) New() *Spool { return &Spool{store: s} }

// Close deletes the file.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	open := s.file
	s.file, s.closed = nil, true
	if open == nil {
		return nil
	}
	return Fault(open.disk.Close())
}

func (s *Store) openFile() (_ *encryptedFile, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, fs.ErrClosed
	}
	if s.file == nil {
		s.file, err = newEncryptedFile()
	}
	return s.file, err
}

// Free returns the bytes that the temporary folder has room for.
func Free() (uint64, error) {
	room, err := roomIn(os.TempDir())
	return room, Fault(err)
}

// CreateUnnamed makes a temporary file that lasts only while it is open. The caller must encrypt what it writes.
func CreateUnnamed() (*os.File, error) {
	file, err := createUnnamed(os.TempDir())
	return file, Fault(err)
}

// Fault words a failure to use the temporary folder.
func Fault(err error) error {
	if err == nil {
		return nil
	}
	return fault.Disk.Errorf("cannot hold rows in the temporary folder %s: %v", os.TempDir(), fault.WithoutPath(err))
}
