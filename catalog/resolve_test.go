package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"tap-workday-raas/tap/fault"
)

// run is one sync of a story. It starts from the state of the last that passed.
type run struct {
	xsd     string
	rules   Rules
	catalog *Selection
	resync  bool
	found   string // keys that turn up in the rows

	want    string   // the columns, if the run passes
	key     string   // checked if given
	changes []string // a part of each sentence
	grew    bool
	fails   error
	naming  string // a part of the error
}

func (r run) resolve(known *Known) (Shape, error) {
	shape, err := Resolve(source(r.xsd), r.rules, r.catalog, known, r.resync)
	if err != nil {
		return shape, err
	}
	var found []Path
	for _, name := range names(r.found) {
		found = append(found, strings.Split(name, "."))
	}
	return shape.Widen(found)
}

func play(t *testing.T, stories map[string][]run) {
	t.Helper()
	for name, story := range stories {
		t.Run(name, func(t *testing.T) {
			var known *Known
			for i, r := range story {
				shape, err := r.resolve(known)
				if !errors.Is(err, r.fails) || !strings.Contains(fmt.Sprint(err), r.naming) {
					t.Fatalf("run %d: got %v; want %v with %q", i+1, err, r.fails, r.naming)
				}
				if err != nil {
					continue
				}
				if got := sketch(shape.Columns); got != r.want || shape.Grew != r.grew {
					t.Fatalf("run %d: got %q, grew %t; want %q, grew %t", i+1, got, shape.Grew, r.want, r.grew)
				}
				if r.key != "" && !slices.Equal(shape.Key, names(r.key)) {
					t.Fatalf("run %d: key %q; want %q", i+1, shape.Key, r.key)
				}
				if got := describeAll(shape.Changes); !slices.EqualFunc(got, r.changes, strings.Contains) {
					t.Fatalf("run %d: changes %q; want %q", i+1, got, r.changes)
				}
				known = new(shape.Known())
			}
		})
	}
}

// Describe is event.DescribeChange. That package imports this one, so describe_test.go sets it.
var Describe func(Change) string

func describeAll(changes []Change) (sentences []string) {
	for _, change := range changes {
		sentences = append(sentences, Describe(change))
	}
	return sentences
}

func says(parts ...string) []string { return parts }

func TestNames(t *testing.T) {
	snake, long := Rules{SnakeCase: true}, strings.Repeat("x", 63)
	play(t, map[string][]run{
		"names stay as Workday sends them": {{xsd: "Base_Pay_-_Total workdayID", want: "Base_Pay_-_Total workdayID"}},
		"snake_case reaches into groups":   {{xsd: "workdayID Pay(Base_-_Rate)", rules: snake, want: "workday_id pay(base_rate)"}},
		"case alone is a clash":            {{xsd: "Name NAME", fails: fault.ColumnClash, naming: "Name and NAME"}},
		"a hyphen is an underscore":        {{xsd: "A-B A_B", fails: fault.ColumnClash}},
		"punctuation is dropped":           {{xsd: "Target% Target#", fails: fault.ColumnClash}},
		"only 63 bytes count":              {{xsd: long + "a " + long + "b", fails: fault.ColumnClash}},
		"snake_case can make a clash":      {{xsd: "Target Target__", want: "Target Target__"}, {xsd: "Target Target__", rules: snake, fails: fault.ColumnClash}},
		"other scripts stay distinct":      {{xsd: "氏名 部署 Año Ano", rules: snake, want: "氏名 部署 año ano"}},
		"children clash only by case":      {{xsd: "G(A-B A_B) A_B", want: "G(A-B A_B) A_B"}, {xsd: "G(A-B A_B a_b) A_B", fails: fault.ColumnClash, naming: "G.A_B and G.a_b"}},
		"the tap's own names are taken":    {{xsd: "_Run_ID", fails: fault.ColumnClash, naming: "_run_id"}, {xsd: "Run_ID G(_run_id)", want: "Run_ID G(_run_id)"}},
		"excluding one ends a clash":       {{xsd: "Name NAME", rules: Rules{Exclude: names("NAME")}, want: "Name NAME:off"}},
		"the very same name is refused":    {{xsd: "A A", fails: fault.ColumnClash}},
		"a change of column_names stops until a resync": {
			{xsd: "ID", want: "ID"},
			{xsd: "ID", rules: snake, fails: fault.StateMismatch, naming: "column_names has changed"},
			{xsd: "ID", rules: snake, resync: true, want: "id", grew: true, changes: says("named id (it was text named ID)")},
			{xsd: "ID", fails: fault.StateMismatch}},
		"unless no name changes": {{xsd: "id", want: "id"}, {xsd: "id", rules: snake, want: "id"}},
		"a catalog from before column_names changed still hides": {
			{xsd: "ID Base_Pay", rules: snake, catalog: singer("ID Base_Pay:off"), want: "id base_pay:off"}},
		"and from after": {{xsd: "ID Base_Pay", catalog: singer("id base_pay:off"), want: "ID Base_Pay:off"}},
		"one that has both spellings leaves a state that can be read": {
			{xsd: "ID basePay", rules: Rules{SnakeCase: true, Add: names("basePay")}, catalog: singer("id base_pay basePay"), resync: true,
				want: "id base_pay", changes: says("basePay has left")},
			{xsd: "ID basePay", rules: snake, want: "id base_pay"}},
		"a closed one would lose the value": {{xsd: "ID", rules: snake, catalog: airbyte("ID"), fails: fault.Catalog}},
	})
}

