package catalog

// Change is one way in which a column differs from the last state, or from
// what the user's catalog asks for.
type Change struct {
	Kind     ChangeKind
	Path     Path
	From, To Output // for TypeChanged, OutputChanged and CatalogTypeIgnored
	Children Paths  // all that a NewHeld group holds
}

// ChangeTypeInWarehouse is the step that a column's new type needs, since a target does not take it.
const ChangeTypeInWarehouse = "give the column its new type in the warehouse, or drop the table there"

// ChangeKind says what has happened to a column.
type ChangeKind uint8

// The kinds of change.
const (
	NewSent            ChangeKind = iota
	NewSentNextRun                // found in rows that were already read without it
	NewNotSent                    // deselected or excluded
	NewHeld                       // blocked until add_columns names it
	NewUnlisted                   // missing from a closed catalog
	NewOnlyInRows                 // the same, and discovery cannot see it either
	Removed                       // from the report
	NowSent                       // it was known, but not sent
	NoLongerSent                  // but still in the report
	SentAsKey                     // though it is deselected
	StaysDeselected               // by an earlier catalog
	ExcludedUnseen                // only add_columns says that the excluded name exists
	TypeChanged                   // in Workday
	OutputChanged                 // by the config or the catalog
	CatalogTypeIgnored            // From is the catalog's type, and To the one that is sent
)
