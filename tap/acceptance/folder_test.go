package acceptance

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"tap-workday-raas/tap"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/filestore/sftptest"
)

// inbox is a pipeline whose one report, pay, is read from files.
type inbox struct {
	*pipeline
	server        *sftptest.Server // nil for a mounted folder
	folder        string
	report, files object
	delivered     time.Time
}

func newInbox(p *pipeline, mode string, overSFTP bool) *inbox {
	in := &inbox{pipeline: p, folder: p.t.TempDir(), delivered: time.Date(2024, 5, 1, 0, 0, 0, 0, time.UTC)}
	in.files = object{"url": "file://", "directory": in.folder, "pattern": "pay*", "mode": mode}
	if overSFTP {
		in.server = sftptest.Start(p.t)
		in.folder = in.server.Dir
		maps.Copy(in.files, object{"url": in.server.URL, "directory": "/", "host_key": in.server.HostKey,
			"username": sftptest.Username, "password": sftptest.Password})
	}
	in.report = object{"report_name": "pay", "key_properties": []string{"ID"}, "files": in.files}
	p.config = object{"retry_for": "2s", "reports": []object{in.report}}
	return in
}

// inEveryInbox runs a test in both protocols, over SFTP and on a mounted folder.
func inEveryInbox(t *testing.T, mode string, test func(t *testing.T, in *inbox)) {
	t.Helper()
	t.Parallel()
	for name, overSFTP := range map[string]bool{"sftp": true, "mounted": false} {
		t.Run(name, func(t *testing.T) {
			inBothProtocols(t, func(t *testing.T, p *pipeline) { test(t, newInbox(p, mode, overSFTP)) })
		})
	}
}

// inSingerInbox is for what a snapshot needs a state for.
func inSingerInbox(t *testing.T, mode string) *inbox {
	t.Parallel()
	return newInbox(newPipeline(t, false), mode, true)
}

// deliver writes a file that is a minute newer than the last.
func (in *inbox) deliver(name, content string) {
	in.delivered = in.delivered.Add(time.Minute)
	in.deliverAt(name, content, in.delivered)
}

func (in *inbox) deliverAt(name, content string, modified time.Time) {
	path := filepath.Join(in.folder, name)
	in.must(os.WriteFile(path, []byte(content), 0o600))
	in.must(os.Chtimes(path, modified, modified))
}

func (in *inbox) take(names ...string) {
	for _, name := range names {
		in.must(os.Remove(filepath.Join(in.folder, name)))
	}
}

// holds compares some columns of the table, as in holds("ID|Name", "1|Ada").
func (in *inbox) holds(columns string, want ...string) {
	in.t.Helper()
	if got := in.table("pay", strings.Split(columns, "|")...); !slices.Equal(got, want) {
		in.t.Errorf("the table holds %q, want %q", got, want)
	}
}

