package files_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/filestore"
	"tap-workday-raas/tap/internal/spool"
	"tap-workday-raas/tap/row"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/source/files"
	"tap-workday-raas/tap/state"
)

// run is one sync. Each file is named by a letter, and an earlier letter is older.
type run struct {
	arrive, leave       string
	bodies              map[string]string // in place of one good row
	resync, fullRefresh bool
	stateLost           bool // the target does not store this run's state

	units string // the files of each unit, with a snapshot's in brackets
	left  string // the files in the folder afterwards
	lists int    // how many files the state has afterwards, loaded or superseded
	fails *fault.Code
}

func TestWhichFilesAreReadAndDeleted(t *testing.T) {
	for name, test := range map[string]struct {
		mode    config.FileMode
		deletes bool
		runs    []run
	}{
		"replace reads every file, every time": {config.Replace, false, []run{
			{arrive: "ab", units: "[ab]", left: "ab", lists: 2},
			{arrive: "c", units: "[abc]", left: "abc", lists: 3}}},
		"latest reads the newest": {config.Latest, false, []run{
			{arrive: "ab", units: "[b]", left: "ab", lists: 1}}},
		"a snapshot needs a file": {config.Replace, false, []run{
			{fails: fault.NotFound}}},
		"one bad file stops a snapshot": {config.Replace, false, []run{
			{arrive: "ab", bodies: map[string]string{"b": `{"Report_Entry":[{"ID":`}, left: "ab", fails: fault.Response}}},
		"append reads each new file once, oldest first": {config.Append, false, []run{
			{arrive: "ba", units: "a b", left: "ab", lists: 2},
			{left: "ab", lists: 2},
			{arrive: "c", units: "c", left: "abc", lists: 3}}},
		"append forgets a file that has gone": {config.Append, false, []run{
			{arrive: "ab", units: "a b", left: "ab", lists: 2},
			{leave: "a", left: "b", lists: 1}}},
		"append reads an overwritten file again": {config.Append, true, []run{
			{arrive: "a", units: "a", left: "a", lists: 1},
			{arrive: "a", bodies: map[string]string{"a": "ID,Pay\na,1000\n"}, units: "a", left: "a", lists: 1}}},
		"append passes over an empty file": {config.Append, false, []run{
			{arrive: "ab", bodies: map[string]string{"a": ""}, units: "b", left: "ab", lists: 1}}},
		"append stops at a bad file, and keeps those before it": {config.Append, false, []run{
			{arrive: "abc", bodies: map[string]string{"b": `{"Report_Entry":[{"ID":`}, units: "a", left: "abc", lists: 1, fails: fault.Response}}},
		"an appended file is deleted by the run after": {config.Append, true, []run{
			{arrive: "a", units: "a", left: "a", lists: 1},
			{arrive: "b", units: "b", left: "b", lists: 1}}},
		"a file is not deleted if its state was lost": {config.Append, true, []run{
			{arrive: "a", stateLost: true, units: "a", left: "a", lists: 1},
			{units: "a", left: "a", lists: 1}}},
		"a resync or a full refresh reads every file, and deletes none": {config.Append, true, []run{
			{arrive: "a", units: "a", left: "a", lists: 1},
			{arrive: "b", resync: true, units: "a b", left: "ab", lists: 2},
			{fullRefresh: true, units: "a b", left: "ab", lists: 2}}},
		"a snapshot is deleted only once the next is stored": {config.Replace, true, []run{
			{arrive: "ab", units: "[ab]", left: "ab", lists: 2},
			{units: "[ab]", left: "ab", lists: 2},
			{arrive: "c", units: "[c]", left: "abc", lists: 3},
			{units: "[c]", left: "c", lists: 1}}},
		"superseded files never stand in for a lost snapshot": {config.Replace, true, []run{
			{arrive: "a", units: "[a]", left: "a", lists: 1},
			{arrive: "b", units: "[b]", left: "ab", lists: 2},
			{leave: "b", left: "a", lists: 2, fails: fault.NotFound}}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			cfg, err := config.Parse(fmt.Appendf(nil, `{"reports": [{"report_name": "pay", "files": {"url": %q, "pattern": "*", "mode": %q, "delete_after_load": %t}}]}`,
				"file:///"+strings.TrimPrefix(filepath.ToSlash(dir), "/"), test.mode, test.deletes))
			must(t, err)
			var stored state.Stream
			for i, r := range test.runs {
				r.deliver(t, dir)
				units, next, err := r.sync(t, cfg.Reports[0], stored)
				if r.fails == nil && err != nil || r.fails != nil && !errors.Is(err, r.fails) {
					t.Errorf("run %d: got the error %v, want %v", i+1, err, r.fails)
				}
				got := run{units: strings.Join(units, " "), left: namesIn(t, dir), lists: len(next.Files) + len(next.Superseded)}
				if got.units != r.units || got.left != r.left || got.lists != r.lists {
					t.Errorf("run %d: read %q, left %q and lists %d, want %q, %q and %d", i+1, got.units, got.left, got.lists, r.units, r.left, r.lists)
				}
				if !r.stateLost {
					stored = next
				}
			}
		})
	}
}

func (r run) deliver(t *testing.T, dir string) {
	for name := range strings.SplitSeq(r.arrive, "") {
		body, given := r.bodies[name]
		if !given {
			body = "ID,Pay\n" + name + ",1\n"
		}
		path, modified := filepath.Join(dir, name), time.Date(2020, time.March, 1, 0, int(name[0]), 0, 0, time.UTC)
		must(t, errors.Join(os.WriteFile(path, []byte(body), 0o600), os.Chtimes(path, modified, modified)))
	}
	for name := range strings.SplitSeq(r.leave, "") {
		must(t, os.Remove(filepath.Join(dir, name)))
	}
}

// sync follows the source's plan, and gives the state that its units advance to.
func (r run) sync(t *testing.T, report config.Report, s state.Stream) (units []string, _ state.Stream, _ error) {
	meter := event.NewMeter(report.Name, func(event.Event) {})
	opened, err := files.New(report, files.Settings{Concurrency: 2, IdleTimeout: time.Minute, Accounts: new(filestore.Accounts)}).Open(t.Context(), source.Input{
		State: s, Resync: r.resync, Selection: &catalog.Selection{FullRefresh: r.fullRefresh},
		Meter: meter, Fetcher: fetch.New(spool.NewStore(), meter, new(fetch.Server), fetch.Budget{}),
	})
	if err != nil {
		return nil, s, err
	}
	defer opened.Close()
	plan, err := opened.Plan(t.Context(), source.Request{Encoder: row.NewEncoder(row.Layout{Columns: opened.Describe().Columns})})
	if err != nil {
		return nil, s, err
	}
	must(t, plan.Cleanup(t.Context()))
	if plan.Begin != nil {
		s = plan.Begin(s)
	}
	for unit, err := range plan.Units(t.Context()) {
		if err != nil {
			return units, s, err
		}
		var names string
		for _, e := range unit.Extracts() {
			names += e.File
		}
		if unit.Kind == source.Snapshot {
			names = "[" + names + "]"
		}
		units, s = append(units, names), unit.Advance(s, state.Sent{})
	}
	return units, s, nil
}

func namesIn(t *testing.T, dir string) (names string) {
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		names += entry.Name()
	}
	return names
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
