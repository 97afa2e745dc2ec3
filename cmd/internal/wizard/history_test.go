package wizard

import (
	"errors"
	"testing"

	"tap-workday-raas/tap/fault"
	wd "tap-workday-raas/tap/workdaytest"
)

func newAsOfVisit(t *testing.T) *visit {
	v := newVisit(t)
	v.tenant.Edit("Pay", func(r *wd.Report) {
		r.Prompts = []wd.Prompt{{Name: "Entry_Date", Type: wd.Date}, wd.AsOf("Effective_as_of_Date", wd.Date, "Paid")}
	})
	return v
}

func TestAnAsOfPromptIsOfferedAHistory(t *testing.T) {
	const settings = "reports.0.{sync,end_prompt,history,start_date,key_properties}"
	const want = `{"end_prompt":"Effective_as_of_Date","history":"month","start_date":"2026-01-01","key_properties":["Employee_ID","Paid"]}`

	v := newAsOfVisit(t)
	v.script = map[string][][]string{"History": {{"month"}}, "Start date": {{""}, {"soon"}, {"2026-01-01"}}}
	v.mustRun()
	v.expect(settings, want)

	v = newAsOfVisit(t)
	v.History, v.StartDate, v.SuggestKey, v.Exclude = "month", "2026-01-01", true, []string{"Email", "Dependents"}
	v.mustRun()
	v.expect(settings, want)
	v.expect("reports.0.include_columns", `["Employee_ID","Spare_ID","Paid","Amount","Active","Updated"]`)
	if runs := len(v.tenant.Requests(wd.Data, "")); runs > 2 {
		t.Errorf("the login and the key took %d runs of the report", runs)
	}

	v = newAsOfVisit(t)
	v.Dates, v.NoKey = asOf, true
	v.mustRun()
	v.expect(settings, `{"sync":"full","end_prompt":"Effective_as_of_Date"}`)
	v.expectShown("--history month")
}

func TestAHistoryNeverTakesTheEndOfARangeForItsDate(t *testing.T) {
	v := newAsOfVisit(t)
	v.tenant.Edit("Pay", func(r *wd.Report) {
		r.Prompts = append(r.Prompts, wd.Prompt{Name: "Hired_From", Type: wd.Date}, wd.Prompt{Name: "Hired_To", Type: wd.Date})
	})
	v.History, v.StartDate, v.Key = "month", "2026-01-01", []string{"Email"}
	v.mustRun()
	v.expect("reports.0.end_prompt", `"Effective_as_of_Date"`)

	v = newVisit(t) // whose report has only a range
	v.History, v.StartDate, v.Key = "month", "2026-01-01", []string{"Email"}
	if err := v.run(); !errors.Is(err, fault.Usage) || v.file().Exists() {
		t.Errorf("got %v, want a refusal and no file", err)
	}
}

func TestAHistoryThatCannotWorkIsNotSaved(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*visit)
		code   *fault.Code
	}{
		"no start":        {func(v *visit) { v.StartDate = "" }, fault.Usage},
		"no key":          {func(v *visit) { v.Key, v.NoKey = nil, true }, fault.KeyNeeded},
		"another meaning": {func(v *visit) { v.Dates = change }, fault.Usage},
		"no date prompt":  {func(v *visit) { v.URLs, v.Key = []string{v.tenant.ReportURL("Sites")}, []string{"Code"} }, fault.Prompt},
		"too many dates":  {func(v *visit) { v.History, v.StartDate = "day", "2000-01-01" }, fault.Config},
	} {
		v := newAsOfVisit(t)
		v.History, v.StartDate, v.Key = "month", "2026-01-01", []string{"Email"}
		c.change(v)
		if err := v.run(); !errors.Is(err, c.code) || v.file().Exists() {
			t.Errorf("%s: got %v, want %s and no file", name, err, c.code.Name)
		}
	}
}
