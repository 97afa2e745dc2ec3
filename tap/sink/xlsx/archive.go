package xlsx

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/flate"
)

const (
	schemas           = "http://schemas.openxmlformats.org/"
	mainNamespace     = schemas + "spreadsheetml/2006/main"
	relationNamespace = schemas + "officeDocument/2006/relationships"
)

// archive is the workbook's zip file. It keeps its first failure, which add and close return.
type archive struct {
	zip   *zip.Writer
	entry io.Writer
	err   error
}

func newArchive(out io.Writer) *archive {
	a := &archive{zip: zip.NewWriter(out)}
	a.zip.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	return a
}

// begin ends one entry, and starts the next.
func (a *archive) begin(name string) {
	if a.err == nil {
		a.entry, a.err = a.zip.Create(name)
	}
}

func (a *archive) add(xml []byte) error {
	if a.err == nil {
		_, a.err = a.entry.Write(xml)
	}
	return a.err
}

func (a *archive) close() error { return cmp.Or(a.err, a.zip.Close()) }

// list writes all that comes before the sheets.
func (a *archive) list(sheets []*sheet) {
	var types, relations, names strings.Builder
	for i, s := range sheets {
		types.WriteString(contentType(sheetPath(i), "worksheet"))
		relations.WriteString(relation(fmt.Sprint("sheet", i+1), "worksheet", sheetPath(i)))
		fmt.Fprintf(&names, `<sheet name="%s" sheetId="%d" r:id="sheet%[2]d"/>`, appendEscaped(nil, []byte(s.name)), i+1)
	}
	for _, part := range []struct{ name, xml string }{
		{"[Content_Types].xml", xml.Header + `<Types xmlns="` + schemas + `package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Default Extension="xml" ContentType="application/xml"/>` +
			contentType("workbook.xml", "sheet.main") + contentType("styles.xml", "styles") + types.String() + `</Types>`},
		{"_rels/.rels", relationsXML(relation("workbook", "officeDocument", "xl/workbook.xml"))},
		{"xl/workbook.xml", xml.Header + `<workbook xmlns="` + mainNamespace + `" xmlns:r="` + relationNamespace + `">` +
			`<bookViews><workbookView/></bookViews><sheets>` + names.String() + `</sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", relationsXML(relations.String() + relation("styles", "styles", "styles.xml"))},
		{"xl/styles.xml", stylesXML()},
	} {
		a.begin(part.name)
		_ = a.add([]byte(part.xml)) // the next one returns its failure too
	}
}

func sheetPath(i int) string { return fmt.Sprintf("worksheets/sheet%d.xml", i+1) }

func contentType(path, kind string) string {
	return `<Override PartName="/xl/` + path + `" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.` + kind + `+xml"/>`
}

func relation(id, kind, target string) string {
	return `<Relationship Id="` + id + `" Type="` + relationNamespace + "/" + kind + `" Target="` + target + `"/>`
}

func relationsXML(relations string) string {
	return xml.Header + `<Relationships xmlns="` + schemas + `package/2006/relationships">` + relations + `</Relationships>`
}
