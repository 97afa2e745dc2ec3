package filestore

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"tap-workday-raas/tap/fault"
)

// maxHostKeys is how many types of host key there are to ask a server for.
const maxHostKeys = 5

// trustedKeys are the host keys that a server may show.
type trustedKeys struct {
	source       string // for messages
	fingerprints []string
	types        []string // of the keys that are known in full
	revoked      []string // fingerprints
}

func (t *trustedKeys) add(key ssh.PublicKey) {
	t.fingerprints = append(t.fingerprints, ssh.FingerprintSHA256(key))
	t.types = append(t.types, key.Type())
}

// parseHostKey finds the keys and fingerprints in the setting, or in the file that it names. That covers
// .pub files and the output of ssh-keygen -l. Lines as in known_hosts count only for the hosts that they name.
func parseHostKey(setting, address string) (*trustedKeys, error) {
	if setting == "" {
		return nil, nil
	}
	if content, err := readKeyFile(setting); err == nil {
		setting = string(content)
	}
	t := &trustedKeys{source: "files.host_key"}
	var hostLines []string
	for line := range strings.Lines(fixLineBreaks(setting)) {
		words := strings.Fields(line)
		for i, word := range words {
			blob, _ := base64.StdEncoding.DecodeString(word)
			switch key, err := ssh.ParsePublicKey(blob); {
			case strings.HasPrefix(line, "#"), words[0] == "@cert-authority":
			case err == nil && words[0] == "@revoked":
				t.revoked = append(t.revoked, ssh.FingerprintSHA256(key))
			case err == nil && i > 1: // there is more before the key than its type
				hostLines = append(hostLines, line)
			case err == nil:
				t.add(key)
			case strings.HasPrefix(word, "SHA256:"):
				t.fingerprints = append(t.fingerprints, strings.TrimRight(word, "=."))
			}
		}
	}
	if len(hostLines) > 0 {
		return t, t.addLines(strings.Join(hostLines, ""), address)
	}
	if len(t.fingerprints)+len(t.revoked) == 0 {
		return nil, fault.Config.Errorf("files.host_key is neither a public key nor a SHA256 fingerprint").
			WithFix("give a line that ssh-keyscan prints for the server, or a fingerprint that starts with SHA256:")
	}
	return t, nil
}

// addLines goes through a file, since the library reads nothing else.
func (t *trustedKeys) addLines(lines, address string) error {
	file, err := os.CreateTemp("", "known_hosts")
	if err == nil {
		defer os.Remove(file.Name())
		_, err = file.WriteString(lines)
		err = errors.Join(err, file.Close(), t.addFile(file.Name(), address))
	}
	if err != nil {
		return fault.Config.Errorf("cannot read the known_hosts lines in files.host_key: %v", err).
			WithFix("give the server's key with no host before it, or its fingerprint")
	}
	return nil
}

// knownHosts returns the keys that ~/.ssh/known_hosts lists for an address.
func knownHosts(address string) (*trustedKeys, error) {
	t := &trustedKeys{source: "~/.ssh/known_hosts"}
	home, homeErr := os.UserHomeDir()
	if homeErr != nil {
		return t, nil //nolint:nilerr // with no home folder, no host is known
	}
	if err := t.addFile(filepath.Join(home, ".ssh", "known_hosts"), address); err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, fault.Config.Errorf("cannot read %s: %v", t.source, err).WithFix("mend that file, or set files.host_key")
	}
	return t, nil
}

// addFile trusts the keys that a known_hosts file lists for an address, and does not revoke.
func (t *trustedKeys) addFile(path, address string) error {
	check, err := knownhosts.New(path)
	if err != nil {
		return err
	}
	// The library lists a host's keys only when it is shown one that is wrong.
	wrongKey, _ := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize)) // fails only for another size
	if listed, ok := errors.AsType[*knownhosts.KeyError](check(address, &net.TCPAddr{}, wrongKey)); ok {
		for _, known := range listed.Want {
			if revoked := check(address, &net.TCPAddr{}, known.Key); revoked == nil {
				t.add(known.Key)
			}
		}
	}
	return nil
}

func (t *trustedKeys) accepts(key ssh.PublicKey) bool {
	fingerprint := ssh.FingerprintSHA256(key)
	return slices.Contains(t.fingerprints, fingerprint) && !slices.Contains(t.revoked, fingerprint)
}

// hasBareFingerprint reports whether the trusted key may be of any type.
func (t *trustedKeys) hasBareFingerprint() bool { return len(t.fingerprints) > len(t.types) }

// algorithms lists the host key algorithms to offer. A server shows one of its
// keys only, so the types that are trusted come first, and those of the keys
// already rejected are left out.
func (t *trustedKeys) algorithms(rejected []ssh.PublicKey) []string {
	var first, rest []string
	for _, algorithm := range []string{
		ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521,
		ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256, ssh.KeyAlgoRSA,
	} {
		keyType := algorithm
		if strings.HasPrefix(algorithm, "rsa-") {
			keyType = ssh.KeyAlgoRSA
		}
		switch {
		case slices.ContainsFunc(rejected, func(key ssh.PublicKey) bool { return key.Type() == keyType }):
		case slices.Contains(t.types, keyType):
			first = append(first, algorithm)
		default:
			rest = append(rest, algorithm)
		}
	}
	return append(first, rest...)
}

func (t *trustedKeys) refusal(address string, shown []ssh.PublicKey) error {
	var keys []string
	for _, key := range shown {
		keys = append(keys, ssh.FingerprintSHA256(key)+" ("+key.Type()+")")
	}
	problem := "is not a known server in " + t.source
	if slices.Contains(t.revoked, ssh.FingerprintSHA256(shown[0])) {
		problem = "has a host key that is revoked in " + t.source
	} else if len(t.fingerprints) > 0 {
		problem = "does not have the host key in " + t.source
	}
	return fault.Certificate.Errorf("%s %s: it shows %s", address, problem, strings.Join(keys, ", ")).
		WithFix("confirm the fingerprint with whoever runs the server, then put it in files.host_key")
}
