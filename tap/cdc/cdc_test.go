package cdc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zeebo/xxh3"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/spool"
	"tap-workday-raas/tap/objectstore"
	"tap-workday-raas/tap/row"
)

type table = map[string]uint64

// pipeline is a report, a store and a warehouse, with no protocol in between.
type pipeline struct {
	storage    objectstore.Storage
	now        time.Time
	generation string
	warehouse  table
}

func newPipeline(folder string) *pipeline {
	place, _ := objectstore.New(config.ChangeStore{URL: folder}, "stream", nil)
	return &pipeline{storage: place, now: time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC), warehouse: table{}}
}

// sync sends some windows and then a whole read to the warehouse, and lists what it sent.
func (p *pipeline) sync(through objectstore.Storage, report table, windows ...table) (sent []string, err error) {
	spools := spool.NewStore()
	defer spools.Close()
	store, err := Open(context.Background(), Settings{
		Storage: through, Secret: "secret", Spools: spools, Now: func() time.Time { return p.now }, Generation: p.generation,
	})
	if err != nil {
		return nil, err
	}
	defer store.Close()
	for i, rows := range append(windows, report) {
		more, err := p.send(store, rows, i == len(windows))
		if err != nil {
			return nil, err
		}
		sent = append(sent, more...)
	}
	return sent, nil
}

func (p *pipeline) send(store *Store, report table, whole bool) (sent []string, err error) {
	keys := slices.Sorted(maps.Keys(report))
	diff, err := store.Compare(context.Background(), Read{Rows: int64(len(keys)), Whole: whole, Removes: whole, EachRow: func(do func(row.Digest) error) (err error) {
		for _, key := range keys {
			err = errors.Join(err, do(row.Digest{Key: xxh3.HashString128(key).Bytes(), Cells: []byte(key), Content: report[key]}))
		}
		return err
	}})
	if err != nil {
		return nil, err
	}
	for n, key := range keys {
		if diff.Sends(uint32(n)) {
			p.warehouse[key], sent = report[key], append(sent, key)
		}
	}
	p.generation = store.Reached()
	return sent, diff.EachGone(func(key []byte) error {
		delete(p.warehouse, string(key))
		sent = append(sent, "-"+string(key))
		return nil
	})
}

func (p *pipeline) sends(t *testing.T, report table, want ...string) {
	t.Helper()
	if sent, err := p.sync(p.storage, report); err != nil || !slices.Equal(sent, want) {
		t.Fatalf("sent %v (%v), want %v", sent, err, want)
	}
}

// dying is a storage whose process is killed just before or after one of its changes.
type dying struct {
	objectstore.Storage
	steps int
}

func (d *dying) around(change func() error) error {
	if d.steps--; d.steps >= 0 {
		if err := change(); err != nil {
			return err
		}
	}
	if d.steps--; d.steps < 0 {
		return context.Canceled
	}
	return nil
}

func (d *dying) Put(ctx context.Context, name string, content *io.SectionReader) error {
	return d.around(func() error { return d.Storage.Put(ctx, name, content) })
}

func (d *dying) Delete(ctx context.Context, name string) error {
	return d.around(func() error { return d.Storage.Delete(ctx, name) })
}

func TestAKillAtAnyChangeOfTheStoreLosesNothing(t *testing.T) {
	// The killed run merges two files, deletes them and records its own: eight steps.
	for steps := range 9 {
		for state := range 4 {
			t.Run(fmt.Sprintf("after %d steps, with state %d", steps, state), func(t *testing.T) {
				t.Parallel()
				p := newPipeline(t.TempDir())
				p.sends(t, table{"a": 1, "b": 1}, "a", "b")
				states := []string{"", p.generation}
				last := table{"a": 1, "c": 1}
				p.sends(t, last, "c", "-b")
				states = append(states, p.generation)
				if _, err := p.sync(&dying{p.storage, steps}, table{"a": 2, "b": 1}); (err == nil) != (steps == 8) {
					t.Fatalf("the run ended with %v", err)
				}
				p.generation = append(states, p.generation)[state]
				if _, err := p.sync(p.storage, last); err != nil || !maps.Equal(p.warehouse, last) {
					t.Fatalf("the warehouse holds %v, want %v (%v)", p.warehouse, last, err)
				}
				p.sends(t, last)
			})
		}
	}
}

