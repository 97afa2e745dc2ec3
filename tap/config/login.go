package config

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
)

// Account names the login in messages.
func (l Login) Account() string {
	switch l.AuthMethod {
	case RefreshToken:
		return l.ClientID
	case JWTBearer:
		return l.ISU
	default:
		return l.Username
	}
}

// Logins lists the top-level login and those of control reports.
func (c *Config) Logins() []*Login {
	logins := []*Login{&c.Login}
	for _, r := range c.Reports {
		if r.Control != nil && r.Control.Credentials != nil {
			logins = append(logins, r.Control.Credentials)
		}
	}
	return logins
}

// loginUse is a URL that a login is sent to.
type loginUse struct {
	url       ReportURL
	at        place
	login     *Login
	loginFrom place
	report    string // the host of the report that it serves
}

func (c *Config) loginUses() []loginUse {
	var loginUses []loginUse
	for i, r := range c.Reports {
		at := reportPlace(i)
		if r.Files == nil {
			loginUses = append(loginUses, loginUse{r.URL, at, &c.Login, top, r.URL.Host})
		}
		if r.Partition != nil && r.Partition.ValuesFrom != nil {
			loginUses = append(loginUses, loginUse{r.Partition.ValuesFrom.URL, at.key("partition.values_from"), &c.Login, top, r.URL.Host})
		}
		switch control := r.Control; {
		case control != nil && control.Credentials != nil:
			loginUses = append(loginUses, loginUse{control.URL, at.key("control"), control.Credentials, at.key("control.credentials"), r.URL.Host})
		case control != nil:
			loginUses = append(loginUses, loginUse{control.URL, at.key("control"), &c.Login, top, r.URL.Host})
		}
	}
	return loginUses
}

// resolveLogins completes each login that is used, and binds it to one host. A
// password may serve reports on several, as it does in the Python tap.
func (p *problems) resolveLogins(c *Config) {
	type account struct{ name, secret, report string }
	firstUse := map[account]loginUse{}
	for _, u := range c.loginUses() {
		l := u.login
		p.resolveMethod(l, u.loginFrom)
		if u.url.Base == "" {
			continue
		}
		who := account{l.Account(), l.Password + l.RefreshToken + l.PrivateKey, u.report}
		if l.AuthMethod == RefreshToken || l.AuthMethod == JWTBearer {
			p.resolveEndpoint(l, u.url, u.loginFrom)
			who.report = ""
		}
		p.checkPlace(l, u)
		if first, ok := firstUse[who]; !ok {
			firstUse[who] = u
		} else if first.url.Host != u.url.Host {
			p.addWithFix(u.at.key("report_url"), "correct the host, or give each host its own config, so that a login reaches only the host that it is for",
				"is on %s, but %s uses the same login on %s", u.url.Host, first.at, first.url.Host)
		}
	}
}

// missingFor lists the settings that a method lacks, and counts those that it has.
func (l *Login) missingFor(method AuthMethod) (missing []string, given int) {
	needs := map[AuthMethod][][2]string{
		Basic:        {{"username", l.Username}, {"password", l.Password}},
		RefreshToken: {{"client_id", l.ClientID}, {"client_secret", l.ClientSecret}, {"refresh_token", l.RefreshToken}},
		JWTBearer:    {{"client_id", l.ClientID}, {"isu", l.ISU}, {"private_key", l.PrivateKey}},
	}[method]
	for _, need := range needs {
		if name, value := need[0], need[1]; value == "" {
			missing = append(missing, name)
		}
	}
	return missing, len(needs) - len(missing)
}

// likelyMethod is the first method that is complete, else the one with most given.
func (l *Login) likelyMethod() AuthMethod {
	likely, most := Basic, 0
	for _, method := range []AuthMethod{RefreshToken, Basic, JWTBearer} { // as the Python tap prefers them
		missing, given := l.missingFor(method)
		if missing == nil {
			return method
		}
		if given > most {
			likely, most = method, given
		}
	}
	return likely
}

