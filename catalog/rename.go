package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tap-workday-raas/tap/fault"
)

// Rename gives a column another name in the target.
type Rename struct {
	Column string `json:"column"` // as Workday names it: Group.Child inside a group
	To     string `json:"to"`
}

// namer gives each column its name in the target.
type namer struct {
	snake        bool
	exact, loose map[string]Rename // by Column
}

func newNamer(source []Column, rules Rules) namer {
	t := namer{rules.SnakeCase, map[string]Rename{}, map[string]Rename{}}
	for _, rename := range rules.Rename {
		t.exact[rename.Column] = rename
		// Workday's own spelling means that column alone, so that one of two that clash can be renamed.
		if !hasPath(source, rename.Column) {
			t.loose[LooseName(rename.Column)] = rename
		}
	}
	return t
}

func hasPath(columns []Column, path string) bool {
	return slices.ContainsFunc(columns, func(c Column) bool {
		rest, starts := strings.CutPrefix(path, c.Name)
		return starts && (rest == "" || rest[0] == '.' && hasPath(c.Children, rest[1:]))
	})
}

// name also returns the Column of the rename that applies, if one does.
func (t namer) name(path Path) (as, by string) {
	group, usual := path[:len(path)-1], targetName(path[len(path)-1], t.snake)
	if len(t.exact) == 0 {
		return usual, ""
	}
	usualPath := make(Path, len(path))
	for i, name := range path {
		usualPath[i] = targetName(name, t.snake)
	}
	rename := cmp.Or(t.exact[path.String()], t.loose[LooseName(path.String())], t.loose[LooseName(usualPath.String())], Rename{To: usual})
	if len(group) > 0 {
		rename.To = strings.TrimPrefix(rename.To, group.String()+".")
	}
	return rename.To, rename.Column
}

// checkRenames refuses a name in rename_columns that means no column.
func (r *resolver) checkRenames() {
	used := map[string]bool{}
	for _, n := range present(r.root.descendants()) {
		used[n.renamedBy] = true
	}
	for _, rename := range r.Rename {
		if !used[rename.Column] && !r.isOptional(rename.Column) {
			r.refuseName("rename_columns", rename.Column)
		}
	}
}

// Moves gives the new path of each column that Workday has renamed, by its path in the state.
type Moves map[string]string

// Follow returns the state with the new name of each column that Workday has renamed and that
// rename_columns maps back. [Resolve] does this itself.
func (k Known) Follow(source []Column, rules Rules) (Known, Moves) {
	r := newResolver(input{Rules: rules, source: source})
	entries, err := k.parse(false)
	if cmp.Or(err, r.mergeSource(r.root, source)) != nil {
		return k, nil // for Resolve to refuse
	}
	k.Columns = nil
	for _, e := range r.follow(entries) {
		k.Columns = append(k.Columns, e.String())
	}
	return k, r.moves
}

// follow moves each entry whose column has left the report to the one that now has its name in the target.
func (r *resolver) follow(entries []entry) []entry {
	// Both names may have been in the report for a while. The new one's own entry then gives way, unless it hides something.
	hides := map[string]bool{}
	for _, e := range entries {
		for depth := range e.path {
			hides[e.path[:depth+1].id()] = hides[e.path[:depth+1].id()] || e.origin != gone && e.use == Off
		}
	}
	moved, replaced := map[string]Path{}, map[string]bool{}
	for i, e := range entries {
		last := len(e.path) - 1
		path := e.path
		if group := moved[path[:last].id()]; group != nil {
			path = group.Child(path[last])
		}
		heir := r.heirOf(e, path)
		if heir != nil && !hides[e.path[:last].Child(heir.Name).id()] && !replaced[heir.path.id()] {
			path, entries[i].As = heir.path, heir.As
		}
		if !slices.Equal(path, e.path) {
			moved[e.path.id()], replaced[path.id()], r.moves[e.path.String()] = path, true, path.String()
			entries[i].path, entries[i].formerPath = path, e.path
		}
	}
	return slices.DeleteFunc(entries, func(e entry) bool {
		if e.formerPath != nil {
			return false
		}
		replaced[e.path.id()] = replaced[e.path.id()] || len(e.path) > 1 && replaced[e.path[:len(e.path)-1].id()]
		return replaced[e.path.id()]
	})
}

