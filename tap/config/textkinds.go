package config

import (
	"cmp"
	"encoding"
	"errors"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
)

// textKinds has a reader for each x-kind of the schema. The schema has no
// patterns or formats, because Airbyte would enforce them on untrimmed text.
//
// A reader gets trimmed text that is not empty. It returns "" for unset, and an
// error that never quotes the text. A kind with no reader is kept as it was typed.
var textKinds = map[string]func(text string) (string, error){
	"duration":       readAs[Duration],
	"moment":         readAs[Moment],
	"window":         readAs[Window],
	"zone":           readAs[Zone],
	"report_url":     readReportURL,
	"timeout":        readTimeout,
	"interval":       readAs[Interval],
	"endpoint":       readEndpoint,
	"drop_url":       readFilesURL,
	"batch_root":     readBatchRoot,
	"file_prefix":    readFilePrefix,
	"store_url":      readStoreURL,
	"store_endpoint": readStoreEndpoint,
	"key":            readKey,
	"prompt_value":   nil,
	"name":           nil,
	"exact":          nil,
}

func readAs[T any, P interface {
	*T
	encoding.TextUnmarshaler
}](text string) (string, error) {
	return text, P(new(T)).UnmarshalText([]byte(text))
}

// readTimeout follows other Singer taps: a bare number is seconds, and zero is
// the default.
func readTimeout(text string) (string, error) {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	var timeout Duration
	if err := timeout.UnmarshalText([]byte(text)); err != nil || timeout.Duration == 0 {
		return "", err
	}
	return text, nil
}

func readEndpoint(text string) (string, error) {
	_, err := parseSecure(text)
	return text, err
}

func readFilesURL(text string) (string, error) {
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Scheme != "file" && (u.Scheme != "sftp" || u.Hostname() == ""):
		return "", errors.New("must be sftp://host, sftp://host:port or file://")
	case u.User != nil:
		return "", errLoginInURL
	case u.Scheme == "file" && u.Host != "" && u.Host != "localhost":
		return "", errors.New("needs three slashes before a path, as in file:///mnt/drop")
	}
	return u.Scheme + text[len(u.Scheme):], nil
}

// folderPath reads a folder as the Meltano SDK does: what follows file:// is a path, which may be relative.
func folderPath(text string) (path string, isFolder bool) {
	scheme, path, isURL := strings.Cut(text, "://")
	if !isURL {
		return text, true
	}
	if drive := strings.TrimPrefix(path, "/"); filepath.VolumeName(drive) != "" {
		path = drive // file:///C:/folder
	}
	return cmp.Or(path, "."), strings.EqualFold(scheme, "file")
}

// readKey restores the line breaks of a key that was put on one line with \n.
func readKey(key string) (string, error) {
	if !strings.Contains(key, "\n") {
		key = strings.NewReplacer(`\r\n`, "\n", `\n`, "\n").Replace(key)
	}
	return key, nil
}