func (l *Login) method() AuthMethod {
	if l.AuthMethod == "client_credentials" {
		return Basic
	}
	return cmp.Or(l.AuthMethod, l.likelyMethod())
}

func (p *problems) resolveMethod(l *Login, at place) {
	l.AuthMethod = l.method()
	if l.AuthMethod == Basic && strings.Contains(l.Username, ":") {
		p.addWithFix(at.key("username"), "give the user name alone; if it does hold a colon, rename the user in Workday, or sign in with OAuth",
			"holds a colon, which a Basic login reads as the start of the password")
	}
	missing, _ := l.missingFor(l.AuthMethod)
	for _, name := range missing {
		p.addWithFix(at.key(name), "give username and password; or client_id, client_secret and refresh_token; or client_id, isu and private_key",
			"is missing, and the %s login needs it", l.AuthMethod)
	}
}

// checkPlace refuses a hostname or tenant that a URL contradicts. Whoever sets them
// to a sandbox does not expect production to be read.
func (p *problems) checkPlace(l *Login, u loginUse) {
	fix := "correct the URL if it is the wrong one; else correct or remove %[1]s"
	if u.loginFrom == top { // a relative URL follows only the top level
		fix = "write the URL as owner/Report, so that it follows %[1]s; or " + fix
	}
	if l.Tenant != "" && u.url.Tenant != "" && !strings.EqualFold(l.Tenant, u.url.Tenant) {
		at := u.loginFrom.key("tenant")
		p.addWithFix(at, fmt.Sprintf(fix, at), "is not %s, the tenant in %s", u.url.Tenant, u.at.key("report_url"))
	}
	givesTokens := l.AuthMethod != Basic && (l.TokenEndpoint == "" || isHostOf(l.Hostname, l.TokenEndpoint))
	if l.Hostname != "" && !givesTokens && !isHostOf(l.Hostname, u.url.Base) {
		at := u.loginFrom.key("hostname")
		p.addWithFix(at, fmt.Sprintf(fix, at), "is not %s, the host in %s", u.url.Host, u.at.key("report_url"))
	}
}

// isHostOf reports whether a hostname, which may be typed as a URL, names an address's host, and its port if it has one.
func isHostOf(hostname, address string) bool {
	named, err := url.Parse(withScheme(hostname))
	actual, actualErr := url.Parse(address)
	return err == nil && actualErr == nil && strings.EqualFold(named.Hostname(), actual.Hostname()) &&
		(named.Port() == "" || named.Port() == cmp.Or(actual.Port(), "443"))
}

func (p *problems) resolveEndpoint(l *Login, report ReportURL, at place) {
	if l.TokenEndpoint != "" || p.reported(at.key("token_endpoint")) {
		return
	}
	tenant := cmp.Or(l.Tenant, report.Tenant)
	if tenant == "" {
		p.addWithFix(at.key("tenant"), "set tenant, or token_endpoint as View API Clients shows it", "is missing, and the report URL does not show it")
		return
	}
	address := l.Hostname
	if address == "" || strings.EqualFold(address, report.Host) {
		address = report.Base
	}
	if server := p.server(address, at.key("hostname")); server != "" {
		l.TokenEndpoint = server + "/ccx/oauth2/" + url.PathEscape(tenant) + "/token"
	}
}

// server gives scheme://host for a hostname, which may be typed as a URL. It is empty if that is refused.
func (p *problems) server(hostname string, at place) string {
	server, err := parseSecure(withScheme(hostname))
	if err != nil {
		p.add(at, "is not a host name that can be reached over HTTPS")
		return ""
	}
	return server.Scheme + "://" + server.Host
}

func withScheme(hostname string) string {
	if strings.Contains(hostname, "://") {
		return hostname
	}
	return "https://" + hostname
}
