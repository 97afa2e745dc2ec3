package commit

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/state"
)

// columns follows a stream's columns as its units show more of them.
type columns struct {
	shape catalog.Shape
	table state.Table
	meter *event.Meter

	rehashed bool // hash_key has changed since the state was made

	resync, fullRefresh, exports bool
}

func newColumns(s Settings, meter *event.Meter) *columns {
	table := state.Table{Origin: s.Origin, Key: s.Shape.Key, ResyncID: s.ResyncID, History: string(s.Report.History), Columns: s.Shape.Known()}
	if len(s.Report.HashColumns) > 0 {
		table.Hashing = fingerprint(s.HashKey)
	}
	rehashed := s.Incoming.Hashing != "" && table.Hashing != "" && s.Incoming.Hashing != table.Hashing
	return &columns{shape: s.Shape, table: table, meter: meter, rehashed: rehashed, resync: s.Resync, fullRefresh: s.FullRefresh, exports: s.Exports}
}

// fingerprint tells one hash_key from the next, and reveals no more than a hashed cell would.
func fingerprint(hashKey string) string {
	mac := hmac.New(sha256.New, []byte(hashKey))
	mac.Write([]byte("which hash_key"))
	return hex.EncodeToString(mac.Sum(nil)[:4])
}

// reshaped says whether the rows in the warehouse lack a column, or are hashed another way.
func (c *columns) reshaped() bool { return c.shape.Grew || c.rehashed }

// hashingChanged says whether the rows in the warehouse have a column in clear that is now hashed, or any other hash.
func (c *columns) hashingChanged() bool {
	return c.rehashed || slices.ContainsFunc(c.shape.Changes, func(change catalog.Change) bool {
		return change.Kind == catalog.OutputChanged && (change.From.Form == catalog.Hashed) != (change.To.Form == catalog.Hashed)
	})
}

// addFound takes in the columns that the rows have and the schema lacks.
func (c *columns) addFound(all fetch.Extracts) error {
	for _, e := range all {
		if len(e.Found) == 0 {
			continue
		}
		wider, err := c.shape.Widen(e.Found)
		if err != nil {
			return fault.Within(e.Label, err)
		}
		c.report(wider.Changes[len(c.shape.Changes):])
		c.shape, c.table.Columns = wider, wider.Known()
	}
	return nil
}

func (c *columns) report(changes []catalog.Change) {
	for _, change := range changes {
		if c.exports && change.Kind == catalog.NewSentNextRun { // an export has no next run
			change.Kind = catalog.NewHeld
		}
		c.meter.Warn("%s", event.DescribeChange(change))
	}
}

// checkHashed fails if a hashed column has no value in the first rows, since it may have been renamed.
func (c *columns) checkHashed(counts state.Counts) (err error) {
	if counts.Rows > 0 {
		c.shape, err = c.shape.CheckHashedColumns(func(path string) bool {
			return slices.ContainsFunc(counts.Filled, func(f state.Filled) bool { return f.Column == path && f.Rows > 0 })
		})
	}
	if err == nil && c.shape.Blind {
		c.meter.Note("no state or catalog to compare the columns with, so a new one would be sent")
	}
	return err
}

// checkHeaders stops an added file that lacks a column of the file before it, since its
// nulls would overwrite good values. It returns the state with the unit's header.
func (c *columns) checkHeaders(u source.Unit, s state.Stream) (state.Stream, error) {
	if u.Kind == source.Snapshot {
		return c.checkAlike(u.Extracts(), s)
	}
	for _, e := range u.Extracts() {
		if e.Header == nil {
			continue
		}
		dropped := c.sentAmong(catalog.Without(s.Header, slices.Concat(e.Header, s.Dropped)))
		if len(dropped) > 0 && !c.resync && !c.fullRefresh {
			return s, fault.Drift.Errorf("%q lacks %s, which the file before it has", e.File, strings.Join(dropped, ", ")).
				WithFix("if a column was renamed, map its new name to the old one in rename_columns; else %s", fault.Drift.Fix)
		}
		s = s.HeaderSent(e.Header, dropped)
	}
	return s, nil
}

// checkAlike stops a snapshot in which one file lacks a column of another, until a resync accepts that.
func (c *columns) checkAlike(all fetch.Extracts, s state.Stream) (state.Stream, error) {
	var names []string
	for _, e := range all {
		names = append(names, catalog.Without(e.Header, names)...)
	}
	for _, e := range all {
		gaps := c.sentAmong(catalog.Without(names, slices.Concat(e.Header, s.Dropped)))
		switch {
		case e.Header == nil || e.Rows == 0 || len(gaps) == 0:
		case c.resync:
			s = s.HeaderSent(nil, gaps)
		default:
			return s, fault.Drift.Errorf("%q lacks %s, which other files of the snapshot have", e.File, strings.Join(gaps, ", ")).
				WithFix("deliver that file again with every column, or name what it lacks in exclude_columns; to send null there, run once with --resync NAME")
		}
	}
	return s, nil
}

// sentAmong keeps the names of top-level columns that are sent, in the stream's order.
func (c *columns) sentAmong(names []string) (sent []string) {
	for _, column := range c.shape.Columns {
		if column.Use == catalog.Sent && slices.Contains(names, column.Name) {
			sent = append(sent, column.Name)
		}
	}
	return sent
}
