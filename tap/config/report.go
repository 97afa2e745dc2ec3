package config

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"
)

// AuditName names the audit stream. No report may have that name.
const AuditName = "_sync_runs"

func reportPlace(i int) place { return top.key("reports").index(i) }

// resolveReports applies the rules and defaults that span several settings.
// given holds the reports as normalised documents.
func (p *problems) resolveReports(c *Config, given []any) {
	p.checkRange(c, c.StartDate, top)
	firstNamed := map[string]place{}
	for i := range c.Reports {
		r, at := &c.Reports[i], reportPlace(i)
		doc, _ := given[i].(map[string]any)
		if r.Files != nil || p.reported(at.key("files")) {
			p.resolveFileReport(r, at)
		} else {
			p.resolveTenantReport(r, doc, at)
			p.checkRange(c, r.StartDate, at)
			r.StartDate = cmp.Or(r.StartDate, c.StartDate)
			p.checkHistory(r, at)
		}
		p.resolveName(r, firstNamed, at)
		p.checkRenames(r, at.key("rename_columns"))
		if r.Control != nil {
			p.require(at.key("control.report_url"), r.Control.URL.Base != "")
			r.Control.URL = r.Control.URL.without(named(r.StartPrompt, r.EndPrompt))
		}
		if len(r.HashColumns) > 0 {
			p.requireHashKey(c, at.key("hash_columns"))
		}
		if r.Send == SendChanges {
			p.requireHashKey(c, at.key("send"))
			p.requireChangeStore(c, at.key("send"))
		}
	}
	p.checkChangeStore(c.ChangeStore, top.key("change_store"))
}

func (p *problems) requireHashKey(c *Config, user place) {
	if c.HashKey == "" {
		p.addWithFix("hash_key", "set hash_key to a long random secret, such as the output of: openssl rand -hex 32", "is missing, and %s needs it", user)
	}
}

func (p *problems) checkRange(c *Config, start Moment, at place) {
	if start.IsZero() || c.EndDate.IsZero() || c.Timezone.Location == nil {
		return
	}
	now := time.Now()
	if start.Start(now, c.Timezone.Location).After(c.EndDate.End(now, c.Timezone.Location)) {
		p.add(at.key("start_date"), "is after end_date")
	}
}

func (p *problems) resolveName(r *Report, firstNamed map[string]place, at place) {
	words := strings.FieldsFunc(r.URL.Report, func(c rune) bool { return !unicode.In(c, unicode.Letter, unicode.Digit, unicode.Mark) })
	r.Name = cmp.Or(r.Name, strings.ToLower(strings.Join(words, "_")))
	name := strings.ToLower(r.Name)
	first, taken := firstNamed[name]
	switch {
	case name == "":
		p.require(at.key("report_name"), r.Files == nil && r.URL.Base == "")
	case name == AuditName:
		p.addWithFix(at.key("report_name"), "choose another name", "is %s, which is kept for the audit stream", AuditName)
	case name == BatchEntry:
		p.addWithFix(at.key("report_name"), "choose another name", "is %s, which is kept for an entry of the state", BatchEntry)
	case taken:
		p.addWithFix(at.key("report_name"), "give each report its own report_name; a warehouse may ignore case",
			"is %.*q, which %s is called too", maxName, r.Name, first)
	default:
		firstNamed[name] = at
	}
}

// checkRenames refuses two names for one column. Whether two columns get one name depends on which the report sends.
func (p *problems) checkRenames(r *Report, at place) {
	seen := map[string]bool{}
	for i, rename := range r.RenameColumns {
		if seen[rename.Column] {
			p.addWithFix(at.index(i).key("column"), "keep one of the two", "is %.*q, which is renamed twice", maxName, rename.Column)
		}
		seen[rename.Column] = true
	}
}

