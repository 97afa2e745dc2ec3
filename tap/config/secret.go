package config

import "regexp"

// mask is what Airbyte shows for a stored secret. When a saved source is edited,
// the platform puts the secret back, except inside a list such as reports.
const mask = "**********"

// unmask gives a report's masked secrets those of report_defaults, unless
// the two are for different servers or accounts.
func unmask(own, defaults map[string]any) {
	for _, name := range []string{"url", "username", "client_id", "isu"} {
		if mine, theirs := textAt(own, name), textAt(defaults, name); mine != "" && theirs != "" && mine != theirs {
			return
		}
	}
	for name := range own {
		if textAt(own, name) == mask && defaults[name] != nil {
			own[name] = defaults[name]
		} else if inner := objectAt(own, name); inner != nil {
			unmask(inner, objectAt(defaults, name))
		}
	}
}

// unexpanded matches a reference to a variable that nothing has filled in. $NAME could be a real password.
var unexpanded = regexp.MustCompile(`^\s*\$\{(\w+([:?-].*)?|\{.*\})\}\s*$`)

// refuseStandIns keeps what only stands for a secret from being tried as one, which could lock the account.
func (p *problems) refuseStandIns(doc map[string]any) {
	check := func(s *setting, text string, at place) string {
		shared, inReport := at.shared()
		switch {
		case !s.Secret:
		case text == mask:
			fix := "enter the secret again"
			if inReport {
				fix += ", or better, move it to " + shared + ": Airbyte loses a secret inside reports each time the source is edited"
			}
			p.addWithFix(at, fix, "holds %s, the mask that Airbyte shows in place of a secret", mask)
		case unexpanded.MatchString(text) && !p.reported(place(shared)):
			p.addWithFix(at, "give the secret itself; or remove the setting, put the secret in "+Variable(shared)+", and add --config ENV",
				"is a variable's name in ${...}, and the tap expands no variables")
		}
		return text
	}
	// The defaults go first, so that the copies in the reports are not listed too.
	settings().Properties[reportDefaults].replaceTexts(doc[reportDefaults], reportDefaults, check)
	settings().replaceTexts(doc, top, check)
}

// IsSecret reports whether a top-level setting is a secret.
func IsSecret(setting string) bool {
	s := settings().Properties[setting]
	return s != nil && s.Secret
}
