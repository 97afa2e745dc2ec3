// Package file is the sink that writes each report to a file: Parquet, an Excel workbook or JSON lines.
//
// Start at [NewSink]. A file appears whole or not at all, only its owner can read it,
// and a report that fails leaves its old file as it was.
package file

import (
	"sync"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/sink/internal/table"
	"tap-workday-raas/tap/state"
)

// Sink writes the files of one export.
type Sink struct {
	to      Destination
	mu      sync.Mutex
	outputs map[string]*output
}

// output is one report's unfinished file.
type output struct {
	file   *newFile
	writer table.Writer // nil until the columns are known
}

// NewSink touches no file.
func NewSink(to Destination) *Sink { return &Sink{to: to, outputs: map[string]*output{}} }

func (s *Sink) output(stream string) *output {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.outputs[stream] == nil {
		s.outputs[stream] = &output{}
	}
	return s.outputs[stream]
}

// Begin creates the file, so that a wrong path fails before the report is run.
func (s *Sink) Begin(stream string) (err error) {
	s.output(stream).file, err = create(s.to.fileOf(stream))
	return err
}

// Schema starts the file's content.
func (s *Sink) Schema(stream catalog.Stream) error {
	if len(stream.Columns) == 0 {
		return fault.Config.Errorf("no column is left to export").WithFix("take one out of exclude_columns")
	}
	o := s.output(stream.Name)
	o.writer = formats[s.to.format](o.file, stream)
	return nil
}

// Rows adds rows to the file.
func (s *Sink) Rows(stream string, _ int64, rows []byte) error {
	return s.output(stream).writer.Write(rows)
}

// Publish completes the file, and gives it its name.
func (s *Sink) Publish(stream, runID string, meter *event.Meter) error {
	o, read := s.output(stream), meter.Tally()
	warnings, err := o.writer.Finish(table.Run{ID: runID, From: read.From, To: read.To, Rows: read.Rows})
	if err == nil {
		err = o.file.publish()
	}
	if err != nil {
		return err
	}
	for _, warning := range warnings {
		meter.Warn("%s", warning)
	}
	meter.Inform("written to " + o.file.path)
	return nil
}

// End removes the file unless it was published.
func (s *Sink) End(stream string, _ error) error {
	o := s.output(stream)
	if o.writer != nil {
		o.writer.Close()
	}
	if o.file != nil {
		o.file.discard()
	}
	*o = output{}
	return nil
}

// Activate does nothing, since a file holds no older rows.
func (*Sink) Activate(string, int64) error { return nil }

// Checkpoint does nothing, since an export keeps no state.
func (*Sink) Checkpoint(string, state.Stream, bool) error { return nil }
