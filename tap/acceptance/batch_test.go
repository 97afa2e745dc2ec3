package acceptance

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"tap-workday-raas/tap"
)

func TestChangesAndDeletesGoInBatchFiles(t *testing.T) {
	t.Parallel()
	f := newFeed(newPipeline(t, false))
	f.useBatches()
	f.activates(f.sendsAll(tap.Job{}), true)

	f.change("T1", 100)
	f.remove("T2")
	r := f.sends("-T2", "T1")
	f.holds(f.source()...)
	if strings.Contains(r.stdout, `"RECORD"`) || strings.Count(r.stdout, `"BATCH"`) != 1 {
		t.Errorf("want one BATCH and no RECORD:\n%s", r.stdout)
	}

	f.sends()
	if left, err := os.ReadDir(filepath.Join(f.dir, "batches")); len(left) > 0 || err != nil {
		t.Errorf("a run with no change left %v (%v)", left, err)
	}
}

func (p *pipeline) useBatches() {
	p.config["batch_config"] = object{"storage": object{"root": filepath.Join(p.dir, "batches")}, "batch_size": 5}
}

// batchedRecords reads a BATCH as the records that it stands for. A row has only the version that is inside it.
func batchedRecords(t *testing.T, batch message) (records []message) {
	t.Helper()
	file, err := os.Open(strings.TrimPrefix(batch.line.Get("manifest.0").Str, "file://"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var rows []byte
	unzipped, err := gzip.NewReader(file)
	if err == nil {
		rows, err = io.ReadAll(unzipped)
	}
	if err != nil {
		t.Fatal(err)
	}
	for row := range strings.Lines(string(rows)) {
		record := gjson.Parse(row)
		envelope := gjson.Parse(fmt.Sprintf(`{"version":%d}`, record.Get("_sdc_table_version").Int()))
		records = append(records, message{kind: "RECORD", stream: batch.stream, line: envelope, record: record})
	}
	return records
}
