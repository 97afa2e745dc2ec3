package catalog

// Selection is what a user's catalog asks of one stream, in either protocol.
type Selection struct {
	Stream      string
	Deselected  bool     // the catalog lists the stream, and turns it off
	Key         []string // in the target's names; nil if the catalog chose none
	FullRefresh bool
	Append      bool     // the destination only appends, so a key is optional
	Closed      bool     // the destination takes no column but those listed
	Columns     []Listed // nil if the catalog lists none: send them all
}

// Listed is a column as a catalog has it.
type Listed struct {
	Name     string // the target's name
	Selected bool
	Type     Type // with Form, what its JSON Schema asks for; empty if that says nothing
	Form     Form
	Source   Type // its type in Workday at discovery, if the catalog recorded that
	Children []Listed
}
