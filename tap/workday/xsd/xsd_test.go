package xsd

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"tap-workday-raas/catalog"
	"tap-workday-raas/protocol"
	"tap-workday-raas/protocol/singer"
	"tap-workday-raas/tap/fault"
)

func schemaOf(declarations string) string {
	return `<xsd:schema xmlns:xsd="http://www.w3.org/2001/XMLSchema" xmlns:wd="urn:com.workday.report/R">` + declarations + `</xsd:schema>`
}

func complexType(name, fields string) string {
	return `<xsd:complexType name="` + name + `"><xsd:sequence>` + fields + `</xsd:sequence></xsd:complexType>`
}

func simpleType(name, base string) string {
	return `<xsd:simpleType name="` + name + `"><xsd:restriction base="` + base + `"><xsd:totalDigits value="9"/></xsd:restriction></xsd:simpleType>`
}

func field(name, kind string) string {
	return `<xsd:element name="` + name + `" type="` + kind + `" minOccurs="0"/>`
}

func report(fields string, declarations ...string) string {
	return schemaOf(complexType("Report_EntryType", fields) + strings.Join(declarations, ""))
}

// chain declares n things, each from its own number and the next.
func chain(n int, declare func(this, next string) string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(declare(fmt.Sprint("T", i), fmt.Sprint("wd:T", i+1)))
	}
	return all.String()
}

func inUTF16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func declaring(encoding string) string { return `<?xml version="1.0" encoding="` + encoding + `"?>` }

const workerType = `<xsd:complexType name="WorkerObjectType"><xsd:annotation/>
	<xsd:sequence><xsd:element name="ID" type="wd:WorkerObjectIDType" maxOccurs="unbounded"/></xsd:sequence>
	<xsd:attribute name="Descriptor" type="xsd:string"/></xsd:complexType>`

