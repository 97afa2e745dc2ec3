package wizard

// Flags holds the answers that were given beforehand. Secrets have no flag,
// since a command line is visible to other users and stays in the shell's history.
type Flags struct {
	URLs   []string `arg:"" optional:"" name:"url" sep:"none" help:"A report's web service URL."`
	Config string   `default:"config.json" placeholder:"FILE" help:"The config to write or add to; config.json unless given."`
	Yes    bool     `short:"y" help:"Ask nothing, as off a terminal."`

	Auth           string `group:"Login:" enum:",basic,oauth,jwt" default:"" placeholder:"METHOD" help:"basic, oauth (refresh token) or jwt. Other login flags imply it."`
	Username       string `group:"Login:" placeholder:"NAME" help:"The integration user, for basic."`
	ClientID       string `group:"Login:" placeholder:"ID" help:"The API client, for oauth and jwt."`
	ISU            string `group:"Login:" placeholder:"NAME" help:"The integration user, for jwt."`
	PrivateKeyFile string `group:"Login:" placeholder:"FILE" help:"The PEM key, for jwt."`
	TokenEndpoint  string `group:"Login:" placeholder:"URL" help:"Where tokens come from, if not the report's host."`
	CAFile         string `group:"Login:" placeholder:"FILE" help:"Extra certificate authorities to trust."`

	Name         string   `group:"Columns:" placeholder:"NAME" help:"The stream's name, if not the report's."`
	Exclude      []string `group:"Columns:" placeholder:"COLUMN" help:"Never send these. Group.Child names one in a group."`
	Hash         []string `group:"Columns:" placeholder:"COLUMN" help:"Send these as keyed hashes."`
	HashPersonal bool     `group:"Columns:" help:"Hash the columns whose names look personal."`

	Dates       string   `group:"Prompts:" enum:",change,business,event,total,as-of,none" default:"" placeholder:"MEANING" help:"What the date prompts filter on: change, business, event, total, as-of or none."`
	StartPrompt string   `group:"Prompts:" placeholder:"NAME" help:"The start of the range. Unless this or the end is given, both are found by name."`
	EndPrompt   string   `group:"Prompts:" placeholder:"NAME" help:"The end of the range, or the as-of date."`
	StartDate   string   `group:"Prompts:" placeholder:"DATE" help:"Where the range starts; unless given, the beginning."`
	History     string   `group:"Prompts:" enum:",day,week,month,quarter,year" default:"" placeholder:"PERIOD" help:"Read an as-of report for the end of each day, week, month, quarter or year since --start-date."`
	Prompt      []string `group:"Prompts:" sep:"none" placeholder:"NAME=VALUE" help:"A value for another prompt. Repeat it for each."`

	Key        []string `group:"Key:" xor:"key" placeholder:"COLUMN" help:"The columns that identify a row."`
	SuggestKey bool     `group:"Key:" xor:"key" help:"Run the report, and take the key and min_rows that its rows suggest."`
	NoKey      bool     `group:"Key:" xor:"key" help:"Set no key, which only a snapshot can do without."`
	TestKey    bool     `group:"Key:" help:"Run the report to test --key."`
	MinRows    *int64   `group:"Key:" placeholder:"N" help:"Fail a whole read that has fewer rows; 0 accepts an empty report."`

	Send        string `group:"Changes:" enum:",all,changes" default:"" placeholder:"ROWS" help:"all, or changes: only new and changed rows, and deletes. That needs a key."`
	ChangeStore string `group:"Changes:" placeholder:"URL" help:"A folder or s3://bucket/prefix that remembers what was sent; unless given, a folder beside the config. It implies --send changes."`
}

// forOneReport names a flag that was given and cannot hold for several reports.
func (f Flags) forOneReport() string {
	switch {
	case f.Name != "":
		return "--name"
	case f.Exclude != nil:
		return "--exclude"
	case f.Hash != nil:
		return "--hash"
	case f.Key != nil:
		return "--key"
	case f.MinRows != nil:
		return "--min-rows"
	}
	return ""
}
