// Package parquet writes a report as a typed Parquet file.
//
// Start at [NewWriter]. Every value is stored exactly, or is an error. Memory
// holds one row group, whatever the size of the report.
package parquet

import (
	"io"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/sink/internal/table"
)

const (
	rowGroupSize = 16 << 20 // compressed
	// The leaves share this much for their unfinished pages.
	pagesSize, smallestPage, largestPage = 4 << 20, 1 << 10, 256 << 10
	// Rows are passed to the library once they have this many values, or bytes of text.
	batchValues, batchBytes = 32 << 10, 1 << 20

	metadataPrefix = "tap_workday_raas."
)

// writer cuts rows into columns while the library encodes the rows before them, on another core.
type writer struct {
	file *parquet.GenericWriter[any]
	top  *level
	rows int64

	groupStart int64 // where the unfinished row group will start in the file

	filling, encoding *columns
	encoder           errgroup.Group
}

// NewWriter starts a file.
func NewWriter(out io.Writer, stream catalog.Stream) table.Writer {
	top := newLevel(table.NewReader(stream), 0, 0, 0)
	file := parquet.NewGenericWriter[any](out,
		parquet.NewSchema("schema", groupOf(top.Columns)), parquet.Compression(&parquet.Snappy),
		parquet.DataPageVersion(1), // which every reader knows
		parquet.DataPageStatistics(false), parquet.PageBufferSize(min(max(pagesSize/top.end(), smallestPage), largestPage)),
		parquet.KeyValueMetadata(metadataPrefix+"report", stream.Name))
	return &writer{file: file, top: top, filling: newColumns(top.end()), encoding: newColumns(top.end())}
}

func (w *writer) Write(rows []byte) error {
	for err := range w.top.Rows(rows) {
		if w.rows++; err == nil {
			err = w.filling.addRow(w.top, 0)
		}
		if err != nil {
			return fault.From(err).In("row %d", w.rows)
		}
		if w.filling.values >= batchValues || len(w.filling.bytes) >= batchBytes {
			if err := w.startEncoding(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writer) startEncoding() error {
	if err := w.encoder.Wait(); err != nil {
		return err
	}
	full := w.filling
	w.filling, w.encoding = w.encoding, full
	w.encoder.Go(func() error { return w.encode(full) })
	return nil
}

func (w *writer) encode(c *columns) error {
	defer c.reset()
	for i, leaf := range w.file.ColumnWriters() {
		if _, err := leaf.WriteRowValues(c.leaves[i]); err != nil {
			return err
		}
	}
	if size := w.file.Size(); size-w.groupStart >= rowGroupSize {
		defer func() { w.groupStart = w.file.Size() }()
		return w.file.Flush()
	}
	return nil
}

func (w *writer) Finish(run table.Run) ([]string, error) {
	if err := w.startEncoding(); err != nil {
		return nil, err
	}
	if err := w.encoder.Wait(); err != nil {
		return nil, err
	}
	w.file.SetKeyValueMetadata(metadataPrefix+"run_id", run.ID)
	w.file.SetKeyValueMetadata(metadataPrefix+"rows", strconv.FormatInt(run.Rows, 10))
	w.setBound("range_from", run.From)
	w.setBound("range_to", run.To)
	return nil, w.file.Close()
}

func (w *writer) setBound(name string, bound time.Time) {
	if !bound.IsZero() {
		w.file.SetKeyValueMetadata(metadataPrefix+name, bound.UTC().Format(time.RFC3339Nano))
	}
}

func (w *writer) Close() { _ = w.encoder.Wait() } // the export has ended, for a reason of its own
