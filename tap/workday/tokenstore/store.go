// Package tokenstore keeps the refresh tokens that Workday rotates.
//
// Start from [Load]. Workday retires a token as it issues the next, so a lost
// one breaks the pipeline. Tokens go to token_file if that is set, and else into
// the config file, where no other byte changes. Writes are atomic, with mode 0600.
// A token is used only while its file is locked and there is room to replace it.
package tokenstore

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
)

// Store keeps the tokens of one config. It is safe for concurrent use.
type Store struct {
	cfg *config.Config

	mu       sync.Mutex
	original map[string]string // for any token, the one in the config that it descends from
	latest   map[string]string // by original token
}

// Load is [config.Load] and [Open].
func Load(sources []string) (*config.Config, *Store, error) {
	cfg, err := config.Load(sources)
	if err != nil {
		return nil, nil, err
	}
	s, err := Open(cfg)
	return cfg, s, err
}

// Open replaces each refresh token in a config by its successor in token_file, and returns the store for later rotations.
func Open(cfg *config.Config) (*Store, error) {
	s := &Store{cfg: cfg, original: map[string]string{}, latest: map[string]string{}}
	if cfg.TokenFile == "" {
		return s, nil
	}
	saved, err := readTokenFile(cfg.TokenFile, fault.Config)
	for _, login := range cfg.Logins() {
		if latest := saved.Latest[digest(login.RefreshToken)]; latest != "" {
			s.record(login.RefreshToken, latest)
			login.RefreshToken = latest
		}
	}
	return s, err
}

func (s *Store) record(old, rotated string) {
	original := cmp.Or(s.original[old], old)
	s.original[old], s.original[rotated], s.latest[original] = original, original, rotated
}

// ConfigWith returns the user's whole config on one line, with this and every
// earlier rotation applied. It is for Airbyte, which stores the config itself.
func (s *Store) ConfigWith(old, rotated string) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.record(old, rotated)
	doc, _ := json.Marshal(s.cfg.Written()) // it was decoded from JSON
	return s.replaceTokens(doc)
}

// Refresh hands use the latest successor of a token, the top level's or a control's, and saves the
// token that it returns. Other runs wait meanwhile, and then find that one.
func (s *Store) Refresh(ctx context.Context, token string, use func(latest string) (next string, err error)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.replace(ctx, func(path string, file *replacement) error {
		newest, update := s.newestInConfig, s.updatedConfig
		if s.cfg.TokenFile != "" {
			newest, update = s.newestInTokenFile, s.updatedTokenFile
		}
		latest, err := newest(path, cmp.Or(s.original[token], token))
		if err != nil {
			return err
		}
		s.record(token, latest)
		next, err := use(latest)
		if err != nil || next == latest {
			return err
		}
		s.record(latest, next)
		doc, err := update(path, next)
		if err != nil {
			return err
		}
		return file.commit(doc)
	})
}

// CheckWritable says why [Store.Refresh] would fail, or returns nil.
func (s *Store) CheckWritable(ctx context.Context) error {
	return s.replace(ctx, func(string, *replacement) error { return nil })
}

// replace calls write while the file is locked and its replacement is reserved.
func (s *Store) replace(ctx context.Context, write func(path string, file *replacement) error) error {
	path, err := s.path()
	if err != nil {
		return err
	}
	unlock, err := lock(ctx, path)
	if err != nil {
		return err
	}
	defer unlock()
	file, err := reserve(path)
	if err != nil {
		return err
	}
	defer file.discard()
	return write(path, file)
}

// path returns the file that tokens are saved to, with symbolic links resolved.
func (s *Store) path() (string, error) {
	const lost = "a rotated refresh token would be lost, because "
	path := s.cfg.TokenFile
	switch sources := s.cfg.Sources(); {
	case path != "":
	case os.Getenv("MELTANO_PROJECT_ROOT") != "" || os.Getenv("MELTANO_EXTRACTOR_NAME") != "":
		return "", fault.TokenNotSaved.Errorf(lost + "Meltano deletes its config file after each run")
	case len(sources) > 1:
		return "", fault.TokenNotSaved.Errorf(lost + "the config comes from several places")
	case len(sources) == 0 || sources[0] == config.EnvSource:
		return "", fault.TokenNotSaved.Errorf(lost + "the config does not come from a file")
	default:
		path = sources[0]
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fault.TokenNotSaved.Errorf(lost+"%s is not an ordinary file", path)
	}
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return path, nil
	}
	target, err := filepath.EvalSymlinks(path)
	return target, unwritable(path, err)
}

func unwritable(path string, err error) error {
	if err == nil {
		return nil
	}
	return fault.TokenNotSaved.Errorf("a rotated refresh token cannot be written to %s: %v", path, fault.WithoutPath(err)).
		WithFix("make sure that the file and its folder are writable and that the disk has room, or %s", fault.TokenNotSaved.Fix)
}
