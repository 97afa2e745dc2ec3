package file

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"tap-workday-raas/tap/fault"
)

// maxFileName is in bytes, and leaves room within 255 for the extension.
const maxFileName = 200

// Destination is where an export goes: one file, or a folder with a file for each report.
type Destination struct {
	path, format string
	isFolder     bool
}

// NewDestination reads the flags --output and --format. Either may be empty.
func NewDestination(output, format string) (Destination, error) {
	output, format = cmp.Or(output, "."), strings.ToLower(format)
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(output), "."))
	if info, err := os.Stat(output); err == nil && info.IsDir() {
		extension = ""
	}
	d := Destination{path: output, format: cmp.Or(extension, format, defaultFormat), isFolder: extension == ""}
	switch {
	case isCSV(format), isCSV(extension):
		return d, fault.Usage.Errorf("there is no CSV export, since CSV cannot be both exact and safe to open in a spreadsheet").
			WithFix("export to xlsx for a spreadsheet, or to parquet or jsonl for a program")
	case output == "-":
		return d, fault.Usage.Errorf("an export goes to a file, not to stdout").WithFix("give -o a file or a folder, or run as a Singer tap for a stream")
	case format != "" && formats[format] == nil:
		return d, fault.Usage.Errorf("there is no format %q", format).WithFix("use parquet, xlsx or jsonl")
	case formats[d.format] == nil:
		return d, fault.Usage.Errorf("the extension of %s names no format", output).
			WithFix("end it with .parquet, .xlsx or .jsonl, or with a slash if it is a folder")
	case format != "" && format != d.format:
		return d, fault.Usage.Errorf("--format is %s, but the extension of %s is that of %s", format, output, d.format).WithFix("leave --format out")
	}
	return d, nil
}

func isCSV(format string) bool { return format == "csv" || format == "tsv" }

// Check refuses to put two reports in one file. With none chosen, all are exported. A report that is not
// chosen counts too, or exporting it later would replace another's file.
func (d Destination) Check(reports, chosen []string) error {
	if len(chosen) == 0 {
		chosen = reports
	}
	if !d.isFolder && len(chosen) > 1 {
		return fault.Usage.Errorf("%s can hold one report, and there are %d", d.path, len(chosen)).
			WithFix("name one of %s, or give -o a folder", strings.Join(chosen, ", "))
	}
	// macOS and Windows ignore a name's case, and macOS also how its accents are encoded.
	firstIn := map[string]string{}
	for _, report := range reports {
		file := strings.ToLower(norm.NFC.String(d.fileOf(report)))
		first, taken := firstIn[file]
		isChosen := func(name string) bool { return strings.EqualFold(name, report) || strings.EqualFold(name, first) }
		if d.isFolder && taken && slices.ContainsFunc(chosen, isChosen) {
			return fault.Usage.Errorf("the reports %q and %q would both be written to %s", first, report, d.fileOf(report)).
				WithFix("change the report_name of one, or export each with -o FILE")
		}
		firstIn[file] = report
	}
	return nil
}

func (d Destination) fileOf(report string) string {
	if !d.isFolder {
		return d.path
	}
	return filepath.Join(d.path, fileName(report)+"."+d.format)
}

// fileName gives the nearest name that is an ordinary file in its folder, on every system.
func fileName(report string) string {
	name := strings.Map(func(c rune) rune {
		if strings.ContainsRune(`/\:*?"<>|`, c) || !unicode.IsGraphic(c) {
			return '_'
		}
		return c
	}, report)
	if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "-") || isDevice(name) {
		name = "_" + name
	}
	return strings.ToValidUTF8(name[:min(len(name), maxFileName)], "")
}

// isDevice says whether Windows takes a name for a device, which it does whatever the extension.
func isDevice(name string) bool {
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	stem = strings.TrimRight(stem, " ")
	port := strings.TrimRight(stem, "0123456789¹²³")
	return slices.Contains([]string{"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"}, stem) || port != stem && (port == "COM" || port == "LPT")
}
