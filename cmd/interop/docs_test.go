//go:build interop

package interop

import (
	"path/filepath"
	"regexp"
	"strings"
)

// blocks returns the code in a language from one section of a page, or from the
// whole page if the heading is empty, so that the suite runs what readers copy.
func (d *shell) blocks(page, heading, language string) (code []string) {
	d.t.Helper()
	text := read(d.t, filepath.Join(checkout, page))
	if heading != "" {
		_, text, _ = strings.Cut("\n"+text, "\n## "+heading+"\n")
		text, _, _ = strings.Cut(text, "\n## ")
	}
	for _, match := range regexp.MustCompile("(?s)```"+language+"(?: [^\n]*)?\n(.*?)```").FindAllStringSubmatch(text, -1) {
		code = append(code, match[1])
	}
	if code == nil {
		d.t.Fatalf("%s has no %s block under %q", page, language, heading)
	}
	return code
}
