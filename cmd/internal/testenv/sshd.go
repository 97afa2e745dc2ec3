package testenv

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
)

// SSHD is a throwaway OpenSSH server on Host. It serves SFTP and nothing else,
// to the current user, who sees this machine's files under their own paths.
type SSHD struct {
	server
	User       string
	KeyFile    string // the private key that logs in
	HostKey    string // the server's public key: "ssh-ed25519 AAAA..."
	KnownHosts string // a file that vouches for HostKey
}

const sshdConfig = `ListenAddress %s
HostKey "%[2]s/host"
AuthorizedKeysFile "%[2]s/client.pub"
AuthenticationMethods publickey
PidFile none
StrictModes no
DisableForwarding yes
Subsystem sftp internal-sftp
ForceCommand internal-sftp
%[3]s
`

// StartSSHD returns a server that is ready for logins. Each setting is one more line of its sshd_config.
func StartSSHD(ctx context.Context, settings ...string) (*SSHD, error) {
	sshd, err := Find("sshd", "/usr/sbin")
	if err != nil {
		return nil, err
	}
	me, err := user.Current()
	if err != nil {
		return nil, err
	}
	s, err := newServer("sshd")
	if err != nil {
		return nil, err
	}
	d := &SSHD{server: s, User: me.Username, KeyFile: filepath.Join(s.dir, "client"), KnownHosts: filepath.Join(s.dir, "known_hosts")}
	if err := d.launch(ctx, sshd, settings); err != nil {
		d.Stop()
		return nil, err
	}
	return d, nil
}

func (d *SSHD) launch(ctx context.Context, sshd string, settings []string) error {
	if err := d.makeKeys(ctx); err != nil {
		return err
	}
	config := filepath.Join(d.dir, "sshd_config")
	if err := os.WriteFile(config, fmt.Appendf(nil, sshdConfig, d.address(), d.dir, strings.Join(settings, "\n")), 0o600); err != nil {
		return err
	}
	if os.Geteuid() == 0 {
		// As root, Debian's sshd needs this empty folder, which its service makes.
		// Where it cannot be made, sshd either does without or says so.
		_ = os.MkdirAll("/run/sshd", 0o755)
	}
	return d.start(ctx, exec.Command(sshd, "-D", "-e", "-f", config), d.accepts)
}

func (d *SSHD) makeKeys(ctx context.Context) error {
	hostKey := filepath.Join(d.dir, "host")
	for _, file := range []string{hostKey, d.KeyFile} {
		if err := run(exec.CommandContext(ctx, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", file)); err != nil {
			return err
		}
	}
	public, err := os.ReadFile(hostKey + ".pub")
	if err != nil {
		return err
	}
	d.HostKey = strings.TrimSpace(string(public))
	return os.WriteFile(d.KnownHosts, fmt.Appendf(nil, "[%s]:%d %s\n", Host, d.Port, d.HostKey), 0o600)
}
