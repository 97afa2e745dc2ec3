package event

import (
	"fmt"

	"tap-workday-raas/catalog"
)

// changePhrases words the kinds of change that have no details.
var changePhrases = map[catalog.ChangeKind]string{
	catalog.NewSent:         "is new, and is sent",
	catalog.NewSentNextRun:  "is new, and is sent from the next run on unless it is deselected",
	catalog.NewNotSent:      "is new, and is not sent",
	catalog.NewHeld:         "is new, and is held back; to send it, name it in add_columns",
	catalog.NewUnlisted:     "is new, and is not in the catalog; to send it, refresh the source schema",
	catalog.NewOnlyInRows:   "is new, and is only in the rows; to send it, name it in add_columns, then refresh the source schema",
	catalog.Removed:         "has left the report",
	catalog.NowSent:         "is now sent",
	catalog.NoLongerSent:    "is no longer sent",
	catalog.SentAsKey:       "is deselected, but is sent as part of the key; to hide its values, name it in hash_columns",
	catalog.StaysDeselected: "stays deselected, as in the state; to send it, run once with a catalog that selects it",
	catalog.ExcludedUnseen:  "is excluded, but the schema lacks it; if it has been renamed, exclude its new name",
}

// DescribeChange words a change as a sentence that names the column.
func DescribeChange(c catalog.Change) string {
	phrase := changePhrases[c.Kind]
	switch {
	case c.Kind == catalog.NewHeld && len(c.Children) > 0:
		phrase = fmt.Sprintf("is new, and is held back; to send it with %s, name it in add_columns", c.Children)
	case c.Kind == catalog.TypeChanged:
		phrase = fmt.Sprintf("has changed from %s to %s", c.From.Type, c.To.Type)
	case c.Kind == catalog.OutputChanged:
		to, from := describeOutput(c.To), describeOutput(c.From)
		if c.To.As != c.From.As {
			to, from = to+" named "+c.To.As, from+" named "+c.From.As
		}
		phrase = fmt.Sprintf("is now sent as %s (it was %s)", to, from)
		if c.To.Type.WrittenAs(c.To.Form) != c.From.Type.WrittenAs(c.From.Form) {
			phrase += "; if the target refuses that, " + catalog.ChangeTypeInWarehouse + ", then run again"
		}
	case c.Kind == catalog.CatalogTypeIgnored:
		phrase = fmt.Sprintf("is sent as %s, though the catalog has it as %s; run discovery again (in Airbyte, refresh the source schema)", c.To.Type, c.From.Type)
	}
	return fmt.Sprintf("column %s %s", c.Path, phrase)
}

func describeOutput(o catalog.Output) string {
	return map[catalog.Form]string{
		catalog.Natural: string(o.Type), catalog.Quoted: "decimal in a string", catalog.Midnight: "date at midnight UTC",
		catalog.AsSent: "datetime with Workday's offset", catalog.Lone: "one object", catalog.Hashed: "a hash",
	}[o.Form]
}
