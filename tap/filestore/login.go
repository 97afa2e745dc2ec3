package filestore

import (
	"errors"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
)

var errAskedMore = errors.New("the server asks for more than a password")

// login is one attempt to sign in. It offers the key once and the password
// once, because servers lock an account after a few failures.
type login struct {
	key      ssh.Signer // nil if absent or already tried
	password string     // empty if absent or already tried
	started  bool
}

// next chooses among the methods that the server allows, or gives up with nil.
func (l *login) next(server *ssh.ClientAuthContext) (method ssh.AuthMethod, _ error) {
	l.started = true
	allows := func(name string) bool { return slices.Contains(server.AllowedMethods, name) }
	switch {
	case l.key != nil && allows("publickey"):
		method, l.key = ssh.PublicKeys(l.key), nil
	case l.password != "" && allows("password"):
		method, l.password = ssh.Password(l.password), ""
	case l.password != "" && allows("keyboard-interactive"):
		method, l.password = answerOnce(l.password), ""
	}
	return method, nil
}

func answerOnce(password string) ssh.KeyboardInteractiveChallenge {
	answers := []string{password}
	return func(_, _ string, questions []string, _ []bool) (given []string, _ error) {
		if len(questions) > len(answers) {
			return nil, errAskedMore
		}
		given, answers = answers[:len(questions)], answers[len(questions):]
		return given, nil
	}
}

// wasRefused tells a refusal from a connection that broke. x/crypto has no
// types for these errors.
func (l *login) wasRefused(err error) bool {
	says := func(text string) bool { return strings.Contains(err.Error(), text) }
	const tooManyConnections = "ssh: disconnect, reason 12:"
	dismissed := says("ssh: disconnect") && !says(tooManyConnections)
	return l.started && (says("unable to authenticate") || dismissed || errors.Is(err, errAskedMore))
}
