package catalog

import (
	"iter"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"tap-workday-raas/tap/fault"
)

// LooseName is a name in lower case, with no space at either end. A name means the column
// that is spelt exactly so, and only if there is none, those with the same loose name.
func LooseName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

var wordBreaks = strings.NewReplacer("_", "", "-", "", " ", "")

// bareName makes HireDate and hire_date equal. A setting that hid a column by its former name
// in Workday must still match when the column is mapped back to that name in snake case.
func bareName(name string) string { return wordBreaks.Replace(LooseName(name)) }

// Find gives the top-level column that a user means by a name: Workday's or
// the target's, matched as [LooseName] says. Its error suggests the likely name.
func Find(columns []Column, name string) (Column, error) {
	root := new(node)
	for _, column := range columns {
		root.addChild(column, inSchema)
	}
	found, err := root.findOne(name, fault.Config)
	if err != nil {
		return Column{}, err
	}
	return found.Column, nil
}

// Lookup tells which columns a report has, or had in its state.
type Lookup struct{ root *node }

// NewLookup takes what [Resolve] does. What that would refuse is left out.
func NewLookup(source []Column, rules Rules, known Known) Lookup {
	r := newResolver(input{Rules: rules, source: source, known: known})
	_ = r.merge()
	return Lookup{r.root}
}

// Has reports whether a name means a column, or something inside one.
func (l Lookup) Has(name string) bool {
	return len(l.root.find(name)) > 0 || len(l.root.around(name)) > 0 || IsAdded(strings.ToLower(name))
}

// Closest is the column that a misspelt name is likely to mean, or nil.
func (l Lookup) Closest(name string) Path {
	if likely := l.root.closest(name); likely != nil {
		return likely.path
	}
	return nil
}

// named lists the children that a name means. Workday's own spelling means
// that column alone, so that one of two that clash can be excluded.
func (n *node) named(name string) []*node {
	if child := n.exact[name]; child != nil && child.origin != gone {
		return []*node{child}
	}
	found := slices.Clone(n.loose[LooseName(name)])
	if n.renamed != nil && !slices.ContainsFunc(found, func(child *node) bool { return child.origin != gone }) {
		found = append(found, n.renamed[bareName(name)]...)
	}
	return found
}

// workdayNames turns names in the target, as a catalog has them, into Workday's.
func (n *node) workdayNames(names []string) []string {
	names = slices.Clone(names)
	for i, name := range names {
		for _, child := range n.renamed[bareName(name)] {
			if child.As == name && child.origin != gone {
				names[i] = child.Name
			}
		}
	}
	return names
}

// find lists the nodes that a name such as Group.Child can mean. A dot may also be part of a name.
func (n *node) find(name string) []*node {
	found := n.named(name)
	for group, rest := range n.groupsIn(name) {
		found = append(found, group.find(rest)...)
	}
	return found
}

// groupsIn yields each group that a name starts with, and what follows its dot.
func (n *node) groupsIn(name string) iter.Seq2[*node, string] {
	return func(yield func(*node, string) bool) {
		for column, rest := range n.columnsIn(name) {
			if column.source == Group && !yield(column, rest) {
				return
			}
		}
	}
}

// around lists the columns that a name such as Column.Child reaches into, though they are no groups.
func (n *node) around(name string) (found []*node) {
	for column, rest := range n.columnsIn(name) {
		if column.source == Group {
			found = append(found, column.around(rest)...)
		} else if column.origin != gone {
			found = append(found, column)
		}
	}
	return found
}

// columnsIn yields each child that a name starts with, and what follows its dot.
func (n *node) columnsIn(name string) iter.Seq2[*node, string] {
	return func(yield func(*node, string) bool) {
		for i := range min(len(name), MaxName+1) {
			if name[i] != '.' {
				continue
			}
			for _, column := range n.named(name[:i]) {
				if !yield(column, name[i+1:]) {
					return
				}
			}
		}
	}
}

// findOne gives the one child that a name means.
func (n *node) findOne(name string, code *fault.Code) (*node, *fault.Error) {
	switch found := present(n.named(name)); {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return nil, code.Errorf("%q could be %s or %s", name, found[0].path, found[1].path).
			WithFix("spell the name exactly as Workday does")
	case len(present(n.find(name))) > 0:
		return nil, code.Errorf("%q is inside a group", name).WithFix("name a top-level column")
	}
	return nil, n.noSuchColumn(name, code)
}

// present drops the columns that have left the report.
func present(nodes []*node) []*node {
	return slices.DeleteFunc(nodes, func(n *node) bool { return n.origin == gone })
}

func (n *node) noSuchColumn(name string, code *fault.Code) *fault.Error {
	if likely := n.closest(name); likely != nil {
		return code.Errorf("the report has no column %q; did you mean %q?", name, likely.path).
			WithFix("correct the name")
	}
	return code.Errorf("the report has no column %q", name).
		WithFix("use a name that discovery lists, and Group.Child inside a group; if the column turns up only in the rows, name it in add_columns too")
}

// closest is the column nearest to a name, with or without its group, or nil if none is near.
func (n *node) closest(name string) (likely *node) {
	const longestCompared = 100 // the cost of a comparison is the product of the lengths
	name = strings.ToLower(name)
	if len(name) > longestCompared {
		return nil
	}
	nearest := 2 + len(name)/3
	for _, each := range n.descendants() {
		for _, candidate := range slices.Compact([]string{each.path.String(), each.Name, each.As}) {
			if each.origin == gone || max(len(candidate)-len(name), len(name)-len(candidate)) >= nearest {
				continue
			}
			if distance := levenshtein.ComputeDistance(name, strings.ToLower(candidate)); distance < nearest {
				likely, nearest = each, distance
			}
		}
	}
	return likely
}

// Without lists the names that others lacks in exactly that spelling.
func Without(names, others []string) []string {
	has := make(map[string]bool, len(others))
	for _, name := range others {
		has[name] = true
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return has[name] })
}
