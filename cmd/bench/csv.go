package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"

	"tap-workday-raas/tap/workdaytest"
)

// A csvBlock is a block as CSV, without its groups.
type csvBlock struct {
	header, body []byte
	rows         int
	types        []object
	block        *block // the same rows as JSON
}

func (b *bench) newCSVBlock(of shape, rows int) (csvBlock, error) {
	columns := slices.DeleteFunc(of(b.Seed), func(c column) bool { return c.Hidden || c.Type == workdaytest.Group })
	block, err := newBlock(columns, rows)
	if err != nil {
		return csvBlock{}, err
	}
	typeNames := map[workdaytest.Type]string{
		workdaytest.Decimal: "decimal", workdaytest.Boolean: "boolean", workdaytest.Date: "date", workdaytest.DateTime: "datetime",
	}
	s := csvBlock{rows: len(block.rows), types: []object{}, block: block}
	records := make([][]string, 1+s.rows)
	for _, c := range columns {
		if name, ok := typeNames[c.Type]; ok {
			s.types = append(s.types, object{"column": c.Name, "type": name})
		}
		records[0] = append(records[0], c.Name)
		for i, row := range block.rows {
			records[1+i] = append(records[1+i], row.Get(c.Name).Str)
		}
	}
	var header, body bytes.Buffer
	err = errors.Join(csv.NewWriter(&header).WriteAll(records[:1]), csv.NewWriter(&body).WriteAll(records[1:]))
	s.header, s.body = header.Bytes(), body.Bytes()
	return s, err
}

// compressed makes header and body a gzip member each. Members in a row are one archive.
func (s csvBlock) compressed() csvBlock {
	for _, part := range []*[]byte{&s.header, &s.body} {
		var member bytes.Buffer
		w := gzip.NewWriter(&member)
		_, _ = w.Write(*part) // a buffer takes everything
		_ = w.Close()
		*part = member.Bytes()
	}
	return s
}

func (s csvBlock) write(w io.Writer, repeats int) error {
	parts := []io.Reader{bytes.NewReader(s.header)}
	for range repeats {
		parts = append(parts, bytes.NewReader(s.body))
	}
	_, err := io.Copy(w, io.MultiReader(parts...))
	return err
}
