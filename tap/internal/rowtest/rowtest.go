// Package rowtest holds what the tests of the encoder and of its formats share.
package rowtest

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/row"
)

// Column returns a column that is sent under its own name.
func Column(name string, kind catalog.Type) catalog.Column {
	return catalog.Column{Name: name, As: name, Type: kind}
}

// Group returns a group of children.
func Group(name string, children ...catalog.Column) catalog.Column {
	return catalog.Column{Name: name, As: name, Type: catalog.Group, Children: children}
}

// As returns c in another form.
func As(form catalog.Form, c catalog.Column) catalog.Column {
	c.Form = form
	return c
}

// Off returns c deselected.
func Off(c catalog.Column) catalog.Column {
	c.Use = catalog.Off
	return c
}

// LayoutOf returns a layout whose hash key is that of [Hashed].
func LayoutOf(columns ...catalog.Column) row.Layout {
	return row.Layout{Columns: columns, HashKey: []byte("key")}
}

// Report returns the JSON of a report.
func Report(rows ...string) string { return `{"Report_Entry":[` + strings.Join(rows, ",") + `]}` }

// Hashed returns the JSON value of a hashed cell.
func Hashed(text string) string {
	mac := hmac.New(sha256.New, []byte("key"))
	mac.Write([]byte(text))
	return fmt.Sprintf(`"%x"`, mac.Sum(nil))
}

// Output is all that a body gave.
type Output struct {
	Rows, Digests []byte
	Stats         row.Stats
	Err           error
}

// Emit keeps a batch.
func (o *Output) Emit(b row.Batch) error {
	if bytes.Count(b.Rows, []byte{'\n'}) != b.Count {
		return errors.New("the batch's count is not its number of lines")
	}
	o.Rows, o.Digests = append(o.Rows, b.Rows...), append(o.Digests, b.Digests...)
	return nil
}

// Read reads a body with a new encoder.
func Read(t testing.TB, format row.Format, layout row.Layout, r io.Reader) (o Output) {
	t.Helper()
	o.Stats, o.Err = format(t.Context(), row.NewEncoder(layout), r, o.Emit)
	return o
}

// WantRows checks that the body gave just these rows.
func (o Output) WantRows(t *testing.T, rows ...string) {
	t.Helper()
	if o.Err != nil {
		t.Fatal(o.Err)
	}
	if diff := cmp.Diff(strings.Join(append(rows, ""), "\n"), string(o.Rows)); diff != "" {
		t.Error(diff)
	}
	if o.Stats.Rows != int64(len(rows)) {
		t.Errorf("counted %d rows, want %d", o.Stats.Rows, len(rows))
	}
}

// WantFault checks the code and some words of the error, and that it does not quote SECRET, which tests put in cells.
func (o Output) WantFault(t *testing.T, code *fault.Code, words ...string) {
	t.Helper()
	if !errors.Is(o.Err, code) {
		t.Fatalf("got %v, want a fault of code %s", o.Err, code)
	}
	message := o.Err.Error() + "; " + fault.From(o.Err).Fix
	for _, word := range words {
		if !strings.Contains(message, word) {
			t.Errorf("%q lacks %q", message, word)
		}
	}
	if strings.Contains(message, "SECRET") {
		t.Errorf("%q quotes a value", message)
	}
}

// A column named V of each type.
var (
	Text     = Column("V", catalog.Text)
	Decimal  = Column("V", catalog.Decimal)
	Boolean  = Column("V", catalog.Boolean)
	Date     = Column("V", catalog.Date)
	DateTime = Column("V", catalog.DateTime)
	List     = Group("V", Column("A", catalog.Decimal), Column("B", catalog.Text))
)

// Keyed returns a layout with a key, given as names between spaces, that sends found columns.
func Keyed(key string, columns ...catalog.Column) row.Layout {
	layout := LayoutOf(columns...)
	layout.Key, layout.Rename = strings.Fields(key), func(path catalog.Path) string { return path[len(path)-1] }
	return layout
}

// EveryForm has a column of each type and form.
var EveryForm = []catalog.Column{
	Column("t", catalog.Text), Column("n", catalog.Decimal), Column("b", catalog.Boolean), Column("d", catalog.Date), Column("i", catalog.DateTime),
	As(catalog.Quoted, Column("q", catalog.Decimal)), As(catalog.Midnight, Column("m", catalog.Date)), As(catalog.AsSent, Column("s", catalog.DateTime)),
	As(catalog.Hashed, Column("h", catalog.Text)), As(catalog.Hashed, Column("k", catalog.Decimal)), Off(Column("o", catalog.Date)),
	Group("g", Column("t", catalog.Text), As(catalog.Lone, Group("l", Column("n", catalog.Decimal)))),
}

// endless repeats a block for ever.
type endless struct{ block, rest string }

func (e *endless) Read(buffer []byte) (int, error) {
	if e.rest == "" {
		e.rest = e.block
	}
	n := copy(buffer, e.rest)
	e.rest = e.rest[n:]
	return n, nil
}

// After returns start, followed by repeated for ever.
func After(start, repeated string) io.Reader {
	return io.MultiReader(strings.NewReader(start), &endless{block: strings.Repeat(repeated, 1000)})
}

// UTF16 encodes a file as little-endian UTF-16.
func UTF16(policy unicode.BOMPolicy, file string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, policy).NewEncoder().String(file)
	return encoded
}

// People is the layout of the sample files.
var People = LayoutOf(Column("ID", catalog.Text), Column("Name", catalog.Text), Column("Pay", catalog.Decimal))

// ManyColumns returns n text columns.
func ManyColumns(n int) (columns []catalog.Column) {
	for i := range n {
		columns = append(columns, Column(fmt.Sprint("Column_", i), catalog.Text))
	}
	return columns
}

// ReadFolded reads a body with Layout.Fold and rewrites it. It also returns the size before rewriting.
func ReadFolded(t testing.TB, format row.Format, layout row.Layout, body string) (o Output, size int) {
	layout.Fold = true
	e := row.NewEncoder(layout)
	rewriter := e.Rewriter(nil)
	o.Stats, o.Err = format(t.Context(), e, strings.NewReader(body), func(b row.Batch) error {
		size += len(b.Rows)
		if bytes.Count(b.Rows, []byte{'\n'}) != b.Count {
			return errors.New("a placeholder holds a newline")
		}
		b.Rows = rewriter.Rewrite(b.Rows, nil)
		return o.Emit(b)
	})
	return o, size
}
