package json

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v5"
	"pgregory.net/rapid"

	"tap-workday-raas/catalog"
	"tap-workday-raas/protocol"
	"tap-workday-raas/protocol/airbyte"
	"tap-workday-raas/protocol/singer"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/charset"
	"tap-workday-raas/tap/internal/dates"
	"tap-workday-raas/tap/internal/rowtest"
	"tap-workday-raas/tap/row"
)

// The reference is the plain way to do the encoder's job: encoding/json, maps and patterns.

const maxExponent = 100

var (
	errRefused     = errors.New("refused")
	decimalPattern = regexp.MustCompile(`^[+-]?(?:\d+\.?(\d*)|\.(\d+))(?:[eE]([+-]?\d+))?$`)
	offsetPattern  = `(Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)?$`
	datePattern    = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)` + offsetPattern)
	instantPattern = regexp.MustCompile(`^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(\.\d+)?` + offsetPattern)
)

func referenceReport(body []byte, columns []catalog.Column) ([]any, error) {
	body = bytes.TrimPrefix(body, []byte(charset.BOM))
	var top map[string]json.RawMessage
	if json.Unmarshal(body, &top) != nil || top == nil || top["error"] != nil || top["errors"] != nil {
		return nil, errRefused
	}
	if len(top) == 0 {
		return []any{}, nil
	}
	return referenceRows(top["Report_Entry"], columns)
}

func referenceRows(value json.RawMessage, columns []catalog.Column) ([]any, error) {
	var objects []map[string]json.RawMessage
	if bytes.HasPrefix(value, []byte("{")) {
		value = slices.Concat([]byte("["), value, []byte("]"))
	}
	if json.Unmarshal(value, &objects) != nil || objects == nil {
		return nil, errRefused
	}
	rows := []any{}
	for _, object := range objects {
		if object == nil {
			return nil, errRefused
		}
		row := map[string]any{}
		for _, c := range columns {
			if c.Use == catalog.Sent {
				var err error
				if row[c.As], err = referenceCell(object[c.Name], c); err != nil {
					return nil, err
				}
			}
			delete(object, c.Name)
		}
		for name, value := range object {
			if cell, _ := referenceCell(value, rowtest.Text); cell != nil {
				row[foundName(catalog.Path{strings.ReplaceAll(name, "\x00", "\uFFFD")})] = cell
			}
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func foundName(path catalog.Path) string { return "+" + path[len(path)-1] }

func referenceCell(value json.RawMessage, c catalog.Column) (any, error) {
	if value == nil || string(value) == "null" || string(value) == `""` && c.Type != catalog.Text {
		return nil, nil
	}
	if c.Type == catalog.Group {
		rows, err := referenceRows(value, c.Children)
		switch {
		case c.Form != catalog.Lone || err != nil:
			return rows, err
		case len(rows) > 1:
			return nil, errRefused
		default:
			return append(rows, nil)[0], nil
		}
	}
	var s string
	if json.Unmarshal(value, &s) != nil {
		var compact bytes.Buffer
		_ = json.Compact(&compact, value)
		s = string(bytes.Runes(compact.Bytes()))
	}
	s = strings.ReplaceAll(s, "\x00", "\uFFFD")
	switch {
	case c.Form == catalog.Hashed && s != "":
		return strings.Trim(rowtest.Hashed(s), `"`), nil
	case c.Type == catalog.Decimal:
		return referenceDecimal(s, c.Form)
	case c.Type == catalog.Date:
		return referenceDate(s, c.Form)
	case c.Type == catalog.DateTime:
		return referenceInstant(s, c.Form)
	case c.Type == catalog.Boolean:
		for word, value := range map[string]bool{"0": false, "false": false, "1": true, "true": true} {
			if strings.EqualFold(s, word) {
				return value, nil
			}
		}
		return nil, errRefused
	default:
		return s, nil
	}
}

func referenceDecimal(s string, form catalog.Form) (any, error) {
	match := decimalPattern.FindStringSubmatch(s)
	if match == nil {
		return nil, errRefused
	}
	exponent, _ := strconv.Atoi(match[3])
	if exponent > maxExponent || exponent < -maxExponent {
		return nil, errRefused
	}
	number, _ := new(big.Rat).SetString(s)
	digits := number.Abs(number).FloatString(max(0, len(match[1]+match[2])-exponent))
	if s[0] == '-' {
		digits = "-" + digits
	}
	if form == catalog.Quoted {
		return digits, nil
	}
	return json.Number(digits), nil
}

