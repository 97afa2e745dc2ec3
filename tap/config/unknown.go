package config

import (
	"fmt"
	"slices"
	"strings"
)

// maxName is the longest name that is compared or shown.
const maxName = 60

// unknown checks a name that is not in the schema. Orchestrators and other taps add
// their own at the top level, so there it is refused only if it resembles a setting.
func (p *problems) unknown(s *setting, name string, value any, at place) {
	if isBlank(value) || at == top && strings.HasPrefix(name, "_") {
		return
	}
	quoted := fmt.Sprintf("%.*q", maxName, name)
	here := at.key(quoted)
	meant, inReport := resembled(name, s.names()), resembled(name, reportOptions())
	switch {
	case at == reportDefaults && slices.Contains(ownOnly, name):
		p.addWithFix(here, "move it into its report", "belongs inside a report")
	case at != top && settings().Properties[name] != nil && !slices.Contains(inReport, name):
		p.addWithFix(here, "move it to the top level", "belongs at the top level")
	case len(meant) == 1:
		p.addWithFix(here, "rename it to "+meant[0], "is not a setting: did you mean %s?", meant[0])
		p.explained[at.key(meant[0])] = true
	case fold(name) == "streammaps":
		p.addWithFix(here, "use exclude_columns and hash_columns in each report, or, without batch_config, move stream_maps to the target or a Meltano mapper",
			"is not supported, and ignoring it could send what it masks")
	case len(meant) > 1 || at == top && len(inReport) > 1:
		p.addWithFix(here, "use the name that you mean, or remove it", "is not a setting, and is close to %s", strings.Join(append(meant, inReport...), " and "))
	case at == top && len(inReport) == 1:
		p.addWithFix(here, fmt.Sprintf("write it as %s in each report that it is for, or in %s", inReport[0], reportDefaults), "belongs inside a report, as %s", inReport[0])
	case at == top:
		p.ignored = append(p.ignored, quoted)
	default:
		p.addWithFix(here, "remove it, or use one of "+strings.Join(s.names(), ", "), "is not a setting")
	}
}

// reportOptions lists the paths of a report's settings. A missing URL or name has its own error,
// and a short name in a section, such as mode, could as well be another program's.
func reportOptions() (paths []string) {
	shared := settings().Properties[reportDefaults]
	for _, name := range shared.names() {
		paths = append(paths, name)
		for _, inner := range shared.Properties[name].names() {
			if len(inner) >= longWord && reportSettings().Properties[inner] == nil && settings().Properties[inner] == nil {
				paths = append(paths, name+"."+inner)
			}
		}
	}
	return paths
}

func isBlank(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0
	}
	return value == nil || value == ""
}