func TestKeys(t *testing.T) {
	key := func(text string) Rules { return Rules{Key: names(text)} }
	play(t, map[string][]run{
		"any case, in the order given, once": {{xsd: "A B", rules: key("b a B"), want: "A B", key: "B A"}},
		"the target's name works":            {{xsd: "workdayID", rules: Rules{SnakeCase: true, Key: names("workday_id")}, want: "workday_id", key: "workdayID"}},
		"the catalog's key wins":             {{xsd: "A B", rules: key("A"), catalog: singer("A B", "B"), want: "A B", key: "B"}},
		"else the config's":                  {{xsd: "A B", rules: key("A"), catalog: singer("A B"), want: "A B", key: "A"}},
		"a generated key":                    {{xsd: "A", catalog: singer("A _row_hash", RowHash), want: "A", key: RowHash}},
		"stands alone":                       {{xsd: "A", rules: key("A _row_hash"), fails: fault.Config}},
		"a deselected key is sent":           {{xsd: "A B", rules: key("A"), catalog: singer("A:off B"), want: "A B", changes: says("A is deselected, but is sent")}},
		"and an unlisted one":                {{xsd: "A B", rules: key("A"), catalog: airbyte("B"), want: "A B"}},
		"a hashed key is fine":               {{xsd: "A", rules: Rules{Key: names("A"), Hash: names("A")}, want: "A:hashed", key: "A"}},
		"an excluded key is not":             {{xsd: "A", rules: Rules{Key: names("A"), Exclude: names("a")}, fails: fault.Config, naming: "exclude_columns"}},
		"nor a group":                        {{xsd: "G(A)", rules: key("G"), fails: fault.Config, naming: "is a group"}},
		"nor a child":                        {{xsd: "G(A)", rules: key("G.A"), fails: fault.Config, naming: "inside a group"}},
		"nor one of two":                     {{xsd: "Name NAME", rules: key("name"), fails: fault.Config, naming: "could be"}},
		"a typo gets the likely name":        {{xsd: "Employee_ID", rules: key("EmployeID"), fails: fault.Config, naming: `did you mean "Employee_ID"`}},
		"a wrong catalog key blames it":      {{xsd: "A", catalog: singer("A", "Nothing"), fails: fault.Catalog}},
	})
}

