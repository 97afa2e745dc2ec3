package tap

import (
	"context"
	"slices"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/cdc"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/objectstore"
	"tap-workday-raas/tap/source"
)

// sendsChanges says whether the stream uses the change store. A destination that replaces its table needs every row.
func (s *stream) sendsChanges() bool {
	return s.report.Send == config.SendChanges && !source.Input{Selection: s.selection}.Overwrites()
}

// openChanges opens the stream's part of the change store, if it has one. If the state
// does not match the store, it makes a whole read and an activation due. The caller must close the store.
func (s *stream) openChanges(ctx context.Context, in *source.Input) (*cdc.Store, error) {
	r := s.run
	if !s.sendsChanges() {
		if s.report.Send == config.SendChanges {
			s.meter.Note("a full refresh sends every row; to send only changes, set the stream's sync mode to incremental")
		}
		return nil, nil
	}
	if marker := r.options.DeleteMarker; s.lacksColumn(marker) {
		return nil, fault.Catalog.Errorf("send is changes, but the catalog lacks %s, by which the destination knows a deleted row", marker).
			WithFix("refresh the source schema, and leave that column selected")
	}
	place, err := objectstore.New(*r.cfg.ChangeStore, cdc.FolderName(s.report.Name, s.connector.Origin), r.client.Transport())
	if err != nil {
		return nil, err
	}
	store, err := cdc.Open(ctx, cdc.Settings{
		Storage: place, Secret: r.cfg.HashKey, Spools: r.spools, Now: r.options.Now, Warn: s.meter.Warn,
		Generation: in.State.Generation, Use: s.useOfChanges(*in), OnlyChecks: r.purpose != source.ForSync,
	})
	if err != nil {
		return nil, err
	}
	if in.State.Generation == "" || store.Outdated() {
		in.State = in.State.ActivationAsked()
	}
	switch {
	case in.Resync || r.job.backfills() || in.State.Origin == "":
	case in.State.Generation == "":
		in.State = in.State.SnapshotAsked("the change store has not seen its rows yet")
	case store.Outdated():
		s.meter.Warn("the change store has moved on since this state, so every row is sent; if two pipelines share the store, give each its own change_store.url")
		in.State = in.State.SnapshotAsked("the state is older than the change store")
	}
	return store, nil
}

func (s *stream) useOfChanges(in source.Input) cdc.Use {
	switch {
	case s.run.job.backfills():
		return cdc.Backfill
	case in.Resync:
		return cdc.Resync
	case in.FullRefresh():
		s.meter.Note("every row is sent, since the catalog's replication method is FULL_TABLE")
	}
	return cdc.Sync
}

// checkChanges fails if a sync could not use the stream's change store. It says where that is, if there is one.
func (s *openStream) checkChanges(ctx context.Context) (place string, err error) {
	in := s.input
	store, err := s.openChanges(ctx, &in)
	if store == nil {
		return "", err
	}
	defer store.Close()
	return store.Storage.String(), store.CheckWritable(ctx)
}

// changeColumns are the tap's own columns of a report that sends changes. Only a closed catalog can leave one out.
func (s *stream) changeColumns() []string {
	if s.report.Send != config.SendChanges {
		return nil
	}
	return slices.DeleteFunc([]string{catalog.ExtractedAt, catalog.DeletedAt, s.run.options.DeleteMarker}, s.lacksColumn)
}

func (s *stream) lacksColumn(name string) bool { return omits(s.selection, name) && s.selection.Closed }
