package singer

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"tap-workday-raas/catalog"
	"tap-workday-raas/protocol"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/state"
)

// BatchSink is a [Sink] that puts rows in files, and names each file in a BATCH.
//
// It writes no RECORD: a target loads a batch at once but keeps records in a buffer,
// so an old row could overwrite a newer one. Any other message of a stream first ends
// the stream's file, and so follows the rows that came before it.
type BatchSink struct {
	*Sink
	folder   *batchFolder
	size     int
	streams  sync.Map // a *batchStream for each name
	clearErr error    // fails the run, but its rows are still sent
}

// batchStream needs no lock, since the calls for one stream come one at a time.
type batchStream struct {
	file *batchFile // nil between files
	lost error      // why a file was lost. No checkpoint may follow, as it would cover that file's rows.
}

// NewBatchSink makes the folder of a config that has a batch_config, and clears it of files that are no longer needed.
func NewBatchSink(out *protocol.Writer, incoming state.File, cfg *config.Config) (*BatchSink, error) {
	folder, err := openBatchFolder(cfg, incoming[config.BatchEntry])
	if err != nil {
		return nil, err
	}
	return &BatchSink{Sink: NewSink(out, incoming), folder: folder, size: cfg.Batch.Size, clearErr: folder.clear()}, nil
}

// Schema writes a SCHEMA.
func (b *BatchSink) Schema(stream catalog.Stream) error {
	if err := b.endFile(stream.Name); err != nil {
		return err
	}
	return b.Sink.Schema(stream)
}

// Rows adds rows to the stream's file, and writes a BATCH whenever one is full.
func (b *BatchSink) Rows(stream string, version int64, rows []byte) error {
	// A target takes these two from a RECORD's envelope, and gives a batched row neither.
	// The next ACTIVATE_VERSION would then remove every row.
	members := fmt.Appendf(nil, `"_sdc_extracted_at":%q`, timeExtracted())
	if version != 0 {
		members = fmt.Appendf(members, `,"_sdc_table_version":%d`, version)
	}
	s := b.stream(stream)
	for row := range bytes.Lines(rows) {
		if s.file == nil && s.lost == nil {
			s.file, s.lost = b.folder.create()
		}
		if s.lost != nil {
			return s.lost
		}
		if err := s.file.add(row, members); err != nil || s.file.rows == b.size {
			if err := b.endFile(stream); err != nil {
				return err
			}
		}
	}
	return b.out.Err()
}

// Activate leaves an ACTIVATE_VERSION for the end of the run.
func (b *BatchSink) Activate(stream string, version int64) error {
	if err := b.endFile(stream); err != nil {
		return err
	}
	return b.Sink.Activate(stream, version)
}

// Checkpoint replaces the stream's entry in later STATE messages.
func (b *BatchSink) Checkpoint(stream string, reached state.Stream, urgent bool) error {
	if err := b.endFile(stream); err != nil {
		return err
	}
	return b.Sink.Checkpoint(stream, reached, urgent)
}

// End sends the rows that no checkpoint has followed.
func (b *BatchSink) End(stream string, _ error) error { return b.endFile(stream) }

// Close names this run in the last STATE, the only one that follows all its files.
func (b *BatchSink) Close() error {
	return errors.Join(b.clearErr, b.closeWith(state.File{config.BatchEntry: b.folder.entry()}))
}

func (b *BatchSink) stream(name string) *batchStream {
	s, _ := b.streams.LoadOrStore(name, &batchStream{})
	return s.(*batchStream)
}

// endFile closes the stream's file, if it has one, and then writes its BATCH.
func (b *BatchSink) endFile(stream string) error {
	s := b.stream(stream)
	file := s.file
	if file == nil {
		return s.lost
	}
	if s.file, s.lost = nil, file.close(); s.lost == nil {
		s.lost = b.out.Message(struct {
			Type     string               `json:"type"`
			Stream   string               `json:"stream"`
			Encoding config.BatchEncoding `json:"encoding"`
			Manifest []string             `json:"manifest"`
		}{"BATCH", stream, config.BatchEncoding{Format: "jsonl", Compression: "gzip"}, []string{file.url()}})
	}
	if s.lost != nil {
		file.discard()
	}
	return s.lost
}