func referenceDate(s string, form catalog.Form) (any, error) {
	match := datePattern.FindStringSubmatch(s)
	if match == nil {
		return nil, errRefused
	}
	day, err := time.Parse(time.DateOnly, match[1])
	if err != nil || day.Year() == 0 {
		return nil, errRefused
	}
	if form == catalog.Midnight {
		return day.Format(time.RFC3339), nil
	}
	return match[1], nil
}

func referenceInstant(s string, form catalog.Form) (any, error) {
	const local = "2006-01-02T15:04:05"
	match := instantPattern.FindStringSubmatch(s)
	if match == nil {
		return nil, errRefused
	}
	instant, err := time.Parse(time.RFC3339, match[1]+match[3])
	if match[3] == "" {
		instant, err = time.ParseInLocation(local, match[1], dates.Pacific())
		wall, _ := time.Parse(local, match[1])
		instant = instant.In(time.FixedZone("", int(wall.Sub(instant).Seconds())))
		s += instant.Format("-07:00")
	}
	_, offset := instant.Zone()
	switch year := instant.UTC().Year(); {
	case err != nil || instant.Year() == 0:
		return nil, errRefused
	case form == catalog.AsSent && offset%60 == 0, year < 1 || year > 9999:
		return s, nil
	case strings.Trim(match[2], ".0") == "":
		return instant.UTC().Format(time.RFC3339), nil
	default:
		return instant.UTC().Format(local) + match[2] + "Z", nil
	}
}

// pieces is a reader that gives at most size bytes a call.
type pieces struct {
	io.Reader
	size int
}

func (p pieces) Read(buffer []byte) (int, error) {
	return p.Reader.Read(buffer[:min(len(buffer), p.size)])
}

// compare returns the encoder's rows, if it took the body, and how it differs from the reference.
func compare(t *testing.T, layout row.Layout, body []byte, piece int) (rows []any, diff string) {
	t.Helper()
	got := rowtest.Read(t, Read, layout, pieces{bytes.NewReader(body), piece})
	want, err := referenceReport(body, layout.Columns)
	switch {
	case got.Err != nil && fault.From(got.Err).Code == fault.Internal:
		return nil, got.Err.Error()
	case got.Err != nil && (err != nil || errors.Is(got.Err, fault.Limit) || strings.Contains(got.Err.Error(), "twice")):
		return nil, ""
	case got.Err != nil && !jsontext.Value(bytes.TrimPrefix(body, []byte(charset.BOM))).IsValid(jsontext.AllowInvalidUTF8(true)):
		return nil, "" // a key is there twice, and encoding/json looks only at the last
	case got.Err != nil || err != nil:
		return nil, cmp.Diff(errorText(err), errorText(got.Err))
	}
	rows = []any{}
	for line := range bytes.Lines(got.Rows) {
		var row any
		decoder := json.NewDecoder(bytes.NewReader(line))
		if decoder.UseNumber(); decoder.Decode(&row) != nil || !json.Valid(line) {
			return nil, "not JSON: " + string(line)
		}
		rows = append(rows, row)
	}
	return rows, cmp.Diff(want, rows)
}

func errorText(err error) string {
	if err == nil {
		return "no error"
	}
	return err.Error()
}

var samples = map[catalog.Type]*rapid.Generator[string]{
	catalog.Text:     rapid.StringMatching(`"([a-z {}\[\],:é東😀]|\\["\\/nt]|\\u(0000|001f|20ac|d83d|de00|fffd)){0,8}"|\{ "a" : \[1, "\}"\] \}|true|1\.50`),
	catalog.Decimal:  rapid.StringMatching(`"[+-]?(\d{1,20}\.?\d{0,5}|\.\d{1,3})(e-?\d)?"|-?[1-9]\.\d(E\d)?`),
	catalog.Boolean:  rapid.StringMatching(`"[01]"|true|false|"True"`),
	catalog.Date:     rapid.StringMatching(`"(19|20)\d\d-(0[1-9]|12)-(0[1-9]|2\d|31)(Z|-08:00)?"`),
	catalog.DateTime: rapid.StringMatching(`"(18|20)\d\d-(0[1-9]|1[0-2])-(0[1-9]|2\d|31)T([01]\d|23):[0-5]\d:[0-5]\d(\.000|\.\d{1,12})?(Z|[+-](0\d|14):[03]0)?"`),
}

