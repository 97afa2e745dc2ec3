package singer

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/state"
)

// abandonedAfter is how long a pipeline keeps a file that no state has confirmed. A later
// run sends its rows again, but its own target may be loading it long after the tap has ended.
const abandonedAfter = 24 * time.Hour

// batchName is what follows the user's prefix in a file's name: its pipeline, its run and its number.
var batchName = regexp.MustCompile(`^workday-([0-9a-f]{16})-([0-9a-f]{16})-[0-9]+\.jsonl\.gz$`)

// batchRun is the run that a file comes from. It is also the state's entry.
type batchRun struct {
	Pipeline string `json:"pipeline"`
	Run      string `json:"run"`
}

func (r batchRun) fileName(number int64) string {
	return fmt.Sprintf("workday-%s-%s-%d.jsonl.gz", r.Pipeline, r.Run, number)
}

// batchFolder names a run's files, and removes those of earlier runs. The folder may hold anyone's files.
type batchFolder struct {
	path, prefix string
	configured   string   // the pipeline of a run with no state
	loaded       batchRun // the incoming state follows all its files
	current      batchRun
	files        atomic.Int64
}

func openBatchFolder(cfg *config.Config, entry json.RawMessage) (*batchFolder, error) {
	path, err := filepath.Abs(cfg.Batch.Storage.Root)
	if err == nil {
		err = os.MkdirAll(path, 0o700)
	}
	if err != nil {
		return nil, cannotWrite(err)
	}
	f := &batchFolder{path: path, prefix: cfg.Batch.Storage.Prefix, configured: pipelineOf(cfg)}
	if json.Unmarshal(entry, &f.loaded) != nil || !batchName.MatchString(f.loaded.fileName(0)) {
		f.loaded = batchRun{} // a missing or broken entry proves nothing
	}
	// The state's pipeline wins, so that it still knows its files when its reports change.
	f.current = batchRun{cmp.Or(f.loaded.Pipeline, f.configured), state.Digest(rand.Text())}

	probe, err := f.create() // fails now, and not after Workday has built a report
	if err != nil {
		return nil, err
	}
	defer probe.discard()
	return f, probe.close()
}

// pipelineOf tells configs apart by what they read, since a first run has no state to go by.
func pipelineOf(cfg *config.Config) string {
	parts := []string{cfg.Environment}
	for _, report := range cfg.Reports {
		parts = append(parts, report.Name, report.URL.Base)
		if files := report.Files; files != nil {
			parts = append(parts, files.URL, files.Directory)
		}
	}
	return state.Digest(parts...)
}

func (f *batchFolder) create() (*batchFile, error) {
	return createBatchFile(filepath.Join(f.path, f.prefix+f.current.fileName(f.files.Add(1)-1)))
}

// entry says, in a state, that all of this run's files were loaded.
func (f *batchFolder) entry() json.RawMessage {
	entry, _ := json.Marshal(f.current) // strings always encode
	return entry
}

// clear removes the files that are no longer needed.
func (f *batchFolder) clear() error {
	files, failure := os.ReadDir(f.path)
	for _, file := range files {
		if !f.isFinished(file) {
			continue
		}
		if err := os.Remove(filepath.Join(f.path, file.Name())); !errors.Is(err, fs.ErrNotExist) {
			failure = cmp.Or(failure, err)
		}
	}
	if failure != nil {
		return fault.Disk.Errorf("old batch files cannot be removed: %v", failure).
			WithFix("remove them as their owner, or give this pipeline a batch_config.storage.root of its own")
	}
	return nil
}

// isFinished reports whether the incoming state proves that a file was loaded, or this pipeline has abandoned it.
func (f *batchFolder) isFinished(file fs.DirEntry) bool {
	name, prefixed := strings.CutPrefix(file.Name(), f.prefix)
	parts := batchName.FindStringSubmatch(name)
	if !prefixed || parts == nil || !file.Type().IsRegular() {
		return false
	}
	from := batchRun{parts[1], parts[2]}
	if from == f.loaded {
		return true
	}
	info, err := file.Info()
	return err == nil && slices.Contains([]string{f.current.Pipeline, f.configured}, from.Pipeline) && time.Since(info.ModTime()) > abandonedAfter
}
