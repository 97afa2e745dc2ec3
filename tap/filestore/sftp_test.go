package filestore

import (
	"bytes"
	"encoding/pem"
	"net"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"github.com/ProtonMail/go-crypto/openpgp/s2k"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/filestore/sftptest"
)

func connect(t *testing.T, settings config.Files) error {
	_, err := newStore(t, settings).List(t.Context())
	return err
}

func fingerprint(t *testing.T, public string) string {
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(public))
	check(t, err)
	return ssh.FingerprintSHA256(key)
}

// pastings returns the ways in which a key reaches a setting.
func pastings(t *testing.T, key string) map[string]string {
	dir := t.TempDir()
	put(t, dir, "key", []byte(key), noon)
	return map[string]string{
		"as it is":          key,
		"with CRLF":         strings.ReplaceAll(key, "\n", "\r\n"),
		`with literal \n`:   strings.ReplaceAll(key, "\n", `\n`),
		`with literal \r\n`: strings.ReplaceAll(key, "\n", `\r\n`),
		"indented":          "  " + strings.ReplaceAll(key, "\n", "\n  "),
		"as a path":         filepath.Join(dir, "key"),
	}
}

func TestSSHKeys(t *testing.T) {
	server := sftptest.Start(t)
	settings := settingsFor(server)
	settings.Password, settings.Passphrase = "", "not needed"
	for name, key := range pastings(t, server.PrivateKey) {
		settings.PrivateKey = key
		if err := connect(t, settings); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}

	raw, err := ssh.ParseRawPrivateKey([]byte(server.PrivateKey))
	check(t, err)
	locked, err := ssh.MarshalPrivateKeyWithPassphrase(raw, "", []byte("right-marker"))
	check(t, err)
	settings.PrivateKey, settings.Passphrase = string(pem.EncodeToMemory(locked)), "right-marker"
	check(t, connect(t, settings))
	for _, settings.Passphrase = range []string{"", "wrong-marker"} {
		_, err = New(settings, time.Minute, new(Accounts))
		wantFault(t, err, fault.Config, "files.passphrase")
	}
}

func TestPGPKeys(t *testing.T) {
	key, dir := sftptest.NewPGPKey(), t.TempDir()
	file := put(t, dir, "w", key.Encrypt(rows), noon)
	forms := pastings(t, key.Private)
	forms["after an older key"] = sftptest.NewPGPKey().Private + "\n" + key.Private

	var binary, public bytes.Buffer
	quick := &packet.Config{S2KConfig: &s2k.Config{S2KCount: 65536}}
	check(t, key.Entity.EncryptPrivateKeys([]byte("right-marker"), quick))
	check(t, key.Entity.SerializePrivateWithoutSigning(&binary, nil))
	check(t, key.Entity.Serialize(&public))
	put(t, dir, "key", binary.Bytes(), noon)
	forms["binary and locked"] = filepath.Join(dir, "key")

	settings := config.Files{URL: "file://", Directory: dir, Pattern: "*", PGPPassphrase: "right-marker"}
	for name, form := range forms {
		t.Run(name, func(t *testing.T) {
			settings.PGPPrivateKey = form
			wantContent(t, newStore(t, settings), file, rows)
		})
	}

	settings.PGPPrivateKey, settings.PGPPassphrase = forms["binary and locked"], "wrong-marker"
	_, err := New(settings, time.Minute, new(Accounts))
	wantFault(t, err, fault.Config, "files.pgp_passphrase")
	settings.PGPPrivateKey = string(sftptest.Armour("PGP PUBLIC KEY BLOCK", public.Bytes()))
	_, err = New(settings, time.Minute, new(Accounts))
	wantFault(t, err, fault.Config, "not a PGP private key")
}

func TestBadSettingsAreNamedAndNotQuoted(t *testing.T) {
	const mangled = "-----BEGIN PRIVATE KEY----- marker"
	for name, test := range map[string]struct {
		change func(*config.Files)
		says   string
	}{
		"another scheme":           {func(f *config.Files) { f.URL = "ftp://127.0.0.1" }, "files.url"},
		"a password in the URL":    {func(f *config.Files) { f.URL = "sftp://me:marker@127.0.0.1" }, "files.url"},
		"a folder taken as a host": {func(f *config.Files) { f.URL = "file://data/drop" }, "files.url"},
		"a folder in the pattern":  {func(f *config.Files) { f.Pattern = "out/*.csv" }, "files.directory"},
		"a mangled SSH key":        {func(f *config.Files) { f.PrivateKey = mangled }, "files.private_key"},
		"a key with no BEGIN line": {func(f *config.Files) { f.PrivateKey = "marker" }, "files.private_key"},
		"a mangled PGP key":        {func(f *config.Files) { f.PGPPrivateKey = mangled }, "files.pgp_private_key"},
		"an MD5 fingerprint":       {func(f *config.Files) { f.HostKey = "MD5:16:27:ac:a5" }, "files.host_key"},
	} {
		t.Run(name, func(t *testing.T) {
			settings := config.Files{URL: "sftp://127.0.0.1", Pattern: "*"}
			test.change(&settings)
			_, err := New(settings, time.Minute, new(Accounts))
			wantFault(t, err, fault.Config, test.says)
		})
	}
}

