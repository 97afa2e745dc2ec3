package xlsx

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

const maxSheetName = 31 // in UTF-16 units

// sheetNames holds the names that a workbook's sheets have taken, in upper case, since Excel ignores case.
type sheetNames map[string]bool

// add gives the nearest name that Excel accepts and no other sheet has.
func (taken sheetNames) add(wanted string) string {
	wanted = strings.Map(func(c rune) rune {
		if strings.ContainsRune(`:\/?*[]'`, c) || !unicode.IsGraphic(c) {
			return '_'
		}
		return c
	}, wanted)
	for n, suffix := 2, ""; ; n, suffix = n+1, fmt.Sprintf(" (%d)", n) {
		name := shorten(wanted, maxSheetName-len(suffix)) + suffix
		// Excel keeps the name History for itself.
		if upper := strings.ToUpper(name); !taken[upper] && upper != "HISTORY" {
			taken[upper] = true
			return name
		}
	}
}

// shorten keeps at most so many UTF-16 units, which are what Excel counts as characters.
func shorten(text string, units int) string {
	for i, c := range text {
		if units -= utf16.RuneLen(c); units < 0 {
			return text[:i]
		}
	}
	return text
}
