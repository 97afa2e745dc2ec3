package tap

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/commit"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/source"
)

// outcome is how one report's run ended.
type outcome struct {
	report  string
	source  source.Info
	tally   event.Tally
	failure *fault.Error
	ended   time.Time
}

var auditColumns = []struct {
	name  string
	kind  catalog.Type
	value func(*Tap, outcome) any
}{
	{catalog.RunID, catalog.Text, func(t *Tap, _ outcome) any { return t.runID }},
	{"report", catalog.Text, func(_ *Tap, o outcome) any { return o.report }},
	{"account", catalog.Text, func(_ *Tap, o outcome) any { return orNull(o.source.Account) }},
	{"url", catalog.Text, func(_ *Tap, o outcome) any { return orNull(o.source.Location) }},
	{"sync_mode", catalog.Text, func(_ *Tap, o outcome) any { return orNull(o.tally.Sync) }},
	{"range_from", catalog.DateTime, func(_ *Tap, o outcome) any { return moment(o.tally.From) }},
	{"range_to", catalog.DateTime, func(_ *Tap, o outcome) any { return moment(o.tally.To) }},
	{"rows_sent", catalog.Decimal, func(_ *Tap, o outcome) any { return o.tally.Rows }},
	{"rows_read", catalog.Decimal, func(_ *Tap, o outcome) any { return o.tally.Read }},
	{"rows_new", catalog.Decimal, ofChanges(func(c *event.Changes) any { return c.New })},
	{"rows_changed", catalog.Decimal, ofChanges(func(c *event.Changes) any { return c.Changed })},
	{"rows_deleted", catalog.Decimal, ofChanges(func(c *event.Changes) any { return c.Deleted })},
	{"rows_unchanged", catalog.Decimal, ofChanges(func(c *event.Changes) any { return c.Unchanged })},
	{"changes_missed", catalog.Decimal, ofChanges(func(c *event.Changes) any { return c.Missed })},
	{"rows_expected", catalog.Decimal, func(_ *Tap, o outcome) any { return o.tally.Expected }},
	{"checks_passed", catalog.Text, func(_ *Tap, o outcome) any { return orNull(strings.Join(o.tally.Checks, ",")) }},
	{"bytes_read", catalog.Decimal, func(_ *Tap, o outcome) any { return o.tally.Bytes }},
	{"started_at", catalog.DateTime, func(_ *Tap, o outcome) any { return moment(o.ended.Add(-o.tally.Duration)) }},
	{"finished_at", catalog.DateTime, func(_ *Tap, o outcome) any { return moment(o.ended) }},
	{"status", catalog.Text, func(_ *Tap, o outcome) any { return o.tally.Status }},
	{"error_kind", catalog.Text, func(_ *Tap, o outcome) any {
		return ofFailure(o, func(c *fault.Code) string { return c.Kind.String() })
	}},
	{"error_code", catalog.Text, func(_ *Tap, o outcome) any {
		return ofFailure(o, func(c *fault.Code) string { return c.Name })
	}},
	{"tap_version", catalog.Text, func(t *Tap, _ outcome) any { return t.options.Version }},
	// Airbyte's cursor: without one, each run would replace the history.
	{catalog.ExtractedAt, catalog.DateTime, func(_ *Tap, o outcome) any { return moment(o.ended) }},
}

func auditStream() catalog.Stream {
	stream := catalog.Stream{Name: config.AuditName, Key: []string{catalog.RunID, "report"}, Incremental: true}
	for _, c := range auditColumns {
		stream.Columns = append(stream.Columns, catalog.Column{Name: c.name, As: c.name, Type: c.kind})
	}
	return stream
}

func (r *run) audits() bool { return r.cfg.AuditStream && r.purpose != source.ForExport }

// audit sends a row for each report of the run, failed ones too.
func (r *run) audit(outcomes []outcome, out commit.Output) error {
	selection, selected := r.job.selection(config.AuditName)
	if !r.audits() {
		return nil
	}
	if !selected {
		r.warn("audit_stream is on, but the catalog does not select %s", config.AuditName)
		return nil
	}
	stream := auditStream()
	for i, c := range stream.Columns {
		if !slices.Contains(stream.Key, c.Name) && omits(selection, c.Name) {
			stream.Columns[i].Use = catalog.Off
		}
	}
	var rows []byte
	for _, o := range outcomes {
		record := map[string]any{}
		for i, c := range auditColumns {
			if stream.Columns[i].Use == catalog.Sent {
				record[c.name] = c.value(r.Tap, o)
			}
		}
		line, _ := json.Marshal(record) // text, whole numbers and nulls always encode
		rows = append(append(rows, line...), '\n')
	}
	return out.SendAll(stream, rows)
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func moment(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return commit.Instant(t)
}

func ofChanges(count func(*event.Changes) any) func(*Tap, outcome) any {
	return func(_ *Tap, o outcome) any {
		if o.tally.Changes == nil {
			return nil
		}
		return count(o.tally.Changes)
	}
}

func ofFailure(o outcome, describe func(*fault.Code) string) any {
	if o.failure == nil {
		return nil
	}
	return describe(o.failure.Code)
}
