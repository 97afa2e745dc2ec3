package config

import (
	"maps"
	"slices"
	"strings"

	"tap-workday-raas/catalog"
)

const reportDefaults = "report_defaults"

// ownOnly lists the settings that only a report can give.
var ownOnly = []string{"report_url", "report_name"}

// completeReports merges report_defaults into each report, and takes out what does not apply
// to its kind. It returns what each report has inherited.
func (p *problems) completeReports(reports []any, defaults map[string]any) []Inherited {
	inherited := make([]Inherited, len(reports))
	for i, report := range reports {
		own, ok := report.(map[string]any)
		if !ok {
			continue
		}
		unmask(own, defaults)
		doc := merge(own, defaultsFor(own, defaults)).(map[string]any)
		p.dropInapplicable(doc, own, reportPlace(i))
		reports[i] = doc
		inherited[i] = Inherited{
			OptionalColumns: catalog.Without(columnsNamedIn(doc), columnsNamedIn(own)),
			FileSettings:    catalog.Without(slices.Sorted(maps.Keys(objectAt(doc, "files"))), slices.Collect(maps.Keys(objectAt(own, "files")))),
		}
	}
	return inherited
}

// defaultsFor leaves out the defaults that a report has no section for, or gives in another way.
func defaultsFor(own, defaults map[string]any) map[string]any {
	offered := merge(defaults, nil).(map[string]any)
	report := withPlaceholders(own)
	for path, withheld := range map[string]bool{
		"files":                 own["files"] == nil,
		"control":               own["control"] == nil,
		"partition.values":      valueAt(own, "partition.values_from") != nil,
		"partition.values_from": valueAt(own, "partition.values") != nil,
		"start_prompt":          report.StartPrompt != "" || report.History != "",
		"end_prompt":            report.EndPrompt != "",
		"sync":                  report.Sync != "",
		"start_date":            !report.StartDate.IsZero(),
	} {
		if withheld {
			deleteAt(offered, path)
		}
	}
	// If a control has a whole login of its own, that method is used, whatever the defaults add.
	if login := objectAt(offered, "control.credentials"); login != nil && report.Control != nil && report.Control.Credentials != nil {
		if missing, _ := report.Control.Credentials.missingFor(report.Control.Credentials.method()); missing == nil {
			login["auth_method"] = string(report.Control.Credentials.method())
		}
	}
	return offered
}

// merge fills in what own lacks from defaults. The result shares no object with either.
func merge(own, defaults any) any {
	if own == nil {
		own, defaults = defaults, nil
	}
	mine, isObject := own.(map[string]any)
	if !isObject {
		return own
	}
	theirs, _ := defaults.(map[string]any)
	merged := map[string]any{}
	maps.Copy(merged, theirs)
	maps.Copy(merged, mine)
	for name := range merged {
		merged[name] = merge(mine[name], theirs[name])
		// A report that hides one more column must not uncover the others.
		if list := listAt(mine, name); list != nil && (name == "exclude_columns" || name == "hash_columns") {
			merged[name] = slices.Concat(list, listAt(theirs, name))
		} else if list != nil && name == "rename_columns" {
			merged[name] = mergeRenames(list, listAt(theirs, name))
		}
	}
	return merged
}

// mergeRenames adds the defaults for the columns that own does not rename.
func mergeRenames(own, defaults []any) []any {
	renamed := map[string]bool{}
	for _, rename := range own {
		renamed[catalog.LooseName(columnIn(rename))] = true
	}
	return slices.Concat(own, slices.DeleteFunc(slices.Clone(defaults), func(rename any) bool { return renamed[catalog.LooseName(columnIn(rename))] }))
}

// columnIn gives the column that an item of a list is or has.
func columnIn(item any) string {
	if object, ok := item.(map[string]any); ok {
		item = object["column"]
	}
	name, _ := item.(string)
	return name
}

// columnsNamedIn lists, in order, the report's columns that some settings name.
func columnsNamedIn(doc map[string]any) (names []string) {
	for _, path := range []string{"key_properties", "include_columns", "exclude_columns", "hash_columns", "add_columns", "rename_columns", "control.sums", "files.types"} {
		for _, item := range listAt(doc, path) {
			if name := columnIn(item); name != "" {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// valueAt follows a path such as files.url. The typed forms give a zero value for any other type.
func valueAt(doc map[string]any, path string) any {
	if section, rest, nested := strings.Cut(path, "."); nested {
		return valueAt(objectAt(doc, section), rest)
	}
	return doc[path]
}

func objectAt(doc map[string]any, path string) map[string]any {
	object, _ := valueAt(doc, path).(map[string]any)
	return object
}

func listAt(doc map[string]any, path string) []any {
	list, _ := valueAt(doc, path).([]any)
	return list
}

func textAt(doc map[string]any, path string) string {
	text, _ := valueAt(doc, path).(string)
	return text
}

func deleteAt(doc map[string]any, path string) {
	if section, rest, nested := strings.Cut(path, "."); nested {
		deleteAt(objectAt(doc, section), rest)
	}
	delete(doc, path)
}
