package catalog

import (
	"net/url"
	"slices"
	"strings"

	"tap-workday-raas/tap/fault"
)

// Known is what a stream's state remembers of its columns.
type Known struct {
	// Each is a path, a colon, Workday's type and any words that qualify it:
	// "Pay.Amount:decimal hashed". In a name, "." is %2E and "%" is %25.
	Columns []string `json:"columns"`
	Guarded bool     `json:"guarded"` // something is or was deselected, excluded or hashed
}

// origin is how a column came to be known.
type origin uint8

const (
	inSchema origin = iota
	inRows          // the XSD lacks it, but the rows have had it
	declared        // the XSD lacks it, and it began as a name in add_columns
	gone            // it has left the XSD
)

// entry is one of Known.Columns.
type entry struct {
	path   Path
	source Type // in Workday
	origin origin
	use    Use
	Output

	deselected bool // by a catalog, and not just with its group
	suspect    bool // it may be a hidden column under a new name
	formerPath Path // set if the entry has followed its column to a new name in Workday
}

func (e entry) name() string { return e.path[len(e.path)-1] }

// targetName is the name that the target and a catalog have. An entry records snake case only for a column that is sent.
func (e entry) targetName(snake bool) string {
	if e.use != Sent && e.As == e.name() {
		return targetName(e.As, snake)
	}
	return e.As
}

// The words of an entry, indexed by value. A zero value has no word.
var (
	typeWords   = []Type{Text, Decimal, Boolean, Date, DateTime, Group}
	formWords   = []string{Quoted: "quoted", Midnight: "midnight", AsSent: "offset", Lone: "lone", Hashed: "hashed"}
	useWords    = []string{Off: "off", Held: "held", Unlisted: "unlisted"}
	originWords = []string{inRows: "found", declared: "declared", gone: "gone"}

	nameEscaper   = strings.NewReplacer("%", "%25", ".", "%2E")
	nameUnescaper = strings.NewReplacer("%25", "%", "%2E", ".")
)

const (
	snakeCaseWord  = "renamed"
	renamedWord    = "to-"
	retypedWord    = "as-"
	deselectedWord = "deselected"
	suspectWord    = "suspect"
)

// id is like String, but no two paths share one.
func (p Path) id() string {
	names := make([]string, len(p))
	for i, name := range p {
		names[i] = nameEscaper.Replace(name)
	}
	return strings.Join(names, ".")
}

func (e entry) String() string {
	words := []string{string(e.source), originWords[e.origin], useWords[e.use]}
	if e.deselected {
		words = append(words, deselectedWord)
	}
	if e.suspect {
		words = append(words, suspectWord)
	}
	if e.use == Sent {
		if e.Type != e.source {
			words = append(words, retypedWord+string(e.Type))
		}
		words = append(words, formWords[e.Form])
	}
	switch e.As {
	case e.name():
	case snakeCase(e.name()):
		words = append(words, snakeCaseWord)
	default:
		words = append(words, renamedWord+url.QueryEscape(e.As))
	}
	return e.path.id() + ":" + strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

// parseEntry takes only what String would write.
func parseEntry(text string) (e entry, ok bool) {
	colon := strings.LastIndexByte(text, ':')
	if colon < 0 {
		return entry{}, false
	}
	for _, name := range strings.SplitN(text[:colon], ".", MaxDepth) {
		e.path = append(e.path, nameUnescaper.Replace(name))
	}
	source, words, _ := strings.Cut(text[colon+1:], " ")
	e.source, e.Type, e.As = Type(source), Type(source), e.name()
	for word := range strings.FieldsSeq(words) {
		setWord(&e.origin, originWords, word)
		setWord(&e.use, useWords, word)
		setWord(&e.Form, formWords, word)
		if escaped, renamed := strings.CutPrefix(word, renamedWord); renamed {
			e.As, _ = url.QueryUnescape(escaped) // a wrong escape is not what String writes
		} else if word == snakeCaseWord {
			e.As = snakeCase(e.name())
		}
		e.deselected = e.deselected || word == deselectedWord
		e.suspect = e.suspect || word == suspectWord
		if kind, retyped := strings.CutPrefix(word, retypedWord); retyped {
			e.Type = Type(kind)
		}
	}
	return e, slices.Contains(typeWords, e.source) && slices.Contains(typeWords, e.Type) && e.String() == text
}

func setWord[T ~uint8](value *T, words []string, word string) {
	if i := slices.Index(words, word); i >= 0 {
		*value = T(i)
	}
}

// parse reads the entries, each group before its children. A resync is the way out
// of a broken state, so it skips a broken entry, whose column then counts as new.
func (k Known) parse(resync bool) (entries []entry, err error) {
	types := make(map[string]Type, len(k.Columns)) // by id
	for i, text := range k.Columns {
		e, ok := parseEntry(text)
		if ok && types[e.path.id()] == "" && (len(e.path) == 1 || types[e.path[:len(e.path)-1].id()] == Group) {
			types[e.path.id()] = e.source
			entries = append(entries, e)
		} else if !resync {
			return nil, fault.State.Errorf("entry %d of the state's columns is broken", i+1)
		}
	}
	return entries, nil
}

// entries appends what the next state keeps of n's children. A column that is
// gone is kept for as long as the config names it, so that its name still matches.
func (n *node) entries(dst []string) []string {
	written := map[string]bool{} // a catalog that lists both spellings of a name adds it again, as gone
	for _, c := range n.children {
		inner := c.entries(nil)
		if !written[c.Name] && (c.origin != gone || c.excluded || c.allowed || len(inner) > 0) {
			written[c.Name] = true
			own := entry{c.path, c.source, c.origin, c.Use, c.output(), c.deselected && !n.deselected, c.suspect, nil}
			if c.Use != Sent && c.renamedBy == "" {
				own.As = c.Name
			}
			dst = append(append(dst, own.String()), inner...)
		}
	}
	return dst
}

func (n *node) output() Output { return Output{n.Type, n.Form, n.As} }
