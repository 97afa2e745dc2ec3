// Package fault is the one error type: what went wrong, and how to fix it.
//
// Start from a [Code]: fault.Login.Errorf("Workday refused %s", user). The code
// decides the exit status and whether a retry can help. A cause never holds a
// cell value or a secret, so a library's error text goes in only when it is
// known to quote neither.
package fault

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"
)

// Kind says who can fix a failure. A higher kind outranks a lower one.
type Kind int

// The kinds, in rising order: of several failures, the highest sets the exit code.
const (
	Unavailable Kind = iota + 1 // nobody: try later
	Failed                      // the data, a check or the machine
	Setup                       // whoever wrote the flags, the config or the security policy
)

func (k Kind) String() string {
	return [...]string{"", "unavailable", "failed", "setup"}[k]
}

// ExitCode is the process's status for a failure of this kind.
func (k Kind) ExitCode() int {
	return [...]int{0, 75, 1, 2}[k]
}

// Error is a failure with its cause and its fix.
type Error struct {
	Code       *Code
	Report     string // empty when the whole run failed
	Setting    string // the setting that it concerns, if known, such as key_properties
	Cause      string
	Fix        string
	RetryAfter time.Duration // the pause that the server asked for
}

func (e *Error) Error() string {
	if e.Report == "" {
		return e.Cause
	}
	return "report " + e.Report + ": " + e.Cause
}

// Unwrap lets errors.Is match a code.
func (e *Error) Unwrap() error { return e.Code }

// WithFix returns a copy whose fix is more specific than the code's own.
func (e Error) WithFix(format string, args ...any) *Error {
	e.Fix = fmt.Sprintf(format, args...)
	return &e
}

// In returns a copy whose cause starts with the place, such as a file's name.
func (e Error) In(format string, args ...any) *Error {
	e.Cause = fmt.Sprintf(format, args...) + ": " + e.Cause
	return &e
}

// About returns a copy that names the setting it concerns.
func (e Error) About(setting string) *Error {
	e.Setting = setting
	return &e
}

// Of returns a copy that names its report, in its fix too.
func (e Error) Of(report string) *Error {
	e.Report, e.Fix = report, WithReport(e.Fix, report)
	return &e
}

// WithReport puts a report's name into advice to resync or preview it, as a shell needs it written.
func WithReport(advice, report string) string {
	if strings.Trim(strings.ToLower(report), "abcdefghijklmnopqrstuvwxyz0123456789_-.") != "" {
		report = "'" + strings.ReplaceAll(report, "'", `'\''`) + "'"
	}
	return strings.NewReplacer("--resync NAME", "--resync "+report, "preview NAME", "preview "+report).Replace(advice)
}

// Within starts the cause of each failure in err with the place where it happened, unless it names that already.
func Within(place string, err error) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all []error
		for _, each := range joined.Unwrap() {
			all = append(all, Within(place, each))
		}
		return errors.Join(all...)
	}
	if failure, ok := errors.AsType[*Error](err); ok && !strings.Contains(failure.Cause, place) {
		return failure.In("%s", place)
	}
	return err
}

// WithoutPath gives the reason for a file's failure, for a cause that names the file itself.
// The system's error may name a temporary file, which would mislead.
func WithoutPath(err error) error {
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		return named.Err
	}
	if named, ok := errors.AsType[*os.LinkError](err); ok {
		return named.Err
	}
	return err
}

// About has each failure in err name the setting that it concerns.
func About(setting string, err error) error {
	failures := All(err)
	for i, e := range failures {
		failures[i] = e.About(setting)
	}
	return Join(failures)
}

// From returns the highest-ranking failure in err, or nil for nil.
func From(err error) *Error {
	var worst *Error
	for _, e := range All(err) {
		if worst == nil || e.Code.Kind > worst.Code.Kind {
			worst = e
		}
	}
	return worst
}

// All lists the failures in err, which may come from errors.Join. Failures that
// are equal in every field are listed once.
func All(err error) []*Error { return Except(err) }

// Except is [All] without the failures that are equal to one of known.
func Except(err error, known ...*Error) []*Error {
	seen := map[Error]bool{}
	for _, e := range known {
		seen[*e] = true
	}
	var distinct []*Error
	for _, e := range flatten(err) {
		if !seen[*e] {
			seen[*e] = true
			distinct = append(distinct, e)
		}
	}
	return distinct
}

// Join is errors.Join for failures.
func Join(failures []*Error) error {
	errs := make([]error, len(failures))
	for i, e := range failures {
		errs[i] = e
	}
	return errors.Join(errs...)
}

func flatten(err error) []*Error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all []*Error
		for _, each := range joined.Unwrap() {
			all = append(all, flatten(each)...)
		}
		return all
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return []*Error{e}
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, context.Canceled):
		return []*Error{Cancelled.Errorf("the run was stopped")}
	case errors.Is(err, context.DeadlineExceeded):
		return []*Error{Timeout.Errorf("no answer came in the time that this command has").WithFix("run again later")}
	default:
		return []*Error{Internal.Errorf("%v", err)}
	}
}

// ExitCode is the process's status for err.
func ExitCode(err error) int {
	if err == nil {
		return 0
	}
	return From(err).Code.Kind.ExitCode()
}
