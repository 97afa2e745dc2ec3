package xlsx

import (
	"encoding/xml"
	"fmt"
	"strings"

	"tap-workday-raas/tap/sink/internal/table"
)

// The styles, by their place in the workbook's list. The first is Excel's default.
const (
	headerStyle = iota + 1
	textStyle
	dateStyle
	instantStyle
	numberStyle // of a whole number; each decimal place adds one
)

// The IDs of number formats: Excel's own for text, and the first that a workbook may define.
const textFormat, firstOwnFormat = 49, 164

// formatOf gives the format that shows a date or an instant, and nothing for another kind.
func formatOf(kind table.Kind) string {
	return map[table.Kind]string{table.Date: `yyyy\-mm\-dd`, table.Instant: `yyyy\-mm\-dd\ hh:mm:ss\ "UTC"`}[kind]
}

func stylesXML() string {
	own := []string{formatOf(table.Date), formatOf(table.Instant), "0"}
	for places := 1; places <= maxPlaces; places++ {
		own = append(own, "0."+strings.Repeat("0", places))
	}
	const bold = 1
	style := func(format, font int) string {
		return fmt.Sprintf(`<xf numFmtId="%d" fontId="%d" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>`, format, font)
	}
	styles := []string{style(0, 0), style(textFormat, bold), style(textFormat, 0)}
	var formats []string
	for i, code := range own {
		formats = append(formats, fmt.Sprintf(`<numFmt numFmtId="%d" formatCode="%s"/>`, firstOwnFormat+i, appendEscaped(nil, []byte(code))))
		styles = append(styles, style(firstOwnFormat+i, 0))
	}
	const font = `<sz val="11"/><name val="Calibri"/></font>`
	return xml.Header + `<styleSheet xmlns="` + mainNamespace + `">` +
		list("numFmts", formats...) +
		list("fonts", `<font>`+font, `<font><b/>`+font) +
		list("fills", `<fill><patternFill patternType="none"/></fill>`, `<fill><patternFill patternType="gray125"/></fill>`) +
		list("borders", `<border><left/><right/><top/><bottom/><diagonal/></border>`) +
		list("cellStyleXfs", `<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>`) +
		list("cellXfs", styles...) +
		list("cellStyles", `<cellStyle name="Normal" xfId="0" builtinId="0"/>`) + `</styleSheet>`
}

func list(tag string, items ...string) string {
	return fmt.Sprintf(`<%s count="%d">%s</%[1]s>`, tag, len(items), strings.Join(items, ""))
}
