package dates

import (
	"strings"
	"testing"
	"time"
)

func TestMeanings(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"a date that shows its order has one": {"31/01/2024", "2024-01-31"},
		"either order may be meant":           {"01/02/2024", "2024-01-02 2024-02-01"},
		"orders that agree count once":        {"02.02.2024", "2024-02-02"},
		"an offset does not move the day":     {"2024-01-31+14:00", "2024-01-31"},
		"an impossible date has none":         {"30/02/2024", ""},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, day := range Meanings(c.text, "2006-01-02Z07:00") {
				got = append(got, day.UTC().Format(time.DateOnly))
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %v, want %s", got, c.want)
			}
		})
	}
}
