package main

import (
	"cmp"
	"fmt"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// table is what a run prints: each figure beside its goal.
func table(results []result) string {
	var t strings.Builder
	t.WriteString("| scenario | this tap | measured | goal | met |\n|---|---|---|---|---|\n")
	for _, r := range results {
		fmt.Fprintf(&t, "| %s |\n", strings.Join(r.cells(), " | "))
	}
	return t.String()
}

func (r result) cells() []string {
	name := "`" + r.scenario + "`"
	if r.absent != "" {
		return []string{name, r.absent, "", "", ""}
	}
	// Goals come first, so that each is on the same line as its figure.
	var judged, others, goals, verdicts []string
	for _, m := range r.measures {
		if m.goal == "" {
			others = append(others, m.text)
			continue
		}
		verdict := "**no**"
		if m.met {
			verdict = "yes"
		}
		judged, goals, verdicts = append(judged, m.text), append(goals, m.goal), append(verdicts, verdict)
	}
	ours := stack(r.figure, seconds(r.ours.wall)+", "+r.cost())
	return []string{name + ": " + r.title, ours, stack(append(judged, others...)...), stack(goals...), stack(verdicts...)}
}

func (r result) cost() string {
	cost := "CPU " + seconds(r.ours.cpu)
	// The last look at a brief process may come long before its peak.
	if r.ours.peak > 0 && r.ours.wall > 10*peakInterval {
		cost += ", " + humanize.IBytes(uint64(r.ours.peak))
	}
	return cost
}

func stack(lines ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line == "" }), "<br>")
}

// caption says what the figures were measured with.
func (b *bench) caption() string {
	machine := fmt.Sprintf("%d cores of %s", runtime.NumCPU(), cmp.Or(procField("/proc/cpuinfo", "model name"), runtime.GOARCH))
	if size := kibibytes("/proc/meminfo", "MemTotal"); size > 0 {
		machine += ", " + humanize.IBytes(uint64(size)<<10)
	}
	versions := []string{runtime.Version()}
	for _, argv := range [][]string{{"python3", "--version"}, {"curl", "--version"}, {"ssh", "-V"}, {"psql", "--version"}} {
		if text, err := exec.CommandContext(b.ctx, argv[0], argv[1:]...).CombinedOutput(); err == nil {
			versions = append(versions, programVersion.FindString(string(text)))
		}
	}
	return fmt.Sprintf("Seed %d, scale %g. %s, %s/%s.\n%s.\nFrom PyPI: `%s` with `%s`, `%s`, `%s`.\n", b.Seed, b.Scale,
		machine, runtime.GOOS, runtime.GOARCH, strings.Join(versions, ", "), pythonTap, pythonParser, jsonlTarget, postgresTarget)
}

// programVersion matches a program's name and its version, without build details.
var programVersion = regexp.MustCompile(`^\D*[\w.]+`)
