//go:build interop

package interop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"tap-workday-raas/cmd/internal/testenv"
)

// What all tests share. TestMain sets it.
var (
	checkout string
	binary   string
	postgres *testenv.Postgres
)

func TestMain(m *testing.M) {
	if err := withRig(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func withRig(m *testing.M) (err error) {
	ctx := context.Background()
	bin, err := os.MkdirTemp("", "interop")
	if err != nil {
		return err
	}
	defer os.RemoveAll(bin)
	if checkout, err = filepath.Abs("../.."); err != nil {
		return err
	}
	if binary, err = testenv.Build(ctx, bin); err != nil {
		return err
	}
	if postgres, err = testenv.StartPostgres(ctx); err != nil {
		return err
	}
	defer postgres.Stop()
	if m.Run() != 0 {
		return errors.New("the interop suite failed")
	}
	return nil
}

// pins is the file that lists a package and all that it needs, with versions.
// docs/contributing.md names those that are not what the package asks for.
func pins(pkg string) string {
	return filepath.Join(checkout, "cmd/interop/testdata/pins", pkg+".txt")
}

var installing sync.Mutex // tests share environments

func install(t *testing.T, pkg string) testenv.Venv {
	t.Helper()
	installing.Lock()
	defer installing.Unlock()
	venv, err := testenv.Install(t.Context(), strings.Fields("--no-deps "+read(t, pins(pkg)))...)
	check(t, err)
	return venv
}
