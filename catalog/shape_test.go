package catalog

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tap-workday-raas/tap/fault"
)

func mustResolve(t *testing.T, xsd string, rules Rules, selection *Selection) Shape {
	t.Helper()
	shape, err := Resolve(source(xsd), rules, selection, nil, false)
	if err != nil {
		t.Fatal(err)
	}
	return shape
}

func TestSnakeCase(t *testing.T) {
	for name, want := range map[string]string{
		"Total_Base_Pay_-_Payroll": "total_base_pay_payroll", "Target__": "target", "workdayID": "workday_id",
		"FTECount": "fte_count", "Employee_IDs": "employee_ids", "Address1": "address1", "W2Form": "w2_form",
		"401K Plan": "_401k_plan", "%": "_", "Subordonnées": "subordonnées", "ชื่อ": "ชื่อ",
	} {
		if got := snakeCase(name); got != want {
			t.Errorf("%s: got %s; want %s", name, got, want)
		}
	}
}

func TestStreamHasTheSentColumnsThenTheTapsOwn(t *testing.T) {
	rules := Rules{SnakeCase: true, Key: names("workdayID"), Exclude: names("B G.Y")}
	stream := mustResolve(t, "workdayID B G(X Y)", rules, nil).Stream("s", true, RunID, ExtractedAt)
	if got := sketch(stream.Columns); got != "workday_id g(x) _run_id _extracted_at:datetime" || !slices.Equal(stream.Key, names("workday_id")) {
		t.Errorf("got %s, key %v", got, stream.Key)
	}
	stream = mustResolve(t, "A", Rules{SnakeCase: true, Key: names(RowHash)}, nil).Stream("s", false, SourceFile)
	if got := sketch(stream.Columns); got != "a _row_hash _source_file" || !slices.Equal(stream.Key, names(RowHash)) {
		t.Errorf("got %s, key %v", got, stream.Key)
	}
}