// heirOf is the column that has an entry's name in the target, if the report has none at the entry's path.
// Only rename_columns, now or then, can say that they are one column.
func (r *resolver) heirOf(e entry, path Path) *node {
	group, name := r.root.groupOf(path)
	if group == nil || group.exact[name] != nil {
		return nil
	}
	as := e.targetName(r.SnakeCase)
	for _, n := range group.named(as) {
		if n.As == as && (n.renamedBy != "" || as != targetName(name, r.SnakeCase)) {
			return n
		}
	}
	return nil
}

// checkStillHidden refuses to send a column that was hidden under another name, since
// the settings and selections that hid it may only have ceased to match.
func (r *resolver) checkStillHidden(n *node) {
	if n.Use != Sent {
		return
	}
	was := n.was
	wasOff := was != nil && was.use == Off && !n.key && !n.allowed && !n.included && (n.parent.was == nil || n.parent.was.use != Off)
	switch {
	case was != nil && was.formerPath != nil && was.Form == Hashed && n.Form != Hashed:
		r.refuse(fault.Config.Errorf("%s takes the place of %s, which was hashed", n.path, was.formerPath).About("hash_columns").
			WithFix("name %s in hash_columns; to send it in clear, take it out again after one run", n.path))
	case wasOff && was.formerPath != nil:
		r.refuse(fault.Config.Errorf("%s takes the place of %s, which was not sent", n.path, was.formerPath).About("exclude_columns").
			WithFix("name %s in exclude_columns; or to send it, in add_columns", n.path))
	case n.key || n.allowed:
	case n.excludedNamesake() != nil: // older files may have a column under one name, and newer ones under the other
		r.refuse(fault.Config.Errorf("%s has the same name in the warehouse as %s, which is excluded", n.path, n.excludedNamesake().path).About("rename_columns").
			WithFix("name %s in exclude_columns too; or to send it, in add_columns", n.path))
	case wasOff && was.deselected && r.hasNewName(n), n.deselectedByOwnName:
		r.refuse(fault.Catalog.Errorf("%s is selected as %s, but was deselected under the name that it had before rename_columns", n.path, n.As).
			WithFix("name %s in exclude_columns; or to send it, in add_columns", n.path))
	}
}

// excludedNamesake is an excluded column to which rename_columns gives n's name in the target, or whose name it gives to n.
func (n *node) excludedNamesake() *node {
	for _, other := range slices.Concat(n.parent.renamed[bareName(n.As)], n.parent.loose[LooseName(n.As)]) {
		if other.excluded && other.origin != gone && other.renamedBy+n.renamedBy != "" && bareName(other.As) == bareName(n.As) {
			return other
		}
	}
	return nil
}

// hasNewName reports whether a column, or a group around it, has another name in the target than the state says.
func (r *resolver) hasNewName(n *node) bool {
	return n.was != nil && (r.newlyRenamed(n) || r.hasNewName(n.parent))
}

// newlyRenamed reports whether rename_columns, and not column_names, has changed a known column's name in the target.
func (r *resolver) newlyRenamed(n *node) bool {
	was := n.was.targetName(r.SnakeCase)
	return n.As != was && (n.renamedBy != "" || was != n.Name && was != snakeCase(n.Name))
}

// mapBack is the fix for a column that Workday has renamed.
func (r *resolver) mapBack() string {
	if len(r.removed) > 1 || len(r.newNames) > 1 {
		return "map each new name to the old one in rename_columns"
	}
	return fmt.Sprintf("map it back with rename_columns: {%q: %q}", r.newNames[0], r.removedAs)
}
