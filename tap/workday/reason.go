package workday

import (
	"cmp"
	"html"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"tap-workday-raas/tap/fault"
)

const (
	maxReasonWords = 60
	leftOut        = "…"
	openingMarks   = "'\"`‘“«([{<"
	closingMarks   = "'\"`’”»)]}>"
	punctuation    = ".,:;!?"
)

var (
	faultString = pattern(`(?s)<(?:\w+:)?faultstring[^>]*>(.*?)</`)
	plainWord   = pattern(`^[A-Za-z][a-z]{0,19}(-[a-z]{1,20})?(n't)?$`)
	quoteStart  = pattern(`([=:])(['"‘“(\[{<])`)
)

// terms may be shown with a capital letter. Any other such word may be a name.
var terms = strings.Fields(`access api bad business calculated custom data domain error exceeded failed field filter gateway http id
	integration internal invalid json limit memory object policy processing prompt report request security server service source system
	task tenant time timeout unavailable url user validation web wid workday xml`)

// withReason adds Workday's own words to a failure that the tap cannot explain by itself.
func (r *request) withReason(failure *fault.Error, body string) *fault.Error {
	if reason := withoutValues(sentenceIn(body), r.private); reason != "" && r.purpose != forToken {
		failure.Cause += `, saying "` + reason + `"`
	}
	return failure
}

// sentenceIn finds the message in an error's body. A web page has none, and nor have rows.
func sentenceIn(body string) string {
	body = strings.TrimSpace(body)
	switch found := faultString().FindStringSubmatch(body); {
	case found != nil:
		body = html.UnescapeString(found[1])
	case strings.HasPrefix(body, "{"):
		at := gjson.GetMany(body, "error", "message", "error.message", "errors.0.error")
		body = cmp.Or(at[0].Str, at[1].Str, at[2].Str, at[3].Str)
	case strings.HasPrefix(body, "<"):
		return ""
	}
	line, _, _ := strings.Cut(strings.TrimSpace(statusInBody().ReplaceAllString(body, "")), "\n")
	return line
}

// withoutValues keeps the ordinary words of a sentence. It leaves out what is in quotes or
// brackets, what follows "=", names, numbers, and the words of the private texts.
func withoutValues(sentence string, private []string) string {
	secret := strings.FieldsFunc(strings.ToLower(strings.Join(private, " ")), func(c rune) bool { return !unicode.IsLetter(c) && c != '-' })
	words := withoutQuoted(strings.Fields(quoteStart().ReplaceAllString(sentence, "$1 $2")))
	words = words[:min(len(words), maxReasonWords)]
	var shown []string
	for i, word := range words {
		bare := strings.TrimRight(word, punctuation)
		opens := i == 0 || strings.HasSuffix(words[i-1], ".")
		hidden := !plainWord().MatchString(bare) && !isTerm(bare) || slices.Contains(secret, strings.ToLower(bare)) ||
			i > 0 && strings.HasSuffix(words[i-1], "=") ||
			mayBeName(bare) && (!opens || i+1 < len(words) && mayBeName(words[i+1]))
		if !hidden {
			shown = append(shown, word)
		} else if len(shown) == 0 || shown[len(shown)-1] != leftOut {
			shown = append(shown, leftOut)
		}
	}
	if slices.Equal(shown, []string{leftOut}) {
		return ""
	}
	return strings.Join(shown, " ")
}

func isTerm(word string) bool {
	return slices.Contains(terms, strings.ToLower(strings.TrimRight(word, punctuation)))
}

func mayBeName(word string) bool {
	return strings.IndexFunc(word, unicode.IsUpper) == 0 && !isTerm(word)
}

// withoutQuoted replaces each word in quotes or brackets. A value may hold such marks
// itself, so one that closes nothing extends the last quotation.
func withoutQuoted(words []string) []string {
	opened, inside := len(words), false
	for i, word := range words {
		letters := []rune(cmp.Or(strings.TrimRight(word, punctuation), word))
		if strings.ContainsRune(openingMarks, letters[0]) && !inside {
			opened, inside, letters[0] = i, true, ' '
		}
		closes := strings.ContainsRune(closingMarks, letters[len(letters)-1])
		if inside {
			words[i] = leftOut
		}
		for j := opened; closes && !inside && j <= i; j++ {
			words[j] = leftOut
		}
		inside = inside && !closes
	}
	return words
}
