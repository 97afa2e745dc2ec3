package plan_test

import (
	"encoding"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/source/raas/plan"
	"tap-workday-raas/tap/state"
	"tap-workday-raas/tap/workday"
)

const day = 24 * time.Hour

func parsed[T any, P interface {
	*T
	encoding.TextUnmarshaler
}](text string) T {
	var value T
	if err := P(&value).UnmarshalText([]byte(text)); err != nil {
		panic(err)
	}
	return value
}

var (
	at     = parsed[time.Time]
	moment = parsed[config.Moment]
)

func zone(name string) *time.Location { return parsed[config.Zone](name).Location }

// firstRun is an incremental report at noon, Pacific time.
func firstRun() plan.Input {
	return plan.Input{
		Report:  config.Report{Sync: config.Incremental, StartPrompt: "From", EndPrompt: "To", StartDate: moment("2024-01-01")},
		Prompts: workday.DatePrompts{Start: workday.DatePrompt{Name: "From"}, End: workday.DatePrompt{Name: "To"}, Zone: zone("America/Los_Angeles")},
		Now:     at("2026-03-02T12:00:00-08:00"), Parallel: 8, Keyed: true,
	}
}

// loaded gives the input the state of a first load that ended some time ago.
func loaded(in *plan.Input, ago time.Duration) {
	earlier := *in
	earlier.Now = in.Now.Add(-ago)
	p, err := plan.New(earlier)
	if err != nil {
		panic(err)
	}
	in.State = state.Stream{Origin: "here", Scope: p.Scope, SnapshotAt: state.Time{Time: earlier.Now}, Bookmark: state.Time{Time: p.Until}}
}

func byDay(in *plan.Input) { in.Prompts.Start.ByDay, in.Prompts.End.ByDay = true, true }

func query(in plan.Input, r workday.Range) string {
	var pairs []string
	for _, prompt := range in.Prompts.Fill(r) {
		pairs = append(pairs, prompt.Name+"="+prompt.Value)
	}
	return strings.Join(pairs, " ")
}

