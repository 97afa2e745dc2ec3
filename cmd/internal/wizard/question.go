package wizard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"charm.land/huh/v2"
	"github.com/jedib0t/go-pretty/v6/text"

	"tap-workday-raas/cmd/internal/term"
	"tap-workday-raas/tap"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
)

const (
	maxOptions    = 12 // options shown at once, so that a list fits 24 lines
	maxNamesShown = 6  // when an answer is echoed
)

// Ask puts a question to the user. Unless it is for Many, there is one answer.
type Ask func(context.Context, Question) ([]string, error)

// Question asks for text or, if it has options, for a choice.
type Question struct {
	Title, Help string
	Options     []Option
	Many        bool
	Secret      bool
	Default     []string
	Check       func(text string) error
}

// Option is a possible answer, and the words that offer it.
type Option struct{ Value, Label string }

// OnTerminal asks with a form.
func OnTerminal(screen term.Screen) Ask {
	return func(ctx context.Context, q Question) ([]string, error) {
		one, many := strings.Join(q.Default, ""), q.Default
		form := huh.NewForm(huh.NewGroup(q.field(&one, &many))).WithTheme(huh.ThemeFunc(huh.ThemeBase16)).WithOutput(screen.Writer)
		switch err := form.RunWithContext(ctx); {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case errors.Is(err, huh.ErrUserAborted):
			return nil, stopped()
		case err != nil:
			return nil, fault.Usage.Errorf("the terminal cannot show a form: %v", err).WithFix("give the answers as flags, with --yes")
		case q.Many:
			return many, nil
		}
		return []string{one}, nil
	}
}

func (q Question) field(one *string, many *[]string) huh.Field {
	title, help := event.Printable(q.Title), event.Printable(q.Help)
	var options []huh.Option[string]
	for _, o := range q.Options {
		options = append(options, huh.NewOption(event.Printable(o.Label), o.Value))
	}
	const heading = 2 // the title and the help
	height := heading + min(len(options), maxOptions)
	if len(options) > maxOptions {
		title = fmt.Sprintf("%s (scroll for all %d)", title, len(options))
	}
	switch {
	case q.Many:
		return huh.NewMultiSelect[string]().Title(title).Description(help).Options(options...).Value(many).Height(height)
	case len(options) > 0:
		return huh.NewSelect[string]().Title(title).Description(help).Options(options...).Value(one)
	}
	input := huh.NewInput().Title(title).Description(help).Value(one)
	if q.Secret {
		input.EchoMode(huh.EchoModeNone)
	}
	if q.Check != nil {
		input.Validate(q.Check)
	}
	return input
}

func stopped() error {
	return fault.Cancelled.Errorf("init was stopped, and no report was added").WithFix("run init again")
}

// askOne asks for one answer. A form vanishes when it is done, so a line records it.
func (w *Wizard) askOne(ctx context.Context, q Question) (string, error) {
	answers, err := w.Ask(ctx, q)
	if err != nil {
		return "", err
	}
	if q.Secret {
		w.show(q.Title, "given")
		return answers[0], nil
	}
	answer := strings.TrimSpace(answers[0])
	shown := cmp.Or(answer, "blank")
	for _, o := range q.Options {
		if o.Value == answer {
			shown = o.Label
		}
	}
	w.show(q.Title, shown)
	return answer, nil
}

var yesOrNo = []Option{{"yes", "Yes"}, {"no", "No"}}

// confirm asks a question whose default is yes.
func (w *Wizard) confirm(ctx context.Context, title, help string) (bool, error) {
	answer, err := w.askOne(ctx, Question{Title: title, Help: help, Options: yesOrNo, Default: []string{"yes"}})
	return answer == "yes", err
}

func (w *Wizard) show(title, answer string) {
	if title = event.Printable(title); !strings.HasSuffix(title, "?") {
		title += ":"
	}
	w.Screen.Labelled(text.FgCyan, title, answer)
}

func (w *Wizard) showNames(title string, names []string) {
	w.show(title, cmp.Or(term.Some(names, maxNamesShown), "none"))
}

func (w *Wizard) warn(warning string) { w.Screen.Labelled(text.FgYellow, "warning:", warning) }

func (w *Wizard) showWarnings(i *tap.Inspection) {
	for _, warning := range i.Warnings() {
		if !w.warned[warning.Message] {
			w.warned[warning.Message] = true
			w.warn(warning.Message)
		}
	}
}
