package objectstore

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
)

func serve(t *testing.T, handler http.Handler) config.ChangeStore {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return config.ChangeStore{URL: "s3://pipelines/hr", Endpoint: server.URL, Region: "eu-west-1", AccessKeyID: "id", SecretAccessKey: "secret"}
}

func fakeS3(t *testing.T) config.ChangeStore {
	backend := s3mem.New()
	must(t, backend.CreateBucket("pipelines"))
	return serve(t, gofakes3.New(backend).Server())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, settings config.ChangeStore, name string) Storage {
	s, err := New(settings, name, http.DefaultTransport)
	must(t, err)
	if b, ok := s.(*bucket); ok {
		b.lease.lasts = time.Second
	}
	t.Cleanup(s.Unlock)
	return s
}

func put(t *testing.T, s Storage, name, content string) error {
	return s.Put(t.Context(), name, io.NewSectionReader(strings.NewReader(content), 0, int64(len(content))))
}

func inEachStorage(t *testing.T, test func(t *testing.T, settings config.ChangeStore)) {
	t.Parallel()
	t.Run("folder", func(t *testing.T) { test(t, config.ChangeStore{URL: t.TempDir()}) })
	t.Run("bucket", func(t *testing.T) { test(t, fakeS3(t)) })
}

func TestFilesAreStoredListedAndDeleted(t *testing.T) {
	inEachStorage(t, func(t *testing.T, settings config.ChangeStore) {
		s := open(t, settings, "pay")
		if names, err := s.List(t.Context()); names != nil || err != nil {
			t.Fatalf("a new place lists %v, %v", names, err)
		}
		must(t, errors.Join(put(t, s, "2", "two"), put(t, s, "1", "one"), put(t, s, "3", ""), put(t, open(t, settings, "payroll"), "4", "")))
		must(t, s.Delete(t.Context(), "3"))
		if names, err := s.List(t.Context()); !slices.Equal(names, []string{"1", "2"}) {
			t.Errorf("the list is %v, %v", names, err)
		}
		file, err := s.Open(t.Context(), "2")
		must(t, err)
		defer file.Close()
		if content, err := io.ReadAll(file); string(content) != "two" {
			t.Errorf("the file holds %q, %v", content, err)
		}
	})
}

func TestALockKeepsOutOnlyRunsOfTheSameStream(t *testing.T) {
	inEachStorage(t, func(t *testing.T, settings config.ChangeStore) {
		first, second := open(t, settings, "pay"), open(t, settings, "pay")
		must(t, errors.Join(first.Lock(t.Context()), open(t, settings, "payroll").Lock(t.Context())))
		if err := second.Lock(t.Context()); !errors.Is(err, fault.StoreUnavailable) {
			t.Fatalf("a second lock gives %v", err)
		}
		must(t, put(t, first, "1", "one"))
		first.Unlock()
		must(t, second.Lock(t.Context()))
	})
}

func TestTheLockOfARunThatHasStoppedRunsOut(t *testing.T) {
	t.Parallel()
	settings := fakeS3(t)
	stopped, next := open(t, settings, "pay").(*bucket), open(t, settings, "pay")
	must(t, stopped.Lock(t.Context()))
	stopped.lease.stop()
	must(t, next.Lock(t.Context()))
	if err := put(t, stopped, "1", "one"); !errors.Is(err, fault.StoreUnavailable) {
		t.Errorf("the run that was taken for dead could still write: %v", err)
	}
}

func TestARefusalNamesItsCauseAndQuotesNoLogin(t *testing.T) {
	t.Parallel()
	for status, want := range map[int]*fault.Code{403: fault.Store, 507: fault.Store, 501: fault.StoreUnavailable} {
		s := open(t, serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_, _ = io.WriteString(w, "<Error><Code>Refused</Code><Message>the key AKIA1 is wrong</Message></Error>")
		})), "pay")
		if err := s.Lock(t.Context()); !errors.Is(err, want) || !strings.Contains(err.Error(), "Refused") || strings.Contains(err.Error(), "AKIA1") {
			t.Errorf("%d gives %v, want the code %s", status, err, want)
		}
	}
}

func TestABucketTakesItsLoginFromTheVariablesAndNeverLooksFurther(t *testing.T) {
	var signed string
	settings := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		signed = r.Header.Get("Authorization") + r.Header.Get("X-Amz-Security-Token")
	}))
	settings.AccessKeyID, settings.SecretAccessKey = "", ""
	for _, name := range []string{"AWS_ACCESS_KEY_ID", "AWS_ACCESS_KEY", "AWS_SECRET_ACCESS_KEY", "AWS_SECRET_KEY"} {
		t.Setenv(name, "")
	}
	if _, err := New(settings, "pay", nil); !errors.Is(err, fault.Config) {
		t.Fatalf("no login gives %v", err)
	}
	t.Setenv("AWS_ACCESS_KEY_ID", "AKIA1")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
	t.Setenv("AWS_SESSION_TOKEN", "session")
	must(t, put(t, open(t, settings, "pay"), "1", "one"))
	if !strings.Contains(signed, "Credential=AKIA1/") || !strings.HasSuffix(signed, "session") {
		t.Errorf("the request is signed %q", signed)
	}
}
