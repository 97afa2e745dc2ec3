package tap

import (
	"cmp"
	"slices"
	"strings"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/state"
)

// resolve decides the stream's columns and key. It gives the report as it applies to them.
func (s *openStream) resolve() (config.Report, catalog.Shape, error) {
	report, described, incoming := s.report, s.Describe(), s.input.State
	if described.NoColumns != nil { // so the config's names cannot be checked
		report.Key, report.Control = nil, nil
		report.IncludeColumns, report.ExcludeColumns, report.HashColumns, report.AddColumns = nil, nil, nil, nil
		report.RenameColumns = nil
	}
	if report.Control != nil && len(report.OptionalColumns) > 0 {
		columns, control := s.lookup(described.Columns), *report.Control
		control.Sums = slices.DeleteFunc(slices.Clone(control.Sums), func(sum config.Sum) bool {
			return slices.Contains(report.OptionalColumns, sum.Column) && !columns.Has(sum.Column)
		})
		report.Control = &control
	}
	if described.Empty {
		shape, err := catalog.Resolve(described.Columns, rules(s.run.cfg, report), nil, nil, false)
		return report, shape, err
	}
	given := rules(s.run.cfg, report)
	given.Unconfirmed = described.Unconfirmed
	shape, err := catalog.Resolve(described.Columns, given, described.Selection, &incoming.Known, s.input.Resync)
	if len(shape.Moves) > 0 {
		incoming = incoming.ColumnsRenamed(incoming.Follow(described.Columns, given))
		s.input.State = incoming
	}
	if err == nil && incoming.Origin != "" && !s.input.Resync {
		err = checkSameTable(incoming, shape.Key, report.History)
	}
	return report, shape, err
}

// checkSameTable fails if the state is of a table whose rows were told apart in another way.
func checkSameTable(incoming state.Stream, key []string, history config.Period) error {
	switch {
	case !sameSet(incoming.Key, key):
		return fault.StateMismatch.Errorf("the key is now [%s], but the state was made with [%s]", strings.Join(key, ", "), strings.Join(incoming.Key, ", ")).
			WithFix("drop the table in the warehouse, whose primary key is the old one, then %s", fault.ByResync)
	case incoming.History != string(history):
		return fault.StateMismatch.Errorf("history is now %q, but the state was made with %q", history, incoming.History).
			WithFix("set it back; or to load the table anew, %s", fault.ByResync)
	}
	return nil
}

func rules(cfg *config.Config, report config.Report) catalog.Rules {
	return catalog.Rules{
		SnakeCase:        cfg.ColumnNames == "snake_case",
		QuotedDecimals:   cfg.Decimals == "string",
		MidnightDates:    cfg.Dates == "date_time",
		TimestampsAsSent: cfg.Timestamps == "as_sent",
		History:          report.History != "",
		Policy:           cmp.Or(report.SchemaChanges, cfg.SchemaChanges),
		Key:              report.Key,
		Include:          report.IncludeColumns,
		Optional:         report.OptionalColumns,
		Exclude:          report.ExcludeColumns,
		Hash:             report.HashColumns,
		Add:              report.AddColumns,
		Rename:           report.RenameColumns,
	}
}

func sameSet(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// addedColumns lists the tap's own columns that the stream's rows carry.
func (s *stream) addedColumns() []string {
	added := slices.Clone(s.connector.Added)
	if s.run.options.Cursor && s.connector.Incremental && !slices.Contains(added, catalog.ExtractedAt) {
		added = append(added, catalog.ExtractedAt)
	}
	if s.run.audits() {
		added = append(added, catalog.RunID)
	}
	added = slices.DeleteFunc(added, func(name string) bool { return omits(s.selection, name) })
	return append(added, catalog.Without(s.changeColumns(), added)...)
}

// omits says whether a catalog turns off one of the tap's own columns, or has no place for it.
func omits(selection *catalog.Selection, column string) bool {
	if selection == nil || selection.Columns == nil {
		return false
	}
	if i := slices.IndexFunc(selection.Columns, func(l catalog.Listed) bool { return l.Name == column }); i >= 0 {
		return !selection.Columns[i].Selected
	}
	return selection.Closed
}
