package catalog

import "slices"

// node is one column, with all that the report, the state, the catalog and the
// config say about it. The root stands for the row.
type node struct {
	Column      // the outcome, without Children
	source Type // in Workday
	origin origin
	path   Path

	parent   *node
	children []*node
	exact    map[string]*node   // the children, by Name
	loose    map[string][]*node // and by the [LooseName] of Name and of its snake_case form
	renamed  map[string][]*node // and those that rename_columns names, by the [bareName] of As

	was            *entry  // nil if the state lacks it
	listed         *Listed // nil if the catalog lacks it
	childrenListed bool    // by the catalog
	justFound      bool    // in this run's rows

	renamedBy           string // the name in rename_columns that means it
	deselectedByOwnName bool   // the catalog turns off the name that it would have without rename_columns

	excluded, hashed, key bool // by the config
	omitted               bool // include_columns is set, and does not cover it
	included              bool // it or a child is named in include_columns
	covered               bool // it or a group around it is named in include_columns
	allowed               bool // by add_columns
	deselected            bool // by this catalog or an earlier one
	suspect               bool // it may be a hidden column under a new name
	hadDeselected         bool // among its children, while it was a group
}

func (n *node) addChild(column Column, from origin) *node {
	child := &node{Column: column, source: column.Type, origin: from, parent: n, path: n.path.Child(column.Name)}
	if n.exact == nil {
		n.exact, n.loose = map[string]*node{}, map[string][]*node{}
	}
	n.children, n.exact[child.Name] = append(n.children, child), child
	for _, loose := range slices.Compact([]string{LooseName(child.Name), LooseName(child.As)}) {
		n.loose[loose] = append(n.loose[loose], child)
	}
	return child
}

// rename gives a column the name that rename_columns has for it.
func (n *node) rename(as, by string) {
	if n.parent.renamed == nil {
		n.parent.renamed = map[string][]*node{}
	}
	n.As, n.renamedBy = as, by
	n.parent.renamed[bareName(as)] = append(n.parent.renamed[bareName(as)], n)
}

// descendants lists every node below n, each group before its children.
func (n *node) descendants() (all []*node) {
	for _, child := range n.children {
		all = append(append(all, child), child.descendants()...)
	}
	return all
}

// groupOf gives the group that a path's last name belongs in, or nil if there is none.
func (n *node) groupOf(path Path) (group *node, name string) {
	for _, name := range path[:len(path)-1] {
		if n = n.exact[name]; n == nil || n.source != Group {
			return nil, ""
		}
	}
	return n, path[len(path)-1]
}

// lastOn follows a path as far as there are nodes.
func (n *node) lastOn(path Path) *node {
	if len(path) == 0 || n.exact[path[0]] == nil {
		return n
	}
	return n.exact[path[0]].lastOn(path[1:])
}

// columns gives the outcome for n's children.
func (n *node) columns() (columns []Column) {
	for _, child := range n.children {
		if child.origin != gone {
			column := child.Column
			column.Children = child.columns()
			columns = append(columns, column)
		}
	}
	return columns
}

func pathsOf(nodes []*node) (paths Paths) {
	for _, n := range nodes {
		paths = append(paths, n.path)
	}
	return paths
}
