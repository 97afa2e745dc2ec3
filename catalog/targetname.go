package catalog

import (
	"strings"
	"unicode"

	"tap-workday-raas/tap/fault"
)

func targetName(name string, snake bool) string {
	if snake && name != AsOf {
		return snakeCase(name)
	}
	return name
}

// Words splits a name into lower-case words. Letters of every script are kept.
func Words(name string) []string {
	var words []string
	for field := range strings.FieldsFuncSeq(name, isSeparator) {
		letters, start := []rune(field), 0
		for i := 1; i < len(letters); i++ {
			if startsWord(letters, i) {
				words, start = append(words, strings.ToLower(string(letters[start:i]))), i
			}
		}
		words = append(words, strings.ToLower(string(letters[start:])))
	}
	return words
}

// snakeCase joins a name's words with single underscores.
func snakeCase(name string) string {
	snake := strings.Join(Words(name), "_")
	if snake == "" || '0' <= snake[0] && snake[0] <= '9' {
		return "_" + snake
	}
	return snake
}

func isSeparator(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }

// startsWord finds the I of workdayID and the C of FTECount, but no word in IDs.
func startsWord(letters []rune, i int) bool {
	lower := func(i int) bool { return i < len(letters) && unicode.IsLower(letters[i]) }
	plural := lower(i+1) && letters[i+1] == 's' && !lower(i+2)
	return unicode.IsUpper(letters[i]) && (lower(i-1) || lower(i+1) && !plural)
}

// PostgreSQL cuts a column's name here.
const longestIdentifier = 63

// warehouseName is what is left of a top-level name in the strictest loaders.
// They differ over letters beyond ASCII, so those count as distinct.
func warehouseName(name string) string {
	name = strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsRune("_-. ", r):
			return '_'
		case r <= unicode.MaxASCII && isSeparator(r):
			return -1
		}
		return unicode.ToLower(r)
	}, strings.TrimSpace(name))
	return name[:min(len(name), longestIdentifier)]
}

// clashes finds the sent columns that a warehouse could not tell apart.
func clashes(columns []Column, group string) (errs []error) {
	taken := make(map[string]string, len(columns))
	fold := strings.ToLower // a warehouse stores a group as JSON, or as a record whose fields have no case
	if group == "" {
		fold = warehouseName
		for _, name := range addedColumns {
			taken[name] = "the tap's own " + name
		}
	}
	for _, column := range columns {
		if column.Use != Sent {
			continue
		}
		name, folded := group+column.Name, fold(column.As)
		if other, clash := taken[folded]; clash {
			errs = append(errs, fault.ColumnClash.Errorf("the columns %s and %s would have the same name in a warehouse", other, name))
		}
		taken[folded] = name
		errs = append(errs, clashes(column.Children, name+".")...)
	}
	return errs
}

// DuplicateName is the error for two columns of one group that have the very same name.
func DuplicateName(name string) error {
	return fault.ColumnClash.Errorf("two columns are named %q", name).
		WithFix("give each column its own XML alias and heading in the report")
}
