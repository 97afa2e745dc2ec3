package singer

import (
	"bufio"
	"cmp"
	"os"
	"path"
	"path/filepath"

	"github.com/klauspost/compress/gzip"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/row"
)

// batchFile is a file of gzipped JSON lines that is being written.
type batchFile struct {
	file   *os.File
	buffer *bufio.Writer
	gzip   *gzip.Writer // keeps its first failure for close
	line   []byte
	rows   int
}

// createBatchFile makes a file that only its owner can read, and never opens one that exists.
func createBatchFile(name string) (*batchFile, error) {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, cannotWrite(err)
	}
	buffer := bufio.NewWriterSize(file, 64<<10)
	compressor, _ := gzip.NewWriterLevel(buffer, gzip.BestSpeed) // the level is valid
	return &batchFile{file: file, buffer: buffer, gzip: compressor}, nil
}

// add writes a row, which is an object and a newline, with more members at its end.
func (f *batchFile) add(line, members []byte) error {
	f.line = row.AppendMembers(append(f.line[:0], line[:len(line)-1]...), members)
	f.rows++
	_, err := f.gzip.Write(f.line)
	return err
}

// close fails unless the file holds every row that was added.
func (f *batchFile) close() error {
	if err := cmp.Or(f.gzip.Close(), f.buffer.Flush(), f.file.Close()); err != nil {
		return cannotWrite(err)
	}
	return nil
}

// discard removes a closed file that no target has heard of. If it cannot, a later run will.
func (f *batchFile) discard() { _ = os.Remove(f.file.Name()) }

// url leaves the path unescaped, since the Meltano SDK's targets do not unescape it.
func (f *batchFile) url() string {
	return "file://" + path.Join("/", filepath.ToSlash(f.file.Name()))
}

func cannotWrite(err error) error {
	return fault.Disk.Errorf("batch files cannot be written: %v", err).
		WithFix("point batch_config.storage.root at a writable folder with room for a run's rows")
}
