package main

import (
	"context"
	"errors"

	"github.com/alecthomas/kong"

	"tap-workday-raas/cmd/internal/term"
	"tap-workday-raas/protocol"
	"tap-workday-raas/protocol/singer"
	"tap-workday-raas/tap"
	"tap-workday-raas/tap/config"
)

type singerCommand struct {
	Config []string `short:"c" sep:"none" placeholder:"FILE" help:"The config, or ENV for the TAP_WORKDAY_RAAS_* variables. A later one replaces settings of an earlier one."`
	jobFiles

	Select []string      `placeholder:"NAME" help:"Read only these reports, and keep the others' state."`
	Resync []string      `placeholder:"NAME" help:"Read these reports whole, as the new baseline."`
	From   config.Moment `placeholder:"DATE" help:"Backfill from a date, a time or --from=-90d. No bookmark moves."`
	To     config.Moment `placeholder:"DATE" help:"Backfill up to a date or a time."`

	DryRun   bool     `xor:"instead" group:"Instead of a sync:" help:"Print the plan, and run no report."`
	Discover bool     `short:"d" xor:"instead" group:"Instead of a sync:" help:"Print the catalog, and run no report."`
	Test     testFlag `xor:"instead" group:"Instead of a sync:" help:"Send one row of each report, or with --test=schema only the schemas."`
	About    bool     `xor:"instead" group:"Instead of a sync:" help:"Describe the tap and its settings."`
	Format   string   `group:"Instead of a sync:" placeholder:"FORMAT" help:"For --about: json or markdown."`
}

func (singerCommand) Help() string {
	return `The word "sync" may be left out.

	tap-workday-raas --config config.json --discover > catalog.json
	tap-workday-raas --config config.json --catalog catalog.json | target-jsonl
	tap-workday-raas --config config.json --state state.json --dry-run
	tap-workday-raas --config config.json --state state.json --resync workers`
}

func (s singerCommand) Validate() error {
	if s.Format != "" && !s.About {
		return errors.New("--format goes with --about; for logs, use --log-format")
	}
	return nil
}

func (s singerCommand) Run(ctx context.Context, c *console) error {
	if s.About {
		return singer.About(c.output(ctx), version, s.Format)
	}
	c.log = term.NewLog(c.stderr, c.format, c.stdout.IsTerminal())
	engine, err := c.open(ctx, s.Config)
	if err != nil {
		return err
	}
	job, err := s.job()
	if err != nil {
		return err
	}
	c.stopOnSignal()

	switch {
	case s.Discover:
		out := c.output(ctx)
		streams, err := engine.Discover(ctx)
		if err != nil {
			return err
		}
		return singer.WriteCatalog(out, streams)
	case s.Test.given:
		// The sink is not closed, as its last STATE would replace the stored one.
		return engine.Preview(ctx, job, s.Test.rows, singer.NewSink(c.output(ctx), nil))
	case s.DryRun:
		outlines, err := engine.DryRun(ctx, job)
		c.stdout.Outlines(outlines)
		return err
	default:
		defer c.log.Summarize()
		sink, err := singerSink(c.output(ctx), job, engine.Config())
		if err != nil {
			return err
		}
		return errors.Join(engine.Sync(ctx, job, sink), sink.Close())
	}
}

type closingSink interface {
	tap.Sink
	Close() error
}

func singerSink(out *protocol.Writer, job tap.Job, cfg *config.Config) (closingSink, error) {
	if cfg.Batch != nil {
		return singer.NewBatchSink(out, job.State, cfg)
	}
	return singer.NewSink(out, job.State), nil
}

func (s singerCommand) job() (job tap.Job, err error) {
	if s.Discover { // Meltano may add a catalog and a state, which a stale file must not spoil
		return job, nil
	}
	job, err = s.read()
	job.Select, job.Resync, job.From, job.To = s.Select, s.Resync, s.From, s.To
	return job, err
}

// jobFiles is the Singer catalog and state of a sync, or of a command that looks at what that sync would do.
type jobFiles struct {
	Catalog string `short:"p" aliases:"properties" placeholder:"FILE" help:"The streams and columns to send; without it, everything. Also spelt --properties."`
	State   string `short:"s" placeholder:"FILE" help:"The last run's state."`
}

func (f jobFiles) read() (job tap.Job, err error) {
	var catalogErr, stateErr error
	if f.Catalog != "" {
		job.Catalog, catalogErr = singer.ReadCatalog(f.Catalog)
	}
	if f.State != "" {
		job.State, stateErr = singer.ReadState(f.State)
	}
	return job, errors.Join(catalogErr, stateErr)
}

// testFlag is --test, whose value is optional.
type testFlag struct {
	given bool
	rows  int
}

func (*testFlag) IsBool() bool { return true }

func (t *testFlag) Decode(ctx *kong.DecodeContext) error {
	*t = testFlag{given: true, rows: 1}
	if ctx.Scan.Peek().Type != kong.FlagValueToken {
		return nil
	}
	switch ctx.Scan.Pop().String() {
	case "all":
	case "schema":
		t.rows = 0
	default:
		return errors.New(`takes no value, or "schema"`)
	}
	return nil
}
