package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"strings"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/filestore"
	"tap-workday-raas/tap/internal/spool"
)

// sampledFile is a file whose start has been read for its columns. It stays open
// until its rows are read, since some servers delete a file after one download.
type sampledFile struct {
	start *spool.Spool
	rest  *content
	err   error // if it could not be opened
}

// openStart opens a file, and keeps what is read of it for [folder.openWhole].
func (f *folder) openStart(ctx context.Context, file filestore.File) (io.Reader, error) {
	f.takeSampled(file.Name).close() // from an attempt that failed
	s := &sampledFile{start: f.in.Fetcher.NewSpool()}
	s.rest, s.err = f.open(ctx, file)
	f.sampled.Store(file.Name, s)
	return s, s.err
}

func (s *sampledFile) Read(p []byte) (int, error) {
	n, err := s.rest.Read(p)
	if s.err = s.start.Append(p[:n]); s.err != nil {
		return 0, s.err
	}
	return n, err
}

func (s *sampledFile) close() {
	if s == nil {
		return
	}
	if s.start.Close(); s.rest != nil {
		_ = s.rest.Close() // it never fails
	}
}

func (f *folder) takeSampled(name string) *sampledFile {
	taken, _ := f.sampled.LoadAndDelete(name)
	s, _ := taken.(*sampledFile)
	return s
}

// openWhole goes on with a file that was sampled, and opens any other.
func (f *folder) openWhole(ctx context.Context, file filestore.File) (io.ReadCloser, error) {
	s := f.takeSampled(file.Name)
	if s == nil {
		whole, err := f.open(ctx, file)
		if err != nil {
			return nil, err
		}
		whole.ReadAhead()
		return whole, nil
	}
	if s.err != nil {
		s.close()
		return nil, s.err
	}
	s.rest.ReadAhead()
	context.AfterFunc(ctx, func() { _ = s.rest.Close() })
	next, stop := iter.Pull2(s.start.Frames())
	return &resumedFile{file: s, next: next, stop: stop}, nil
}

// resumedFile reads a sampled file's start from the spool, and then the rest.
type resumedFile struct {
	file   *sampledFile
	next   func() ([]byte, error, bool)
	stop   func()
	unread []byte
}

func (r *resumedFile) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		frame, err, more := r.next()
		if err != nil {
			return 0, err
		}
		if r.unread = frame; !more {
			return r.file.rest.Read(p)
		}
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *resumedFile) Close() error {
	r.stop()
	r.file.close()
	return nil
}

func (f *folder) open(ctx context.Context, file filestore.File) (*content, error) {
	if f.borrows() {
		return f.borrow(ctx, file)
	}
	r, err := f.store.Open(ctx, file)
	if err != nil {
		return nil, err
	}
	return &content{Reader: r, file: file}, nil
}

// content is a file's decoded bytes. Plain CSV has no end mark, so a fresh file
// that stops in mid-line is taken for an upload that has paused.
type content struct {
	*filestore.Reader
	file filestore.File
	last byte // the last one read, not counting the zero bytes of UTF-16

	giveBack func() error // nil unless the file is borrowed
}

func (c *content) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	if text := bytes.TrimRight(p[:n], "\x00"); len(text) > 0 {
		c.last = text[len(text)-1]
	}
	if errors.Is(err, io.EOF) && c.Plain() && isFresh(c.file) && !strings.ContainsRune("\r\n}", rune(c.last)) {
		err = fault.FileChanging.Errorf("%q is under a minute old and ends in mid-line, as if it were still being written", c.file.Name)
	}
	if err != nil && c.giveBack != nil {
		err = cmp.Or(c.giveBack(), err)
	}
	return n, err
}

// endWatcher notes whether a file was read to its end. If so, cut content was stored that way, and a retry cannot help.
type endWatcher struct {
	io.Reader
	file  filestore.File
	ended bool
}

func (w *endWatcher) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	w.ended = w.ended || err == io.EOF
	return n, err
}

func (w *endWatcher) explain(err error) error {
	switch {
	case !w.ended || !errors.Is(err, fault.Cut):
		return err
	case isFresh(w.file):
		return stillWritten(w.file)
	}
	return fault.Response.Errorf("%s", fault.From(err).Cause).
		WithFix("if its upload has finished, have Workday deliver the file again, and remove this copy")
}
