package files

import (
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strconv"
	"sync"
	"time"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/filestore"
	"tap-workday-raas/tap/format"
	"tap-workday-raas/tap/format/csv"
	"tap-workday-raas/tap/row"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/state"
)

// folder is a report's file store, as one run reads it.
type folder struct {
	config.Files
	report   config.Report
	settings Settings
	in       source.Input
	store    *filestore.Store
	options  csv.Options
	sampled  sync.Map // a *sampledFile for each name, until its rows are read
}

func newFolder(report config.Report, settings Settings, in source.Input) (*folder, error) {
	f := &folder{Files: *report.Files, report: report, settings: settings, in: in}
	if f.Environment != "" && f.Environment != settings.Environment {
		return nil, fault.Config.Errorf("the report runs only in the environment %q, and this is %q", f.Environment, settings.Environment).
			WithFix("set MELTANO_ENVIRONMENT or the top-level environment, or leave this report out")
	}
	f.options = csv.Options{
		Delimiter: f.Delimiter, Encoding: f.Encoding, SkipRows: f.SkipRows, SkipLastRows: f.SkipLastRows,
		DateFormat: f.DateFormat, DecimalSeparator: f.DecimalSeparator, Zone: settings.Zone,
		Known: f.knownNames(), Possible: slices.Concat(report.AddColumns, report.OptionalColumns),
		Hidden: f.hiddenNames(), Shared: report.FileSettings,
	}
	var err error
	f.store, err = filestore.New(f.Files, settings.IdleTimeout, settings.Accounts)
	return f, errors.Join(err, f.options.Check())
}

func (f *folder) Close() {
	for name := range f.sampled.Range {
		f.takeSampled(name.(string)).close()
	}
	f.store.Close()
}

// appends says whether this run adds to the table. Any other run replaces the table, so it cannot skip a file.
func (f *folder) appends() bool { return f.Mode == config.Append && !f.in.FullRefresh() }

// postpone lets a run that appends leave a changing file for the next one.
func (f *folder) postpone(err error) error {
	if !f.appends() || !errors.Is(err, fault.FileChanging) {
		return err
	}
	f.in.Meter.Warn("%s, so it is left for the next run", fault.From(err).Cause)
	return nil
}

// id is how the state knows a file. It changes when the file is overwritten.
func (f *folder) id(file filestore.File) string {
	return state.Digest(path.Clean(f.Directory), file.Name, strconv.FormatInt(file.Size, 10), file.Modified.Format(time.RFC3339Nano))
}

func (f *folder) ids(files []filestore.File) []string {
	ids := make([]string, len(files))
	for i, file := range files {
		ids[i] = f.id(file)
	}
	return ids
}

// split divides files into those whose id is listed, and the others.
func (f *folder) split(files []filestore.File, ids []string) (among, others []filestore.File) {
	has := make(map[string]bool, len(ids))
	for _, id := range ids {
		has[id] = true
	}
	for _, file := range files {
		if has[f.id(file)] {
			among = append(among, file)
		} else {
			others = append(others, file)
		}
	}
	return among, others
}

func (f *folder) parts(files []filestore.File) []fetch.Part {
	parts := make([]fetch.Part, len(files))
	for i, file := range files {
		parts[i] = fetch.Part{
			Label: strconv.Quote(file.Name), File: file.Name, Tries: fetch.Usual, Format: f.reader(file),
			Open: func(ctx context.Context) (io.ReadCloser, error) { return f.openWhole(ctx, file) },
		}
	}
	return parts
}

func (f *folder) reader(listed filestore.File) row.Format {
	return func(ctx context.Context, e *row.Encoder, r io.Reader, emit func(row.Batch) error) (row.Stats, error) {
		content := &endWatcher{Reader: r, file: listed}
		stats, err := format.Detect(f.options)(ctx, e, content, emit)
		if errors.Is(err, fault.Response) || errors.Is(err, fault.Value) {
			// Damage looks like a bad row until gzip and PGP make their checks, at the end.
			if _, damage := io.Copy(io.Discard, r); damage != nil {
				return stats, damage
			}
		}
		return stats, content.explain(err)
	}
}
