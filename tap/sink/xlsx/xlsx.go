// Package xlsx writes a report as an Excel workbook, with a sheet for each group.
//
// Start at [NewWriter]. No cell is a formula. A value that Excel would change is written
// as text, and one that it cannot hold is an error.
//
// The XML is written here because excelize, the usual library, keeps rows in clear in
// the temporary folder, and builds the whole file in memory.
package xlsx

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/spool"
	"tap-workday-raas/tap/sink/internal/table"
)

// rowNumber ends the name of a column that numbers a sheet's rows, for its groups to refer to.
const rowNumber = "_row"

// writer adds the report's own sheet to the archive as it grows. An archive takes
// one sheet after another, so those of the groups wait in a spool, which is encrypted.
type writer struct {
	archive *archive
	top     *level
	sheets  []*sheet
	names   sheetNames

	store   *spool.Store
	waiting []*spool.Spool // for each sheet but the first
}

// level is the report's rows or those of one of its groups, and their sheet.
type level struct {
	*table.Reader
	sheet *sheet

	groups []group
	number []byte // of the current row
}

// field is a column of a sheet, and where its current value is.
type field struct {
	table.Column
	cell *[]byte
}

type group struct {
	*level
	list *[]byte
}

// NewWriter starts a workbook.
func NewWriter(out io.Writer, stream catalog.Stream) table.Writer {
	w := &writer{archive: newArchive(out), names: sheetNames{}, store: spool.NewStore()}
	w.top = w.newLevel(stream.Name, table.NewReader(stream), stream.Key, nil)
	w.archive.list(w.sheets)
	w.archive.begin("xl/" + sheetPath(0))
	w.top.sheet.out = w.archive.add
	for _, s := range w.sheets[1:] {
		chunks := w.store.New()
		s.out, w.waiting = chunks.Append, append(w.waiting, chunks)
	}
	return w
}

// newLevel lays out a sheet, and those of its groups. It starts with the columns that identify its parent's row.
func (w *writer) newLevel(name string, reader *table.Reader, key []string, parentKey []field) *level {
	l := &level{Reader: reader}
	var own, identity []field
	for i, c := range reader.Columns {
		if f := (field{c, &reader.Cells[i]}); c.Kind != table.Group {
			if own = append(own, f); slices.Contains(key, c.Name) {
				identity = append(identity, f)
			}
		}
	}
	var added []field
	if hasGroups := len(own) < len(reader.Columns); hasGroups && len(identity) == 0 {
		added = []field{{table.Column{Name: name + rowNumber, Kind: table.Decimal}, &l.number}}
	}

	l.sheet = newSheet(w.names.add(name), withDistinctNames(slices.Concat(parentKey, added), own))
	w.sheets = append(w.sheets, l.sheet)
	for i, c := range reader.Columns {
		if c.Kind == table.Group {
			l.groups = append(l.groups, group{w.newLevel(c.Name, c.Group, nil, slices.Concat(parentKey, identity, added)), &reader.Cells[i]})
		}
	}
	return l
}

// withDistinctNames joins two lists of columns, and renames those of the first whose names are taken.
func withDistinctNames(first, own []field) []field {
	all := slices.Concat(first, own)
	for i := len(first) - 1; i >= 0; i-- {
		for slices.ContainsFunc(all[i+1:], func(f field) bool { return strings.EqualFold(f.Name, all[i].Name) }) {
			all[i].Name = "parent_" + all[i].Name
		}
	}
	return all
}

func (w *writer) Write(rows []byte) error {
	for err := range w.top.Rows(rows) {
		if err == nil {
			err = w.top.addRow()
		}
		if err != nil {
			return fault.From(err).In("row %d", w.top.sheet.rows)
		}
	}
	return nil
}

// addRow writes the current row, and the rows of its groups.
func (l *level) addRow() error {
	l.number = strconv.AppendInt(l.number[:0], l.sheet.rows+1, 10)
	if err := l.sheet.addRow(); err != nil {
		return err
	}
	for _, g := range l.groups {
		for err := range g.List(*g.list) {
			if err == nil {
				err = g.addRow()
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writer) Finish(table.Run) (warnings []string, _ error) {
	for _, s := range w.sheets {
		if err := s.end(); err != nil {
			return nil, err
		}
		for _, c := range s.columns {
			if c.asText > 0 {
				warnings = append(warnings, "the column "+c.Name+" of the sheet "+s.name+" has "+event.Count(c.asText, "value")+
					" that Excel would change, written as text, which its formulas skip")
			}
		}
	}
	for i, chunks := range w.waiting {
		w.archive.begin("xl/" + sheetPath(i+1))
		for chunk, err := range chunks.Frames() {
			if err == nil {
				err = w.archive.add(chunk)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return warnings, w.archive.close()
}

func (w *writer) Close() { _ = w.store.Close() } // the export has ended, for a reason of its own
