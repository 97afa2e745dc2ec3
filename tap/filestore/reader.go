package filestore

import (
	"cmp"
	"errors"
	"io"

	openpgp "github.com/ProtonMail/go-crypto/openpgp/v2"

	"tap-workday-raas/tap/fault"
)

// One round of gzip cannot shrink anything to less than a thousandth. A file
// that grows by more than maxExpansion, once past smallFile, is no report.
const (
	maxExpansion = 2000
	smallFile    = 64 << 20
)

// Reader gives a file's decoded bytes, and checks why they end.
type Reader struct {
	stored  *download
	decoded io.Reader
	count   int64
	err     error
}

// openReader takes a download that has started, so that the check costs no round trip.
func openReader(d *download, keys openpgp.EntityList) (*Reader, error) {
	r := &Reader{stored: d}
	err := d.session.checkUnchanged(d.ctx, d.file)
	if err == nil {
		if r.decoded, err = unwrap(d, d.file.Size, keys); err != nil {
			err = r.cause(err)
		}
	}
	if err != nil {
		r.stored.stop()
		return nil, err
	}
	return r, nil
}

func (r *Reader) Read(p []byte) (int, error) {
	if err := cmp.Or(r.err, r.stored.ctx.Err()); err != nil {
		return 0, err
	}
	n, err := r.decoded.Read(p)
	if r.count += int64(n); r.count > smallFile && r.count/maxExpansion > r.stored.file.Size {
		err = fault.Limit.Errorf("it expands to more than %d times its size", maxExpansion).WithFix(deliverAgain)
	}
	if err != nil {
		r.err = r.cause(err)
	}
	return n, r.err
}

// cause finds why reading ended. A file that changed, or a connection that
// broke, looks like damage to gzip and PGP, so those are ruled out first.
func (r *Reader) cause(end error) error {
	d := r.stored
	changed := d.session.checkUnchanged(d.ctx, d.file)
	if errors.Is(changed, fault.FileChanging) {
		return changed
	}
	if err := cmp.Or(d.err, changed); err != nil {
		return err
	}
	if damage, ok := errors.AsType[*fault.Error](end); ok {
		return damage.In("file %q", d.file.Name)
	}
	return end
}

// ReadAhead makes the download fast. Until then it holds little memory, so that many files can be open.
func (r *Reader) ReadAhead() { r.stored.widen() }

// Plain says of a file that has been read to its end whether it had no gzip or PGP layer.
func (r *Reader) Plain() bool { return r.count == r.stored.file.Size }

// Close stops the download. It may be called during a Read.
func (r *Reader) Close() error {
	r.stored.stop()
	return nil
}
