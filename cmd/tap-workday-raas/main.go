// Command tap-workday-raas turns Workday custom reports into a Singer stream or
// an Airbyte stream.
//
// This package is wiring: flags, signals and the only exit. Each family of
// commands has a file, and each command is a type whose Run method takes the
// [console]. A command returns its error, and [run] prints it once.
package main

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"tap-workday-raas/cmd/internal/term"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
)

// version is stamped by -ldflags "-X main.version=...".
var version = "0.2.0"

const description = `Turns Workday custom reports (RaaS) into a Singer stream or an Airbyte stream.

Try it with no set-up:

	tap-workday-raas demo

As a Singer tap it needs no command. "tap-workday-raas sync --help" lists the flags.

	tap-workday-raas --config config.json --discover > catalog.json
	tap-workday-raas --config config.json --state state.json | target-jsonl

Exit codes: 0 done; 2 the set-up is wrong; 75 Workday is unavailable, try later; 1 anything else.`

type commands struct {
	LogFormat term.Format      `enum:"auto,text,json" default:"auto" placeholder:"FORMAT" help:"What stderr carries: text, json, or auto, which shows progress on a terminal."`
	Quiet     bool             `xor:"verbosity" help:"Log only warnings and errors. A JSON log stays complete."`
	Verbose   bool             `xor:"verbosity" help:"Log each step of each report."`
	Version   kong.VersionFlag `help:"Print the version."`

	Demo    demoCommand    `cmd:"" help:"Sync from a simulated tenant, with no set-up."`
	Init    initCommand    `cmd:"" help:"Write a config from a report's URL, or add to one."`
	Doctor  doctorCommand  `cmd:"" help:"Check a config against Workday, and give the fixes."`
	Preview previewCommand `cmd:"" help:"Show a report's first rows as a table."`
	Export  exportCommand  `cmd:"" help:"Write reports to Parquet, Excel or JSON lines files."`
	Sync    singerCommand  `cmd:"" default:"withargs" help:"Run as a Singer tap (the default)."`

	Spec     specCommand     `cmd:"" group:"Airbyte commands:" help:"Describe the settings."`
	Check    checkCommand    `cmd:"" group:"Airbyte commands:" help:"Prove the config and the login."`
	Discover discoverCommand `cmd:"" group:"Airbyte commands:" help:"List the reports and their columns."`
	Read     readCommand     `cmd:"" group:"Airbyte commands:" help:"Send the rows of a catalog's reports."`
}

// verbosity is empty if no flag chooses one.
func (c commands) verbosity() event.Verbosity {
	switch {
	case c.Quiet:
		return event.Quiet
	case c.Verbose:
		return event.Verbose
	}
	return ""
}

func main() {
	signal.Ignore(syscall.SIGPIPE) // a closed stdout becomes an error that can be explained
	os.Exit(run(os.Args[1:]))
}

func newParser(cli *commands) *kong.Kong {
	return kong.Must(cli,
		kong.Name("tap-workday-raas"), kong.Description(description),
		kong.Vars{"version": "tap-workday-raas " + version},
		kong.HelpOptions{Compact: true, FlagsLast: true, WrapUpperBound: 80})
}

func run(args []string) int {
	var cli commands
	answered := false // by --help or --version, which kong prints by itself
	parser := newParser(&cli)
	parser.Exit = func(int) { answered = true }

	if len(args) == 0 && !configInEnvironment() {
		// A job that has lost its settings must not pass, nor feed help to its target.
		parser.Stdout = os.Stderr
		_, _ = parser.Parse([]string{"--help"})
		return fault.Setup.ExitCode()
	}
	command, err := parser.Parse(args)
	if answered {
		return 0
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	c := newConsole(ctx, cli.LogFormat, cli.verbosity(), stop)
	if err != nil {
		c.log, err = term.NewLog(c.stderr, formatIn(args), false), fault.Usage.Errorf("%v", err)
	} else {
		command.BindTo(ctx, (*context.Context)(nil))
		err = c.explainStop(command.Run(c))
	}
	c.log.Fail(err)
	return fault.ExitCode(err)
}

func configInEnvironment() bool {
	return slices.ContainsFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, config.EnvPrefix) })
}

// formatIn finds a request for JSON logs in a command line that does not parse.
func formatIn(args []string) term.Format {
	if strings.Contains(strings.Join(args, "="), "--log-format=json") {
		return term.JSON
	}
	return term.Auto
}
