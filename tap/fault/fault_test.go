package fault_test

import (
	"context"
	"errors"
	"testing"

	"tap-workday-raas/tap/fault"
)

func TestExitCodes(t *testing.T) {
	login, key, closed := fault.Login.Errorf("a"), fault.Key.Errorf("b"), fault.Maintenance.Errorf("c")
	for name, test := range map[string]struct {
		err  error
		want int
	}{
		"success is 0":                         {nil, 0},
		"an unavailable tenant is 75":          {closed, 75},
		"a failed check outranks an outage":    {errors.Join(closed, key), 1},
		"a wrong set-up outranks all":          {errors.Join(key, errors.Join(closed, login)), 2},
		"a stopped run is 1":                   {context.Canceled, 1},
		"a command that ran out of time is 75": {context.DeadlineExceeded, 75},
		"an unforeseen error is 1":             {errors.New("d"), 1},
	} {
		if got := fault.ExitCode(test.err); got != test.want {
			t.Errorf("%s: got %d", name, got)
		}
	}
}

func TestRepeatedFailuresAreListedOnce(t *testing.T) {
	a, b := fault.Key.Errorf("a"), fault.Key.Errorf("b")
	err := errors.Join(a, errors.Join(b, fault.Key.Errorf("a")), a.Of("workers"))
	if got := fault.Join(fault.All(err)).Error(); got != "a\nb\nreport workers: a" {
		t.Errorf("All gives %q", got)
	}
	if got := fault.Join(fault.Except(err, fault.Key.Errorf("a"))).Error(); got != "b\nreport workers: a" {
		t.Errorf("Except gives %q", got)
	}
}

func TestWithinNamesThePlaceOfEveryFailure(t *testing.T) {
	err := fault.Within("a.csv", errors.Join(fault.Config.Errorf("one"), errors.Join(fault.Value.Errorf("two"), fault.Config.Errorf("a.csv has three"))))
	if want := "a.csv: one\na.csv: two\na.csv has three"; err.Error() != want {
		t.Errorf("got %q, want %q", err, want)
	}
}
