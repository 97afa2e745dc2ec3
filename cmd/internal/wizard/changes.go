package wizard

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
)

const sendAll = "all"

// chooseSend offers to send only the changes of a keyed report. Until this
// last step the entry sends all, so that init never opens a store.
func (w *Wizard) chooseSend(ctx context.Context, r *report) error {
	r.Send = ""
	cfg, err := w.draft.with(r.entry)
	if err != nil {
		return err
	}
	byDefault := cmp.Or(cfg.Reports[len(cfg.Reports)-1].Send, sendAll)
	send := cmp.Or(w.Send, byDefault)
	switch {
	case w.Send == sendAll && w.ChangeStore != "":
		return fault.Usage.Errorf("--change-store is given, but --send is all").WithFix("leave one of the two out")
	case w.ChangeStore != "":
		send = config.SendChanges
	case w.Send != "", byDefault != sendAll, len(r.Key) == 0:
	case w.Ask == nil:
		w.show("Suggested", "--send changes, to send only changed rows, and deletes")
	default:
		send, err = w.askOne(ctx, Question{
			Title: "Rows to send", Help: "Changes load far faster, but need a folder or a bucket that outlasts each run.", Default: []string{sendAll},
			Options: []Option{{sendAll, "Every row that is read"}, {config.SendChanges, "Only new and changed rows, and deletes"}},
		})
	}
	if send != byDefault {
		r.Send = send
	}
	switch {
	case err != nil || send == sendAll:
		return err
	case len(r.Key) == 0:
		return fault.KeyNeeded.Errorf("%s has no key, so its changes cannot be found", r.Name).WithFix("pass --key, or --send all")
	}
	w.draft.ensureHashKey()
	return w.chooseStore(ctx, r, cfg.ChangeStore)
}

// chooseStore keeps the store that the config or the environment has, since all reports share one.
func (w *Wizard) chooseStore(ctx context.Context, r *report, kept *config.ChangeStore) (err error) {
	d := w.draft
	for variable := range d.variables {
		d.needsEnv = d.needsEnv || strings.HasPrefix(variable, "change_store")
	}
	switch {
	case kept != nil && w.ChangeStore != "" && storeURL(w.ChangeStore) != storeURL(kept.URL):
		return w.conflict("--change-store", "change_store")
	case kept != nil, w.ChangeStore == "" && d.variables.Giving("change_store.url")+d.variables.Giving("change_store") != "":
		return nil
	}
	use := func(answer string) error {
		d.settings.set("change_store", map[string]string{"url": storeURL(answer)})
		_, err := d.with(r.entry)
		return err
	}
	answers := []string{w.ChangeStore}
	if w.ChangeStore == "" {
		answers[0] = storeURL(strings.TrimSuffix(d.path, ".json") + ".changes")
		if w.Ask != nil {
			answers, err = w.Ask(ctx, Question{
				Title: "Change store", Help: "A folder, or s3://bucket/prefix. Airbyte keeps no disk, so it needs a bucket.", Default: answers, Check: use,
			})
		}
	}
	if err == nil {
		err = use(answers[0])
	}
	if err != nil {
		return err
	}
	url := storeURL(answers[0])
	if w.show("Change store", url); strings.HasPrefix(url, "s3://") {
		w.Screen.Paragraph("The bucket's login comes from the AWS_ variables, or from change_store (docs/changes.md). doctor tests it.")
	}
	return nil
}

// storeURL makes a folder's path absolute, since a scheduler may start the tap in another folder.
func storeURL(answer string) string {
	answer = strings.TrimSpace(answer)
	if path, err := filepath.Abs(answer); err == nil && answer != "" && !strings.Contains(answer, "://") {
		return path
	}
	return answer
}
