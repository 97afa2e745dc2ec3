package state_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/state"
)

// Users hold states like this one. Every later release must open it as it stands.
const format1 = `{"format":1,"version":1772481600000,"origin":"wd.example.com/acme","key":["ID"],"resync_id":["","june"],
"bookmark":"2026-03-02T12:00:00.5-08:00","first_load":true,"start":"2024-01-01T00:00:00-08:00","prompts":"0123456789abcdef",
"partitions":["00000000000000aa"],"snapshot_at":"2026-03-01T20:00:00Z","snapshot_due":"why","rows":3,"filled":[{"column":"ID","rows":3}],
"columns":["ID:text","Pay:decimal hashed"],"guarded":true,"hashing":"0a0b0c0d","files":["00000000000000bb"],"superseded":["00000000000000cc"],
"header":["ID","Pay"],"dropped":["Bonus"]}`

func utc(year int, month time.Month, day, hour, milli int) state.Time {
	return state.Time{Time: time.Date(year, month, day, hour, 0, 0, milli*1e6, time.UTC)}
}

func stored(t *testing.T, s state.Stream) []byte {
	t.Helper()
	entry, err := json.Marshal(s)
	if err != nil {
		t.Fatal(err)
	}
	return entry
}

func TestFormat1OpensWhole(t *testing.T) {
	got, err := state.Parse([]byte(format1))
	want := state.Stream{
		Format: 2, HoldsOlder: true, HoldsUndated: true, Version: 1772481600000, Origin: "wd.example.com/acme", Key: []string{"ID"}, ResyncID: []string{"", "june"},
		Bookmark: utc(2026, 3, 2, 20, 500), FirstLoad: true, SnapshotAt: utc(2026, 3, 1, 20, 0), SnapshotDue: "why",
		Scope:   state.Scope{Start: utc(2024, 1, 1, 8, 0), Prompts: "0123456789abcdef", Partitions: []string{"00000000000000aa"}},
		Counts:  state.Counts{Rows: 3, Filled: []state.Filled{{Column: "ID", Rows: 3}}},
		Known:   catalog.Known{Columns: []string{"ID:text", "Pay:decimal hashed"}, Guarded: true},
		Hashing: "0a0b0c0d", Files: []string{"00000000000000bb"}, Superseded: []string{"00000000000000cc"},
		Header: []string{"ID", "Pay"}, Dropped: []string{"Bonus"},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
	written := stored(t, got)
	for key, value := range gjson.Parse(format1).Map() {
		if now := gjson.GetBytes(written, key).Raw; now != value.Raw && key != "format" {
			t.Errorf("%s is written as %s, want %s", key, now, value.Raw)
		}
	}
}

func TestFormat1HasAnActivatedVersionOnlyIfEveryRunTookASnapshot(t *testing.T) {
	for entry, want := range map[string]bool{
		`{"format":1,"version":7,"bookmark":"","snapshot_at":"2026-03-01T20:00:00Z"}`:                     true,
		`{"format":1,"version":7,"bookmark":"2026-03-02T20:00:00Z","snapshot_at":"2026-03-01T20:00:00Z"}`: false,
		`{"format":1,"version":7,"bookmark":"","snapshot_at":""}`:                                         false,
	} {
		if got, err := state.Parse([]byte(entry)); err != nil || got.Activated != want {
			t.Errorf("%s: got %t and %v, want %t", entry, got.Activated, err, want)
		}
	}
}

// A changed digest would cost every user a snapshot, and load every dropped file again.
func TestDigestsNeverChange(t *testing.T) {
	if got := state.Digest("a", "b"); got != "6a870fc7816a8268" || got == state.Digest("a b") {
		t.Errorf("got %s", got)
	}
	if got := state.SecretDigest("key", "a", "b"); got != "54c87d36b482082b" || state.SecretDigest("", "a") != state.Digest("a") {
		t.Errorf("got %s under a key", got)
	}
}

func TestEveryKeyIsAlwaysWrittenAndNoneHoldsAnObject(t *testing.T) {
	empty := gjson.ParseBytes(stored(t, state.Stream{})).Map()
	for key := range gjson.Get("["+format1+","+string(stored(t, state.Stream{}))+"]", "@join").Map() {
		if value := empty[key]; value.Type == gjson.Null || value.IsObject() {
			t.Errorf("%s is %q, so Meltano's merge would keep an old value", key, value.Raw)
		}
	}
}

func TestAnOffsetWithSecondsKeepsItsInstant(t *testing.T) {
	kolkata, _ := time.LoadLocation("Asia/Kolkata")
	start := time.Date(1900, 1, 1, 0, 0, 0, 0, kolkata)
	got, err := state.Parse(stored(t, state.Stream{Scope: state.Scope{Start: state.Time{Time: start}}}))
	if err != nil || !got.Start.Equal(start) {
		t.Errorf("got %s, %v; want %s", got.Start, err, start)
	}
}

var refused = map[string]struct{ entry, want string }{
	"a newer format":           {`{"format":3,"bookmark":{}}`, "format 3, from a newer version"},
	"a format in quotes":       {`{"format":"1","bookmark":""}`, "format holds the wrong kind"},
	"format 0":                 {`{"format":0}`, "both a format and a bookmark"},
	"no bookmark":              {`{"format":1}`, "both a format and a bookmark"},
	"a null bookmark":          {`{"format":1,"bookmark":null}`, "both a format and a bookmark"},
	"no format":                {`{"bookmark":"2026-01-01T00:00:00Z"}`, "both a format and a bookmark"},
	"neither, but an origin":   {`{"origin":"wd.example.com/acme"}`, "both a format and a bookmark"},
	"a bookmark without a day": {`{"format":1,"bookmark":"MARKER"}`, "bookmark holds the wrong kind"},
	"a version that overflows": {`{"format":1,"bookmark":"","version":9223372036854775807}`, "version is out of range"},
	"a key twice":              {`{"format":1,"bookmark":"","bookmark":""}`, "distinct keys"},
	"a list":                   {`["MARKER"]`, "not an object"},
}

func TestABrokenEntryIsRefusedWithoutQuotingIt(t *testing.T) {
	for name, c := range refused {
		t.Run(name, func(t *testing.T) {
			_, err := state.Parse([]byte(c.entry))
			if !errors.Is(err, fault.State) || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "MARKER") {
				t.Errorf("got %v, want %q", err, c.want)
			}
			if !state.AsksResync([]byte(c.entry), []string{"", "new"}) {
				t.Error("resync_id is no way out of it")
			}
		})
	}
}

