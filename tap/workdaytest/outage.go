package workdaytest

import (
	"io"
	"net/http"
)

// Outage is a way in which a closed tenant answers.
type Outage int

// The forms. Redirects lead to a second loopback listener of the tenant's own.
const (
	NoOutage       Outage = iota
	OutageSeeOther        // 303 to /maintenance-page
	OutageFound           // 302 to /wday/drs/outage
	OutagePage            // 200 with the outage page
	Outage503             // 503 with ERR_TENANT_OUTAGE
	Outage500             // 500 with a redirect in JavaScript
)

const outagePage = `<!DOCTYPE html>
<html><head><title>Workday is currently unavailable.</title></head>
<body><p>The service is closed for planned maintenance.</p></body></html>`

// Maintenance answers one request as a closed tenant does. To close the tenant
// for all of them, use [Settings.Maintenance].
func Maintenance(form Outage) Fault {
	switch form {
	case OutageSeeOther:
		return redirect(http.StatusSeeOther, "/maintenance-page")
	case OutageFound:
		return redirect(http.StatusFound, "/wday/drs/outage")
	case OutagePage:
		return Reply(http.StatusOK, htmlType, outagePage)
	case Outage503:
		return Reply(http.StatusServiceUnavailable, jsonType, `{"errorCode":"ERR_TENANT_OUTAGE"}`)
	case Outage500:
		return answer(func(x *exchange) {
			x.reply(http.StatusInternalServerError, htmlType,
				`<html><script>window.location.href = "`+x.tenant.outageURL+`/maintenance-page";</script></html>`)
		})
	}
	return nil
}

func redirect(status int, path string) Fault {
	return answer(func(x *exchange) {
		x.w.Header().Set("Location", x.tenant.outageURL+path)
		x.reply(status, htmlType, "")
	})
}

func (t *Tenant) serveOutageSite(w http.ResponseWriter, r *http.Request) {
	t.mu.Lock()
	t.stats.OutageVisits++
	if r.Header.Get("Authorization") != "" || r.ContentLength != 0 {
		t.stats.LeakedCredentials++
	}
	t.mu.Unlock()
	w.Header().Set("Content-Type", htmlType)
	_, _ = io.WriteString(w, outagePage)
}
