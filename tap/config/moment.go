package config

import (
	"errors"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small images have no zone files

	"tap-workday-raas/tap/internal/dates"
)

// Zone is a time zone, written by its IANA name.
type Zone struct{ *time.Location }

// UnmarshalText reads a zone's name.
func (z *Zone) UnmarshalText(text []byte) error {
	name := string(text)
	if strings.EqualFold(name, "UTC") {
		name = "UTC"
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return errors.New("is not a time zone name such as America/Los_Angeles or UTC")
	}
	z.Location = zone
	return nil
}

// Moment is a date, a timestamp, or a length of time before now such as -90d.
// It can be compared with ==, and the zero value is unset.
type Moment struct {
	form momentForm
	at   time.Time // in UTC: the instant, or the clock's reading when no offset was typed
	ago  time.Duration
}

type momentForm int

const (
	unset momentForm = iota
	wholeDay
	wallClock
	instant
	relative
)

var (
	clockLayouts  = []string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM"}
	offsetLayouts = []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC"}

	errNoMoment = errors.New("is not a date such as 2024-01-31, a time such as 2024-01-31T09:00:00Z, or a time back from now such as -90d")
)

// UnmarshalText reads a moment. It refuses 01/02/2024, which has two meanings.
func (m *Moment) UnmarshalText(text []byte) (err error) {
	words := strings.Fields(strings.ReplaceAll(strings.ToUpper(string(text)), ", ", " "))
	*m, err = parseMoment(strings.Join(words, " "))
	return err
}

func parseMoment(typed string) (Moment, error) {
	if back, ok := strings.CutPrefix(typed, "-"); ok {
		var ago Duration
		if ago.UnmarshalText([]byte(back)) != nil {
			return Moment{}, errNoMoment
		}
		return Moment{form: relative, ago: ago.Duration}, nil
	}
	day, clock := cutClock(typed)
	date, err := parseDay(day)
	if err != nil {
		return Moment{}, err
	}
	if clock == "" {
		return Moment{form: wholeDay, at: date}, nil
	}
	return timeOn(date, clock)
}

func cutClock(typed string) (day, clock string) {
	untilHour, _, hasColon := strings.Cut(typed, ":")
	if gap := strings.LastIndexAny(untilHour, "T "); hasColon && gap >= 0 {
		return typed[:gap], typed[gap+1:]
	}
	return typed, ""
}

func parseDay(day string) (time.Time, error) {
	switch meanings := dates.Meanings(day, "2006-01-02Z07:00", "Jan 2 2006", "January 2 2006"); len(meanings) {
	case 0:
		return time.Time{}, errNoMoment
	case 1:
		return meanings[0], nil
	default:
		return time.Time{}, errors.New("could have the day or the month first: write it as YYYY-MM-DD")
	}
}

func timeOn(date time.Time, clock string) (Moment, error) {
	typed := date.Format(time.DateOnly) + " " + clock
	for _, layout := range clockLayouts {
		for _, offset := range offsetLayouts {
			switch t, err := time.Parse(time.DateOnly+" "+layout+offset, typed); {
			case err != nil:
			case offset == "":
				return Moment{form: wallClock, at: t.UTC()}, nil
			default:
				return Moment{form: instant, at: t.UTC()}, nil
			}
		}
	}
	return Moment{}, errNoMoment
}

// IsZero reports whether the moment is unset.
func (m Moment) IsZero() bool { return m.form == unset }

// Rolls says whether the moment moves with the clock, as -90d does.
func (m Moment) Rolls() bool { return m.form == relative }

// String writes the moment in a form that UnmarshalText reads.
func (m Moment) String() string {
	switch m.form {
	case wholeDay:
		return m.at.Format(time.DateOnly)
	case wallClock:
		return m.at.Format("2006-01-02T15:04:05.999999999")
	case instant:
		return m.at.Format(time.RFC3339Nano)
	case relative:
		return "-" + m.ago.String()
	default:
		return ""
	}
}

// Start is the moment as the start of a range, in zone: for a bare date, its
// first instant. It is the zero time for an unset moment.
func (m Moment) Start(now time.Time, zone *time.Location) time.Time {
	switch m.form {
	case wholeDay:
		return firstInstant(m.at, zone)
	case wallClock:
		return clockIn(m.at, zone)
	case instant:
		return m.at.In(zone)
	case relative:
		return now.Add(-m.ago).In(zone)
	default:
		return time.Time{}
	}
}

// End is the moment as the end of a range: for a bare date, its last millisecond.
func (m Moment) End(now time.Time, zone *time.Location) time.Time {
	if m.form == wholeDay {
		return EndOfDay(m.at, zone)
	}
	return m.Start(now, zone)
}

// StartOfDay is the first instant of t's day, in t's zone.
func StartOfDay(t time.Time) time.Time { return firstInstant(dates.Day(t), t.Location()) }

// EndOfDay is the last millisecond in zone of a calendar day, which is given as midnight UTC.
func EndOfDay(day time.Time, zone *time.Location) time.Time {
	return firstInstant(day.AddDate(0, 0, 1), zone).Add(-time.Millisecond)
}

// firstInstant allows for zones that change their clocks at midnight, which
// then happens twice or not at all.
func firstInstant(date time.Time, zone *time.Location) time.Time {
	midnight := clockIn(date, zone)
	changed, nextChange := midnight.ZoneBounds()
	if dates.Day(midnight).Before(date) {
		return nextChange
	}
	if before := changed.Add(-time.Second); !changed.IsZero() && dates.Day(before).Equal(date) {
		_, offset := before.Zone()
		return date.Add(-time.Duration(offset) * time.Second).In(zone)
	}
	return midnight
}

func clockIn(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone)
}
