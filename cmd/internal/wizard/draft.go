package wizard

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
	"github.com/tidwall/gjson"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/jsonfile"
	"tap-workday-raas/tap/workday"
	"tap-workday-raas/tap/workday/tokenstore"
)

// draft is what is to be added to a config file. The file is read again each
// time, since a rotated token or another editor may have changed it.
type draft struct {
	path  string
	found configJSON // the file at the start

	variables config.Variables
	fromEnv   configJSON // the part of the login that they give: used, and not written
	needsEnv  bool       // the config is not whole without them

	settings configJSON
	reports  []entry
	rotated  bool // a token was rotated, so the login is already in the file
}

// openDraft refuses a file that could not be saved, before any question is asked.
func openDraft(path string, variables config.Variables) (_ *draft, err error) {
	d := &draft{path: path, variables: variables}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		d.path = target
	}
	if info, err := os.Stat(d.path); err == nil && !info.Mode().IsRegular() || path == config.EnvSource {
		return nil, fault.Usage.Errorf("%s is not an ordinary file", path).WithFix("pass --config with the path of a file")
	}
	if d.found, err = d.read(); err != nil {
		return nil, err
	}
	probe, err := os.CreateTemp(filepath.Dir(d.path), "")
	if err != nil {
		return nil, d.unwritable(err)
	}
	return d, d.unwritable(errors.Join(probe.Close(), os.Remove(probe.Name())))
}

func (d *draft) read() (configJSON, error) {
	if _, err := os.Stat(d.path); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	saved, err := jsonfile.Read(d.path, config.MaxSize, fault.Config)
	if saved == nil {
		return "", err
	}
	if !gjson.ParseBytes(saved).IsObject() {
		return "", fault.Config.Errorf("%s is not a JSON object", d.path).WithFix("pass --config with another file")
	}
	return configJSON(saved), nil
}

func (d *draft) isNew() bool { return len(d.found.reports()) == 0 }

// fromEnvironment never writes a secret, and writes another setting only to a new config.
// An existing one that lacks it is meant to get it from each environment.
func (d *draft) fromEnvironment(name string) error {
	value, err := d.variables.Value(name)
	if d.isNew() && !config.IsSecret(name) {
		d.settings.set(name, value)
	} else {
		d.fromEnv.set(name, value)
		d.needsEnv = true
	}
	return err
}

// ensureHashKey makes a key if there is none. Another key would change every hash.
func (d *draft) ensureHashKey() {
	if cmp.Or(d.found.text("hash_key"), d.settings.text("hash_key"), d.fromEnv.text("hash_key")) == "" {
		d.settings.set("hash_key", rand.Text()+rand.Text())
	}
}

func (d *draft) render(reports []entry) (configJSON, error) {
	doc, err := d.read()
	doc.setAll(d.settings)
	if len(reports) > 0 {
		doc.addReports(reports)
	}
	return doc, err
}

// with parses the config as it would be with some more reports.
func (d *draft) with(more ...entry) (*config.Config, error) {
	doc, err := d.render(slices.Concat(d.reports, more))
	if err != nil {
		return nil, err
	}
	doc.setAll(d.fromEnv)
	cfg, err := config.Parse([]byte(doc))
	if err != nil && len(d.variables) > 0 { // the reports that it has may need a secret from there
		cfg, err = config.ParseOver(d.variables, []byte(doc))
		d.needsEnv = d.needsEnv || err == nil
	}
	return cfg, err
}

// add takes a finished report. Its URL is made relative, with hostname and
// tenant if the config lacks them, unless that would change any address.
func (d *draft) add(e entry) {
	hostname, tenant, relative, ok := config.SplitURL(e.URL)
	if before, err := d.with(e); ok && err == nil {
		trial, short := *d, e
		if short.URL = relative; before.Hostname == "" {
			trial.settings.set("hostname", hostname)
		}
		if before.Tenant == "" {
			trial.settings.set("tenant", tenant)
		}
		last := len(before.Reports) - 1
		if after, err := trial.with(short); err == nil && after.Reports[last].URL.Base == before.Reports[last].URL.Base && after.TokenEndpoint == before.TokenEndpoint {
			d.settings, e = trial.settings, short
		}
	}
	d.reports = append(d.reports, e)
}

func (d *draft) save() error {
	if _, err := d.with(); err != nil {
		return err
	}
	return d.write(d.reports)
}

func (d *draft) write(reports []entry) error {
	doc, err := d.render(reports)
	if err != nil {
		return err
	}
	// atomic gives the new file the mode of the one that it replaces, or else 0600.
	if err = os.Chmod(d.path, 0o600); err == nil || errors.Is(err, fs.ErrNotExist) {
		err = atomic.WriteFile(d.path, bytes.NewReader(doc.laidOut()))
	}
	return d.unwritable(err)
}

func (d *draft) unwritable(err error) error {
	if err == nil {
		return nil
	}
	return fault.Usage.Errorf("%s cannot be written: %v", d.path, fault.WithoutPath(err)).WithFix("pass --config with a file in a folder that exists and that you can write to")
}

// tokenKeeper gives cfg the latest refresh token, and returns what
// saves the next. That writes at once, even if init later fails, because
// Workday has retired the old token.
func (d *draft) tokenKeeper(ctx context.Context, cfg *config.Config) (workday.TokenKeeper, error) {
	if cfg.AuthMethod != config.RefreshToken {
		return nil, nil
	}
	if d.needsEnv && cfg.TokenFile == "" { // a config from several places cannot take a token itself
		path, err := filepath.Abs(strings.TrimSuffix(d.path, ".json") + ".tokens.json")
		if err != nil {
			return nil, err
		}
		cfg.TokenFile = path
		d.settings.set("token_file", path)
	}
	if cfg.TokenFile != "" {
		tokens, err := tokenstore.Open(cfg)
		return tokens.Refresh, cmp.Or(err, tokens.CheckWritable(ctx))
	}
	if kept, tokens, err := tokenstore.Load([]string{d.path}); err == nil && kept.RefreshToken != "" && d.settings.text("refresh_token") == "" {
		cfg.RefreshToken = kept.RefreshToken
		return tokens.Refresh, tokens.CheckWritable(ctx)
	}
	save := workday.SaveWith(func(_, rotated string) error {
		d.settings.set("refresh_token", rotated)
		if err := d.write(nil); err != nil {
			return fault.TokenNotSaved.Errorf("Workday rotated the refresh token, but %s", fault.From(err).Cause)
		}
		d.rotated = true
		return nil
	})
	return func(ctx context.Context, token string, use func(string) (string, error)) error {
		if err := tokenstore.CheckRoom(d.path); err != nil {
			return err
		}
		return save(ctx, token, use)
	}, nil
}
