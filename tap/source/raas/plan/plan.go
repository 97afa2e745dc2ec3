// Package plan decides what to ask Workday for. It does no I/O.
//
// [New] turns a report's settings, its state and the time into a [Plan]. The
// truth is what one request returns for the user's range, so that is the plan
// unless there is a reason for an increment or for windows.
package plan

import (
	"slices"
	"strings"
	"time"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/state"
	"tap-workday-raas/tap/workday"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
	// A daily run may start this much early and still take its daily whole read.
	jitter = 15 * time.Minute
	// The smallest tenants get 75,000 requests a day.
	maxWindows = 100_000
)

// Backfill is the mode of a run with --from or --to.
const Backfill config.Sync = "backfill"

// Range is the bounds of one request.
type Range = workday.Range

// Input is everything that a plan depends on.
type Input struct {
	Report   config.Report
	Prompts  workday.DatePrompts
	EndDate  config.Moment
	Parallel int // how many windows can run at once
	Now      time.Time

	State      state.Stream
	Partitions []string // this run's values
	HashKey    string   // keeps those and the fixed prompts from being guessed from the state
	Keyed      bool     // rows from overlapping requests can be told apart

	FullRefresh bool // the catalog asks for one
	Appends     bool // the destination merges nothing
	Resync      bool
	WholeDue    bool          // as if the time for full_refresh_every had come
	Reshaped    bool          // more columns are sent than before, or hashed another way
	From, To    config.Moment // a backfill
}

// Plan is one way to read a report.
type Plan struct {
	Sync     config.Sync
	Range    Range
	Whole    bool   // the range is all that the user asked for
	Reason   string // why a report that has been loaded incrementally is read whole
	Windowed bool

	// Until is the present, or end_date if that is earlier. It becomes the bookmark.
	Until time.Time
	Scope state.Scope
	Known state.Reading // what the state knows of this report with these prompts

	in        Input
	byDefault bool          // nothing but the default of full_refresh_every makes it due
	postponed bool          // it takes the place of a whole read that was too much
	cleared   []string      // columns that increments may leave empty once it has passed
	ceiling   time.Duration // the longest window that may fit
}

// New plans a run.
func New(in Input) (Plan, error) {
	p := Plan{Sync: in.Report.Sync, Until: in.Prompts.End.Floor(in.until()), Known: in.State.Reading, in: in}
	p.Scope = state.Scope{Start: state.Time{Time: in.start()}, Prompts: fixedPrompts(in.Report, in.HashKey)}
	for _, value := range in.Partitions {
		p.Scope.Partitions = append(p.Scope.Partitions, state.SecretDigest(in.HashKey, value))
	}
	if in.Resync || p.NewScope() {
		p.Known = state.Reading{LastRead: p.Known.LastRead}
	}
	if err := p.checkSettings(); err != nil {
		return p, err
	}

	switch reason, byDefault := p.whyWhole(); {
	case !in.From.IsZero() || !in.To.IsZero():
		return p.backfill()
	case p.Sync == config.Incremental && in.FullRefresh:
		p.Sync = config.Full
		p = p.whole()
	case !in.resumes() && !in.Resync, p.Sync != config.Incremental:
		p = p.whole()
	case reason != "":
		p = p.WholeBecause(reason)
		p.byDefault = byDefault
	case in.State.FirstLoad:
		p = p.resumeFirstLoad()
	default:
		p = p.Increment()
	}
	return p, p.checkWindows()
}

// NewScope says whether no earlier run has read the report with these prompts.
func (p Plan) NewScope() bool { return p.Scope.Prompts != p.in.State.Prompts }

// start is the earliest moment to read. An incremental report keeps the start
// of its first load, or a rolling start_date would drop history at each whole read.
func (in Input) start() time.Time {
	start := in.Report.StartDate.Start(in.Now, in.Prompts.Zone)
	if in.resumes() && in.State.Start.Before(start) {
		return in.State.Start.Time
	}
	return start
}

// end is end_date, or zero.
func (in Input) end() time.Time {
	if in.Prompts.End.Name == "" {
		return time.Time{}
	}
	return in.EndDate.End(in.Now, in.Prompts.Zone)
}

func (in Input) until() time.Time {
	if end := in.end(); !end.IsZero() && end.Before(in.Now) {
		return end
	}
	return in.Now.Truncate(time.Millisecond).In(in.Prompts.Zone)
}

func (in Input) resumes() bool {
	return in.Report.Sync == config.Incremental && !in.Resync && !in.FullRefresh && !in.State.Bookmark.IsZero()
}

// The rows depend on the report's name as much as on its prompts. Names are in
// lower case, since they take Workday's case only in runs that can read ?xsd.
func fixedPrompts(report config.Report, hashKey string) string {
	parts := slices.Clone(report.URL.Query)
	for _, prompt := range report.Prompts {
		parts = append(parts, strings.ToLower(prompt.Name)+"="+prompt.Value)
	}
	if len(parts) == 0 {
		hashKey = "" // there is no value to hide, so a new key need not cost a whole read
	}
	if report.Partition != nil {
		parts = append(parts, strings.ToLower(report.Partition.Prompt))
	}
	slices.Sort(parts)
	return state.SecretDigest(hashKey, append(parts, report.URL.Report, report.StartPrompt, report.EndPrompt)...)
}

