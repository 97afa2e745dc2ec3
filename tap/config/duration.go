package config

import (
	"errors"
	"strings"
	"time"

	"github.com/xhit/go-str2duration/v2"
)

// Duration is a length of time, written 90s, 15m, 6h or 7d.
type Duration struct{ time.Duration }

// UnmarshalText reads a duration. A number needs its unit, except for 0.
func (d *Duration) UnmarshalText(text []byte) error {
	length, err := str2duration.ParseDuration(strings.ToLower(strings.Join(strings.Fields(string(text)), "")))
	if err != nil || length < 0 {
		return errors.New("is not a length of time such as 90s, 15m, 6h or 7d")
	}
	d.Duration = length
	return nil
}

// UnmarshalText reads a duration or "never", which 0 means too.
func (i *Interval) UnmarshalText(text []byte) error {
	var every Duration
	if !strings.EqualFold(string(text), "never") && every.UnmarshalText(text) != nil {
		return errors.New("is not never or a length of time such as 6h or 7d")
	}
	*i = Interval{Every: every.Duration, Never: every.Duration == 0}
	return nil
}

// UnmarshalText reads a duration, "none" or "auto".
func (w *Window) UnmarshalText(text []byte) error {
	var longest Duration
	switch word := strings.ToLower(string(text)); {
	case word == "none":
		*w = Window{None: true}
	case word == "auto" || word == "automatic":
		*w = Window{Auto: true}
	case longest.UnmarshalText(text) == nil && longest.Duration >= time.Minute:
		*w = Window{Longest: longest.Duration}
	default:
		return errors.New("is not none, auto or a length of time from 1m up, such as 6h or 30d")
	}
	return nil
}