func TestExcludeAndHash(t *testing.T) {
	const xsd = "ID Salary:decimal Pay(Amount:decimal Plan Tax(Code))"
	hide := func(exclude, hash string) Rules { return Rules{Exclude: names(exclude), Hash: names(hash)} }
	play(t, map[string][]run{
		"columns and children, in any case": {{xsd: xsd, rules: hide("pay.plan", "SALARY Pay.Tax.Code"),
			want: "ID Salary:decimal:hashed Pay(Amount:decimal Plan:off Tax(Code:hashed))"}},
		"excluding a group covers its children": {{xsd: xsd, rules: hide("Pay", ""), want: "ID Salary:decimal Pay:off(Amount:decimal:off Plan:off Tax:off(Code:off))"}},
		"and so does hashing":                   {{xsd: xsd, rules: hide("", "Pay"), want: "ID Salary:decimal Pay(Amount:decimal:hashed Plan:hashed Tax(Code:hashed))"}},
		"a group with nothing left is not sent": {{xsd: "ID G(A)", rules: hide("G.A", ""), want: "ID G:off(A:off)"}},
		"a dot may be part of a name":           {{xsd: "No. G.1(A.B C)", rules: hide("no. G.1.A.B", ""), want: "No.:off G.1(A.B:off C)"}},
		"hashing beats the catalog's type":      {{xsd: "A:decimal", rules: hide("", "A"), catalog: singer("A:decimal"), want: "A:decimal:hashed"}},
		"a typo is refused":                     {{xsd: xsd, rules: hide("Salry", ""), fails: fault.Config, naming: `exclude_columns: the report has no column "Salry"; did you mean "Salary"?`}},
		"a child needs its group":               {{xsd: xsd, rules: hide("", "Amount"), fails: fault.Config, naming: `"Pay.Amount"`}},
		"a change of hashing reads everything again": {
			{xsd: "A", want: "A"},
			{xsd: "A", rules: hide("", "A"), want: "A:hashed", grew: true, changes: says("A is now sent as a hash")},
			{xsd: "A", rules: hide("", "A"), want: "A:hashed"},
			{xsd: "A", want: "A", grew: true, changes: says("it was a hash")}},
		"an excluded column may leave, but its new name is held": {
			{xsd: "ID Salary", rules: hide("Salary", ""), want: "ID Salary:off"},
			{xsd: "ID Pay", rules: hide("Salary", ""), want: "ID Pay:held", changes: says("Pay is new", "Salary has left")},
			{xsd: "ID Pay", rules: hide("Salary", ""), want: "ID Pay:held", changes: says("add_columns")},
			{xsd: "ID Pay", rules: Rules{Exclude: names("Salary"), Policy: "add"}, fails: fault.Config}},
		"a hashed column may not": {
			{xsd: "ID Salary", rules: hide("", "Salary"), want: "ID Salary:hashed"},
			{xsd: "ID", rules: hide("", "Salary"), fails: fault.Drift},
			{xsd: "ID", rules: hide("", "Salary"), resync: true, fails: fault.Config, naming: "hash_columns"}},
	})
}