// resolveTenantReport completes a report that is read from a tenant.
func (p *problems) resolveTenantReport(r *Report, doc map[string]any, at place) {
	if r.URL.Base == "" {
		p.addWithFix(at.key("report_url"), "paste the URL from the report's Actions > Web Service > View URLs, or give files in its place", "is missing")
	}
	var partitionPrompt string
	if r.Partition != nil {
		partitionPrompt = r.Partition.Prompt
		p.checkPartition(r.Partition, at.key("partition"))
	}
	if err := r.applyURL(textAt(doc, "report_url")); err != nil {
		p.add(at.key("report_url"), "%v", err)
	}
	r.URL = r.URL.without(named(r.StartPrompt, r.EndPrompt, partitionPrompt))
	p.checkPromptNames(r, partitionPrompt, at)

	switch {
	case r.History != "", r.Sync == "" && r.StartPrompt != "":
		r.Sync = cmp.Or(r.Sync, Incremental)
	case r.Sync == "":
		r.Sync = Full
	case (r.Sync == Incremental || r.Sync == FromStart) && r.StartPrompt == "":
		p.addWithFix(at.key("start_prompt"), "set it to the XML alias of the prompt that takes the start of the range, or set sync to full",
			"is missing, and sync: %s needs it", r.Sync)
	}
}

func (p *problems) checkHistory(r *Report, at place) {
	if r.History == "" {
		return
	}
	const needed = "is missing, and history needs it"
	if len(r.Key) == 0 {
		p.addWithFix(at.key("key_properties"), "set it to the columns that identify a row on one date, such as Employee_ID", needed)
	}
	if r.EndPrompt == "" {
		p.addWithFix(at.key("end_prompt"), "set it to the XML alias of the prompt that takes the as-of date", needed)
	}
	if r.StartDate.IsZero() && !p.reported(top.key("start_date")) {
		p.addWithFix(at.key("start_date"), "set it to the day on which the history begins, such as 2022-01-01", needed)
	}
	if r.StartPrompt != "" {
		p.addWithFix(at.key("history"), "remove it, or remove start_prompt and name the as-of prompt in end_prompt", "does not apply to a report with a start_prompt")
	}
	if r.Sync != Incremental {
		p.addWithFix(at.key("sync"), "remove it, or remove history", "is %s, but a history is incremental", r.Sync)
	}
}

func (p *problems) checkPartition(partition *Partition, at place) {
	p.require(at.key("prompt"), partition.Prompt != "")
	from := partition.ValuesFrom
	switch {
	case from == nil && partition.Values == nil && !p.reported(at.key("values_from")):
		p.add(at.key("values"), "is missing: give values or values_from")
	case from != nil && partition.Values != nil:
		p.add(at.key("values"), "and values_from are both set: keep one")
	}
	if from != nil {
		p.require(at.key("values_from.report_url"), from.URL.Base != "")
		p.require(at.key("values_from.column"), from.Column != "")
	}
}

// checkPromptNames refuses a prompt that would be given two values.
func (p *problems) checkPromptNames(r *Report, partitionPrompt string, at place) {
	owners := map[string]place{}
	claim := func(name string, claimant place) {
		owner, taken := owners[strings.ToLower(name)]
		switch {
		case name == "":
		case slices.Contains(formatWords, name):
			p.add(claimant, "is not a prompt: the tap chooses the format itself")
		case taken:
			p.addWithFix(claimant, "keep one of the two; several values of one prompt are joined with !", "names the same prompt as %s", owner)
		default:
			owners[strings.ToLower(name)] = claimant
		}
	}
	claim(r.StartPrompt, at.key("start_prompt"))
	claim(r.EndPrompt, at.key("end_prompt"))
	claim(partitionPrompt, at.key("partition.prompt"))
	for i, fixed := range r.Prompts {
		claim(fixed.Name, at.key("prompts").index(i).key("name"))
	}
}

// resolveFileReport completes a report that is read from files.
func (p *problems) resolveFileReport(r *Report, at place) {
	r.Sync = Full
	if r.Files != nil {
		p.resolveFiles(r.Files, at.key("files"))
	}
}

func (p *problems) resolveFiles(f *Files, at place) {
	p.require(at.key("url"), f.URL != "")
	p.require(at.key("pattern"), f.Pattern != "")
	if f.Mode == "" && strings.ContainsAny(f.Pattern, "*?") {
		p.addWithFix(at.key("mode"), "choose replace (all files are one snapshot), latest (the newest one is) or append (each is read once)",
			"is missing, and a pattern with a wildcard needs it")
	}
	f.Mode = cmp.Or(f.Mode, Replace)
	if strings.HasPrefix(f.URL, "sftp:") {
		p.require(at.key("username"), f.Username != "")
		if f.Password == "" && f.PrivateKey == "" && !p.reported(at.key("private_key")) {
			p.add(at.key("password"), "is missing: give password or private_key")
		}
	}
}