func TestDirectories(t *testing.T) {
	for _, test := range []struct{ inURL, directory, want string }{
		{"", "", "."},
		{"", "out", "out"},
		{"/", "out", "out"},
		{"", "/out/", "/out"},
		{"/data", "out", "/data/out"},
		{"/data", "/out", "/out"},
	} {
		if got := remotePath(test.inURL, test.directory); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestAPasswordIsTriedOnce(t *testing.T) {
	for name, prepare := range map[string]func(*sftptest.Server){
		"password":             func(*sftptest.Server) {},
		"keyboard-interactive": (*sftptest.Server).AskInteractively,
	} {
		t.Run(name, func(t *testing.T) {
			server := sftptest.Start(t)
			prepare(server)
			settings := settingsFor(server)
			settings.Password = "wrong-marker"
			d := newStore(t, settings)
			for range 3 {
				_, err := d.List(t.Context())
				wantFault(t, err, fault.Login, sftptest.Username)
			}
			if server.Logins() != 1 {
				t.Errorf("tried %d times", server.Logins())
			}
			check(t, connect(t, settingsFor(server)))
		})
	}
}

func TestHostKeys(t *testing.T) {
	server, other := sftptest.Start(t), sftptest.Start(t)
	host := knownhosts.Normalize(strings.TrimPrefix(server.URL, "sftp://"))
	for name, test := range map[string]struct{ hostKey, knownHosts, refusal string }{
		"a public key":                      {hostKey: server.HostKey + " root@sftp"},
		"a key of another type":             {hostKey: server.SecondKey},
		"the output of ssh-keyscan":         {hostKey: "# " + host + " SSH-2.0\n" + host + " " + server.SecondKey},
		"a fingerprint":                     {hostKey: fingerprint(t, server.HostKey) + "="},
		"the fingerprint of another type":   {hostKey: "256 " + fingerprint(t, server.SecondKey) + " sftp (ECDSA)"},
		"known_hosts":                       {knownHosts: host + " " + server.SecondKey},
		"hashed known_hosts":                {knownHosts: knownhosts.HashHostname(host) + " " + server.HostKey},
		"an unknown server":                 {refusal: "not a known server"},
		"the key of another host":           {knownHosts: "sftp.example.com " + server.HostKey, refusal: "not a known server"},
		"a revoked key":                     {knownHosts: host + " " + server.HostKey + "\n@revoked * " + server.HostKey, refusal: "not a known server"},
		"a changed key":                     {knownHosts: host + " " + other.HostKey, refusal: "known_hosts"},
		"a wrong fingerprint":               {hostKey: fingerprint(t, other.HostKey), refusal: "does not have the host key"},
		"lines for this host among others":  {hostKey: "sftp.example.com " + other.HostKey + "\n" + knownhosts.HashHostname(host) + " " + server.HostKey},
		"a line for another host":           {hostKey: "sftp.example.com " + server.HostKey + "\n" + host + " " + other.HostKey, refusal: "does not have the host key"},
		"a line that leaves this host out":  {hostKey: "*,!" + host + " " + server.HostKey, refusal: "not a known server in files.host_key"},
		"a line for an authority":           {hostKey: "@cert-authority " + host + " " + server.HostKey + "\n" + other.HostKey, refusal: "files.host_key"},
		"a line that is revoked":            {hostKey: host + " " + server.HostKey + "\n @revoked * " + server.HostKey, refusal: "revoked"},
		"a fingerprint that is revoked":     {hostKey: fingerprint(t, server.HostKey) + "\n@revoked * " + server.HostKey, refusal: "revoked"},
		"host_key comes before known_hosts": {hostKey: other.HostKey, knownHosts: host + " " + server.HostKey, refusal: "does not have the host key"},
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			t.Setenv("HOME", home)
			t.Setenv("USERPROFILE", home)
			if test.knownHosts != "" {
				put(t, home, ".ssh/known_hosts", []byte(test.knownHosts+"\n"), noon)
			}
			settings, before := settingsFor(server), server.Logins()
			settings.HostKey = test.hostKey
			err := connect(t, settings)
			if test.refusal == "" {
				check(t, err)
				return
			}
			wantFault(t, err, fault.Certificate, test.refusal)
			wantFault(t, err, fault.Certificate, fingerprint(t, server.HostKey))
			if server.Logins() != before {
				t.Error("a credential was sent")
			}
		})
	}
}

func TestAServerThatIsDownMayBeTriedAgain(t *testing.T) {
	settings := settingsFor(sftptest.Start(t))
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer silent.Close()
	settings.URL = "sftp://" + silent.Addr().String()
	d, err := New(settings, 50*time.Millisecond, new(Accounts))
	check(t, err)
	defer d.Close()
	_, err = d.List(t.Context())
	wantFault(t, err, fault.Server, "no answer for 50ms")
}

func TestWhereIsTheFolderThatIsRead(t *testing.T) {
	for _, test := range []struct{ url, directory, want string }{
		{"sftp://127.0.0.1/data", "/out", "sftp://127.0.0.1/out"},
		{"sftp://127.0.0.1:2222/data", "out", "sftp://127.0.0.1:2222/data/out"},
		{"sftp://127.0.0.1", "out/", "sftp://127.0.0.1/~/out"},
		{"sftp://127.0.0.1", "", "sftp://127.0.0.1/~"},
	} {
		if got := Where(config.Files{URL: test.url, Directory: test.directory}); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}
