package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"tap-workday-raas/cmd/internal/testenv"
)

// repeats says how each of a scenario's programs is run. It is the same for all of them.
type repeats struct {
	counted int
	warm    bool // an uncounted run comes before each counted one
}

// Programs run more often where noise counts for more.
var (
	once    = repeats{counted: 1}
	few     = repeats{counted: 3}
	several = repeats{counted: 5}
	often   = repeats{counted: 15}
)

// warmed is for a scenario that fills a large spool. A virtual machine gives idle memory
// back to its host, and whichever program came first would pay for getting it again.
func (r repeats) warmed() repeats { return repeats{r.counted, true} }

// A program is a command to be timed, with a way to check its output.
type program struct {
	name    string
	prepare func() (argv []string, err error) // not timed
	env     []string
	into    []string // a target that reads its output

	count  func(io.Reader) (int, error) // counts what comes through the pipe
	stored func() (int, error)          // if set, counts and clears what was stored instead; not timed
	want   int

	argv   []string
	sample // the outcome of the last timing
}

// A sample is what one run took.
type sample struct {
	wall, cpu time.Duration
	targetCPU time.Duration
	peak      int // bytes resident; 0 where the system does not say
}

// rate returns rows a second.
func (c *program) rate() float64 { return float64(c.want) / c.wall.Seconds() }

// timeAll runs the programs in turn, so that other work on the machine affects all alike.
// Each keeps its run of median time, with the highest memory of any run.
func (b *bench) timeAll(runs repeats, programs ...*program) (err error) {
	for _, c := range programs {
		if c.argv, err = c.prepare(); err != nil {
			return err
		}
	}
	if b.Serve {
		return b.printAndWait(programs)
	}
	samples := make([][]sample, len(programs))
	for range runs.counted {
		for i, c := range programs {
			s, err := b.measure(c)
			if err == nil && runs.warm {
				s, err = b.measure(c)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			samples[i] = append(samples[i], s)
		}
	}
	for i, c := range programs {
		c.sample = median(samples[i])
	}
	return nil
}

func median(samples []sample) sample {
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.wall, b.wall) })
	middle := samples[len(samples)/2]
	for _, s := range samples {
		middle.peak = max(middle.peak, s.peak)
	}
	return middle
}

func (b *bench) printAndWait(programs []*program) error {
	for _, c := range programs {
		fmt.Printf("# %s\n%s\n", c.name, strings.Join(c.argv, " "))
	}
	fmt.Println("# Serving until Ctrl-C.")
	<-b.ctx.Done()
	return b.ctx.Err()
}

// measure runs a program once, and fails unless it delivered all it should.
func (b *bench) measure(c *program) (sample, error) {
	s, got, err := b.execute(c)
	if err == nil && c.stored != nil {
		got, err = c.stored()
	}
	if err == nil && got != c.want {
		err = fmt.Errorf("delivered %d where %d were expected", got, c.want)
	}
	return s, err
}

// execute times a program from its start until all its processes have ended.
func (b *bench) execute(c *program) (s sample, got int, err error) {
	began := time.Now()
	source, out, err := b.start(c.env, c.argv, nil)
	if err != nil {
		return s, 0, err
	}
	peak := watchPeak(source.Process.Pid)
	var target *process
	if c.into != nil {
		if target, out, err = b.start(nil, c.into, out); err != nil {
			return s, 0, errors.Join(err, source.wait())
		}
	}
	got, err = c.count(out)
	out.Close()
	s.peak = peak()
	err = errors.Join(err, source.wait())
	if target != nil {
		err = errors.Join(err, target.wait())
		s.targetCPU = target.cpu()
	}
	s.wall, s.cpu = time.Since(began), source.cpu()
	return s, got, err
}

// output runs a command that is not timed.
func (b *bench) output(env []string, argv ...string) ([]byte, error) {
	p, out, err := b.start(env, argv, nil)
	if err != nil {
		return nil, err
	}
	defer out.Close()
	text, err := io.ReadAll(out)
	return text, errors.Join(err, p.wait())
}

type process struct {
	*exec.Cmd
	log strings.Builder
}

// start takes over stdin, if there is one, and returns the reading end of stdout.
func (b *bench) start(env, argv []string, stdin *os.File) (*process, *os.File, error) {
	p := &process{Cmd: exec.CommandContext(b.ctx, argv[0], argv[1:]...)}
	if stdin != nil {
		defer stdin.Close()
		p.Stdin = stdin
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer w.Close()
	r.Fd() // makes reads block in the kernel, as those of cat do
	p.Stdout, p.Stderr = w, &p.log
	p.Env = slices.Concat(os.Environ(), env, []string{"no_proxy=" + testenv.Host})
	if err := p.Start(); err != nil {
		return nil, nil, errors.Join(err, r.Close())
	}
	return p, r, nil
}

func (p *process) wait() error {
	const shown = 2000
	if err := p.Wait(); err != nil {
		log := p.log.String()
		return fmt.Errorf("%s: %w\n%s", p.Path, err, log[max(len(log)-shown, 0):])
	}
	return nil
}

func (p *process) cpu() time.Duration { return p.ProcessState.UserTime() + p.ProcessState.SystemTime() }
