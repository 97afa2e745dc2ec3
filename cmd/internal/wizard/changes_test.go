package wizard

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tap-workday-raas/tap/fault"
)

func newKeyedVisit(t *testing.T) *visit {
	v := newVisit(t)
	v.URLs, v.Key = []string{v.tenant.ReportURL("Sites")}, []string{"Code"}
	return v
}

func TestAKeyedReportIsOfferedToSendChanges(t *testing.T) {
	const question, settings = "Rows to send", "[reports.@reverse.0.send,change_store.url]"
	relative, _ := filepath.Abs("store")
	for name, test := range map[string]struct {
		set   func(*visit)
		want  []string // BESIDE stands for the folder beside the config
		asked bool
	}{
		"Enter sends all":       {func(v *visit) { v.script = map[string][][]string{} }, nil, true},
		"no terminal sends all": {func(*visit) {}, nil, false},
		"no key, no question":   {func(v *visit) { v.Key, v.NoKey, v.script = nil, true, map[string][][]string{} }, nil, false},
		"the answer":            {func(v *visit) { v.script = map[string][][]string{question: {{"changes"}}} }, []string{"changes", "BESIDE"}, true},
		"a wrong store is asked again": {func(v *visit) {
			v.script = map[string][][]string{question: {{"changes"}}, "Change store": {{""}, {"ftp://127.0.0.1/a"}, {" store "}}}
		}, []string{"changes", relative}, true},
		"the flag":           {func(v *visit) { v.Send = "changes" }, []string{"changes", "BESIDE"}, false},
		"a store implies it": {func(v *visit) { v.ChangeStore = "s3://bucket/hr" }, []string{"changes", "s3://bucket/hr"}, false},
		"the file's store is kept": {func(v *visit) {
			v.Send = "changes"
			v.write(`{$LOGIN, "change_store": {"url": "kept"}}`)
		}, []string{"changes", "kept"}, false},
		"a default needs no question": {func(v *visit) {
			v.script = map[string][][]string{}
			v.write(`{$LOGIN, "change_store": {"url": "kept"}, "hash_key": "an old key", "report_defaults": {"send": "changes"}}`)
		}, []string{"kept"}, false},
		"the flag overrules a default": {func(v *visit) {
			v.Send, v.Key, v.NoKey = "all", nil, true
			v.write(`{$LOGIN, "change_store": {"url": "kept"}, "hash_key": "an old key", "report_defaults": {"send": "changes"}}`)
		}, []string{"all", "kept"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			v := newKeyedVisit(t)
			test.set(v)
			v.mustRun()
			want := append([]string{}, test.want...)
			if at := slices.Index(want, "BESIDE"); at >= 0 {
				want[at] = filepath.Join(filepath.Dir(v.Config), "config.changes")
			}
			if v.expect(settings, encode(want)); slices.Contains(v.asked, question) != test.asked {
				t.Errorf("it asked %q", v.asked)
			}
			if _, err := os.Stat(v.file().Get("change_store.url").Str); err == nil {
				t.Error("init made the store")
			}
		})
	}
}

func TestSendingChangesCopiesNothingFromTheEnvironment(t *testing.T) {
	for name, test := range map[string]struct {
		env  map[string]string
		want string
	}{
		"a key is made if there is none": {nil, `["username","hash_key","change_store","hostname","tenant","reports"]`},
		"a key":                          {map[string]string{"HASH_KEY": "simulated-key"}, `["username","change_store","hostname","tenant","reports"]`},
		"a key and a store": {map[string]string{
			"HASH_KEY": "simulated-key", "CHANGE_STORE_URL": "s3://bucket", "CHANGE_STORE_ACCESS_KEY_ID": "simulated-id", "CHANGE_STORE_SECRET_ACCESS_KEY": "simulated-secret",
		}, `["username","hostname","tenant","reports"]`},
	} {
		t.Run(name, func(t *testing.T) {
			v := newKeyedVisit(t)
			v.Send = "changes"
			maps.Copy(v.env, test.env)
			v.mustRun()
			v.expect("@keys", test.want)
			v.expectShown("--config ENV")
		})
	}
}

func TestChangesThatCannotBeSentAreNotSaved(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*visit)
		code   *fault.Code
	}{
		"no key":                        {func(v *visit) { v.Key, v.NoKey = nil, true }, fault.KeyNeeded},
		"flags that disagree":           {func(v *visit) { v.Send = "all" }, fault.Usage},
		"no folder and no bucket":       {func(v *visit) { v.ChangeStore = "ftp://127.0.0.1/a" }, fault.Config},
		"another store than the file's": {func(v *visit) { v.write(`{$LOGIN, "change_store": {"url": "kept"}}`) }, fault.Usage},
	} {
		v := newKeyedVisit(t)
		v.ChangeStore = "store"
		c.change(v)
		if err := v.run(); !errors.Is(err, c.code) || v.file().Get("reports").Exists() {
			t.Errorf("%s: got %v, want %s and no report", name, err, c.code.Name)
		}
	}
}
