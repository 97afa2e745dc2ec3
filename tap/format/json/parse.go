package json

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/row"
	"tap-workday-raas/tap/row/value"
)

// parser gives the cells of a chunk to a builder. It is reused for each of that builder's chunks.
type parser struct {
	builder   *row.Builder
	text      []byte // the chunk
	input     bytes.Buffer
	tokens    jsontext.Decoder
	validUTF  bool // the whole chunk is valid UTF-8, or will be refused
	backslash int  // the offset of the next backslash, when it was last looked for

	quoted, unquoted []byte // scratch for appendRequoted
}

// parseChunk parses objects that follow each other with nothing between.
func parseChunk(b *row.Builder, chunk row.Chunk) error {
	p, ok := b.Parser.(*parser)
	if !ok {
		p = &parser{builder: b}
		b.Parser = p
	}
	// Bad UTF-8 is so rare that parsing its chunk twice costs less than looking for it.
	if p.readChunk(chunk, true) == nil {
		return nil
	}
	b.Restart()
	return p.readChunk(chunk, false)
}

func (p *parser) readChunk(chunk row.Chunk, validUTF bool) error {
	// jsontext parses a bytes.Buffer in place, so its values stay valid for the whole chunk.
	p.text, p.input, p.validUTF, p.backslash = chunk.Text, *bytes.NewBuffer(chunk.Text), validUTF, 0
	p.tokens.Reset(&p.input, jsontext.AllowInvalidUTF8(!validUTF), jsontext.AllowDuplicateNames(true))
	for {
		_, err := p.tokens.ReadToken()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = p.readObject(p.builder.Row)
		}
		if err == nil {
			err = p.builder.EndRow()
		}
		if err != nil {
			return syntaxFault(err).In("row %d", chunk.FirstRow+int64(p.builder.Count()))
		}
	}
}

// readObject reads the members that follow an opening brace.
func (p *parser) readObject(o *row.Object) error {
	for previous := o.Begin(); p.tokens.PeekKind() != '}'; {
		key, err := p.tokens.ReadValue()
		if err != nil {
			return err
		}
		c := previous.Next(key)
		if c == nil {
			if c, err = p.lookUp(o, previous, key); err != nil {
				return err
			}
		}
		if !o.Add(c) {
			return fault.Response.Errorf("the key %q is there twice", c.Path)
		}
		if err := p.readCell(o, c); err != nil {
			return err
		}
		previous = c
	}
	_, err := p.tokens.ReadToken()
	return err
}

// lookUp returns the cell of a key that was not predicted.
func (p *parser) lookUp(o *row.Object, previous *row.Cell, key []byte) (*row.Cell, error) {
	if c := o.Find(previous, key); c != nil {
		return c, nil
	}
	// The key is new, or is a known one with other JSON escapes, so it is decoded first.
	counted := p.builder.Replaced // put back below, since bad characters are counted only in values
	name := p.unquote(o, key)
	p.builder.Replaced = counted
	return o.Cell(name)
}

func (p *parser) readCell(o *row.Object, c *row.Cell) error {
	if c.Group != nil {
		if kind := p.tokens.PeekKind(); kind == '[' || kind == '{' {
			return p.readGroup(o, c, kind == '[')
		}
	}
	raw, err := p.tokens.ReadValue()
	if err != nil || c.Unused {
		return err
	}
	text := []byte(raw)
	switch raw[0] {
	case '"':
		switch verbatim := p.verbatim(raw); {
		case c.Plain:
			if !verbatim {
				raw = p.requote(o, raw)
			}
			c.SetString(raw)
			return nil
		case verbatim:
			text = raw[1 : len(raw)-1]
		default:
			text = p.unquote(o, raw)
		}
	case 'n':
		c.SetNull()
		return nil
	case '{', '[':
		if p.builder.NoGroupsAsText && c.SentAsText() && holdsObject(raw) {
			return row.GroupAsText(c.Path)
		}
		if text, err = p.compact(o, raw); err != nil {
			return err
		}
	}
	return o.Set(c, text)
}

// holdsObject tells a group from a list of plain values.
func holdsObject(raw []byte) bool {
	for tokens := jsontext.NewDecoder(bytes.NewBuffer(raw), lenient...); ; {
		if token, err := tokens.ReadToken(); err != nil || token.Kind() == '{' {
			return err == nil
		}
	}
}

// readGroup reads a list of objects, or a single object as a list of one.
func (p *parser) readGroup(o *row.Object, c *row.Cell, isList bool) error {
	if isList {
		if _, err := p.tokens.ReadToken(); err != nil {
			return err
		}
	}
	list := o.BeginList(c)
	for more := true; more; more = isList {
		token, err := p.tokens.ReadToken()
		if err != nil {
			return err
		}
		if token.Kind() == ']' {
			break
		}
		if token.Kind() != '{' {
			return value.WrongType(c.Path, catalog.Group)
		}
		if err := p.readObject(c.Group); err != nil {
			return err
		}
		if err := list.Add(); err != nil {
			return err
		}
	}
	return list.End()
}
