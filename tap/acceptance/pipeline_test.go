package acceptance

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"tap-workday-raas/catalog"
	"tap-workday-raas/protocol"
	"tap-workday-raas/protocol/airbyte"
	"tap-workday-raas/protocol/singer"
	"tap-workday-raas/tap"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/workday/tokenstore"
	"tap-workday-raas/tap/workdaytest"
)

type object = map[string]any

// pipeline is the tap between a tenant and a model warehouse, run after run,
// with real catalog and state files in one of the protocols.
type pipeline struct {
	t       *testing.T
	airbyte bool
	dir     string

	config  object
	catalog object // Airbyte's is discovered by the first sync, if it is nil
	now     func() time.Time
	*warehouse
}

// inBothProtocols runs a test once for Singer and once for Airbyte.
func inBothProtocols(t *testing.T, test func(t *testing.T, p *pipeline)) {
	t.Helper()
	t.Parallel()
	for name, isAirbyte := range map[string]bool{"singer": false, "airbyte": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newPipeline(t, isAirbyte))
		})
	}
}

func newPipeline(t *testing.T, isAirbyte bool) *pipeline {
	return &pipeline{t: t, airbyte: isAirbyte, dir: t.TempDir(), warehouse: newWarehouse(), config: object{
		"username": workdaytest.Username, "password": workdaytest.Password, "retry_for": "2s", "maintenance_wait": "2s",
	}}
}

// serve starts a tenant whose clock the tap shares.
func (p *pipeline) serve(reports ...workdaytest.Report) *workdaytest.Tenant {
	tenant, err := workdaytest.Start(reports...)
	p.must(err)
	p.t.Cleanup(tenant.Close)
	p.now = tenant.Now
	return tenant
}

// reads sets the config's reports.
func (p *pipeline) reads(reports ...object) { p.config["reports"] = reports }

func (p *pipeline) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *pipeline) file(name string, value any) string {
	doc, err := json.Marshal(value)
	p.must(err)
	path := filepath.Join(p.dir, name)
	_ = os.Remove(path) // ext4 writes a file to disk at once if it is overwritten in place
	p.must(os.WriteFile(path, doc, 0o600))
	return path
}

func (p *pipeline) tap(events event.Handler) *tap.Tap {
	p.t.Helper()
	cfg, tokens, err := tokenstore.Load([]string{p.file("config.json", p.config)})
	p.must(err)
	options := tap.Options{Version: "test", Events: events, KeepToken: tokens.Refresh, Now: p.now}
	if p.airbyte {
		options.Cursor, options.DropsUnlisted, options.DeleteMarker = true, true, catalog.AirbyteDeletedAt
	}
	engine, err := tap.New(cfg, options)
	p.must(err)
	return engine
}

// discover sets the catalog, with every stream selected in the mode that suits it.
func (p *pipeline) discover() {
	p.t.Helper()
	streams, err := p.tap(nil).Discover(p.t.Context())
	p.must(err)
	var out bytes.Buffer
	if !p.airbyte {
		p.must(singer.WriteCatalog(protocol.NewWriter(p.t.Context(), &out), streams))
		p.catalog = nil
		p.must(json.Unmarshal(out.Bytes(), &p.catalog))
		return
	}
	p.must(airbyte.WriteCatalog(protocol.NewWriter(p.t.Context(), &out), streams))
	var configured []any
	for i, stream := range gjson.GetBytes(out.Bytes(), "catalog.streams").Array() {
		entry := object{"stream": stream.Value(), "sync_mode": "full_refresh", "destination_sync_mode": "overwrite",
			"primary_key": stream.Get("source_defined_primary_key").Value()}
		if streams[i].Incremental {
			entry["sync_mode"], entry["destination_sync_mode"] = "incremental", "append_dedup"
		}
		if streams[i].Incremental && streams[i].Key == nil {
			entry["destination_sync_mode"] = "append"
		}
		configured = append(configured, entry)
	}
	p.catalog = object{"streams": configured}
}

// entry is a stream's entry in the catalog, to be edited.
func (p *pipeline) entry(stream string) object {
	for _, each := range p.catalog["streams"].([]any) {
		entry := each.(object)
		if inner, ok := entry["stream"].(object); ok && inner["name"] == stream || entry["tap_stream_id"] == stream {
			return entry
		}
	}
	p.t.Fatalf("the catalog lacks %s", stream)
	return nil
}

// deselect turns off a top-level column, as each protocol's users do.
func (p *pipeline) deselect(stream, column string) {
	entry := p.entry(stream)
	if p.airbyte {
		delete(entry["stream"].(object)["json_schema"].(object)["properties"].(object), column)
		return
	}
	for _, each := range entry["metadata"].([]any) {
		if slices.Equal(each.(object)["breadcrumb"].([]any), []any{"properties", column}) {
			each.(object)["metadata"].(object)["selected"] = false
		}
	}
}

