package catalog

import (
	"strings"
	"testing"

	"tap-workday-raas/tap/fault"
)

// renaming adds renames, written as "A>x B>y", to some rules.
func renaming(pairs string, rules Rules) Rules {
	for pair := range strings.FieldsSeq(pairs) {
		column, to, _ := strings.Cut(pair, ">")
		rules.Rename = append(rules.Rename, Rename{column, to})
	}
	return rules
}

func TestRename(t *testing.T) {
	plain, ax := Rules{}, renaming("A>x", Rules{})
	play(t, map[string][]run{
		"other settings name columns as Workday does": {
			{xsd: "ID A B", rules: renaming("ID>k A>x B>y", Rules{Key: names("ID"), Hash: names("A"), Exclude: names("B")}), want: "k x:hashed y:off", key: "ID"}},
		"a new name is kept as typed":         {{xsd: "baseRate payDay", rules: renaming("base_rate>Rate", Rules{SnakeCase: true}), want: "Rate pay_day"}},
		"a group and its children":            {{xsd: "G(A B C)", rules: renaming("G>h g.a>x G.B>G.y", plain), want: "h(x y C)"}},
		"it settles a clash":                  {{xsd: "Name NAME", rules: renaming("NAME>Upper", plain), want: "Name Upper"}},
		"two columns cannot get one name":     {{xsd: "A B", rules: renaming("A>x B>X", plain), fails: fault.ColumnClash, naming: "A and B"}},
		"nor the name of another":             {{xsd: "A x", rules: ax, fails: fault.ColumnClash}},
		"nor that of one found in the rows":   {{xsd: "A", found: "x", rules: ax, fails: fault.ColumnClash}},
		"nor that of the tap's own":           {{xsd: "A", rules: renaming("A>_run_id", plain), fails: fault.ColumnClash}},
		"an excluded column leaves its name":  {{xsd: "A x", rules: renaming("A>x", Rules{Exclude: names("x"), Add: names("A")}), want: "x x:off"}},
		"a name that is no column is refused": {{xsd: "Dept", rules: renaming("Dpet>x", plain), fails: fault.Config, naming: `did you mean "Dept"`}},
		"unless several reports share it":     {{xsd: "B", rules: renaming("A>x", Rules{Optional: names("A")}), want: "B"}},
		"two columns may swap names": {
			{xsd: "A B", rules: renaming("A>B B>A", Rules{Hash: names("A")}), catalog: singer("B A", "B"), want: "B:hashed A", key: "A"}},
		"a loaded column changes its name only in a resync": {
			{xsd: "A", rules: ax, want: "x"},
			{xsd: "A", rules: ax, want: "x"},
			{xsd: "A", fails: fault.StateMismatch, naming: "rename_columns has changed"},
			{xsd: "A", rules: renaming("A>y", plain), fails: fault.StateMismatch, naming: "rename_columns has changed"},
			{xsd: "A", rules: renaming("A>y", plain), resync: true, want: "y", grew: true, changes: says("named y (it was text named x)")}},
		"a closed catalog must have the new name": {{xsd: "A", rules: ax, catalog: airbyte("A"), fails: fault.Catalog, naming: "now sent as x"}},
	})
}

func TestMappingBack(t *testing.T) {
	plain, back := Rules{}, renaming("B>A", Rules{})
	play(t, map[string][]run{
		"it needs no resync, however often Workday renames": {
			{xsd: "ID A", want: "ID A"},
			{xsd: "ID B", fails: fault.Drift, naming: "no longer has the column A"},
			{xsd: "ID B", rules: back, want: "ID A"},
			{xsd: "ID C", rules: renaming("C>A", plain), want: "ID A"},
			{xsd: "ID A", want: "ID A"}},
		"nor a new catalog": {{xsd: "ID B", rules: back, catalog: airbyte("ID A"), want: "ID A"}},
		"the column is not new": {
			{xsd: "A", want: "A"},
			{xsd: "B", rules: renaming("B>A", Rules{Policy: policyFail}), want: "A"}},
		"a new type still stops": {
			{xsd: "A:decimal", want: "A:decimal"},
			{xsd: "B", rules: back, fails: fault.Drift, naming: "from decimal to text"}},
		"a group keeps what is known of its children": {
			{xsd: "G(X Y Z)", rules: Rules{Exclude: names("G.Y")}, want: "G(X Y:off Z)"},
			{xsd: "H(X Y W)", rules: renaming("H>G H.W>Z", Rules{Exclude: names("G.Y")}), want: "G(X Y:off Z)"}},
		"a column that was held back takes the place": {
			{xsd: "A", want: "A"},
			{xsd: "A B", rules: Rules{Policy: policyBlock}, want: "A B:held", changes: says("held back")},
			{xsd: "B", rules: back, want: "A"}},
		"so does one that was sent beside it": {
			{xsd: "A B", want: "A B"},
			{xsd: "B", rules: back, want: "A"}},
		"but not one that was deselected": {
			{xsd: "A B", catalog: singer("A B:off"), want: "A B:off"},
			{xsd: "B", rules: back, fails: fault.Drift}},
		"snake_case alone maps nothing back": {
			{xsd: "HireDate", rules: Rules{SnakeCase: true}, want: "hire_date"},
			{xsd: "Hire_Date", rules: Rules{SnakeCase: true}, fails: fault.Drift}},
	})
}