func (in *inbox) leaves(want ...string) {
	in.t.Helper()
	entries, err := os.ReadDir(in.folder)
	in.must(err)
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Name())
	}
	if !slices.Equal(got, want) {
		in.t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func (in *inbox) resync() *result { return in.sync(tap.Job{Resync: []string{"pay"}}) }

func (in *inbox) savesXSD() {
	path := filepath.Join(in.dir, "pay.xsd")
	in.must(os.WriteFile(path, []byte(`<xsd:schema xmlns:xsd="http://www.w3.org/2001/XMLSchema">
		<xsd:complexType name="Report_EntryType"><xsd:sequence>
		<xsd:element name="ID" type="xsd:string"/><xsd:element name="Amount" type="xsd:decimal"/>
		<xsd:element name="Paid_On" type="xsd:date"/><xsd:element name="Final" type="xsd:string"/>
		</xsd:sequence></xsd:complexType></xsd:schema>`), 0o600))
	in.files["xsd_file"] = path
}

func entriesOf(rows ...string) string { return `{"Report_Entry":[` + strings.Join(rows, ",") + `]}` }

func numberedCSV(rows int) string {
	var csv strings.Builder
	csv.WriteString("ID,Name\n")
	for i := range rows {
		fmt.Fprintf(&csv, "%d,Worker number %d\n", i, i)
	}
	return csv.String()
}

func TestDropReplaceTakesAllMatchingFilesAsOneSnapshot(t *testing.T) {
	inEveryInbox(t, "replace", func(_ *testing.T, in *inbox) {
		in.deliver("pay_1.csv", "ID,Name\n007,Ada\n")
		in.deliver("pay_2.csv", "Name,ID\nBo,2\n")
		for _, other := range []string{"pay_3.csv.part", "pay_4.filepart", "pay_5.tmp", "Pay_6.csv"} {
			in.deliver(other, "ID,Name\n9,Never\n")
		}
		in.sync().succeeds()
		in.holds("ID|Name|_source_file", "007|Ada|pay_1.csv", "2|Bo|pay_2.csv")

		in.take("pay_1.csv")
		in.sync().succeeds()
		in.holds("ID", "2")

		in.deliver("pay_7.csv", "ID,Name\n2,Cy\n")
		in.sync().fails(fault.Key, "pay_2.csv", "pay_7.csv").sendsNothing("pay")

		in.take("pay_2.csv", "pay_7.csv")
		in.sync().fails(fault.NotFound, "no file matches", filepath.ToSlash(fmt.Sprint(in.files["url"], in.files["directory"])), "pay*").sendsNothing("pay")
		in.holds("ID|Name", "2|Bo")
	})
}

func TestDropLatestTakesTheNewestFile(t *testing.T) {
	inEveryInbox(t, "latest", func(_ *testing.T, in *inbox) {
		in.deliver("pay_z.csv", "ID\n1\n")
		in.deliver("pay_y.csv", "ID\n2\n")
		in.sync().succeeds()
		in.holds("ID", "2")
		in.deliver("pay_x.csv", "ID\n3\n")
		in.sync().succeeds()
		in.holds("ID", "3")
	})
}

func TestDropAppendReadsEachFileOnce(t *testing.T) {
	inEveryInbox(t, "append", func(t *testing.T, in *inbox) {
		sends := func(want int) {
			t.Helper()
			if got := len(in.sync().succeeds().of("RECORD", "pay")); got != want {
				t.Errorf("sent %d rows, want %d", got, want)
			}
		}
		in.deliver("pay_b.csv", "ID,Name\n1,Ada\n")
		in.deliver("pay_a.csv", "ID,Name\n1,Ann\n2,Bo\n")
		sends(3)
		in.holds("ID|Name", "1|Ann", "2|Bo")
		sends(0)

		in.deliverAt("pay_late.csv", "ID,Name\n3,Cy\n", in.delivered.AddDate(-1, 0, 0))
		sends(4) // with the newer files after it
		in.deliver("pay_b.csv", "ID,Name\n4,Dee\n")
		in.deliver("pay_empty.csv", "")
		in.deliver("pay_no_rows.csv", "ID,Name\n")
		sends(1)
		in.holds("ID", "1", "2", "3", "4")

		in.take("pay_a.csv", "pay_b.csv", "pay_no_rows.csv")
		sends(0)
		if files := gjson.GetBytes(in.state["pay"], "files").Array(); len(files) != 1 {
			t.Errorf("the state lists %d files, want the one that is left", len(files))
		}
	})
}

func TestDropAppendLoadsTheFilesBeforeABadOne(t *testing.T) {
	t.Parallel()
	zipped := string(sftptest.Gzip([]byte(numberedCSV(500))))
	for name, bad := range map[string]struct {
		content string
		code    *fault.Code
		says    string
	}{
		"cut gzip":         {zipped[:len(zipped)-9], fault.Response, "gzip"},
		"cut JSON":         {`{"Report_Entry":[{"ID":"5"},`, fault.Response, "ends before"},
		"ragged row":       {"ID,Name\n5,Eve\n6\n", fault.Response, "line 3"},
		"no report":        {"The report failed\n", fault.Response, "header"},
		"workbook":         {"PK\x03\x04", fault.Response, "workbook"},
		"one key, twice":   {"ID,Name\n5,Eve\n5,Flo\n", fault.Key, "same key"},
		"a dropped column": {"ID\n5\n", fault.Drift, "lacks Name"},
	} {
		t.Run(name, func(t *testing.T) {
			inBothProtocols(t, func(t *testing.T, p *pipeline) {
				in := newInbox(p, "append", false)
				in.deliver("pay_1.csv", "ID,Name\n1,Ada\n")
				in.deliver("pay_2", bad.content)
				in.deliver("pay_3.csv", "ID,Name\n3,Cy\n")
				for range 2 {
					in.sync().fails(bad.code, "pay_2", bad.says)
					in.holds("ID|Name", "1|Ada")
				}
				in.take("pay_2")
				if sent := len(in.sync().succeeds().of("RECORD", "pay")); sent != 1 {
					t.Errorf("sent %d rows, want only the last file's", sent)
				}
			})
		})
	}
}

func TestDropFilesMayBeGzippedAndEncrypted(t *testing.T) {
	key := sftptest.NewPGPKey()
	inEveryInbox(t, "replace", func(_ *testing.T, in *inbox) {
		in.files["pgp_private_key"] = key.Private
		in.deliver("pay_1", string(key.Encrypt(sftptest.Gzip([]byte("ID\n1\n")))))
		in.deliver("pay_2", string(sftptest.Gzip(key.Encrypt([]byte(entriesOf(`{"ID":"2"}`))))))
		in.sync().succeeds()
		in.holds("ID", "1", "2")

		damaged := key.Encrypt([]byte(numberedCSV(200)))
		damaged[len(damaged)-5] ^= 1
		in.deliver("pay_1", string(damaged))
		in.sync().fails(fault.Response, "pay_1").sendsNothing("pay")
	})
}

func TestDropSnapshotsAreGuarded(t *testing.T) {
	in := inSingerInbox(t, "latest")
	in.deliver("pay_1.csv", numberedCSV(200))
	in.sync().succeeds()
	in.deliver("pay_2.csv", numberedCSV(2))
	in.sync().fails(fault.Shrunk, "200").sendsNothing("pay")
	in.deliver("pay_3.csv", regexp.MustCompile("Worker.*").ReplaceAllString(numberedCSV(200), ""))
	in.sync().fails(fault.Shrunk, "no row has a value in Name").sendsNothing("pay")
	in.take("pay_3.csv")
	in.resync().fails(fault.Shrunk, "has 2 rows") // the last report was of another loss
	in.resync().succeeds()
	in.sync().succeeds()
	in.holds("ID", "0", "1")
	in.report["min_rows"] = 3
	in.sync().fails(fault.Shrunk, "min_rows")
}

func TestDropFileThatChangesIsLeftOrFailsASnapshot(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"append", "replace"} {
		t.Run(mode, func(t *testing.T) {
			inBothProtocols(t, func(t *testing.T, p *pipeline) {
				in := newInbox(p, mode, true)
				in.deliver("pay_1.csv", "ID,Name\nA,Ada\n")
				in.deliver("pay_2.csv", numberedCSV(10))
				in.discover()
				in.server.OnRead(100, func() { in.deliver("pay_2.csv", numberedCSV(12)) })
				if r := in.sync(); mode == "append" {
					r.succeeds().says("pay_2.csv", "left for the next run")
					in.holds("ID", "A")
				} else if code := fault.ExitCode(r.fails(fault.FileChanging).sendsNothing("pay").err); code != 75 {
					t.Errorf("the exit code is %d, want 75", code)
				}
				in.sync().succeeds()
				if rows := len(in.tables["pay"]); rows != 13 {
					t.Errorf("the table has %d rows, want 13", rows)
				}
			})
		})
	}
}

