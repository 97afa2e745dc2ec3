package main

import (
	"context"
	"errors"
	"time"

	"tap-workday-raas/cmd/internal/demo"
	"tap-workday-raas/cmd/internal/term"
	"tap-workday-raas/protocol"
	"tap-workday-raas/protocol/singer"
	"tap-workday-raas/tap"
	"tap-workday-raas/tap/event"
)

// demoRows is how many rows of each report a terminal is shown.
const demoRows = 3

type demoCommand struct {
	Trim  bool   `help:"Sign in as an account that sees only some workers. The load is halted, and the exit code is 1."`
	Serve string `placeholder:"DIR" help:"Write DIR/config.json and keep the tenant running, to try other commands and targets."`
}

func (demoCommand) Help() string {
	return `Runs a first load and then an incremental one. A terminal gets a few rows and a summary; a pipe gets the Singer stream.

	tap-workday-raas demo
	tap-workday-raas demo | target-jsonl
	tap-workday-raas demo --trim
	tap-workday-raas demo --serve playground`
}

func (d demoCommand) Run(ctx context.Context, c *console) error {
	c.stopOnSignal()
	tenant, err := demo.Start(d.Trim)
	if err != nil {
		return err
	}
	defer tenant.Close()

	switch {
	case d.Serve != "":
		return serveDemo(ctx, c, tenant, d.Serve)
	case c.stdout.IsTerminal():
		return tenant.EachRun(func(run demo.Run) error { return showDemo(ctx, c, run) })
	default:
		out := c.output(ctx)
		return tenant.EachRun(func(run demo.Run) error { return pipeDemo(ctx, c, run, out) })
	}
}

func showDemo(ctx context.Context, c *console, run demo.Run) error {
	c.stdout.Heading(run.Title)
	c.stdout.Print("\n")
	sample := term.NewSample(demoRows)
	err := run.Sync(ctx, tap.Options{Version: version, Events: c.log.Event}, sample)
	sample.Print(c.stdout)
	c.log.Summarize()
	c.stdout.Print("\n")
	return err
}

func pipeDemo(ctx context.Context, c *console, run demo.Run, out *protocol.Writer) error {
	c.log.Event(event.Event{Name: event.Notice, Level: event.Info, Time: time.Now(), Message: run.Title})
	defer c.log.Summarize()
	sink := singer.NewSink(out, run.Job.State)
	return errors.Join(run.Sync(ctx, tap.Options{Version: version, Events: c.log.Event}, sink), sink.Close())
}

// serveDemo ends with success, since a signal is the only way to end it.
func serveDemo(ctx context.Context, c *console, tenant *demo.Demo, dir string) error {
	guide, err := tenant.WriteConfig(dir)
	if err != nil {
		return err
	}
	c.stdout.Print(guide)
	<-ctx.Done()
	return nil
}
