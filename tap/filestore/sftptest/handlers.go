package sftptest

import (
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"

	"github.com/pkg/sftp"
)

// handlers answers SFTP requests from the server's folder.
type handlers struct {
	*Server
	conn net.Conn
}

// path stays inside the folder, since pkg/sftp makes each path absolute and clean.
func (h handlers) path(r *sftp.Request) string { return filepath.Join(h.Dir, r.Filepath) }

func (h handlers) Fileread(r *sftp.Request) (io.ReaderAt, error) {
	file, err := os.Open(h.path(r))
	if err != nil {
		return nil, err
	}
	return watchedFile{file, h}, nil
}

func (h handlers) Filewrite(*sftp.Request) (io.WriterAt, error) {
	return nil, sftp.ErrSSHFxPermissionDenied
}

func (h handlers) Filecmd(r *sftp.Request) error {
	if r.Method != "Remove" || h.refuseDeletes.Load() {
		return sftp.ErrSSHFxPermissionDenied
	}
	return os.Remove(h.path(r))
}

func (h handlers) Filelist(r *sftp.Request) (sftp.ListerAt, error) {
	if r.Method != "List" {
		info, err := os.Stat(h.path(r))
		return listing{info}, err
	}
	dir, err := os.Open(h.path(r))
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	entries, err := dir.Readdir(0)
	return listing(entries), err
}

type listing []fs.FileInfo

func (l listing) ListAt(page []fs.FileInfo, offset int64) (int, error) {
	if offset >= int64(len(l)) {
		return 0, io.EOF
	}
	return copy(page, l[offset:]), nil
}

type watchedFile struct {
	*os.File
	server handlers
}

func (f watchedFile) Close() error {
	err := f.File.Close()
	if f.server.deleteOnDownload.Load() {
		_ = os.Remove(f.Name()) // another download may have been first
	}
	return err
}

func (f watchedFile) ReadAt(p []byte, offset int64) (int, error) {
	if limit := int(f.server.readLimit.Load()); limit > 0 {
		p = p[:min(len(p), limit)]
	}
	f.server.reading(f.server.conn, offset+int64(len(p)))
	return f.File.ReadAt(p, offset)
}
