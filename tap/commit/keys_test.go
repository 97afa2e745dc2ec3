package commit

import (
	"encoding/binary"
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/row"
)

// response lists rows as a key and then its content, such as "a1 b2".
type response struct {
	window int
	rows   string
}

func TestKeys(t *testing.T) {
	for name, test := range map[string]struct {
		streaming, keyless   bool
		requests             []response
		sent, counted, clash string
		conflicts            string
	}{
		"distinct keys all pass": {
			requests: []response{{1, "a1 b1 c2"}}, sent: "a1 b1 c2", counted: "a1 b1 c2"},
		"a row that one request repeats is sent once, but a control counts both": {
			requests: []response{{1, "a1 a1"}}, sent: "a1", counted: "a1 a1"},
		"one key on two different rows is a clash": {
			requests: []response{{1, "a1 b1 a2"}}, clash: "row 1 of A and row 3 of A"},
		"a row in two partitions is sent and counted once": {
			requests: []response{{1, "a1"}, {1, "a1 b1"}}, sent: "a1 b1", counted: "a1 b1"},
		"of two partitions, the later row wins if it is rechecked": {
			requests: []response{{1, "a1"}, {1, "b1 a2"}}, sent: "b1 a2", counted: "b1 a2", conflicts: "AB"},
		"a snapshot counts an edge row once": {
			requests: []response{{1, "a1"}, {2, "a1"}}, sent: "a1", counted: "a1"},
		"each streamed window counts an edge row": {streaming: true,
			requests: []response{{1, "a1"}, {2, "a1"}, {2, "a1"}}, sent: "a1", counted: "a1 a1"},
		"so does the later of two windows": {
			requests: []response{{1, "a1"}, {2, "a2"}}, sent: "a2", counted: "a2", conflicts: "AB"},
		"each pair of requests is rechecked": {
			requests: []response{{1, "a1 b1"}, {2, "a2 b1"}, {3, "b2"}}, sent: "a2 b2", counted: "a2 b2", conflicts: "AB AC"},
		"a window cannot replace an edge row that it holds too": {
			requests: []response{{1, "a1"}, {2, "a1 a2"}}, clash: "row 1 of A and row 2 of B"},
		"a window cannot replace a row twice": {
			requests: []response{{1, "a1"}, {2, "a2 a3"}}, clash: "row 1 of B and row 2 of B"},
		"without a key, twins stay, and are sent once from an edge": {streaming: true, keyless: true,
			requests: []response{{1, "a1 a1"}, {2, "a1 a1"}}, sent: "a1 a1", counted: "a1 a1 a1 a1"},
		"without a key, a row in three neighbours is sent and counted once": {keyless: true,
			requests: []response{{1, "a1 a1"}, {2, "a1 a1"}, {3, "a1 a1"}}, sent: "a1 a1", counted: "a1 a1"},
		"without a key, equal rows of windows that do not touch are distinct": {streaming: true, keyless: true,
			requests: []response{{1, "a1"}, {2, ""}, {3, "a1 a1"}}, sent: "a1 a1 a1", counted: "a1 a1 a1"},
	} {
		t.Run(name, func(t *testing.T) {
			keys := &keySet{streaming: test.streaming, keyless: test.keyless}
			rows, err := addAll(keys, test.requests)
			if clash, ok := errors.AsType[*clash](err); ok || test.clash != "" {
				if !ok || clash.first+" and "+clash.second != test.clash {
					t.Fatalf("got %#v, want the clash %q", err, test.clash)
				}
				return
			}
			var conflicts []string
			for _, c := range keys.conflicts {
				conflicts = append(conflicts, c.Earlier.Label+c.Later.Label)
			}
			if got := strings.Join(conflicts, " "); got != test.conflicts {
				t.Errorf("the conflicts are %q, want %q", got, test.conflicts)
			}
			sent, counted := keep(rows, keys.sends), keep(rows, keys.counts)
			if strings.Join(sent, " ") != test.sent || strings.Join(counted, " ") != test.counted {
				t.Errorf("sent %v and counted %v, want %s and %s", sent, counted, test.sent, test.counted)
			}
			if s, c := keys.tally(0, int64(len(rows))); s != int64(len(sent)) || c != int64(len(counted)) {
				t.Errorf("the tally is %d and %d, want %d and %d", s, c, len(sent), len(counted))
			}
		})
	}
}

func addAll(keys *keySet, requests []response) (rows []string, err error) {
	for i, r := range requests {
		keys.begin(request{part: fetch.Part{Label: string(rune('A' + i))}, window: r.window})
		for each := range strings.FieldsSeq(r.rows) {
			rows = append(rows, each)
			if err := keys.add(row.Digest{Key: [16]byte{each[0]}, Content: uint64(each[1])}); err != nil {
				return nil, err
			}
		}
	}
	return rows, nil
}

func keep(rows []string, wanted func(uint32) bool) (kept []string) {
	for i, each := range rows {
		if wanted(uint32(i)) {
			kept = append(kept, each)
		}
	}
	return kept
}

func digest(i int) [16]byte {
	var text [8]byte
	binary.LittleEndian.PutUint64(text[:], uint64(i))
	return xxh3.Hash128(text[:]).Bytes()
}

func TestRowHashesNumberIdenticalRows(t *testing.T) {
	var hashes rowHashes
	var got []byte
	for _, first := range []byte{0xab, 0xcd, 0xab, 0xab} {
		got = append(hashes.appendNext(got, [16]byte{first}), ' ')
	}
	want := strings.ReplaceAll("ab. cd. ab.-2 ab.-3 ", ".", strings.Repeat("0", 30))
	if string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func BenchmarkKeys(b *testing.B) {
	const rows = 5_000_000
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before := heap()
	var keys *keySet
	for b.Loop() {
		keys = new(keySet)
		keys.begin(request{})
		for i := range rows {
			if err := keys.add(row.Digest{Key: digest(i)}); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/rows, "ns/row")
	b.ReportMetric((heap()-before)/rows, "B/row")
	runtime.KeepAlive(keys)
}
