package files

import (
	"context"
	"errors"
	"slices"
	"strings"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/filestore"
	"tap-workday-raas/tap/source"
)

// describe takes the names from the files, and the types from xsd_file and types.
func (f *folder) describe(ctx context.Context, pending []filestore.File, schema []catalog.Column) (d source.Description, s sample, err error) {
	if s, err = f.readSample(ctx, pending, slices.Concat(f.earlierNames(), namesOf(schema))); err != nil {
		return d, s, err
	}
	// Or a column that has been renamed would be supplemented under its old name too.
	f.in.State = f.in.State.ColumnsRenamed(f.in.State.Follow(typedBy(nil, s.names), f.settings.Rules))
	known, earlier := f.in.State.Known, f.earlierNames()
	d = source.Description{Columns: schema, Selection: f.in.Selection, Empty: s.files == 0}
	if err := f.checkRenamed(s, schema); err != nil {
		return d, s, err
	}
	switch {
	case d.Empty:
	case d.Selection != nil && len(d.Selection.Columns) > 0 && len(d.Selection.Names()) == 0 && len(known.Columns) == 0 && len(s.names) > 0:
		return d, s, fault.Catalog.Errorf("the catalog lists none of the report's columns, as if no file was there at discovery").
			WithFix("run discovery again (in Meltano, add --refresh-catalog)")
	case !s.isJSON:
		d.Columns = typedBy(schema, catalog.Supplement(s.names, earlier))
	case schema == nil:
		// Workday leaves empty cells out of JSON, so a column that the sample lacks has not left the report.
		names := catalog.Supplement(s.names, known.Names())
		if d.Selection != nil && f.settings.Rules.SnakeCase { // the catalog does not say how the rows spell a name
			d.Selection = new(d.Selection.Within(names, f.settings.Rules))
		} else if d.Selection != nil {
			names = catalog.Supplement(names, f.settings.Rules.WorkdayNames(d.Selection.Names(), names))
		}
		d.Columns = typedBy(nil, names)
	}
	if len(d.Columns) > 0 {
		d.Columns, err = f.retype(d.Columns, s, schema)
		// For JSON, xsd_file takes the place of the sample, and may be out of date.
		if d.Unconfirmed = namesOf(d.Columns); !s.isJSON || schema == nil {
			d.Unconfirmed = catalog.Without(d.Unconfirmed, s.newest)
		}
		return d, s, err
	}
	return source.Description{
		Selection: f.in.Selection, Empty: true,
		NoColumns: fault.NotFound.Errorf("no file in %s shows the report's columns", location(f.Files)).
			WithFix("try again once a file with rows is there, or set xsd_file, which needs none"),
	}, s, nil
}

// earlierNames lists the columns that appended files have had. A file that lacks one is stopped in its turn.
func (f *folder) earlierNames() []string {
	if f.Mode != config.Append || f.in.Resync {
		return nil
	}
	return f.in.State.Names()
}

// typedBy gives each name its type in a schema, or else text. A CSV cell cannot hold a group.
func typedBy(schema []catalog.Column, names []string) []catalog.Column {
	types := map[string]catalog.Type{}
	for _, column := range schema {
		types[column.Name] = column.Type
	}
	columns := make([]catalog.Column, len(names))
	for i, name := range names {
		columns[i] = catalog.Column{Name: name, As: name, Type: catalog.Text}
		if kind, ok := types[name]; ok && kind != catalog.Group {
			columns[i].Type = kind
		}
	}
	return columns
}

