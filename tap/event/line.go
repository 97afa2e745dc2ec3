package event

import (
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Line is the event as one line of text.
func (e Event) Line() string {
	var parts []string
	if e.Report != "" {
		parts = append(parts, e.Report)
	}
	if e.Name == ReportCompleted && len(e.Notices) > 0 {
		parts = append(parts, e.Message+" ("+strings.Join(e.Notices, "; ")+")")
	} else if e.Message != "" {
		parts = append(parts, e.Message)
	}
	var causes []string
	for _, failure := range e.Failures() {
		causes = append(causes, failure.Cause)
	}
	if cause := strings.Join(causes, "; also, "); cause != "" {
		parts = append(parts, cause)
	}
	return Printable(strings.Join(parts, ": "))
}

// Tagged is Line with the facts that a search of a log needs, for logs that have no fields.
func (e Event) Tagged() string {
	var tags []string
	tag := func(name, value string) {
		if value != "" {
			tags = append(tags, name+"="+value)
		}
	}
	if e.Name == ReportCompleted {
		tag("sync", e.Sync)
		tag("from", bound(e.From))
		tag("to", bound(e.To))
	}
	if e.Err != nil {
		tag("kind", e.Err.Code.Kind.String())
		tag("code", e.Err.Code.Name)
	}
	tag("run_id", e.RunID)
	if tags == nil {
		return e.Line()
	}
	return e.Line() + " [" + strings.Join(tags, " ") + "]"
}

func bound(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339)
}

// Printable escapes whatever could start a line, move a terminal's cursor or
// reverse the text after it.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
