package workday

import (
	"errors"
	"io"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"tap-workday-raas/tap/fault"
)

// A body may echo credentials or a prompt's value, so it is matched, and shown only
// through withReason. The one exception is the name of a missing prompt.
var (
	statusInBody  = pattern(`^\s*([45]\d\d) : `)
	notFoundWords = pattern(`(?i)report not found`)
	loginWords    = pattern(`(?i)invalid user ?name or password|invalid credentials|authenticationError`)
	accessWords   = pattern(`(?i)not authorized|not have (access|permission)|permission denied`)
	promptWords   = pattern(`(?i)validation error|invalid ID value`)
	invalidID     = pattern(`(?i)invalid ID value`)
	missingPrompt = pattern(`(?i)report parameter '?([\pL\pN_ -]{1,80}?)'? is required`)
	passwordField = pattern(`(?i)<input[^>]+type=["']?password`)
	webPage       = pattern(`(?i)<(!doctype html|html|body)\b`)
	schemaElement = pattern(`<([\w.-]+:)?schema[\s>/]`)
	schemaEnd     = pattern(`</([\w.-]+:)?schema\s*>|<([\w.-]+:)?schema(\s[^<>]*)?/>`)
	xmlProlog     = pattern(`^\x{FEFF}?\s*(<[?!][^>]*>\s*)*(<[^>]*)?$`) // and at most part of a tag
	errorObject   = pattern(`^\{\s*"error(Code"|"\s*:\s*")`)
)

// expectJSON looks at the start of a 200, since an outage page may have that status too.
func (r *request) expectJSON(res *response) error {
	head, err := res.peek()
	switch {
	case errors.Is(err, io.EOF):
		return fault.Response.Errorf("Workday's answer for %s is empty", r.report)
	case err != nil:
		return err
	case len(head) > 0 && (head[0] != '{' || errorObject().Match(head)):
		return r.explain(res, res.excerpt())
	}
	return nil
}

func (r *request) readSchema(res *response) ([]byte, error) {
	xsd, err := res.readAll("the schema of "+r.report, maxSchemaSize)
	if err != nil {
		return nil, err
	}
	head, tail := xsd[:min(len(xsd), maxExcerpt)], xsd[max(0, len(xsd)-maxExcerpt):]
	switch {
	case !schemaElement().Match(head) && !xmlProlog().Match(head):
		return nil, r.explain(res, head)
	case !schemaEnd().Match(tail): // a gateway may end a cut body as if it were whole
		return nil, fault.Cut.Errorf("the schema of %s was cut after %d bytes", r.report, len(xsd)).WithFix("run again later")
	}
	return xsd, nil
}

// explain turns an unwanted response into a fault. The body counts before the
// status, because Workday sends 500 for many permanent errors.
func (r *request) explain(res *response, body []byte) *fault.Error {
	status, text := res.status, string(body)
	if own := statusInBody().FindStringSubmatch(text); own != nil && (status == 500 || status == 200) {
		status, _ = strconv.Atoi(own[1])
	}
	if outageMarker().MatchString(text) {
		return maintenanceFault(res.header)
	}
	if failure := r.explainWords(status, text); failure != nil {
		return failure
	}
	switch {
	case outageWords().MatchString(text), status == 503 && isFridayNight(serverTime(res.header)):
		return maintenanceFault(res.header)
	case status == 429:
		return withRetryAfter(fault.Throttled.Errorf("Workday is limiting requests (HTTP 429)"), res.header)
	case status == 503 && r.purpose == forToken && r.firstToken && res.header.Get("Retry-After") == "":
		return errUnknownTenant
	case status >= 500, status == 408:
		return withRetryAfter(r.withReason(r.serverFault(status), text), res.header)
	case r.purpose == forToken:
		return r.explainTokenAnswer(status, body)
	case status == 200:
		return r.explainPage(res, text)
	}
	return r.withReason(r.explainStatus(status), text)
}

// explainWords returns nil unless the text holds one of Workday's own sentences.
func (r *request) explainWords(status int, text string) *fault.Error {
	switch {
	case r.purpose == forToken, status == 406, status == 429, status > 500:
		return nil
	case status == 401, loginWords().MatchString(text):
		return fault.Login.Errorf("Workday refused the user name or password of %s", r.account)
	case notFoundWords().MatchString(text):
		return r.notFoundFault()
	case accessWords().MatchString(text):
		return r.accessFault()
	case promptWords().MatchString(text), missingPrompt().MatchString(text):
		return r.promptFault(text)
	}
	return nil
}

