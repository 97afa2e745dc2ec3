package catalog

import (
	"slices"

	"tap-workday-raas/tap/fault"
)

// notAGroup ends the cause when a part of a column is to be hidden.
const notAGroup = "but the report's schema does not have that as a group, so it could only be sent whole"

// markHidden marks the columns to exclude or hash. A group's name covers its children.
func (r *resolver) markHidden() {
	for _, name := range r.Exclude {
		found := r.root.find(name)
		if r.isOptional(name) && r.resync { // a resync forgets a column that has gone, since a shared name cannot be removed for one report
			found = present(found)
		}
		for _, n := range found {
			for _, other := range n.sameLooseName() {
				other.excluded = other.excluded || other == n || other.was != nil && other.was.use == Off && !other.allowed
			}
		}
		// An excluded column may leave, unless it could be sent under a new name: by the policy, or with a renamed group.
		switch {
		case slices.ContainsFunc(found, func(n *node) bool { return n.origin != gone || r.Policy != policyAdd && n.parent.origin != gone }):
		case len(found) > 0 && r.isOptional(name):
			r.refuse(fault.Drift.Errorf("the report no longer has the column %s of exclude_columns, and may have it under a new name", found[0].path).
				WithFix("if it was renamed, exclude its new name; then %s", fault.ByResync))
		default:
			r.noteUnmatched("exclude_columns", name)
		}
	}
	for _, name := range r.Hash {
		found := present(r.root.find(name))
		for _, n := range found {
			for _, other := range n.sameLooseName() {
				other.hashed = true
			}
		}
		if len(found) == 0 {
			r.noteUnmatched("hash_columns", name)
		}
	}
	for _, n := range r.root.descendants() {
		n.excluded = n.excluded || n.parent.excluded
		n.hashed = n.hashed || n.parent.hashed
	}
}

// sameLooseName lists n and the columns whose names differ from it only in case or spacing.
// If "ssn" hides SSN, a new column that is spelt ssn must not uncover SSN.
// Nor must it uncover a column that is renamed to ssn, unless the two have swapped their names.
func (n *node) sameLooseName() []*node {
	same := slices.Clone(n.parent.loose[LooseName(n.Name)])
	for _, other := range n.parent.renamed[bareName(n.Name)] {
		if n.renamedBy == "" || other.was != nil && other.was.Form == Hashed && !other.allowed {
			same = append(same, other)
		}
	}
	return same
}

// noteUnmatched refuses a hidden name that means no column, unless the report need not
// have it. One that reaches into a column is left to checkHiddenParts.
func (r *resolver) noteUnmatched(setting, name string) {
	if r.unmatched = true; !r.isOptional(name) && len(r.root.around(name)) == 0 {
		r.refuseName(setting, name)
	}
}

// markOmitted marks the columns that include_columns leaves out.
func (r *resolver) markOmitted() {
	if len(r.Include) == 0 {
		return
	}
	for _, name := range r.Include {
		found := present(r.root.find(name))
		for _, n := range found {
			for n.covered = true; n != r.root; n = n.parent {
				n.included = true
			}
		}
		if len(found) == 0 && !r.isOptional(name) && !IsAdded(name) {
			r.refuseName("include_columns", name)
		}
	}
	for _, n := range r.root.descendants() {
		// A group comes in with the children that it has then, as it does by add_columns.
		n.included = n.included || n.parent.included && n.parent.covered && (r.isNew(n.parent) || n.parent.wasHeld())
		n.covered = n.covered || n.parent.covered
		n.omitted = !n.covered && !n.included && !n.key
	}
	if !slices.ContainsFunc(r.root.children, func(n *node) bool { return !n.omitted }) && len(r.errs) == 0 {
		r.refuse(fault.Config.Errorf("the report has none of the columns in include_columns").About("include_columns").
			WithFix("give this report its own include_columns"))
	}
	for _, name := range r.Add {
		if found := present(r.root.find(name)); len(found) > 0 && !r.isOptional(name) && found[0].omitted && !found[0].excluded && !found[0].hashed {
			r.refuse(fault.Config.Errorf("add_columns has %q, which include_columns leaves out", name).About("add_columns").
				WithFix("name it in include_columns too, or take it out of add_columns"))
		}
	}
}

// markFound marks the columns that only this run's rows have, and that the config leaves out.
func (r *resolver) markFound(found []*node) {
	for _, n := range found {
		n.omitted = len(r.Include) > 0 && !n.parent.covered
	}
	for _, name := range r.Exclude {
		for _, n := range r.root.find(name) {
			n.excluded = n.excluded || n.justFound
		}
	}
}

// checkHiddenParts refuses to send a column when the config hides something inside it. A group
// that the schema lacks is text, which holds the values of all its children.
func (r *resolver) checkHiddenParts() {
	for _, name := range slices.Concat(r.Exclude, r.Hash) {
		if slices.ContainsFunc(r.root.find(name), func(n *node) bool { return n.origin == inSchema || n.origin == inRows }) {
			continue // the dot is part of a column's own name
		}
		for _, n := range r.root.around(name) {
			if n.Use == Sent && n.Form != Hashed {
				r.refuse(fault.Config.Errorf("%q is to be hidden inside %s, %s", name, n.path, notAGroup).
					WithFix("name all of %s in exclude_columns or hash_columns; for JSON files, xsd_file can make it a group", n.path))
			}
		}
	}
}