func TestNoRowIsLostBetweenLookaheads(t *testing.T) {
	p, report := newPipeline(t.TempDir()), table{}
	for i := range 2*lookaheadEntries + 1 {
		report[fmt.Sprintf("%04d", i)] = 1
	}
	p.sends(t, report, slices.Sorted(maps.Keys(report))...)
	p.sends(t, report)
	first, edge, last := "0000", fmt.Sprintf("%04d", lookaheadEntries), fmt.Sprintf("%04d", 2*lookaheadEntries)
	report[edge], report[last] = 2, 2
	delete(report, first)
	p.sends(t, report, edge, last, "-"+first)
	p.sends(t, report)
}

func TestALaterUnitOfARunUndoesAnEarlierOne(t *testing.T) {
	p, report := newPipeline(t.TempDir()), table{"a": 1}
	p.sends(t, report, "a")
	sent, err := p.sync(p.storage, report, table{"a": 2, "b": 1}, table{"a": 1})
	if want := []string{"a", "b", "a", "a", "-b"}; err != nil || !slices.Equal(sent, want) {
		t.Errorf("sent %v (%v), want %v", sent, err, want)
	}
}

func TestADeletedKeyIsForgottenInTheEnd(t *testing.T) {
	p := newPipeline(t.TempDir())
	p.sends(t, table{"a": 1, "b": 1, "c": 1}, "a", "b", "c")
	old := p.generation
	p.sends(t, table{"a": 1, "c": 1}, "-b")
	p.now = p.now.Add(keepDeleted + time.Hour)
	p.sends(t, table{"a": 1}, "-c")
	p.sends(t, table{"a": 1})
	p.generation = old
	p.sends(t, table{"a": 1}, "a", "-c")
}

func TestALostFileInTheChainShows(t *testing.T) {
	p := newPipeline(t.TempDir())
	p.sends(t, table{"a": 1}, "a")
	first, _ := filepath.Glob(filepath.Join(p.storage.String(), "*.all"))
	kept, _ := os.ReadFile(first[0])
	p.sends(t, table{"a": 2}, "a")
	merged, _ := filepath.Glob(filepath.Join(p.storage.String(), "*.all"))
	if err := errors.Join(os.Remove(merged[0]), os.WriteFile(first[0], kept, 0o600)); err != nil {
		t.Fatal(err)
	}
	if _, err := p.sync(p.storage, table{}); !errors.Is(err, fault.Store) || !strings.Contains(err.Error(), "lacks a file") {
		t.Errorf("got %v, want the gap", err)
	}
}

// unordered lists the newest file first, as an S3 directory bucket may.
type unordered struct{ objectstore.Storage }

func (u unordered) List(ctx context.Context) ([]string, error) {
	names, err := u.Storage.List(ctx)
	slices.Reverse(names)
	return names, err
}

func TestAListingMayComeInAnyOrder(t *testing.T) {
	p := newPipeline(t.TempDir())
	p.storage = unordered{p.storage}
	p.sends(t, table{"a": 1, "b": 1}, "a", "b")
	p.sends(t, table{"a": 2}, "a", "-b")
	p.sends(t, table{"a": 2})
}

func TestOnlyTheStoresOwnFilesAreRemoved(t *testing.T) {
	p := newPipeline(t.TempDir())
	p.sends(t, table{"a": 1}, "a")
	stranger, remains := filepath.Join(p.storage.String(), "notes.txt"), filepath.Join(p.storage.String(), p.generation+".unit123")
	if err := errors.Join(os.WriteFile(stranger, nil, 0o600), os.WriteFile(remains, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	p.sends(t, table{"a": 1})
	if names, _ := p.storage.List(t.Context()); len(names) != 3 || !slices.Equal(names[1:], []string{"lock", "notes.txt"}) {
		t.Errorf("the folder holds %v", names)
	}
}

func TestAFolderNameStaysInsideTheStore(t *testing.T) {
	name := FolderName("../Pay é/x", "host/tenant")
	if !strings.HasPrefix(name, "___pay___x-") || name == FolderName("../Pay é.x", "host/tenant") || name == FolderName("../Pay é/x", "host/sandbox") {
		t.Errorf("the folder is %q, which must be plain, and its own", name)
	}
}
