// Package state is what the tap remembers of a stream between runs.
//
// A [Stream] is stored the same way in both protocols. Every key is always
// written, and holds a scalar or a list, so that Meltano's merging of a new
// state over an old one gives the new one. It holds counts, names and digests,
// never a cell value. Only the functions in transitions.go change one.
package state

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
)

const (
	// Format is the version of the stored form.
	Format = 2
	// MaxSize is the limit on a state file, in bytes.
	MaxSize = 64 << 20
	// Far above any time in milliseconds, and far from overflow.
	maxVersion = 1 << 62
)

// File holds each stream's stored entry. Entries stay as they came until their
// own stream is read, so one stream cannot spoil another's.
type File map[string]json.RawMessage

// Stream is one report's state.
type Stream struct {
	Format    int      `json:"format"`
	Version   int64    `json:"version"`   // the highest table version so far
	Activated bool     `json:"activated"` // the tap has activated that version, so rows may carry it
	Origin    string   `json:"origin"`
	Key       []string `json:"key"`
	ResyncID  []string `json:"resync_id"` // the top level's and the report's
	History   string   `json:"history"`   // the period between the table's dates, if it is a history

	Bookmark  Time `json:"bookmark"`
	FirstLoad bool `json:"first_load"` // the first load has not reached its end
	Scope
	SnapshotAt  Time   `json:"snapshot_at"`
	SnapshotDue string `json:"snapshot_due"` // why the next run must read everything
	Reading

	// The table may hold rows that a read cannot see:
	HoldsOlder   bool `json:"holds_older"`   // rows from before Start, or that Workday no longer shows
	HoldsUndated bool `json:"holds_undated"` // rows whose date field is empty

	Counts // of the last snapshot, or of the first load
	LastDate
	Stop
	Cleared []string `json:"cleared"` // columns that increments may leave empty, as a whole read has shown
	catalog.Known
	Hashing string `json:"hashing"` // changes when hash_key does

	Generation string `json:"generation"` // of the change store: the last one whose rows have been sent

	Files      []string `json:"files"`      // the files that the target has
	Superseded []string `json:"superseded"` // the files of the snapshots before those
	Header     []string `json:"header"`     // the columns of the last CSV file that was appended
	Dropped    []string `json:"dropped"`    // the columns that a resync has let files lack
	Deliveries
}

// Deliveries is where and when the files were delivered. Times are in Unix seconds.
type Deliveries struct {
	Folder    string  `json:"folder"`
	FileTimes []int64 `json:"file_times"` // one for each of Files, or none if they are not known
	GoneUntil int64   `json:"gone_until"` // the time of the newest appended file that has left the folder
}

// Reading is what earlier runs have learned of how a report can be read.
type Reading struct {
	LastRead       Effort `json:"last_read"`
	TestedAt       Time   `json:"tested_at"`       // when its rows last proved not to depend on the range asked, or a history's dates to differ
	RangeDependent bool   `json:"range_dependent"` // they do, so only one request gives the right ones
}

// Effort is what a whole read took. It is empty before the first.
type Effort string

// The efforts.
const (
	Quick Effort = "quick"
	Slow  Effort = "slow"  // it was cut, or took long
	Large Effort = "large" // it was too much for one request, or windows were faster
)

// Stop is the loss that the guard last reported, until a whole read passes.
type Stop struct {
	Stopped         bool     `json:"stopped"`
	StoppedRows     int64    `json:"stopped_rows"`
	StoppedColumns  []string `json:"stopped_columns"`
	StoppedResyncID []string `json:"stopped_resync_id"` // as it was then, so that only a later one accepts the loss
}

// Scope says which of the report's rows the bookmark covers.
type Scope struct {
	Start      Time     `json:"start"`
	Prompts    string   `json:"prompts"`
	Partitions []string `json:"partitions"`
}

// Lacks returns a test for partition digests that the scope does not have.
func (s Scope) Lacks() func(partition string) bool {
	sorted := slices.Sorted(slices.Values(s.Partitions))
	return func(partition string) bool {
		_, found := slices.BinarySearch(sorted, partition)
		return !found
	}
}

// Parse reads a stored entry. No entry, or one of another tap's, has Format 0
// and keeps only its table version.
func Parse(entry json.RawMessage) (Stream, error) {
	var s Stream
	if len(entry) == 0 {
		return s, nil
	}
	if format := gjson.GetBytes(entry, "format"); format.Num >= Format+1 {
		return s, fault.State.Errorf("the state has format %d, from a newer version of the tap; this one reads format %d", format.Int(), Format).
			WithFix("upgrade the tap, or %s", fault.ByResync)
	}
	if err := jsonv2.Unmarshal(entry, &s); err != nil {
		return Stream{}, broken(brokenPart(err))
	}
	has := func(key string) bool { return gjson.GetBytes(entry, key).Exists() }
	switch {
	case s.Version < 0 || s.Version > maxVersion:
		return Stream{}, broken("version is out of range")
	case !slices.ContainsFunc([]string{"format", "bookmark", "origin"}, has):
		return Stream{Version: s.Version}, nil
	case s.Format < 1 || gjson.GetBytes(entry, "bookmark").Type != gjson.String:
		return Stream{}, broken("it must have both a format and a bookmark")
	case s.Format == 1:
		return s.fromFormat1(), nil
	}
	return s, nil
}

func broken(how string) error { return fault.State.Errorf("the state is broken: %s", how) }

func brokenPart(err error) string {
	if e, ok := err.(*jsonv2.SemanticError); ok && e.JSONPointer != "" { //nolint:errorlint // Unmarshal does not wrap
		return fmt.Sprintf("%s holds the wrong kind of value", e.JSONPointer[1:])
	}
	return "its entry is not an object with distinct keys"
}

// MarshalJSON writes every key, and an empty list as [].
func (s Stream) MarshalJSON() ([]byte, error) {
	type stored Stream
	s.Format = Format
	return jsonv2.Marshal(stored(s))
}

// NextVersion is a table version above every one used so far.
func (s Stream) NextVersion(now time.Time) int64 {
	return max(now.UnixMilli(), s.Version+1)
}

// AwaitsActivation says whether the table has had versions, and the tap does not know which is active.
func (s Stream) AwaitsActivation() bool { return s.Version > 0 && !s.Activated }

// AsksResync says whether ids hold text that the stored entry has not seen.
// It works on a broken entry too, since a resync is the way out of one.
func AsksResync(entry json.RawMessage, ids []string) bool {
	if s, err := Parse(entry); err == nil && s.Format == 0 {
		return false // a first load reads everything anyway
	}
	var seen []string
	for _, id := range gjson.GetBytes(entry, "resync_id").Array() {
		seen = append(seen, id.Str)
	}
	return HasNewID(ids, seen)
}

// HasNewID says whether a resync_id holds text that it did not hold when seen was stored.
func HasNewID(ids, seen []string) bool {
	for i, id := range ids {
		if id != "" && (i >= len(seen) || seen[i] != id) {
			return true
		}
	}
	return false
}

// Digest stands in for text that the state must recognise but not hold.
func Digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:8])
}

// SecretDigest is [Digest] for text that may be a cell's value. With a hash_key,
// nobody who lacks that key can test a guess against it.
func SecretDigest(hashKey string, parts ...string) string {
	if hashKey == "" {
		return Digest(parts...)
	}
	mac := hmac.New(sha256.New, []byte(hashKey))
	mac.Write(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(mac.Sum(nil)[:8])
}
