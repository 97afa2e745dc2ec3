// Package testenv sets up what the benchmark and the interoperability checks need
// around the tap: its binary, Python programs, PostgreSQL, OpenSSH and an S3 server.
//
// Start with Build. Servers listen on loopback only, keep their files in a
// temporary folder, and Stop ends only the process that was started. An error
// that wraps ErrMissing means that a program is not installed.
package testenv

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// ErrMissing marks an outside program that this machine does not have.
var ErrMissing = errors.New("not installed")

// Build compiles the tap into dir as it is released, and returns its path.
// The working directory must be inside the module.
func Build(ctx context.Context, dir string) (string, error) {
	binary := filepath.Join(dir, executable("tap-workday-raas"))
	build := exec.CommandContext(ctx, "go", "build", "-trimpath", "-o", binary, "tap-workday-raas/cmd/tap-workday-raas")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	return binary, run(build)
}

// Find returns the path of a program, from PATH or else from the last of the
// folders that match a pattern.
func Find(program string, folders ...string) (string, error) {
	if path, err := exec.LookPath(program); err == nil {
		return path, nil
	}
	for _, folder := range folders {
		if paths, _ := filepath.Glob(filepath.Join(folder, program)); len(paths) > 0 {
			return paths[len(paths)-1], nil
		}
	}
	return "", fmt.Errorf("%s is %w", program, ErrMissing)
}

// run shows a command's output only if it fails.
func run(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}

func executable(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}
