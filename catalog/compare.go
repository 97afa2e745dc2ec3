package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tap-workday-raas/tap/fault"
)

// differences is how the decided columns differ from the baseline.
type differences struct {
	changes      []Change
	grew         bool
	unseenHashes Paths

	removed    Paths    // sent columns that are gone
	removedAs  string   // the last of those, as the target has it
	newNames   Paths    // columns that a removed one may have become
	retyped    []string // a clause for each sent column that the target can no longer hold
	renamed    Paths    // sent columns whose name in the target is not the state's
	renamedBy  string   // the setting that renamed the last of those
	unexpected Paths    // new columns that the fail policy stops at
}

func (d *differences) note(n *node, change Change) {
	change.Path = n.path
	d.changes = append(d.changes, change)
}

// compare notes how a decided column differs from the baseline and from the catalog.
func (r *resolver) compare(n *node) {
	switch {
	case n.origin == gone:
		r.compareGone(n)
		return
	case r.isNew(n):
		r.compareNew(n)
	default:
		r.compareType(n)
		r.compareUse(n)
	}
	if !r.hasState && r.isUnlisted(n) && !n.excluded && !n.omitted {
		r.newNames = append(r.newNames, n.path)
	}
	r.compareCatalog(n)
	// A hidden name that matches no column is refused, which catches a rename. But
	// add_columns makes any name match, and without a state only the rows can confirm it.
	switch hiddenByName := n.excluded && !n.parent.excluded || n.hashed && !n.parent.hashed; {
	case !hiddenByName || n.origin != declared || r.hasState || r.resync:
	case n.excluded: // its cells are skipped, so no row can confirm it
		r.note(n, Change{Kind: ExcludedUnseen})
	case n.Use == Sent:
		r.unseenHashes = append(r.unseenHashes, n.path)
	}
}

// wasSent reports whether the baseline has a column going to the target.
func (r *resolver) wasSent(n *node) bool {
	if r.hasState {
		return n.was != nil && n.was.use == Sent
	}
	return n.listed != nil && (n.listed.Selected || n.key)
}

func (r *resolver) compareGone(n *node) {
	if n.parent.origin == gone || r.hasState && r.isNew(n) {
		return // noted with its group, or on an earlier run
	}
	r.note(n, Change{Kind: Removed})
	if r.wasSent(n) && !r.resync && !n.turnedOff() {
		r.removed, r.removedAs = append(r.removed, n.path), cmp.Or(n.was, &entry{Output: n.output()}).As
	}
}

func (r *resolver) compareNew(n *node) {
	r.grew = r.grew || n.Use == Sent && r.hasState
	if r.policy == policyFail && !n.allowed && !n.included && !n.key && n.Use != Off && (n.parent.allowed || !r.inNewGroup(n)) {
		r.unexpected = append(r.unexpected, n.path)
	}
	if !r.inNewGroup(n) || n.Use != n.parent.Use {
		r.newNames = append(r.newNames, n.path)
		r.note(n, n.asNew())
	}
}

// asNew is the change that tells what becomes of a new column.
func (n *node) asNew() Change {
	switch {
	case n.Use == Held:
		return Change{Kind: NewHeld, Children: pathsOf(n.descendants())}
	case n.Use == Off && n.justFound && !n.turnedOff():
		return Change{Kind: NewSentNextRun}
	case n.Use == Unlisted && n.origin == inRows:
		return Change{Kind: NewOnlyInRows}
	}
	return Change{Kind: map[Use]ChangeKind{Sent: NewSent, Off: NewNotSent, Unlisted: NewUnlisted}[n.Use]}
}

func (r *resolver) compareType(n *node) {
	var source, target Type // at the baseline, if it says
	switch {
	case n.was != nil:
		source, target = n.was.source, n.was.Type.WrittenAs(n.was.Form)
	case n.listed != nil && n.listed.Source == "" && r.selection.Closed && n.ignoresListedType() && n.Form != Hashed:
		source, target = n.listed.Type, n.listed.Type
	case n.listed != nil:
		source, target = n.listed.Source, n.listed.Type
	}
	if source == "" || source == n.source {
		return
	}
	r.note(n, Change{Kind: TypeChanged, From: Output{Type: source}, To: Output{Type: n.source}})
	// Text may hold anything, so it fits only a text column.
	fits := n.Type.WrittenAs(n.Form) == target && (n.source != Text || target == Text)
	if n.Use == Sent && r.wasSent(n) && !fits && !r.resync {
		r.retyped = append(r.retyped, fmt.Sprintf("column %s has changed from %s to %s", n.path, source, n.source))
	}
}

