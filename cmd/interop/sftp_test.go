//go:build interop

package interop

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"tap-workday-raas/cmd/internal/testenv"
)

// newDrop returns a shell with a GnuPG key of some algorithm, and the settings
// that read its folder "outbound" through OpenSSH.
func newDrop(t *testing.T, algorithm string, sshdSettings ...string) (*shell, object) {
	t.Helper()
	d := newShell(t, "target-jsonl")
	sshd, err := testenv.StartSSHD(t.Context(), sshdSettings...)
	check(t, err)
	t.Cleanup(sshd.Stop)

	// A test's own folder is too long a path for the agent's socket.
	home := d.sh(`mktemp -d`)
	d.export("GNUPGHOME", home)
	t.Cleanup(func() {
		_ = exec.Command("gpgconf", "--homedir", home, "--kill", "gpg-agent").Run()
		os.RemoveAll(home)
	})
	key := d.sh(`
		mkdir outbound
		gpg --batch --passphrase secret --quick-generate-key warehouse@example.com "$1" default never
		gpg --batch --passphrase secret --pinentry-mode loopback --armor --export-secret-keys`, algorithm)

	d.writeJSON("target.json", object{"do_timestamp_file": false})
	return d, object{
		"url": fmt.Sprintf("sftp://%s:%d", testenv.Host, sshd.Port), "directory": d.path("outbound"), "pattern": "pay_*", "mode": "append",
		"username": sshd.User, "private_key": read(t, sshd.KeyFile), "host_key": sshd.HostKey,
		"pgp_private_key": key, "pgp_passphrase": "secret",
		"types": []object{{"column": "Amount", "type": "decimal"}},
	}
}

func (d *shell) configureDrop(files object) {
	d.writeJSON("config.json", object{
		"retry_for": "0s",
		"reports":   []object{{"report_name": "pay", "key_properties": []string{"ID"}, "files": files}},
	})
}

// deliver defines shell functions that write a one-row report and encrypt it.
const deliver = `
	csv() { printf 'ID,Amount\r\n%s,12345678901234567.891\r\n' "$1"; }
	json() { printf '{"Report_Entry":[{"ID":"%s","Amount":"12345678901234567.891"}]}' "$1"; }
	encrypt() { gpg --batch --passphrase secret --pinentry-mode loopback --recipient warehouse@example.com --encrypt "$@"; }
	settle() { touch -d '1 hour ago' "$@"; }
	cd outbound
`

const loadDrop = `
	touch state.json
	tap-workday-raas --config config.json --state state.json | target-jsonl --config target.json > new.json
	mv new.json state.json`

func TestOpenSSHAndGnuPG(t *testing.T) {
	for name, algorithm := range map[string]string{"RSA": "default", "Curve25519": "future-default"} {
		t.Run(name, func(t *testing.T) {
			d, files := newDrop(t, algorithm)
			files["delete_after_load"] = true
			d.configureDrop(files)
			const loaded = `jq -r '.ID + " " + ._source_file' pay.jsonl | sort`

			d.sh(deliver + `
				csv 01 > pay_plain.csv
				csv 02 | encrypt > pay_binary.csv.gpg
				json 03 | encrypt --armor > pay_armoured.json.asc
				csv 04 | gzip | encrypt --compress-algo none > pay_inner.csv.gz.gpg
				json 05 | encrypt | gzip > pay_outer.json.gpg.gz
				csv 06 | encrypt --sign --compress-algo bzip2 > pay_signed.csv.gpg
				csv 07 | encrypt > pay_late.csv.gpg.part
				settle *`)
			d.sh(loadDrop)
			first := `
				01 pay_plain.csv
				02 pay_binary.csv.gpg
				03 pay_armoured.json.asc
				04 pay_inner.csv.gz.gpg
				05 pay_outer.json.gpg.gz
				06 pay_signed.csv.gpg`
			d.equal("rows", d.sh(loaded), first)
			d.equal("exact amounts", d.sh(`grep -c '"Amount": 12345678901234567.891' pay.jsonl`), "6")
			d.equal("files, before a state proves them stored", d.sh(`ls outbound | wc -l`), "7")

			d.sh(`mv outbound/pay_late.csv.gpg{.part,}` + loadDrop)
			d.equal("rows", d.sh(loaded), first+"\n07 pay_late.csv.gpg")
			d.equal("files", d.sh(`ls outbound`), "pay_late.csv.gpg")
		})
	}
}

func TestDropRefusals(t *testing.T) {
	d, files := newDrop(t, "future-default")
	refused := func(code int) string {
		t.Helper()
		d.configureDrop(files)
		stdout, stderr := d.exits(code, `tap-workday-raas --config config.json`)
		if strings.Contains(stdout, "RECORD") {
			t.Errorf("rows were sent:\n%s", stdout)
		}
		return stderr
	}

	t.Log("a file that lacks the end of its integrity check sends no row")
	d.sh(deliver + `csv 01 | encrypt --compress-algo none > pay_cut.gpg; truncate -s -3 pay_cut.gpg; settle *`)
	d.contains(refused(1), "pay_cut.gpg")

	t.Log("a wrong passphrase is named")
	files["pgp_passphrase"] = "wrong"
	d.contains(refused(2), "pgp_passphrase")

	t.Log("an unknown server is refused, with the fingerprint that ssh-keygen gives")
	fingerprint := d.sh(`ssh-keygen -lf - <<< "$1" | cut -d ' ' -f 2`, files["host_key"].(string))
	files["pgp_passphrase"], files["host_key"] = "secret", nil
	d.export("HOME", d.dir)
	d.contains(refused(2), fingerprint)
}

func TestOpenSSHWithOneKeyExchange(t *testing.T) {
	for _, exchange := range []string{"diffie-hellman-group-exchange-sha256", "diffie-hellman-group16-sha512"} {
		t.Run(exchange, func(t *testing.T) {
			d, files := newDrop(t, "future-default", "KexAlgorithms "+exchange)
			d.configureDrop(files)
			d.sh(deliver + `csv 01 > pay_plain.csv; settle *`)
			d.sh(loadDrop)
			d.equal("rows", d.sh(`jq -r .ID pay.jsonl`), "01")
		})
	}
}

func TestGnuPGCipherThatIsNotSupportedIsNamed(t *testing.T) {
	for _, algorithm := range []string{"default", "future-default"} {
		t.Run(algorithm, func(t *testing.T) {
			d, files := newDrop(t, algorithm)
			d.configureDrop(files)
			for cipher, name := range map[string]string{"IDEA": "IDEA", "BLOWFISH": "Blowfish", "TWOFISH": "Twofish", "CAMELLIA256": "Camellia-256"} {
				// Newer versions of GnuPG want leave to use the first two.
				d.sh(deliver+`csv 01 | encrypt $(gpg --dump-options | grep allow-old-cipher) --cipher-algo "$1" > pay_1.gpg; settle *`, cipher)
				_, stderr := d.exits(1, `tap-workday-raas --config config.json`)
				d.contains(stderr, "the cipher "+name)
			}
		})
	}
}
