package filestore

import (
	"cmp"
	"net"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
)

// location is where a folder is. The same path may be another folder to another account.
type location struct {
	address, username string // empty for a mounted folder
	dir               string
}

func locate(files config.Files) (location, error) {
	u, err := url.Parse(files.URL)
	switch {
	case err != nil || u.User != nil || u.Opaque != "" || u.RawQuery != "" || u.Fragment != "":
	case u.Scheme == "file" && (u.Host == "" || u.Host == "localhost"):
		return location{dir: localPath(u.Path, files.Directory)}, nil
	case u.Scheme == "sftp" && u.Hostname() != "":
		address := net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "22"))
		return location{address, files.Username, remotePath(u.Path, files.Directory)}, nil
	}
	return location{}, fault.Config.Errorf("files.url is not sftp://host, sftp://host:port or file:///folder").
		WithFix("correct files.url; the login goes in files.username, and the folder in files.directory")
}

// DeletesOnDownload says whether the server is known to delete a file once it has been downloaded, as Workday's own does.
func DeletesOnDownload(files config.Files) bool {
	at, _ := locate(files) // New reports a wrong URL
	host, _, _ := net.SplitHostPort(strings.ToLower(at.address))
	return files.DeletedOnDownload || strings.HasSuffix(host, ".workday.com") || strings.HasSuffix(host, ".myworkday.com")
}

func remotePath(inURL, directory string) string {
	if path.IsAbs(directory) || inURL == "/" {
		return path.Clean(directory)
	}
	return path.Clean(path.Join(inURL, directory))
}

func localPath(inURL, directory string) string {
	if filepath.IsAbs(directory) {
		return filepath.Clean(directory)
	}
	if drive := strings.TrimPrefix(inURL, "/"); filepath.IsAbs(drive) {
		inURL = drive // file:///C:/drop
	}
	return filepath.Clean(filepath.Join(inURL, directory))
}

func (s location) String() string {
	switch {
	case s.address == "":
		return s.dir
	case s.dir == ".":
		return "the login folder on " + s.address
	default:
		return s.dir + " on " + s.address
	}
}

// Where gives the folder that the settings lead to, as a URL. On a server, /~ stands for the login folder.
func Where(files config.Files) string {
	at, err := locate(files)
	if err != nil {
		return ""
	}
	dir := filepath.ToSlash(at.dir)
	if at.address == "" {
		if absolute, err := filepath.Abs(at.dir); err == nil {
			dir = filepath.ToSlash(absolute)
		}
		return "file://" + path.Join("/", dir)
	}
	if !path.IsAbs(dir) {
		dir = strings.TrimSuffix("/~/"+dir, "/.")
	}
	return "sftp://" + strings.TrimSuffix(at.address, ":22") + dir
}

// Shared returns the first of these files that other settings match too.
func (s *Store) Shared(files []File, other config.Files) (File, bool) {
	at, err := locate(other)
	pattern, patternErr := compilePattern(other.Pattern)
	if err != nil || patternErr != nil || at != s.conn.location {
		return File{}, false
	}
	for _, file := range files {
		if pattern.MatchString(file.Name) {
			return file, true
		}
	}
	return File{}, false
}