func mustPlan(t interface{ Fatal(...any) }, in plan.Input) plan.Plan {
	p, err := plan.New(in)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestRanges(t *testing.T) {
	const start, now = "From=2024-01-01T00:00:00.000-08:00", "To=2026-03-02T12:00:00.000-08:00"
	never := func(in *plan.Input) { in.Report.FullRefreshEvery.Never = true }
	auto := func(in *plan.Input) { in.Report.Window.Auto = true }
	large := func(in *plan.Input) { loaded(in, 8*day); in.State.LastRead = state.Large }
	noStart := func(in *plan.Input) { in.Report.StartDate = config.Moment{} }
	for name, c := range map[string]struct {
		edit            func(*plan.Input)
		want            string
		whole, windowed bool
	}{
		"a first load is one request with no end": {func(*plan.Input) {}, start, true, false},
		"no start_date leaves the start out too":  {noStart, "", true, false},
		"window: auto cuts at once":               {auto, start, true, true},
		"so does a read that was too large":       {large, start, true, true},
		"but not with no start_date":              {func(in *plan.Input) { noStart(in); large(in) }, "", true, false},
		"nor if its rows depend on the range":     {func(in *plan.Input) { large(in); in.State.RangeDependent = true }, start, true, false},
		"nor without a key":                       {func(in *plan.Input) { auto(in); in.Report.Sync, in.Keyed = config.FromStart, false }, start, true, false},
		"a first load goes on in windows": {
			func(in *plan.Input) { loaded(in, 30*day); in.State.FirstLoad = true }, "From=2026-01-31T11:00:00.000-08:00", true, true},

		"a routine run looks an hour back":         {func(in *plan.Input) { loaded(in, time.Hour) }, "From=2026-03-02T10:00:00.000-08:00 " + now, false, false},
		"date prompts reach a day to each side":    {func(in *plan.Input) { byDay(in); loaded(in, time.Hour) }, "From=2026-03-01-08:00 To=2026-03-03-08:00", false, false},
		"a long pause is still one request":        {func(in *plan.Input) { never(in); loaded(in, 60*day) }, "From=2026-01-01T11:00:00.000-08:00 " + now, false, false},
		"but with window: auto it is cut":          {func(in *plan.Input) { never(in); auto(in); loaded(in, 60*day) }, "From=2026-01-01T11:00:00.000-08:00 " + now, false, true},
		"a bookmark in the future is not believed": {func(in *plan.Input) { loaded(in, -day) }, "From=2026-03-02T11:00:00.000-08:00 " + now, false, false},
		"a start prompt alone has no upper bound":  {func(in *plan.Input) { in.Prompts.End = workday.DatePrompt{}; loaded(in, 0) }, "From=2026-03-02T11:00:00.000-08:00", false, false},
		"with no lookback, increments still overlap": {func(in *plan.Input) {
			in.Report.Lookback = &config.Duration{}
			loaded(in, time.Hour)
		}, "From=2026-03-02T10:59:59.000-08:00 " + now, false, false},
		"lookback stops at start_date": {func(in *plan.Input) {
			in.Report.Lookback = &config.Duration{Duration: 9999 * day}
			loaded(in, time.Hour)
		}, start + " " + now, false, false},
		"times are written in Pacific time": {func(in *plan.Input) { in.Prompts.Zone = zone("America/New_York") }, "From=2023-12-31T21:00:00.000-08:00", true, false},

		"end_date takes in its whole day":          {func(in *plan.Input) { in.EndDate = moment("2025-06-30") }, start + " To=2025-06-30T23:59:59.999-07:00", true, false},
		"an end_date to come is obeyed too":        {func(in *plan.Input) { in.EndDate = moment("2030-01-01") }, start + " To=2030-01-01T23:59:59.999-08:00", true, false},
		"from_start is whole every time":           {func(in *plan.Input) { loaded(in, time.Hour); in.Report.Sync = config.FromStart }, start, true, false},
		"full leaves both prompts out":             {func(in *plan.Input) { in.Report.Sync = config.Full }, "", true, false},
		"a catalog's full refresh obeys the dates": {func(in *plan.Input) { in.FullRefresh = true }, start, true, false},
		"an end prompt alone is an as-of date":     {func(in *plan.Input) { in.Report.Sync, in.Prompts.Start = config.Full, workday.DatePrompt{} }, now, true, false},
		"a backfill takes in its last day": {
			func(in *plan.Input) { in.From, in.To = moment("2025-01-01"), moment("2025-01-03") },
			"From=2025-01-01T00:00:00.000-08:00 To=2025-01-03T23:59:59.999-08:00", false, false,
		},
		"a rolling start_date keeps its first value": {func(in *plan.Input) {
			in.Report.StartDate = moment("-10d")
			loaded(in, 20*day)
		}, "From=2026-01-31T12:00:00.000-08:00", true, false},
	} {
		t.Run(name, func(t *testing.T) {
			in := firstRun()
			c.edit(&in)
			p := mustPlan(t, in)
			if got := query(in, p.Range); got != c.want || p.Whole != c.whole || p.Windowed != c.windowed {
				t.Errorf("got %q, whole %t, windowed %t; want %q, %t, %t", got, p.Whole, p.Windowed, c.want, c.whole, c.windowed)
			}
		})
	}
}

func TestWhichWholeReadsKeepOldRows(t *testing.T) {
	noStart := func(in *plan.Input) { in.Report.StartDate = config.Moment{} }
	due := func(in *plan.Input) { loaded(in, 8*day) }
	windows := func(in *plan.Input) { noStart(in); due(in); in.Report.Window.Auto, in.State.HoldsUndated = true, true }
	for name, c := range map[string]struct {
		edit func(*plan.Input)
		why  string
	}{
		"a first load with a start_date does":      {func(*plan.Input) {}, "later whole reads"},
		"or with an end_date":                      {func(in *plan.Input) { noStart(in); in.EndDate = moment("2025-06-30") }, "later whole reads"},
		"or that is never repeated":                {func(in *plan.Input) { noStart(in); in.Report.FullRefreshEvery.Never = true }, "never"},
		"any other first load removes":             {noStart, ""},
		"so does a read that is due":               {due, ""},
		"unless it ends before the bookmark":       {func(in *plan.Input) { due(in); in.EndDate, in.Resync = moment("2025-06-30"), true }, "before the bookmark"},
		"or its start_date rolls":                  {func(in *plan.Input) { in.Report.StartDate = moment("-90d"); due(in) }, "older rows"},
		"or its state was migrated":                {func(in *plan.Input) { due(in); in.State.HoldsOlder = true }, "older rows"},
		"a full_refresh_every that is set removes": {func(in *plan.Input) { due(in); in.State.HoldsOlder, in.Report.FullRefreshEvery.Every = true, day }, ""},
		"windows keep rows that may have no date":  {windows, "date field is empty"},
		"unless a resync accepts them":             {func(in *plan.Input) { windows(in); in.Resync = true }, ""},
		"or only windows ever loaded the table":    {func(in *plan.Input) { windows(in); in.State.HoldsUndated = false }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			in := firstRun()
			c.edit(&in)
			if got := mustPlan(t, in).WhyKeepsRows(false); (got == "") != (c.why == "") || !strings.Contains(got, c.why) {
				t.Errorf("got %q, want %q", got, c.why)
			}
		})
	}
}

