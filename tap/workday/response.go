package workday

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"

	"tap-workday-raas/tap/fault"
)

// The limits count bytes after decompression.
const (
	maxReport     = 16 << 30 // eight times what Workday will send
	maxSchemaSize = 32 << 20
	maxTokenBody  = 1 << 20
	maxExcerpt    = 64 << 10 // of an error's body; the rest is not read

	// Reports shrink some 10 to 50 times, and gzip can reach 1,000.
	maxExpansion  = 250
	freeExpansion = 256 << 20

	excerptTimeout = 5 * time.Second
	peekSize       = 512
)

// response is an answer whose body is decompressed, and whose read errors are faults.
type response struct {
	status     int
	header     http.Header
	redirected bool

	body    *bufio.Reader // for peeking; larger reads bypass the buffer
	raw     *rawBody
	release func()
	closed  sync.Once
}

func newResponse(res *http.Response, watch *watchdog) *response {
	raw := &rawBody{ReadCloser: res.Body, watchdog: watch}
	decoded := &decodedBody{raw: raw}
	if !strings.Contains(strings.ToLower(res.Header.Get("Content-Encoding")), "gzip") {
		decoded.source = raw
	}
	return &response{
		status:     res.StatusCode,
		header:     res.Header,
		redirected: res.Request.Response != nil,
		body:       bufio.NewReaderSize(decoded, peekSize),
		raw:        raw,
		release:    func() {},
	}
}

func (r *response) Read(p []byte) (int, error) { return r.body.Read(p) }

// Close may be called twice, and during a Read.
func (r *response) Close() error {
	r.closed.Do(func() {
		r.raw.watchdog.stop()
		_ = r.raw.Close()
		r.release()
	})
	return nil
}

// peek returns the first bytes after any byte order mark and blank space,
// without consuming them. It waits only for the first of them.
func (r *response) peek() ([]byte, error) {
	for n := 1; n <= peekSize; n = r.body.Buffered() + 1 {
		if _, err := r.body.Peek(n); err != nil {
			return nil, err
		}
		head, _ := r.body.Peek(r.body.Buffered())
		for i, c := range head {
			if strings.IndexByte("\ufeff \t\r\n", c) < 0 {
				return head[i:], nil
			}
		}
	}
	return nil, nil
}

// excerpt returns as much of an error's body as comes quickly.
func (r *response) excerpt() []byte {
	late := time.AfterFunc(excerptTimeout, r.raw.watchdog.stop)
	defer late.Stop()
	text, _ := io.ReadAll(io.LimitReader(r, maxExcerpt))
	return text
}

func (r *response) readAll(what string, limit int) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(body) > limit {
		return nil, fault.Limit.Errorf("%s is larger than %d MiB", what, limit>>20).
			WithFix("check that the URL is a Workday address")
	}
	return body, err
}

// decodedBody decompresses a body, enforces the limits, and turns errors into faults.
type decodedBody struct {
	raw    *rawBody
	source io.Reader // nil until the gzip header has been read
	size   int64
	err    error
}

func (c *decodedBody) Read(p []byte) (n int, err error) {
	if c.err == nil && c.source == nil {
		c.source, err = gzip.NewReader(bufio.NewReaderSize(c.raw, readBuffer))
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF // even an empty body has a gzip header
		}
		c.err = c.explain(err)
	}
	if c.err != nil {
		return 0, c.err
	}
	n, err = c.source.Read(p)
	c.size += int64(n)
	c.err = c.explain(err)
	return n, c.err
}

func (c *decodedBody) explain(err error) error {
	switch {
	case c.size > maxReport:
		return fault.Limit.Errorf("the response is larger than %d GiB", maxReport>>30)
	case c.size > freeExpansion && c.size > c.raw.size*maxExpansion:
		return fault.Limit.Errorf("the compressed response expands more than %d times, as no report does", maxExpansion).
			WithFix("check that the URL is a Workday address")
	case err == nil, errors.Is(err, io.EOF):
		return err
	}
	if err := c.raw.watchdog.err(); err != nil {
		return err
	}
	return fault.Cut.Errorf("the response was cut or damaged after %d bytes%s", c.size, systemReason(err))
}
