package config

import "strings"

// inapplicable is some settings that would have no effect on a report.
type inapplicable struct {
	when     bool
	section  string // starts each setting's path
	settings string // separated by spaces
	report   string // what kind of report it is
	otherFix string // the fix, other than removing the setting
}

// inapplicableTo lists them for a report whose URL's placeholders have been applied.
func inapplicableTo(r Report) []inapplicable {
	var rules []inapplicable
	if r.Control != nil && r.Control.Credentials != nil {
		rules = inapplicableToLogin(*r.Control.Credentials)
	}
	if f := r.Files; f != nil {
		const neverWhole, orSnapshot = "in the mode append, which never reads a whole table", "set files.mode to replace or latest"
		return append(rules, []inapplicable{
			{true, "", "report_url prompts start_prompt end_prompt history start_date lookback window full_refresh_every partition", "that is read from files", "remove files"},
			{r.Sync != Full, "", "sync", "that is read from files", "set files.mode to append, which reads each file once"},
			{f.Mode == Append && r.Send == SendChanges, "", "send", neverWhole, orSnapshot},
			{f.Mode == Append, "", "control", neverWhole, orSnapshot},
			{f.Mode == Append && r.MinRows != nil && *r.MinRows > 0, "", "min_rows", neverWhole, orSnapshot}, // a saved form holds 0
			{strings.HasPrefix(f.URL, "file:"), "files.", "username password private_key passphrase host_key deleted_on_download", "in a mounted folder", "set files.url to sftp://host"},
			{f.PrivateKey == "", "files.", "passphrase", "with no files.private_key", "add the key"},
			{f.PGPPrivateKey == "", "files.", "pgp_passphrase", "with no files.pgp_private_key", "add the key"},
		}...)
	}
	whole := r.Sync == Full || r.Sync == "" && r.StartPrompt == "" && r.History == ""
	return append(rules, []inapplicable{
		{whole, "", "start_date", "that is read with no range", "set start_prompt, and sync to incremental or from_start"},
		{whole || r.Sync == FromStart, "", "lookback full_refresh_every", "that is read whole in every run", "set start_prompt, and sync to incremental"},
		{(r.StartPrompt == "" || r.EndPrompt == "") && !r.Window.None, "", "window", "that lacks one of the two date prompts", "set start_prompt and end_prompt"},
	}...)
}

// inapplicableToLogin lists the settings of the methods that a control's login does not use.
func inapplicableToLogin(l Login) []inapplicable {
	const section = "control.credentials."
	method := l.method()
	report, otherFix := "whose control signs in by "+string(method), "give all the settings of the method that you mean, and no others"
	return []inapplicable{
		{method != Basic, section, "username password", report, otherFix},
		{method != RefreshToken, section, "client_secret refresh_token", report, otherFix},
		{method != JWTBearer, section, "isu private_key", report, otherFix},
		{method == Basic, section, "client_id token_endpoint", report, otherFix},
	}
}

// dropInapplicable removes the settings that would have no effect. One that the report
// gives itself is refused, while report_defaults applies only where it has a meaning.
func (p *problems) dropInapplicable(doc, own map[string]any, at place) {
	r := withPlaceholders(doc)
	if own["sync"] == nil && r.StartPrompt == "" {
		r.Sync = ""
		delete(doc, "sync")
	}
	if own["history"] == nil && (r.StartPrompt != "" || r.EndPrompt == "" || r.Sync == Full) {
		r.History = ""
		delete(doc, "history")
	}
	for _, rule := range inapplicableTo(r) {
		if !rule.when {
			continue
		}
		for name := range strings.FieldsSeq(rule.settings) {
			path := rule.section + name
			if valueAt(own, path) != nil {
				p.addWithFix(at.key(path), "remove it, or "+rule.otherFix, "does not apply to a report %s", rule.report)
			}
			deleteAt(doc, path)
		}
	}
}

// withPlaceholders decodes a report, to tell its kind. What is wrong with it is reported later.
func withPlaceholders(doc map[string]any) (r Report) {
	_ = convert(doc, &r)
	_ = r.applyURL(textAt(doc, "report_url"))
	return r
}
