package singer

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"tap-workday-raas/catalog"
	"tap-workday-raas/protocol"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/state"
)

// batchTarget reads each file at the moment that it is named, as a quick target would.
type batchTarget struct {
	t     *testing.T
	seen  []string // each message's type, or a file's rows
	files []string
	state state.File
}

func (b *batchTarget) Write(text []byte) (int, error) {
	for line := range bytes.Lines(text) {
		message := gjson.ParseBytes(line)
		seen := message.Get("type").Str
		var err error
		switch seen {
		case "STATE":
			b.state, err = parseState(bytes.Clone(line))
		case "BATCH":
			path := filepath.FromSlash(strings.TrimPrefix(message.Get("manifest.0").Str, "file://"))
			b.files = append(b.files, path)
			seen, err = unzip(path)
		}
		must(b.t, err)
		b.seen = append(b.seen, seen)
	}
	return len(text), nil
}

func unzip(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	reader, err := gzip.NewReader(file)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(reader)
	return string(text), err
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// batchConfig has a report for each name, and two rows in a file.
func batchConfig(root string, reports ...string) *config.Config {
	cfg := &config.Config{Batch: &config.Batch{Storage: config.BatchStorage{Root: root}, Size: 2}}
	for _, name := range reports {
		cfg.Reports = append(cfg.Reports, config.Report{Name: name})
	}
	return cfg
}

func startBatches(t *testing.T, cfg *config.Config, incoming state.File) (*BatchSink, *batchTarget) {
	t.Helper()
	target := &batchTarget{t: t}
	sink, err := NewBatchSink(protocol.NewWriter(t.Context(), target), incoming, cfg)
	must(t, err)
	return sink, target
}

func TestEveryMessageFollowsTheRowsBeforeIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sink, target := startBatches(t, batchConfig(t.TempDir()), nil)
		must(t, errors.Join(
			sink.Schema(catalog.Stream{Name: "a"}),
			sink.Rows("a", 0, []byte(`{"n":1}`+"\n{}\n"+`{"n":[{}]}`+"\n")),
			sink.Checkpoint("a", state.Stream{}, true),
			sink.Rows("a", 7, []byte(`{"n":4}`+"\n")),
			sink.Rows("b", 0, []byte(`{"n":5}`+"\n")),
			sink.Schema(catalog.Stream{Name: "a"}),
			sink.Rows("a", 7, []byte(`{"n":6}`+"\n")),
			sink.Activate("a", 7),
			sink.End("b", nil),
			sink.End("a", nil),
			sink.Close(),
		))
		const at = `"_sdc_extracted_at":"2000-01-01T00:00:00Z"`
		want := []string{
			"SCHEMA",
			`{"n":1,` + at + "}\n{" + at + "}\n",
			`{"n":[{}],` + at + "}\n",
			"STATE",
			`{"n":4,` + at + `,"_sdc_table_version":7}` + "\n",
			"SCHEMA",
			`{"n":6,` + at + `,"_sdc_table_version":7}` + "\n",
			`{"n":5,` + at + "}\n",
			"ACTIVATE_VERSION",
			"STATE",
		}
		if diff := cmp.Diff(want, target.seen); diff != "" {
			t.Error(diff)
		}
	})
}

func TestNothingCoversALostFile(t *testing.T) {
	root := t.TempDir()
	sink, target := startBatches(t, batchConfig(root), nil)
	must(t, sink.Rows("a", 7, []byte("{}\n")))
	must(t, sink.stream("a").file.file.Close()) // so that the next write fails
	for i, err := range []error{
		sink.Rows("a", 7, []byte("{}\n")), sink.Rows("a", 7, []byte("{}\n")), sink.Activate("a", 7), sink.Checkpoint("a", state.Stream{}, true),
	} {
		if !errors.Is(err, fault.Disk) {
			t.Errorf("call %d gave %v", i, err)
		}
	}
	must(t, errors.Join(sink.Checkpoint("b", state.Stream{}, false), sink.Close()))
	left, err := os.ReadDir(root)
	if !slices.Equal(target.seen, []string{"STATE"}) || target.state["a"] != nil || target.state["b"] == nil || len(left) > 0 || err != nil {
		t.Errorf("the target got %q and the state %s; the folder holds %v (%v)", target.seen, target.state, left, err)
	}
}

// batchRuns are runs that share a folder.
type batchRuns struct {
	*testing.T
	root string
}

// kill sends a file and a checkpoint, and never ends.
func (r batchRuns) kill(cfg *config.Config, incoming state.File) (*BatchSink, *batchTarget) {
	sink, target := startBatches(r.T, cfg, incoming)
	must(r.T, errors.Join(sink.Rows("a", 0, []byte("{}\n")), sink.Checkpoint("a", state.Stream{}, true)))
	return sink, target
}

