package wizard

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/tidwall/gjson"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/event"
)

// nextSteps leaves out Airbyte's check, which would print a rotated refresh token and not save it.
const nextSteps = `
Check it, and look at some rows:
  tap-workday-raas doctor %[1]s
  tap-workday-raas preview %[2]s %[1]s
Sync through a pipe (docs/scheduling.md keeps the state between runs):
  tap-workday-raas %[1]s | target-jsonl
In a Meltano project, with CHECKOUT set to the tap's source (docs/meltano.md):
  meltano add --from-ref "$CHECKOUT/docs/meltano-plugin.yml" tap-workday-raas
  for setting in %[3]s; do
    jq -r .$setting %[4]s |
      meltano config set tap-workday-raas $setting --from-file -
  done
For Airbyte, push an image and give its form these settings (docs/airbyte.md):
  docker buildx build --push -t "$IMAGE" "$CHECKOUT"
`

// finish shows the review and, unless the user says no, saves.
func (w *Wizard) finish(ctx context.Context) error {
	w.review()
	if w.Ask != nil {
		if agreed, err := w.confirm(ctx, "Save?", "Only you will be able to read the file."); err != nil {
			return err
		} else if !agreed {
			return stopped()
		}
	}
	if err := w.draft.save(); err != nil {
		return err
	}
	saved, err := w.draft.read()
	if err != nil {
		return err
	}
	heading := "Saved " + w.Config + "."
	if slices.ContainsFunc(saved.get("@keys").Array(), func(name gjson.Result) bool { return config.IsSecret(name.Str) }) {
		heading += " Keep it out of version control."
	}
	w.Screen.Print("\n")
	w.Screen.Heading(heading)
	if w.draft.settings.text("hash_key") != "" {
		w.Screen.Paragraph("Keep a copy of its hash_key: another key gives other hashes, and cannot open a change store.")
	}
	if w.draft.needsEnv {
		w.Screen.Paragraph("It needs variables from the environment, so give each sync --config ENV too.")
	}
	if path := w.draft.settings.text("token_file"); path != "" {
		w.Screen.Paragraph("If Workday rotates the refresh token, the new one is kept in " + path + ".")
	}
	return w.showNextSteps(saved)
}

func (w *Wizard) showNextSteps(saved configJSON) error {
	flags := "--config " + shellWord(w.Config)
	if w.draft.needsEnv {
		flags += " --config ENV"
	}
	var settings []string
	for name, value := range saved.root().All() {
		if value.String() != "" {
			settings = append(settings, shellWord(name.Str))
		}
	}
	fromAnywhere, err := filepath.Abs(w.Config)
	if err != nil {
		return err
	}
	w.Screen.Print(fmt.Sprintf(nextSteps, flags, shellWord(w.draft.reports[0].Name), strings.Join(settings, " "), shellWord(fromAnywhere)))
	return nil
}

// review lists what will be added, by its names in the file, with no secret.
func (w *Wizard) review() {
	line := func(name, value string) { w.Screen.Labelled(text.Faint, fmt.Sprintf("  %-18s", name), value) }
	w.Screen.Print("\n")
	w.Screen.Heading("To be added to " + w.Config)
	if len(w.draft.settings) > 0 {
		var names []string
		for name := range w.draft.settings.root().Keys() {
			names = append(names, name.Str)
		}
		line("at the top level", strings.Join(names, ", "))
	}
	for _, report := range w.draft.reports {
		w.Screen.Print("\n")
		for name, value := range gjson.Parse(encode(report)).All() {
			var items []string
			for _, item := range value.Array() {
				if item.IsObject() {
					items = append(items, item.Get("name").Str+"="+item.Get("value").Str)
				} else {
					items = append(items, item.String())
				}
			}
			line(name.Str, strings.Join(items, ", "))
		}
	}
}

// shellWord quotes a word that a shell would otherwise take apart.
func shellWord(word string) string {
	if word = event.Printable(word); !strings.ContainsAny(word, " \"'$&;|<>()*?[]{}#~!`") {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
