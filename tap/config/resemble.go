package config

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"tap-workday-raas/catalog"
)

// A word of shortWord letters may have one typo, and one of longWord letters two.
const (
	shortWord = 4
	longWord  = 7
)

// resembled lists the settings, given as names or paths, of which a name is another spelling.
// Each word must be a spelling of the setting's word, since a word that differs may
// turn the meaning round, as in max_rows and min_rows.
func resembled(name string, settings []string) (found []string) {
	if len(name) > maxName {
		return nil
	}
	typed := plainWords(name)
	reversed := slices.Clone(typed)
	slices.Reverse(reversed)
	for _, path := range settings {
		setting := path[strings.LastIndex(path, ".")+1:]
		if fold(name) == fold(path) || fold(name) == fold(setting) {
			return []string{path}
		}
		words := plainWords(setting)
		shortened := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "report" || word == "columns" })
		if len(setting) >= shortWord && isOneTypo(fold(name), fold(setting)) || slices.EqualFunc(typed, words, isSpellingOf) ||
			slices.EqualFunc(reversed, words, isSpellingOf) || slices.EqualFunc(typed, shortened, isSpellingOf) {
			found = append(found, path)
		}
	}
	return found
}

// plainWords splits a name, and writes "columns" for each word that means them.
func plainWords(name string) []string {
	same := strings.NewReplacer("columns to ", "columns ", "cols", "columns", "fields", "columns", "properties", "columns", "property", "columns")
	return strings.Fields(same.Replace(strings.Join(catalog.Words(name), " ")))
}

func isSpellingOf(typed, word string) bool {
	ending, extends := strings.CutPrefix(typed, word)
	return extends && slices.Contains([]string{"", "s", "d", "ed"}, ending) ||
		len(word) >= shortWord && isOneTypo(typed, word) ||
		len(word) >= longWord && typed[:min(2, len(typed))] == word[:2] && levenshtein.ComputeDistance(typed, word) == 2
}

// isOneTypo reports whether one letter is wrong, missing or extra, or two are swapped.
func isOneTypo(typed, word string) bool {
	for i := range len(word) - 1 {
		if typed == word[:i]+word[i+1:i+2]+word[i:i+1]+word[i+2:] {
			return true
		}
	}
	return levenshtein.ComputeDistance(typed, word) <= 1
}