func TestWhatWasHiddenStaysHidden(t *testing.T) {
	deselected := run{xsd: "ID Pay", catalog: singer("ID Pay:off"), want: "ID Pay:off"}
	exclude, hash, inGroup := Rules{Exclude: names("pay")}, Rules{Hash: names("pay")}, Rules{Exclude: names("G.SSN")}
	play(t, map[string][]run{
		"with no catalog, through a resync and add_columns, until a catalog selects it": {deselected,
			{xsd: "ID Pay", want: "ID Pay:off", changes: says("Pay stays deselected")},
			{xsd: "ID Pay", resync: true, want: "ID Pay:off", changes: says("Pay stays deselected")},
			{xsd: "ID Pay", rules: Rules{Add: names("Pay")}, want: "ID Pay:off", changes: says("Pay stays deselected")},
			{xsd: "ID Pay", catalog: singer("ID Pay"), want: "ID Pay", grew: true, changes: says("Pay is now sent")}},
		"with a catalog whose discovery did not see it": {deselected,
			{xsd: "ID Pay", catalog: singer("ID"), want: "ID Pay:off", changes: says("Pay stays deselected")}},
		"but an exclusion ends with its setting": {
			{xsd: "ID Pay", rules: exclude, catalog: singer("ID"), want: "ID Pay:off"},
			{xsd: "ID Pay", catalog: singer("ID"), want: "ID Pay", grew: true, changes: says("Pay is now sent")}},
		"a selected group with no selected column has two meanings": {
			{xsd: "ID G(A B)", catalog: singer("ID G(A:off B:off)"), fails: fault.Catalog, naming: "group G but none"},
			{xsd: "ID G(A H(B))", catalog: singer("ID G(A H(B:off))"), fails: fault.Catalog, naming: "group G.H but none"},
			{xsd: "ID G(A)", rules: Rules{Exclude: names("G")}, catalog: singer("ID G(A:off)"), want: "ID G:off(A:off)"}},
		"when only add_columns declares it": {
			{xsd: "ID", rules: Rules{Add: names("Pay")}, catalog: singer("ID Pay:off"), want: "ID Pay:off"},
			{xsd: "ID", rules: Rules{Add: names("Pay")}, resync: true, want: "ID Pay:off", changes: says("Pay stays deselected")}},
		"when its group becomes text": {
			{xsd: "ID G(A SSN)", catalog: singer("ID G(A SSN:off)"), want: "ID G(A SSN:off)"},
			{xsd: "ID G", catalog: singer("ID G(A SSN:off)"), rules: Rules{Add: names("G")}, resync: true, fails: fault.Catalog, naming: "inside G"},
			{xsd: "ID G", resync: true, want: "ID G:held", changes: says("group to text", "held")},
			{xsd: "ID G", want: "ID G:held", changes: says("held")}},
		"when the deselection is spelt another way": {
			{xsd: "Base_Pay Tax", rules: Rules{SnakeCase: true}, catalog: singer("base_pay tax Base_Pay:off TAX:off"), want: "base_pay:off tax:off"}},
		"when a new column has the excluded name's exact spelling": {
			{xsd: "ID Pay", rules: exclude, want: "ID Pay:off"},
			{xsd: "ID Pay pay", rules: exclude, want: "ID Pay:off pay:off", changes: says("pay is new")},
			{xsd: "ID Pay pay", rules: exclude, want: "ID Pay:off pay:off"}},
		"or the hashed name's": {
			{xsd: "Pay", rules: hash, found: "pay", want: "Pay:hashed pay:held", changes: says("pay is new")},
			{xsd: "Pay", rules: hash, want: "Pay:hashed pay:hashed:held", changes: says("pay is new")}},
		"when its group is renamed": {
			{xsd: "G(A SSN)", rules: inGroup, want: "G(A SSN:off)"},
			{xsd: "K(A SSN)", rules: inGroup, resync: true, fails: fault.Config, naming: `did you mean "K.SSN"`},
			{xsd: "K(A SSN)", resync: true, want: "K:held(A:held SSN:held)", changes: says("with the columns K.A, K.SSN", "G has left")}},
		"an exclusion that rests on add_columns is told, if there is no state": {
			{xsd: "ID", rules: Rules{Add: names("Pay"), Exclude: names("Pay")}, want: "ID Pay:off", changes: says("if it has been renamed")},
			{xsd: "ID", rules: Rules{Add: names("Pay"), Exclude: names("Pay")}, want: "ID Pay:off"}},
		"when a column that Airbyte's user never took is renamed": {
			{xsd: "ID", catalog: airbyte("ID"), want: "ID"},
			{xsd: "ID Salary", catalog: airbyte("ID"), want: "ID Salary:unlisted", changes: says("Salary is new")},
			{xsd: "ID Pay", catalog: airbyte("ID Pay"), want: "ID Pay:held", changes: says("Pay is new", "Salary has left")}},
	})
}

func TestTypes(t *testing.T) {
	const xsd = "N:decimal D:date T:datetime"
	forms := Rules{QuotedDecimals: true, MidnightDates: true, TimestampsAsSent: true}
	play(t, map[string][]run{
		"the config chooses the forms":      {{xsd: xsd, rules: forms, want: "N:decimal:quoted D:date:midnight T:datetime:offset"}},
		"also where the catalog is silent":  {{xsd: xsd, rules: forms, catalog: singer("N:any D:any T:any"), want: "N:decimal:quoted D:date:midnight T:datetime:offset"}},
		"the catalog's types win":           {{xsd: xsd, rules: forms, catalog: singer(xsd), want: "N:decimal D:date T:datetime:offset"}},
		"a date-time date is midnight":      {{xsd: "D:date N:decimal", catalog: singer("D:datetime N:decimal:quoted"), want: "D:date:midnight N:decimal:quoted"}},
		"a plain string is text":            {{xsd: xsd, rules: forms, catalog: singer("N D T"), want: "N D T"}},
		"Airbyte's quoted decimal is one":   {{xsd: "N:decimal", rules: forms, catalog: airbyte("N"), want: "N:decimal:quoted"}},
		"a user may retype text":            {{xsd: "N D G(B)", catalog: singer("N:decimal:was-text D:date G(B:boolean)"), want: "N:decimal D:date G(B:boolean)"}},
		"an object is a lone group":         {{xsd: "G(A) H(A)", catalog: singer("G:lone(A) H(A)"), want: "G:lone(A) H(A)"}},
		"a group without properties, whole": {{xsd: "G(A B)", catalog: singer("G:lone()"), want: "G:lone(A B)"}},
		"a type that cannot be had is told": {{xsd: "T:datetime G(A)", catalog: singer("T:boolean G"), want: "T:datetime G(A)", changes: says("T is sent as datetime", "G is sent as group")}},
		"an override is no change in Workday": {
			{xsd: "N", catalog: singer("N:decimal"), want: "N:decimal"},
			{xsd: "N", catalog: singer("N:decimal"), want: "N:decimal"},
			{xsd: "N", want: "N", grew: true, changes: says("N is now sent as text (it was decimal)")}},
	})
}

