package catalog

import (
	"slices"
	"strings"

	"tap-workday-raas/tap/fault"
)

// Rules is what the config says about a report's columns.
type Rules struct {
	SnakeCase, QuotedDecimals, MidnightDates, TimestampsAsSent bool

	History bool // the rows gain AsOf, which joins the key

	Key, Include, Exclude, Hash, Add []string // as typed: Workday's or the target's name, any case, Group.Child
	Rename                           []Rename
	Optional                         []string // those of the names that several reports share, so that this one need not have them
	Unconfirmed                      []string // top-level columns that the source lists, but may no longer have
	Policy                           string   // "add", "block", "fail" or "" for the default
}

func (r Rules) isOptional(name string) bool { return slices.Contains(r.Optional, name) }

// hidesByName reports whether the config leaves out or hashes any column.
func (r Rules) hidesByName() bool { return len(r.Include)+len(r.Exclude)+len(r.Hash) > 0 }

// The values of Rules.Policy.
const (
	policyAdd   = "add"
	policyBlock = "block"
	policyFail  = "fail"
)

// markAllowed marks the columns that add_columns lets in.
func (r *resolver) markAllowed() {
	var named []*node
	for _, name := range r.Add {
		for _, n := range r.root.find(name) {
			n.allowed = true
			named = append(named, n)
		}
	}
	// A group comes in with the children that it has then. Its name, left in
	// the config, must not let in those that it gains later.
	for _, n := range r.root.descendants() {
		group := n.parent
		n.allowed = n.allowed || group.allowed && (r.isNew(group) || group.wasHeld())
	}
	// A child cannot come in without its group, which then brings in no other child.
	for _, n := range named {
		for group := n.parent; group != r.root; group = group.parent {
			group.allowed = true
		}
	}
}

func (r *resolver) refuseName(setting, name string) {
	if len(r.errs) >= maxErrors {
		return
	}
	err := r.root.noSuchColumn(name, fault.Config)
	if gone := r.root.find(name); len(gone) > 0 && gone[0].was != nil && gone[0].was.use == Sent {
		err = err.WithFix("if a permission was lost, restore it; if the column was renamed, map its new name to %q in rename_columns; else correct or remove the name", gone[0].was.As)
	}
	r.refuse(err.In("%s", setting).About(setting))
}

// chooseKey marks the key's columns and gives their names in Workday.
func (r *resolver) chooseKey() []string {
	names, code, place := r.Key, fault.Config, "key_properties"
	if len(r.selection.Key) > 0 && !slices.Equal(r.selection.Key, r.Key) {
		names, code, place = r.selection.Key, fault.Catalog, "the catalog's key"
		names = r.root.workdayNames(names)
	}
	if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, RowHash) }) {
		if len(names) > 1 {
			r.refuse(code.Errorf("%s: %s cannot be combined with other columns", place, RowHash).About(place).
				WithFix("use either %s alone or the report's own columns", RowHash))
		}
		return []string{RowHash}
	}
	if code == fault.Config && !slices.ContainsFunc(names, func(name string) bool { return !r.isOptional(name) || len(r.root.find(name)) > 0 }) {
		return nil // a shared key is for the reports that have its columns
	}
	var key []string
	for _, name := range names {
		if len(r.errs) >= maxErrors {
			break
		}
		if n, err := r.keyColumn(name, code); err != nil {
			r.refuse(err.In("%s", place).About(place))
		} else if !n.key {
			n.key = true
			key = append(key, n.Name)
		}
	}
	if r.History && key != nil {
		return r.withAsOf(key)
	}
	return key
}

// withAsOf adds the date to a history's key. Without it, each date would overwrite the one before.
func (r *resolver) withAsOf(key []string) []string {
	n := r.root.exact[AsOf]
	if n.excluded {
		r.refuse(fault.Config.Errorf("exclude_columns has %s, which is part of a history's key", AsOf).WithFix("take it out of exclude_columns"))
	}
	// The destination of a closed catalog has its columns and key from there, and not from a schema that the tap sends.
	if r.isUnlisted(n) || r.selection.Closed && len(r.selection.Key) > 0 && !slices.Contains(r.selection.Key, n.As) {
		r.refuse(fault.Catalog.Errorf("the catalog lacks %s among its columns or in its key, which a history needs", n.As))
	}
	if n.key {
		return key
	}
	n.key = true
	return append(key, AsOf)
}

func (r *resolver) keyColumn(name string, code *fault.Code) (*node, *fault.Error) {
	n, err := r.root.findOne(name, code)
	switch {
	case err != nil:
		return nil, err
	case n.source == Group:
		return nil, code.Errorf("%s is a group", n.path).WithFix("name top-level columns that hold one value")
	case n.excluded:
		return nil, fault.Config.Errorf("%s is also in exclude_columns, but a key must be sent", n.path).
			WithFix("move it to hash_columns, or choose another key")
	}
	return n, nil
}