// syncDuringUpload syncs while a file grows.
func (in *inbox) syncDuringUpload(name string) *result {
	in.deliverAt(name, numberedCSV(0), time.Now())
	ctx, finish := context.WithCancel(in.t.Context())
	var upload sync.WaitGroup
	upload.Go(func() {
		for rows := 1; ctx.Err() == nil; rows++ {
			in.deliverAt(name, numberedCSV(rows), time.Now())
			time.Sleep(50 * time.Millisecond)
		}
	})
	defer upload.Wait()
	defer finish()
	return in.sync()
}

func TestDropFreshFileIsWatchedBeforeItIsRead(t *testing.T) {
	in := inSingerInbox(t, "append")
	in.deliverAt("pay_1.csv", "ID,Name\nA,Ada\n", time.Now())
	in.syncDuringUpload("pay_2.csv").succeeds().says("pay_2.csv", "still being written")
	in.holds("ID", "A")
}

func TestDropReplaceWaitsForAnUploadButNotForOneThatWasGivenUp(t *testing.T) {
	in := inSingerInbox(t, "replace")
	in.files["pattern"] = "pay_*.csv"
	in.deliver("pay_1.csv", "ID,Name\nA,Ada\n")
	in.discover()
	in.syncDuringUpload("pay_2.csv.part").fails(fault.FileChanging, "pay_2.csv.part").sendsNothing("pay")
	in.deliver("pay_2.csv.part", "ID,Na")
	in.sync().succeeds().says("pay_2.csv.part", "unfinished")
	in.holds("ID", "A")
}

func TestDropDamageIsNotTakenForABadRow(t *testing.T) {
	in, key := inSingerInbox(t, "latest"), sftptest.NewPGPKey()
	in.files["pgp_private_key"] = key.Private
	damaged := key.Encrypt([]byte(numberedCSV(150_000)))
	damaged[20_000] ^= 1
	in.deliver("pay", string(damaged))
	in.sync().fails(fault.Response, "integrity check").sendsNothing("pay")
}

