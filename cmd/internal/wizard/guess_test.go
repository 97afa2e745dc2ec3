package wizard

import (
	"strings"
	"testing"

	"tap-workday-raas/catalog"
)

func TestRangeIsFoundByName(t *testing.T) {
	for _, test := range []struct{ name, prompts, want string }{
		{"from and to", "Updated_From Updated_To", "Updated_From Updated_To change"},
		{"in either order", "End_Date Start_Date", "Start_Date End_Date business"},
		{"in camel case", "toMoment fromMoment", "fromMoment toMoment change"},
		{"past an as-of date", "Effective_as_of_Date Posted_From Posted_To", "Posted_From Posted_To business"},
		{"a change time before a business date", "Hire_From Hire_To Last_Modified_To Last_Modified_From", "Last_Modified_From Last_Modified_To change"},
		{"from and to outrank start and end", "Start_Date_From End_Date_From Start_Date_To End_Date_To", "Start_Date_From Start_Date_To business"},
		{"Workday's own words", "Accounting_Date_On_or_Before Accounting_Date_On_or_After", "Accounting_Date_On_or_After Accounting_Date_On_or_Before business"},
		{"last is no end before a from", "Last_Updated_To Last_Updated_From", "Last_Updated_From Last_Updated_To change"},
		{"a period is a total", "Period_Start Period_End", "Period_Start Period_End total"},
		{"a word inside another is no bound", "Total_Date Calendar_Date", "Total_Date Calendar_Date none"},
		{"two as-of dates are no range", "Effective_Date Entry_Date", "Effective_Date Entry_Date none"},
		{"one start", "Changed_Since", "Changed_Since  change"},
		{"one as-of date", "As_Of", " As_Of as-of"},
	} {
		t.Run(test.name, func(t *testing.T) {
			var dates []catalog.Prompt
			for name := range strings.FieldsSeq(test.prompts) {
				dates = append(dates, catalog.Prompt{Name: name, Type: catalog.Date})
			}
			s := guessRange(dates, "", "")
			if got := s.start + " " + s.end + " " + s.likely; got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestPersonalColumnsAreKnownByWholeWords(t *testing.T) {
	for name, want := range map[string]bool{
		"Legal_Name_-_First_Name": true, "primaryWorkEmail": true, "SSN": true, "Address_Line1": true, "Dependents.Date_of_Birth": true,
		"Cost_Center_Name": false, "Employee_ID": false, "Trace_ID": false, "Middlesex_Office": false,
	} {
		if got := looksPersonal(leaf{path: name}); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestMinRowsIsARoundFigureBelowTheCount(t *testing.T) {
	for rows, want := range map[int64]int64{1: 1, 2: 1, 48: 38, 2000: 1600, 1_234_567: 980_000} {
		if got := likelyMinRows(rows); got != want {
			t.Errorf("%d rows: got %d, want %d", rows, got, want)
		}
	}
}
