package workday

import (
	"net/http"
	"net/url"
	"time"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/dates"
)

// Friday night in Pacific time, wide enough for every data centre's window.
const (
	fridayFromHour    = 18
	saturdayUntilHour = 6
)

var (
	outageMarker   = pattern(`(?i)ERR_TENANT_OUTAGE|/wday/drs/outage|/maintenance-page|Workday is currently unavailable`)
	outageWords    = pattern(`(?i)\b(scheduled|planned|weekly|for|under|undergoing) maintenance\b|\bservice interruption\b`)
	outageAddress  = pattern(`(?i)^(outage|maintenance)|/[^/]*(outage|maintenance)`)
	serviceAddress = pattern(`(?i)report2?/|/oauth2/`)
)

func maintenanceFault(header http.Header) *fault.Error {
	return withRetryAfter(fault.Maintenance.Errorf("the tenant is closed for maintenance"), header)
}

// isOutageAddress is false for a report, even one named Maintenance_Orders.
func isOutageAddress(u *url.URL) bool {
	return outageAddress().MatchString(u.Host+u.Path) && !serviceAddress().MatchString(u.Path)
}

func isFridayNight(t time.Time) bool {
	t = t.In(dates.Pacific())
	return t.Weekday() == time.Friday && t.Hour() >= fridayFromHour ||
		t.Weekday() == time.Saturday && t.Hour() < saturdayUntilHour
}