func TestNewColumns(t *testing.T) {
	add, block, fail := Rules{Policy: "add"}, Rules{Policy: "block"}, Rules{Policy: "fail"}
	with := func(rules Rules, add string) Rules { rules.Add = names(add); return rules }
	first := run{xsd: "A", want: "A"}
	play(t, map[string][]run{
		"are sent by default, and told once": {first,
			{xsd: "A B G(C D)", want: "A B G(C D)", grew: true, changes: says("B is new", "G is new")},
			{xsd: "G(D C) B A", want: "G(D C) B A"}},
		"without a state, the catalog is the baseline": {{xsd: "A B", catalog: singer("A _run_id _sdc_extracted_at"), want: "A B", changes: says("B is new")}},
		"without either, nothing is new":               {{xsd: "A B", rules: fail, want: "A B"}},
		"what discovery excluded is not new":           {{xsd: "A B", rules: Rules{Policy: "fail", Exclude: names("B")}, catalog: singer("A"), want: "A B:off"}},
		"a deselection blocks them for good": {
			{xsd: "A B", catalog: singer("A B:off"), want: "A B:off"},
			{xsd: "A B", catalog: singer("A B"), want: "A B", grew: true, changes: says("B is now sent")},
			{xsd: "A B", resync: true, want: "A B"},
			{xsd: "A B C", catalog: singer("A B C"), want: "A B C:held", changes: says("C is new, and is held")}},
		"so does one of a column that has left": {{xsd: "A Pay", catalog: singer("A Salary:off"), want: "A Pay:held", changes: says("Pay is new", "Salary has left")}},
		"but not one of the tap's own":          {{xsd: "A B", catalog: singer("A _run_id:off"), want: "A B", changes: says("B is new")}},
		"held until add_columns names them": {first,
			{xsd: "A B", rules: block, want: "A B:held", changes: says("add_columns")},
			{xsd: "A B", want: "A B:held", changes: says("add_columns")},
			{xsd: "A B", rules: fail, resync: true, want: "A B:held", changes: says("add_columns")},
			{xsd: "A B", rules: with(block, "b"), want: "A B", grew: true, changes: says("B is now sent")},
			{xsd: "A B", rules: block, want: "A B"}},
		"or the policy is add": {first,
			{xsd: "A B", rules: block, resync: true, want: "A B:held", changes: says("held")},
			{xsd: "A B", rules: add, want: "A B", grew: true, changes: says("B is now sent")}},
		"a group's name lets in only the children that it came with": {first,
			{xsd: "A G(X Y)", rules: block, want: "A G:held(X:held Y:held)", changes: says("G is new")},
			{xsd: "A G(X Y)", rules: block, want: "A G:held(X:held Y:held)", changes: says("G is new")},
			{xsd: "A G(X Y)", rules: with(block, "G"), want: "A G(X Y)", grew: true, changes: says("G is now sent")},
			{xsd: "A G(X Y Z)", rules: with(block, "G"), want: "A G(X Y Z:held)", changes: says("G.Z is new")}},
		"a child's name lets in no other": {first,
			{xsd: "A G(X Y)", rules: with(block, "G.X"), want: "A G(X Y:held)", grew: true, changes: says("G is new", "G.Y is new")}},
		"fail stops until they are named": {first,
			{xsd: "A B C", rules: fail, fails: fault.Drift, naming: "columns B, C"},
			{xsd: "A B C", rules: with(fail, "B"), fails: fault.Drift, naming: "column C"},
			{xsd: "A B C", rules: Rules{Policy: "fail", Add: names("B"), Exclude: names("C")}, want: "A B C:off", grew: true, changes: says("B", "C")}},
		"a resync lets none into a guarded stream": {first,
			{xsd: "A B", rules: Rules{Policy: "fail", Hash: names("A")}, resync: true, want: "A:hashed B:held", grew: true, changes: says("hash", "held")}},
		"or a resync": {first, {xsd: "A B", rules: fail, resync: true, want: "A B", grew: true, changes: says("B is new")}},

		"Airbyte: unlisted, told once, and no reason to block": {
			{xsd: "A", catalog: airbyte("A _extracted_at:datetime"), want: "A"},
			{xsd: "A B", catalog: airbyte("A"), want: "A B:unlisted", changes: says("refresh the source schema")},
			{xsd: "A B", catalog: airbyte("A"), want: "A B:unlisted"},
			{xsd: "A B C", catalog: airbyte("A B C"), want: "A B C", grew: true, changes: says("B is now sent", "C is new")}},
		"Airbyte: missing on the first run is deselected": {
			{xsd: "A B", catalog: airbyte("A"), want: "A B:off"},
			{xsd: "A B C", catalog: airbyte("A"), want: "A B:off C:held", changes: says("held")},
			{xsd: "A B C", catalog: airbyte("A C"), want: "A B:off C:held", changes: says("held")},
			{xsd: "A B C", rules: with(Rules{}, "C"), catalog: airbyte("A"), want: "A B:off C:unlisted", changes: says("refresh")}},
		"Airbyte: and so is one taken out later": {
			{xsd: "A B", catalog: airbyte("A B"), want: "A B"},
			{xsd: "A B C", catalog: airbyte("A C"), want: "A B:off C:held", changes: says("B is no longer sent", "held")}},
		"Airbyte: fail stops too": {first, {xsd: "A B", rules: fail, catalog: airbyte("A"), fails: fault.Drift}},
	})
}

