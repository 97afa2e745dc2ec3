package filestore

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"

	sender "github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	openpgp "github.com/ProtonMail/go-crypto/openpgp/v2"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/filestore/sftptest"
)

func armoured(message []byte) []byte { return sftptest.Armour("PGP MESSAGE", message) }

func newKey(t testing.TB) (sftptest.PGPKey, openpgp.EntityList) {
	key := sftptest.NewPGPKey()
	keys, err := parsePGPKeys(key.Private, "")
	check(t, err)
	return key, keys
}

func unwrapAll(stored []byte, keys openpgp.EntityList) ([]byte, error) {
	r, err := unwrap(bytes.NewReader(stored), int64(len(stored)), keys)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

// encryptModern compresses, and uses AEAD in chunks so small that rows spans several.
func encryptModern(t testing.TB, key sftptest.PGPKey, content []byte) []byte {
	self, _ := key.Entity.PrimarySelfSignature()
	before := *self
	defer func() { *self = before }()
	self.SEIPDv2, self.PreferredCompression = true, []uint8{uint8(packet.CompressionZLIB)}
	var message bytes.Buffer
	w, err := sender.Encrypt(&message, []*sender.Entity{key.Entity}, nil, nil, &packet.Config{
		AEADConfig: &packet.AEADConfig{ChunkSize: 64}, DefaultCompressionAlgo: packet.CompressionZLIB,
	})
	check(t, err)
	_, err = w.Write(content)
	check(t, errors.Join(err, w.Close()))
	return message.Bytes()
}

func wrappings(t testing.TB, key sftptest.PGPKey, content []byte) map[string][]byte {
	return map[string][]byte{
		"gzip":                 sftptest.Gzip(content),
		"PGP":                  key.Encrypt(content),
		"PGP with AEAD":        encryptModern(t, key, content),
		"signed PGP":           key.SignAndEncrypt(content),
		"gzip, then PGP":       key.Encrypt(sftptest.Gzip(content)),
		"PGP, then gzip":       sftptest.Gzip(key.Encrypt(content)),
		"armour":               armoured(key.SignAndEncrypt(content)),
		"armour, then gzip":    sftptest.Gzip(armoured(key.Encrypt(content))),
		"armour saved by hand": slices.Concat([]byte(byteOrderMark), bytes.ReplaceAll(armoured(key.Encrypt(content)), []byte("\n"), []byte("\r\n")), []byte("\r\n\r\n")),
	}
}

func TestLayersComeOff(t *testing.T) {
	key, keys := newKey(t)
	for _, content := range [][]byte{nil, rows, noise(3 * layerBuffer)} {
		all := wrappings(t, key, content)
		half := len(content) / 2
		all["two gzip members"] = slices.Concat(sftptest.Gzip(content[:half]), sftptest.Gzip(content[half:]))
		for name, stored := range all {
			if got, err := unwrapAll(stored, keys); err != nil || !bytes.Equal(got, content) {
				t.Errorf("%s: got %d bytes and %v, want %d", name, len(got), err, len(content))
			}
		}
	}
}

func TestTextIsNeverTakenForPGP(t *testing.T) {
	for _, text := range []string{
		"État,Nom\n1,2", "\xc1rea,Nombre\n", "\xa3 Amount,ID\n", "\xc4\x00m\x00t\x00e\x00r\x00",
		byteOrderMark + "ID,Name\n", "\xff\xfeI\x00D\x00,\x00", "\xcaxPGP,Name\n", `{"Report_Entry":[]}`,
	} {
		if got, err := unwrapAll([]byte(text), nil); err != nil || string(got) != text {
			t.Errorf("%q: got %q and %v", text, got, err)
		}
	}
}

// A cut or a flip that touches only a wrapper's trimmings may still give every row.
func TestDamageNeverPassesForTheEnd(t *testing.T) {
	key, keys := newKey(t)
	for name, stored := range wrappings(t, key, rows) {
		for at := 24; at < len(stored); at++ {
			got, err := unwrapAll(stored[:at], keys)
			if !errors.Is(err, fault.Response) && (err != nil || !bytes.Equal(got, rows)) {
				t.Fatalf("%s, cut at %d of %d: got %q and %v", name, at, len(stored), got, err)
			}
			flipped := bytes.Clone(stored)
			flipped[at] ^= 0x10
			if got, err := unwrapAll(flipped, keys); err == nil && !bytes.Equal(got, rows) {
				t.Fatalf("%s, flipped at %d: got %q", name, at, got)
			}
		}
	}
}

func TestRefusedFiles(t *testing.T) {
	key, gzip := sftptest.NewPGPKey(), sftptest.Gzip
	message, signed := key.Encrypt(rows), key.SignAndEncrypt(rows)
	tampered := bytes.Clone(message)
	tampered[len(tampered)-1] ^= 1
	sessionKey := message[:2+int(message[1])]
	unprotected := slices.Concat(sessionKey, []byte{0xc9, 40}, noise(40))

	for name, test := range map[string]struct {
		stored []byte
		key    string
		code   *fault.Code
		says   string
	}{
		"a cut gzip stream":         {gzip(rows)[:30], "", fault.Response, `file "w": its gzip data is cut short`},
		"a failed integrity check":  {tampered, key.Private, fault.Response, "integrity check"},
		"a missing integrity check": {unprotected, key.Private, fault.Response, "without PGP's integrity check"},
		"two messages":              {slices.Concat(message, message), key.Private, fault.Response, "more than one message"},
		"two signed messages":       {slices.Concat(signed, signed), key.Private, fault.Response, "more than one message"},
		"two armoured messages":     {slices.Concat(armoured(message), []byte("\n"), armoured(message)), key.Private, fault.Response, "more data follows"},
		"no key":                    {message, "", fault.Config, "there is no key"},
		"another key":               {message, sftptest.NewPGPKey().Private, fault.Config, "not encrypted to the key"},
		"a key in place of rows":    {[]byte(key.Private), key.Private, fault.Response, "PGP key"},
		"a workbook":                {[]byte("PK\x03\x04rest"), "", fault.Response, "Excel"},
		"too many layers":           {gzip(gzip(gzip(gzip(gzip(rows))))), "", fault.Limit, "layers"},
		"expansion without end":     {gzip(bytes.Repeat(gzip(make([]byte, 1<<20)), 100)), "", fault.Limit, "expands"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			d := newStore(t, config.Files{URL: "file://", Directory: dir, Pattern: "*", PGPPrivateKey: test.key})
			r, err := d.Open(t.Context(), put(t, dir, "w", test.stored, noon))
			if err == nil {
				defer r.Close()
				_, err = io.Copy(io.Discard, r)
			}
			wantFault(t, err, test.code, test.says)
		})
	}
}

func FuzzUnwrap(f *testing.F) {
	key, keys := newKey(f)
	for _, stored := range wrappings(f, key, rows) {
		f.Add(stored)
	}
	f.Fuzz(func(t *testing.T, stored []byte) {
		if _, err := unwrapAll(stored, keys); err != nil && fault.From(err).Code == fault.Internal {
			t.Errorf("not a fault: %v", err)
		}
	})
}
