package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"tap-workday-raas/tap/fault"
)

// merge builds one tree of every column that the report, the state, add_columns or the catalog has.
func (r *resolver) merge() error {
	if err := r.mergeSource(r.root, r.source); err != nil {
		return err
	}
	if r.History {
		if err := r.mergeSource(r.root, []Column{{Name: AsOf, Type: Date}}); err != nil {
			return err
		}
	}
	entries, err := r.known.parse(r.resync)
	if err != nil {
		return err
	}
	r.hasState = len(entries) > 0
	for _, was := range r.follow(entries) {
		r.mergeEntry(was)
	}
	for _, name := range r.Add {
		if !r.isOptional(name) {
			r.mergeDeclared(r.root, name)
		}
	}
	r.mergeListed(r.root, r.selection.Columns)
	return nil
}

func (r *resolver) addColumn(group *node, name string, source Type, from origin) *node {
	n := group.addChild(Column{Name: name, As: targetName(name, r.SnakeCase), Type: source}, from)
	if as, by := r.namer.name(n.path); by != "" {
		n.rename(as, by)
	}
	return n
}

func (r *resolver) mergeSource(group *node, columns []Column) error {
	for _, column := range columns {
		if group.exact[column.Name] != nil {
			return DuplicateName(column.Name)
		}
		n := r.addColumn(group, column.Name, column.Type, inSchema)
		if err := cmp.Or(CheckSize(len(group.children), len(n.path)), r.mergeSource(n, column.Children)); err != nil {
			return err
		}
	}
	return nil
}

// mergeEntry links a state's entry to its column, which it adds if the report lacks it.
func (r *resolver) mergeEntry(was entry) {
	switch group, name := r.root.groupOf(was.path); {
	case group == nil: // its group has changed type
		if n := r.root.lastOn(was.path); was.deselected && n != r.root {
			n.hadDeselected = true
		}
	case group.exact[name] != nil:
		group.exact[name].was = &was
	case was.origin == declared && r.resync && !was.deselected: // add_columns makes it again, unless it was a typo
	case was.origin == inSchema || group.origin == gone:
		r.addColumn(group, name, was.source, gone).was = &was
	default:
		r.addColumn(group, name, was.source, was.origin).was = &was
	}
}

// mergeDeclared makes a text column of a name in add_columns that matches none.
func (r *resolver) mergeDeclared(group *node, name string) {
	if len(group.find(name)) > 0 || group == r.root && IsAdded(name) {
		return
	}
	for inner, rest := range group.groupsIn(name) {
		if inner.origin != gone {
			r.mergeDeclared(inner, rest)
		}
		return
	}
	if len(group.path) < MaxDepth {
		r.addColumn(group, strings.TrimSpace(name), Text, declared)
	}
}

// mergeListed links the catalog's columns to a group's children, and adds the rest as gone.
func (r *resolver) mergeListed(group *node, listed []Listed) {
	group.childrenListed = len(listed) > 0
	unmatched := make(map[string]*Listed, len(listed))
	for i := range listed {
		unmatched[listed[i].Name] = &listed[i]
	}
	for _, n := range group.children {
		if own := unmatched[targetName(n.Name, r.SnakeCase)]; own != nil && n.renamedBy != "" {
			n.deselectedByOwnName = !own.Selected
		}
	}
	// A catalog may date from before rename_columns or column_names changed, so every spelling counts as exact.
	for _, spelling := range []func(*node) string{
		func(n *node) string { return n.As },
		func(n *node) string { return cmp.Or(n.was, &entry{}).As },
		func(n *node) string { return targetName(n.Name, r.SnakeCase) },
		func(n *node) string { return targetName(n.Name, !r.SnakeCase) },
	} {
		candidates := maps.Clone(unmatched) // two columns may have one snake_case name
		for _, n := range group.children {
			if n.listed == nil && len(candidates) > 0 {
				name := spelling(n)
				n.listed = candidates[name]
				delete(unmatched, name)
			}
		}
	}
	for i, each := range listed {
		switch meant := group.named(each.Name); {
		case unmatched[each.Name] == nil, group == r.root && isMetadata(each.Name):
		case !each.Selected && len(meant) > 0: // a loose spelling can hide a column, but not select one
			for _, n := range meant {
				n.listed = &listed[i]
			}
		default:
			group.addChild(Column{Name: each.Name, As: each.Name, Type: cmp.Or(each.Type, Text)}, gone).listed = &listed[i]
		}
	}
	for _, n := range group.children {
		if n.listed != nil && n.source == Group {
			r.mergeListed(n, n.listed.Children)
		}
	}
}

// isMetadata reports whether the tap or a loader adds a column of this name.
func isMetadata(name string) bool {
	return IsAdded(name) || strings.HasPrefix(name, "_sdc_") || strings.HasPrefix(name, "_airbyte_")
}

// mergeFound adds the columns that only the rows have, and lists them.
func (r *resolver) mergeFound() (found []*node, err error) {
	for _, path := range r.found {
		group, name := r.root.groupOf(path)
		if group == nil || group.exact[name] != nil && group.exact[name].origin != gone {
			continue
		}
		for _, other := range slices.Concat(group.named(name), group.named(targetName(name, r.SnakeCase))) {
			if other.origin == declared && other.Use == Sent {
				return nil, fault.Config.Errorf("add_columns has %q, but the rows spell it %q", other.Name, name).
					WithFix("spell it as the rows do, then run once with --resync NAME")
			}
		}
		if former := group.exact[name]; former != nil { // it has left the XSD, but not the rows
			group.children = slices.DeleteFunc(group.children, func(n *node) bool { return n == former })
		}
		n := r.addColumn(group, name, Text, inRows)
		n.justFound = true
		found = append(found, n)
		if err := CheckSize(len(found), len(path)); err != nil {
			return nil, err
		}
	}
	return found, nil
}
