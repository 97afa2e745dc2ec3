package filestore

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"

	"tap-workday-raas/tap/fault"
)

// The chunks that are read ahead fill SSH's 2 MiB window, which hides latency.
const (
	chunkSize     = 128 << 10
	chunksAhead   = 16
	chunksAtFirst = 4
)

var (
	errShort = errors.New("shorter than listed")
	chunks   = sync.Pool{New: func() any { return new([chunkSize]byte) }}
)

// download reads a file's stored bytes, up to its listed size.
type download struct {
	ctx     context.Context
	stop    context.CancelFunc
	session *session
	file    File
	closed  chan result[any] // is closed once the server has taken the handle back

	pending chan chan result[[]byte] // in file order
	slots   chan struct{}            // one for each chunk that may yet be asked for
	widen   func()
	left    int64 // bytes still to take from pending
	chunk   []byte
	unread  []byte // the end of chunk
	err     error  // a failure to get the bytes, which says nothing of their content
}

func startDownload(ctx context.Context, s *session, file File) *download {
	d := &download{session: s, file: file, left: file.Size, pending: make(chan chan result[[]byte], chunksAhead)}
	d.ctx, d.stop = context.WithCancel(ctx)
	d.closed = make(chan result[any])
	d.slots = make(chan struct{}, chunksAhead)
	d.widen = sync.OnceFunc(func() { d.allow(chunksAhead - chunksAtFirst) })
	d.allow(chunksAtFirst)
	go d.fetch()
	return d
}

func (d *download) allow(chunks int) {
	for range chunks {
		d.slots <- struct{}{}
	}
}

// fetch queues a read for each chunk. It alone owns the handle, so no caller
// ever waits for a dead server to close it.
func (d *download) fetch() {
	defer close(d.closed)
	open := sync.OnceValues(func() (handle, error) { return d.session.folder.open(d.file.Name) })
	var reads sync.WaitGroup
	for offset := int64(0); offset < d.file.Size && d.ctx.Err() == nil; offset += chunkSize {
		done := make(chan result[[]byte], 1)
		select {
		case <-d.slots:
			d.pending <- done
			reads.Go(func() {
				var r result[[]byte]
				var h handle
				if h, r.err = open(); r.err == nil {
					r.value, r.err = readChunk(h, offset, min(chunkSize, d.file.Size-offset))
				}
				done <- r
			})
		case <-d.ctx.Done():
		}
	}
	reads.Wait()
	if h, err := open(); err == nil {
		_ = h.Close()
	}
}

// checkKept stops the download, and fails with [ErrDeleted] if the file is then gone.
func (d *download) checkKept(ctx context.Context) error {
	d.stop()
	_, err := await(ctx, d.session, d.closed)
	if err == nil {
		_, err = d.session.stat(ctx, d.file.Name)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return ErrDeleted
	}
	return d.session.explain(err, "read %q", d.file.Name)
}

func readChunk(h handle, offset, size int64) ([]byte, error) {
	var chunk []byte
	if size == chunkSize {
		chunk = chunks.Get().(*[chunkSize]byte)[:]
	} else {
		chunk = make([]byte, size)
	}
	// A server may send less than was asked, which pkg/sftp takes for the end.
	for filled := 0; filled < len(chunk); {
		n, err := h.ReadAt(chunk[filled:], offset+int64(filled))
		if err != nil && err != io.EOF { //nolint:errorlint // a lost connection wraps io.EOF
			return nil, err
		}
		if n == 0 {
			return nil, errShort
		}
		filled += n
	}
	return chunk, nil
}

func (d *download) Read(p []byte) (int, error) {
	if len(d.unread) == 0 && d.err == nil {
		if d.left <= 0 {
			return 0, io.EOF
		}
		d.err = d.advance()
	}
	n := copy(p, d.unread)
	d.unread = d.unread[n:]
	return n, d.err
}

func (d *download) advance() (err error) {
	if len(d.chunk) == chunkSize {
		chunks.Put((*[chunkSize]byte)(d.chunk))
	}
	select {
	case done := <-d.pending:
		d.allow(1)
		d.chunk, err = await(d.ctx, d.session, done)
	case <-d.ctx.Done():
		return d.ctx.Err()
	}
	d.unread, d.left = d.chunk, d.left-int64(len(d.chunk))
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return fault.FileChanging.Errorf("%q was moved or deleted after it was listed", d.file.Name)
	case errors.Is(err, errShort):
		short := fault.Cut.Errorf("%q ended before its listed size", d.file.Name).WithFix(laterFix)
		return cmp.Or(d.session.checkUnchanged(d.ctx, d.file), error(short))
	default:
		return d.session.explain(err, "read %q", d.file.Name)
	}
}
