package files

import (
	"context"
	"errors"
	"strings"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/filestore"
)

// checkUnshared refuses to delete what another report may not have loaded yet.
func (f *files) checkUnshared() error {
	for _, other := range f.settings.Reports {
		if !f.DeleteAfterLoad || other.Files == nil || strings.EqualFold(other.Name, f.report.Name) {
			continue
		}
		if file, shared := f.store.Shared(f.present, *other.Files); shared {
			return fault.Config.Errorf("delete_after_load would delete %q, which the report %s reads too", file.Name, other.Name).
				WithFix("give each report a pattern or a directory of its own, or turn delete_after_load off")
		}
	}
	return nil
}

// deleteLoaded deletes a file only if the incoming state lists it, since the target hands
// a state back once it has stored the rows. A resync does not trust the state.
func (f *files) deleteLoaded(ctx context.Context) error {
	if !f.DeleteAfterLoad || f.in.Resync {
		return nil
	}
	// A full refresh has no state in Airbyte, whose catalogs are closed. In the mode append, it needs every file.
	if f.in.Overwrites() || f.in.FullRefresh() && f.Mode == config.Append {
		f.in.Meter.Warn("delete_after_load deletes nothing in this full refresh, so old files stay and still match the pattern")
	}
	stored := f.in.State.Superseded
	if f.Mode == config.Append {
		stored = f.in.State.Files
	}
	deleted, err := f.remove(ctx, f.kept(stored))
	if len(deleted) > 0 {
		_, f.present = f.split(f.present, f.ids(deleted))
		f.in.Meter.Inform("deleted " + event.Count(len(deleted), "file") + " that the target has stored")
	}
	return err
}

func (f *files) remove(ctx context.Context, files []filestore.File) (deleted []filestore.File, _ error) {
	for _, file := range files {
		switch err := f.in.Fetcher.Lookup(ctx, fetch.Usual, func() error { return f.store.Remove(ctx, file) }); {
		case err == nil:
			deleted = append(deleted, file)
		case !errors.Is(err, fault.FileChanging): // one that was overwritten is a new file
			return deleted, err
		}
	}
	return deleted, nil
}
