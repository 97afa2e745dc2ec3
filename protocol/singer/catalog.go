package singer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tap-workday-raas/catalog"
	"tap-workday-raas/protocol"
	"tap-workday-raas/tap/fault"
)

// ReadCatalog returns what a catalog asks of each of its streams, never as nil.
func ReadCatalog(path string) ([]catalog.Selection, error) {
	return protocol.ReadCatalog[entry](path)
}

// Name implements [protocol.Entry].
func (e entry) Name() string { return cmp.Or(e.ID, e.Stream) }

// Selection implements [protocol.Entry].
func (e entry) Selection() (*catalog.Selection, error) {
	root := newTree(e.Metadata)
	root.Selected = cmp.Or(root.Selected, e.Selected, selectedInSchema(e.Schema))
	if !root.selected(len(e.Metadata) == 0) {
		return &catalog.Selection{Stream: e.Name(), Deselected: true}, nil
	}
	// forced-replication-method is what some discovery wrote, not what the user asks for.
	method := strings.ToUpper(cmp.Or(root.Method, e.Method, incremental))
	if method != fullTable && method != incremental {
		return nil, fault.Catalog.Errorf("replication-method %q is not supported", method).
			WithFix("use %s or %s, or leave it out", fullTable, incremental)
	}
	columns, err := protocol.ReadSchema(e.Schema)
	if err != nil {
		return nil, err
	}
	return &catalog.Selection{
		Stream:      e.Name(),
		Key:         e.key(root.metadata),
		FullRefresh: method == fullTable,
		Columns:     root.apply(columns),
	}, nil
}

// key finds the user's choice among the three places that can hold a key. Each
// tool edits some and leaves the rest, so the one that differs from discovery wins.
// A key that nobody edited is a copy of the config's, which may have changed since.
func (e entry) key(root metadata) []string {
	for _, key := range [][]string{e.TableKey, root.Key, e.Key} {
		if len(key) > 0 && !slices.Equal(key, root.DiscoveredKey) {
			return key
		}
	}
	return nil
}

// selectedInSchema reads the place where catalogs had it before there was metadata.
func selectedInSchema(schema []byte) *flag {
	if selected := gjson.GetBytes(schema, "selected"); selected.IsBool() {
		return new(flag(selected.Bool()))
	}
	return nil
}
