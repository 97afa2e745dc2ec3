package acceptance

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"tap-workday-raas/tap/fault"
)

func TestDropLateFileLosesToTheNewerOnes(t *testing.T) {
	inEveryInbox(t, "append", func(_ *testing.T, in *inbox) {
		in.deliver("pay_2", "ID,Pay\n1,new\n")
		in.sync().succeeds()
		in.deliverAt("pay_1", "ID,Pay\n1,old\n2,old\n", in.delivered.Add(-time.Hour))
		in.sync().succeeds()
		in.holds("ID|Pay", "1|new", "2|old")

		in.take("pay_2")
		in.sync().succeeds()
		in.deliverAt("pay_0", "ID,Pay\n1,older\n", in.delivered.Add(-2*time.Hour))
		in.sync().fails(fault.NotFound, "pay_0", "new modification time").sendsNothing("pay")
		in.deliver("pay_0", "ID,Pay\n1,older\n")
		in.sync().succeeds()
		in.holds("ID|Pay", "1|older", "2|old")
	})
}

func TestDropLatestDoesNotGoBack(t *testing.T) {
	in := inSingerInbox(t, "latest")
	in.deliver("pay_1", "ID\n1\n")
	in.deliver("pay_2", "ID\n2\n")
	in.sync().succeeds()
	in.take("pay_2")
	in.sync().fails(fault.NotFound, "pay_1", "--resync pay").sendsNothing("pay")
	in.resync().succeeds()
	in.sync().succeeds()
	in.holds("ID", "1")
}

func TestDropStateFromAnotherDirectoryStops(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"append", "replace"} {
		t.Run(mode, func(t *testing.T) {
			in := inSingerInbox(t, mode)
			in.must(os.Mkdir(filepath.Join(in.folder, "test"), 0o700))
			in.deliver("pay", "ID\n1\n")
			in.deliver("test/pay", "ID\n2\n")
			in.sync().succeeds()
			in.files["directory"] = "/test"
			in.sync().fails(fault.StateMismatch, in.server.URL+"/test").sendsNothing("pay")
			in.resync().succeeds()
			in.sync().succeeds()
		})
	}
}

func TestDropErrorNamesTheFolderThatWasRead(t *testing.T) {
	in := inSingerInbox(t, "replace")
	in.files["url"] = in.server.URL + "/unused"
	in.sync().fails(fault.NotFound, in.server.URL+"/pay*")
}

func TestDropStateOfTheFirstReleaseGoesOn(t *testing.T) {
	in := inSingerInbox(t, "append")
	in.files["delete_after_load"] = true
	in.deliver("pay_1", "ID\n1\n")
	in.must(os.Chtimes(filepath.Join(in.folder, "pay_1"), time.Time{}, time.Date(2024, 4, 1, 0, 0, 0, 0, time.UTC)))
	in.state["pay"] = json.RawMessage(`{"format":1,"version":1714521600000,"origin":"` + in.server.URL + `","key":["ID"],"resync_id":["",""],
		"bookmark":"","first_load":false,"start":"","prompts":"","partitions":[],"snapshot_at":"","snapshot_due":"","rows":0,"filled":[],
		"columns":["ID:text"],"guarded":false,"hashing":"","files":["b92b4deea7dc2bc7"],"superseded":[],"header":["ID"],"dropped":[]}`)
	in.deliver("pay_2", "ID\n2\n")
	in.sync().succeeds()
	in.holds("ID", "2")
	in.leaves("pay_2")
}

func TestDropEachFileIsOpenedOnceInASync(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"append", "replace"} {
		t.Run(mode, func(t *testing.T) {
			in := inSingerInbox(t, mode)
			in.server.DeleteOnDownload()
			for i := range 25 {
				in.deliver(fmt.Sprint("pay_", i), fmt.Sprintf("ID,Name\nsmall %d,Ada\n", i))
			}
			in.deliver("pay_csv", numberedCSV(50_000))
			in.deliver("pay_json", entriesOf(`{"ID":"json"}`))
			in.sync().succeeds()
			if rows := len(in.tables["pay"]); rows != 50_026 {
				t.Errorf("the table has %d rows, want 50026", rows)
			}
		})
	}
}

func TestDropBadFileThatItsDownloadDeletedStillFails(t *testing.T) {
	in := inSingerInbox(t, "append")
	in.server.DeleteOnDownload()
	in.deliver("pay_1", "ID\n1\n")
	in.deliver("pay_2", "2\n")
	in.sync().fails(fault.Response, "pay_2")
}

// dropHistory delivers files that set some of a few keys, and runs a pipeline that is sometimes unlucky.
type dropHistory struct {
	*inbox
	random *rand.Rand
	files  map[string]delivery
}

type delivery struct {
	at   time.Time
	rows map[string]string
}

