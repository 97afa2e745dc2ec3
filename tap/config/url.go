package config

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"tap-workday-raas/tap/fault"
)

const maxURL = 64 << 10

var errLoginInURL = errors.New("has a login before the host: put that in username and password")

// ReportURL is a report's web service address, with the prompts pasted in it.
type ReportURL struct {
	// Base is scheme://host/path as typed, with no query or fragment.
	Base string
	// Query holds what was typed between the ampersands: raw name=value, or
	// several of them joined by semicolons. Placeholders and the words that
	// choose a format are left out, and in a Report so are the prompts that the
	// tap fills in.
	Query []string

	Host   string // in lower case, with its port
	Tenant string // empty behind a gateway that has paths of its own
	Report string
}

// ParseReportURL reads any of the URLs that Workday shows for a report.
func ParseReportURL(text string) (ReportURL, error) {
	var u ReportURL
	if err := u.UnmarshalText([]byte(text)); err != nil {
		return ReportURL{}, fault.Config.Errorf("the report URL %v", err).WithFix("%s", fault.NotFound.Fix)
	}
	return u, nil
}

// UnmarshalText reads a URL and drops its placeholders.
func (u *ReportURL) UnmarshalText(text []byte) error {
	pasted, err := parsePasted(string(text))
	*u = pasted.without(isPlaceholder)
	return err
}

// parsePasted reads a URL and keeps its placeholders.
func parsePasted(text string) (ReportURL, error) {
	text = trimmed(text)
	if len(text) > maxURL {
		return ReportURL{}, fmt.Errorf("is longer than the limit of %d bytes", maxURL)
	}
	if strings.ContainsAny(text, "\t\r\n") {
		return ReportURL{}, errors.New("has a line break or a tab inside it")
	}
	address, query, _ := strings.Cut(text, "?")
	address, _, _ = strings.Cut(address, "#")
	address = escapeUnsafe(strings.TrimRight(address, "/ "))
	parsed, err := parseSecure(address)
	if err != nil {
		return ReportURL{}, err
	}
	tenant, report, err := tenantAndReport(parsed)
	if err != nil {
		return ReportURL{}, err
	}
	query, fragment, _ := strings.Cut(query, "#")
	u := ReportURL{
		// The WSDL's address is that of the SOAP port, which serves no JSON.
		Base:   strings.Replace(address, "/ccx/service/Report2/", "/ccx/service/customreport2/", 1),
		Query:  strings.Split(escapeUnsafe(strings.ReplaceAll(query, "&amp;", "&")), "&"),
		Host:   HostOf(parsed),
		Tenant: tenant,
		Report: report,
	}
	u = u.without(choosesFormat)
	switch {
	case slices.ContainsFunc(u.Prompts(), hasTextAfterPlaceholder):
		return ReportURL{}, errors.New("has text after a {placeholder}: remove it, since the tap writes the whole date and time itself")
	case fragment != "" && len(u.Query) > 0 || strings.Contains(fragment, "="):
		return ReportURL{}, errors.New("has a # among its prompts, and Workday would get nothing after it: write %23 for it, or remove that part")
	}
	return u, nil
}

// parseSecure reads an address that credentials may be sent to.
func parseSecure(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http":
		return nil, errors.New("is not a whole address that starts with https://")
	case u.User != nil:
		return nil, errLoginInURL
	case u.Scheme == "http" && !isLoopback(u.Hostname()):
		return nil, errors.New("must start with https://, or the login would travel in clear")
	}
	return u, nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// HostOf returns the host in lower case, with its port unless that is the default for HTTPS.
func HostOf(u *url.URL) string {
	if u.Scheme == "https" {
		return strings.TrimSuffix(strings.ToLower(u.Host), ":443")
	}
	return strings.ToLower(u.Host)
}

// tenantAndReport reads both names from the path.
func tenantAndReport(u *url.URL) (tenant, report string, err error) {
	segments := strings.Split(u.Path, "/")
	report = segments[len(segments)-1]
	service := slices.IndexFunc(segments, func(segment string) bool {
		return slices.Contains([]string{"customreport2", "systemreport2", "customreport", "systemreport", "Report2"}, segment)
	})
	switch {
	case service >= 0 && service+2 < len(segments):
		return segments[service+1], report, nil
	case strings.HasSuffix(report, ".htmld") || strings.HasSuffix(HostOf(u), ".myworkday.com") && slices.Contains(segments, "d"):
		return "", "", errors.New("is the report's page in the browser: its web service URL has /ccx/service/customreport2/ in it, and is under the report's Actions > Web Service > View URLs")
	case service >= 0 || report == "":
		return "", "", errors.New("stops before the report's name")
	}
	return "", report, nil
}

// String is the URL with its pasted prompts and no format.
func (u ReportURL) String() string {
	return strings.TrimSuffix(u.Base+"?"+strings.Join(u.Query, "&"), "?")
}

// With is the address of the report's rows. A prompt given here replaces a
// pasted one of the same name.
func (u ReportURL) With(prompts []Prompt) string {
	query := u.without(func(pasted Prompt) bool {
		return slices.ContainsFunc(prompts, func(p Prompt) bool { return p.Name == pasted.Name })
	}).Query
	for _, p := range prompts {
		query = append(query, p.encode())
	}
	return u.Base + "?" + strings.Join(append(query, "format=json"), "&")
}