func TestRenamingUncoversNothing(t *testing.T) {
	plain, hashed, open := Rules{}, Rules{Hash: names("A")}, Rules{Policy: policyAdd}
	play(t, map[string][]run{
		"the old name goes on hashing, even when Workday uses it again": {
			{xsd: "A", rules: hashed, want: "A:hashed"},
			{xsd: "B", rules: renaming("B>A", hashed), want: "A:hashed"},
			{xsd: "A B", rules: renaming("B>A", hashed), want: "A:hashed:held A:hashed", changes: says("held back")}},
		"and in snake case": {
			{xsd: "B", rules: renaming("B>home_mail", Rules{SnakeCase: true, Hash: names("HomeMail"), Optional: names("HomeMail")}), want: "home_mail:hashed"}},
		"a hashed column cannot arrive in clear with its new name": {
			{xsd: "A", rules: renaming("A>x", hashed), want: "x:hashed"},
			{xsd: "B", rules: renaming("B>x", Rules{Hash: names("A"), Optional: names("A")}), fails: fault.Config, naming: "B takes the place of A, which was hashed"},
			{xsd: "B", rules: renaming("B>x", Rules{Hash: names("B")}), want: "x:hashed"}},
		"nor an excluded one": {
			{xsd: "ID A", rules: Rules{Exclude: names("A")}, want: "ID A:off"},
			{xsd: "ID B", rules: renaming("B>A", plain), fails: fault.Config, naming: "which was not sent"},
			{xsd: "ID B", rules: renaming("B>A", Rules{Exclude: names("A")}), want: "ID A:off"}},
		"an excluded column may be there under both names": {
			{xsd: "ID A B", rules: renaming("B>A", Rules{Exclude: names("A")}), fails: fault.Config, naming: "B has the same name in the warehouse as A"},
			{xsd: "ID A B", rules: renaming("B>A", Rules{Exclude: names("B")}), fails: fault.Config, naming: "A has the same name in the warehouse as B"},
			{xsd: "ID A B", rules: renaming("B>A", Rules{Exclude: names("A B")}), want: "ID A:off A:off"}},
		"a deselection follows the column, with no catalog too": {
			{xsd: "ID A", catalog: singer("ID A:off"), want: "ID A:off"},
			{xsd: "ID B", rules: renaming("B>A", open), want: "ID A:off", changes: says("stays deselected")}},
		"an old catalog deselects by Workday's name": {{xsd: "ID A", rules: renaming("A>x", open), catalog: singer("ID A:off"), want: "ID x:off"}},
		"a selection that no longer matches stops the report": {
			{xsd: "ID A", catalog: singer("ID A:off"), want: "ID A:off"},
			{xsd: "ID A", rules: renaming("A>x", plain), catalog: singer("ID x"), fails: fault.Catalog, naming: "was deselected"},
			{xsd: "ID A", rules: renaming("A>x", Rules{Add: names("A")}), catalog: singer("ID x"), want: "ID x", grew: true, changes: says("now sent")}},
		"inside a renamed group too": {
			{xsd: "G(X Y)", catalog: singer("G(X Y:off)"), want: "G(X Y:off)"},
			{xsd: "G(X Y)", rules: renaming("G>h", plain), catalog: singer("h(X Y)"), resync: true, fails: fault.Catalog, naming: "G.Y"}},
		"so does one that a swap makes unclear": {
			{xsd: "A B", rules: renaming("A>B B>A", plain), catalog: singer("A:off B"), fails: fault.Catalog, naming: "was deselected"}},
	})
}
