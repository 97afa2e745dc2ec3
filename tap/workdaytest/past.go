package workdaytest

import (
	"slices"
	"strconv"
	"time"
)

// WorkersAsOf is the name of a company's [Company.Past].
const WorkersAsOf = "Workers_As_Of" // key Employee_ID; prompts Effective_as_of_Date and Entry_Date

// Past returns an effective-dated report of the company's workers. Their hires, transfers, yearly
// raises and terminations lead up to the rows of Workers, and leavers stay in it. The first
// worker was hired under a wrong name, which is corrected at the end of the company's period.
// Unlike the other reports, it takes memory for each worker.
func (c Company) Past() Report {
	report := Report{
		Name: WorkersAsOf,
		Columns: []Column{
			{Name: "Employee_ID"}, {Name: "First_Name"}, {Name: "Last_Name"}, {Name: "Hire_Date", Type: Date},
			{Name: "Active", Type: Boolean}, {Name: "Termination_Date", Type: Date},
			{Name: "Job_Title"}, {Name: "Cost_Center_ID"}, {Name: "Base_Pay", Type: Decimal},
		},
		Prompts:  []Prompt{{Name: "Effective_as_of_Date", Type: Date, Filter: EffectiveAsOf}, {Name: "Entry_Date", Type: Date, Filter: EnteredAsOf}},
		Timeline: Timeline{Key: "Employee_ID"},
	}
	_, to := c.period()
	columns := slices.DeleteFunc(c.workers().Columns, func(c Column) bool { return c.Type == Group })
	for i := range c.Workers {
		for _, change := range c.career(i, generate(columns, i)) {
			report.Timeline.Enter(change)
		}
	}
	if c.Workers > 0 {
		const firstHire = ChangeID(0)
		cells := report.Timeline.changes[firstHire].Cells
		report.Timeline.Correct(firstHire, to, Row{"Last_Name": cells["Last_Name"]})
		cells["Last_Name"] = "Unknown"
	}
	return report
}

// career works back from what worker i is today to the changes that led there. The hire comes first.
func (c Company) career(i int, today Row) []Change {
	from, last := c.period()
	hired, left := midnight(today["Hire_Date"].(time.Time), Pacific()), today["Termination_Date"].(time.Time)
	var changes []Change
	on := func(day time.Time, cells Row) {
		cells["Employee_ID"] = today["Employee_ID"]
		changes = append(changes, Change{Entered: day.AddDate(0, 0, -7), Effective: day, Cells: cells})
	}
	if !left.IsZero() {
		last = midnight(left, Pacific())
		on(last, Row{"Active": false, "Termination_Date": last})
	}

	costCenter := today["Cost_Center_-_ID"]
	if days := int(last.Sub(hired) / day); days > 1 && c.random("transferred").chance(i, 30) {
		on(hired.AddDate(0, 0, 1+c.random("transfer").intN(i, days-1)), Row{"Cost_Center_ID": costCenter})
		costCenter = string(c.random("earlier cost center").of(costCenterCount, costCenterID)(nil, i))
	}

	pay := today["Base_Pay"]
	amount, _ := strconv.ParseFloat(pay.(string), 64)
	for year := last.Year(); year >= from.Year(); year-- {
		if review := time.Date(year, time.April, 1, 0, 0, 0, 0, Pacific()); review.After(hired) && review.Before(last) {
			on(review, Row{"Base_Pay": pay})
			amount /= 1.02 + float64(c.random("raise").intN(i*100+year%100, 40))/1000
			pay = int(amount)
		}
	}

	on(hired, Row{
		"First_Name": today["First_Name"], "Last_Name": today["Last_Name"], "Hire_Date": hired, "Active": true,
		"Job_Title": today["Job_Title"], "Cost_Center_ID": costCenter, "Base_Pay": pay,
	})
	slices.Reverse(changes)
	return changes
}
