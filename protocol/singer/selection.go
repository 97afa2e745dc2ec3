package singer

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"tap-workday-raas/catalog"
)

// flag is a boolean that may be in quotes, as one from an environment variable is.
type flag bool

func (f *flag) UnmarshalJSON(text []byte) error {
	if word := strings.ToLower(strings.Trim(string(text), `"`)); word == "true" || word == "false" {
		text = []byte(word)
	}
	return json.Unmarshal(text, (*bool)(f))
}

// metadataTree is the metadata of a stream or a column, and of the columns inside it.
type metadataTree struct {
	metadata
	children map[string]*metadataTree
}

// maxBreadcrumb is far past the deepest group. It bounds the recursion over a tree.
const maxBreadcrumb = 1000

func newTree(annotations []annotation) *metadataTree {
	root := &metadataTree{}
	for _, each := range annotations {
		if path, ok := columnPath(each.Breadcrumb); ok {
			node := root
			for _, name := range path {
				node = node.child(name)
			}
			node.merge(each.Metadata)
		}
	}
	return root
}

// columnPath takes the names from a breadcrumb, with or without "items" after a group.
func columnPath(breadcrumb []string) (path []string, ok bool) {
	for len(breadcrumb) > 0 {
		if breadcrumb[0] == "items" {
			breadcrumb = breadcrumb[1:]
		}
		if len(breadcrumb) < 2 || len(breadcrumb) > maxBreadcrumb || breadcrumb[0] != "properties" {
			return nil, false
		}
		path, breadcrumb = append(path, breadcrumb[1]), breadcrumb[2:]
	}
	return path, true
}

func (t *metadataTree) child(name string) *metadataTree {
	if t.children == nil {
		t.children = map[string]*metadataTree{}
	}
	if t.children[name] == nil {
		t.children[name] = &metadataTree{}
	}
	return t.children[name]
}

// merge adds a further entry for the same stream or column. Where two disagree
// on selecting it, it stays out.
func (m *metadata) merge(more metadata) {
	if m.Selected == nil || more.Selected != nil && !bool(*more.Selected) {
		m.Selected = more.Selected
	}
	m.Inclusion = cmp.Or(more.Inclusion, m.Inclusion)
	m.ByDefault = cmp.Or(more.ByDefault, m.ByDefault)
	m.Method = cmp.Or(more.Method, m.Method)
	m.WorkdayType = cmp.Or(more.WorkdayType, m.WorkdayType)
	if more.Key != nil {
		m.Key = more.Key
	}
	if more.DiscoveredKey != nil {
		m.DiscoveredKey = more.DiscoveredKey
	}
}

func (m *metadata) selected(otherwise bool) bool {
	switch m.Inclusion {
	case unsupported:
		return false
	case automatic:
		return true
	}
	return bool(*cmp.Or(m.Selected, m.ByDefault, new(flag(otherwise))))
}

// apply sets Selected and Source on the columns of a selected stream or group.
func (t *metadataTree) apply(inSchema []catalog.Listed) []catalog.Listed {
	columns := t.union(inSchema)
	for i := range columns {
		column := &columns[i]
		node := t.children[column.Name]
		column.Source = node.WorkdayType
		column.Selected = node.selected(true)
		column.Children = node.apply(column.Children)
		if !column.Selected {
			deselectAll(column.Children)
		}
	}
	return columns
}

// union lists the columns of both the schema and the metadata. One that was cut
// out of the schema is listed as deselected, or it would come back as a new one.
func (t *metadataTree) union(inSchema []catalog.Listed) []catalog.Listed {
	t.mergeOtherCases(inSchema)
	columns, rest := inSchema, maps.Clone(t.children)
	for _, column := range inSchema {
		delete(rest, column.Name)
		if node := t.child(column.Name); !column.Selected {
			node.Selected = new(flag(false))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(rest)) {
		columns = append(columns, catalog.Listed{Name: name})
		if len(inSchema) > 0 {
			rest[name].Inclusion = unsupported
		}
	}
	return columns
}

// mergeOtherCases gives each column the metadata that names it in another
// case, or a deselection typed by hand would be lost.
func (t *metadataTree) mergeOtherCases(inSchema []catalog.Listed) {
	exact, folded := map[string]bool{}, map[string]string{}
	for _, column := range inSchema {
		exact[column.Name], folded[strings.ToLower(column.Name)] = true, column.Name
	}
	for _, typed := range slices.Sorted(maps.Keys(t.children)) {
		if name, ok := folded[strings.ToLower(typed)]; ok && !exact[typed] {
			t.child(name).mergeTree(t.children[typed])
			delete(t.children, typed)
		}
	}
}

func (t *metadataTree) mergeTree(other *metadataTree) {
	t.merge(other.metadata)
	for name, child := range other.children {
		t.child(name).mergeTree(child)
	}
}

func deselectAll(columns []catalog.Listed) {
	for i, column := range columns {
		columns[i].Selected = false
		deselectAll(column.Children)
	}
}
