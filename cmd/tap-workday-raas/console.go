package main

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync/atomic"

	"tap-workday-raas/cmd/internal/term"
	"tap-workday-raas/protocol"
	"tap-workday-raas/tap"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/workday/tokenstore"
)

// console is the output, the log and the signals that every command shares.
type console struct {
	stdout, stderr term.Screen
	format         term.Format
	verbosity      event.Verbosity // a flag's, or else the config's once that is read
	log            term.Log        // a command may swap it before its first event

	stop      context.CancelFunc
	signalled atomic.Pointer[fault.Error]
	out       *protocol.Writer // nil until a command takes over stdout
}

func newConsole(ctx context.Context, format term.Format, verbosity event.Verbosity, stop context.CancelFunc) *console {
	stderr := term.NewScreen(os.Stderr).Stoppable(ctx)
	log := term.NewLog(stderr, format, false)
	log.SetVerbosity(verbosity)
	return &console{stdout: term.NewScreen(os.Stdout).Stoppable(ctx), stderr: stderr, format: format, verbosity: verbosity, log: log, stop: stop}
}

// events is where a run of this config reports.
func (c *console) events(cfg *config.Config) event.Handler {
	c.verbosity = cmp.Or(c.verbosity, event.Verbosity(cfg.Verbosity))
	c.log.SetVerbosity(c.verbosity)
	return c.log.Event
}

// configFlag is how a config is given to the commands that people type. A sync never looks for one.
type configFlag struct {
	Config []string `short:"c" sep:"none" placeholder:"FILE" help:"The config, or ENV for the TAP_WORKDAY_RAAS_* variables. A later one replaces settings of an earlier one. Unless given, config.json and then ENV."`
}

// AfterApply is called by kong before the command runs.
func (f *configFlag) AfterApply() error { //nolint:unparam // kong needs the error
	if len(f.Config) == 0 {
		f.Config = config.DefaultSources()
	}
	return nil
}

// open prepares a run that saves its own rotated tokens. It fails now if it could
// not, since by then Workday would have retired the old token.
func (c *console) open(ctx context.Context, sources []string) (*tap.Tap, error) {
	cfg, tokens, err := tokenstore.Load(sources)
	if err == nil && slices.ContainsFunc(cfg.Logins(), func(l *config.Login) bool { return l.AuthMethod == config.RefreshToken }) {
		err = tokens.CheckWritable(ctx)
	}
	if err != nil {
		return nil, err
	}
	return tap.New(cfg, tap.Options{Version: version, Events: c.events(cfg), KeepToken: tokens.Refresh})
}
