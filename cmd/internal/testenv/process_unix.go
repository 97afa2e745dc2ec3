//go:build unix

package testenv

import (
	"os"
	"os/exec"
	"syscall"
)

const nobody = 65534

// unprivileged has cmd run in dir, as a user other than root who owns it.
func unprivileged(cmd *exec.Cmd, dir string) error {
	cmd.Dir = dir
	if os.Geteuid() != 0 {
		return nil
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return os.Chown(dir, nobody, nobody)
}

// interrupt ends a server without waiting for its clients to leave:
// PostgreSQL, sshd and rclone all take SIGQUIT that way.
func interrupt(p *os.Process) { _ = p.Signal(syscall.SIGQUIT) }
