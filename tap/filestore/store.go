// Package filestore reads the files that Workday delivers to an SFTP server or a
// mounted folder.
//
// Start with [New], then [Store.List] and [Store.Open]. A file is read with its gzip
// and PGP layers removed, and nothing is written to disk. A reader reaches io.EOF
// only if the file was whole, passed its integrity checks and did not change. No
// credential goes to a server whose host key is not trusted.
//
// Each call is one attempt. [fault.Server] and [fault.Cut] may be retried, and
// the next call connects again. A cancelled context gives its own error.
package filestore

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	openpgp "github.com/ProtonMail/go-crypto/openpgp/v2"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
)

// File is a file as it was when it was listed.
type File struct {
	Name     string
	Size     int64
	Modified time.Time // in UTC; SFTP gives whole seconds
}

func fileOf(name string, info fs.FileInfo) File {
	return File{name, info.Size(), info.ModTime().UTC()}
}

// Store is one folder. It is safe for concurrent use, over one connection.
type Store struct {
	conn    *connection
	pattern *regexp.Regexp
	pgpKeys openpgp.EntityList
}

// New checks the settings and reads the keys, without connecting. The server
// may keep any one answer waiting for idle.
func New(files config.Files, idle time.Duration, accounts *Accounts) (*Store, error) {
	conn, connErr := newConnection(files, idle, accounts)
	pattern, patternErr := compilePattern(files.Pattern)
	pgpKeys, pgpErr := parsePGPKeys(files.PGPPrivateKey, files.PGPPassphrase)
	if err := errors.Join(connErr, patternErr, pgpErr); err != nil {
		return nil, err
	}
	return &Store{conn, pattern, pgpKeys}, nil
}

// Close disconnects for good. It may be called again.
func (s *Store) Close() { s.conn.close() }

// Listing is what a folder holds.
type Listing struct {
	Files   []File // the finished files that match the pattern, oldest first and then by name
	Uploads []File // those that will match once they are renamed
	Others  int    // how many files do not match
}

// List lists the folder. A link counts as the file that it points to.
func (s *Store) List(ctx context.Context) (l Listing, _ error) {
	session, err := s.conn.session(ctx)
	if err != nil {
		return l, err
	}
	entries, err := call(ctx, session, session.folder.list)
	if err != nil {
		return l, session.explain(err, "list the files")
	}
	for _, info := range entries {
		name := info.Name()
		final := finalName(name)
		if !s.pattern.MatchString(final) {
			if !info.IsDir() && !strings.HasPrefix(name, ".") {
				l.Others++
			}
			continue
		}
		if final != name {
			l.Uploads = append(l.Uploads, fileOf(name, info))
			continue
		}
		if info.Mode()&fs.ModeSymlink != 0 {
			if info, err = session.stat(ctx, name); errors.Is(err, fs.ErrNotExist) {
				continue
			} else if err != nil {
				return Listing{}, session.explain(err, "follow the link %q", name)
			}
		}
		if info.Mode().IsRegular() {
			l.Files = append(l.Files, fileOf(name, info))
		}
	}
	slices.SortFunc(l.Files, func(a, b File) int {
		return cmp.Or(a.Modified.Compare(b.Modified), cmp.Compare(a.Name, b.Name))
	})
	// A folder that changes while it is listed can show a file twice.
	l.Files = slices.Compact(l.Files)
	return l, nil
}

// Open returns a file's decoded bytes. Its errors, and the reader's, name the file. One that
// is no longer as listed, or is gone before it has been read, is [fault.FileChanging].
func (s *Store) Open(ctx context.Context, file File) (*Reader, error) {
	session, err := s.conn.session(ctx)
	if err != nil {
		return nil, err
	}
	return openReader(startDownload(ctx, session, file), s.pgpKeys)
}

// ErrDeleted says that the server deleted a file as its download ended.
var ErrDeleted = fault.Config.Errorf("the server deleted the file as soon as it was downloaded, so no sync will load its rows").About("files").
	WithFix("have Workday deliver the file again, and set files.deleted_on_download, so that only a sync opens files")

// Borrow is [Store.Open] for a run that must leave the file for a sync. Even if it fails, the caller
// must call giveBack, which ends the download and fails with [ErrDeleted] if that has cost the file.
func (s *Store) Borrow(ctx context.Context, file File) (_ *Reader, giveBack func() error, _ error) {
	session, err := s.conn.session(ctx)
	if err != nil {
		return nil, func() error { return nil }, err
	}
	d := startDownload(ctx, session, file)
	r, err := openReader(d, s.pgpKeys)
	return r, func() error { return d.checkKept(ctx) }, err
}

// Remove deletes a file, unless it is no longer as listed: that is
// [fault.FileChanging]. A file that is already gone is no error.
func (s *Store) Remove(ctx context.Context, file File) error {
	session, err := s.conn.session(ctx)
	if err != nil {
		return err
	}
	info, err := session.stat(ctx, file.Name)
	if err == nil {
		if !file.matches(info) {
			return fault.FileChanging.Errorf("%q changed after it was loaded, so it was not deleted", file.Name)
		}
		_, err = call(ctx, session, func() (any, error) { return nil, session.folder.remove(file.Name) })
	}
	switch {
	case err == nil, errors.Is(err, fs.ErrNotExist):
		return nil
	case isRefusal(err):
		// A read-only or locked folder answers with a bare "failure".
		return fault.Access.Errorf("cannot delete %q in %s: %s", file.Name, session.place, reason(err)).
			WithFix("let the account delete files in that folder, or turn delete_after_load off")
	default:
		return session.explain(err, "delete %q", file.Name)
	}
}

func (f File) matches(info fs.FileInfo) bool {
	return info.Mode().IsRegular() && f.Size == info.Size() && f.Modified.Equal(info.ModTime())
}

// compilePattern treats * and ? as wildcards. Brackets are common in the names
// of reports, so they stand for themselves.
func compilePattern(pattern string) (*regexp.Regexp, error) {
	wildcards := strings.NewReplacer(`\*`, `.*`, `\?`, `.`, `\\`, `\\`)
	compiled, err := regexp.Compile(`(?s)^` + wildcards.Replace(regexp.QuoteMeta(pattern)) + `$`)
	if err != nil || pattern == "" || strings.Contains(pattern, "/") {
		return nil, fault.Config.Errorf("files.pattern is not a file name").
			WithFix("give a name such as workers_*.csv, and put its folder in files.directory")
	}
	return compiled, nil
}

// finalName takes off the ending that a file has during its upload.
func finalName(name string) string {
	switch ending := path.Ext(name); strings.ToLower(ending) {
	case ".part", ".filepart", ".tmp":
		return strings.TrimSuffix(name, ending)
	}
	return name
}