func TestSendNew(t *testing.T) {
	for name, test := range map[string]struct {
		rules     Rules
		selection *Selection
		want      bool
	}{
		"by default":                {want: true},
		"not once guarded":          {rules: Rules{Hash: names("A")}},
		"unless asked":              {rules: Rules{Hash: names("A"), Policy: "add"}, want: true},
		"never into a hashed group": {rules: Rules{Hash: names("G"), Policy: "add"}},
		"not under fail":            {rules: Rules{Policy: "fail"}},
		"not past a closed catalog": {selection: airbyte("A G(X)")},
	} {
		if got := mustResolve(t, "A G(X)", test.rules, test.selection).SendNew; got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestWidenLeavesItsReceiverAlone(t *testing.T) {
	shape, twin := mustResolve(t, "A G(X)", Rules{}, nil), mustResolve(t, "A G(X)", Rules{}, nil)
	if _, err := shape.Widen([]Path{{"G", "Y"}, {"B"}}); err != nil || !reflect.DeepEqual(shape, twin) {
		t.Errorf("got %+v, %v", shape, err)
	}
}

func TestWideningAgainOnlyAddsChanges(t *testing.T) {
	once, _ := mustResolve(t, "A G(X)", Rules{}, nil).Widen([]Path{{"B"}})
	twice, err := once.Widen([]Path{{"G", "Y"}, {"B"}})
	want := []Change{{Kind: NewSent, Path: Path{"B"}}, {Kind: NewSent, Path: Path{"G", "Y"}}}
	if err != nil || sketch(twice.Columns) != "A G(X Y) B" || !reflect.DeepEqual(twice.Changes, want) {
		t.Errorf("got %s, %+v, %v", sketch(twice.Columns), twice.Changes, err)
	}
}

func TestTheWidestReportResolvesAndCannotGrow(t *testing.T) {
	var all strings.Builder
	for i := range MaxColumns {
		fmt.Fprint(&all, "T", i, " ")
	}
	xsd := all.String()
	rules := Rules{SnakeCase: true, Hash: names(xsd), Add: names(xsd)}
	shape, err := Resolve(source(xsd), rules, singer(xsd), new(mustResolve(t, xsd, rules, nil).Known()), false)
	if err != nil || len(shape.Changes) > 0 {
		t.Fatal(shape.Changes, err)
	}
	if _, err := shape.Widen([]Path{{"More"}}); !errors.Is(err, fault.Limit) {
		t.Errorf("got %v", err)
	}
}

func TestFind(t *testing.T) {
	columns := mustResolve(t, "headCount:decimal G(X)", Rules{SnakeCase: true}, nil).Columns
	for _, name := range names("headCount HEADCOUNT head_count") {
		if got, err := Find(columns, name); err != nil || !reflect.DeepEqual(got, columns[0]) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
	if _, err := Find(columns, "headcont"); !errors.Is(err, fault.Config) || !strings.Contains(err.Error(), `"headCount"`) {
		t.Errorf("got %v", err)
	}
}

func TestKnownIsReadable(t *testing.T) {
	shape := mustResolve(t, "ID No. Pay(Amount:decimal Plan) N", Rules{Hash: names("Pay.Amount"), Exclude: names("Pay.Plan")}, singer("ID No. Pay() N:date"))
	shape, _ = shape.Widen([]Path{{"50%"}})
	want := []string{"ID:text", "No%2E:text", "Pay:group", "Pay.Amount:decimal hashed", "Pay.Plan:text off", "N:text as-date", "50%25:text found held"}
	if got := shape.Known(); !slices.Equal(got.Columns, want) || !got.Guarded {
		t.Errorf("got %+v; want %q, guarded", got, want)
	}
}

func TestBrokenKnownStopsUntilAResync(t *testing.T) {
	for _, broken := range []string{"", "B", "B:", "B:money", "B:text shiny", "B:text off held", "B:text as-", "A:text", "A.B:text", "G.B:text", "B%:text"} {
		known := &Known{Columns: []string{"A:text", broken}, Guarded: true}
		if _, err := Resolve(source("A B"), Rules{}, nil, known, false); !errors.Is(err, fault.State) {
			t.Errorf("%q: got %v", broken, err)
		}
		if shape, err := Resolve(source("A B"), Rules{}, nil, known, true); err != nil || sketch(shape.Columns) != "A B:held" {
			t.Errorf("%q, resync: got %s, %v", broken, sketch(shape.Columns), err)
		}
	}
}

func TestAnyNameSurvivesTheState(t *testing.T) {
	name := rapid.StringMatching(`(%2E|%25|:text|[%.: a東"\\\n]){0,5}`)
	rapid.Check(t, func(t *rapid.T) {
		e := entry{path: rapid.SliceOfN(name, 1, 3).Draw(t, "path"), source: Date, origin: inRows, Output: Output{Date, Midnight, name.Draw(t, "as")}}
		if got, ok := parseEntry(e.String()); !ok || !reflect.DeepEqual(got, e) {
			t.Fatalf("%q gives %+v", e, got)
		}
	})
}

// Whatever happens to a report, a catalog and a config, three things hold.
func TestAnyHistoryKeepsThePromises(t *testing.T) {
	some := func(t *rapid.T, from string) []string {
		return rapid.SliceOfNDistinct(rapid.SampledFrom(names(from)), 0, 3, func(s string) byte { return s[0] }).Draw(t, "some")
	}
	columns := func(t *rapid.T, from string) string {
		return strings.Join(some(t, from), " ") + rapid.SampledFrom([]string{"", " G", " G(X)", " G(X Y)"}).Draw(t, "group")
	}
	rapid.Check(t, func(t *rapid.T) {
		var known *Known
		for range 12 {
			r := run{xsd: columns(t, "A A:date B C"), found: strings.Join(some(t, "B D G.Y"), " "), resync: rapid.Bool().Draw(t, "resync")}
			r.rules = Rules{Exclude: some(t, "B G.X"), Add: some(t, "C G D"), Policy: rapid.SampledFrom([]string{"", "add", "block", "fail"}).Draw(t, "policy")}
			r.catalog = singer(columns(t, "A B B:off C"))
			r.catalog.Closed = rapid.Bool().Draw(t, "closed")
			shape, err := r.resolve(known)
			if errors.Is(err, fault.State) {
				t.Fatalf("its own state is refused: %q", known.Columns)
			}
			if err != nil {
				continue
			}
			if known != nil && known.Guarded && !shape.Known().Guarded {
				t.Fatal("the guard was dropped")
			}
			known = new(shape.Known())
			hidden := slices.Contains(r.rules.Exclude, "B") || slices.ContainsFunc(r.catalog.Columns, func(l Listed) bool { return !l.Selected })
			if hidden && strings.Contains(sketch(shape.Stream("s", false).Columns), "B") {
				t.Fatalf("a hidden column is sent: %s", sketch(shape.Columns))
			}
		}
	})
}

func TestAHashThatRestsOnAddColumnsNeedsARowWithoutAState(t *testing.T) {
	rules := Rules{Add: names("Pay"), Hash: names("Pay")}
	none, all := func(string) bool { return false }, func(string) bool { return true }
	first := mustResolve(t, "ID", rules, nil)
	if _, err := first.CheckHashedColumns(none); !errors.Is(err, fault.Drift) {
		t.Errorf("with no row: got %v", err)
	}
	wider, _ := first.Widen([]Path{{"More"}})
	if _, err := wider.CheckHashedColumns(none); !errors.Is(err, fault.Drift) {
		t.Errorf("after widening: got %v", err)
	}
	proven, _ := first.CheckHashedColumns(all)
	proven, _ = proven.Widen([]Path{{"More"}})
	second, _ := Resolve(source("ID"), rules, nil, new(first.Known()), false)
	resynced, _ := Resolve(source("ID"), rules, nil, nil, true)
	for name, shape := range map[string]Shape{
		"after a row": proven, "with a state": second, "in a resync": resynced, "in the schema": mustResolve(t, "Pay", rules, nil),
	} {
		if _, err := shape.CheckHashedColumns(none); err != nil {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if !first.Blind || second.Blind || mustResolve(t, "ID", rules, singer("ID")).Blind || mustResolve(t, "ID", Rules{}, nil).Blind {
		t.Error("only a guarded stream with neither state nor catalog is blind")
	}
}
