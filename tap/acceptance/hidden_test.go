package acceptance

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap"
	"tap-workday-raas/tap/workdaytest"
)

var hiddenSeeds = flag.Int("hidden", 100, "how many seeded stories of hidden columns to run")

// field is a column whose every cell is a mark that no other column has.
type field struct {
	group, name string
	mark        string
	decimal     bool
	unlisted    bool // only in the rows

	secret     bool // the user hid it, or it is a new form of such a column
	copied     bool // it came beside the column that it copies, not in its place
	configured bool // the config hides it under its present name
	inCatalog  bool // the catalog deselects it, or is older than its present name
	declined   bool // with no state and nothing hidden by the config, Airbyte's catalog seemed to deselect it, so a later one may select it
	excused    bool // a run had nothing to tell it from an ordinary column by
}

func (f *field) path() string { return strings.TrimPrefix(f.group+"."+f.name, ".") }

// secrets is a story in which a report with hidden columns changes, and its state and catalog come and go.
type secrets struct {
	*pipeline
	random *rand.Rand
	format string // tenant, json or csv
	tenant *workdaytest.Tenant
	inbox  *inbox
	report object

	fields        []*field
	unlistedGroup string
	allowList     bool
	mapsBack      bool // rename_columns undoes each rename, and the config goes on naming the columns as at first
	configHides   bool
	deselected    []string
	story         []string
}

// A mark may get out only as a new column that nothing identifies: there is no include_columns, and
// either no state and no earlier catalog, or it is a second column beside the hidden one, and schema_changes asks for new columns.
func TestNothingHiddenGetsOut(t *testing.T) {
	t.Parallel()
	var runs, loaded atomic.Int64
	t.Cleanup(func() {
		if t.Logf("%d of %d runs sent rows", loaded.Load(), runs.Load()); loaded.Load() < runs.Load()/3 && runs.Load() > 100 {
			t.Error("that is too few to show anything")
		}
	})
	for seed := range *hiddenSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := newSecrets(t, uint64(seed))
			if s.rediscover(); s.airbyte && s.catalog == nil {
				return
			}
			for range 5 {
				if runs.Add(1); s.run() {
					loaded.Add(1)
				}
				s.change()
			}
		})
	}
}

func (s *secrets) oneIn(n int) bool { return s.random.IntN(n) == 0 }

func (s *secrets) pick(choices ...string) string { return choices[s.random.IntN(len(choices))] }

func (s *secrets) tell(format string, args ...any) {
	s.story = append(s.story, fmt.Sprintf(format, args...))
}

func newSecrets(t *testing.T, seed uint64) *secrets {
	s := &secrets{random: rand.New(rand.NewPCG(seed, 14))}
	s.pipeline, s.format = newPipeline(t, s.oneIn(2)), s.pick("tenant", "tenant", "json", "csv")
	if s.format == "tenant" {
		s.tenant = s.serve(workdaytest.Report{Name: "Pay"})
		s.report = object{"report_url": s.tenant.ReportURL("Pay"), "key_properties": "ID"}
		s.reads(s.report)
	} else {
		s.inbox = newInbox(s.pipeline, s.pick("latest", "append"), false)
		s.report = s.inbox.report
	}
	for range 3 + s.random.IntN(4) {
		s.addField(s.pick("", "", "Dependents", "Bank"))
	}
	if s.oneIn(6) {
		s.unlistedGroup = "Dependents"
	}
	s.config["hash_key"], s.config["audit_stream"] = "a key", s.oneIn(4)
	s.config["column_names"], s.config["schema_changes"] = s.pick("as_is", "snake_case"), s.pick("", "", "", "block", "fail", "add")
	s.mapsBack = seed%3 == 0
	s.hide()
	s.publish()
	return s
}

func (s *secrets) addField(group string) *field {
	n := len(s.fields)
	f := &field{group: group, name: fmt.Sprint("Field_", n), mark: fmt.Sprintf("9081726%02d.354", n), decimal: s.oneIn(3), unlisted: s.oneIn(8)}
	if s.format == "csv" {
		f.group = ""
	}
	s.fields = append(s.fields, f)
	return f
}

