package tap

import (
	"context"
	"slices"
	"strings"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
)

// choose lists the streams that the catalog and the flags ask for. Each must be passed to [run.each].
func (r *run) choose(ctx context.Context) ([]*stream, error) {
	if err := r.checkFlags(); err != nil {
		return nil, err
	}
	job := r.job
	var streams []*stream
	for _, report := range r.cfg.Reports {
		switch selection, selected := job.selection(report.Name); {
		case !job.selects(report.Name):
		case !selected && selection == nil:
			r.warn("the config has the report %s, but the catalog does not, so it is not read; to read it, %s and select it", report.Name, fault.Catalog.Fix)
		case !selected:
		case !job.backfills() || report.StartPrompt != "" || report.History != "":
			streams = append(streams, r.newStream(report, selection))
		case len(job.Select) > 0:
			return nil, fault.Usage.Errorf("--from and --to need a start_prompt or history, and %s has neither", report.Name).WithFix("leave it out of --select")
		}
	}
	if job.backfills() && len(streams) == 0 {
		return nil, fault.Usage.Errorf("--from and --to need a start_prompt or history, and no selected report has either").WithFix("run without them")
	}
	// A stream that the config has lost must fail, or Airbyte would empty its table.
	for _, selection := range job.Catalog {
		if name := selection.Stream; !selection.Deselected && job.selects(name) && !r.hasStream(name) {
			streams = append(streams, r.newStream(config.Report{Name: name}, &selection))
		}
	}
	return streams, r.checkDefaultColumns(ctx, streams)
}

// checkFlags refuses flags that name no report, or contradict each other.
func (r *run) checkFlags() error {
	job := r.job
	for _, name := range slices.Concat(job.Select, job.Resync) {
		if err := r.checkName(name); err != nil {
			return err
		}
	}
	if job.backfills() && len(job.Resync) > 0 {
		return fault.Usage.Errorf("--resync reads everything, and --from and --to a part").WithFix("use one or the other")
	}
	for _, name := range job.Resync {
		if !job.selects(name) {
			return fault.Usage.Errorf("--resync names %s, which --select leaves out", name).WithFix("add --select %s", name)
		}
	}
	return nil
}

func (r *run) checkName(name string) error {
	if !r.hasStream(name) {
		var names []string
		for _, report := range r.cfg.Reports {
			names = append(names, report.Name)
		}
		return fault.Usage.Errorf("the config has no report named %q", name).WithFix("use one of: %s", strings.Join(names, ", "))
	}
	if _, selected := r.job.selection(name); !selected {
		return fault.Usage.Errorf("the catalog does not select %s", name).WithFix("select it in the catalog too")
	}
	return nil
}

func (r *run) hasStream(name string) bool {
	return r.audits() && name == config.AuditName ||
		slices.ContainsFunc(r.cfg.Reports, func(report config.Report) bool { return strings.EqualFold(report.Name, name) })
}
