package tap

import (
	"slices"
	"strings"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/state"
)

// Job is what one sync is asked to do.
type Job struct {
	// Catalog lists its streams. Nil means no catalog: read everything.
	Catalog []catalog.Selection
	State   state.File

	Select   []string      // if any, only these reports
	Resync   []string      // reports to read whole, as a new baseline
	From, To config.Moment // a backfill, if either is set
}

func (j Job) selection(name string) (selection *catalog.Selection, selected bool) {
	for i := range j.Catalog {
		if strings.EqualFold(j.Catalog[i].Stream, name) {
			return &j.Catalog[i], !j.Catalog[i].Deselected
		}
	}
	return nil, j.Catalog == nil
}

func (j Job) selects(name string) bool { return len(j.Select) == 0 || hasName(j.Select, name) }
func (j Job) backfills() bool          { return !j.From.IsZero() || !j.To.IsZero() }

// hasName ignores letter case, as the names of reports do.
func hasName(list []string, name string) bool {
	return slices.ContainsFunc(list, func(listed string) bool { return strings.EqualFold(listed, name) })
}
