package catalog

import (
	"slices"
	"strings"
)

// The tests write columns in short: "ID Pay(Amount:decimal:hashed) Notes:off".
// After a name come any of a type (text if none), a form, a use, and for a
// catalog "any" (no type) and "was-TYPE" (the type recorded at discovery).

func sketch(columns []Column) string {
	var parts []string
	for _, column := range columns {
		words := []string{column.Name, "", formWords[column.Form], useWords[column.Use]}
		if column.As != "" {
			words[0] = column.As
		}
		if column.Type != Text && column.Type != Group {
			words[1] = string(column.Type)
		}
		part := strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), ":")
		if column.Type == Group {
			part += "(" + sketch(column.Children) + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

func listing(text string) []Listed {
	tokens := strings.Fields(strings.NewReplacer("(", " ( ", ")", " ) ").Replace(text))
	return readListing(&tokens)
}

func readListing(tokens *[]string) (listed []Listed) {
	for len(*tokens) > 0 {
		token := (*tokens)[0]
		*tokens = (*tokens)[1:]
		switch token {
		case ")":
			return listed
		case "(":
			group := &listed[len(listed)-1]
			group.Type, group.Children = Group, readListing(tokens)
		default:
			listed = append(listed, readListed(strings.Split(token, ":")))
		}
	}
	return listed
}

func readListed(words []string) Listed {
	column := Listed{Name: words[0], Type: Text, Selected: !slices.Contains(words[1:], "off")}
	for _, word := range words[1:] {
		setWord(&column.Form, formWords, word)
		if source, ok := strings.CutPrefix(word, "was-"); ok {
			column.Source = Type(source)
		} else if slices.Contains(typeWords, Type(word)) {
			column.Type = Type(word)
		} else if word == "any" {
			column.Type = ""
		}
	}
	return column
}

func source(text string) []Column { return asColumns(listing(text)) }

func asColumns(listed []Listed) (columns []Column) {
	for _, each := range listed {
		columns = append(columns, Column{Name: each.Name, Type: each.Type, Children: asColumns(each.Children)})
	}
	return columns
}

func singer(text string, key ...string) *Selection {
	return &Selection{Columns: listing(text), Key: key}
}

func airbyte(text string) *Selection { return &Selection{Columns: listing(text), Closed: true} }

func names(text string) []string { return strings.Fields(text) }