// retype applies the types setting. A name that is no column is refused, unless add_columns has it.
// JSON leaves out a column that has been empty so far, so there only a name that looks misspelt is refused.
func (f *folder) retype(columns []catalog.Column, s sample, schema []catalog.Column) ([]catalog.Column, error) {
	var failures []error
	for _, given := range f.Types {
		typed := catalog.Column{Name: given.Column, Type: catalog.Type(given.Type)}
		found, err := catalog.Find(columns, given.Column)
		switch {
		case err == nil:
			typed.Name = found.Name
			columns[slices.Index(namesOf(columns), found.Name)] = typed
		case slices.Contains(f.report.OptionalColumns, given.Column):
		case len(catalog.Supplement(f.report.AddColumns, []string{given.Column})) == len(f.report.AddColumns),
			s.isJSON && schema == nil && catalog.NewLookup(columns, catalog.Rules{}, catalog.Known{}).Closest(given.Column) == nil:
			columns = append(columns, typed)
		case s.files > 0: // with none, the XSD may lack a column of the files
			failures = append(failures, fault.From(err).In("files.types").About("files").
				WithFix("correct the name, or take it out of types; if the column is yet to come, name it in add_columns too"))
		}
	}
	return columns, errors.Join(failures...)
}

// knownNames lists the columns that the config, the catalog and the state name. A CSV file's header is found by them.
func (f *folder) knownNames() []string {
	r := f.report
	names := slices.Concat(r.Key, r.IncludeColumns, r.ExcludeColumns, r.HashColumns)
	for _, rename := range r.RenameColumns {
		names = append(names, rename.Column)
	}
	for _, given := range f.Types {
		names = append(names, given.Column)
	}
	if r.Control != nil {
		for _, sum := range r.Control.Sums {
			names = append(names, sum.Column)
		}
	}
	names = catalog.Without(names, r.OptionalColumns)
	if f.in.Selection != nil {
		names = slices.Concat(names, f.in.Selection.Key, f.in.Selection.Names())
	}
	if !f.in.Resync { // a resync forgets the names, in case they came from a file that was no report
		names = append(names, f.in.State.Names()...)
	}
	return slices.DeleteFunc(names, catalog.IsAdded)
}

// hiddenNames lists the excluded and hashed columns, with those that are renamed to one.
func (f *folder) hiddenNames() []string {
	hidden := slices.Concat(f.report.ExcludeColumns, f.report.HashColumns)
	return catalog.Supplement(hidden, f.settings.Rules.WorkdayNames(hidden, nil))
}

// checkRenamed stops a JSON snapshot that has a new column and lacks one that is usually
// there. Either alone is ordinary, since Workday leaves empty cells out of JSON.
func (f *folder) checkRenamed(s sample, schema []catalog.Column) error {
	if !s.isJSON || f.Mode == config.Append || f.in.Resync {
		return nil
	}
	described := f.in.State.Names()
	before, usual := slices.Concat(namesOf(schema), described), []string(nil)
	for _, filled := range f.in.State.Filled {
		if before = append(before, filled.Column); 2*filled.Rows > f.in.State.Rows && slices.Contains(described, filled.Column) {
			usual = append(usual, filled.Column)
		}
	}
	if selection := f.in.Selection; selection != nil && len(before) == 0 { // a catalog has no counts
		before = selection.Names()
		for _, listed := range selection.Columns {
			if listed.Selected && slices.Contains(before, listed.Name) {
				usual = append(usual, listed.Name)
			}
		}
	}
	if len(described) == 0 {
		before, usual = f.settings.Rules.WorkdayNames(before, s.names), f.settings.Rules.WorkdayNames(usual, s.names)
	}
	lost := catalog.Supplement(s.names, usual)[len(s.names):]
	if len(lost) == 0 {
		return nil
	}
	gained := slices.DeleteFunc(slices.Clone(s.names), func(name string) bool { return len(catalog.Supplement([]string{name}, before)) <= len(before) })
	if len(gained) == 0 {
		return nil
	}
	return fault.Drift.Errorf("the rows have lost %s and gained %s, as if a column had been renamed", strings.Join(lost, ", "), strings.Join(gained, ", ")).
		WithFix("give the column its old XML alias in Workday; or update xsd_file if it is set, and then map the new name to the old one in rename_columns, or run discovery again and run once with --resync NAME")
}

func namesOf(columns []catalog.Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}
