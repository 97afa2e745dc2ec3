package csv

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
)

// unnamed starts the name of a column that has no heading, as in column_1.
const unnamed = "column_"

// known is what is known of a file's columns before it is read.
type known struct {
	spelling map[string]string // a column's own name, by that name and by its [looseAlias]
	names    map[string]bool   // every known name, by its [letters]
	headings []string          // those that a header must have one of
	hidden   []string          // those that are excluded or hashed
	given    []string          // those of the config, the catalog and the state, as they are spelt there
	example  string            // for an error; never a name that only another file gave, which may be a cell of data
}

func newKnown(columns []string, options Options) known {
	k := known{spelling: make(map[string]string, 2*len(columns)), names: map[string]bool{}, hidden: options.Hidden}
	for _, name := range columns {
		k.spelling[looseAlias(name)] = name
	}
	for _, name := range columns {
		k.spelling[name] = name
	}
	for _, name := range slices.Concat(columns, options.Known) {
		if !k.has(name) && strings.TrimRight(name, digits) != unnamed {
			k.headings = append(k.headings, name)
		}
		k.names[letters(name)] = true
	}
	k.given = slices.Concat(options.Known, options.Possible, options.Hidden)
	if len(options.Known) > 0 {
		k.example = ", such as " + options.Known[0] + ","
	}
	for _, name := range options.Possible {
		k.names[letters(name)] = true
	}
	return k
}

// looseAlias allows for a heading that has spaces where an XML alias has underscores.
func looseAlias(name string) string { return catalog.LooseName(strings.ReplaceAll(name, " ", "_")) }

// letters is what all spellings of a name share, such as Hire Date, HireDate and hire_date.
func letters(name string) string {
	return cmp.Or(strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, name), name)
}

func (k known) has(name string) bool { return k.names[letters(name)] }

// count says how many of the known columns a line names.
func (k known) count(cells []string) (n int) {
	if len(k.names) == 0 {
		return 0
	}
	seen := map[string]int{}
	for _, cell := range cells {
		name := letters(cell)
		if seen[name]++; seen[name] > 1 && name != "" {
			name += strconv.Itoa(seen[name])
		}
		if k.names[name] {
			n++
		}
	}
	return n
}

// nameColumns gives each column a name of its own: column_1 for a first one with no heading, and Name_2 for a second Name.
func (k known) nameColumns(headings []string) ([]string, *fault.Error) {
	names, taken := make([]string, len(headings)), make(map[string]bool, len(headings))
	for i, heading := range headings {
		if own := cmp.Or(k.spelling[heading], k.spelling[looseAlias(heading)], heading); own != "" && !taken[own] {
			names[i], taken[own] = own, true
		}
	}
	copies := map[string]int{}
	for i, heading := range headings {
		if names[i] != "" {
			continue
		}
		base := cmp.Or(k.spelling[heading], k.spelling[looseAlias(heading)], heading, unnamed+strconv.Itoa(i+1))
		for names[i] = base; taken[names[i]]; copies[base]++ {
			names[i] = base + "_" + strconv.Itoa(copies[base]+2)
		}
		taken[names[i]] = true
		if !k.has(names[i]) && slices.ContainsFunc(k.hidden, func(name string) bool { return letters(name) == letters(base) }) {
			return nil, hiddenOnce(base, names[i])
		}
	}
	for _, hidden := range k.hidden {
		at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, hidden) && !slices.Contains(k.given, name) })
		if taken[hidden] && at >= 0 {
			return nil, hiddenOnce(hidden, names[at])
		}
	}
	return names, nil
}

func hiddenOnce(hidden, other string) *fault.Error {
	return fault.Config.Errorf("the header has %s twice, and only one is excluded or hashed", hidden).
		WithFix("name the other, %s, in exclude_columns or hash_columns too, or in add_columns to send it", other)
}
