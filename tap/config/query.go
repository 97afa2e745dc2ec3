package config

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// A query is handled as the bytes that were pasted. net/url refuses semicolons
// and would escape the "!" that Workday puts between several values.

// Prompts lists the prompts that were pasted with the URL.
func (u ReportURL) Prompts() []Prompt {
	var prompts []Prompt
	for _, run := range u.Query {
		for _, pair := range splitPairs(run) {
			prompts = append(prompts, decodePair(pair))
		}
	}
	return prompts
}

// without returns a copy that lacks some prompts and keeps the bytes of the rest.
func (u ReportURL) without(unwanted func(Prompt) bool) ReportURL {
	var kept []string
	for _, run := range u.Query {
		pairs := slices.DeleteFunc(splitPairs(run), func(pair string) bool { return unwanted(decodePair(pair)) })
		if len(pairs) > 0 {
			kept = append(kept, strings.Join(pairs, ";"))
		}
	}
	u.Query = kept
	return u
}

// splitPairs cuts at each semicolon that starts a prompt. Any other is part of
// a value.
func splitPairs(run string) []string {
	var pairs []string
	pieces, first := strings.Split(run, ";"), 0
	for i, piece := range pieces {
		if i > 0 && (strings.Contains(piece, "=") || piece != "" && choosesFormat(decodePair(piece))) {
			pairs, first = append(pairs, strings.Join(pieces[first:i], ";")), i
		}
	}
	return append(pairs, strings.Join(pieces[first:], ";"))
}

func decodePair(pair string) Prompt {
	name, value, _ := strings.Cut(pair, "=")
	// escapeUnsafe has left no broken escape.
	name, _ = url.QueryUnescape(name)
	value, _ = url.QueryUnescape(value)
	return Prompt{Name: name, Value: value}
}

// encode writes a prompt as Workday does: "!" is escaped in a name, and bare
// between values.
func (p Prompt) encode() string {
	pair := url.QueryEscape(p.Name) + "=" + strings.ReplaceAll(url.QueryEscape(p.Value), "%21", "!")
	return strings.ReplaceAll(pair, "+", "%20")
}

// Workday writes the words that choose a format in lower case.
var (
	formatWords  = []string{"", "format", "xsd", "xsds", "wsdl", "bom"}
	formatValues = []string{"", "json", "csv", "xml", "simplexml", "rss", "gdata", "true", "false"}
)

// choosesFormat matches these words in another case only if the value is a format,
// since a report may have a prompt called Format or BOM.
func choosesFormat(p Prompt) bool {
	return slices.Contains(formatWords, p.Name) ||
		named(formatWords...)(p) && slices.Contains(formatValues, strings.ToLower(p.Value))
}

// named matches prompts by name, in any case.
func named(names ...string) func(Prompt) bool {
	return func(p Prompt) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, p.Name) })
	}
}

// escapeOrUnsafe matches a valid escape, or a character that a URL may not hold.
var escapeOrUnsafe = regexp.MustCompile("%[[:xdigit:]]{2}|[^!-~]|[%\"<>\\\\^`{|}]")

// escapeUnsafe repairs a URL from a browser's address bar, which shows some
// characters unescaped. It changes nothing else.
func escapeUnsafe(text string) string {
	return escapeOrUnsafe.ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == '%' && len(match) > 1 {
			return match
		}
		return url.PathEscape(match)
	})
}