var readableXSDs = map[string]struct{ xsd, want string }{
	"scalars keep their types and order": {
		report(field("Z", "xsd:string") + field("B", "xsd:decimal") + field("C", "xsd:boolean") + field("D", "xsd:date") + field("E", "xsd:dateTime")),
		"Z B:decimal C:boolean D:date E:datetime"},
	"integers are decimals": {report(field("A", "xsd:integer") + field("B", "xsd:unsignedByte")), "A:decimal B:decimal"},
	"rich text, times, unknown and missing types are text": {
		report(field("A", "wd:RichText")+field("B", "xsd:time")+field("C", "wd:Nowhere")+`<xsd:element name="D"/>`+field("E", "xsd:anyType"), simpleType("RichText", "xsd:string")),
		"A B C D E"},
	"a chain of simple types ends at its base": {report(field("A", "wd:X"), simpleType("Y", "xsd:date"), simpleType("X", "wd:Y")), "A:date"},
	"lists and unions are text": {
		report(field("A", "wd:L")+field("B", "wd:U"),
			`<xsd:simpleType name="L"><xsd:list><xsd:simpleType><xsd:restriction base="xsd:int"/></xsd:simpleType></xsd:list></xsd:simpleType>`,
			`<xsd:simpleType name="U"><xsd:union memberTypes="xsd:int xsd:date"/></xsd:simpleType>`), "A B"},
	"money is a decimal": {
		report(field("Pay", "wd:MoneyType"), `<xsd:complexType name="MoneyType"><xsd:simpleContent><xsd:extension base="xsd:decimal">
			<xsd:attribute name="Currency_Code" type="xsd:string"/></xsd:extension></xsd:simpleContent></xsd:complexType>`), "Pay:decimal"},
	"references are text, one or many": {
		report(field("A", "wd:WorkerObjectType")+`<xsd:element name="B" type="wd:WorkerObjectType" maxOccurs="unbounded"/>`, workerType), "A B"},
	"the old dialect's instances are text": {report(field("A", "wd:Instance_SetType"), complexType("Instance_SetType", field("Instance", "wd:InstanceType"))), "A"},
	"repeated scalars arrive joined, so are text": {
		report(`<xsd:element name="A" type="xsd:date" maxOccurs="unbounded"/><xsd:element name="B" type="xsd:date" maxOccurs="1"/>`), "A B:date"},
	"a group needs no suffix or maxOccurs, and a child may share its name": {
		report(field("MgtLevel", "wd:MgtLevelType"), complexType("MgtLevelType", field("MgtLevel", "xsd:string"))), "MgtLevel(MgtLevel)"},
	"groups nest, and a type may be used twice": {
		report(field("A", "wd:Outer")+field("B", "wd:Inner"), complexType("Inner", field("N", "xsd:decimal")), complexType("Outer", field("In", "wd:Inner"))),
		"A(In(N:decimal)) B(N:decimal)"},
	"only whole names match": {
		schemaOf(complexType("My_Report_EntryType", field("Wrong", "xsd:string")) + complexType("Report_EntryType", field("Right", "xsd:string"))), "Right"},
	"inline types": {
		schemaOf(`<xsd:element name="Report_Data"><xsd:complexType><xsd:sequence><xsd:element name="Report_Entry" maxOccurs="unbounded"><xsd:complexType><xsd:all>
			<xsd:element name="N"><xsd:simpleType><xsd:restriction base="xsd:decimal"/></xsd:simpleType></xsd:element>
			<xsd:element name="G"><xsd:complexType><xsd:sequence>` + field("D", "xsd:date") + `</xsd:sequence></xsd:complexType></xsd:element>
			</xsd:all></xsd:complexType></xsd:element></xsd:sequence></xsd:complexType></xsd:element>`), "N:decimal G(D:date)"},
	"a choice gives each field once": {
		report(`<xsd:choice><xsd:sequence>` + field("A", "xsd:date") + field("B", "xsd:string") + `</xsd:sequence>` + field("A", "xsd:date") + `</xsd:choice>`), "A:date B"},
	"references to elements and model groups, and extensions": {
		report(`<xsd:element ref="wd:A"/><xsd:group ref="wd:More"/>`+field("G", "wd:Child"),
			`<xsd:import namespace="urn:other"/>`, field("A", "xsd:date"),
			`<xsd:group name="More"><xsd:sequence>`+field("B", "xsd:boolean")+`</xsd:sequence></xsd:group>`,
			complexType("Base", field("X", "xsd:string")),
			`<xsd:complexType name="Child"><xsd:complexContent><xsd:extension base="wd:Base"><xsd:sequence>`+field("Y", "xsd:string")+`</xsd:sequence></xsd:extension></xsd:complexContent></xsd:complexType>`),
		"A:date B:boolean G(X Y)"},
	"namespaces count, not prefixes": {
		`<schema xmlns="http://www.w3.org/2001/XMLSchema" xmlns:xsd="urn:own"><complexType name="Report_EntryType"><sequence>
			<element name="A" type="date"/><element name="B" type="xsd:date"/>
			<element xmlns:xsd="http://www.w3.org/2001/XMLSchema" name="C" type="xsd:date"/><element name="D" type="xsd:date"/>
			</sequence></complexType></schema>`, "A:date B C:date D"},
	"a WSDL wraps the schema": {
		`<wsdl:definitions xmlns:wsdl="http://schemas.xmlsoap.org/wsdl/"><wsdl:types>` + report(field("A", "wd:X"), simpleType("X", "xsd:date")) + `</wsdl:types></wsdl:definitions>`, "A:date"},
	"no columns":                     {report(""), ""},
	"Latin-1":                        {declaring("ISO-8859-1") + report(field("Ann\xe9e", "xsd:string")), "Année"},
	"Shift JIS":                      {declaring("Shift_JIS") + report(field("\x8e\x81\x96\xbc", "xsd:string")), "氏名"},
	"a UTF-8 BOM outranks the label": {"\uFEFF" + declaring("windows-1252") + report(field("Année", "xsd:string")), "Année"},
	"UTF-16, little-endian":          {inUTF16(unicode.LittleEndian, declaring("UTF-16")+report(field("氏名", "xsd:string"))), "氏名"},
	"UTF-16 labelled UTF-8":          {inUTF16(unicode.BigEndian, declaring("UTF-8")+report(field("氏名", "xsd:string"))), "氏名"},
	"UTF-8 labelled UTF-16":          {declaring("utf-16") + report(field("氏名", "xsd:string")), "氏名"},
}

// sketch writes columns in short: "ID Pay(Amount:decimal)".
func sketch(columns []catalog.Column) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = column.Name + strings.TrimSuffix(":"+string(column.Type), ":text")
		if column.Type == catalog.Group {
			parts[i] = column.Name + "(" + sketch(column.Children) + ")"
		}
	}
	return strings.Join(parts, " ")
}

func TestParse(t *testing.T) {
	for name, test := range readableXSDs {
		t.Run(name, func(t *testing.T) {
			definition, err := Parse([]byte(test.xsd))
			if got := sketch(definition.Columns); err != nil || got != test.want {
				t.Errorf("got %q, %v; want %q", got, err, test.want)
			}
		})
	}
}