func (r *request) explainStatus(status int) *fault.Error {
	switch {
	case status == 403:
		return r.accessFault()
	case status == 404, status == 410:
		return r.notFoundFault()
	case status == 406 && r.purpose == forReport:
		return fault.TooLarge.Errorf("Workday will not send %s in one piece, because it passes 2 GB (HTTP 406)", r.report)
	case status == 414, status == 431:
		return fault.Config.Errorf("the URL of %s is too long for Workday (HTTP %d)", r.report, status).
			WithFix("give fewer prompt values, or spread them over requests with a partition")
	case (status == 400 || status == 422) && r.purpose == forReport:
		return r.promptFault("")
	case status >= 300 && status < 400:
		return fault.Redirect.Errorf("Workday redirected the request for %s, and gave no address (HTTP %d)", r.report, status)
	}
	return fault.Response.Errorf("Workday answered the request for %s with HTTP %d", r.report, status)
}

// explainPage explains a 200 that holds something else.
func (r *request) explainPage(res *response, text string) *fault.Error {
	wanted := "the rows of " + r.report + " as JSON"
	if r.purpose == forSchema {
		wanted = "the schema of " + r.report
	}
	switch {
	case passwordField().MatchString(text):
		return signInFault("the answer is a sign-in page, not " + wanted)
	case res.redirected:
		return fault.Redirect.Errorf("Workday redirected the request to a page that is not %s", wanted)
	case webPage().MatchString(text):
		return fault.Response.Errorf("the answer is a web page, not %s", wanted).
			WithFix("use the URL from Web Service > View URLs, and check that no proxy or single sign-on page stands in the way")
	case errorObject().MatchString(text): // other text may be rows in another format
		return r.withReason(fault.Response.Errorf("the answer is not %s", wanted), text)
	}
	return fault.Response.Errorf("the answer is not %s", wanted)
}

func (r *request) notFoundFault() *fault.Error {
	return fault.NotFound.Errorf("Workday has no report %s at this URL, or it is not shared with %s", r.report, r.user).
		WithFix("copy the URL from Web Service > View URLs (it changes with the report's name and owner), and share the report with %s on its Share tab", r.user)
}

func (r *request) accessFault() *fault.Error {
	return fault.Access.Errorf("%s is not authorized to run %s, or to use one of its fields", r.user, r.report).
		WithFix("share the report with %s, give it Get access to each domain that the report uses, then run Activate Pending Security Policy Changes", r.user)
}

func (r *request) promptFault(text string) *fault.Error {
	if missing := missingPrompt().FindStringSubmatch(text); missing != nil {
		return fault.Prompt.Errorf("%s needs a value for the prompt %s", r.report, missing[1]).
			WithFix("give it a value in prompts, or make it optional on the report's Prompts tab")
	}
	which := "a prompt"
	if named := r.promptsIn(text); len(named) > 0 {
		which = "the prompt " + strings.Join(named, " or ")
	}
	if invalidID().MatchString(text) {
		return fault.Prompt.Errorf("Workday knows no instance with the ID given for %s of %s", which, r.report).
			WithFix("check the ID and its type, as in Organization!WID; a WID differs from one tenant to the next")
	}
	return r.withReason(fault.Prompt.Errorf("Workday rejected %s of %s, or its value", which, r.report), text)
}

// promptsIn lists the request's prompts whose alias or ID type appears in the text.
func (r *request) promptsIn(text string) []string {
	words := strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(" \t\r\n'\"=.,:;!()<>", c) })
	var named []string
	for _, p := range r.prompts {
		alias, idType, _ := strings.Cut(p.Name, "!")
		if (slices.Contains(words, alias) || slices.Contains(words, idType)) && !slices.Contains(named, p.Name) {
			named = append(named, p.Name)
		}
	}
	return named
}

func (r *request) serverFault(status int) *fault.Error {
	failure := fault.Server.Errorf("Workday failed with HTTP %d", status)
	if status == 500 && r.purpose != forToken {
		return failure.WithFix("run again later; if it repeats, check the URL, and that %s can run %s in Workday", r.user, r.report)
	}
	return failure
}

// withRetryAfter adds the pause that the header asks for, in seconds or as a date.
func withRetryAfter(failure *fault.Error, header http.Header) *fault.Error {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 64); err == nil || errors.Is(err, strconv.ErrRange) {
		failure.RetryAfter = time.Duration(min(seconds, math.MaxInt32)) * time.Second
	} else if due, err := http.ParseTime(value); err == nil {
		failure.RetryAfter = min(max(0, due.Sub(serverTime(header))), math.MaxInt32*time.Second)
	}
	return failure
}

// serverTime prefers the tenant's clock to this machine's.
func serverTime(header http.Header) time.Time {
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		return date
	}
	return time.Now()
}
