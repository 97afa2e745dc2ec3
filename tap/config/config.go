// Package config turns what a user wrote into settings that need no more checks.
//
// Start from [Load]. schema.json defines every setting, and drives the steps: a
// document is normalised and validated, its reports take report_defaults, it is
// defaulted and decoded, and then the rules that span several settings are applied. Every problem is reported at once,
// with its place, and none quotes a setting's value. Each login is bound to one
// host, over HTTPS unless that host is loopback.
package config

import (
	"slices"
	"time"

	"tap-workday-raas/catalog"
)

// Config is a whole config, validated and with its defaults applied.
type Config struct {
	Login
	TokenFile string   `json:"token_file"`
	Reports   []Report `json:"reports"`

	StartDate Moment `json:"start_date"`
	EndDate   Moment `json:"end_date"`
	Timezone  Zone   `json:"timezone"`

	Concurrency     int      `json:"concurrency"`
	RequestTimeout  Duration `json:"request_timeout"`
	IdleTimeout     Duration `json:"idle_timeout"`
	RetryFor        Duration `json:"retry_for"`
	MaintenanceWait Duration `json:"maintenance_wait"`
	CAFile          string   `json:"ca_file"`

	SchemaChanges   string `json:"schema_changes"` // empty: it depends on the stream
	ActivateVersion bool   `json:"activate_version"`
	ColumnNames     string `json:"column_names"`
	Decimals        string `json:"decimals"`
	Dates           string `json:"dates"`
	Timestamps      string `json:"timestamps"`
	AuditStream     bool   `json:"audit_stream"`
	ResyncID        string `json:"resync_id"`
	HashKey         string `json:"hash_key"`
	Environment     string `json:"environment"` // else MELTANO_ENVIRONMENT

	ChangeStore *ChangeStore `json:"change_store"`
	Verbosity   string       `json:"verbosity"`

	Batch *Batch `json:"batch_config"` // nil: rows are sent as RECORD messages

	written        map[string]any
	sources        []string
	ignored        []string
	unread         []string
	defaultColumns []string
}

// Ignored lists the top-level keys that are no setting, each in quotes.
func (c *Config) Ignored() []string { return c.ignored }

// Unread lists the variables that name another host or tenant, and that the sources leave out.
func (c *Config) Unread() []string { return c.unread }

// DefaultColumns lists the columns that report_defaults names. Each must be in at least one report.
func (c *Config) DefaultColumns() []string { return c.defaultColumns }

// Written returns the settings as the user wrote them, before any defaults.
func (c *Config) Written() map[string]any { return c.written }

// Sources returns the sources that [Load] read.
func (c *Config) Sources() []string { return c.sources }

// AuthMethod is a way to sign in to a tenant.
type AuthMethod string

// The methods.
const (
	Basic        AuthMethod = "basic"
	RefreshToken AuthMethod = "authorization_code"
	JWTBearer    AuthMethod = "jwt_bearer"
)

// Login is a Workday account's credentials.
type Login struct {
	AuthMethod    AuthMethod `json:"auth_method"`
	Username      string     `json:"username"`
	Password      string     `json:"password"`
	ClientID      string     `json:"client_id"`
	ClientSecret  string     `json:"client_secret"`
	RefreshToken  string     `json:"refresh_token"`
	ISU           string     `json:"isu"`
	PrivateKey    string     `json:"private_key"`
	TokenEndpoint string     `json:"token_endpoint"` // always set for OAuth
	Hostname      string     `json:"hostname"`
	Tenant        string     `json:"tenant"`
}

// Sync is how a report is read.
type Sync string

// The modes. An as-of report is Full with only an end prompt.
const (
	Full        Sync = "full"
	Incremental Sync = "incremental"
	FromStart   Sync = "from_start"
)

// Period is how far apart the dates of a history are.
type Period string

// The periods.
const (
	Day     Period = "day"
	Week    Period = "week"
	Month   Period = "month"
	Quarter Period = "quarter"
	Year    Period = "year"
)

