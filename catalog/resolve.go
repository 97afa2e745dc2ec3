// Package catalog decides which of a report's columns are sent, and as what.
//
// Start at [Resolve]. It merges the report's columns with the last state and the
// user's catalog, applies the config, decides each column, and compares the
// outcome with the baseline: the state, or without one, the user's catalog.
//
// A type never comes from a sample, and a key is never guessed. By default a
// column that was sent cannot leave, or change to a type that the target cannot
// hold, without a resync; and once anything in a stream has been hidden, no new
// column is sent unasked. The package does no I/O.
package catalog

import (
	"cmp"
	"errors"

	"tap-workday-raas/tap/fault"
)

// maxErrors is how many wrong names or clashes are worth showing at once.
const maxErrors = 10

// input is all that a [Shape] depends on.
type input struct {
	Rules
	source    []Column // from the XSD or a file's header
	found     []Path   // only in the rows
	selection Selection
	known     Known
	resync    bool
}

// resolver holds the work of one call to resolve.
type resolver struct {
	input
	differences
	root          *node
	namer         namer
	moves         Moves
	hasState      bool   // the baseline is the state, not the catalog
	policy        string // Rules.Policy with its default filled in
	foundWaits    bool   // a column found in the rows is first sent by the next run
	missingHidden Paths  // hidden columns that may now have other names
	unmatched     bool   // an excluded or hashed name means no column of this report
	errs          []error
}

// Resolve decides what is sent. The selection and known may be nil, as both are
// in discovery. A resync accepts removals and changes of type, but a new column
// that is [Held] stays blocked until add_columns names it.
func Resolve(source []Column, rules Rules, selection *Selection, known *Known, resync bool) (Shape, error) {
	return resolve(input{Rules: rules, source: source, selection: *cmp.Or(selection, &Selection{}), known: *cmp.Or(known, &Known{}), resync: resync})
}

func newResolver(in input) *resolver {
	return &resolver{input: in, root: &node{source: Group}, namer: newNamer(in.source, in.Rules), moves: Moves{}}
}

func resolve(in input) (Shape, error) {
	r := newResolver(in)
	if err := r.merge(); err != nil {
		return Shape{}, err
	}
	r.checkRenames()
	r.markAllowed()
	r.markHidden()
	key := r.chooseKey()
	r.markOmitted()
	guarded := r.choosePolicy()
	for _, n := range r.root.children {
		r.decide(n)
	}
	for _, n := range r.root.descendants() {
		r.compare(n)
		r.checkStillHidden(n)
	}
	// Columns found in the rows come last, so that they change nothing that the rows were encoded by.
	found, err := r.mergeFound()
	if err != nil {
		return Shape{}, err
	}
	r.markFound(found)
	for _, n := range found {
		r.decide(n)
		r.compare(n)
	}
	r.checkHiddenParts()
	in.found = pathsOf(found) // without repeats
	shape := Shape{
		Columns:        r.root.columns(),
		Key:            key,
		SendNew:        r.policy == policyAdd && !r.foundWaits && !r.isClosed(r.root),
		Changes:        r.changes,
		Grew:           r.grew,
		Moves:          r.moves,
		Blind:          r.policy != policyAdd && !r.hasState && !r.root.childrenListed && len(r.Include) == 0,
		NoGroupsAsText: guarded && r.policy != policyAdd && r.surelyHides(),

		input:        in,
		namer:        r.namer,
		next:         Known{Columns: r.root.entries([]string{}), Guarded: guarded},
		unseenHashes: r.unseenHashes,
	}
	clashing := clashes(shape.Columns, "")
	unloadable := cmp.Or(CheckSize(len(shape.next.Columns), 1), errors.Join(clashing[:min(len(clashing), maxErrors)]...))
	if err := errors.Join(r.driftError(), errors.Join(r.errs...), unloadable); err != nil {
		return Shape{}, err
	}
	return shape, nil
}

func (r *resolver) refuse(err *fault.Error) {
	if len(r.errs) < maxErrors {
		r.errs = append(r.errs, err)
	}
}
