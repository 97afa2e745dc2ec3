package singer

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"tap-workday-raas/catalog"
	"tap-workday-raas/protocol"
	"tap-workday-raas/tap/fault"
)

var workers = catalog.Stream{Name: "workers", Key: []string{"ID"}, Incremental: true, Columns: []catalog.Column{
	{Name: "Employee_ID", As: "ID", Type: catalog.Text},
	{Name: "Salary", As: "Salary", Type: catalog.Decimal, Form: catalog.Hashed},
	{Name: "SSN", As: "SSN", Type: catalog.Text, Use: catalog.Off},
	{Name: "Pay", As: "Pay", Type: catalog.Group, Children: []catalog.Column{{Name: "From", As: "From", Type: catalog.Date}}},
}}

func discover(t *testing.T, streams ...catalog.Stream) string {
	var out bytes.Buffer
	if err := WriteCatalog(protocol.NewWriter(t.Context(), &out), streams); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// read reads a catalog of one stream, w, with these further members.
func read(t *testing.T, members string) []catalog.Selection {
	t.Helper()
	selections, err := ReadCatalog(save(t, `{"streams":[{"tap_stream_id":"w",`+members+`}]}`))
	if err != nil || selections == nil {
		t.Fatalf("got %v, error %v", selections, err)
	}
	return selections
}

// at is a metadata entry whose breadcrumb is given with spaces between its words.
func at(breadcrumb, members string) string {
	var words []string
	for word := range strings.FieldsSeq(breadcrumb) {
		words = append(words, protocol.Quote(word))
	}
	return `{"breadcrumb":[` + strings.Join(words, ",") + `],"metadata":{` + members + `}}`
}

func root(members string) string { return `"metadata":[` + at("", members) + `]` }

const on, off = `"selected":true`, `"selected":false`

func TestDiscovery(t *testing.T) {
	got := discover(t, workers, catalog.Stream{Name: "plain"})
	for path, want := range map[string]string{
		"streams.#.tap_stream_id":                                 `["workers","plain"]`,
		"streams.#.key_properties":                                `[["ID"],[]]`,
		"streams.#.metadata.0.metadata.table-key-properties":      `[["ID"],[]]`,
		"streams.#.metadata.0.metadata.forced-replication-method": `["INCREMENTAL","FULL_TABLE"]`,
		"streams.0.metadata.#.breadcrumb":                         `[[],["properties","ID"],["properties","Salary"],["properties","Pay"],["properties","Pay","properties","From"]]`,
		"streams.0.metadata.#.metadata.inclusion":                 `["available","automatic","available","available","available"]`,
	} {
		if found := gjson.Get(got, path+"|@ugly").Raw; found != want {
			t.Errorf("%s is %s, want %s", path, found, want)
		}
	}
	for line := range strings.Lines(got) {
		if len(line) > 100 {
			t.Fatalf("the catalog is not indented: %s", line)
		}
	}
	if empty := discover(t); gjson.Get(empty, "streams").Raw != "[]" {
		t.Errorf("no streams gave %s", empty)
	}
}

func TestADiscoveredCatalogSelectsEverything(t *testing.T) {
	got, err := ReadCatalog(save(t, discover(t, workers, catalog.Stream{Name: "plain"})))
	want := []catalog.Selection{{Stream: "workers", Columns: []catalog.Listed{
		{Name: "ID", Selected: true, Type: catalog.Text, Source: catalog.Text},
		{Name: "Salary", Selected: true, Type: catalog.Text, Source: catalog.Decimal},
		{Name: "Pay", Selected: true, Type: catalog.Group, Source: catalog.Group, Children: []catalog.Listed{
			{Name: "From", Selected: true, Type: catalog.Date, Source: catalog.Date},
		}},
	}}, {Stream: "plain"}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestStreamSelection(t *testing.T) {
	for name, c := range map[string]struct {
		members string
		want    int
	}{
		"no metadata at all is on":           {`"metadata":null`, 1},
		"neither key is off":                 {root(`"inclusion":"available"`), 0},
		"selected-by-default is on":          {root(`"selected-by-default":true,"selected":null`), 1},
		"selected beats its default":         {root(`"selected-by-default":true,` + off), 0},
		"automatic beats selected":           {root(`"inclusion":"automatic",` + off), 1},
		"unsupported beats selected":         {root(`"inclusion":"unsupported",` + on), 0},
		"true may be in quotes":              {root(`"selected":"True"`), 1},
		"an old catalog selects in schema":   {`"schema":{` + on + `},` + root(""), 1},
		"an old catalog deselects there":     {`"schema":{` + off + `}`, 0},
		"an unselected stream is not judged": {root(off + `,"replication-method":"LOG_BASED"`), 0},
	} {
		t.Run(name, func(t *testing.T) {
			if got := read(t, c.members); len(got) != 1 || got[0].Deselected != (c.want == 0) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func selectedPaths(prefix string, columns []catalog.Listed) (paths []string) {
	for _, column := range columns {
		path := prefix + column.Name
		if !column.Selected {
			path = "-" + path
		}
		paths = append(append(paths, path), selectedPaths(prefix+column.Name+".", column.Children)...)
	}
	return paths
}

func TestColumnSelection(t *testing.T) {
	const schema = `"schema":{"properties":{"A":{},"G":{"type":"array","items":{"type":"object","properties":{"X":{},"items":{}}}}}},`
	const a, g, x, items = "properties A", "properties G", "properties G properties X", "properties G properties items"
	for name, c := range map[string]struct {
		schema  string
		entries []string
		want    string
	}{
		"a column follows its stream":               {schema, nil, "A G G.X G.items"},
		"a column can be deselected":                {schema, []string{at(a, off)}, "-A G G.X G.items"},
		"selected-by-default counts":                {schema, []string{at(a, `"selected-by-default":false`)}, "-A G G.X G.items"},
		"in any case":                               {schema, []string{at(a, on), at("properties a", off), at("properties g properties x", off)}, "-A G -G.X G.items"},
		"but an exact name means that column alone": {`"schema":{"properties":{"A":{},"a":{}}},`, []string{at("properties a", off)}, "A -a"},
		"a key cannot be deselected":                {schema, []string{at(a, `"inclusion":"automatic",`+off)}, "A G G.X G.items"},
		"a group takes its columns out with it":     {schema, []string{at(g, off), at(x, `"inclusion":"automatic"`)}, "A -G -G.X -G.items"},
		"a group's column can be deselected":        {schema, []string{at(items, off)}, "A G G.X -G.items"},
		"its breadcrumb may go through items":       {schema, []string{at("properties G items properties X", off)}, "A G -G.X G.items"},
		"of two entries, the deselection wins":      {schema, []string{at("properties G items properties X", off), at(x, on)}, "A G -G.X G.items"},
		"a group selected alone selects no column":  {schema, []string{at(g, on), at(x, off), at(items, off)}, "A G -G.X -G.items"},
		"a column cut from the schema stays out":    {schema, []string{at("properties B", on)}, "A G G.X G.items -B"},
		"other breadcrumbs are ignored":             {schema, []string{at("properties G items", off), at("A", off)}, "A G G.X G.items"},
		"with no schema, the metadata lists":        {"", []string{at(a, off), at("properties B", on)}, "-A B"},
		"an old catalog deselects in its schema":    {`"schema":{"properties":{"A":{` + off + `},"B":{}}},`, nil, "-A B"},
		"with neither, nothing is listed":           {"", nil, ""},
	} {
		t.Run(name, func(t *testing.T) {
			selection := read(t, c.schema+`"metadata":[`+strings.Join(append(c.entries, at("", on)), ",")+`]`)[0]
			if got := strings.Join(selectedPaths("", selection.Columns), " "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestKey(t *testing.T) {
	const found = on + `,"discovered-key-properties":["A"],`
	for name, c := range map[string]struct {
		members string
		want    []string
	}{
		"no key is none":                          {`"key_properties":[],` + root(on), nil},
		"the Python tap's is in the metadata":     {root(on + `,"table-key-properties":["A"]`), []string{"A"}},
		"an unedited key leaves it to the config": {`"key_properties":["A"],` + root(found+`"table-key-properties":["A"]`), nil},
		"key_properties is enough":                {`"key_properties":["A","B"]`, []string{"A", "B"}},
		"an edit to the metadata wins":            {`"key_properties":["A"],` + root(found+`"table-key-properties":["B"]`), []string{"B"}},
		"an edit to key_properties wins":          {`"key_properties":["B"],` + root(found+`"table-key-properties":["A"]`), []string{"B"}},
		"Meltano's underscored copy wins":         {`"key_properties":["A"],"table_key_properties":["B"],` + root(found+`"table-key-properties":["A"]`), []string{"B"}},
		"a key can be added to none":              {`"key_properties":["B"],` + root(on+`,"discovered-key-properties":[],"table-key-properties":[]`), []string{"B"}},
		"an empty list hides no key":              {`"key_properties":["B"],` + root(on+`,"table-key-properties":[]`), []string{"B"}},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, read(t, c.members)[0].Key); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestOnlyTheUserAsksForAFullRefresh(t *testing.T) {
	for members, want := range map[string]bool{
		root(on + `,"replication-method":"full_table"`):                                       true,
		`"replication_method":"FULL_TABLE"`:                                                   true,
		`"replication_method":"FULL_TABLE",` + root(on+`,"replication-method":"INCREMENTAL"`): false,
		root(on + `,"forced-replication-method":"FULL_TABLE"`):                                false,
	} {
		if got := read(t, members)[0].FullRefresh; got != want {
			t.Errorf("%s: got %v", members, got)
		}
	}
}

func TestBadCatalogs(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"an empty file":          {``, `"streams"`},
		"a list":                 {`[]`, `"streams"`},
		"no streams":             {`{"reports":[]}`, `"streams"`},
		"an Airbyte catalog":     {`{"streams":[{"stream":{"name":"w"}}]}`, `"stream" has the wrong type of value: text belongs there`},
		"a stream with no name":  {`{"streams":[{"stream":"w"},null]}`, "number 2 has no name"},
		"a stream listed twice":  {`{"streams":[{"stream":"w"},{"tap_stream_id":"w"}]}`, `"w" is listed twice`},
		"selected is not a flag": {`{"streams":[{"stream":"w",` + root(`"selected":"maybe"`) + `}]}`, `"selected" has the wrong type of value: true or false`},
		"a key is not a list":    {`{"streams":[{"stream":"w","key_properties":"ID"}]}`, `"key_properties" has the wrong type of value: a list`},
		"an unknown method":      {`{"streams":[{"stream":"w","replication_method":"LOG_BASED"}]}`, `stream "w": replication-method "LOG_BASED"`},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := ReadCatalog(save(t, c.text)); !errors.Is(err, fault.Catalog) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want a catalog fault with %q", err, c.want)
			}
		})
	}
}
