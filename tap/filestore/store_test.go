package filestore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/filestore/sftptest"
)

var (
	noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	rows = []byte("Employee_ID,Salary\n00042,salary-marker\n")
)

func settingsFor(server *sftptest.Server) config.Files {
	return config.Files{
		URL: server.URL, Pattern: "*", HostKey: server.HostKey,
		Username: sftptest.Username, Password: sftptest.Password,
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStore(t testing.TB, settings config.Files) *Store {
	t.Helper()
	d, err := New(settings, time.Minute, new(Accounts))
	check(t, err)
	t.Cleanup(d.Close)
	return d
}

// onBoth runs a test over SFTP and on a mounted folder.
func onBoth(t *testing.T, test func(t *testing.T, dir string, settings config.Files)) {
	t.Run("sftp", func(t *testing.T) {
		server := sftptest.Start(t)
		test(t, server.Dir, settingsFor(server))
	})
	t.Run("mounted", func(t *testing.T) {
		dir := t.TempDir()
		test(t, dir, config.Files{URL: "file:///" + strings.TrimPrefix(filepath.ToSlash(dir), "/"), Pattern: "*"})
	})
}

func put(t testing.TB, dir, name string, content []byte, modified time.Time) File {
	t.Helper()
	path := filepath.Join(dir, name)
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, content, 0o600))
	check(t, os.Chtimes(path, modified, modified))
	return File{name, int64(len(content)), modified}
}

func noise(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	copy(content, rows)
	return content
}

func read(ctx context.Context, d *Store, file File) ([]byte, error) {
	r, err := d.Open(ctx, file)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

func wantContent(t *testing.T, d *Store, file File, want []byte) {
	t.Helper()
	if got, err := read(t.Context(), d, file); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s: read %d bytes and %v, want the %d stored", file.Name, len(got), err, len(want))
	}
}

func wantFault(t *testing.T, err error, code *fault.Code, says string) {
	t.Helper()
	if !errors.Is(err, code) {
		t.Fatalf("got %v, want a %s fault", err, code.Name)
	}
	text := err.Error() + " " + fault.From(err).Fix
	if !strings.Contains(text, says) || strings.Contains(text, "marker") {
		t.Errorf("got %q, want it to say %q and quote no secret", text, says)
	}
}

func TestPatterns(t *testing.T) {
	for name, test := range map[string]struct {
		pattern, file string
		matches       bool
	}{
		"a star is any run":                {"w_*.csv", "w_2026.01.csv", true},
		"a star may be nothing":            {"w*.csv", "w.csv", true},
		"a question mark is one character": {"?.csv", "東.csv", true},
		"a question mark is not two":       {"?.csv", "ab.csv", false},
		"case counts":                      {"w.csv", "W.csv", false},
		"the whole name must match":        {"w.csv", "w.csv.gz", false},
		"a dot is a dot":                   {"w.csv", "wxcsv", false},
		"brackets are plain":               {"w[1] (a+b).csv", "w[1] (a+b).csv", true},
		"brackets are no class":            {"w[1].csv", "w1.csv", false},
		"a backslash escapes nothing":      {`w\*`, `w\abc`, true},
	} {
		pattern, err := compilePattern(test.pattern)
		if err != nil || pattern.MatchString(test.file) != test.matches {
			t.Errorf("%s: does not hold (%v)", name, err)
		}
	}
}

func TestListGivesFinishedFilesOldestFirst(t *testing.T) {
	onBoth(t, func(t *testing.T, dir string, settings config.Files) {
		want := []File{
			put(t, dir, "w_z", rows, noon.Add(-time.Hour)),
			put(t, dir, "w_a", nil, noon),
			put(t, dir, "w_b", rows, noon),
		}
		for _, name := range []string{"other", "w.part", "w.filepart", "w.tmp", "w.TMP", "w_folder/w_inner"} {
			put(t, dir, name, rows, noon)
		}
		if os.Symlink("other", filepath.Join(dir, "w_link")) == nil {
			check(t, os.Symlink("gone", filepath.Join(dir, "w_dangling")))
			check(t, os.Symlink("w_folder", filepath.Join(dir, "w_folder_link")))
			want = append(want, File{"w_link", int64(len(rows)), noon})
		}
		settings.Pattern = "w*"
		if got, err := newStore(t, settings).List(t.Context()); err != nil || !slices.Equal(got.Files, want) || len(got.Uploads) != 4 {
			t.Errorf("got %v and %v, want %v and 4 uploads", got, err, want)
		}

		settings.Directory = "w_folder"
		if got, err := newStore(t, settings).List(t.Context()); err != nil || len(got.Files) != 1 || got.Files[0].Name != "w_inner" {
			t.Errorf("in a directory: got %v and %v", got, err)
		}

		settings.Directory = "missing"
		_, err := newStore(t, settings).List(t.Context())
		wantFault(t, err, fault.NotFound, "missing")
	})
}

func TestFilesOfAnySizeArriveWholeOverOneConnection(t *testing.T) {
	server := sftptest.Start(t)
	d := newStore(t, settingsFor(server))
	var readers sync.WaitGroup
	for _, size := range []int{0, 1, 5000, chunkSize - 1, chunkSize, chunkSize + 1, (chunksAhead + 3) * chunkSize} {
		content := noise(size)
		file := put(t, server.Dir, fmt.Sprint(size), content, noon)
		readers.Go(func() { wantContent(t, d, file, content) })
	}
	readers.Wait()
	if server.Logins() != 1 {
		t.Errorf("signed in %d times", server.Logins())
	}
}