func TestPromptsHaveTypes(t *testing.T) {
	definition, err := Parse([]byte(report(field("A", "xsd:string"), workerType,
		complexType("Report_ParametersType", field("From", "xsd:dateTime")+field("On", "xsd:date")+field("Who", "wd:WorkerObjectType")))))
	if want := []catalog.Prompt{{Name: "From", Type: catalog.DateTime}, {Name: "On", Type: catalog.Date}, {Name: "Who", Type: catalog.Text}}; err != nil || !slices.Equal(definition.Prompts, want) {
		t.Errorf("got %v, %v; want %v", definition.Prompts, err, want)
	}
}

func TestParseRefuses(t *testing.T) {
	textFields := func(n int) string { return chain(n, func(this, _ string) string { return field(this, "xsd:string") }) }
	nested := func(levels int) string {
		return report(field("A", "wd:T0"), chain(levels-1, func(this, next string) string { return complexType(this, field("A", next)) }))
	}
	for name, test := range map[string]struct {
		xsd  string
		want error
	}{
		"nothing":                         {"", fault.Response},
		"a sign-in page":                  {"<html><body>secret<br></body></html>", fault.Response},
		"an error in JSON":                {`{"error":"secret"}`, fault.Response},
		"a cut schema":                    {strings.TrimSuffix(report(field("A", "xsd:string")), "</xsd:schema>"), fault.Response},
		"an unknown encoding":             {declaring("secret") + report(""), fault.Response},
		"an entity":                       {`<!DOCTYPE s [<!ENTITY secret "x">]>` + report(field("&secret;", "xsd:string")), fault.Response},
		"a nameless field":                {report(`<xsd:element/>`), fault.Response},
		"a group that holds itself":       {report(field("A", "wd:G"), complexType("G", field("B", "wd:G"))), fault.Response},
		"a circle of simple types":        {report(field("A", "wd:X"), simpleType("X", "wd:Y"), simpleType("Y", "wd:X")), fault.Response},
		"one name with two types":         {report(field("A", "xsd:date") + field("A", "xsd:string")), fault.ColumnClash},
		"not the most columns allowed":    {report(textFields(catalog.MaxColumns)), nil},
		"one column more":                 {report(textFields(catalog.MaxColumns + 1)), fault.Limit},
		"not the deepest nesting allowed": {nested(catalog.MaxDepth), nil},
		"one level more":                  {nested(catalog.MaxDepth + 1), fault.Limit},
		"a long name":                     {report(field(strings.Repeat("n", catalog.MaxName+1), "xsd:string")), fault.Limit},
		"a huge document":                 {strings.Repeat(" ", MaxSize+1), fault.Limit},
		"endlessly nested XML":            {strings.Repeat("<a>", 10_000), fault.Limit},
		"a very long chain of types":      {report(field("A", "wd:T0"), chain(1000, simpleType)), fault.Limit},
		"groups that double at each level": {report(field("A", "wd:T0"), chain(15, func(this, next string) string {
			return complexType(this, field("L", next)+field("R", next))
		})), fault.Limit},
		"doubling that makes no column": {report(`<xsd:group ref="wd:T0"/>`, chain(60, func(this, next string) string {
			return `<xsd:group name="` + this + `">` + strings.Repeat(`<xsd:group ref="`+next+`"/>`, 2) + `</xsd:group>`
		})), fault.Limit},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := Parse([]byte(test.xsd)); !errors.Is(err, test.want) || strings.Contains(fmt.Sprint(err), "secret") {
				t.Errorf("got %v; want %v, quoting nothing", err, test.want)
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	for _, test := range readableXSDs {
		f.Add([]byte(test.xsd))
	}
	f.Fuzz(func(t *testing.T, xsd []byte) {
		definition, err := Parse(xsd)
		var shape catalog.Shape
		if err == nil {
			shape, err = catalog.Resolve(definition.Columns, catalog.Rules{}, nil, nil, false)
		}
		if err != nil {
			if fault.From(err).Code == fault.Internal {
				t.Fatalf("not a fault: %v", err)
			}
			return
		}
		listed, err := protocol.ReadSchema(singer.Dialect.Schema(shape.Stream("s", false)))
		if err != nil {
			t.Fatal(err)
		}
		again, err := catalog.Resolve(definition.Columns, catalog.Rules{}, &catalog.Selection{Columns: listed}, new(shape.Known()), false)
		if err != nil || len(again.Changes) > 0 {
			t.Fatalf("a report differs from its own catalog and state: %v, %v", again.Changes, err)
		}
	})
}