// hide chooses the secret columns, and how and where each is hidden.
func (s *secrets) hide() {
	defaults := object{}
	s.config["report_defaults"], s.allowList = defaults, s.oneIn(3)
	name := func(setting, column string, in object) {
		list, _ := in[setting].([]string)
		in[setting] = append(list, column)
	}
	for i, f := range s.fields {
		how := s.pick("exclude_columns", "hash_columns", "catalog")
		path := f.path()
		if f.group != "" && s.format == "json" && !s.oneIn(4) {
			path = f.group // all that can be hidden without a schema
		}
		switch f.secret = i == 0 || s.oneIn(3); {
		case !f.secret && s.allowList:
			name("include_columns", path, s.report)
		case !f.secret:
		case s.allowList && s.oneIn(2):
			f.configured = true
		case how == "catalog" && !s.allowList:
			s.deselected = append(s.deselected, path)
		case s.oneIn(3):
			f.configured = true
			name(s.pick("exclude_columns", "hash_columns"), s.pick(path, strings.ToLower(path)), defaults)
		default:
			f.configured = true
			name(s.pick("exclude_columns", "hash_columns"), s.pick(path, strings.ToLower(path)), s.report)
		}
		s.configHides = s.configHides || f.configured
		if (f.unlisted || f.group != "" && f.group == s.unlistedGroup) && !s.oneIn(4) {
			name("add_columns", path, s.report)
		}
	}
	if s.allowList {
		name("include_columns", "ID", s.report)
		// A group that is text cannot be included in part.
		listed := s.report["include_columns"].([]string)
		s.report["include_columns"] = slices.DeleteFunc(listed, func(column string) bool {
			return slices.ContainsFunc(s.fields, func(f *field) bool { return f.secret && f.group == column })
		})
	}
}

// publish puts the fields in the tenant's report, or in a new file.
func (s *secrets) publish() {
	columns, row := []workdaytest.Column{{Name: "ID"}}, workdaytest.Row{"ID": "E1"}
	header, cells := "ID", "E1"
	for _, f := range s.fields {
		header, cells = header+","+f.name, cells+","+f.mark
		column := workdaytest.Column{Name: f.name, Unlisted: f.unlisted}
		if f.decimal {
			column.Type = workdaytest.Decimal
		}
		if f.group == "" {
			columns, row[f.name] = append(columns, column), f.mark
			continue
		}
		if row[f.group] == nil {
			row[f.group] = []workdaytest.Row{{}}
			columns = append(columns, workdaytest.Column{Name: f.group, Type: workdaytest.Group, Unlisted: f.group == s.unlistedGroup})
		}
		group := &columns[slices.IndexFunc(columns, func(c workdaytest.Column) bool { return c.Name == f.group })]
		group.Children, row[f.group].([]workdaytest.Row)[0][f.name] = append(group.Children, column), f.mark
	}
	switch file := fmt.Sprintf("pay%02d.%s", len(s.story), s.format); s.format {
	case "tenant":
		s.tenant.Edit("Pay", func(r *workdaytest.Report) { r.Columns, r.Rows = columns, []workdaytest.Row{row} })
	case "json":
		doc, err := json.Marshal(object{"Report_Entry": []any{row}})
		s.must(err)
		s.inbox.deliver(file, string(doc))
	default:
		s.inbox.deliver(file, header+"\n"+cells+"\n")
	}
}

// rediscover makes a catalog, if discovery succeeds, and deselects in it what the user always does.
func (s *secrets) rediscover() {
	if _, err := s.tap(nil).Discover(s.t.Context()); err != nil {
		s.check(&result{t: s.t, err: err}, "discovery")
		return
	}
	s.discover()
	if s.airbyte && s.oneIn(2) {
		s.entry("pay")["sync_mode"] = "incremental" // which keeps a state
	}
	var done []string
	for _, path := range s.deselected {
		if s.deselectPath(path) {
			done = append(done, path)
		}
	}
	s.tell("discovered, and deselected %v", done)
	for _, f := range s.fields {
		f.inCatalog = slices.Contains(done, f.path()) || slices.Contains(done, f.group)
		f.excused = f.excused || f.declined && !f.inCatalog
	}
}

