package catalog

import "slices"

// The policy add sends new columns, but a hidden column under a new name is not new. Nothing shows
// which it is, so a column that arrives while a hidden one is missing waits for add_columns.

// mayHaveNewName reports whether a hidden column has just left the report, or may have without any sign.
func (r *resolver) mayHaveNewName(n *node) bool {
	was := n.was
	switch hidden := n.excluded || n.hashed || n.deselected || was != nil && was.suspect && !n.allowed; {
	case n.origin == gone && was != nil:
		return was.origin != gone && (hidden || was.use == Off || was.Form == Hashed)
	case n.origin == inSchema:
		return hidden && slices.Contains(r.Unconfirmed, n.path[0])
	default:
		return hidden
	}
}

// isSuspect reports whether a column may be a hidden one, in clear under a new name.
func (r *resolver) isSuspect(n *node) bool {
	if n.allowed || n.included || n.hashed || n.key {
		return false
	}
	isAnother := func(hidden Path) bool { return !slices.Equal(hidden, n.path) }
	return n.was != nil && n.was.suspect || r.isNew(n) && slices.ContainsFunc(r.missingHidden, isAnother)
}
