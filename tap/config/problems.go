package config

import (
	"errors"
	"fmt"
	"strings"

	"tap-workday-raas/tap/fault"
)

// maxProblems is how many problems are listed one by one.
const maxProblems = 200

// place is the path of a setting, such as reports[0].control.report_url.
type place string

const top place = ""

func (at place) key(name string) place {
	if at == top {
		return place(name)
	}
	return at + "." + place(name)
}

func (at place) index(i int) place { return place(fmt.Sprintf("%s[%d]", at, i)) }

// shared gives the place in report_defaults of a report's setting, and any other place as it is.
func (at place) shared() (path string, inReport bool) {
	if _, setting, ok := strings.Cut(string(at), "]."); ok {
		return reportDefaults + "." + setting, true
	}
	return string(at), false
}

// problems gathers what is wrong with a config. It keeps the first problem of
// each place, so that a refused value is not also called missing.
type problems struct {
	found     []error
	unlisted  int
	explained map[place]bool
	ignored   []string  // unknown keys that are no problem
	values    int       // how many have been looked at
	unread    Variables // set, though the sources leave ENV out
	overrides bool      // the object being read is laid over an earlier source's, so a default in it counts
}

// add takes the rest of a sentence whose subject is the place.
func (p *problems) add(at place, format string, args ...any) {
	p.addWithFix(at, fault.Config.Fix, format, args...)
}

func (p *problems) addWithFix(at place, fix, format string, args ...any) {
	if p.reported(at) {
		return
	}
	p.explained[at] = true
	if len(p.found) == maxProblems {
		p.unlisted++
		return
	}
	cause := fmt.Sprintf(format, args...)
	if variable := p.unreadFor(at); variable != "" && strings.HasPrefix(cause, "is missing") {
		cause, fix = cause+"; "+variable+" is set, but was not read", "add --config ENV after the config file, or "+fix
	}
	p.found = append(p.found, fault.Config.Errorf("%s %s", at, cause).WithFix("%s", fix).About(string(at)))
}

// reported reports whether the place, or one that contains it, has a problem already.
func (p *problems) reported(at place) bool {
	for at != top && !p.explained[at] {
		at = at[:max(0, strings.LastIndexAny(string(at), ".["))]
	}
	return at != top
}

// countValue counts a value, and reports whether it is within the limit.
func (p *problems) countValue() bool {
	p.values++
	return p.values <= MaxValues
}

func (p *problems) require(at place, given bool) {
	if !given {
		p.add(at, "is missing")
	}
}

func (p *problems) err() error {
	if p.unlisted > 0 {
		return errors.Join(append(p.found, fault.Config.Errorf("%d more settings are wrong", p.unlisted))...)
	}
	return errors.Join(p.found...)
}
