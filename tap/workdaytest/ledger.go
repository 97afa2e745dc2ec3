package workdaytest

const costCenterCount = 48

var departments = [...]string{"Sales", "Finance", "People", "R&D", "Support", "Légal", "Supply", "営業部"}

func costCenterID(dst []byte, i int) []byte { return serial("CC", 3)(dst, i) }

func (c Company) organizations() Report {
	return Report{Name: Organizations, Generated: len(departments), Columns: []Column{
		{Name: "workdayID", Cell: c.random("organization WID").wid},
		{Name: "Organization", Type: Instance, Cell: cycle(departments[:]...)},
	}}
}

func (c Company) costCenters() Report {
	regions := []string{"Americas", "UK", "Japan", "Brasil", "Polska", "Schweiz"}
	region := func(dst []byte, i int) []byte { return append(dst, regions[i/len(departments)%len(regions)]...) }
	return Report{Name: CostCenters, Generated: costCenterCount, Columns: []Column{
		{Name: "Cost_Center_ID", Cell: costCenterID},
		{Name: "Name", Cell: join(" — ", cycle(departments[:]...), region)},
		{Name: "Manager_ID", Cell: c.random("budget holder").of(c.Workers/8, employeeID)},
		{Name: "Budget", Type: Decimal, Cell: c.random("budget").money(200_000, 9_000_000)},
		{Name: "Active", Type: Boolean, Cell: c.random("open").flag(90)},
		{Name: "workdayID", Cell: c.random("cost center WID").wid},
	}}
}

func (c Company) journalLines() Report {
	account := c.random("account")
	return Report{
		Name:      JournalLines,
		Generated: c.JournalLines,
		Prompts:   Range("Posted_From", "Posted_To", Date, "Posting_Date"),
		Columns: []Column{
			{Name: "Line_ID", Cell: serial("JL-", 8)},
			{Name: "Posting_Date", Type: Date, When: c.moments("posted")},
			{Name: "Ledger_Account", Type: Instance, Cell: account.pick("6000:Salaries", "6300:Travel", "6500:Rent", "6700:Software")},
			{Name: "Source", Type: Instance, Cell: account.pick("Payroll", "Expense Report", "Supplier Invoice", "Supplier Invoice")},
			{Name: "Cost_Center_-_ID", Cell: c.random("charged").of(costCenterCount, costCenterID)},
			{Name: "Amount", Type: Decimal, Cell: c.random("amount").money(-5_000, 45_000)},
			{Name: "Currency", Type: Instance, Cell: c.random("currency").pick("USD", "USD", "EUR", "GBP")},
			{Name: "Memo", Cell: c.random("has memo").sometimes(30, c.random("memo").pick("Accrual", "Café — €45", "出張費", "Reclass; see Q3"))},
		},
	}
}
