package wizard

import (
	"regexp"
	"slices"
	"strings"

	"tap-workday-raas/catalog"
)

// Guesses use names alone. A guess is a default to confirm, unless a flag accepts it.

var digits = regexp.MustCompile(`\pN+`)

// words is [catalog.Words], with a number as a word of its own, as in Address1.
func words(name string) []string { return catalog.Words(digits.ReplaceAllString(name, " $0 ")) }

// mentions says whether a name has one of the comma-separated phrases, as whole words.
func mentions(name, phrases string) bool {
	spaced := " " + strings.Join(words(name), " ") + " "
	return slices.ContainsFunc(strings.Split(phrases, ","), func(phrase string) bool {
		return strings.Contains(spaced, " "+strings.TrimSpace(phrase)+" ")
	})
}

const (
	personalWords = `first name, last name, middle name, full name, legal name, preferred name, given name, family name,
		maiden name, surname, worker name, employee name, manager name, candidate name, dependent name, contact name,
		email, e mail, phone, telephone, mobile, address, street, postal code, postcode, zip,
		birth, birthdate, birthday, dob, ssn, social security, national id, national identifier, government id, tax id,
		passport, visa number, license number, licence number, iban, bank account, account number, routing number, card number,
		gender, sex, ethnicity, race, religion, disability, marital, veteran, nationality, citizenship, sexual orientation`
	identifierWords = "id, wid, key, number, no, num, code, reference, ref, line, sequence"
	changeWords     = "updated, update, modified, changed, change, entered, entry, moment, completed, transaction log"
	businessWords   = "posted, posting, accounting, effective, journal, invoice, payment, pay, worked, transaction, business, hire"
	totalWords      = "period, ytd, total, balance"
)

func looksPersonal(c leaf) bool { return mentions(c.path, personalWords) && c.Type != catalog.Boolean }

// bounds pairs the words for a start with those for an end, the clearest pair first.
var bounds = []struct{ start, end string }{
	{"from, since, after", "to, until, through, thru, before"},
	{"start, starting, begin, beginning, min, earliest, first", "end, ending, max, latest, last"},
}

// likelyRange picks the start and the end from two or more date prompts. It is
// sure if their names say so.
func likelyRange(prompts []catalog.Prompt) (start, end catalog.Prompt, sure bool) {
	const maxCompared = 50 // since every pair is compared
	prompts = prompts[:min(len(prompts), maxCompared)]
	start, end = prompts[0], prompts[1]
	best := 0
	for _, a := range prompts {
		for _, b := range prompts {
			if score := rangeScore(a.Name, b.Name); score > best && a != b {
				start, end, best = a, b, score
			}
		}
	}
	return start, end, best > 0
}

// rangeScore is highest for names that differ only in their bound, as
// Start_Date_From and Start_Date_To do, and among those for a time of change.
func rangeScore(start, end string) (score int) {
	for i, from := range bounds {
		for j, to := range bounds {
			if !mentions(start, from.start) || !mentions(end, to.end) {
				continue
			}
			points := 2*len(bounds) - i - j
			if stem(start, from.start) == stem(end, to.end) {
				points += 20
			}
			if mentions(start, changeWords) && mentions(end, changeWords) {
				points += 10
			}
			score = max(score, points)
		}
	}
	return score
}

func stem(name, bound string) string {
	return strings.Join(slices.DeleteFunc(words(name), func(word string) bool { return mentions(word, bound) }), " ")
}

// likelyMeaning defaults to a business date: with its long lookback, a wrong guess loses the fewest rows.
func likelyMeaning(start catalog.Prompt) string {
	switch {
	case mentions(start.Name, changeWords):
		return change
	case mentions(start.Name, totalWords):
		return total
	case start.Type == catalog.DateTime && !mentions(start.Name, businessWords):
		return change
	}
	return business
}

// likelyKeys lists keys to test, the likeliest first: an identifier alone, and
// then with one or two columns that could tell its rows apart. A name or an
// amount that happens to be unique today is no key.
func likelyKeys(columns []catalog.Column) (keys [][]string) {
	const maxLeading, maxParts, maxInThrees = 4, 10, 6
	var identifiers, dates, others []string
	for i, c := range columns {
		switch {
		case c.Type == catalog.Group, c.Type == catalog.Boolean, looksPersonal(leaf{c.Name, c}):
		case c.Type == catalog.Date:
			dates = append(dates, c.Name)
		case c.Type == catalog.DateTime:
		case mentions(c.Name, identifierWords), i == 0 && c.Type == catalog.Text && !mentions(c.Name, "name"):
			identifiers = append(identifiers, c.Name)
		case c.Type == catalog.Text:
			others = append(others, c.Name)
		}
	}
	for _, name := range identifiers[:min(len(identifiers), maxParts)] {
		keys = append(keys, []string{name})
	}
	parts := slices.Concat(identifiers, dates, others)
	parts = parts[:min(len(parts), maxParts)]
	var threes [][]string
	for a := range min(len(identifiers), maxLeading) {
		for b := a + 1; b < len(parts); b++ {
			keys = append(keys, []string{parts[a], parts[b]})
			for c := b + 1; c < min(len(parts), maxInThrees); c++ {
				threes = append(threes, []string{parts[a], parts[b], parts[c]})
			}
		}
	}
	return append(keys, threes...)
}

// likelyMinRows is four fifths of the rows, rounded down to two digits.
func likelyMinRows(rows int64) int64 {
	floor, unit := rows*4/5, int64(1)
	for floor/unit >= 100 {
		unit *= 10
	}
	return max(floor/unit*unit, 1) // 0 would accept an empty report
}
