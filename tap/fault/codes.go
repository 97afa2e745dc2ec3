package fault

import "fmt"

// Code is a stable name for one sort of failure.
type Code struct {
	Name    string
	Kind    Kind
	Meaning string
	Fix     string // the usual fix
}

func (c *Code) Error() string { return c.Name }

// Errorf makes a failure with the code's usual fix.
func (c *Code) Errorf(format string, args ...any) *Error {
	return &Error{Code: c, Cause: fmt.Sprintf(format, args...), Fix: c.Fix}
}

// Codes lists every code, for the troubleshooting page.
var Codes []*Code

func code(name string, kind Kind, meaning, fix string) *Code {
	c := &Code{name, kind, meaning, fix}
	Codes = append(Codes, c)
	return c
}

// ByResync ends a fix that has the user accept a change. [Error.Of] puts the report's name in it.
const ByResync = "run once with --resync NAME, or put any new text in the report's resync_id"

// ForNewKey ends a fix that changes the key.
const ForNewKey = "if the table was loaded under another key, drop it in the warehouse, then " + ByResync

// ToSeeRow ends the fix of a failure that a row causes, since no error may hold the row.
const ToSeeRow = "to see the row, run preview NAME --check"

// ForStateFile is the fix for a state that cannot be read at all, which no resync gets past.
const ForStateFile = "restore the last good state, or run once with no state, which reads every report whole"

const grantFirst = "give the integration user Get access to each domain that the report uses, then run Activate Pending Security Policy Changes"

// What the user gave us.
var (
	Usage = code("usage", Setup, "A flag or an argument is wrong.",
		"see --help")
	Config = code("config", Setup, "The config cannot be read, or a setting is wrong.",
		"correct the setting; docs/configuration.md lists them all")
	Catalog = code("catalog", Setup, "The catalog cannot be read, or does not fit the config.",
		"run discovery again (in Airbyte, refresh the source schema)")
	State = code("state", Setup, "The state is broken, or comes from a newer version.",
		"restore the last good state, or "+ByResync)
	StateMismatch = code("state_mismatch", Setup, "The state belongs to another tenant or another key.",
		ByResync)
	KeyNeeded = code("key_needed", Setup, "Reading in several requests needs a key, and the report has none.",
		"set key_properties to the columns that identify a row, such as Employee_ID")
	ColumnClash = code("column_clash", Setup, "Two columns would share one name in a warehouse.",
		"change one column's XML alias in the report, give it another name in rename_columns, or put it in exclude_columns")
)

// Reaching the source.
var (
	Host = code("host", Setup, "The host name does not resolve, or the proxy refuses it.",
		"check the host in the URL, and HTTPS_PROXY if this network needs a proxy")
	Certificate = code("certificate", Setup, "The server's certificate or host key is not trusted.",
		"if a proxy inspects traffic on this network, put its certificate authority in ca_file")
	Login = code("login", Setup, "The user name, password, client, token or key was refused.",
		"check the credentials, and that the integration user is not locked and its password has not expired")
	TokenNotSaved = code("token_not_saved", Setup, "There is nowhere to keep a refresh token that Workday has rotated, or might.",
		"set token_file to a writable path that outlasts the run")
	NotFound = code("not_found", Setup, "The report, folder or file does not exist, or is not shared.",
		"copy the URL from Web Service > View URLs, and share the report with the integration user")
	Access = code("access", Setup, "The account may not run the report, or read or delete the file.",
		grantFirst)
	Prompt = code("prompt", Setup, "A prompt is unknown, missing or has a value that Workday rejects.",
		"use the prompt's XML alias from the report's Prompts tab, and leave date prompts optional")
	Redirect = code("redirect", Setup, "The server redirected the request elsewhere.",
		"use the URL from Web Service > View URLs, and let the integration user sign in without single sign-on")
	Throttled = code("throttled", Unavailable, "Workday is limiting requests.",
		"run again later, or lower concurrency")
	Server = code("server", Unavailable, "The server failed, or the connection broke.",
		"run again later; raise retry_for to wait longer")
	Cut = code("cut", Unavailable, "The response ended or stalled before its last byte.",
		"run again later; if it repeats, add date prompts or a partition so that responses are smaller")
	Timeout = code("timeout", Unavailable, "Workday did not start to answer within request_timeout.",
		"raise request_timeout, or add date prompts or a partition so that each request is smaller")
	Maintenance = code("maintenance", Unavailable, "The tenant is closed for maintenance.",
		"run again after Workday's Friday night window, or raise maintenance_wait")
	FileChanging = code("file_changing", Unavailable, "A file is still being written.",
		"run again once the upload has finished")
)

// What the source sent.
var (
	TooLarge = code("too_large", Failed, "The report passes Workday's 2 GB limit.",
		"add two date prompts or a partition, with a key, so that the report is read in pieces")
	Response = code("response", Failed, "The answer or file is not a report or a schema.",
		"check that the report is of the Advanced type, with Enable As Web Service ticked")
	Value = code("value", Failed, "A value does not fit its column's type.",
		"correct the value in Workday, or make the column text; "+ToSeeRow)
	Limit = code("limit", Failed, "The input passes one of the stated limits.",
		"make the report smaller; docs/limits.md lists the limits")
	Key = code("key", Failed, "A key is empty, or two different rows share one.",
		"add columns to key_properties until they identify one row; "+ForNewKey+"; "+ToSeeRow)
	Control = code("control", Failed, "The rows read do not agree with the control report.",
		grantFirst)
	Shrunk = code("shrunk", Failed, "The report lost many rows or a whole column, or has fewer than min_rows.",
		"look for a changed domain security policy, or changes not yet activated; if the change is real, "+ByResync)
	Drift = code("drift", Failed, "The report's columns changed in a way that needs a decision.",
		"if a permission was lost, restore it; if the change is real, "+ByResync)
)

// This machine and this run.
var (
	Disk = code("disk", Failed, "There is no room to hold a response, or to write a batch file or an export.",
		"point TMPDIR at a writable folder with room for the largest reports")
	Store = code("change_store", Setup, "The change store cannot be read or written, or does not belong to the state.",
		"restore the store, or "+ByResync)
	StoreUnavailable = code("change_store_unavailable", Unavailable, "The change store cannot be reached, or another run is using it.",
		"run again later; if it repeats, check change_store.endpoint")
	Output = code("output", Failed, "The target stopped reading.",
		"look at the target's own error")
	Cancelled = code("cancelled", Failed, "A signal or another failure stopped the run.",
		"run again with the last state; nothing is lost")
	Internal = code("internal", Failed, "Something that the tap did not foresee.",
		"report this message to the maintainers")
)
