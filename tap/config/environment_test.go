package config

import (
	"reflect"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"tap-workday-raas/tap/fault"
)

func TestEverySettingHasAVariableAndAFileVariable(t *testing.T) {
	file := save(t, "value\n")
	eachSetting(gjson.ParseBytes(Schema()), "", func(path string, _ gjson.Result) {
		if strings.Contains(path, "[]") {
			return
		}
		for name, value := range map[string]string{Variable(path): "value", Variable(path) + "_FILE": file} {
			docs, err := VariablesIn([]string{name + "=" + value}).documents()
			if err != nil || len(docs) != 1 || valueAt(docs[0], path) != "value" {
				t.Errorf("%s gives %v, %v", name, docs, err)
			}
		}
	})
}

func TestASecretFileAsPeopleSaveIt(t *testing.T) {
	config := save(t, document(`"username": "isu"`, report))
	for name, saved := range map[string]string{
		"bare":        "pä $s",
		"by echo":     "pä $s\n",
		"by Notepad":  "\uFEFFpä $s\r\n",
		"blank lines": " \npä $s\r\n  \r\n",
		"UTF-16":      "\xFF\xFEp\x00\xE4\x00 \x00$\x00s\x00\r\x00\n\x00",
	} {
		t.Setenv("TAP_WORKDAY_RAAS_PASSWORD_FILE", save(t, saved))
		if got := load(t, config, "ENV").Password; got != "pä $s" {
			t.Errorf("%s: got %q", name, got)
		}
	}
	t.Setenv("TAP_WORKDAY_RAAS_PRIVATE_KEY_FILE", save(t, "\uFEFFBEGIN\r\nkey\r\nEND\r\n"))
	same(t, load(t, config, "ENV").PrivateKey, "BEGIN\nkey\nEND")
}

func TestVariablesReachInsideObjects(t *testing.T) {
	config := save(t, document(`"batch_config": {"storage": {"root": "a", "prefix": "p"}}, "report_defaults": {"files": {"delete_after_load": true}}`, drop))
	want := parse(t, document(`"batch_config": {"storage": {"root": "b", "prefix": "p"}, "batch_size": 7}`, drop))
	t.Setenv("TAP_WORKDAY_RAAS_BATCH_CONFIG_FILE", save(t, `{"batch_size": 5, "storage": {"root": "b"}}`))
	t.Setenv("TAP_WORKDAY_RAAS_BATCH_CONFIG_BATCH_SIZE", "7")
	t.Setenv("TAP_WORKDAY_RAAS_REPORT_DEFAULTS_FILES_DELETE_AFTER_LOAD", "false") // though it is the default
	if got := load(t, config, "ENV"); !reflect.DeepEqual(got.Batch, want.Batch) || got.Reports[0].Files.DeleteAfterLoad {
		t.Errorf("got %+v and %+v", got.Batch, got.Reports[0].Files)
	}
}

func TestAChangeStoresSecretsJoinTheFilesURL(t *testing.T) {
	t.Setenv("TAP_WORKDAY_RAAS_CHANGE_STORE_ACCESS_KEY_ID", "id")
	t.Setenv("TAP_WORKDAY_RAAS_CHANGE_STORE_SECRET_ACCESS_KEY_FILE", save(t, "SECRET\n"))
	same(t, load(t, save(t, document(`"change_store": {"url": "s3://bucket/a"}`, drop)), "ENV").ChangeStore,
		parse(t, document(`"change_store": {"url": "s3://bucket/a", "access_key_id": "id", "secret_access_key": "SECRET"}`, drop)).ChangeStore)
}

func TestOneVariableMovesAConfig(t *testing.T) {
	config := save(t, document(oauth+`, "hostname": "impl.example.com", "tenant": "acme"`, `"report_url": "jo/A", "control": {"report_url": "jo/B"}`))
	t.Setenv("TAP_WORKDAY_RAAS_HOSTNAME", "wd.example.com")
	c := load(t, config, "ENV")
	same(t, []any{c.Reports[0].URL.Host, c.Reports[0].Control.URL.Host, c.TokenEndpoint, c.Unread()},
		[]any{"wd.example.com", "wd.example.com", "https://wd.example.com/ccx/oauth2/acme/token", []string(nil)})
	same(t, load(t, config).Unread(), []string{"TAP_WORKDAY_RAAS_HOSTNAME"})
}

func TestSecretsThatCannotBeUsed(t *testing.T) {
	user, inDrop := document(`"username": "isu"`, report), document("", `"report_name": "pay", "files": {"pattern": "a", `+sftp+`}`)
	password := func(text string) string { return document(`"username": "isu", "password": "`+text+`"`, report) }
	for name, tt := range map[string]struct {
		doc, variables string
		read           bool
		want           string
	}{
		"a variable that is not read":     {user, "PASSWORD=SECRET", false, "TAP_WORKDAY_RAAS_PASSWORD is set, but was not read; add --config ENV"},
		"a file that is not read":         {user, "PASSWORD_FILE=SECRET", false, "TAP_WORKDAY_RAAS_PASSWORD_FILE is set, but was not read"},
		"another login that is not read":  {user, "REFRESH_TOKEN=SECRET", false, "TAP_WORKDAY_RAAS_REFRESH_TOKEN is set, but was not read"},
		"a drop's, not read":              {inDrop, "REPORT_DEFAULTS_FILES_PASSWORD=SECRET", false, "TAP_WORKDAY_RAAS_REPORT_DEFAULTS_FILES_PASSWORD is set"},
		"both forms":                      {user, "PASSWORD=SECRET PASSWORD_FILE=a", true, "are both set"},
		"the secret in place of its path": {user, "PASSWORD_FILE=SECRET", true, "TAP_WORKDAY_RAAS_PASSWORD_FILE names cannot be read"},
		"an empty file":                   {user, "PASSWORD_FILE=" + save(t, "\r\n"), true, "is empty"},
		"a file of two lines":             {user, "PASSWORD_FILE=" + save(t, "isu\nSECRET\n"), true, "more than one line"},
		"a space that may be stray":       {user, "PASSWORD_FILE=" + save(t, "SECRET \r\n"), true, "has a space before or after the value"},
		"UTF-16 with no mark":             {user, "PASSWORD_FILE=" + save(t, "S\x00E\x00"), true, "not UTF-8"},
		"a reference in the config":       {password("${SECRET}"), "", false, "password is a variable's name"},
		"one with a default":              {password("${A:-SECRET}"), "", false, "put the secret in TAP_WORKDAY_RAAS_PASSWORD"},
		"a reference in a variable":       {user, "PASSWORD=${SECRET}", true, "password is a variable's name"},
		"one in the defaults, once":       {inDrop, "REPORT_DEFAULTS_FILES_PASSWORD=${SECRET}", true, "report_defaults.files.password is a variable's name"},
	} {
		t.Run(name, func(t *testing.T) {
			for variable := range strings.FieldsSeq(tt.variables) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(EnvPrefix+name, value)
			}
			sources := []string{save(t, tt.doc)}
			if tt.read {
				sources = append(sources, EnvSource)
			}
			_, err := Load(sources)
			all := fault.All(err)
			if len(all) != 1 {
				t.Fatalf("got %v, want one problem", err)
			}
			if got := all[0].Cause + "; " + all[0].Fix; !strings.Contains(got, tt.want) || strings.Contains(got, "SECRET") {
				t.Errorf("got  %s\nwant %s", got, tt.want)
			}
		})
	}
	for _, real := range []string{"$ECRET", "a${b}", "${a}b"} {
		same(t, parse(t, password(real)).Password, real)
	}
}