func TestDropBadFileFailsARunWhoseOtherFilesHaveNoRows(t *testing.T) {
	in := inSingerInbox(t, "append")
	in.deliver("pay_1", entriesOf())
	in.discover()
	in.deliver("pay_2", "\x1f\x8b\x08 no gzip")
	in.sync().fails(fault.Response, "pay_2")
}

func TestDropAppendAsAFullRefreshLeavesNoFileOut(t *testing.T) {
	t.Parallel()
	in := newInbox(newPipeline(t, true), "append", true)
	in.deliver("pay_1.csv", "ID,Name\nA,Ada\n")
	in.discover()
	maps.Copy(in.entry("pay"), object{"sync_mode": "full_refresh", "destination_sync_mode": "overwrite"})
	in.sync().succeeds()
	in.server.OnRead(0, func() { in.deliver("pay_1.csv", "ID,Name\nB,Bo\n") })
	in.sync().fails(fault.FileChanging)
	in.take("pay_1.csv")
	in.sync().fails(fault.NotFound)
	in.holds("ID", "A")
}

func TestDropConnectionThatBreaksIsRetried(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, p *pipeline) {
		in := newInbox(p, "append", true)
		in.deliver("pay_1.csv", "ID,Name\nA,Ada\n")
		in.sync().succeeds()
		// The sample stops at the header, and asks for 2 MiB ahead at most.
		in.deliver("pay_2.csv", "ID,Name\n"+strings.Repeat("B,"+strings.Repeat("b", 1000)+"\n", 3000)+"C,Cy\n")
		in.server.OnRead(2900_000, in.server.HangUp)
		if sent := len(in.sync().succeeds().says("trying again").of("RECORD", "pay")); sent != 2 {
			t.Errorf("sent %d rows, want 2", sent)
		}
	})
}

func TestDropAppendSendsStateEveryTenSecondsAndAtTheEnd(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, p *pipeline) {
		in := newInbox(p, "append", false)
		for i := range 8 {
			in.deliver(fmt.Sprint("pay_", i), fmt.Sprintf("ID\n%d\n", i))
		}
		var kinds string
		for _, m := range in.slowly(4 * time.Second).succeeds().messages {
			if m.kind == "RECORD" || m.kind == "STATE" {
				kinds += m.kind[:1]
			}
		}
		want := "RRRSRRRSRRS"
		if !p.airbyte {
			want = "RRRRRRRRS" // the Singer sink spaces them out itself, by the machine's clock
		}
		if kinds != want {
			t.Errorf("records and states came as %s, want %s", kinds, want)
		}
	})
}

// slowly extracts with a clock that moves on by a step for each record.
func (in *inbox) slowly(step time.Duration) *result {
	clock := &recordClock{step: step}
	in.now = clock.now
	return in.extract(in.t.Context(), clock)
}

type recordClock struct {
	step    time.Duration
	records atomic.Int64
}

func (c *recordClock) Write(p []byte) (int, error) {
	c.records.Add(int64(strings.Count(string(p), `"RECORD"`)))
	return len(p), nil
}

func (c *recordClock) now() time.Time {
	return time.Date(2024, 6, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(c.records.Load()) * c.step)
}

func TestDropRunsOnlyInItsEnvironment(t *testing.T) {
	in := newInbox(newPipeline(t, false), "append", true)
	in.deliver("pay_1.csv", "ID\n1\n")
	in.files["environment"] = "prod"
	t.Setenv("MELTANO_ENVIRONMENT", "dev")
	in.sync().fails(fault.Config, `"prod"`, `"dev"`)
	if logins := in.server.Logins(); logins != 0 {
		t.Errorf("signed in %d times in the wrong environment", logins)
	}
	t.Setenv("MELTANO_ENVIRONMENT", "prod")
	in.sync().succeeds()
	in.config["environment"] = "test"
	in.sync().fails(fault.Config)
}

func TestDropWrongPasswordIsOfferedOnceByAllReports(t *testing.T) {
	in := inSingerInbox(t, "append")
	in.deliver("pay_1.csv", "ID\n1\n")
	reports := []object{in.report}
	for i := range 12 {
		files := maps.Clone(in.files)
		files["password"] = "wrong"
		reports = append(reports, object{"report_name": fmt.Sprint("other_", i), "files": files})
	}
	in.reads(reports...)
	if failures := len(fault.All(in.sync().fails(fault.Login).err)); failures != 12 {
		t.Errorf("%d reports failed, want 12", failures)
	}
	if logins := in.server.Logins(); logins != 2 {
		t.Errorf("the server saw %d passwords, want the wrong one and the right one", logins)
	}
	in.holds("ID", "1")
}
