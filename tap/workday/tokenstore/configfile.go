package tokenstore

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/jsonfile"
)

// newestInConfig reads the file again, since another run may have rotated the token.
// If the login cannot be found there, the token is the one that this run knows.
func (s *Store) newestInConfig(path, original string) (string, error) {
	if now, err := config.Load([]string{path}); err == nil {
		was, is := s.cfg.Logins(), now.Logins()
		for i := range min(len(was), len(is)) {
			if was[i].RefreshToken == original && was[i].ClientID == is[i].ClientID && was[i].TokenEndpoint == is[i].TokenEndpoint && is[i].RefreshToken != "" {
				return is[i].RefreshToken, nil
			}
		}
	}
	return cmp.Or(s.latest[original], original), nil
}

// updatedConfig reads the file again, so that edits made during the run are kept.
func (s *Store) updatedConfig(path, rotated string) ([]byte, error) {
	doc, err := jsonfile.Read(path, config.MaxSize, fault.TokenNotSaved)
	if err != nil {
		return nil, err
	}
	updated := s.replaceTokens(doc)
	if bytes.Equal(updated, doc) && !bytes.Contains(doc, []byte(rotated)) {
		return nil, fault.TokenNotSaved.Errorf("the refresh token in %s was replaced during the run, so the rotated one was not saved over it", path).
			WithFix("run again, which uses the token that is in the file now")
	}
	return updated, nil
}

// replaceTokens brings each refresh_token in valid JSON up to date, and changes
// no other byte. It also looks inside strings that hold JSON, as reports may.
func (s *Store) replaceTokens(doc []byte) []byte {
	var updated []byte
	var copied int64
	decoder := jsontext.NewDecoder(bytes.NewBuffer(doc))
	for {
		before := decoder.InputOffset()
		token, err := decoder.ReadToken()
		if err != nil {
			return append(updated, doc[copied:]...)
		}
		text := token.String()
		newer := text
		if _, read := decoder.StackIndex(decoder.StackDepth()); read%2 == 0 && decoder.StackPointer().LastToken() == "refresh_token" {
			newer = cmp.Or(s.latest[s.original[strings.TrimSpace(text)]], text)
		} else if token.Kind() == '"' && config.HoldsJSON(text) {
			newer = string(s.replaceTokens([]byte(text)))
		}
		if newer != text {
			start := int64(len(doc) - len(bytes.TrimLeft(doc[before:], ":, \t\r\n")))
			updated, _ = jsontext.AppendQuote(append(updated, doc[copied:start]...), newer)
			copied = decoder.InputOffset()
		}
	}
}
