package filestore

import (
	"bytes"
	"crypto/x509"
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	openpgp "github.com/ProtonMail/go-crypto/openpgp/v2"
	"golang.org/x/crypto/ssh"

	"tap-workday-raas/tap/fault"
)

const (
	maxKeyFile = 1 << 20
	keyStart   = "-----BEGIN "
)

// keyBytes returns the key that a setting holds, or that it gives the path of.
// No error may quote the setting: what is not a path may be a mangled key.
func keyBytes(name, setting string) ([]byte, error) {
	if strings.Contains(setting, keyStart) {
		return []byte(fixLineBreaks(setting)), nil
	}
	key, err := readKeyFile(setting)
	if err != nil {
		return nil, fault.Config.Errorf("files.%s is neither a key nor the path of a file that can be read", name).
			WithFix("paste the whole key with its BEGIN and END lines, or give the path of its file")
	}
	if bytes.Contains(key, []byte(keyStart)) {
		key = []byte(fixLineBreaks(string(key)))
	}
	return key, nil
}

func readKeyFile(path string) ([]byte, error) {
	file, err := os.Open(strings.TrimSpace(path))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxKeyFile))
}

// fixLineBreaks undoes what forms, YAML and environment variables do to line breaks.
func fixLineBreaks(text string) string {
	breaks := regexp.MustCompile(`[ \t]*(\r|\\r)?(\n|\\n)[ \t]*`)
	return breaks.ReplaceAllString(strings.TrimLeft(text, byteOrderMark+" \t")+"\n", "\n")
}

func parseSSHKey(setting, passphrase string) (ssh.Signer, error) {
	if setting == "" {
		return nil, nil
	}
	text, err := keyBytes("private_key", setting)
	if err != nil {
		return nil, err
	}
	key, err := ssh.ParsePrivateKey(text)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		if passphrase == "" {
			return nil, lockedKey("private_key", "passphrase")
		}
		key, err = ssh.ParsePrivateKeyWithPassphrase(text, []byte(passphrase))
	}
	switch {
	case errors.Is(err, x509.IncorrectPasswordError):
		return nil, lockedKey("private_key", "passphrase")
	case err != nil:
		return nil, fault.Config.Errorf("files.private_key is not an SSH private key in OpenSSH or PEM form").
			WithFix("give the private key, not the .pub file, with its line breaks; PuTTYgen exports a .ppk key in OpenSSH form")
	}
	return key, nil
}

func parsePGPKeys(setting, passphrase string) (openpgp.EntityList, error) {
	if setting == "" {
		return nil, nil
	}
	text, err := keyBytes("pgp_private_key", setting)
	if err != nil {
		return nil, err
	}
	keys, err := readKeyRing(text)
	keys = slices.DeleteFunc(keys, func(key *openpgp.Entity) bool { return key.PrivateKey == nil })
	if err != nil || len(keys) == 0 {
		return nil, fault.Config.Errorf("files.pgp_private_key is not a PGP private key").
			WithFix("give the output of gpg --export-secret-keys --armor, with its line breaks; the public key is for Workday")
	}
	for _, key := range keys {
		if key.DecryptPrivateKeys([]byte(passphrase)) != nil {
			return nil, lockedKey("pgp_private_key", "pgp_passphrase")
		}
	}
	return keys, nil
}

// readKeyRing takes several armoured blocks, as there are while a key is rotated.
func readKeyRing(text []byte) (openpgp.EntityList, error) {
	blocks := strings.Split(string(text), keyStart)[1:]
	if len(blocks) == 0 {
		return openpgp.ReadKeyRing(bytes.NewReader(text))
	}
	var keys openpgp.EntityList
	for _, block := range blocks {
		more, err := openpgp.ReadArmoredKeyRing(strings.NewReader(keyStart + block))
		if err != nil {
			return nil, err
		}
		keys = append(keys, more...)
	}
	return keys, nil
}

func lockedKey(key, passphrase string) error {
	return fault.Config.Errorf("files.%s is locked, and files.%s is missing or wrong", key, passphrase).
		WithFix("set files.%s to the key's passphrase", passphrase)
}
