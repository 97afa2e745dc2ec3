package catalog

import (
	"cmp"
	"slices"
)

// choosePolicy marks the deselected columns and sets the policy for new ones,
// which by default depends on whether anything is or was hidden.
func (r *resolver) choosePolicy() (guarded bool) {
	// A hidden name that matches no column yet may match one in the rows, now or after a rename.
	mayBeHidden := len(r.Include) > 0 || r.unmatched
	guarded = r.known.Guarded || mayBeHidden
	for _, n := range r.root.descendants() {
		n.deselected = r.isDeselected(n)
		// A closed catalog does not say whether its user saw an unlisted column and declined it.
		guarded = guarded || n.excluded || n.hashed || n.deselected || n.origin == gone && n.was != nil && n.was.use == Unlisted
		// Rows are encoded before it is known whether a column found in them is
		// in a hashed group, or is a hidden column that the XSD lacks.
		mayBeHidden = mayBeHidden || n.hashed && n.source == Group || n.origin == gone && n.turnedOff() ||
			n.origin == declared && (n.excluded || n.hashed)
		if r.mayHaveNewName(n) {
			r.missingHidden = append(r.missingHidden, n.path)
		}
	}
	switch r.policy = r.Policy; {
	case (r.Policy == "" || r.Policy == policyFail && r.resync) && guarded:
		r.policy = policyBlock
	case r.Policy == "", r.Policy == policyFail && r.resync:
		r.policy = policyAdd
	}
	r.foundWaits = (mayBeHidden || r.missingHidden != nil) && r.policy == policyAdd
	return guarded
}

// decide settles whether a column and its children are sent, and as what. Every
// column passes through here, be it from the XSD, a file's header or the rows.
func (r *resolver) decide(n *node) {
	n.suspect = r.isSuspect(n)
	switch {
	case n.key:
		n.Use = Sent
	case n.origin == gone, n.excluded, n.omitted:
		n.Use = Off
	case n.deselected && r.onlySeemsDeselected(n):
		n.Use = Held
	case n.deselected:
		n.Use = Off
	case n.suspect:
		n.Use = Held
	case !n.allowed && n.hadDeselected: // as text, it would carry the deselected child
		n.Use = Held
	case !n.allowed && !n.included && (n.wasHeld() && r.Policy != policyAdd || r.isNew(n) && r.policy == policyBlock):
		n.Use = Held
	case n.justFound && r.policy == policyFail: // and the run stops
		n.Use = Held
	case n.parent.Use != Sent:
		n.Use = n.parent.Use
	case r.isUnlisted(n):
		n.Use = Unlisted
	case n.justFound && r.foundWaits:
		n.Use = Off
	default:
		n.Use = Sent
	}
	r.chooseType(n)
	for _, child := range n.children {
		r.decide(child)
	}
	// A group with no column to send would still tell how many rows it has.
	if n.Use == Sent && len(n.children) > 0 && !slices.ContainsFunc(n.children, func(c *node) bool { return c.Use == Sent }) {
		n.Use = Off
	}
}

// chooseType sets a column's Type and Form: from hashing, else from the
// catalog if Workday's values can be what it asks for, else from the config.
func (r *resolver) chooseType(n *node) {
	asked := *cmp.Or(n.listed, &Listed{})
	// A catalog that recorded another type in Workday is out of date, and nobody edits a closed one.
	userRetyped := n.source == Text && asked.Type != "" && asked.Type != Group && cmp.Or(asked.Source, Text) == Text && !r.selection.Closed
	switch {
	case n.source == Group:
		if asked.Form == Lone {
			n.Form = Lone
		}
	case n.hashed:
		n.Form = Hashed
	case asked.Type == Text && n.source == Decimal && r.selection.Closed && r.QuotedDecimals:
		n.Form = Quoted // Airbyte lists it as a plain string
	case asked.Type == DateTime && n.source == Date:
		n.Form = Midnight
	case asked.Type == Text, asked.Type == n.source, userRetyped:
		n.Type, n.Form = asked.Type, asked.Form
	case n.source == Decimal && r.QuotedDecimals:
		n.Form = Quoted
	case n.source == Date && r.MidnightDates:
		n.Form = Midnight
	}
	if n.Type == DateTime && n.Form == Natural && r.TimestampsAsSent {
		n.Form = AsSent
	}
}

// isDeselected reports whether the catalog turns a column off. A closed one does
// so by leaving out a column that its user must have been offered. If the
// catalog says nothing, or there is none, the last choice stands.
func (r *resolver) isDeselected(n *node) bool {
	switch {
	case n.key:
		return false
	case n.listed != nil:
		return !n.listed.Selected
	case n.was != nil && n.was.deselected:
		return true
	case !r.isUnlisted(n) || n.origin == gone:
		return false
	case n.was != nil:
		return n.was.use == Sent || n.was.use == Off
	}
	return !r.hasState
}

// onlySeemsDeselected reports whether a closed catalog lacked a column on a run with no state, when
// it may just as well have been new. If the config hides columns, a refreshed catalog must not let it in.
func (r *resolver) onlySeemsDeselected(n *node) bool {
	return r.isUnlisted(n) && r.hidesByName() && r.policy != policyAdd && (!r.hasState || n.wasHeld())
}

// surelyHides reports whether the user has hidden something. A closed catalog also lacks the columns
// that are newer than it, and a full refresh has no state to tell those from deselected ones.
func (r *resolver) surelyHides() bool {
	return r.hidesByName() || !r.selection.Closed ||
		!r.selection.FullRefresh && slices.ContainsFunc(r.root.descendants(), func(n *node) bool { return n.deselected || n.wasHeld() })
}

// isNew reports whether the baseline lacks a column.
func (r *resolver) isNew(n *node) bool {
	if r.hasState || n.justFound {
		return n.was == nil || n.was.origin == gone
	}
	// Discovery leaves out what the config hides, and a closed catalog a deselected column.
	return n.listed == nil && (r.inNewGroup(n) || n.parent.childrenListed && !n.excluded && !n.omitted && !r.selection.Closed)
}

// inNewGroup reports whether a column arrived together with its group.
func (r *resolver) inNewGroup(n *node) bool {
	return n.parent != r.root && !n.justFound && r.isNew(n.parent)
}

// isClosed reports whether the destination takes only the listed children of a group.
func (r *resolver) isClosed(group *node) bool { return r.selection.Closed && group.childrenListed }

// isUnlisted reports whether the destination has no place for a column.
func (r *resolver) isUnlisted(n *node) bool {
	return n.listed == nil && r.isClosed(n.parent) || n.justFound && r.isClosed(r.root)
}

func (n *node) wasHeld() bool { return n.was != nil && n.was.use == Held }

// turnedOff reports whether the user has hidden a column, or a group around it.
func (n *node) turnedOff() bool {
	return n.parent != nil && (n.excluded || n.omitted || n.deselected || n.parent.turnedOff())
}
