package tokenstore

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/jsonfile"
)

// tokenFile maps the digest of a token in the config to its latest successor.
// A token newly pasted into the config has no entry, so it is used as it is.
type tokenFile struct {
	Latest map[string]string `json:"refresh_tokens"`
}

func digest(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

// readTokenFile refuses a file that holds anything else, so that it is never overwritten.
func readTokenFile(path string, code *fault.Code) (tokenFile, error) {
	var saved tokenFile
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return saved, nil
	}
	doc, err := jsonfile.Read(path, config.MaxSize, code)
	if doc == nil {
		return saved, err
	}
	decoder := json.NewDecoder(bytes.NewReader(doc))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&saved) != nil {
		return saved, code.Errorf("token_file %s holds something other than saved tokens", path).WithFix("set token_file to a path of its own; the tap creates the file")
	}
	return saved, nil
}

func (s *Store) newestInTokenFile(path, original string) (string, error) {
	saved, err := readTokenFile(path, fault.TokenNotSaved)
	return cmp.Or(saved.Latest[digest(original)], s.latest[original], original), err
}

func (s *Store) updatedTokenFile(path, rotated string) ([]byte, error) {
	saved, err := readTokenFile(path, fault.TokenNotSaved)
	if err != nil {
		return nil, err
	}
	if saved.Latest == nil {
		saved.Latest = map[string]string{}
	}
	saved.Latest[digest(s.original[rotated])] = rotated
	return json.MarshalIndent(saved, "", "  ")
}
