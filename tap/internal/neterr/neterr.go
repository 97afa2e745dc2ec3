// Package neterr classifies a failure to connect, for HTTP and SFTP alike.
// The caller words it, since the fix names the caller's own settings.
package neterr

import (
	"errors"
	"net"
)

// Kind is why a connection failed.
type Kind int

// The kinds.
const (
	Other            Kind = iota // refused, reset, or not a network error
	UnknownName                  // the name server says that there is no such host
	NameServerFailed             // it gave no answer either way
	TimedOut
)

// Classify returns the kind of err.
func Classify(err error) Kind {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		return UnknownName
	} else if ok {
		return NameServerFailed
	}
	if slow, ok := errors.AsType[net.Error](err); ok && slow.Timeout() {
		return TimedOut
	}
	return Other
}
