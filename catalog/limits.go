package catalog

import "tap-workday-raas/tap/fault"

// The limits on a report's columns.
const (
	MaxColumns = 10_000 // groups and their children included
	MaxDepth   = 16     // levels of columns: the top one, and one for each group within a group
	MaxName    = 1000   // bytes in the name of a column or type in an XSD
)

// CheckSize refuses a count of columns, or a level of them, that passes its limit.
func CheckSize(columns, depth int) error {
	switch {
	case columns > MaxColumns:
		return fault.Limit.Errorf("the report has more than %d columns", MaxColumns)
	case depth > MaxDepth:
		return fault.Limit.Errorf("the report's columns are nested more than %d deep", MaxDepth)
	}
	return nil
}
