package workdaytest

import (
	"slices"
	"time"
)

func employeeID(dst []byte, i int) []byte { return serial("", 7)(dst, i) }

func (c Company) workers() Report {
	trimmed := c.random("trimmed")
	return Report{
		Name:      Workers,
		Generated: c.Workers,
		Columns:   slices.Concat(c.personColumns(), c.jobColumns(), c.placeColumns(), c.payColumns()),
		Prompts: append(Range("Updated_From", "Updated_To", DateTime, "Last_Updated"),
			Instances("Organization", "Organization_WIDs")),
		Trim: map[string]Trim{TrimmedUsername: {Rows: func(r Record) bool { return trimmed.chance(r.Index, 6) }}},
	}
}

func (c Company) personColumns() []Column {
	first := c.random("first").pick("Ana", "José", "Zoë", "Liam", "Priya", "Søren", "美咲", "Omar", "Chloé", "Wei", "지우", "Noah")
	last := c.random("last").pick("Silva", "Müller", "O’Neil", "Patel", "田中", "Nguyễn", "Kowal", "Smith", "王", "Núñez", "Okoro")
	updated := c.moments("updated")
	return []Column{
		{Name: "Employee_ID", Cell: employeeID},
		{Name: "First_Name", Cell: first},
		{Name: "Last_Name", Cell: last},
		{Name: "Preferred_Name", Cell: c.random("preferred").sometimes(55, first)},
		{Name: "Email", Cell: join("@", serial("w", 1), cycle("example.com"))},
		{Name: "Work_Phone", Cell: c.random("has phone").sometimes(85, join("-01", cycle("+1 202-555"), c.random("phone").whole(10, 99)))},
		{Name: "Birth_Date", Type: Date, When: c.random("birth").before(updated, 30, 60)},
		{Name: "National_ID", Cell: c.random("has ID").sometimes(95, serial("X", 8))},
		{Name: "Hire_Date", Type: Date, When: c.random("hire").before(updated, 0, 10)},
		{Name: "Last_Updated", Type: DateTime, When: updated},
	}
}

func (c Company) jobColumns() []Column {
	const activePercent = 92
	job, active, updated := c.random("job"), c.random("active"), c.moments("updated")
	return []Column{
		{Name: "Active", Type: Boolean, Cell: active.flag(activePercent)},
		{Name: "Termination_Date", Type: Date, When: func(i int) time.Time {
			if active.chance(i, activePercent) {
				return time.Time{}
			}
			return updated(i)
		}},
		{Name: "On_Leave", Type: Boolean, Cell: c.random("leave").flag(3)},
		{Name: "Job_Title", Cell: job.pick("Software Engineer", "Accountant", "Recruiter", "Product Designer", "Data Analyst", "Buyer")},
		{Name: "Job_Code", Cell: job.pick("0110", "0220", "0330", "0140", "0250", "0460")},
		{Name: "Job_Level", Type: Decimal, Cell: c.random("level").whole(1, 9)},
		{Name: "Employee_Type", Type: Instance, Cell: c.random("type").pick("Regular", "Regular", "Regular", "Fixed Term", "Intern")},
		{Name: "FTE", Type: Decimal, Cell: c.random("fte").pick("1", "1", "1", "1", "0.8", "0.5")},
		{Name: "Manager_ID", Cell: c.random("manager").of(c.Workers/8, employeeID)},
		{Name: "Position_ID", Cell: serial("P-", 5)},
		{Name: "Performance_Rating", Type: Decimal, Cell: c.random("rated").sometimes(90, c.random("rating").whole(1, 5))},
		{Name: "Languages", Type: MultiInstance, Cell: c.random("speaks").sometimes(90,
			c.random("languages").pick("English; Français", "English; 日本語", "Español", "Deutsch; Polski"))},
		{Name: "Notes", Type: RichText, Cell: c.random("noted").sometimes(5,
			c.random("notes").pick("<p>Relocated — €2,000 allowance</p>", "Mentor for the \"Spring\" intake.\nReview in May."))},
		{Name: "Certifications", Type: Group, Size: func(i int) int { return max(job.intN(i, 5)-2, 0) }, Children: []Column{
			{Name: "Name", Type: Instance, Cell: c.random("certificate").pick("First Aid", "Forklift", "Privacy")},
			{Name: "Issued", Type: Date, When: c.random("issued").before(func(i int) time.Time { return updated(i / MaxGroup) }, 0, 3)},
		}},
	}
}

func (c Company) placeColumns() []Column {
	site, home, second := c.random("site"), c.random("organization"), c.random("matrix")
	wid := c.random("organization WID").wid
	return []Column{
		{Name: "Company", Type: Instance, Cell: site.pick("Acme Inc.", "Acme Ltd", "Acme KK", "Acme Ltda", "Acme PL", "Acme AG")},
		{Name: "City", Cell: site.pick("Chicago", "London", "東京", "São Paulo", "Łódź", "Zürich")},
		{Name: "Country", Type: Instance, Cell: site.pick("US", "GB", "JP", "BR", "PL", "CH")},
		{Name: "Currency", Type: Instance, Cell: site.pick("USD", "GBP", "JPY", "BRL", "PLN", "CHF")},
		{Name: "Postal_Code", Cell: site.pick("60601", "EC1A 1AA", "100-0005", "01310-100", "90-001", "8001")},
		{Name: "Remote", Type: Boolean, Cell: c.random("remote").flag(30)},
		{Name: "Cost_Center_-_ID", Cell: c.random("cost center").of(costCenterCount, costCenterID)},
		{Name: "Supervisory_Organization", Type: Instance, Cell: home.of(len(departments), cycle(departments[:]...))},
		// One worker in ten also belongs to a second organisation.
		{Name: "Organization_WIDs", Hidden: true, Cell: join(instanceJoint,
			home.of(len(departments), wid), c.random("shared").sometimes(10, second.of(len(departments), wid)))},
	}
}

func (c Company) payColumns() []Column {
	plans := c.random("plans")
	return []Column{
		{Name: "Base_Pay", Type: Decimal, Cell: c.random("pay").money(38_000, 160_000)},
		{Name: "Pay_Rate_Type", Type: Instance, Cell: c.random("pay type").pick("Salary", "Salary", "Hourly")},
		{Name: "Compensation_Grade", Type: Instance, Cell: c.random("level").of(9, serial("G", 1))},
		{Name: "Bonus_Target__", Type: Decimal, Cell: c.random("bonus").pick("0", "0.05", "0.1", "0.15")},
		{Name: "Exempt", Type: Boolean, Cell: c.random("exempt").flag(70)},
		{Name: "Union", Type: Instance, Cell: c.random("member").sometimes(10, cycle("Staff Council"))},
		{Name: "Time_Off_Balance", Type: Decimal, Cell: c.random("time off").money(0, 30)},
		{Name: "Allowances", Type: Group, Size: func(i int) int { return plans.intN(i, 3) }, Children: []Column{
			{Name: "Plan", Type: Instance, Cell: c.random("plan").pick("Commuter", "Meals", "Phone", "Housing")},
			{Name: "Amount", Type: Decimal, Cell: c.random("allowance").money(20, 900)},
		}},
	}
}
