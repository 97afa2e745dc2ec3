package wizard

import (
	"context"
	"encoding/hex"
	"slices"
	"strings"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
)

var promptHelp = map[catalog.Type]string{
	catalog.Text:     "Text, or Workday IDs joined with !.",
	catalog.Decimal:  "A number.",
	catalog.Boolean:  "1 for yes, 0 for no.",
	catalog.Date:     "A fixed date, such as 2024-01-31-08:00.",
	catalog.DateTime: "A fixed time, such as 2024-01-31T09:00:00.000-08:00.",
}

// fillPrompts gets values for the prompts that neither the range nor the URL fills.
func (w *Wizard) fillPrompts(ctx context.Context, r *report) error {
	r.Prompts = nil
	for _, pair := range w.Prompt {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return fault.Usage.Errorf("--prompt takes NAME=VALUE").WithFix("write it as in --prompt 'Include_Terminated=1'")
		}
		r.Prompts = append(r.Prompts, fixedPrompt(name, value))
	}
	if w.Ask == nil {
		return nil
	}
	filled := slices.Concat(r.Prompts, r.pasted.URL.Prompts(), []config.Prompt{{Name: r.StartPrompt}, {Name: r.EndPrompt}})
	for _, prompt := range r.prompts {
		if slices.ContainsFunc(filled, func(p config.Prompt) bool {
			alias, _, _ := strings.Cut(p.Name, "!")
			return strings.EqualFold(alias, prompt.Name)
		}) {
			continue
		}
		value, err := w.askOne(ctx, Question{
			Title: "Prompt " + prompt.Name, Help: strings.TrimSpace(promptHelp[prompt.Type] + " Blank: the report's own default."),
		})
		if err != nil {
			return err
		}
		if value != "" {
			r.Prompts = append(r.Prompts, fixedPrompt(prompt.Name, value))
		}
	}
	return nil
}

// fixedPrompt marks Workday IDs as such, since Workday wants the type of an ID in the prompt's name.
func fixedPrompt(name, value string) config.Prompt {
	isNoWID := func(id string) bool {
		digits, err := hex.DecodeString(id)
		return err != nil || len(digits) != 16
	}
	if !strings.Contains(name, "!") && !slices.ContainsFunc(strings.Split(value, "!"), isNoWID) {
		name += "!WID"
	}
	return config.Prompt{Name: name, Value: value}
}