func TestColumnsThatLeave(t *testing.T) {
	stale := singer("ID Dept")
	play(t, map[string][]run{
		"a stale catalog stops, naming both, until a resync": {
			{xsd: "ID Department", catalog: stale, fails: fault.Drift, naming: "no longer has the column Dept; it now has the column Department"},
			{xsd: "ID Department", catalog: stale, resync: true, want: "ID Department", changes: says("Department is new", "Dept has left")},
			{xsd: "ID Department", catalog: stale, want: "ID Department"}},
		"in Airbyte too": {{xsd: "ID Department", catalog: airbyte("ID Dept"), fails: fault.Drift, naming: "Dept; it now has the column Department"}},
		"a fresh catalog does not hide it": {
			{xsd: "ID G(A B)", want: "ID G(A B)"},
			{xsd: "ID G(A)", catalog: singer("ID G(A)"), fails: fault.Drift, naming: "G.B"},
			{xsd: "ID", catalog: airbyte("ID"), fails: fault.Drift, naming: "the column G"}},
		"one that was not sent is only told": {
			{xsd: "ID B", catalog: singer("ID B:off"), want: "ID B:off"},
			{xsd: "ID", catalog: singer("ID B:off"), want: "ID", changes: says("B has left")},
			{xsd: "ID", catalog: singer("ID B:off"), want: "ID"}},
		"as is a child of a deselected group": {{xsd: "ID G(A)", catalog: singer("ID G:off(A B)"), want: "ID G:off(A:off)", changes: says("G.B has left")}},
		"add_columns does not bring it back": {
			{xsd: "ID B:decimal", want: "ID B:decimal"},
			{xsd: "ID", rules: Rules{Add: names("B")}, fails: fault.Drift},
			{xsd: "ID", rules: Rules{Add: names("B")}, resync: true, want: "ID", changes: says("B has left")},
			{xsd: "ID", rules: Rules{Add: names("B")}, want: "ID"},
			{xsd: "ID", rules: Rules{Add: names("B")}, found: "B", want: "ID B", grew: true, changes: says("B is new")},
			{xsd: "ID", want: "ID B"}},
	})
}