// result is what one run wrote and returned.
type result struct {
	t        *testing.T
	err      error
	messages []message
	events   []event.Event
	stdout   string
}

// sync runs the tap and loads all that it wrote.
func (p *pipeline) sync(flags ...tap.Job) *result {
	p.t.Helper()
	r := p.extract(p.t.Context(), nil, flags...)
	p.load(r.messages, r.err == nil)
	return r
}

// extract runs the tap from the warehouse's state, and loads nothing. A target, if any, sees each write first.
func (p *pipeline) extract(ctx context.Context, target io.Writer, flags ...tap.Job) *result {
	p.t.Helper()
	if p.airbyte && p.catalog == nil {
		p.discover()
	}
	job := append(flags, tap.Job{})[0]
	r := &result{t: p.t}
	var stdout bytes.Buffer
	var pipe io.Writer = &stdout
	if target != nil {
		pipe = io.MultiWriter(target, &stdout)
	}
	sink := p.connect(protocol.NewWriter(ctx, pipe), &job)
	r.err = p.tap(func(e event.Event) { r.events = append(r.events, e) }).Sync(ctx, job, sink)
	if err := sink.Close(); r.err == nil {
		r.err = err
	}
	r.stdout = stdout.String()
	r.messages = parse(p.t, r.stdout)
	return r
}

type closingSink interface {
	tap.Sink
	io.Closer
}

func (p *pipeline) connect(out *protocol.Writer, job *tap.Job) closingSink {
	p.t.Helper()
	var err error
	if !p.airbyte {
		if p.catalog != nil {
			job.Catalog, err = singer.ReadCatalog(p.file("catalog.json", p.catalog))
			p.must(err)
		}
		job.State, err = singer.ReadState(p.file("state.json", object{"bookmarks": p.state}))
		p.must(err)
		if p.config["batch_config"] == nil {
			return singer.NewSink(out, job.State)
		}
		sink, err := singer.NewBatchSink(out, job.State, p.tap(nil).Config())
		p.must(err)
		return sink
	}
	job.Catalog, err = airbyte.ReadCatalog(p.file("catalog.json", p.catalog))
	p.must(err)
	p.configure(job.Catalog)
	states := []object{}
	for name, entry := range p.state {
		states = append(states, object{"type": "STREAM", "stream": object{"stream_descriptor": object{"name": name}, "stream_state": entry}})
	}
	job.State, err = airbyte.ReadState(p.file("state.json", states), job.Catalog)
	p.must(err)
	return airbyte.NewSink(out, job.Catalog, job.State)
}

func (r *result) succeeds() *result {
	r.t.Helper()
	if r.err != nil {
		r.t.Fatalf("the run failed: %v\n%s", r.err, r.log())
	}
	return r
}

// fails requires the code, and each phrase in the cause or the fix.
func (r *result) fails(code *fault.Code, phrases ...string) *result {
	r.t.Helper()
	if !errors.Is(r.err, code) {
		r.t.Fatalf("got %v, want a failure with the code %s\n%s", r.err, code.Name, r.log())
	}
	var said string
	for _, e := range fault.All(r.err) {
		said += e.Error() + "\n" + e.Fix + "\n"
	}
	for _, phrase := range phrases {
		if !strings.Contains(said, phrase) {
			r.t.Errorf("the failure lacks %q:\n%s", phrase, said)
		}
	}
	return r
}

// sendsNothing requires that the stream had no schema, row or activation.
func (r *result) sendsNothing(stream string) *result {
	r.t.Helper()
	for _, kind := range []string{"SCHEMA", "RECORD", "ACTIVATE_VERSION"} {
		if n := len(r.of(kind, stream)); n > 0 {
			r.t.Errorf("%s sent %d of %s, want none", stream, n, kind)
		}
	}
	return r
}

func (r *result) of(kind, stream string) []message {
	return slices.DeleteFunc(slices.Clone(r.messages), func(m message) bool { return m.kind != kind || m.stream != stream })
}

// log is all that the run told people, with the summary's notes.
func (r *result) log() string {
	var log strings.Builder
	for _, e := range r.events {
		if e.Name != event.Progress {
			log.WriteString(e.Line() + "\n")
		}
		if e.Name == event.ReportCompleted {
			log.WriteString(strings.Join(e.Notes, "\n") + "\n")
		}
	}
	return log.String()
}

func (r *result) says(phrases ...string) *result {
	r.t.Helper()
	for _, phrase := range phrases {
		if log := r.log(); !strings.Contains(log, phrase) {
			r.t.Errorf("the log lacks %q:\n%s", phrase, log)
		}
	}
	return r
}

func (w *warehouse) configure(selections []catalog.Selection) {
	for _, s := range selections {
		w.keys[s.Stream], w.overwrites[s.Stream] = s.Key, s.FullRefresh
	}
}
