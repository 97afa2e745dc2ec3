package json

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/charset"
	"tap-workday-raas/tap/internal/rowtest"
	"tap-workday-raas/tap/row"
)

func decode(t *testing.T, layout row.Layout, body string) rowtest.Output {
	t.Helper()
	return rowtest.Read(t, Read, layout, strings.NewReader(body))
}

func TestEnvelopes(t *testing.T) {
	a := []string{`{"V":"a"}`}
	for name, c := range map[string]struct {
		body string
		rows []string
	}{
		"an empty object is a quiet day": {" {\n} ", nil},
		"an empty list is a quiet day":   {`{"Report_Entry":[ ]}`, nil},
		"a lone row is a list of one":    {`{"Report_Entry":{"V":"a"},"b":1}`, a},
		"other keys are skipped":         {`{"a":{"Report_Entry":[{"error":"["}]},"Report\u005fEntry":[{"V":"a"}],"b":[{}]}`, a},
		"a byte order mark is skipped":   {charset.BOM + rowtest.Report(a...), a},
		"Workday's own layout":           {"{\n\"Report_Entry\": [{\n   \"V\": \"a\"\n},\n{\n   \"V\": \"Łódź 東京\"\n}]\n}", []string{a[0], `{"V":"Łódź 東京"}`}},
		"braces in text end no row":      {rowtest.Report(`{"V":"},{\"V\":\"\\"}`, `{"V":"\\\"}]}"}`), []string{`{"V":"},{\"V\":\"\\"}`, `{"V":"\\\"}]}"}`}},
	} {
		t.Run(name, func(t *testing.T) {
			decode(t, rowtest.LayoutOf(rowtest.Text), c.body).WantRows(t, c.rows...)
			rowtest.Read(t, Read, rowtest.LayoutOf(rowtest.Text), iotest.OneByteReader(strings.NewReader(c.body))).WantRows(t, c.rows...)
			rowtest.Read(t, Read, rowtest.LayoutOf(rowtest.Text), iotest.DataErrReader(strings.NewReader(c.body))).WantRows(t, c.rows...)
		})
	}
}

func TestWhatIsNoReportFails(t *testing.T) {
	for _, body := range []string{
		``, " \n", `<html>SECRET</html>`, `[]`, `"SECRET"`, `null`, `{"error":"SECRET"}`, `{"SECRET":1}`,
		`{"Report_Entry":[],"errors":[]}`, `{"Report_Entry":[],"Report_Entry":[]}`, `{"Report_Entry":null}`,
		`{"Report_Entry":[]}SECRET`, `{}{}`, `{}"`, rowtest.Report(`{}`, ``), rowtest.Report(``, `{}`), rowtest.Report(`{}{}`), rowtest.Report(`"SECRET"`),
		rowtest.Report(`{"V":"SECRET","V":"a"}`), rowtest.Report(`{"X":1,"\u0058":2}`), rowtest.Report(`{"V":{"SECRET":1,"SECRET":2}}`),
		rowtest.Report(`{"V":SECRET}`), rowtest.Report(`{"V":"SECRET}`, `{"V":"a"}`), rowtest.Report(`{"V":"\SECRET"}`), rowtest.Report("{\"V\":\"\n\"}"), rowtest.Report(`{"V":[}`),
	} {
		t.Run(body, func(t *testing.T) { decode(t, rowtest.LayoutOf(rowtest.Text), body).WantFault(t, fault.Response) })
	}
}

func TestABodyCutAtAnyByteFails(t *testing.T) {
	body := charset.BOM + `{"a":[12,true],"Report_Entry":[{"V":[{"A":1.5e1,"B":"東\"}\u20ac"}]} , {"V":null},{}],"b":"c"}`
	reset := errors.New("reset")
	for n := 1; n < len(body); n++ {
		code := fault.Cut
		if n == len(charset.BOM) {
			code = fault.Response
		}
		decode(t, rowtest.LayoutOf(rowtest.List), body[:n]).WantFault(t, code)
		if got := rowtest.Read(t, Read, rowtest.LayoutOf(rowtest.List), io.MultiReader(strings.NewReader(body[:n]), iotest.ErrReader(reset))); !errors.Is(got.Err, reset) {
			t.Errorf("a reset after %d bytes gave %v", n, got.Err)
		}
	}
}

func TestAWrongChecksumAfterTheLastRowFails(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = io.WriteString(w, rowtest.Report(`{}`))
	_ = w.Close()
	zipped.Bytes()[zipped.Len()-5]++
	r, _ := gzip.NewReader(&zipped)
	if got := rowtest.Read(t, Read, rowtest.LayoutOf(rowtest.Text), r); !errors.Is(got.Err, gzip.ErrChecksum) {
		t.Errorf("got %v", got.Err)
	}
}

func TestWhatCannotBeStoredIsReplacedAndCounted(t *testing.T) {
	got := decode(t, rowtest.LayoutOf(rowtest.Text), rowtest.Report(`{"V":"a\u0000b"}`, `{"V":"\ud800\ufffd`+"\uFFFD"+`\udc00"}`, "{\"V\":\"\xff\xe6\"}", "{\"V\":[\"\xff\"]}"))
	got.WantRows(t, `{"V":"a�b"}`, `{"V":"����"}`, `{"V":"��"}`, `{"V":"[\"�\"]"}`)
	if got.Stats.Replaced != 6 {
		t.Errorf("counted %d, want 6", got.Stats.Replaced)
	}
}
