package doctor

import (
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
)

// The checks of a report. Scripts know them by these names.
const (
	network     = "network"
	login       = "login"
	found       = "found"
	schema      = "schema"
	stored      = "state"
	overdue     = "overdue"
	prompts     = "prompts"
	refresh     = "refresh"
	filters     = "filters"
	startDate   = "start_date"
	key         = "key"
	control     = "control"
	rows        = "rows"
	empty       = "empty"
	size        = "size"
	changeStore = "store"
)

// order is that of the checklist.
var order = []string{network, login, found, schema, stored, overdue, changeStore, prompts, refresh, filters, startDate, key, control, rows, empty, size}

// reading lists the checks that run the report.
var reading = []string{filters, startDate, key, control, rows, empty, size}

// explainedBy names the check whose failure makes another's warning mere noise.
var explainedBy = map[string]string{filters: prompts, schema: found}

// applies says whether a report has anything for a check to look at.
func (e *exam) applies(check string) bool {
	switch r := e.Report; check {
	case network, login:
		return e.Source.Route != ""
	case stored, overdue:
		return e.options.State != nil
	case prompts:
		return len(r.PromptNames()) > 0
	case refresh:
		return r.Sync == config.Incremental
	case filters:
		return r.StartPrompt != ""
	case startDate:
		return r.Sync != config.Full && r.History == "" && !r.StartDate.IsZero()
	case control:
		return r.Control != nil
	case changeStore:
		return r.Send == config.SendChanges
	}
	return true
}

// owner is the check that a failure belongs to, whichever step met it.
func owner(failure *fault.Error, step string) string {
	switch failure.Setting {
	case "control":
		return control
	case "key_properties":
		return key
	case "start_prompt":
		return filters
	}
	switch failure.Code {
	case fault.Login, fault.TokenNotSaved, fault.Redirect:
		return login
	case fault.Host, fault.Certificate:
		return network
	case fault.NotFound, fault.Access, fault.FileChanging:
		return found
	case fault.State, fault.StateMismatch:
		return stored
	case fault.Prompt:
		return prompts
	case fault.Key, fault.KeyNeeded:
		return key
	case fault.Control:
		return control
	case fault.TooLarge:
		return size
	case fault.ColumnClash, fault.Drift:
		return schema
	}
	if step == schema && failure.Code.Kind == fault.Unavailable {
		return network // the first request got no proper answer
	}
	return step
}