func (r batchRuns) finish(cfg *config.Config, incoming state.File) *batchTarget {
	sink, target := r.kill(cfg, incoming)
	must(r.T, sink.Close())
	return target
}

// age makes every file that is there now as old as an abandoned one.
func (r batchRuns) age() {
	paths, err := filepath.Glob(filepath.Join(r.root, "*"))
	must(r.T, err)
	for _, path := range paths {
		must(r.T, os.Chtimes(path, time.Time{}, time.Now().Add(-abandonedAfter-time.Minute)))
	}
}

func (r batchRuns) expect(kept bool, paths ...string) {
	r.Helper()
	for _, path := range paths {
		if _, err := os.Lstat(path); (err == nil) != kept {
			r.Errorf("%s: kept is %t, want %t", filepath.Base(path), err == nil, kept)
		}
	}
}

func TestWhichFilesALaterRunRemoves(t *testing.T) {
	const kept, removed = true, false
	for name, story := range map[string]func(r batchRuns, cfg *config.Config){
		"those of the run that its state names": func(r batchRuns, cfg *config.Config) {
			first := r.finish(cfg, nil)
			second := r.finish(cfg, first.state)
			r.expect(removed, first.files...)
			r.expect(kept, second.files...)
		},
		"not those of a run whose state was not stored": func(r batchRuns, cfg *config.Config) {
			first := r.finish(cfg, nil)
			unstored := r.finish(cfg, first.state)
			r.finish(cfg, r.finish(cfg, first.state).state)
			r.expect(kept, unstored.files...)
		},
		"not those of a run that has only checkpointed": func(r batchRuns, cfg *config.Config) {
			_, killed := r.kill(cfg, nil)
			r.finish(cfg, killed.state)
			r.expect(kept, killed.files...)
		},
		"a killed run's after a day, finished or not, with no state": func(r batchRuns, cfg *config.Config) {
			sink, killed := r.kill(cfg, nil)
			must(r.T, sink.Rows("a", 0, []byte("{}\n")))
			unfinished := sink.stream("a").file.file
			must(r.T, unfinished.Close())
			r.age()
			r.finish(cfg, nil)
			r.expect(removed, killed.files[0], unfinished.Name())
		},
		"a killed run's after a day, though the reports have changed": func(r batchRuns, cfg *config.Config) {
			first := r.finish(cfg, nil)
			_, killed := r.kill(cfg, first.state)
			changed := batchConfig(r.root, "workers", "pay")
			_, stateless := r.kill(changed, nil)
			second := r.finish(changed, first.state)
			r.age()
			r.finish(changed, second.state)
			r.expect(removed, killed.files[0], stateless.files[0], second.files[0])
		},
		"never another pipeline's": func(r batchRuns, cfg *config.Config) {
			prefixed, staging := batchConfig(r.root, "workers"), batchConfig(r.root, "workers")
			prefixed.Batch.Storage.Prefix, staging.Environment = "other-", "staging"
			theirs := slices.Concat(r.finish(batchConfig(r.root, "pay"), nil).files, r.finish(prefixed, nil).files, r.finish(staging, nil).files)
			first := r.finish(cfg, nil)
			r.age()
			r.finish(cfg, first.state)
			r.expect(kept, theirs...)
		},
		"never a stranger's, however alike the name": func(r batchRuns, cfg *config.Config) {
			first := r.finish(cfg, nil)
			ours := first.files[0]
			folder := strings.Replace(ours, "-1.jsonl", "-2.jsonl", 1)
			theirs := []string{ours + ".bak", filepath.Join(r.root, "copy-"+filepath.Base(ours)), filepath.Join(r.root, "pay.jsonl.gz")}
			must(r.T, os.Mkdir(folder, 0o700))
			for _, path := range theirs {
				must(r.T, os.WriteFile(path, nil, 0o600))
			}
			r.age()
			r.finish(cfg, first.state)
			r.expect(kept, append(theirs, folder)...)
		},
		"none on the word of a broken entry, which names no file either": func(r batchRuns, cfg *config.Config) {
			first := r.finish(cfg, nil)
			run := gjson.GetBytes(first.state[config.BatchEntry], "run").Str
			for _, entry := range []string{`7`, `{}`, fmt.Sprintf(`{"pipeline": "/../../a", "run": %q}`, run)} {
				later := r.finish(cfg, state.File{config.BatchEntry: []byte(entry)})
				r.expect(kept, first.files[0], filepath.Join(r.root, filepath.Base(later.files[0])))
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			story(batchRuns{t, root}, batchConfig(root, "workers"))
		})
	}
}
