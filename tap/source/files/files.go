// Package files is the source for a report that Workday delivers as files.
//
// Start at [New]. Opening the source lists the files and samples their columns.
// Its plan reads them as one snapshot, or appends them one by one. A file is
// deleted only if the incoming state lists it as loaded.
package files

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/filestore"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/workday"
	"tap-workday-raas/tap/workday/control"
)

// Settings is what the source is told of the run.
type Settings struct {
	Concurrency int
	IdleTimeout time.Duration
	Environment string
	Rules       catalog.Rules
	Zone        *time.Location
	Reports     []config.Report // all of the config's, whose files this one must not delete
	Accounts    *filestore.Accounts
	Workday     *workday.Client // for a control report
}

// New makes no connection.
func New(report config.Report, settings Settings) source.Connector {
	f := *report.Files
	info := source.Info{
		Server: cmp.Or(f.URL, f.Directory), Origin: f.URL,
		Mode: string(f.Mode), Incremental: f.Mode == config.Append, Added: []string{catalog.SourceFile, catalog.ExtractedAt},
		Account: f.Username, Location: location(f), OnlySyncReads: filestore.DeletesOnDownload(f),
		NoRows: source.Finding{Detail: "no file holds a row", Fix: checkDelivery},
	}
	if !strings.HasPrefix(f.URL, "file:") {
		info.Route = f.URL + " answers, and its host key is trusted"
	}
	return source.Connector{Info: info, Open: func(ctx context.Context, in source.Input) (source.Source, error) {
		return open(ctx, report, settings, in)
	}}
}

const checkDelivery = "check directory and pattern, whose only wildcards are * and ?, and that Workday's scheduled delivery has run"

// location shows where a report's files are looked for.
func location(f config.Files) string {
	return strings.TrimSuffix(filestore.Where(f), "/") + "/" + f.Pattern
}

type files struct {
	*folder
	listing
	sample      sample
	description source.Description
	restarted   bool // loaded files are read again, with new hashes
}

func open(ctx context.Context, report config.Report, settings Settings, in source.Input) (_ source.Source, err error) {
	schema, err := readSchema(report.Files.XSDFile)
	if err != nil {
		return nil, fault.About("files", fault.Within("xsd_file", err))
	}
	folder, err := newFolder(report, settings, in)
	if err != nil {
		return nil, fault.About("files", err)
	}
	defer func() {
		if err != nil {
			folder.Close()
		}
	}()
	if was, now := in.State.Folder, filestore.Where(folder.Files); was != "" && was != now && !in.Resync {
		return nil, fault.StateMismatch.Errorf("the state comes from %s, but the config reads %s", was, now).
			WithFix("check files.directory; if the move is meant, %s, which reads every file there", fault.ByResync)
	}
	listing, err := folder.listSettled(ctx)
	if err == nil {
		err = folder.checkOrder(listing)
	}
	if err != nil {
		return nil, err
	}
	if folder.opensNothing() {
		description, err := folder.describeUnopened(ctx, schema)
		return &files{folder: folder, listing: listing, description: description}, err
	}
	sampled := listing.pending
	if len(sampled) == 0 && folder.appends() && len(report.HashColumns) > 0 { // its columns show whether the hashing has changed
		loaded, _ := folder.split(listing.present, in.State.Files)
		sampled = loaded[max(0, len(loaded)-1):]
	}
	description, sample, err := folder.describe(ctx, sampled, schema)
	if description.Empty {
		listing.pending = nil
	}
	return &files{folder: folder, listing: listing, sample: sample, description: description}, err
}

func (f *files) Describe() source.Description { return f.description }

// Check has little to do, since the source could not have been opened without its login and its folder.
func (f *files) Check(ctx context.Context, check source.Check) (found source.Finding, err error) {
	switch check {
	case source.Login:
		found.Detail = "signed in as " + f.Username
	case source.Found:
		found.Detail = fmt.Sprintf("the folder can be searched for %s", f.Pattern)
	case source.Control:
		_, err = f.openControl(ctx)
	}
	return found, err
}

func (f *files) openControl(ctx context.Context) (*control.Control, error) {
	return control.Open(ctx, f.settings.Workday, f.report.Control, workday.DatePrompts{}, f.in.Fetcher)
}
