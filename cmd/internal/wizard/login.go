package wizard

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
)

// maxKeyFile is far above a PEM file of any RSA key.
const maxKeyFile = 1 << 20

// setting is a top-level setting that init may fill in.
type setting struct {
	name, title, help string
	flag              string // empty for a secret
	given             string // by that flag
}

type method struct {
	Option
	settings []setting
}

func (w *Wizard) methods() []method {
	client := setting{"client_id", "Client ID", "From Register API Client for Integrations.", "--client-id", w.ClientID}
	return []method{
		{Option{"basic", "User name and password"}, []setting{
			{"username", "User name", "The integration system user (ISU).", "--username", w.Username},
			{name: "password", title: "Password"},
		}},
		{Option{"oauth", "OAuth, with a refresh token"}, []setting{
			client, {name: "client_secret", title: "Client secret"}, {name: "refresh_token", title: "Refresh token"},
		}},
		{Option{"jwt", "OAuth, with a private key (JWT bearer)"}, []setting{
			client,
			{"isu", "User name", "The integration system user (ISU).", "--isu", w.ISU},
			{"private_key", "Private key file", "The path of the PEM key whose certificate is on the API client.", "--private-key-file", w.PrivateKeyFile},
		}},
	}
}

// chooseLogin keeps the file's login, and fills in what that lacks.
func (w *Wizard) chooseLogin(ctx context.Context) error {
	chosen, err := w.chooseMethod(ctx)
	if err != nil {
		return err
	}
	var failures []error
	for _, s := range []setting{
		{name: "token_endpoint", flag: "--token-endpoint", given: w.TokenEndpoint},
		{name: "ca_file", flag: "--ca-file", given: w.CAFile},
		{name: "hostname"}, {name: "tenant"}, {name: "token_file"}, {name: "hash_key"},
	} {
		_, err := w.useGiven(s)
		failures = append(failures, err)
	}
	for _, s := range chosen.settings {
		switch found, err := w.useGiven(s); {
		case found || err != nil:
			failures = append(failures, err)
		case w.Ask == nil && s.flag == "":
			failures = append(failures, missing(s.name, "set "+config.Variable(s.name)))
		case w.Ask == nil:
			failures = append(failures, missing(s.name, "pass "+s.flag+", or set "+config.Variable(s.name)))
		default:
			w.typed = append(w.typed, s)
		}
	}
	if err := errors.Join(failures...); err != nil {
		return err
	}
	return w.askLogin(ctx)
}

func (w *Wizard) chooseMethod(ctx context.Context) (method, error) {
	methods := w.methods()
	named := func(name string) method {
		return methods[slices.IndexFunc(methods, func(m method) bool { return m.Value == name })]
	}
	inFile := func(s setting) bool { return w.draft.found.text(s.name) != "" }
	known := func(s setting) bool { return inFile(s) || s.given != "" || w.Variables.Giving(s.name) != "" }

	switch kept, likely := likeliest(methods, inFile), likeliest(methods, known); {
	case kept.completeness(inFile) == 1 && cmp.Or(w.Auth, kept.Value) != kept.Value:
		return method{}, w.conflict("--auth", "login")
	case kept.completeness(inFile) == 1:
		return kept, nil
	case w.Auth != "":
		return named(w.Auth), nil
	case w.Ask == nil || likely.completeness(known) >= 0.5: // a client ID alone fits two methods
		return likely, nil
	}
	q := Question{Title: "Login", Help: "How the tap signs in to Workday.", Default: []string{methods[0].Value}}
	for _, m := range methods {
		q.Options = append(q.Options, m.Option)
	}
	name, err := w.askOne(ctx, q)
	if err != nil {
		return method{}, err
	}
	return named(name), nil
}

func likeliest(methods []method, has func(setting) bool) method {
	return slices.MaxFunc(methods, func(a, b method) int { return cmp.Compare(a.completeness(has), b.completeness(has)) })
}

// completeness is the fraction of a method's settings that are given.
func (m method) completeness(has func(setting) bool) float64 {
	return 1 - float64(len(slices.DeleteFunc(slices.Clone(m.settings), has)))/float64(len(m.settings))
}

// useGiven takes a setting from the file, a flag or the environment, if one has it.
func (w *Wizard) useGiven(s setting) (found bool, err error) {
	value := s.given
	if value != "" {
		if value, err = s.read(value); err != nil {
			return false, err
		}
	}
	switch kept := w.draft.found.text(s.name); {
	case kept != "" && value != "" && value != kept:
		return false, w.conflict(s.flag, s.name)
	case kept != "":
	case value != "":
		w.draft.settings.set(s.name, value)
	case w.Variables.Giving(s.name) != "":
		return true, w.draft.fromEnvironment(s.name)
	default:
		return false, nil
	}
	return true, nil
}

func (w *Wizard) conflict(flag, what string) error {
	return fault.Usage.Errorf("%s has another %s than %s gives, and init replaces nothing", w.Config, what, flag).
		WithFix("leave %s out, or pass --config with another file", flag)
}

// read gives the setting's value for an answer, which for a key is a path.
func (s setting) read(answer string) (string, error) {
	switch {
	case answer == "":
		return "", fault.Usage.Errorf("this cannot be empty")
	case s.name != "private_key":
		return answer, nil
	}
	info, err := os.Stat(answer)
	if err == nil && info.Mode().IsRegular() && info.Size() <= maxKeyFile {
		if pem, err := os.ReadFile(answer); err == nil {
			return string(pem), nil
		}
	}
	// The answer is not quoted, since it may be the key itself.
	return "", fault.Usage.Errorf("the private key file cannot be read").WithFix("give the path of a PEM file")
}

// askLogin asks for the settings that nothing else gave, again if Workday refused them.
func (w *Wizard) askLogin(ctx context.Context) error {
	for i, s := range w.typed {
		q := Question{Title: s.title, Help: s.help, Default: []string{s.given}, Check: func(answer string) error {
			_, err := s.read(strings.TrimSpace(answer))
			return err
		}}
		if s.flag == "" {
			q.Secret, q.Help, q.Default = true, "Type or paste it. Nothing is shown.", nil
		}
		answer, err := w.askOne(ctx, q)
		if err != nil {
			return err
		}
		value, err := s.read(answer)
		if err != nil {
			return err
		}
		w.typed[i].given = answer
		w.draft.settings.set(s.name, value)
	}
	return nil
}