// whyWhole gives the reason to read an incremental report whole, if there is one. It is
// by default if the user has neither asked for it nor changed what the report is asked.
func (p Plan) whyWhole() (reason string, byDefault bool) {
	in, was := p.in, p.in.State
	var orKey string
	if in.HashKey != "" {
		orKey = ", or hash_key is new"
	}
	switch due := p.WholeDue(); {
	case in.Resync:
		return "a resync was asked for", false
	case p.NewScope():
		return "the report or its prompts changed" + orKey, false
	case slices.ContainsFunc(p.Scope.Partitions, was.Lacks()):
		return "the partition has a new value" + orKey, false
	case p.Scope.Start.Before(was.Start.Time):
		return "start_date is earlier than before", false
	case in.Reshaped:
		return state.Reshaped, false
	case was.SnapshotDue != "":
		return was.SnapshotDue, false
	case was.Stopped:
		return "the guard stopped the last whole read", false
	case p.Known.RangeDependent:
		return RangeDependent, false
	case !due.IsZero() && (in.WholeDue || !in.Now.Before(due)):
		return refreshDue, in.Report.FullRefreshEvery.Every == 0
	}
	return "", false
}

// WholeDue is when full_refresh_every next asks for a whole read, or zero if it does not.
func (p Plan) WholeDue() time.Time {
	every, was := p.every(), p.in.State
	if every == 0 || was.FirstLoad || !p.in.resumes() {
		return time.Time{}
	}
	return was.SnapshotAt.Add(every - min(every/20, jitter))
}

// CurrentTo is the time that the table is up to date to. It is zero if the table has all up to end_date.
func (p Plan) CurrentTo() time.Time {
	was := p.in.State
	if end := p.in.end(); !end.IsZero() && !was.Bookmark.Before(p.in.Prompts.End.Floor(end)) {
		return time.Time{}
	}
	return latest(was.Bookmark.Time, was.SnapshotAt.Time)
}

const refreshDue = "full_refresh_every is due"

// Routine says whether the plan is a whole read that would have been an increment, had full_refresh_every not been due.
func (p Plan) Routine() bool { return p.Reason == refreshDue }

// RangeDependent is the reason to read a report whole in every run.
const RangeDependent = "its rows depend on the range that is asked for"

// every is how often an incremental report is read whole, or 0 for never.
func (p Plan) every() time.Duration {
	switch given := p.in.Report.FullRefreshEvery; {
	case given != config.Interval{}:
		return given.Every
	case p.in.Appends:
		return 0
	case p.in.Report.History != "":
		return 30 * day
	case p.Known.LastRead == state.Slow || p.Known.LastRead == state.Large:
		return week
	}
	return day
}

// ReadsWholeAgain says whether the clock will bring a whole read, which makes up for whatever an increment has missed.
func (p Plan) ReadsWholeAgain() bool { return p.every() > 0 }

// Trusted says whether an increment may be sent without a test. A test
// sees only the rows that it happens to meet, so it is made again each week.
func (p Plan) Trusted() bool { return p.in.Now.Sub(p.Known.TestedAt.Time) < week }

func (p Plan) checkSettings() error {
	switch in := p.in; {
	case in.Report.Sync == config.Full:
	case !in.EndDate.IsZero() && in.Prompts.End.Name == "":
		return fault.Config.Errorf("end_date is set, but the report has no end_prompt to take it").
			WithFix("set end_prompt, or move this report to a config that has no end_date")
	case p.Scope.Start.After(in.until()):
		return fault.Config.Errorf("start_date is after the end of the range, %s", in.until().Format(time.RFC3339))
	// Going on from now instead would skip whatever changed since the last true bookmark.
	case in.resumes() && in.State.Bookmark.After(in.Now.Add(day)):
		return fault.State.Errorf("the bookmark, %s, is in the future", in.State.Bookmark.Format(time.RFC3339)).
			WithFix("check this machine's clock; if it is right, %s", fault.State.Fix)
	}
	return nil
}

func (p Plan) checkWindows() error {
	longest := p.in.Report.Window.Longest
	if p.in.Prompts.ByDay() && longest > 0 {
		longest = max(longest, day)
	}
	if p.Windowed && longest > 0 && p.Until.Sub(p.firstEdge())/longest > maxWindows {
		return fault.Config.Errorf("window cuts the range into more than %d requests", maxWindows).
			WithFix("set window to auto, so that the size is found by itself, or set a later start_date")
	}
	return nil
}

// NeedsKey says why the rows must have a key, if they must.
func (p Plan) NeedsKey() string {
	switch report := p.in.Report; {
	case p.Sync == config.Incremental || p.Sync == Backfill:
		return "an incremental read sends a changed row again"
	case report.Partition != nil:
		return "two partition values can share a row"
	case report.Window.Longest > 0:
		return "neighbouring windows overlap"
	}
	return ""
}
