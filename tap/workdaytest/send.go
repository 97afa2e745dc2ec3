package workdaytest

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
)

const (
	plainType = "text/plain; charset=UTF-8"
	jsonType  = "application/json; charset=UTF-8"
	xmlType   = "text/xml; charset=UTF-8"
	htmlType  = "text/html; charset=UTF-8"
)

var errCut = errors.New("the body is cut here")

// cut is a planned break in a body.
type cut struct {
	left   int64 // bytes to go, before gzip
	ending Ending
}

func (x *exchange) refuse(err error) {
	r, ok := errors.AsType[refusal](err)
	if !ok {
		r = invalid(err.Error())
	}
	switch {
	case r == errPlain500:
		Passing500()(x)
	case x.settings.TrueStatus:
		x.reply(r.status, plainType, r.text)
	default:
		x.reply(http.StatusInternalServerError, plainType, fmt.Sprintf("%d : %s", r.status, r.text))
	}
}

func (x *exchange) reply(status int, contentType, body string) {
	x.send(status, contentType, func(w io.Writer) error {
		_, err := io.WriteString(w, body)
		return err
	})
}

// send writes an answer through the planned cut, gzip and the framing.
func (x *exchange) send(status int, contentType string, body func(io.Writer) error) {
	x.tenant.answered(x.entry, status)
	x.w.Header().Set("Content-Type", contentType)
	if x.cut != nil {
		body = x.cut.shorten(body)
	}
	if x.compresses() {
		x.w.Header().Set("Content-Encoding", "gzip")
		body = x.compress(body)
	}
	if x.settings.ContentLength && x.cut == nil {
		body = x.measure(body)
	}
	x.w.WriteHeader(status)
	// Headers that leave ahead of the body make even a short one chunked.
	_ = http.NewResponseController(x.w).Flush()
	if err := body(clientWriter{x}); errors.Is(err, errCut) {
		x.end(x.cut.ending)
	} else if err != nil {
		x.end(Drop)
	}
}

func (x *exchange) compresses() bool {
	wanted := x.settings.Gzip || x.cut != nil && x.cut.ending == ShortGzip
	return wanted && strings.Contains(x.r.Header.Get("Accept-Encoding"), "gzip")
}

func (x *exchange) compress(body func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error {
		zipped, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
		err := body(zipped)
		if err == nil || errors.Is(err, errCut) && x.cut.ending == CleanClose {
			return errors.Join(err, zipped.Close())
		}
		return errors.Join(err, zipped.Flush())
	}
}

// measure builds the body at once, to announce its length.
func (x *exchange) measure(body func(io.Writer) error) func(io.Writer) error {
	var whole bytes.Buffer
	_ = body(&whole)
	x.w.Header().Set("Content-Length", strconv.Itoa(whole.Len()))
	return func(w io.Writer) error {
		if _, err := w.Write(whole.Next(max(whole.Len()-1, 0))); err != nil {
			return err
		}
		// With the last byte the client may send its next request.
		x.leave()
		_, err := whole.WriteTo(w)
		return err
	}
}

func (c *cut) shorten(body func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error { return body(cutWriter{w, c}) }
}

type cutWriter struct {
	w io.Writer
	*cut
}

func (c cutWriter) Write(p []byte) (int, error) {
	n, err := c.w.Write(p[:min(int64(len(p)), c.left)])
	c.left -= int64(n)
	if err == nil && n < len(p) {
		err = errCut
	}
	return n, err
}

// clientWriter writes to the client, and gives up on one that stops reading.
type clientWriter struct{ *exchange }

func (w clientWriter) Write(p []byte) (written int, err error) {
	for piece := range slices.Chunk(p, writeSize) {
		if limit := w.settings.HangUpAfter; limit > 0 {
			_ = http.NewResponseController(w.w).SetWriteDeadline(time.Now().Add(limit))
		}
		n, err := w.w.Write(piece)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

// end breaks off a body that has begun.
func (x *exchange) end(ending Ending) {
	_ = http.NewResponseController(x.w).Flush()
	switch ending {
	case Stall:
		<-x.r.Context().Done()
	case Drop, Reset:
		x.hangUp(ending)
	}
}

func (x *exchange) hangUp(ending Ending) {
	x.leave()
	conn, _, err := http.NewResponseController(x.w).Hijack()
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	if tcp, ok := conn.(*net.TCPConn); ok && ending == Reset {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}