// Report is one stream's settings. A URL's placeholders have been turned into
// the prompts, mode and start date that they stand for.
type Report struct {
	Name  string    `json:"report_name"`
	URL   ReportURL `json:"report_url"`
	Files *Files    `json:"files"` // in place of URL
	Key   []string  `json:"key_properties"`

	Prompts          []Prompt   `json:"prompts"`
	StartPrompt      string     `json:"start_prompt"`
	EndPrompt        string     `json:"end_prompt"`
	Sync             Sync       `json:"sync"`       // always set
	History          Period     `json:"history"`    // if set, Sync is Incremental and EndPrompt takes the as-of date
	StartDate        Moment     `json:"start_date"` // else the top level's
	Lookback         *Duration  `json:"lookback"`   // nil: it depends on the prompt's type
	Window           Window     `json:"window"`
	FullRefreshEvery Interval   `json:"full_refresh_every"`
	Partition        *Partition `json:"partition"`
	ResyncID         string     `json:"resync_id"`
	Send             string     `json:"send"`

	IncludeColumns []string `json:"include_columns"`
	ExcludeColumns []string `json:"exclude_columns"`
	HashColumns    []string `json:"hash_columns"`
	AddColumns     []string `json:"add_columns"`

	RenameColumns []catalog.Rename `json:"rename_columns"`
	SchemaChanges string           `json:"schema_changes"` // empty: the top level's

	Control   *Control `json:"control"`
	MaxShrink float64  `json:"max_shrink"`
	MinRows   *int64   `json:"min_rows"` // nil: only an empty table is in doubt

	Inherited `json:"-"`
}

// Inherited is what a report has only from report_defaults, and so need not fit it.
type Inherited struct {
	OptionalColumns []string
	FileSettings    []string // the names of those in files
}

// PromptNames lists every prompt that the report is given.
func (r Report) PromptNames() []string {
	names := []string{r.StartPrompt, r.EndPrompt}
	for _, prompt := range r.Prompts {
		names = append(names, prompt.Name)
	}
	if r.Partition != nil {
		names = append(names, r.Partition.Prompt)
	}
	for _, prompt := range r.URL.Prompts() {
		names = append(names, prompt.Name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// Prompt is a report parameter, with its value as plain text.
type Prompt struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Window says how a range is cut into requests. The zero value cuts it only when one request will not do.
type Window struct {
	Longest    time.Duration
	Auto, None bool
}

// Interval is how often something is done. The zero value leaves that to the tap.
type Interval struct {
	Every time.Duration
	Never bool
}

// Partition asks for one request for each value of a prompt.
type Partition struct {
	Prompt     string      `json:"prompt"`
	Values     []string    `json:"values"`
	ValuesFrom *ValuesFrom `json:"values_from"`
}

// ValuesFrom names a column of another report.
type ValuesFrom struct {
	URL    ReportURL `json:"report_url"`
	Column string    `json:"column"`
}

// Control is a second report that says what the first should hold.
type Control struct {
	URL         ReportURL `json:"report_url"`
	CountColumn string    `json:"count_column"`
	Sums        []Sum     `json:"sums"`
	Tolerance   int64     `json:"tolerance"`
	Credentials *Login    `json:"credentials"`
}

// Sum pairs a report's column with its total in the control.
type Sum struct {
	Column        string `json:"column"`
	ControlColumn string `json:"control_column"`
}

// FileMode says how the files of a folder make up a stream.
type FileMode string

// The modes.
const (
	Replace FileMode = "replace"
	Latest  FileMode = "latest"
	Append  FileMode = "append"
)

// Files is a folder that Workday delivers a report to.
type Files struct {
	URL       string   `json:"url"`
	Directory string   `json:"directory"`
	Pattern   string   `json:"pattern"`
	Mode      FileMode `json:"mode"` // always set

	Username      string `json:"username"`
	Password      string `json:"password"`
	PrivateKey    string `json:"private_key"`
	Passphrase    string `json:"passphrase"`
	HostKey       string `json:"host_key"`
	PGPPrivateKey string `json:"pgp_private_key"`
	PGPPassphrase string `json:"pgp_passphrase"`

	XSDFile          string       `json:"xsd_file"`
	Types            []ColumnType `json:"types"`
	Delimiter        string       `json:"delimiter"`
	Encoding         string       `json:"encoding"`
	SkipRows         *int         `json:"skip_rows"`      // nil: find the header
	SkipLastRows     *int         `json:"skip_last_rows"` // nil: stop at a total or a notice
	DateFormat       string       `json:"date_format"`
	DecimalSeparator string       `json:"decimal_separator"`

	DeleteAfterLoad   bool   `json:"delete_after_load"`
	DeletedOnDownload bool   `json:"deleted_on_download"`
	Environment       string `json:"environment"`
}

// ColumnType gives a file's column a type: text, decimal, boolean, date or datetime.
type ColumnType struct {
	Column string `json:"column"`
	Type   string `json:"type"`
}
