package catalog

import "slices"

// Without an XSD, a report's columns are sampled from its files. These functions only
// complete that list of names. [Resolve] then decides each column like any other.

// Supplement adds to a sample's names those others that it lacks in any spelling.
func Supplement(sample, others []string) []string {
	has := matchesAny(sample)
	return append(slices.Clip(sample), slices.DeleteFunc(slices.Clone(others), has)...)
}

// matchesAny returns a test for whether a name loosely matches one of names, or its snake_case form.
func matchesAny(names []string) func(string) bool {
	has := map[string]bool{}
	for _, name := range names {
		has[LooseName(name)], has[snakeCase(name)] = true, true
	}
	return func(name string) bool { return has[LooseName(name)] }
}

// Names lists the top-level columns that the source described, in Workday's names.
func (k Known) Names() (names []string) {
	entries, _ := k.parse(true) // a broken entry is left for Resolve to refuse
	for _, e := range entries {
		if len(e.path) == 1 && e.origin == inSchema {
			names = append(names, e.path[0])
		}
	}
	return names
}

// Names lists the report's own top-level columns, in the target's names.
func (s Selection) Names() (names []string) {
	for _, listed := range s.Columns {
		if !isMetadata(listed.Name) {
			names = append(names, listed.Name)
		}
	}
	return names
}

// WorkdayNames undoes rename_columns for top-level names in the target.
// A rename that several reports share counts only if the sample has its column.
func (r Rules) WorkdayNames(names, sample []string) []string {
	names = slices.Clone(names)
	for i, name := range names {
		for _, rename := range r.Rename {
			if rename.To == name && (!r.isOptional(rename.Column) || matchesAny(sample)(rename.Column)) {
				names[i] = rename.Column
			}
		}
	}
	return names
}

// Within leaves out the selected columns that names lacks, which then do not count as gone.
func (s Selection) Within(names []string, rules Rules) Selection {
	has := matchesAny(names)
	s.Columns = slices.DeleteFunc(slices.Clone(s.Columns), func(listed Listed) bool {
		return listed.Selected && !isMetadata(listed.Name) && !has(rules.WorkdayNames([]string{listed.Name}, names)[0])
	})
	return s
}
