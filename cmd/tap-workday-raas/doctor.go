package main

import (
	"context"
	"errors"

	"tap-workday-raas/cmd/internal/doctor"
	"tap-workday-raas/tap/config"
)

type doctorCommand struct {
	configFlag
	jobFiles
	Quick   bool            `help:"Leave out the checks that run a report."`
	JSON    bool            `name:"json" help:"Print one JSON object, for scripts."`
	Select  []string        `placeholder:"NAME" help:"Check only these reports."`
	Overdue config.Duration `default:"2d" placeholder:"TIME" help:"With --state, warn of a report that is further behind than this; 2d unless given."`
}

func (doctorCommand) Help() string {
	return `Prints a checklist for each report, with the fix under each failure. It shows no cell value or secret, so the output can go into a ticket. Nothing is retried, and no file is deleted.

With --state it checks the next sync and not the first: what has changed since the last run, the guard, and whether a report is overdue. The state is only read.

	tap-workday-raas doctor --config config.json
	tap-workday-raas doctor --config config.json --state state.json
	tap-workday-raas doctor --config config.json --quick --json
	tap-workday-raas doctor --config config.json --select workers`
}

func (d doctorCommand) Run(ctx context.Context, c *console) error {
	list, err := d.examine(ctx, c)
	switch {
	case d.JSON && err != nil && ctx.Err() == nil:
		return errors.Join(err, doctor.Unusable(err).WriteJSON(c.stdout))
	case err != nil:
		return err
	case d.JSON:
		return errors.Join(list.WriteJSON(c.stdout), list.Err())
	}
	list.PrintTotal(c.stdout)
	return list.Err()
}

func (d doctorCommand) examine(ctx context.Context, c *console) (doctor.Checklist, error) {
	engine, err := c.open(ctx, d.Config)
	if err != nil {
		return nil, err
	}
	job, err := d.read()
	if err != nil {
		return nil, err
	}
	c.stopOnSignal()

	options := doctor.Options{Quick: d.Quick, Select: d.Select, Catalog: job.Catalog, State: job.State, Overdue: d.Overdue.Duration}
	if d.JSON {
		return doctor.Run(ctx, engine, options, func(doctor.Section) {})
	}
	options.Announce(c.stdout)
	return doctor.Run(ctx, engine, options, func(s doctor.Section) { s.Print(c.stdout) })
}
