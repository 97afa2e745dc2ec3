package catalog

import (
	"testing"

	"tap-workday-raas/tap/fault"
)

func TestIncludeColumns(t *testing.T) {
	const xsd = "ID Name SSN G(A B)"
	include := func(text string) Rules { return Rules{Include: names(text), Key: names("ID")} }
	with := func(rules Rules, change func(*Rules)) Rules { change(&rules); return rules }
	add := func(r *Rules) { r.Policy = "add" }
	play(t, map[string][]run{
		"only these and the key are sent": {{xsd: xsd, rules: include("name g.b"), want: "ID Name SSN:off G(A:off B)"}},
		"a group covers its children":     {{xsd: xsd, rules: include("G"), want: "ID Name:off SSN:off G(A B)"}},
		"it beats a catalog":              {{xsd: xsd, rules: include("Name"), catalog: singer(xsd), want: "ID Name SSN:off G:off(A:off B:off)"}},
		"an exclusion beats it":           {{xsd: "ID A B", rules: with(include("A B"), func(r *Rules) { r.Exclude = names("B") }), want: "ID A B:off"}},
		"and so does a deselection, which lasts": {
			{xsd: "ID A B", rules: include("A B"), catalog: singer("ID A B:off"), want: "ID A B:off"},
			{xsd: "ID A B", rules: include("A B"), want: "ID A B:off", changes: says("B stays deselected")}},
		"no policy lets another column in": {
			{xsd: "ID A B", rules: with(include("A"), add), found: "C", want: "ID A B:off C:off", changes: says("C is new, and is not sent")},
			{xsd: "ID A B D", rules: with(include("A"), func(r *Rules) { r.Policy = "fail" }), want: "ID A B:off D:off C:off", changes: says("D is new, and is not sent")}},
		"naming a new column is enough": {
			{xsd: "ID A", rules: include("A"), want: "ID A"},
			{xsd: "ID A B G(X)", rules: include("A B G"), want: "ID A B G(X)", grew: true, changes: says("B is new", "G is new")},
			{xsd: "ID A B G(X Y)", rules: include("A B G"), want: "ID A B G(X Y:held)", changes: says("G.Y is new, and is held")}},
		"what discovery left out is not new": {{xsd: "ID A B", rules: include("A"), catalog: singer("ID A"), want: "ID A B:off"}},
		"a column that it leaves out may go": {
			{xsd: "ID A B", rules: include("A"), want: "ID A B:off"},
			{xsd: "ID A", rules: include("A"), want: "ID A", changes: says("B has left")}},
		"a typo is refused": {{xsd: xsd, rules: include("Nme"), fails: fault.Config, naming: `include_columns: the report has no column "Nme"; did you mean "Name"?`}},
		"add_columns must agree": {
			{xsd: "ID A B", rules: with(include("A"), func(r *Rules) { r.Add = names("B") }), fails: fault.Config, naming: "leaves out"},
			{xsd: "ID A", rules: with(include("B"), func(r *Rules) { r.Add = names("B") }), want: "ID A:off B"}},
	})
}

func TestARefreshedAirbyteCatalogLetsInNoColumnFromBeforeTheState(t *testing.T) {
	const xsd = "ID SSN SSN_Formatted"
	exclude := Rules{Exclude: names("SSN")}
	play(t, map[string][]run{
		"until add_columns names it": {
			{xsd: xsd, rules: exclude, catalog: airbyte("ID"), want: "ID SSN:off SSN_Formatted:held"},
			{xsd: xsd, rules: exclude, catalog: airbyte("ID"), want: "ID SSN:off SSN_Formatted:held"},
			{xsd: xsd, rules: exclude, catalog: airbyte("ID SSN_Formatted"), want: "ID SSN:off SSN_Formatted:held", changes: says("held back")},
			{xsd: xsd, rules: Rules{Exclude: names("SSN"), Add: names("SSN_Formatted")}, catalog: airbyte("ID SSN_Formatted"),
				want: "ID SSN:off SSN_Formatted", grew: true, changes: says("is now sent")}},
	})
}

