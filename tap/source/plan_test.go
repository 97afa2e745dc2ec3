package source_test

import (
	"context"
	"errors"
	"testing"

	"tap-workday-raas/tap/source"
)

func TestUnitsEndWithTheFailureUnlessTheCallerHasStopped(t *testing.T) {
	failure := errors.New("no third unit")
	units := source.Units(func(_ context.Context, yield func(source.Unit) bool) error {
		yield(source.Unit{})
		yield(source.Unit{})
		return failure
	})
	for _, stopAfter := range []int{1, 2, 3} {
		seen := 0
		for _, err := range units(t.Context()) {
			if seen++; errors.Is(err, failure) != (seen == 3) {
				t.Errorf("result %d has the error %v", seen, err)
			}
			if seen == stopAfter {
				break
			}
		}
		if seen != stopAfter {
			t.Errorf("saw %d results, want %d", seen, stopAfter)
		}
	}
}