func TestWhatCausesAWholeRead(t *testing.T) {
	const due = "full_refresh_every is due"
	for name, c := range map[string]struct {
		edit func(*plan.Input)
		want string
	}{
		"nothing by default":                          {func(*plan.Input) {}, ""},
		"a resync":                                    {func(in *plan.Input) { in.Resync = true }, "a resync was asked for"},
		"another fixed value":                         {func(in *plan.Input) { in.Report.Prompts[0].Value = "0" }, "the report or its prompts changed"},
		"not a name's letter case":                    {func(in *plan.Input) { in.Report.Prompts[0].Name = "ACTIVE" }, ""},
		"not the prompts' order":                      {func(in *plan.Input) { slices.Reverse(in.Report.Prompts) }, ""},
		"a new partition value":                       {func(in *plan.Input) { in.Partitions = []string{"a", "c"} }, "the partition has a new value"},
		"a new hash_key, which the digests depend on": {func(in *plan.Input) { in.HashKey = "k" }, "the report or its prompts changed, or hash_key is new"},
		"not a value that left":                       {func(in *plan.Input) { in.Partitions = []string{"b"} }, ""},
		"an earlier start_date":                       {func(in *plan.Input) { in.Report.StartDate = moment("2023-01-01") }, "start_date is earlier than before"},
		"no start_date any more":                      {func(in *plan.Input) { in.Report.StartDate = config.Moment{} }, "start_date is earlier than before"},
		"not a later start_date":                      {func(in *plan.Input) { in.Report.StartDate = moment("2025-01-01") }, ""},
		"new columns":                                 {func(in *plan.Input) { in.Reshaped = true }, state.Reshaped},
		"one that the last run missed":                {func(in *plan.Input) { in.State.SnapshotDue = "why" }, "why"},
		"a daily run that starts a little early":      {func(in *plan.Input) { in.Now = in.Now.Add(day/2 - time.Minute) }, due},
		"not the hourly run before that":              {func(in *plan.Input) { in.Now = in.Now.Add(day/2 - time.Hour) }, ""},
		"not within a week of a slow one":             {func(in *plan.Input) { in.Now, in.State.LastRead = in.Now.Add(6*day), state.Slow }, ""},
		"a week after it":                             {func(in *plan.Input) { in.Now, in.State.LastRead = in.Now.Add(7*day), state.Slow }, due},
		"never, if the destination only appends":      {func(in *plan.Input) { in.Now, in.Appends = in.Now.Add(99*day), true }, ""},
		"the guard's stop":                            {func(in *plan.Input) { in.State.Stopped = true }, "the guard stopped the last whole read"},
		"rows that depend on the range":               {func(in *plan.Input) { in.State.RangeDependent = true }, plan.RangeDependent},
	} {
		t.Run(name, func(t *testing.T) {
			in := firstRun()
			in.Report.Prompts, in.Partitions = []config.Prompt{{Name: "Active", Value: "1"}, {Name: "Type", Value: "x"}}, []string{"a", "b"}
			loaded(&in, day/2)
			c.edit(&in)
			if p := mustPlan(t, in); p.Reason != c.want || p.Whole != (c.want != "") {
				t.Errorf("got the reason %q and whole %t, want %q", p.Reason, p.Whole, c.want)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(*plan.Input)
		want *fault.Code
	}{
		"a start_date to come":           {func(in *plan.Input) { in.Report.StartDate = moment("2030-01-01") }, fault.Config},
		"an end_date with no end prompt": {func(in *plan.Input) { in.EndDate, in.Prompts.End = moment("2025-01-01"), workday.DatePrompt{} }, fault.Config},
		"a million windows":              {func(in *plan.Input) { in.Report.Window.Longest = time.Minute }, fault.Config},
		"a backfill before start_date":   {func(in *plan.Input) { in.From = moment("2023-12-31") }, fault.Usage},
		"a backfill that ends first":     {func(in *plan.Input) { in.From, in.To = moment("2025-02-01"), moment("2025-01-01") }, fault.Usage},
		"--to without an end prompt":     {func(in *plan.Input) { in.To, in.Prompts.End = moment("2025-01-01"), workday.DatePrompt{} }, fault.Usage},
		"a backfill of a summing report": {func(in *plan.Input) {
			in.From, in.Report.Sync, in.Report.Window.None = moment("2025-01-01"), config.FromStart, true
		}, fault.Usage},
	} {
		t.Run(name, func(t *testing.T) {
			in := firstRun()
			c.edit(&in)
			if _, err := plan.New(in); !errors.Is(err, c.want) {
				t.Errorf("got %v, want the code %s", err, c.want.Name)
			}
		})
	}
}

func TestWhatNeedsAKey(t *testing.T) {
	for name, c := range map[string]struct {
		edit  func(*config.Report)
		needs bool
	}{
		"increments do":             {func(*config.Report) {}, true},
		"partitions do":             {func(r *config.Report) { r.Sync, r.Partition = config.Full, &config.Partition{} }, true},
		"windows do":                {func(r *config.Report) { r.Sync, r.Window.Longest = config.FromStart, day }, true},
		"a plain snapshot does not": {func(r *config.Report) { r.Sync = config.FromStart }, false},
	} {
		t.Run(name, func(t *testing.T) {
			in := firstRun()
			c.edit(&in.Report)
			if why := mustPlan(t, in).NeedsKey(); (why != "") != c.needs {
				t.Errorf("got the reason %q, want one: %t", why, c.needs)
			}
		})
	}
}

func TestAWindowInsideTheLookbackLeavesTheBookmark(t *testing.T) {
	in := firstRun()
	in.Report.Lookback, in.Report.Window.Longest = &config.Duration{Duration: 30 * day}, day
	loaded(&in, time.Hour)
	p := mustPlan(t, in)
	ranges := p.Requests()
	if first, last := p.Bookmark(ranges[0].To), p.Bookmark(ranges[len(ranges)-1].To); !first.Equal(in.State.Bookmark.Time) || !last.Equal(in.Now) {
		t.Errorf("the bookmark goes from %s to %s, want the old one and now", first, last)
	}
}
