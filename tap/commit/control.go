package commit

import (
	"time"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/source"
)

// checkControl compares a unit with its control's readings.
func (c *Committer) checkControl(u source.Unit) error {
	readings := *u.Readings
	read, repeats, err := c.deduper.total(u.Extracts())
	if err != nil {
		return err
	}
	// Repeated rows are not sent, so they are taken off the number of rows to expect.
	c.meter.Expect(max(readings.Expected(read.Rows)-repeats, 0))
	compared, mismatch := readings.Compare(read)
	switch {
	case mismatch != nil:
		mismatch.Cause += ", in run " + c.runID + " at " + c.now().UTC().Format(time.RFC3339)
		if u.ShortfallCause != "" && read.Rows < readings.Expected(read.Rows) {
			return mismatch.WithFix("%s; if not, %s", u.ShortfallCause, mismatch.Fix)
		}
		return mismatch
	case c.deduper.sums == 0:
	case compared:
		c.meter.Passed(event.SumsCheck)
	default:
		c.meter.Note("sums were not compared where the counts or the control's two readings differed")
	}
	c.meter.Passed(event.CountCheck)
	return nil
}

// summedColumns finds the report's own side of the control's sums. Text will
// do, since a file's columns and a catalog's may hold numbers as text.
func summedColumns(settings *config.Control, columns []catalog.Column) ([]string, error) {
	if settings == nil {
		return nil, nil
	}
	var summed []string
	for _, sum := range settings.Sums {
		column, err := catalog.Find(columns, sum.Column)
		if err != nil {
			return nil, fault.Within("control.sums", err)
		}
		if column.Type != catalog.Decimal && column.Type != catalog.Text {
			return nil, fault.Config.Errorf("control.sums: %s is not a number", column.Name).WithFix("sum a numeric or currency column")
		}
		summed = append(summed, column.Name)
	}
	return summed, nil
}
