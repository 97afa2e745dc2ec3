package workday

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
)

const maxRedirects = 5

var (
	plainHost     = pattern(`^[\w.:-]{1,100}$`)
	signInAddress = pattern(`(?i)(^|[/._-])(log[io]n|sign-?[io]n|sso|saml2?|authgwy|authorize|adfs|idp)($|[/._-])`)
)

// checkRedirect follows a redirect only to the very same server. Left to itself,
// net/http would hand the credentials to a subdomain, another port or plain HTTP.
func checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	elsewhere := cmp.Or(plainHost().FindString(next.URL.Host), "another host")
	switch {
	case isOutageAddress(next.URL):
		return maintenanceFault(next.Response.Header)
	case first.Method == http.MethodGet && isSignInAddress(next.URL):
		return signInFault(first.URL.Host + " redirected the request to a sign-in page at " + elsewhere)
	case first.URL.Scheme == "https" && next.URL.Scheme != "https":
		return fault.Redirect.Errorf("%s redirected the request to plain HTTP, where credentials are never sent", first.URL.Host)
	case next.URL.Scheme != first.URL.Scheme, config.HostOf(next.URL) != config.HostOf(first.URL):
		return fault.Redirect.Errorf("%s redirected the request to %s, where credentials are never sent", first.URL.Host, elsewhere)
	case next.Method != first.Method:
		return fault.Redirect.Errorf("%s redirected the request for a token to a web page", first.URL.Host).WithFix(tokenAddressFix)
	case len(via) > maxRedirects:
		return fault.Redirect.Errorf("%s redirected the request more than %d times", first.URL.Host, maxRedirects)
	}
	return nil
}

// isSignInAddress is false for a report, even one named Login_History.
func isSignInAddress(u *url.URL) bool {
	return signInAddress().MatchString(u.Host+u.Path) && !strings.Contains(strings.ToLower(u.Path), "report2/")
}

// signInFault counts as a refused login, since Workday may count it towards a lockout.
func signInFault(cause string) *fault.Error {
	return fault.Login.Errorf("%s, so the login was not accepted", cause).
		WithFix("%s; the authentication policy must let it sign in without single sign-on", fault.Login.Fix)
}

// pattern compiles on first use, to keep the program's start quick.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
