package event

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestManySmallWindowsAreAllCountedAndSeldomLogged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		told := 0
		m := NewMeter("workers", func(Event) { told++ })
		for range 1020 {
			time.Sleep(100 * time.Millisecond)
			m.Extracted(2, 10)
		}
		if read := m.Tally().Read; told != 30 || read != 2040 {
			t.Errorf("told of %d windows and counted %d rows, want 30 and 2040", told, read)
		}
	})
}
