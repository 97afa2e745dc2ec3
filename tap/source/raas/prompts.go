package raas

import (
	"context"
	"errors"
	"slices"
	"time"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/workday"
)

// prompts is the config's prompts, spelt as the report spells them.
type prompts struct {
	dates     workday.DatePrompts
	fixed     []config.Prompt
	partition string // empty if there is none
}

// readPrompts checks the config's prompts against the report's. Workday may
// ignore a name that it does not know, and answer with the wrong rows.
func readPrompts(ctx context.Context, remote workday.Report, report config.Report, zone *time.Location, meter *event.Meter) (prompts, error) {
	p := prompts{
		dates: workday.DatePrompts{Start: workday.DatePrompt{Name: report.StartPrompt}, End: workday.DatePrompt{Name: report.EndPrompt}, Zone: zone},
		fixed: slices.Clone(report.Prompts),
	}
	var others []*string
	for i := range p.fixed {
		others = append(others, &p.fixed[i].Name)
	}
	if report.Partition != nil {
		p.partition, others = report.Partition.Prompt, append(others, &p.partition)
	}
	dated := report.StartPrompt+report.EndPrompt != ""
	if !dated && len(others) == 0 && len(report.URL.Query) == 0 {
		return p, nil
	}

	listed, err := remote.PromptsIfListed(ctx)
	if len(listed) == 0 {
		p.dates.Untyped = true
		if err == nil && dated {
			meter.Warn("the report's ?xsd lists no prompts or cannot be read, so their names are not checked and dates are sent with a time")
		}
		return p, err
	}
	p.dates, err = p.dates.Match(listed)
	for _, pasted := range report.URL.Prompts() {
		_, missing := workday.FindPrompt(pasted.Name, listed)
		err = errors.Join(err, fault.Within("report_url", missing))
	}
	for _, name := range others {
		found, missing := workday.FindPrompt(*name, listed)
		*name, err = found.Name, errors.Join(err, missing)
	}
	return p, err
}
