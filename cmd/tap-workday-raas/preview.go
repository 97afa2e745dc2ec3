package main

import (
	"context"

	"tap-workday-raas/cmd/internal/term"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
)

// maxPreviewRows bounds a table that is held in memory.
const maxPreviewRows = 10_000

type previewCommand struct {
	Name string `arg:"" help:"The report's name."`
	configFlag
	jobFiles
	Rows  int  `default:"10" placeholder:"N" help:"How many rows to show; 10 unless given."`
	Check bool `help:"Read on as a sync would, to find a row that stops it."`
}

func (previewCommand) Help() string {
	return `The rows are typed, selected and hashed as a sync would send them, and the download stops once there are enough. A terminal gets the columns that fit; a pipe gets them all.

A row with a bad value, an empty key or a repeated one is shown in full, less what the config hides. --check looks for one in the whole report.

	tap-workday-raas preview workers --config config.json
	tap-workday-raas preview workers --config config.json --rows 50 | less -S
	tap-workday-raas preview workers --config config.json --check`
}

func (p previewCommand) Run(ctx context.Context, c *console) error {
	if p.Rows < 1 || p.Rows > maxPreviewRows {
		return fault.Usage.Errorf("--rows must be from 1 to %d", maxPreviewRows)
	}
	engine, err := c.open(ctx, p.Config)
	if err != nil {
		return err
	}
	job, err := p.read()
	if err != nil {
		return err
	}
	job.Select = []string{p.Name}
	c.stopOnSignal()

	sample := term.NewSample(p.Rows)
	checked, err := engine.CheckRows(ctx, job, p.Rows, p.Check, sample)
	sample.Print(c.stdout)
	c.stdout.BadRows(p.Name, checked.Columns, checked.Bad)
	if err == nil && p.Check {
		c.stdout.Paragraph("Every check passed on " + event.Count(checked.Rows, "row") + ".")
	}
	return err
}
