package workdaytest

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"
)

const (
	schemaStart = `<?xml version='1.0' encoding='UTF-8'?>
<xsd:schema xmlns:xsd="http://www.w3.org/2001/XMLSchema" xmlns:wd="urn:com.workday.report/%[1]s" elementFormDefault="qualified" attributeFormDefault="qualified" targetNamespace="urn:com.workday.report/%[1]s">
    <xsd:element name="Report_Data" type="wd:Report_DataType"/>
    <xsd:simpleType name="RichText">
        <xsd:restriction base="xsd:string"/>
    </xsd:simpleType>
`
	referenceTypes = `    <xsd:simpleType name="%[1]sReferenceEnumeration">
        <xsd:restriction base="xsd:string">
            <xsd:annotation>
                <xsd:appinfo>
                    <wd:enumeration xmlns:wd="urn:com.workday/bsvc" value="WID"/>
                    <wd:enumeration xmlns:wd="urn:com.workday/bsvc" value="%[1]s_ID"/>
                </xsd:appinfo>
            </xsd:annotation>
        </xsd:restriction>
    </xsd:simpleType>
    <xsd:complexType name="%[1]sObjectType">
        <xsd:annotation xmlns:wstxns1="urn:com.workday/bsvc" wstxns1:Is_Reference_ID="1"/>
        <xsd:sequence>
            <xsd:element name="ID" type="wd:%[1]sObjectIDType" minOccurs="0" maxOccurs="unbounded"/>
        </xsd:sequence>
        <xsd:attribute name="Descriptor" type="xsd:string"/>
    </xsd:complexType>
    <xsd:complexType name="%[1]sObjectIDType">
        <xsd:simpleContent>
            <xsd:extension base="xsd:string">
                <xsd:attribute name="type" type="wd:%[1]sReferenceEnumeration" use="required"/>
            </xsd:extension>
        </xsd:simpleContent>
    </xsd:complexType>
`
	executeTypes = `    <xsd:element name="Execute_Report" type="wd:Execute_ReportType"/>
    <xsd:complexType name="Execute_ReportType">
        <xsd:sequence>
            <xsd:element name="Report_Parameters" type="wd:Report_ParametersType" minOccurs="0"/>
            <xsd:element name="Authentication" type="wd:AuthenticationType" minOccurs="0"/>
        </xsd:sequence>
    </xsd:complexType>
    <xsd:complexType name="MoneyType">
        <xsd:simpleContent>
            <xsd:extension base="xsd:decimal">
                <xsd:attribute name="Currency_Code" type="xsd:string"/>
            </xsd:extension>
        </xsd:simpleContent>
    </xsd:complexType>
    <xsd:complexType name="AuthenticationType">
        <xsd:sequence>
            <xsd:element name="Proxy_User_Name" type="xsd:string" minOccurs="0" maxOccurs="1"/>
        </xsd:sequence>
    </xsd:complexType>
`
	sequenceType = `    <xsd:complexType name="%s">
        <xsd:sequence>
%s        </xsd:sequence>
    </xsd:complexType>
`
	elementLine = `            <xsd:element name="%s" type="%s" minOccurs="0"%s/>` + "\n"
	repeats     = ` maxOccurs="unbounded"`
)

var scalarTypes = [...]string{
	Text: "xsd:string", Decimal: "xsd:decimal", Boolean: "xsd:boolean", Date: "xsd:date",
	DateTime: "xsd:dateTime", RichText: "wd:RichText", Instance: "xsd:string", MultiInstance: "xsd:string",
}

// schema builds the answer to ?xsds or, when full, to ?xsd.
type schema struct {
	text     []byte
	full     bool
	declared map[string]bool
}

func (v *view) xsd(full bool) []byte {
	if v.report.XSD != nil {
		return v.report.XSD
	}
	columns := v.columns()
	if v.settings.SchemaOmitsEmpty && v.report.Total == nil {
		columns = slices.DeleteFunc(columns, func(c Column) bool { return !v.filled(&c) })
	}
	s := schema{full: full, declared: map[string]bool{}}
	s.text = fmt.Appendf(nil, schemaStart, html.EscapeString(v.report.Name))
	s.sequence("Report_Data", []Column{{Name: "Report_Entry", Type: Group, Children: columns}})
	if full {
		var prompts []Column
		for _, p := range v.report.Prompts {
			prompts = append(prompts, Column{Name: p.Name, Type: p.Type})
		}
		s.sequence("Report_Parameters", prompts)
		s.text = append(s.text, executeTypes...)
	}
	return append(s.text, "</xsd:schema>"...)
}

// sequence declares a type that holds columns, and returns its name.
func (s *schema) sequence(name string, columns []Column) string {
	// Two groups may share a name, but two types may not.
	for s.declared[name+"Type"] {
		name += "_"
	}
	name += "Type"
	s.declared[name] = true
	var elements strings.Builder
	for _, c := range columns {
		if !c.Hidden && !c.Unlisted {
			elements.WriteString(s.element(c))
		}
	}
	s.text = fmt.Appendf(s.text, sequenceType, name, &elements)
	return name
}

func (s *schema) element(c Column) string {
	name := html.EscapeString(c.Name)
	var typ, occurs string
	switch {
	case c.Type == Group:
		typ = "wd:" + s.sequence(name, c.Children)
	case s.full && (c.Type == Instance || c.Type == MultiInstance):
		typ = "wd:" + s.reference(name)
	default:
		typ = scalarTypes[c.Type]
	}
	if c.Type == Group && !c.Single || c.Type == MultiInstance && s.full {
		occurs = repeats
	}
	return fmt.Sprintf(elementLine, name, cmp.Or(c.XSDType, typ), occurs)
}

func (s *schema) reference(name string) string {
	typ := name + "ObjectType"
	if !s.declared[typ] {
		s.declared[typ] = true
		s.text = fmt.Appendf(s.text, referenceTypes, name)
	}
	return typ
}