// compareUse notes if a column is not sent as the state has it.
func (r *resolver) compareUse(n *node) {
	if n.was == nil {
		return
	}
	outputChanged := n.Use == Sent && n.was.use == Sent && n.output() != n.was.Output
	r.grew = r.grew || outputChanged || n.Use == Sent && n.was.use != Sent
	if outputChanged && n.As != n.was.As && !r.resync {
		if r.renamed, r.renamedBy = append(r.renamed, n.path), "column_names"; r.newlyRenamed(n) {
			r.renamedBy = "rename_columns"
		}
	}
	switch group := n.parent; {
	case outputChanged && n.source == n.was.source:
		r.note(n, Change{Kind: OutputChanged, From: n.was.Output, To: n.output()})
	case group.was != nil && group.was.use == n.was.use && group.Use == n.Use: // noted with its group
	case n.Use == Held && !n.deselected, n.Use == Unlisted && n.was.use != Unlisted:
		r.note(n, n.asNew())
	case n.Use == Sent && n.was.use != Sent:
		r.note(n, Change{Kind: NowSent})
	case n.Use == Off && n.was.use == Sent:
		r.note(n, Change{Kind: NoLongerSent})
	}
}

// compareCatalog notes where the outcome is not what the catalog seems to ask for.
func (r *resolver) compareCatalog(n *node) {
	if n.deselected && !n.excluded && !n.omitted && n.listed == nil && !r.selection.Closed {
		r.note(n, Change{Kind: StaysDeselected})
	}
	if n.listed == nil {
		return
	}
	r.checkListedChildren(n)
	if n.Use != Sent {
		return
	}
	if !n.listed.Selected && (n.was == nil || n.was.use != Sent) { // else it was noted on an earlier run
		r.note(n, Change{Kind: SentAsKey})
	}
	if n.ignoresListedType() && (n.Form != Hashed || r.selection.Closed) {
		r.note(n, Change{Kind: CatalogTypeIgnored, From: Output{Type: n.listed.Type}, To: Output{Type: n.Type.WrittenAs(n.Form)}})
	}
	if r.selection.Closed && n.listed.Name != n.As {
		r.refuse(fault.Catalog.Errorf("the catalog has the column %s, which is now sent as %s", n.listed.Name, n.As))
	}
}

// checkListedChildren refuses a selection inside a column that cannot be obeyed, or has two meanings.
func (r *resolver) checkListedChildren(n *node) {
	switch children := n.listed.Children; {
	case n.turnedOff() || len(children) == 0:
	case n.source != Group && n.Use == Sent && !n.hashed && anyDeselected(children):
		r.refuse(fault.Catalog.Errorf("the catalog deselects a column inside %s, %s", n.path, notAGroup).
			WithFix("deselect all of %s, or name it in exclude_columns or hash_columns", n.path))
	// Meltano writes this both for a selection of stream.Group and for an exclusion of stream.Group.*.
	case n.source == Group && !slices.ContainsFunc(children, func(c Listed) bool { return c.Selected }):
		stream := r.selection.Stream
		r.refuse(fault.Catalog.Errorf("the catalog selects the group %s but none of its columns, which could mean all of them or none", n.path).
			WithFix("to send it, select its columns (in Meltano, select %[1]s.%[2]s.*); to leave it out, deselect the group itself (in Meltano, !%[1]s.%[2]s)", stream, n.path))
	}
}

func anyDeselected(listed []Listed) bool {
	return slices.ContainsFunc(listed, func(l Listed) bool { return !l.Selected || anyDeselected(l.Children) })
}

// ignoresListedType reports whether a listed column is sent as another type than the catalog gives it.
func (n *node) ignoresListedType() bool {
	asked := n.listed.Type
	return asked != "" && asked != n.Type.WrittenAs(n.Form) && (asked != Text || n.Form != Quoted)
}

// driftError is the failure that the differences call for, or nil.
func (r *resolver) driftError() error {
	var clauses []string
	if len(r.removed) > 0 {
		clauses = append(clauses, "the report no longer has "+r.removed.String())
		if len(r.newNames) > 0 {
			clauses = append(clauses, "it now has "+r.newNames.String())
		}
	}
	accept := fault.ByResync
	if !r.hasState { // nothing could remember a resync
		accept = fault.Catalog.Fix
	}
	if len(r.retyped) > 0 {
		accept = ChangeTypeInWarehouse + ", then " + accept
	}
	switch cause := strings.Join(append(clauses, r.retyped...), "; "); {
	case cause != "" && len(r.removed) == 0:
		return fault.Drift.Errorf("%s", cause).WithFix("undo the change in the report; or to accept it, %s", accept)
	case cause != "" && len(r.newNames) > 0:
		return fault.Drift.Errorf("%s", cause).
			WithFix("if a permission was lost, restore it; if a column was renamed, %s; to accept the change, %s", r.mapBack(), accept)
	case cause != "":
		return fault.Drift.Errorf("%s", cause).WithFix("if a permission was lost, restore it; if the change is real, %s", accept)
	case len(r.renamed) > 0:
		return fault.StateMismatch.Errorf("%s has changed since the table was loaded, so %s would arrive under another name", r.renamedBy, r.renamed[:min(len(r.renamed), maxErrors)]).
			WithFix("set %s back; or drop the table in the warehouse, run discovery again, then %s", r.renamedBy, fault.ByResync)
	case len(r.unexpected) > 0:
		return fault.Drift.Errorf("the report now has %s, and schema_changes is fail", r.unexpected).
			WithFix("name each new column in add_columns or exclude_columns, or run once with --resync NAME")
	}
	return nil
}