func TestChangesOfType(t *testing.T) {
	stale := singer("N:decimal:was-decimal")
	play(t, map[string][]run{
		"stop until a resync": {
			{xsd: "N:decimal", want: "N:decimal"},
			{xsd: "N", fails: fault.Drift, naming: "N has changed from decimal to text"},
			{xsd: "N", catalog: singer("N:decimal"), fails: fault.Drift},
			{xsd: "N(A)", fails: fault.Drift},
			{xsd: "N", resync: true, want: "N", grew: true, changes: says("decimal to text")},
			{xsd: "N", want: "N"}},
		"against the type that a catalog recorded": {
			{xsd: "N", catalog: stale, fails: fault.Drift},
			{xsd: "N", catalog: stale, resync: true, want: "N", changes: says("decimal to text", "run discovery again")},
			{xsd: "N", catalog: stale, want: "N", changes: says("run discovery again")}},
		"against a closed catalog's type": {
			{xsd: "N", catalog: airbyte("N:decimal"), fails: fault.Drift},
			{xsd: "N:decimal D:date", catalog: airbyte("N D:datetime"), want: "N D:date:midnight"}},
		"are only told if the target's column still fits": {
			{xsd: "A D:date H", rules: Rules{MidnightDates: true, Hash: names("H")}, want: "A D:date:midnight H:hashed"},
			{xsd: "A:decimal D:datetime H:date", rules: Rules{Hash: names("H")}, catalog: singer("A D:datetime H"),
				want: "A D:datetime H:date:hashed", grew: true, changes: says("text to decimal", "date to datetime", "text to date")}},
		"or is not sent": {
			{xsd: "A N:decimal", rules: Rules{Exclude: names("N")}, want: "A N:decimal:off"},
			{xsd: "A N", rules: Rules{Exclude: names("N")}, want: "A N:off", changes: says("decimal to text")}},
	})
}

func TestColumnsFoundInRows(t *testing.T) {
	hashGroup := Rules{Policy: "add", Hash: names("G")}
	play(t, map[string][]run{
		"become text, and stay": {
			{xsd: "A G(X)", found: "Bonus G.Y Bonus A A.Z G.X", want: "A G(X Y) Bonus", changes: says("Bonus is new", "G.Y is new")},
			{xsd: "A G(X)", want: "A G(X Y) Bonus"},
			{xsd: "A G(X)", resync: true, found: "More", want: "A G(X Y) Bonus More", grew: true, changes: says("More")}},
		"may be named in the config": {
			{xsd: "A", found: "B C D", want: "A B C D", changes: says("B", "C", "D")},
			{xsd: "A", rules: Rules{Key: names("b"), Hash: names("c"), Exclude: names("d")}, want: "A B C:hashed D:off", key: "B", grew: true, changes: says("C", "D")}},
		"are held in a guarded stream": {
			{xsd: "A", rules: Rules{Hash: names("A")}, found: "B", want: "A:hashed B:held", changes: says("add_columns")},
			{xsd: "A", rules: Rules{Hash: names("A"), Add: names("b")}, want: "A:hashed B", grew: true, changes: says("B is now sent")}},
		"stop under fail":                  {{xsd: "A", rules: Rules{Policy: "fail"}, found: "B", fails: fault.Drift, naming: "column B"}},
		"are unlisted in Airbyte":          {{xsd: "A", catalog: airbyte("A"), found: "B", want: "A B:unlisted", changes: says("refresh")}},
		"may not clash":                    {{xsd: "A", found: "a", fails: fault.ColumnClash}},
		"can be declared in add_columns":   {{xsd: "A G(X)", rules: Rules{Add: names("Bonus g.Y"), Hash: names("Bonus")}, want: "A G(X Y) Bonus:hashed"}},
		"and are then no removal":          {{xsd: "A", rules: Rules{Add: names("B")}, catalog: singer("A B"), want: "A B"}},
		"wait a run beside a hashed group": {{xsd: "G(X)", rules: hashGroup, found: "G.Y", want: "G(X:hashed Y:off)", changes: says("next run")}, {xsd: "G(X)", rules: hashGroup, want: "G(X:hashed Y:hashed)", grew: true, changes: says("G.Y is now sent")}},
		"stay deselected though the XSD lacks them": {
			{xsd: "A", rules: Rules{Policy: "add"}, catalog: singer("A B:off"), found: "B", want: "A B:off", changes: says("B has left", "B is new")},
			{xsd: "A", rules: Rules{Policy: "add"}, catalog: singer("A B:off"), want: "A B:off"}},
		"a misspelt declaration is refused, and a resync forgets it": {
			{xsd: "A", rules: Rules{Add: names("bonus")}, want: "A bonus"},
			{xsd: "A", rules: Rules{Add: names("bonus"), Policy: "block"}, found: "Bonus", fails: fault.Config, naming: `"Bonus"`},
			{xsd: "A", rules: Rules{Add: names("Bonus")}, resync: true, want: "A Bonus", grew: true, changes: says("Bonus is new")}},
	})
}
