package xsd

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/internal/charset"
)

const (
	xsdNamespace = "http://www.w3.org/2001/XMLSchema"
	maxTagDepth  = 200
	maxTags      = 500_000
)

// tag is an XML element, with the attributes that shape a column.
type tag struct {
	kind          string // its name, with no prefix
	name          string
	target        string // what its type, base or ref names, with no prefix
	builtin       bool   // the target is one of XML Schema's own types
	repeats       bool   // maxOccurs is over 1
	hasDescriptor bool   // it declares that attribute, as a business object does
	children      []*tag
}

type tagReader struct {
	decoder    *xml.Decoder
	namespaces map[string]string // by prefix, for the element being read
	count      int
}

// readTags gives a tag whose children are the document's top level.
func readTags(document []byte) (*tag, error) {
	r := tagReader{decoder: newXMLDecoder(document), namespaces: map[string]string{}}
	root := new(tag)
	err := r.readChildren(root, 0)
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		// The parser's own message quotes the document, which may be anything.
		return nil, fault.Response.Errorf("the schema is not well-formed XML (line %d)", syntax.Line)
	}
	if _, ours := errors.AsType[*fault.Error](err); err != nil && !ours {
		return nil, fault.Response.Errorf("the schema declares an unknown encoding or XML version")
	}
	return root, err
}

func newXMLDecoder(document []byte) *xml.Decoder {
	// A byte order mark overrides the declaration, which is often stale in a saved file.
	text := charset.ToUTF8(document)
	decoded := !bytes.Equal(text, document)
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		// A label of UTF-16 must be wrong, since the declaration has just been read as UTF-8.
		if decoded || strings.HasPrefix(strings.ToLower(label), "utf-16") {
			return input, nil
		}
		decoded = true
		encoding, err := htmlindex.Get(label)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(input), nil
	}
	return decoder
}

func (r *tagReader) readChildren(parent *tag, depth int) error {
	for {
		token, err := r.decoder.Token()
		if errors.Is(err, io.EOF) { // inside an element, the end is a syntax error
			return nil
		}
		if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.EndElement:
			return nil
		case xml.StartElement:
			child, err := r.readTag(token, depth+1)
			if err != nil {
				return err
			}
			parent.hasDescriptor = parent.hasDescriptor || child.kind == "attribute" && child.name == "Descriptor"
			if child.kind != "annotation" {
				parent.children = append(parent.children, child)
			}
		}
	}
}

func (r *tagReader) readTag(start xml.StartElement, depth int) (*tag, error) {
	if r.count++; r.count > maxTags || depth > maxTagDepth {
		return nil, fault.Limit.Errorf("the schema has more than %d XML elements, or nests them more than %d deep", maxTags, maxTagDepth)
	}
	// encoding/xml resolves the prefixes in names, but not those in values such as type="xsd:date".
	for _, attribute := range start.Attr {
		prefix := attribute.Name.Local
		if attribute.Name == (xml.Name{Local: "xmlns"}) {
			prefix = ""
		} else if attribute.Name.Space != "xmlns" {
			continue
		}
		defer func(outer string) { r.namespaces[prefix] = outer }(r.namespaces[prefix])
		r.namespaces[prefix] = attribute.Value
	}
	t := r.describe(start)
	if max(len(t.name), len(t.target)) > catalog.MaxName {
		return nil, fault.Limit.Errorf("the schema has a name of more than %d bytes", catalog.MaxName)
	}
	return t, r.readChildren(t, depth)
}

func (r *tagReader) describe(start xml.StartElement) *tag {
	t := &tag{kind: start.Name.Local}
	for _, attribute := range start.Attr {
		if attribute.Name.Space != "" {
			continue
		}
		switch value := strings.TrimSpace(attribute.Value); attribute.Name.Local {
		case "name":
			t.name = value
		case "maxOccurs":
			t.repeats = value != "0" && value != "1"
		case "type", "base", "ref":
			colon := strings.IndexByte(value, ':')
			t.target = value[colon+1:]
			t.builtin = r.namespaces[value[:max(colon, 0)]] == xsdNamespace
		}
	}
	return t
}

// first finds the first tag of a kind and name at or below t, or nil.
func (t *tag) first(kind, name string) *tag {
	if t.kind == kind && t.name == name {
		return t
	}
	for _, child := range t.children {
		if found := child.first(kind, name); found != nil {
			return found
		}
	}
	return nil
}
