package state

import (
	"encoding/json"
	"time"
)

// Time is an instant that is stored as "" when it is unset.
type Time struct{ time.Time }

// MarshalJSON writes RFC 3339, with the offset that the prompts were sent in.
func (t Time) MarshalJSON() ([]byte, error) {
	if t.IsZero() {
		return []byte(`""`), nil
	}
	if _, offset := t.Zone(); offset%60 != 0 {
		// Around 1900 many zones had offsets with seconds, which RFC 3339 would drop.
		t.Time = t.UTC()
	}
	return json.Marshal(t.Format(time.RFC3339Nano))
}

// UnmarshalJSON reads what MarshalJSON writes.
func (t *Time) UnmarshalJSON(stored []byte) error {
	if string(stored) == `""` {
		*t = Time{}
		return nil
	}
	return json.Unmarshal(stored, &t.Time)
}