func TestPartOfAColumnThatIsNoGroupCannotBeHidden(t *testing.T) {
	inside := names("Dependents.SSN")
	play(t, map[string][]run{
		"by exclusion":      {{xsd: "ID Dependents", rules: Rules{Exclude: inside}, fails: fault.Config, naming: "inside Dependents"}},
		"by hashing":        {{xsd: "ID Dependents", rules: Rules{Hash: inside}, fails: fault.Config, naming: "inside Dependents"}},
		"with add_columns":  {{xsd: "ID Dependents", rules: Rules{Exclude: inside, Add: inside}, fails: fault.Config}},
		"that declares it":  {{xsd: "ID", rules: Rules{Exclude: inside, Add: names("Dependents Dependents.SSN")}, fails: fault.Config}},
		"by a shared name":  {{xsd: "ID Dependents", rules: Rules{Exclude: inside, Optional: inside}, fails: fault.Config}},
		"inside a group":    {{xsd: "G(Sub)", rules: Rules{Exclude: names("G.Sub.SSN")}, fails: fault.Config, naming: "inside G.Sub"}},
		"by a catalog":      {{xsd: "ID Dependents", catalog: singer("ID Dependents(A SSN:off)"), fails: fault.Catalog}},
		"but all of it can": {{xsd: "ID Dependents", rules: Rules{Exclude: names("Dependents.SSN Dependents")}, want: "ID Dependents:off"}},
		"a dot in a column's own name reaches nowhere": {{xsd: "No No.1", rules: Rules{Exclude: names("No.1")}, want: "No No.1:off"}},
		"one that turns up in the rows is held, and stops once it is let in": {
			{xsd: "ID", rules: Rules{Exclude: inside, Add: inside, Policy: "add"}, found: "Dependents",
				want: "ID Dependents.SSN:off Dependents:held", changes: says("renamed", "held back")},
			{xsd: "ID", rules: Rules{Exclude: inside, Add: names("Dependents.SSN Dependents"), Policy: "add"}, fails: fault.Config}},
	})
}

func TestSharedNames(t *testing.T) {
	ssn := names("SSN")
	exclude := Rules{Exclude: ssn, Optional: ssn}
	excludeAndAdd := Rules{Exclude: ssn, Optional: ssn, Policy: "add"}
	play(t, map[string][]run{
		"need not exist":              {{xsd: "ID", rules: Rules{Key: ssn, Include: names("ID SSN"), Hash: ssn, Add: ssn, Optional: ssn}, want: "ID"}},
		"half a key does":             {{xsd: "ID", rules: Rules{Key: names("ID SSN"), Optional: names("ID SSN")}, fails: fault.Config}},
		"as does one included column": {{xsd: "ID", rules: Rules{Include: ssn, Optional: ssn}, fails: fault.Config, naming: "none of the columns"}},
		"hide a column that is only in the rows": {
			{xsd: "ID", rules: excludeAndAdd, found: "ssn", want: "ID ssn:off", changes: says("is not sent")},
			{xsd: "ID", rules: excludeAndAdd, want: "ID ssn:off"}},
		"hold new columns back": {{xsd: "ID", rules: exclude, want: "ID"}, {xsd: "ID SSN_2", rules: exclude, want: "ID SSN_2:held", changes: says("held")}},
		"stop at what may be a rename, until a resync": {
			{xsd: "ID SSN", rules: excludeAndAdd, want: "ID SSN:off"},
			{xsd: "ID B", rules: excludeAndAdd, fails: fault.Drift, naming: "under a new name"},
			{xsd: "ID", rules: excludeAndAdd, resync: true, want: "ID", changes: says("SSN has left")},
			{xsd: "ID", rules: excludeAndAdd, want: "ID"}},
	})
}
