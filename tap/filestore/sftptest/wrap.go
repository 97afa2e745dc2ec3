package sftptest

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// PGPKey is a key pair that files can be encrypted to.
type PGPKey struct {
	Private string // armoured, with no passphrase
	Entity  *openpgp.Entity
}

// NewPGPKey makes a key pair.
func NewPGPKey() PGPKey {
	entity := must(openpgp.NewEntity("Warehouse", "", "warehouse@example.com", &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA}))
	var private bytes.Buffer
	if err := entity.SerializePrivate(&private, nil); err != nil {
		panic(err)
	}
	return PGPKey{string(Armour("PGP PRIVATE KEY BLOCK", private.Bytes())), entity}
}

// Encrypt returns content as a binary PGP message.
func (k PGPKey) Encrypt(content []byte) []byte {
	return wrap(content, func(w io.Writer) (io.WriteCloser, error) {
		return openpgp.Encrypt(w, []*openpgp.Entity{k.Entity}, nil, nil, nil)
	})
}

// SignAndEncrypt is Encrypt with a signature by the same key.
func (k PGPKey) SignAndEncrypt(content []byte) []byte {
	return wrap(content, func(w io.Writer) (io.WriteCloser, error) {
		return openpgp.Encrypt(w, []*openpgp.Entity{k.Entity}, k.Entity, nil, nil)
	})
}

// Armour returns binary PGP data as text of a kind such as "PGP MESSAGE".
func Armour(kind string, content []byte) []byte {
	return wrap(content, func(w io.Writer) (io.WriteCloser, error) { return armor.Encode(w, kind, nil) })
}

// Gzip returns content compressed.
func Gzip(content []byte) []byte {
	return wrap(content, func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil })
}

func wrap(content []byte, wrapper func(io.Writer) (io.WriteCloser, error)) []byte {
	var wrapped bytes.Buffer
	w := must(wrapper(&wrapped))
	_, err := w.Write(content)
	return must(&wrapped, errors.Join(err, w.Close())).Bytes()
}