func TestShortReadsLeaveNoHoles(t *testing.T) {
	server := sftptest.Start(t)
	server.LimitReads(20_000)
	content := noise(3 * chunkSize)
	wantContent(t, newStore(t, settingsFor(server)), put(t, server.Dir, "w", content, noon), content)
}

func TestAChangingFileNeverEndsCleanly(t *testing.T) {
	content := noise((chunksAhead + 4) * chunkSize)
	packed := sftptest.Gzip(content)
	for name, test := range map[string]struct {
		listed []byte
		change func(path string) error
	}{
		"it grows":                 {content, func(path string) error { return os.Truncate(path, 1<<23) }},
		"it shrinks":               {content, func(path string) error { return os.Truncate(path, 10) }},
		"only its time changes":    {content, func(path string) error { return os.Chtimes(path, noon, noon.Add(time.Second)) }},
		"half a gzip file goes on": {packed[:len(packed)-100], func(path string) error { return os.WriteFile(path, packed, 0o600) }},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, dir string, settings config.Files) {
				d, file := newStore(t, settings), put(t, dir, "w", test.listed, noon)
				r, err := d.Open(t.Context(), file)
				check(t, err)
				defer r.Close()
				check(t, test.change(filepath.Join(dir, "w")))
				_, err = io.Copy(io.Discard, r)
				wantFault(t, err, fault.FileChanging, `"w"`)
				_, err = d.Open(t.Context(), file)
				wantFault(t, err, fault.FileChanging, `"w"`)
			})
		})
	}
	onBoth(t, func(t *testing.T, _ string, settings config.Files) {
		_, err := newStore(t, settings).Open(t.Context(), File{"gone", 5, noon})
		wantFault(t, err, fault.FileChanging, "moved or deleted")
	})
}

func TestADroppedConnectionIsNotDamage(t *testing.T) {
	key, content := sftptest.NewPGPKey(), noise(4*chunkSize)
	for name, stored := range map[string][]byte{
		"plain":            content,
		"gzip":             sftptest.Gzip(content),
		"gzip, then PGP":   key.SignAndEncrypt(sftptest.Gzip(content)),
		"armour then gzip": sftptest.Gzip(sftptest.Armour("PGP MESSAGE", key.Encrypt(content))),
	} {
		t.Run(name, func(t *testing.T) {
			server := sftptest.Start(t)
			settings := settingsFor(server)
			settings.PGPPrivateKey = key.Private
			d, file := newStore(t, settings), put(t, server.Dir, "w", stored, noon)
			for _, offset := range []int64{0, 2 * chunkSize, file.Size - 1} {
				server.OnRead(offset, server.HangUp)
				_, err := read(t.Context(), d, file)
				wantFault(t, err, fault.Cut, "the connection broke")
			}
			wantContent(t, d, file, content)
		})
	}
}

func TestAStallEnds(t *testing.T) {
	content := noise(2 * chunkSize)
	t.Run("after the idle time, and the next attempt connects again", func(t *testing.T) {
		server := sftptest.Start(t)
		d, file := newStore(t, settingsFor(server)), put(t, server.Dir, "w", content, noon)
		s, err := d.conn.session(t.Context())
		check(t, err)
		s.idle = 50 * time.Millisecond
		server.OnRead(chunkSize, func() { <-t.Context().Done() })
		_, err = read(t.Context(), d, file)
		wantFault(t, err, fault.Cut, "idle_timeout")
		wantContent(t, d, file, content)
	})
	t.Run("when the run is stopped", func(t *testing.T) {
		server := sftptest.Start(t)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		server.OnRead(chunkSize, func() {
			cancel()
			<-t.Context().Done()
		})
		_, err := read(ctx, newStore(t, settingsFor(server)), put(t, server.Dir, "w", content, noon))
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func TestRemoveDeletesOnlyWhatWasListed(t *testing.T) {
	onBoth(t, func(t *testing.T, dir string, settings config.Files) {
		d, old := newStore(t, settings), put(t, dir, "w", rows, noon)
		overwritten := put(t, dir, "w", rows, noon.Add(time.Second))
		wantFault(t, d.Remove(t.Context(), old), fault.FileChanging, "not deleted")
		wantContent(t, d, overwritten, rows)

		check(t, d.Remove(t.Context(), overwritten))
		check(t, d.Remove(t.Context(), overwritten))
		if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
			t.Errorf("left %v, %v", left, err)
		}
	})
}

func TestARefusedDeleteFails(t *testing.T) {
	server := sftptest.Start(t)
	server.RefuseDeletes(true)
	err := newStore(t, settingsFor(server)).Remove(t.Context(), put(t, server.Dir, "w", rows, noon))
	wantFault(t, err, fault.Access, "delete_after_load")
}

func BenchmarkRead(b *testing.B) {
	for _, size := range []int{1 << 10, 64 << 20} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			server := sftptest.Start(b)
			d, file := newStore(b, settingsFor(server)), put(b, server.Dir, "w", noise(size), noon)
			b.SetBytes(file.Size)
			for b.Loop() {
				r, err := d.Open(b.Context(), file)
				check(b, err)
				_, err = io.Copy(io.Discard, r)
				check(b, errors.Join(err, r.Close()))
			}
		})
	}
}