// deselectPath reports whether the catalog has the column.
func (s *secrets) deselectPath(path string) (found bool) {
	var breadcrumb []any
	for name := range strings.SplitSeq(path, ".") {
		breadcrumb = append(breadcrumb, "properties", s.inTarget(name))
	}
	if s.airbyte { // whose users can deselect only at the top level
		properties := s.entry("pay")["stream"].(object)["json_schema"].(object)["properties"].(object)
		_, found = properties[breadcrumb[1].(string)]
		delete(properties, breadcrumb[1].(string))
		return found
	}
	for _, each := range s.entry("pay")["metadata"].([]any) {
		if slices.Equal(each.(object)["breadcrumb"].([]any), breadcrumb) {
			each.(object)["metadata"].(object)["selected"], found = false, true
		}
	}
	return found
}

// change alters the report, the state or the catalog.
func (s *secrets) change() {
	f := s.fields[s.random.IntN(len(s.fields))]
	switch s.random.IntN(7) {
	case 0:
		s.tell("renamed %s", f.path())
		f.name, f.configured = f.name+"_New", f.configured && s.mapsBack
	case 1, 2:
		added := s.addField(s.pick("", f.group))
		added.secret, added.copied, added.excused, added.inCatalog = f.secret, true, f.excused, f.inCatalog || f.configured
		s.tell("added %s, a copy of %s", added.path(), f.path())
	case 3:
		f.unlisted = !f.unlisted
		s.tell("%s is only in the rows: %t", f.path(), f.unlisted)
	case 4:
		s.tell("renamed the group %s", f.group)
		for _, each := range slices.Backward(s.fields) {
			if from := strings.TrimSuffix(f.group, "_2"); from != "" && each.group == from {
				each.group, each.configured = from+"_2", each.configured && s.mapsBack
			}
		}
	case 5:
		s.rediscover()
	}
	if s.oneIn(4) {
		s.tell("lost the state")
		clear(s.state)
	}
	if s.mapsBack {
		s.mapBack()
	}
	s.publish()
}

func (s *secrets) mapBack() {
	renames := object{}
	for _, f := range s.fields {
		for path, first := range map[string]string{f.path(): strings.ReplaceAll(f.name, "_New", ""), f.group: strings.TrimSuffix(f.group, "_2")} {
			if !strings.HasSuffix(path, first) {
				renames[path] = s.inTarget(first)
			}
		}
	}
	s.report["rename_columns"] = renames
}

func (s *secrets) inTarget(name string) string {
	if s.config["column_names"] == "snake_case" {
		return strings.Join(catalog.Words(name), "_")
	}
	return name
}

// run syncs, perhaps without the catalog or as a resync, and reports whether a row was sent.
func (s *secrets) run() bool {
	var job tap.Job
	if s.oneIn(4) {
		job.Resync = []string{"pay"}
	}
	if kept := s.catalog; !s.airbyte && s.oneIn(3) {
		s.catalog = nil
		defer func() { s.catalog = kept }()
	}
	hasState := strings.Contains(string(s.state["pay"]), `"ID:`) && (!s.airbyte || s.entry("pay")["sync_mode"] == "incremental")
	for _, f := range s.fields {
		inCatalog := f.inCatalog && s.catalog != nil
		deselected := inCatalog && slices.Contains(s.deselected, f.path())
		if !f.configured && !s.allowList {
			f.excused = f.excused || !hasState && !inCatalog || s.config["schema_changes"] == "add" && f.copied && !deselected
			f.declined = f.declined || s.airbyte && !hasState && !s.configHides
		}
	}
	r := s.sync(job)
	s.check(r, fmt.Sprintf("a sync (catalog %t, state %t, resync %t)", s.catalog != nil, hasState, job.Resync != nil))
	return len(r.of("RECORD", "pay")) > 0
}

// check looks for the marks in the output, the log, the failures, the state and the run's files.
func (s *secrets) check(r *result, what string) {
	s.tell("%s: %v", what, r.err)
	files, err := filepath.Glob(filepath.Join(s.dir, "*"))
	s.must(err)
	for _, file := range files {
		content, err := os.ReadFile(file)
		s.must(err)
		r.stdout += string(content)
	}
	for _, f := range s.fields {
		if f.secret && !f.excused {
			r.neverShows(f.mark)
		}
		if s.t.Failed() {
			config, _ := json.Marshal(s.config)
			s.t.Fatalf("%+v got out of %s (Airbyte %t, unlisted group %q)\n%s\n%s\n%s", *f, s.format, s.airbyte, s.unlistedGroup, config, strings.Join(s.story, "\n"), r.log())
		}
	}
}
