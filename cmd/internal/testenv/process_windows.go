package testenv

import (
	"os"
	"os/exec"
)

func unprivileged(cmd *exec.Cmd, dir string) error {
	cmd.Dir = dir
	return nil
}

func interrupt(p *os.Process) { _ = p.Kill() }
