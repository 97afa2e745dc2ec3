package workdaytest

import (
	"io"
	"iter"
	"slices"
	"time"
)

// view is a report at one moment, as one account sees it.
type view struct {
	report     *Report
	source     *Report // holds the rows: the report itself, or the one it totals
	trim       Trim
	settings   Settings
	now        time.Time
	executed   time.Time // now, or just after the execution before
	conditions []condition
}

func (t *Tenant) view(name, username string) (*view, bool) {
	now := t.Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	report := t.reports[name]
	source := report
	if report != nil && report.Total != nil && report.Total.Of != "" {
		source = t.reports[report.Total.Of]
	}
	if source == nil || slices.Contains(report.Unshared, username) {
		return nil, false
	}
	if t.executed = t.executed.Add(time.Millisecond); now.After(t.executed) {
		t.executed = now
	}
	return &view{
		report: report, source: source, trim: source.Trim[username], settings: t.settings, now: now, executed: t.executed,
	}, true
}

// Render writes the JSON that the full account gets for a report and a raw
// query. To serve prepared bytes in a benchmark, put them in [Report.Body].
func (t *Tenant) Render(w io.Writer, report, rawQuery string) error {
	v, ok := t.view(report, Username)
	if !ok {
		return notFound(Owner, report)
	}
	table, err := v.run(parseQuery(rawQuery))
	if err != nil {
		return err
	}
	return table.write(w)
}

func (v *view) columns() []Column {
	columns := without(v.report.Columns, "", v.trim.Columns)
	for i := range columns {
		columns[i].executed = v.executed
	}
	if v.report.Total != nil {
		return append(v.report.Total.columns(), slices.DeleteFunc(columns, func(c Column) bool { return !c.ExecutionTime })...)
	}
	return columns
}

// records yields the source's rows that pass the trim and the prompts.
func (v *view) records() iter.Seq[Record] {
	source := *v.source
	source.Rows = source.Timeline.apply(source.Rows, v.asOf(EnteredAsOf), v.asOf(EffectiveAsOf))
	return func(yield func(Record) bool) {
		for r := range source.records(v.settings.Zone) {
			if v.shows(r) && !yield(v.subfilter(r)) {
				return
			}
		}
	}
}

// asOf returns the moment that a request asks for by one of the timeline's clocks.
func (v *view) asOf(clock Filter) time.Time {
	for _, c := range v.conditions {
		if c.Filter == clock {
			return c.last
		}
	}
	return v.now
}

func (v *view) shows(r Record) bool {
	for i := range v.conditions {
		if c := &v.conditions[i]; c.column != nil && !c.passes(r, c.column) {
			return false
		}
	}
	return !v.forgot(r) && (v.trim.Rows == nil || !v.trim.Rows(r))
}

func (v *view) forgot(r Record) bool {
	kept := v.source.Retention
	if kept.Days == 0 {
		return false
	}
	t := r.instant(v.source.column(kept.Column))
	return !t.IsZero() && v.now.Sub(t) > time.Duration(kept.Days)*day
}

func (v *view) subfilter(r Record) Record {
	for i := range v.conditions {
		if c := &v.conditions[i]; c.Subfilter != "" {
			r = c.subfilter(r)
		}
	}
	return r
}

// run applies a request's prompts, and returns what is to be sent.
func (v *view) run(q query) (*table, error) {
	var err error
	if v.conditions, err = v.parseConditions(q); err != nil {
		return nil, err
	}
	records := v.records()
	if total := v.report.Total; total != nil {
		rows, err := total.rows(v.source, records)
		if err != nil {
			return nil, err
		}
		records = (&Report{Rows: rows}).records(v.settings.Zone)
	}
	return &table{
		layout:    newLayout(without(v.columns(), "", v.trim.Blank), 1, v.settings.LoneGroups),
		records:   records,
		canned:    v.report.Body,
		emptyList: v.settings.EmptyList,
	}, nil
}

// span returns the length of the range asked for. A blank bound stands at the
// outermost row, or no open-ended request could ever be small enough.
func (v *view) span() time.Duration {
	start := slices.IndexFunc(v.report.Prompts, func(p Prompt) bool { return p.Filter == OnOrAfter })
	if start < 0 || v.report.Total != nil && v.report.Total.Of != "" {
		return 0
	}
	from, to := v.extent(v.source.column(v.report.Prompts[start].Column))
	for _, c := range v.conditions {
		switch {
		case c.column == nil:
		case c.Filter == OnOrAfter:
			from = c.asked
		case c.Filter == OnOrBefore:
			to = c.asked
		}
	}
	if from.IsZero() || to.IsZero() {
		return 0
	}
	return to.Sub(from)
}

func (v *view) extent(c *Column) (first, last time.Time) {
	for r := range v.records() {
		t := r.instant(c)
		if !t.IsZero() && (first.IsZero() || t.Before(first)) {
			first = t
		}
		if t.After(last) {
			last = t
		}
	}
	return first, last
}

// filled says whether any row has a value in a top-level column.
func (v *view) filled(c *Column) bool {
	if slices.Contains(v.trim.Blank, c.Name) {
		return false
	}
	for r := range v.records() {
		if r.size(c) > 0 || c.Type != Group && len(r.appendText(nil, c)) > 0 {
			return true
		}
	}
	return false
}
