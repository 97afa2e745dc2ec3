package config

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/charset"
	"tap-workday-raas/tap/jsonfile"
)

// fileSuffix ends the name of a variable that holds the path of a setting's value.
const fileSuffix = "_file"

// Variables holds the tap's variables that are not empty, by their names in lower case with no prefix.
// The schema decides which there are: as in Meltano, a variable is a setting's path joined with underscores.
type Variables map[string]string

// VariablesIn picks the tap's variables from a list such as os.Environ gives.
func VariablesIn(environ []string) Variables {
	v := Variables{}
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		if name, ours := strings.CutPrefix(name, EnvPrefix); ours && value != "" {
			v[strings.ToLower(name)] = value
		}
	}
	return v
}

// Variable names the variable of a setting such as change_store.url.
func Variable(setting string) string { return EnvPrefix + strings.ToUpper(flat(setting)) }

func flat(setting string) string { return strings.ReplaceAll(setting, ".", "_") }

// Giving names the variable that gives a setting, or is empty if none does.
func (v Variables) Giving(setting string) string {
	for _, name := range []string{flat(setting), flat(setting) + fileSuffix} {
		if v[name] != "" {
			return Variable(name)
		}
	}
	return ""
}

// Value gives a setting's value from its variable, or from the file that its _FILE variable names.
func (v Variables) Value(setting string) (string, error) {
	name := flat(setting)
	path := v[name+fileSuffix]
	switch {
	case path == "":
		return v[name], nil
	case v[name] != "":
		return "", fault.Config.Errorf("%s and %s are both set", Variable(name), Variable(name+fileSuffix)).WithFix("unset one of them")
	}
	_, s := settings().locate(name)
	value, flaw := readValue(path, s)
	if flaw != "" { // the path is not shown, since it may be the secret itself
		return "", fault.Config.Errorf("the file that %s names %s", Variable(name+fileSuffix), flaw).
			WithFix("set it to the path of a text file that holds the value alone, and that this user may read; or give the value exactly in %s", Variable(name))
	}
	return value, nil
}

var blankLinesAround = regexp.MustCompile(`^\s*[\r\n]|[\r\n]\s*$`)

// readValue drops what editors and shells add to a file: a byte order mark, and line ends around the value.
// It refuses what may or may not be part of a password, since a wrong one could lock the account.
func readValue(path string, s *setting) (value, flaw string) {
	saved, err := jsonfile.ReadAtMost(path, MaxSize+1)
	value = blankLinesAround.ReplaceAllString(strings.ReplaceAll(string(charset.ToUTF8(saved)), "\r\n", "\n"), "")
	exact := s != nil && s.Secret && s.Kind == "exact"
	switch {
	case err != nil:
		return "", "cannot be read: " + err.Error()
	case len(saved) > MaxSize:
		return "", "is too large"
	case strings.TrimSpace(value) == "":
		return "", "is empty"
	case strings.Contains(value, "\x00"):
		return "", "is not UTF-8 text"
	case exact && strings.ContainsAny(value, "\r\n"):
		return "", "has more than one line"
	case exact && value != strings.TrimSpace(value):
		return "", "has a space before or after the value"
	}
	return value, ""
}

// documents gives each variable as a config. An object comes before the settings inside it, so that those win.
func (v Variables) documents() (docs []map[string]any, err error) {
	names := map[string]bool{}
	for name := range v {
		if _, s := settings().locate(strings.TrimSuffix(name, fileSuffix)); s != nil {
			name = strings.TrimSuffix(name, fileSuffix)
		}
		names[name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		text, failure := v.Value(name)
		path, _ := settings().locate(name)
		var value any = text
		for _, key := range slices.Backward(path) {
			value = map[string]any{key: value}
		}
		docs, err = append(docs, value.(map[string]any)), errors.Join(err, failure)
	}
	return docs, err
}

// locate turns a name such as files_password into a path. The setting is nil if there is none there.
func (s *setting) locate(name string) ([]string, *setting) {
	for section, property := range s.Properties {
		if rest, inside := strings.CutPrefix(name, section+"_"); inside && property.Properties != nil && s.Properties[name] == nil {
			path, found := property.locate(rest)
			return append([]string{section}, path...), found
		}
	}
	return []string{name}, s.Properties[name]
}

// unreadFor names a variable that would have given a missing setting, or another login, had it been read.
func (p *problems) unreadFor(at place) string {
	setting, _ := at.shared()
	candidates := []string{setting}
	if setting == "username" || setting == "password" { // with nothing else given, Basic is assumed
		candidates = append(candidates, "refresh_token", "private_key")
	}
	for _, candidate := range candidates {
		if variable := p.unread.Giving(candidate); variable != "" {
			return variable
		}
	}
	return ""
}

// contradicting lists the variables that name another host or tenant than the config reads.
func (v Variables) contradicting(c *Config) (variables []string) {
	for _, setting := range [][2]string{{"hostname", c.Hostname}, {"tenant", c.Tenant}} {
		if value, _ := v.Value(setting[0]); value != "" && !strings.EqualFold(trimmed(value), setting[1]) {
			variables = append(variables, v.Giving(setting[0]))
		}
	}
	return variables
}