func newDropHistory(t *testing.T, airbyte bool, mode string, seed uint64) *dropHistory {
	h := &dropHistory{newInbox(newPipeline(t, airbyte), mode, seed%3 == 2), rand.New(rand.NewPCG(seed, 1)), map[string]delivery{}}
	h.inbox.files["delete_after_load"] = seed%3 == 1
	h.write("pay_0", h.delivered)
	h.discover()
	if h.server != nil {
		h.server.DeleteOnDownload()
	}
	return h
}

func (h *dropHistory) write(name string, at time.Time) {
	d, content := delivery{at, map[string]string{"always": name}}, "ID,From\n"
	for range 3 {
		d.rows[fmt.Sprint(h.random.IntN(6))] = name
	}
	for id := range d.rows {
		content += id + "," + name + "\n"
	}
	h.files[name] = d
	h.deliverAt(name, content, at)
}

// deliverNext may first leave the file unfinished for a run.
func (h *dropHistory) deliverNext(name string) {
	if h.random.IntN(4) == 0 {
		h.deliverAt(name+".part", "ID,From\nalways,ha", h.delivered)
		h.sync()
		h.take(name + ".part")
	}
	h.delivered = h.delivered.Add(time.Hour)
	h.write(name, h.delivered)
}

// run is missed, killed, loses its state, or ends well. A server that deletes what
// it has sent cannot give a file twice, so its runs are only missed or whole.
func (h *dropHistory) run() {
	switch luck := h.random.IntN(5); {
	case luck == 0:
	case luck == 1 && h.server == nil:
		messages := h.extract(h.t.Context(), nil).messages
		if h.inbox.files["mode"] == "append" { // for a state between its files
			messages = h.slowly(6 * time.Second).messages
			h.now = nil
		}
		h.load(messages[:h.random.IntN(len(messages)+1)], false)
	case luck == 2 && h.server == nil:
		before := maps.Clone(h.state)
		h.sync()
		h.state = before
	default:
		h.syncAndMend()
	}
}

var quotedFile = regexp.MustCompile(`"(pay_\w+)"`)

// syncAndMend does what each error's fix says, until a run succeeds.
func (h *dropHistory) syncAndMend() {
	h.t.Helper()
	for range 20 {
		r := h.sync()
		if r.err == nil {
			return
		}
		failure := fault.From(r.err)
		named := quotedFile.FindStringSubmatch(failure.Cause)
		switch {
		case strings.Contains(failure.Fix, "new modification time"):
			h.delivered = h.delivered.Add(time.Hour)
			h.files[named[1]] = delivery{h.delivered, h.files[named[1]].rows}
			h.must(os.Chtimes(filepath.Join(h.folder, named[1]), h.delivered, h.delivered))
		case errors.Is(r.err, fault.Key) && strings.Contains(failure.Fix, "remove the files of the older one") && h.server == nil:
			h.take(named[1])
		case h.server != nil && h.inbox.files["mode"] != "append": // the failed run has used its files up
			h.deliverNext(fmt.Sprint("pay_again", len(h.files)))
		default:
			r.succeeds()
		}
	}
	h.t.Fatal("following the fixes leads nowhere")
}

func (h *dropHistory) holdsRows(from []delivery) {
	h.t.Helper()
	rows := map[string]string{}
	for _, d := range from {
		maps.Copy(rows, d.rows)
	}
	var want []string
	for id, name := range rows {
		want = append(want, id+"|"+name)
	}
	h.holds("ID|From", slices.Sorted(slices.Values(want))...)
}

func (h *dropHistory) oldestFirst() []delivery {
	return slices.SortedFunc(maps.Values(h.files), func(a, b delivery) int { return a.at.Compare(b.at) })
}

func TestDropAppendHistoriesEndWithTheNewestRowOfEachKey(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, p *pipeline) {
		for seed := range uint64(9) {
			h := newDropHistory(t, p.airbyte, "append", seed)
			for i := 1; i < 12; i++ {
				if name := fmt.Sprint("pay_", i); h.random.IntN(4) == 0 {
					h.write(name, h.delivered.Add(-time.Duration(h.random.IntN(4)*60+i)*time.Minute))
				} else {
					h.deliverNext(name)
				}
				h.run()
			}
			h.syncAndMend()
			h.holdsRows(h.oldestFirst())
		}
	})
}

func TestDropSnapshotHistoriesEndAsTheNewestDelivery(t *testing.T) {
	t.Parallel()
	for seed := range uint64(12) {
		h := newDropHistory(t, false, []string{"replace", "latest"}[seed%2], seed)
		for i := 1; i < 8; i++ {
			h.run()
			h.deliverNext(fmt.Sprint("pay_", i))
		}
		h.syncAndMend()
		h.holdsRows(h.oldestFirst()[len(h.files)-1:])
	}
}
