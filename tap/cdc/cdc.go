// Package cdc remembers which rows a stream has sent, so that a run sends only what differs.
//
// Start at [Open], then [Store.Compare]. The store is a chain of encrypted files: one that lists
// all the keys, and then one for each unit that sent something. Each file is a generation, and the
// state names the last one that the target has stored. A file is written before its rows are sent.
// So the keys of any file after the state's are unknown: the target may or may not have those rows.
// Before a run adds to the chain, it merges the chain into one file.
package cdc

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/spool"
	"tap-workday-raas/tap/objectstore"
	"tap-workday-raas/tap/state"
)

// Settings is what a store is told of its stream and its run.
type Settings struct {
	Storage objectstore.Storage
	Secret  string
	Spools  *spool.Store
	Now     func() time.Time
	Warn    func(format string, args ...any)

	Generation string // as the incoming state names it, or empty
	Use        Use
	OnlyChecks bool // the run only finds out whether a sync could use the store
}

// Use is what a run does with the store.
type Use int

// The uses.
const (
	Sync     Use = iota // send what differs
	Resync              // take every key as unknown, and go on without any file that cannot be read
	Backfill            // send every row, and record its key as unknown
)

// Store is one stream's part of the change store. Calls come one at a time.
type Store struct {
	Settings
	chain   []generation // from the last file that lists all keys
	garbage []string     // older files, and the remains of killed writes
	named   generation   // by the incoming state; zero for none
	keys    *keys        // nil until a unit needs them
}

// FolderName is the name of a stream's part of the store. The digest keeps tenants apart, and names that differ only in signs.
func FolderName(stream, origin string) string {
	stream = strings.ToLower(stream)
	readable := strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return '_'
		}
		return r
	}, stream)
	return fmt.Sprintf("%.60s-%s", readable, state.Digest(stream, origin))
}

// Open locks the store unless the run only checks it, and fails if it cannot serve the state. The caller must close it.
func Open(ctx context.Context, settings Settings) (*Store, error) {
	s := &Store{Settings: settings}
	if !s.OnlyChecks {
		if err := s.Storage.Lock(ctx); err != nil {
			return nil, err
		}
	}
	if err := s.list(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// list finds the chain, and checks it against the state.
func (s *Store) list(ctx context.Context) error {
	names, err := s.Storage.List(ctx)
	if err != nil {
		return err
	}
	s.chain, s.garbage = findChain(names)
	s.named, _ = parseGeneration(s.Generation)
	switch {
	case s.Use == Resync:
	case s.Generation != "" && (len(s.chain) == 0 || !s.chain[0].listsAll):
		return s.unusable("is empty, but the state says that rows were sent with it, so their deletes would be lost").
			WithFix("point change_store at the store of the last run, which must outlast each run; to start again without those deletes, %s", fault.ByResync)
	case s.Generation != "" && s.newest().at < s.named.at:
		return s.unusable("is older than the state, so deletes would be lost")
	case len(s.chain) > 0: // a wrong hash_key should not cost a run of the report
		return s.read(ctx, 0, func(header) bool { return false }, nil)
	}
	return nil
}

// Close gives up the lock. A nil store has none.
func (s *Store) Close() {
	if s != nil {
		s.keys.close()
		s.Storage.Unlock()
	}
}

// Outdated says whether the state names a generation that the store has since replaced.
func (s *Store) Outdated() bool { return s.Generation != "" && s.confirmed() == 0 }

// confirmed is how many files of the chain the target is known to have stored.
func (s *Store) confirmed() int {
	return 1 + slices.IndexFunc(s.chain, func(g generation) bool { return g.id == s.named.id })
}

// Reached names the generation for a state that covers all that has been compared so far. A nil store has none.
func (s *Store) Reached() string {
	if s == nil {
		return ""
	}
	if s.keys == nil {
		return s.Generation
	}
	return s.newest().String()
}

// CheckWritable stores a file and deletes it again.
func (s *Store) CheckWritable(ctx context.Context) error {
	name := "check-" + rand.Text()
	w, err := s.newWriter(header{})
	if err != nil {
		return err
	}
	defer w.discard()
	if err := w.put(ctx, name); err != nil {
		return err
	}
	return s.Storage.Delete(ctx, name)
}

func (s *Store) unusable(format string, args ...any) *fault.Error {
	return fault.Store.Errorf("the change store %s %s", s.Storage, fmt.Sprintf(format, args...)).
		WithFix("restore it; to start again without the deletes that it holds, %s, or with no state, remove it", fault.ByResync)
}