func TestThePythonTapsEntryGivesItsVersion(t *testing.T) {
	got, err := state.Parse([]byte(`{"version":4102444800000,"initial_full_table_complete":true}`))
	if next := got.NextVersion(time.UnixMilli(5)); err != nil || got.Format != 0 || next != 4102444800001 {
		t.Errorf("got format %d, next version %d, %v", got.Format, next, err)
	}
}

func TestAsksResync(t *testing.T) {
	for name, c := range map[string]struct {
		entry string
		ids   []string
		want  bool
	}{
		"the same text does not": {format1, []string{"", "june"}, false},
		"new text does":          {format1, []string{"", "july"}, true},
		"at the top level too":   {format1, []string{"june", "june"}, true},
		"removing it does not":   {format1, []string{"", ""}, false},
		"a first run does not":   {"", []string{"", "june"}, false},
	} {
		if got := state.AsksResync([]byte(c.entry), c.ids); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestCountsAddUpByColumn(t *testing.T) {
	got := state.NewCounts(2, map[string]int64{"B": 1}).Plus(state.NewCounts(3, map[string]int64{"A": 3, "B": 2}))
	if want := []state.Filled{{Column: "A", Rows: 3}, {Column: "B", Rows: 3}}; got.Rows != 5 || !slices.Equal(got.Filled, want) {
		t.Errorf("got %v", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(format1))
	for _, c := range refused {
		f.Add([]byte(c.entry))
	}
	f.Fuzz(func(t *testing.T, entry []byte) {
		state.AsksResync(entry, []string{"a", "b"})
		s, err := state.Parse(entry)
		if err != nil {
			if !errors.Is(err, fault.State) {
				t.Fatalf("the error %v has the wrong code", err)
			}
			return
		}
		written := stored(t, s)
		again, err := state.Parse(written)
		if err != nil || !again.Bookmark.Equal(s.Bookmark.Time) || string(stored(t, again)) != string(written) {
			t.Fatalf("%s does not survive being stored: %v", written, err)
		}
		if s.NextVersion(time.Time{}) <= s.Version {
			t.Fatalf("no version follows %d", s.Version)
		}
	})
}
