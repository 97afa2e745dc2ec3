// Package objectstore keeps the files of one stream in a folder or in an S3 bucket.
//
// Start at [New]. A file appears whole or not at all, and a lock outlives no run.
package objectstore

import (
	"context"
	"io"
	"net/http"
	"strings"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
)

// Storage is one flat list of files. Each of its errors is a fault that names the place.
type Storage interface {
	// String says where it is, for messages.
	String() string
	// Lock keeps other runs out until Unlock. It fails if one is there.
	Lock(context.Context) error
	// Unlock does nothing without a lock.
	Unlock()
	// List gives the names in any order, and none for a place that has not been made yet.
	List(context.Context) ([]string, error)
	Open(ctx context.Context, name string) (io.ReadCloser, error)
	// Put stores a file. Once it has returned, the file outlasts a crash.
	Put(ctx context.Context, name string, content *io.SectionReader) error
	Delete(ctx context.Context, name string) error
}

// New gives the part of a change store that has this name. It makes no request.
func New(settings config.ChangeStore, name string, transport http.RoundTripper) (Storage, error) {
	if path, isS3 := strings.CutPrefix(settings.URL, "s3://"); isS3 {
		return newBucket(settings, path, name, transport)
	}
	return newFolder(settings.URL, name), nil
}

func inUse(s Storage) error {
	return fault.StoreUnavailable.Errorf("another run is using the change store %s", s).
		WithFix("run again once that run has ended, and schedule runs so that they do not overlap")
}
