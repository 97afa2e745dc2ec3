// Package source is the contract between the engine and a source of rows.
//
// A [Connector] opens a [Source], the source makes a [Plan], and the plan yields
// each [Unit] once all of it is in the spool. A source decides what to read and
// how that advances the state. It never sees the sink, and never checks or sends a row.
package source

import (
	"context"
	"time"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/row"
	"tap-workday-raas/tap/state"
)

// Connector is a report's source before any request has been made.
type Connector struct {
	Info
	// Open connects and finds the columns, and runs no report. Its context lasts until Close.
	Open func(context.Context, Input) (Source, error)
}

// Info is what the config alone says of a source.
type Info struct {
	Server string // reports with the same server share what they learn of its outages
	Origin string // tells the source from any other that a state might come from

	Mode        string   // its way of syncing, for logs
	Incremental bool     // a run may send only what is new
	Added       []string // the tap's own columns that its rows always carry
	UsesLogin   bool     // it signs in with the config's Workday login

	OnlySyncReads bool // reading uses the rows up, so no other command may

	Account, Location string // for the audit stream

	// For doctor:
	Route     string  // the way to the server, as a sentence; empty if there is no server
	NoRows    Finding // what to say if there is no row
	SizeLimit int64   // the most bytes in one response, or 0
}

// Purpose is why a source is opened. Only a sync's rows reach a warehouse, so any other run must leave them at the source.
type Purpose int

// The purposes.
const (
	ForSync       Purpose = iota
	ForExport             // the rows replace a file
	ForDryRun             // plan as a sync would, and run no report
	ForPreview            // show the columns, and perhaps the first rows
	ForInspection         // find what would stop a sync
)

// Input is what a source is opened with.
type Input struct {
	Purpose   Purpose
	State     state.Stream       // as the run began
	Selection *catalog.Selection // nil without a catalog
	Resync    bool
	// StateUnknown says that an inspection was not given the state, so an empty one does not mean a first load.
	StateUnknown bool

	Fetcher *fetch.Fetcher
	Meter   *event.Meter
}

// FullRefresh says whether the catalog or an export asks for the whole table.
func (in Input) FullRefresh() bool {
	return in.Purpose == ForExport || in.Selection != nil && in.Selection.FullRefresh
}

// Overwrites says whether the destination replaces its table with whatever is sent, and so can keep no old row.
func (in Input) Overwrites() bool {
	return in.Purpose == ForExport || in.FullRefresh() && in.Selection.Closed
}

// Appends says whether the destination adds every row, and merges none.
func (in Input) Appends() bool {
	return in.Selection != nil && in.Selection.Append && !in.FullRefresh()
}

// Source is one report's open source. Calls come one at a time.
type Source interface {
	// Describe gives the columns, and makes no request.
	Describe() Description
	// Plan decides what to read, or says why nothing can be.
	Plan(context.Context, Request) (Plan, error)
	// Check runs one check of the set-up, and returns zero values if it does not apply.
	// Found applies to every source, and Login to one with a Route.
	// An error means that the later checks cannot run.
	Check(context.Context, Check) (Finding, error)
	Close()
}

// Description is what a source knows of its columns before it is read.
type Description struct {
	Columns     []catalog.Column
	Selection   *catalog.Selection // the input's, less any columns that the source cannot show yet
	Unconfirmed []string           // those of the columns that the report may no longer have
	Empty       bool               // there is nothing to read, so no column counts as new or gone
	NoColumns   error              // why no column is known, if none is
	Clock       time.Time          // the server's, or zero if it did not tell
}

// Request is what a plan depends on beside the source's input.
type Request struct {
	Encoder      *row.Encoder
	HasKey       bool // the table has a key, so a row overwrites an older one
	Keyed        bool // a row that two requests share can be recognised
	GeneratedKey bool // the key is a digest of the whole row
	Reshaped     bool // the table's rows lack a column, or are hashed another way
	Rehashed     bool // in particular, their hashing is another
	Whole        bool // read everything, as a resync does
	WholeDue     bool // read as if the time for full_refresh_every had come
	DryRun       bool // no unit will be asked for, so planning must run no report
}

// Check names a check of the set-up.
type Check string

// The checks, in the order that they run. Only the last two may take as long as a report.
const (
	Prompts   Check = "prompts"    // the report has the config's prompts
	Login     Check = "login"      // the credentials work
	Found     Check = "found"      // the report or folder is there
	Control   Check = "control"    // the control report has its columns and prompts
	Filters   Check = "filters"    // the date prompts filter the rows
	StartDate Check = "start_date" // how many rows start_date leaves out
)

// Finding is the outcome of a check that could be run.
type Finding struct {
	Detail   string
	Fix      string // if set, the finding is a warning
	Failures []*fault.Error
}
