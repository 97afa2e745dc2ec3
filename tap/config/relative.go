package config

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"
)

// A relative URL is owner/Report, with any prompts. The top level's hostname and tenant complete it.
var relativeURL = regexp.MustCompile(`^/?[^/?:]+/[^/?]+/?(\?|$)`)

const (
	reportPath = "/ccx/service/customreport2/"
	// These stand in for a missing hostname and tenant, so that the rest of a report can be checked.
	anyServer, anyTenant = "https://hostname.invalid", "tenant"
)

func absoluteURL(server, tenant, relative string) string {
	return server + reportPath + url.PathEscape(tenant) + "/" + strings.TrimPrefix(relative, "/")
}

// readReportURL checks a URL that may be relative.
func readReportURL(text string) (string, error) {
	whole := text
	if relativeURL.MatchString(text) {
		whole = absoluteURL(anyServer, anyTenant, text)
	}
	_, err := parsePasted(whole)
	return text, err
}

// completeURLs makes each relative URL in a normalised config absolute.
func (p *problems) completeURLs(doc map[string]any) {
	hostname, tenant := textAt(doc, "hostname"), textAt(doc, "tenant")
	settings().replaceTexts(doc, top, func(s *setting, text string, at place) string {
		if s.Kind != "report_url" || !relativeURL.MatchString(text) {
			return text
		}
		for _, name := range []string{"hostname", "tenant"} {
			if textAt(doc, name) == "" {
				p.addWithFix(top.key(name), "set hostname and tenant as in https://HOSTNAME"+reportPath+"TENANT/owner/Report, or give the whole URL",
					"is missing, and %s is relative to it", at)
			}
		}
		return absoluteURL(cmp.Or(p.server(hostname, "hostname"), anyServer), cmp.Or(tenant, anyTenant), text)
	})
}

// SplitURL gives the hostname, the tenant and the relative URL that stand for a pasted one, if it is in Workday's usual form.
func SplitURL(pasted string) (hostname, tenant, relative string, ok bool) {
	u, err := parsePasted(pasted)
	server, path, _ := strings.Cut(u.Base, reportPath)
	_, relative, _ = strings.Cut(path, "/")
	if _, query, _ := strings.Cut(pasted, "?"); len(u.Query) > 0 {
		relative += "?" + query
	}
	return strings.TrimPrefix(server, "https://"), u.Tenant, relative, err == nil && strings.Count(server, "/") == 2 && relativeURL.MatchString(relative)
}