func drawRows(t *rapid.T, columns []catalog.Column, most int) string {
	space := rapid.SampledFrom([]string{"", " ", "\r\n\t"}).Draw(t, "space")
	rows := make([]string, rapid.IntRange(0, most).Draw(t, "rows"))
	for i := range rows {
		var members []string
		shuffled := rapid.Permutation(append(slices.Clone(columns), rowtest.Column("new", catalog.Text))).Draw(t, "order")
		for _, c := range shuffled[rapid.IntRange(0, len(shuffled)).Draw(t, "absent"):] {
			members = append(members, strconv.Quote(c.Name)+space+":"+space+drawValue(t, c))
		}
		rows[i] = "{" + space + strings.Join(members, ","+space) + space + "}"
	}
	if len(rows) == 1 && rapid.Bool().Draw(t, "lone") {
		return rows[0]
	}
	return "[" + space + strings.Join(rows, space+","+space) + space + "]"
}

func drawValue(t *rapid.T, c catalog.Column) string {
	switch {
	case rapid.IntRange(0, 9).Draw(t, "empty") == 5:
		return rapid.SampledFrom([]string{`null`, `""`}).Draw(t, "nothing")
	case c.Form == catalog.Lone:
		return drawRows(t, c.Children, 1)
	case c.Type == catalog.Group:
		return drawRows(t, c.Children, 3)
	default:
		return samples[c.Type].Draw(t, c.Name)
	}
}

func TestRowsAgreeWithTheReferenceAndTheirSchema(t *testing.T) {
	layout := rowtest.LayoutOf(rowtest.EveryForm...)
	layout.Rename = foundName
	schemas := map[protocol.Dialect]*jsonschema.Schema{}
	for _, dialect := range []protocol.Dialect{singer.Dialect, airbyte.Dialect} {
		schemas[dialect] = jsonschema.MustCompileString("schema.json", `{"$schema":"http://json-schema.org/draft-07/schema#","allOf":[`+
			string(dialect.Schema(catalog.Stream{Columns: rowtest.EveryForm}))+`]}`) // draft 7 asserts formats
	}
	rapid.Check(t, func(r *rapid.T) {
		body := `{"Report_Entry":` + drawRows(r, rowtest.EveryForm, 5) + `}`
		rows, diff := compare(t, layout, []byte(body), rapid.IntRange(1, 300).Draw(r, "piece"))
		if diff != "" {
			r.Fatalf("%s\n%s", body, diff)
		}
		for _, row := range rows {
			for schema := range maps.Values(schemas) {
				if err := schema.Validate(row); err != nil {
					r.Fatal(err)
				}
			}
		}
	})
}

func FuzzJSON(f *testing.F) {
	f.Add([]byte(rowtest.Report(`{"t":"a\"}\u20ac","n":"-01.5e2","b":"1","d":"2024-02-29-08:00","i":"2024-01-31T23:30:00.120-08:00"}`, `{"x":{"y":[1]}}`)), uint8(3))
	f.Add([]byte(`{"a":[{}],"Report_Entry":{"q":".5","m":"2024-01-31","s":"2024-03-10T02:30:00","h":"\ud800","k":1,"o":[],"g":[{"l":{"n":1}},{"t":null}]}}`), uint8(200))
	f.Add([]byte(rowtest.Report(`{"b":"maybe","b":"0"}`)), uint8(3))
	layout := rowtest.LayoutOf(rowtest.EveryForm...)
	layout.Rename, layout.Key = foundName, []string{catalog.RowHash}
	f.Fuzz(func(t *testing.T, body []byte, piece uint8) {
		if _, diff := compare(t, layout, body, int(piece)+1); diff != "" {
			t.Error(diff)
		}
	})
}

func TestPlaceholdersExpandToTheSameBytes(t *testing.T) {
	layout := rowtest.LayoutOf(append(rowtest.ManyColumns(40), rowtest.Group("Lines", rowtest.ManyColumns(10)...))...)
	layout.Rename = foundName
	rapid.Check(t, func(r *rapid.T) {
		body := `{"Report_Entry":` + drawRows(r, layout.Columns, 3) + `}`
		want := decode(t, layout, body)
		if got, _ := rowtest.ReadFolded(t, Read, layout, body); got.Err != nil || string(got.Rows) != string(want.Rows) {
			r.Fatalf("got %s (%v), want %s", got.Rows, got.Err, want.Rows)
		}
	})
}
