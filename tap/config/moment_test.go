package config

import (
	"strings"
	"testing"
	"time"
)

const milliseconds = "2006-01-02T15:04:05.000Z07:00"

func zoneNamed(t *testing.T, name string) *time.Location {
	t.Helper()
	var zone Zone
	if err := zone.UnmarshalText([]byte(name)); err != nil {
		t.Fatal(err)
	}
	return zone.Location
}

func TestMoment(t *testing.T) {
	now, pacific := time.Date(2026, 3, 2, 3, 0, 0, 0, time.UTC), zoneNamed(t, "America/Los_Angeles")
	for _, tt := range []struct {
		name       string
		spellings  []string
		start, end string
	}{
		{"a date is its whole day in the zone",
			[]string{"2024-01-31", " 2024/1/31 ", "31 Jan 2024", "31-jan-2024", "January 31, 2024", "2024-01-31-08:00", "31/01/2024", "1/31/2024"},
			"2024-01-31T00:00:00.000-08:00", "2024-01-31T23:59:59.999-08:00"},
		{"the day that clocks go back has 25 hours", []string{"2024-11-03"},
			"2024-11-03T00:00:00.000-07:00", "2024-11-03T23:59:59.999-08:00"},
		{"a time with no offset is in the zone", []string{"2024-01-31T13:30:00", "2024-01-31 13:30", "31 Jan 2024 1:30 pm"},
			"2024-01-31T13:30:00.000-08:00", "2024-01-31T13:30:00.000-08:00"},
		{"a time with an offset keeps its instant",
			[]string{"2024-01-31T00:00:00Z", "2024-01-31T00:00:00.000000+00:00", "2024-01-31 05:30:00+0530", "2024-01-31 00:00:00 UTC"},
			"2024-01-30T16:00:00.000-08:00", "2024-01-30T16:00:00.000-08:00"},
		{"a minus counts back from now", []string{"-2d", "-48H"},
			"2026-02-27T19:00:00.000-08:00", "2026-02-27T19:00:00.000-08:00"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			for _, spelling := range tt.spellings {
				var m, again Moment
				if err := m.UnmarshalText([]byte(spelling)); err != nil {
					t.Fatalf("%q %v", spelling, err)
				}
				start, end := m.Start(now, pacific).Format(milliseconds), m.End(now, pacific).Format(milliseconds)
				if start != tt.start || end != tt.end {
					t.Errorf("%q runs from %s to %s", spelling, start, end)
				}
				if err := again.UnmarshalText([]byte(m.String())); err != nil || again != m {
					t.Errorf("%q does not survive being written as %q", spelling, m)
				}
			}
		})
	}
}

func TestMomentRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"01/02/2024": "day or the month", "1.2.2024 09:00": "day or the month", "1/2/24": "not a date",
		"2024": "not a date", "1234567890": "not a date", "2024-02-30": "not a date", "90d": "not a date", "--1d": "not a date",
	} {
		if err := new(Moment).UnmarshalText([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestStartOfDay(t *testing.T) {
	for _, tt := range []struct{ name, zone, want string }{
		{"an ordinary day", "Asia/Kolkata", "2024-01-31T00:00:00.000+05:30"},
		{"no midnight, in the west", "America/Sao_Paulo", "2018-11-04T01:00:00.000-02:00"},
		{"no midnight, in the east", "Africa/Cairo", "2024-04-26T01:00:00.000+03:00"},
		{"two midnights, in the west", "America/Havana", "2024-11-03T00:00:00.000-04:00"},
		{"two midnights, in the east", "Asia/Amman", "2020-10-30T00:00:00.000+03:00"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			want, _ := time.Parse(milliseconds, tt.want)
			noon := want.Add(12 * time.Hour).In(zoneNamed(t, tt.zone))
			if got := StartOfDay(noon).Format(milliseconds); got != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}
