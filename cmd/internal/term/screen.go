// Package term renders a run for whoever reads stderr, and rows and plans for
// a person.
//
// Start from [NewLog], which picks live progress, readable lines or JSON lines
// to suit the reader. [Sample] is a sink that shows rows as a table. Text from
// outside passes through [event.Printable], so it can neither forge a line nor
// move the cursor.
package term

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"
	xterm "golang.org/x/term"

	"tap-workday-raas/tap/event"
)

// Screen is a place to print. Off a terminal it has no size and no colour, and
// nothing printed on it is cut or wrapped.
type Screen struct {
	io.Writer
	Width, Height int
	Color         bool
}

// NewScreen measures f.
func NewScreen(f *os.File) Screen {
	width, height, err := xterm.GetSize(int(f.Fd()))
	if err != nil || os.Getenv("TERM") == "dumb" {
		return Screen{Writer: f}
	}
	return Screen{f, width, height, os.Getenv("NO_COLOR") == ""}
}

// IsTerminal says whether a person is watching.
func (s Screen) IsTerminal() bool { return s.Width > 0 }

// CanAsk says whether that person can type an answer too.
func (s Screen) CanAsk() bool { return s.IsTerminal() && xterm.IsTerminal(int(os.Stdin.Fd())) }

// Heading prints a title that stands out.
func (s Screen) Heading(title string) {
	s.printf("%s\n", s.paint(text.Bold, s.wrap(0, title)))
}

// Paragraph prints words that may come from outside, wrapped to fit.
func (s Screen) Paragraph(words string) { s.printf("%s\n", s.wrap(0, words)) }

// Print prints the program's own words, as they are.
func (s Screen) Print(lines string) { s.printf("%s", lines) }

// printf drops errors: a log that cannot be written has nowhere to say so, and
// must not stop a sync.
func (s Screen) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(s, format, args...)
}

// Labelled prints a label, and a paragraph indented after it.
func (s Screen) Labelled(color text.Color, label, paragraph string) {
	s.printf("%s %s\n", s.paint(color, label), s.wrap(len(label)+1, paragraph))
}

func (s Screen) paint(color text.Color, words string) string {
	if !s.Color {
		return words
	}
	return color.Sprint(words)
}

// wrap breaks only at spaces, so that a URL or a path can still be copied.
func (s Screen) wrap(indent int, paragraph string) string {
	paragraph = event.Printable(paragraph)
	if !s.IsTerminal() {
		return paragraph
	}
	var wrapped strings.Builder
	column := indent
	for word := range strings.FieldsSeq(paragraph) {
		width := text.StringWidth(word)
		switch {
		case wrapped.Len() == 0:
		case column+1+width > s.Width:
			wrapped.WriteString("\n" + strings.Repeat(" ", indent))
			column = indent
		default:
			wrapped.WriteByte(' ')
			column++
		}
		wrapped.WriteString(word)
		column += width
	}
	return wrapped.String()
}
