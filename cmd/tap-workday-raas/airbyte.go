package main

import (
	"context"
	"errors"
	"time"

	"tap-workday-raas/catalog"
	"tap-workday-raas/protocol"
	"tap-workday-raas/protocol/airbyte"
	"tap-workday-raas/tap"
	"tap-workday-raas/tap/workday"
	"tap-workday-raas/tap/workday/tokenstore"
)

// The platform kills check and discover after nine minutes, and then shows no cause.
const airbyteTimeout = 8 * time.Minute

type specCommand struct{}

func (specCommand) Help() string { return "For example:\n\n\ttap-workday-raas spec" }

func (specCommand) Run(ctx context.Context, c *console) error {
	return airbyte.WriteSpec(c.output(ctx))
}

type checkCommand struct{ airbyteConfig }

func (checkCommand) Help() string {
	return `The answer is a CONNECTION_STATUS message, and the exit code is 0 either way.

	tap-workday-raas check --config config.json`
}

func (a checkCommand) Run(ctx context.Context, c *console) error {
	out := c.useAirbyteLog(ctx)
	ctx, cancel := context.WithTimeout(ctx, airbyteTimeout)
	defer cancel()
	engine, err := a.open(c, out)
	if err == nil {
		err = engine.Check(ctx)
	}
	return airbyte.WriteStatus(out, err)
}

type discoverCommand struct{ airbyteConfig }

func (discoverCommand) Help() string {
	return "For example:\n\n\ttap-workday-raas discover --config config.json"
}

func (a discoverCommand) Run(ctx context.Context, c *console) error {
	out := c.useAirbyteLog(ctx)
	ctx, cancel := context.WithTimeout(ctx, airbyteTimeout)
	defer cancel()
	engine, err := a.open(c, out)
	if err != nil {
		return err
	}
	streams, err := engine.Discover(ctx)
	if err != nil {
		return err
	}
	return airbyte.WriteCatalog(out, streams)
}

type readCommand struct {
	airbyteConfig
	Catalog string `required:"" placeholder:"FILE" help:"The configured catalog."`
	State   string `placeholder:"FILE" help:"The last run's state."`
}

func (readCommand) Help() string {
	return "For example:\n\n\ttap-workday-raas read --config config.json --catalog catalog.json"
}

func (a readCommand) Run(ctx context.Context, c *console) error {
	// PyAirbyte takes death by SIGTERM for success. That is how it ends the other
	// commands once it has their answer, but a read that was cut short must fail.
	c.stopOnSignal()
	out := c.useAirbyteLog(ctx)
	engine, err := a.open(c, out)
	if err != nil {
		return err
	}
	var job tap.Job
	if job.Catalog, err = airbyte.ReadCatalog(a.Catalog); err != nil {
		return err
	}
	if a.State != "" {
		if job.State, err = airbyte.ReadState(a.State, job.Catalog); err != nil {
			return err
		}
	}
	sink := airbyte.NewSink(out, job.Catalog, job.State)
	sink.SetVerbosity(c.verbosity)
	return errors.Join(engine.Sync(ctx, job, sink), sink.Close())
}

type airbyteConfig struct {
	Config string `required:"" placeholder:"FILE" help:"The config."`
}

// open prepares a run whose rotated tokens the platform keeps.
func (a airbyteConfig) open(c *console, out *protocol.Writer) (*tap.Tap, error) {
	if err := airbyte.CheckChannel(); err != nil {
		return nil, err
	}
	cfg, tokens, err := tokenstore.Load([]string{a.Config})
	if err != nil {
		return nil, err
	}
	return tap.New(cfg, tap.Options{
		Version: version, Events: c.events(cfg), Cursor: true, DropsUnlisted: true, DeleteMarker: catalog.AirbyteDeletedAt,
		KeepToken: workday.SaveWith(func(old, rotated string) error { return airbyte.WriteConfig(out, tokens.ConfigWith(old, rotated)) }),
	})
}
