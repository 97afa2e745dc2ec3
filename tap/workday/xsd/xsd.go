// Package xsd reads a report's columns and prompts from its XML schema. Start at [Parse].
package xsd

import (
	"cmp"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
)

// MaxSize is the largest schema that is read, in bytes.
const MaxSize = 32 << 20

// Definition is what a report's XSD says.
type Definition struct {
	Columns []catalog.Column
	Prompts []catalog.Prompt // only the full dialect has them
}

// Parse reads the answer to ?xsds, ?xsd or ?wsdl. It sets each column's
// Name, Type and Children. A type that it does not know is text.
func Parse(doc []byte) (Definition, error) {
	if len(doc) > MaxSize {
		return Definition{}, fault.Limit.Errorf("the schema is larger than %d MiB", MaxSize>>20)
	}
	root, err := readTags(doc)
	if err != nil {
		return Definition{}, err
	}
	entry := findPart(root, "Report_Entry")
	if entry == nil {
		return Definition{}, fault.Response.Errorf("the XML is not a report's schema: it has no Report_Entry")
	}
	globals := map[global]*tag{}
	collectGlobals(root, globals)
	columns, columnsErr := fieldsOf(entry, globals)
	prompts, promptsErr := fieldsOf(findPart(root, "Report_Parameters"), globals)
	if err := cmp.Or(columnsErr, promptsErr); err != nil {
		return Definition{}, err
	}
	definition := Definition{Columns: columns}
	for _, prompt := range prompts {
		definition.Prompts = append(definition.Prompts, catalog.Prompt{Name: prompt.Name, Type: prompt.Type})
	}
	return definition, nil
}

// findPart finds a part of the report by its type's usual name, else by its element.
func findPart(root *tag, name string) *tag {
	return cmp.Or(root.first("complexType", name+"Type"), root.first("element", name))
}

// global names a declaration that others may refer to.
type global struct{ kind, name string }

func collectGlobals(t *tag, globals map[global]*tag) {
	for _, child := range t.children {
		if t.kind == "schema" {
			globals[global{child.kind, child.name}] = child
		} else {
			collectGlobals(child, globals)
		}
	}
}

// maxVisits bounds an expansion that makes few columns but much work, as when
// each of 50 declarations refers twice to the next.
const maxVisits = 200 * catalog.MaxColumns

// expansion follows references until only columns are left.
type expansion struct {
	globals         map[global]*tag
	open            map[*tag]bool // the tags being expanded
	columns, visits int
}

// content is what an element holds.
type content struct {
	scalar   catalog.Type
	complex  bool
	instance bool // of a business object, which JSON gives as its display text
	fields   []catalog.Column
	depth    int // of the fields
}

func fieldsOf(t *tag, globals map[global]*tag) ([]catalog.Column, error) {
	e := expansion{globals: globals, open: map[*tag]bool{}}
	c := content{depth: 1}
	if err := e.expand(t, &c); err != nil {
		return nil, err
	}
	return distinct(c.fields)
}

// expand adds what t declares, itself or by reference, to c.
func (e *expansion) expand(t *tag, c *content) error {
	if t == nil {
		return nil
	}
	if e.open[t] {
		return fault.Response.Errorf("the schema defines %s in terms of itself", cmp.Or(t.name, t.target)).
			WithFix("remove the field that holds itself from the report")
	}
	if e.visits++; e.visits > maxVisits || len(e.open) > maxTagDepth {
		return fault.Limit.Errorf("the schema's types refer to one another too often, or more than %d deep", maxTagDepth)
	}
	e.open[t] = true
	defer delete(e.open, t)

	// An instance has a Descriptor, or in the old dialect one of these types.
	if t.hasDescriptor || t.kind == "complexType" && (t.name == "Instance_SetType" || t.name == "InstanceType") {
		c.instance = true
		return nil
	}
	c.complex = c.complex || t.kind == "complexType"
	switch {
	case t.kind == "attribute":
		return nil
	case t.kind == "list", t.kind == "union":
		c.scalar = catalog.Text
		return nil
	case t.kind == "simpleContent":
		c.scalar = catalog.Text // unless its base says more
	case t.builtin && t.target != "anyType":
		c.scalar = builtinType(t.target)
	}
	if err := e.expand(e.declaration(t), c); err != nil {
		return err
	}
	for _, child := range t.children {
		expand := e.expand
		if child.kind == "element" {
			expand = e.addField
		}
		if err := expand(child, c); err != nil {
			return err
		}
	}
	return nil
}

// declaration is what t refers to, or nil.
func (e *expansion) declaration(t *tag) *tag {
	switch {
	case t.target == "" || t.builtin:
		return nil
	case t.kind == "group", t.kind == "attributeGroup", t.kind == "element" && t.name == "":
		return e.globals[global{t.kind, t.target}]
	}
	return cmp.Or(e.globals[global{"complexType", t.target}], e.globals[global{"simpleType", t.target}])
}

func (e *expansion) addField(element *tag, parent *content) error {
	column := catalog.Column{Name: cmp.Or(element.name, element.target), Type: catalog.Text}
	if column.Name == "" {
		return fault.Response.Errorf("the schema has a field with no name")
	}
	e.columns++
	if err := catalog.CheckSize(e.columns, parent.depth); err != nil {
		return err
	}
	c := content{depth: parent.depth + 1}
	err := e.expand(element, &c)
	switch {
	case err != nil:
		return err
	case c.instance:
	case c.scalar != "":
		if !element.repeats { // several values arrive joined in one string
			column.Type = c.scalar
		}
	case c.complex:
		column.Type = catalog.Group
		column.Children, err = distinct(c.fields)
	}
	parent.fields = append(parent.fields, column)
	return err
}

// distinct drops a field that is declared again, as in two branches of a choice.
func distinct(fields []catalog.Column) (columns []catalog.Column, err error) {
	types := make(map[string]catalog.Type, len(fields))
	for _, field := range fields {
		switch earlier, seen := types[field.Name]; {
		case !seen:
			types[field.Name] = field.Type
			columns = append(columns, field)
		case earlier != field.Type || earlier == catalog.Group:
			return nil, catalog.DuplicateName(field.Name)
		}
	}
	return columns, nil
}

func builtinType(name string) catalog.Type {
	switch name {
	case "decimal", "double", "float", "integer", "long", "int", "short", "byte",
		"positiveInteger", "negativeInteger", "nonPositiveInteger", "nonNegativeInteger",
		"unsignedLong", "unsignedInt", "unsignedShort", "unsignedByte":
		return catalog.Decimal
	case "boolean":
		return catalog.Boolean
	case "date":
		return catalog.Date
	case "dateTime", "dateTimeStamp":
		return catalog.DateTime
	}
	return catalog.Text
}
