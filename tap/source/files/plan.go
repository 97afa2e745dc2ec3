package files

import (
	"context"
	"errors"
	"slices"
	"time"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/filestore"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/state"
	"tap-workday-raas/tap/workday"
)

// The state lists every file, so writing it after each of thousands would swamp the target.
const checkpointEvery = 10 * time.Second

func (f *files) Plan(_ context.Context, request source.Request) (source.Plan, error) {
	if err := errors.Join(f.rehash(request), f.ready(request)); err != nil {
		return source.Plan{}, err
	}
	plan := source.Plan{
		Mode: string(f.Mode), Cleanup: f.deleteLoaded, CurrentTo: f.newestLoaded(),
		Sample: func() []fetch.Part { return f.parts(f.pending) },
		Requests: func() (names []string) {
			for _, file := range f.pending {
				names = append(names, file.Name)
			}
			return names
		},
	}
	read := f.readSnapshot
	if f.Mode == config.Append {
		read, plan.Begin, plan.CheckpointEvery = f.readEach, f.beginAppend, checkpointEvery
	}
	plan.Units = source.Units(func(ctx context.Context, yield func(source.Unit) bool) error { return read(ctx, request, yield) })
	return plan, nil
}

// ready fails if the settings or the listing already show that no sync can succeed.
func (f *files) ready(request source.Request) error {
	switch {
	case f.Mode == config.Append && request.GeneratedKey:
		return fault.KeyNeeded.Errorf("_row_hash cannot tell apart equal rows in different files").
			WithFix("set key_properties to the columns that identify a row, or leave it out")
	case f.appends() || len(f.pending) > 0:
		return f.checkUnshared()
	case f.description.NoColumns != nil && f.sample.files > 0:
		return f.description.NoColumns
	case len(f.present) > 0:
		return fault.NotFound.Errorf("the last snapshot's files have left %s, and only those that it replaced are there", location(f.Files)).
			WithFix("have Workday deliver the report again")
	default:
		return fault.NotFound.Errorf("no file matches %s", location(f.Files)).WithFix(checkDelivery)
	}
}

// readSnapshot yields the pending files as one whole table.
func (f *files) readSnapshot(ctx context.Context, request source.Request, yield func(source.Unit) bool) error {
	if err := f.checkOneDelivery(); err != nil {
		return err
	}
	ctl, err := f.openControl(ctx)
	if err != nil {
		return err
	}
	var all fetch.Extracts
	defer func() { all.Close() }()
	readings, err := ctl.Around(ctx, workday.Range{}, func() (none workday.Range, err error) {
		all, err = f.in.Fetcher.All(ctx, f.parts(f.pending), request.Encoder, f.settings.Concurrency)
		return none, err
	})
	if err != nil {
		return err
	}
	f.in.Meter.Extracted(all.Size())
	var superseded []string
	if f.DeleteAfterLoad {
		superseded = f.ids(f.stillLoaded())
	}
	yield(source.Unit{
		Kind: source.Snapshot, Reads: []fetch.Extracts{all}, Readings: readings,
		Recheck: func(c source.Conflict) (bool, error) { return true, keysClash(c) },
		Advance: func(s state.Stream, _ state.Sent) state.Stream {
			return s.FilesLoaded(f.ids(f.pending), superseded).Delivered(f.deliveries(f.pending, 0))
		},
	})
	return nil
}

func keysClash(c source.Conflict) error {
	return fault.Key.Errorf("%q and the newer %q have rows with the same key but different values", c.Earlier.File, c.Later.File).
		WithFix("if they belong to two deliveries, as after a missed run, remove the files of the older one, and if each delivery is one file, " +
			"set files.mode to latest; if they belong to one, add a column that tells their rows apart to key_properties")
}

// stillLoaded lists the files of the incoming state that the next state still needs.
func (f *files) stillLoaded() []filestore.File {
	return f.kept(f.in.State.Files, f.in.State.Superseded)
}

// beginAppend forgets the files that are gone or are to be read again. A resync accepts the loss
// of columns here, before any file, so that it also holds for the run that follows a killed one.
func (f *files) beginAppend(s state.Stream) state.Stream {
	if f.in.Resync {
		s = s.HeaderSent(nil, catalog.Without(slices.Concat(s.Header, f.sample.names), f.sample.newest))
	}
	if f.restarted {
		s = s.FilesRestarted()
	}
	loaded := f.stillLoaded()
	return s.FilesLoaded(f.ids(loaded), nil).Delivered(f.deliveries(loaded, f.goneUntil(f.present)))
}

// readEach yields the pending files oldest first. It stops at a bad one, whose
// rows would otherwise overwrite newer ones later.
func (f *files) readEach(ctx context.Context, request source.Request, yield func(source.Unit) bool) error {
	meter := f.in.Meter
	if request.Reshaped && !request.Rehashed && f.appends() && !f.in.Resync {
		meter.Warn("rows from earlier files keep their old columns; --resync %s reads again those that are still there", f.report.Name)
	}
	queue := fetch.NewQueue(f.parts(f.pending), f.settings.Concurrency, func(ctx context.Context, part fetch.Part) (fetch.Extracts, error) {
		return f.in.Fetcher.All(ctx, []fetch.Part{part}, request.Encoder, 1)
	})
	queue.Done = func(result *fetch.Result[fetch.Part]) []fetch.Part {
		result.Err = f.postpone(result.Err)
		return nil
	}

	loaded := f.stillLoaded()
	ids, delivered, done := f.ids(loaded), f.deliveries(loaded, f.goneUntil(f.present)), 0
	var rows, bytes int64
	for result := range queue.Results(ctx) {
		if done++; result.Err != nil {
			return result.Err
		}
		if result.Extracts == nil { // postponed
			continue
		}
		file := f.pending[done-1]
		ids, delivered.FileTimes = append(ids, f.id(file)), append(delivered.FileTimes, file.Modified.Unix())
		ids, delivered := ids, delivered
		more := yield(source.Unit{
			Kind: source.Addition, Reads: []fetch.Extracts{result.Extracts},
			Advance: func(s state.Stream, _ state.Sent) state.Stream { return s.FilesLoaded(ids, nil).Delivered(delivered) },
		})
		if result.Extracts.Close(); !more {
			return nil
		}
		rows, bytes = rows+result.Extracts[0].Rows, bytes+result.Extracts[0].Bytes
		meter.Progress(float64(done) / float64(len(f.pending)))
	}
	meter.Extracted(rows, bytes)
	return nil
}
