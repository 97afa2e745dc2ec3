//go:build !linux

package file

import (
	"errors"
	"os"
)

// Only Linux has files with no name.
func createLinkable(string) (_ *os.File, ok bool) { return nil, false }

func giveName(*os.File, string) error { return errors.ErrUnsupported }
