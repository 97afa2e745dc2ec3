package filestore

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/ProtonMail/go-crypto/openpgp/armor"
	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	openpgp "github.com/ProtonMail/go-crypto/openpgp/v2"

	"tap-workday-raas/tap/fault"
)

const (
	pgpDamage     = "its PGP data is cut short, fails the integrity check, or holds more than one message"
	pgpKeyFix     = "set files.pgp_private_key to the private half of the key that Workday encrypts to"
	byteOrderMark = "\uFEFF"

	// maxArmourTail is the room for a checksum, the END line and blank lines.
	maxArmourTail = 4 << 10
	// maxSessionKeys is the room for the session keys that a message starts with.
	maxSessionKeys = 4 << 10
)

func isArmoured(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(head, byteOrderMark+" \t\r\n"), []byte("-----BEGIN PGP "))
}

// isPGP recognises the first packet of a binary message (RFC 9580, section 4).
// A letter such as É looks like a packet's tag, so the byte that opens the
// packet's body must fit too, and no text holds those.
func isPGP(head []byte) bool {
	const longestHeader = 6
	if len(head) <= longestHeader || head[0]&0x80 == 0 {
		return false
	}
	tag, lengthBytes := head[0]&0x3f, 1
	switch {
	case head[0]&0x40 == 0:
		tag, lengthBytes = tag>>2, []int{1, 2, 4, 0}[tag&3]
	case head[1] == 255:
		lengthBytes = 5
	case head[1] >= 192 && head[1] < 224:
		lengthBytes = 2
	}
	body := head[1+lengthBytes:]
	switch tag {
	case 1, 2, 3, 4: // a session key or a signature, then its version
		return body[0] >= 2 && body[0] <= 6
	case 8: // compressed data, then its algorithm
		return body[0] >= 1 && body[0] <= 3
	case 10: // a marker
		return bytes.HasPrefix(body, []byte("PGP")) && head[lengthBytes] == 3
	}
	return false
}

func decryptArmoured(in *bufio.Reader, keys openpgp.EntityList) (io.Reader, error) {
	if head, _ := in.Peek(len(byteOrderMark)); string(head) == byteOrderMark {
		_, _ = in.Discard(len(byteOrderMark))
	}
	block, err := armor.Decode(in)
	if err != nil {
		return nil, damageFault(err, pgpDamage)
	}
	if block.Type != "PGP MESSAGE" {
		return nil, fault.Response.Errorf("it is a PGP key, signature or clear-signed text, not an encrypted report").
			WithFix("narrow files.pattern to the reports, and have them encrypted or left plain")
	}
	body := &layer{content: block.Body, damage: pgpDamage, atEnd: func() error {
		tail, err := in.Peek(maxArmourTail)
		if len(tail) == maxArmourTail || bytes.Contains(tail, []byte("-----BEGIN")) {
			return fault.Response.Errorf("more data follows the end of its PGP message").
				WithFix("have each delivery written to a file of its own")
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	}}
	return decrypt(bufio.NewReaderSize(body, in.Size()), keys)
}

// decrypt opens one message. Version 2 of the library reads on to the end of
// its input, so outer layers run their checks and a second message is an error,
// not lost rows. A signature is ignored: no setting names a signer.
func decrypt(in *bufio.Reader, keys openpgp.EntityList) (io.Reader, error) {
	head, _ := in.Peek(maxSessionKeys) // the next read returns any error again
	head = bytes.Clone(head)
	// Senders often encrypt to a primary key whatever its flags say it is for.
	message, err := openpgp.ReadMessage(in, keys, nil, &packet.Config{InsecureAllowDecryptionWithSigningKeys: true})
	switch {
	case errors.Is(err, pgperrors.ErrKeyIncorrect) && len(keys) == 0:
		return nil, fault.Config.Errorf("it is encrypted with PGP, and there is no key to decrypt it").WithFix(pgpKeyFix)
	case errors.Is(err, pgperrors.ErrKeyIncorrect):
		if cipher := unsupportedCipher(head, keys); cipher != "" {
			return nil, fault.Response.Errorf("it is encrypted with the cipher %s, which is not supported", cipher).
				WithFix("have the sender encrypt with AES, and deliver the file again")
		}
		return nil, fault.Config.Errorf("it is not encrypted to the key in files.pgp_private_key").WithFix(pgpKeyFix)
	case errors.Is(err, pgperrors.UnsupportedError("message is not integrity protected")):
		return nil, fault.Response.Errorf("it is encrypted without PGP's integrity check, so damage would go unseen").
			WithFix("turn the integrity check on in the delivery's PGP settings, and deliver the file again")
	case err != nil:
		return nil, damageFault(err, pgpDamage)
	}
	return &layer{content: message.UnverifiedBody, damage: pgpDamage}, nil
}

// unsupportedCipher names the cipher of a message that the library takes for one to another key (RFC 9580, section 9.3).
func unsupportedCipher(head []byte, keys openpgp.EntityList) string {
	names := map[packet.CipherFunction]string{1: "IDEA", 4: "Blowfish", 10: "Twofish", 11: "Camellia-128", 12: "Camellia-192", 13: "Camellia-256"}
	for packets := packet.NewReader(bytes.NewReader(head)); ; {
		next, _ := packets.Next()
		sessionKey, ok := next.(*packet.EncryptedKey)
		if !ok {
			return ""
		}
		for _, entity := range keys {
			private := []*packet.PrivateKey{entity.PrivateKey}
			for _, subkey := range entity.Subkeys {
				private = append(private, subkey.PrivateKey)
			}
			for _, key := range private {
				// Decrypt sets the cipher before it refuses it.
				if key != nil && !key.Dummy() && sessionKey.Decrypt(key, nil) != nil && names[sessionKey.CipherFunc] != "" {
					return names[sessionKey.CipherFunc]
				}
			}
		}
	}
}
