package wizard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"tap-workday-raas/catalog"
	"tap-workday-raas/cmd/internal/term"
	"tap-workday-raas/tap/event"
)

// maxNameWidth limits the padding that lines up the types.
const maxNameWidth = 40

// leaf is a column that holds a value, named Group.Child inside a group.
type leaf struct {
	path string
	catalog.Column
}

func leaves(columns []catalog.Column, prefix string) (all []leaf) {
	for _, c := range columns {
		if len(c.Children) > 0 {
			all = append(all, leaves(c.Children, prefix+c.Name+".")...)
		} else {
			all = append(all, leaf{prefix + c.Name, c})
		}
	}
	return all
}

// among says whether names has the column, or a group that holds it.
func (l leaf) among(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return strings.HasPrefix(catalog.LooseName(l.path)+".", catalog.LooseName(name)+".")
	})
}

func paths(columns []leaf) (names []string) {
	for _, c := range columns {
		names = append(names, c.path)
	}
	return names
}

// columnOptions lists columns with their types.
func columnOptions(columns []leaf) (options []Option) {
	width := 0
	for _, c := range columns {
		width = min(max(width, text.StringWidth(c.path)), maxNameWidth)
	}
	for _, c := range columns {
		label := fmt.Sprintf("%s  %-8s", text.Pad(c.path, width, ' '), c.Type)
		if looksPersonal(c) {
			label += "  looks personal"
		}
		options = append(options, Option{c.path, strings.TrimSpace(label)})
	}
	return options
}

func (r *report) sent() []leaf {
	return slices.DeleteFunc(leaves(r.columns, ""), func(c leaf) bool { return c.Use != catalog.Sent || c.among(r.Exclude) })
}

// includeSent names each column that is sent, if any is hidden or hashed. One that the report
// gains later, such as the same value in another format, then stays out even with no state.
func (r *report) includeSent(decided []catalog.Column) {
	all := leaves(decided, "")
	if slices.ContainsFunc(all, func(c leaf) bool { return c.Use != catalog.Sent || c.Form == catalog.Hashed }) {
		r.Include = paths(slices.DeleteFunc(all, func(c leaf) bool { return c.Use != catalog.Sent || c.Name == catalog.AsOf }))
	}
}

func (w *Wizard) chooseColumns(ctx context.Context, r *report) error {
	all := r.sent()
	if r.Exclude = w.Exclude; w.Ask == nil {
		for _, option := range columnOptions(all) {
			w.Screen.Print("  " + event.Printable(option.Label) + "\n")
		}
	}
	if w.Ask == nil || w.Exclude != nil || len(all) == 0 {
		return nil
	}
	for {
		kept, err := w.Ask(ctx, Question{
			Title: "Columns to send", Help: "Untick those that should never leave Workday.", Options: columnOptions(all), Many: true, Default: paths(all),
		})
		if err != nil {
			return err
		}
		if len(kept) > 0 {
			r.Exclude = leftOut(r.columns, "", slices.Sorted(slices.Values(kept)))
			w.showNames("Left out", r.Exclude)
			return nil
		}
		w.warn("a report must send at least one column")
	}
}

// leftOut names a whole group where none of it is kept, so that a child added later stays out too.
func leftOut(columns []catalog.Column, prefix string, sortedKept []string) (names []string) {
	isKept := func(c leaf) bool {
		_, kept := slices.BinarySearch(sortedKept, c.path)
		return kept
	}
	for _, c := range columns {
		if slices.ContainsFunc(leaves([]catalog.Column{c}, prefix), isKept) {
			names = append(names, leftOut(c.Children, prefix+c.Name+".", sortedKept)...)
		} else {
			names = append(names, prefix+c.Name)
		}
	}
	return names
}

func (w *Wizard) chooseHashed(ctx context.Context, r *report) (err error) {
	var personal, others []leaf
	for _, c := range r.sent() {
		switch {
		case c.among(w.Hash):
		case looksPersonal(c):
			personal = append(personal, c)
		default:
			others = append(others, c)
		}
	}
	switch r.Hash = w.Hash; {
	case w.HashPersonal:
		r.Hash = slices.Concat(w.Hash, paths(personal))
	case w.Ask != nil && w.Hash == nil && len(personal)+len(others) > 0:
		r.Hash, err = w.Ask(ctx, Question{
			Title: "Columns to hash", Help: "A hash can be joined and counted, but not read. Ticked: what looks personal.",
			Options: columnOptions(slices.Concat(personal, others)), Many: true, Default: paths(personal),
		})
		if err != nil {
			return err
		}
		w.showNames("Hashed", r.Hash)
	case len(personal) > 0:
		w.warn("these look personal, and are sent as they are: " + term.Some(paths(personal), len(personal)) +
			"; --hash, --hash-personal and --exclude change that")
	}
	if len(r.Hash) > 0 || w.draft.isNew() && !w.draft.needsEnv { // a file with no secret in it gains none that it can do without
		w.draft.ensureHashKey()
	}
	return nil
}
