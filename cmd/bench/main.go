// Bench measures the built tap beside curl, singer-io's Python tap, OpenSSH's
// sftp and real targets, all on loopback, and prints one Markdown table.
//
// Start with the list in scenarios.go. A figure counts only if its run
// delivered every row, and a scenario whose outside program is missing is
// reported as skipped. docs/performance.md gives the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"tap-workday-raas/cmd/internal/testenv"
)

type options struct {
	Scenarios []string `arg:"" optional:"" enum:"${scenarios}" help:"Which to run; without any, all. One or more of: ${scenarios}."`
	Scale     float64  `default:"1" help:"Multiply every size by this. The goals are set for 1."`
	Seed      uint64   `default:"1" help:"Decides the rows."`
	Write     string   `xor:"output" type:"existingdir" placeholder:"DIR" help:"Update the figures of the scenarios that ran, in DIR/performance.md, its chart and the README above DIR."`
	Serve     bool     `xor:"output" help:"Measure nothing: serve a scenario and print its commands, for profiling."`
}

func (o options) Validate() error {
	if !(o.Scale > 0 && o.Scale <= 100) {
		return errors.New("--scale must be above 0 and at most 100")
	}
	return nil
}

// A bench is what a scenario works with.
type bench struct {
	options
	ctx context.Context
	tap string // the built binary
	dir string // removed after each scenario
}

// scaled applies --scale to a size.
func (b *bench) scaled(size int) int { return max(int(float64(size)*b.Scale), 1) }

func main() {
	var names []string
	for _, s := range scenarios {
		names = append(names, s.name)
	}
	var o options
	cli := kong.Parse(&o, kong.Name("bench"), kong.Vars{"scenarios": strings.Join(names, ", ")},
		kong.Description("Measure the tap beside its peers. The full run takes about half an hour and 10 GB of temporary disk."))
	cli.FatalIfErrorf(run(o))
}

func run(o options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	b := &bench{options: o, ctx: ctx, dir: dir}
	if b.tap, err = testenv.Build(ctx, dir); err != nil {
		return err
	}
	caption := b.caption() // now, since it cannot ask for versions after Ctrl-C
	results, err := b.runScenarios()
	if o.Serve {
		return err
	}
	fmt.Print(table(results), "\n", caption)
	if o.Write == "" {
		return err
	}
	return errors.Join(err, publish(o.Write, caption, results))
}

// runScenarios goes on after a failure, so that one fault does not cost a long run.
func (b *bench) runScenarios() (results []result, failures error) {
	for _, s := range scenarios {
		if len(b.Scenarios) > 0 && !slices.Contains(b.Scenarios, s.name) {
			continue
		}
		fmt.Fprintln(os.Stderr, s.name)
		lines, err := b.runScenario(s)
		switch {
		case b.ctx.Err() != nil && b.Serve:
			return nil, failures
		case b.ctx.Err() != nil:
			return results, errors.Join(failures, context.Cause(b.ctx))
		case errors.Is(err, testenv.ErrMissing):
			lines = []result{{absent: "skipped: " + err.Error()}}
		case err != nil:
			lines = []result{{absent: "**failed**"}}
			failures = errors.Join(failures, fmt.Errorf("%s: %w", s.name, err))
		}
		for _, line := range lines {
			line.scenario = s.name
			results = append(results, line)
		}
	}
	return results, failures
}

// runScenario gives a scenario its own folder, so that large files do not pile up.
func (b bench) runScenario(s scenario) (_ []result, err error) {
	if b.dir, err = os.MkdirTemp(b.dir, s.name); err != nil {
		return nil, err
	}
	defer os.RemoveAll(b.dir)
	return s.run(&b)
}
