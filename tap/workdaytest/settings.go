package workdaytest

import (
	"sync"
	"time"
	_ "time/tzdata" // the demo runs on machines with no zone database
)

// Settings are a tenant's switches. A zero limit is no limit.
type Settings struct {
	Now  func() time.Time // the clock behind the Date header and token expiry
	Zone *time.Location   // of dateTimes in rows, and of date prompts; Pacific at first

	EmptyList  bool // no rows are {"Report_Entry":[]}, not {}
	LoneGroups bool // a Single group is an object, not a list of one

	RejectUnknownPrompts bool
	RejectPromptMismatch bool // a date for a dateTime prompt, or the reverse
	IgnoreOffsets        bool // a time in a prompt is read as Pacific, whatever its offset
	FarYears             FarYears

	AnonymousSchema  bool // schemas are served whatever the credentials
	SchemaOmitsEmpty bool // schemas lack the columns that are empty in every row

	TrueStatus  bool   // errors carry their own status, not 500 with "NNN : text"
	Maintenance Outage // how every request is answered while the tenant is closed

	Gzip          bool // for clients that accept it
	ContentLength bool // bodies are built in memory and sent with a length, not chunked

	Delay         time.Duration // before the first byte of a report
	RowsPerSecond int           // the pace at which each request's rows are built, on top of Delay
	HangUpAfter   time.Duration // how long a write may block

	MaxBytes int64 // of a report before gzip; estimated when it has over 2,000 rows
	MaxRows  int
	MaxRange time.Duration // end prompt less start prompt; a blank one stands at the outermost row
	TooLarge TooLarge

	LockAfter int           // failed logins in a row that lock an account
	TokenLife time.Duration // an hour at first
	ExpiresIn ExpiresIn
	Refresh   Refresh
	Audience  string // the only aud that a JWT may have; empty: "wd" or the token address
}

// FarYears is the answer to a prompt before 1900 or after 2100.
type FarYears int

// The answers.
const (
	FarAccepted FarYears = iota
	FarRefused           // as an invalid value
	FarPlain500          // with no reason
)

// TooLarge is the answer to a request for a report that passes a limit.
type TooLarge int

// The answers.
const (
	TooLarge406 TooLarge = iota
	TooLargeCut          // 200, with a body that is cut off
	TooLarge504          // a gateway gives up
)

// ExpiresIn is the form of expires_in in a token response.
type ExpiresIn int

// The forms.
const (
	ExpiresAbsent ExpiresIn = iota
	ExpiresNumber
	ExpiresString
)

// Refresh is what a token response says of the refresh token.
type Refresh int

// The answers. Once a token is rotated, the old one is refused.
const (
	RefreshSame Refresh = iota
	RefreshRotated
	RefreshAbsent
)

// Pacific returns the zone that Workday keeps its time in.
func Pacific() *time.Location { return pacific() }

var pacific = sync.OnceValue(func() *time.Location {
	zone, err := time.LoadLocation("America/Los_Angeles")
	if err != nil {
		panic(err) // the database is embedded
	}
	return zone
})

// Set changes the settings for the requests that follow. The function must not
// call the tenant.
func (t *Tenant) Set(change func(*Settings)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.settings)
}

// SetClock stops the tenant's clock at a time.
func (t *Tenant) SetClock(now time.Time) {
	t.Set(func(s *Settings) { s.Now = func() time.Time { return now } })
}

// Now reads the tenant's clock.
func (t *Tenant) Now() time.Time { return t.currentSettings().Now() }

func (t *Tenant) currentSettings() Settings {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.settings
}
