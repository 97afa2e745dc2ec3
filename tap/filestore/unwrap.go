package filestore

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	openpgp "github.com/ProtonMail/go-crypto/openpgp/v2"
	"github.com/klauspost/compress/gzip"

	"tap-workday-raas/tap/fault"
)

const (
	maxLayers   = 4  // of gzip and PGP, one inside another
	sniffSize   = 64 // enough of a file's start to tell its format
	layerBuffer = 64 << 10

	deliverAgain = "have Workday deliver the file again, and remove this copy"
)

// unwrap takes off each layer of gzip and PGP. It goes by content, since
// Workday lets a file have any name.
func unwrap(r io.Reader, size int64, keys openpgp.EntityList) (io.Reader, error) {
	for range maxLayers + 1 {
		in := bufio.NewReaderSize(r, int(min(max(size, 4<<10), layerBuffer)))
		head, err := in.Peek(sniffSize)
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return nil, err
		case bytes.HasPrefix(head, []byte("\x1f\x8b")):
			r, err = gunzip(in)
		case isArmoured(head):
			r, err = decryptArmoured(in, keys)
		case isPGP(head):
			r, err = decrypt(in, keys)
		case bytes.HasPrefix(head, []byte("PK\x03\x04")):
			return nil, fault.Response.Errorf("it is a zip archive or an Excel workbook").
				WithFix("have the report delivered as CSV or JSON, plain or compressed with gzip")
		default:
			return in, nil
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, fault.Limit.Errorf("it has more than %d layers of gzip and PGP", maxLayers).
		WithFix("compress and encrypt the file once each")
}

func gunzip(in io.Reader) (io.Reader, error) {
	const damage = "its gzip data is cut short or damaged"
	inflated, err := gzip.NewReader(in)
	if err != nil {
		return nil, damageFault(err, damage)
	}
	return &layer{content: inflated, damage: damage}, nil
}

// layer reads the content of a gzip or PGP layer. Its errors are faults, and are final.
type layer struct {
	content io.Reader
	damage  string       // what a failure to read means
	atEnd   func() error // an optional last check
	err     error
}

func (l *layer) Read(p []byte) (n int, err error) {
	if l.err != nil {
		return 0, l.err
	}
	n, err = l.content.Read(p)
	if err == io.EOF { //nolint:errorlint // a wrapped io.EOF is a failure
		if err = nil; l.atEnd != nil {
			err = l.atEnd()
		}
		l.err = io.EOF
	}
	if err != nil {
		l.err = damageFault(err, l.damage)
	}
	return n, l.err
}

// damageFault returns the fault of an outer layer, or else one for the damage.
// A library's own text is left out, since it may quote the file.
func damageFault(err error, damage string) error {
	if outer, ok := errors.AsType[*fault.Error](err); ok {
		return outer
	}
	return fault.Response.Errorf("%s", damage).WithFix(deliverAgain)
}
