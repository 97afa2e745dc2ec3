package testenv

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A Venv is the folder of a Python virtual environment.
type Venv string

// Program returns the path of one of the environment's programs.
func (v Venv) Program(name string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(string(v), "Scripts", executable(name))
	}
	return filepath.Join(string(v), "bin", name)
}

// Install returns an environment that holds the requirements, such as
// "target-jsonl==0.1.4". It is kept in the user's cache folder, so only the
// first call for a set of requirements needs the network.
func Install(ctx context.Context, requirements ...string) (Venv, error) {
	return InstallOverriding(ctx, nil, requirements...)
}

// InstallOverriding is Install with versions that replace those which the
// packages themselves ask for.
func InstallOverriding(ctx context.Context, overrides []string, requirements ...string) (Venv, error) {
	python, err := Find("python3")
	if err != nil {
		return "", err
	}
	bootstrap, err := cached([]string{"uv"}, func(v Venv) error {
		if err := run(exec.CommandContext(ctx, python, "-m", "venv", string(v))); err != nil {
			return err
		}
		return run(exec.CommandContext(ctx, v.Program("pip"), "install", "uv"))
	})
	if err != nil {
		return "", err
	}
	uv := func(args ...string) error {
		cmd := exec.CommandContext(ctx, bootstrap.Program("uv"), args...)
		cmd.Env = append(os.Environ(), "UV_NATIVE_TLS=1") // trust the system's certificates
		return run(cmd)
	}
	return cached(slices.Concat(requirements, overrides), func(v Venv) error {
		if err := uv("venv", "--python", bootstrap.Program("python"), string(v)); err != nil {
			return err
		}
		list := filepath.Join(string(v), "overrides.txt")
		if err := os.WriteFile(list, []byte(strings.Join(overrides, "\n")), 0o644); err != nil {
			return err
		}
		// Without bytecode, the first run of a program would be the slowest.
		install := []string{"pip", "install", "--compile-bytecode", "--python", v.Program("python"), "--overrides", list}
		return uv(append(install, requirements...)...)
	})
}

// cached fills an environment once. Its scripts hold their own path, so it
// cannot be built aside and renamed: a last file marks it as complete.
func cached(requirements []string, fill func(Venv) error) (Venv, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	list := []byte(strings.Join(requirements, "\n") + "\n")
	dir := filepath.Join(cache, "tap-workday-raas", "venvs", fmt.Sprintf("%.8x", sha256.Sum256(list)))
	mark := filepath.Join(dir, "requirements.txt")
	if _, err := os.Stat(mark); err == nil {
		return Venv(dir), nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	if err := fill(Venv(dir)); err != nil {
		return "", err
	}
	return Venv(dir), os.WriteFile(mark, list, 0o644)
}
