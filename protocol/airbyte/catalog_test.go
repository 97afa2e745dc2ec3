package airbyte

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"tap-workday-raas/catalog"
	"tap-workday-raas/protocol"
	"tap-workday-raas/tap/fault"
)

func save(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "input.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestDiscovery(t *testing.T) {
	got := written(t, func(w *protocol.Writer) error {
		return WriteCatalog(w, []catalog.Stream{{Name: "a"}, {Name: "b", Key: []string{"X", "Y"}, Incremental: true}})
	})
	schema := gjson.GetBytes(Dialect.Schema(catalog.Stream{}), "@ugly").Raw
	want := `{"type":"CATALOG","catalog":{"streams":[` +
		`{"name":"a","json_schema":` + schema + `,"supported_sync_modes":["full_refresh"],"is_resumable":false},` +
		`{"name":"b","json_schema":` + schema + `,"supported_sync_modes":["full_refresh","incremental"],"source_defined_cursor":true,` +
		`"default_cursor_field":["_extracted_at"],"source_defined_primary_key":[["X"],["Y"]],"is_resumable":false}]}}` + "\n"
	if got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestReadCatalog(t *testing.T) {
	got, err := ReadCatalog(save(t, `{"streams":[
		{"stream":{"name":"a","namespace":null,"json_schema":{"properties":{"ID":{"type":["null","string"]}}}},
		 "sync_mode":"incremental","destination_sync_mode":"append_dedup","primary_key":[["ID"]],"sync_id":9},
		{"stream":{"name":"b","json_schema":{}},"sync_mode":"incremental","destination_sync_mode":"append","primary_key":[]},
		{"stream":{"name":"c","json_schema":null},"sync_mode":"full_refresh","destination_sync_mode":"overwrite_dedup","primary_key":null}]}`))
	want := []catalog.Selection{
		{Stream: "a", Key: []string{"ID"}, Closed: true, Columns: []catalog.Listed{{Name: "ID", Selected: true, Type: catalog.Text}}},
		{Stream: "b", Append: true, Closed: true},
		{Stream: "c", FullRefresh: true, Closed: true},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestBadCatalogs(t *testing.T) {
	for name, c := range map[string]struct{ stream, want string }{
		"an unknown sync mode": {`{"stream":{"name":"a"},"sync_mode":"INVALID"}`, `stream "a": sync_mode "INVALID"`},
		"no sync mode":         {`{"stream":{"name":"a"}}`, `sync_mode ""`},
		"a key inside a group": {`{"stream":{"name":"a"},"sync_mode":"incremental","primary_key":[["G","X"]]}`, `"G.X" is not a top-level`},
		"an unconfigured one":  {`{"name":"a","json_schema":{}}`, "has no name"},
		"a Singer stream":      {`{"stream":"a"}`, `"stream" has the wrong type of value: an object`},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := ReadCatalog(save(t, `{"streams":[`+c.stream+`]}`)); !errors.Is(err, fault.Catalog) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want a catalog fault with %q", err, c.want)
			}
		})
	}
}
