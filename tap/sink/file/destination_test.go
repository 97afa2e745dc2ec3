package file

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFlagsChooseTheFile(t *testing.T) {
	dotted := filepath.Join(t.TempDir(), "2026.06")
	check(t, os.Mkdir(dotted, 0o700))
	for name, c := range map[string]struct{ output, format, file, refusal string }{
		"no flag means Parquet, here":          {file: "workers.parquet"},
		"an extension picks the format":        {output: "a/b.XLSX", file: "a/b.XLSX"},
		"a path with none is a folder":         {output: "out", format: "jsonl", file: "out/workers.jsonl"},
		"a slash makes a folder of any name":   {output: "out.v2/", file: "out.v2/workers.parquet"},
		"a folder that is there may have dots": {output: dotted, file: dotted + "/workers.parquet"},
		"CSV is refused by extension":          {output: "a.csv", refusal: "no CSV"},
		"CSV is refused by name":               {format: "CSV", refusal: "no CSV"},
		"another extension is refused":         {output: "config.json", format: "jsonl", refusal: "names no format"},
		"another format is refused":            {format: "avro", refusal: `no format "avro"`},
		"the two must agree":                   {output: "a.xlsx", format: "parquet", refusal: "--format is parquet"},
		"stdout is no file":                    {output: "-", refusal: "not to stdout"},
	} {
		t.Run(name, func(t *testing.T) {
			d, err := NewDestination(c.output, c.format)
			if expectRefusal(t, err, c.refusal); err == nil && filepath.Clean(d.fileOf("workers")) != filepath.Clean(c.file) {
				t.Errorf("the file is %s, want %s", d.fileOf("workers"), c.file)
			}
		})
	}
}

func TestFileNamesStayInTheirFolder(t *testing.T) {
	for report, want := range map[string]string{
		"Zoë's workers 2.0":            "Zoë's workers 2.0",
		"../../etc/passwd":             "_.._.._etc_passwd",
		`C:\pay*?"<>|`:                 "C__pay______",
		"..":                           "_..",
		"-rf":                          "_-rf",
		"a\nb\u202e":                   "a_b_",
		"nul":                          "_nul",
		"Com1.old":                     "_Com1.old",
		"company":                      "company",
		"x" + strings.Repeat("é", 200): "x" + strings.Repeat("é", 99),
	} {
		if got := fileName(report); got != want {
			t.Errorf("%q gives %q, want %q", report, got, want)
		}
	}
}

func TestNoTwoReportsShareAFile(t *testing.T) {
	clashing := []string{"pay/us", "workers", "PAY_us"}
	for name, c := range map[string]struct {
		output          string
		reports, chosen []string
		refusal         string
	}{
		"names that give one file":       {"out", clashing, nil, `"pay/us" and "PAY_us" would both`},
		"one of them alone":              {"out", clashing, []string{"PAY/us"}, "would both"},
		"accents in two encodings":       {"out", []string{"\u00e9", "e\u0301"}, nil, "would both"},
		"another report is not affected": {"out", clashing, []string{"workers"}, ""},
		"each may have a file named":     {"a.xlsx", clashing, []string{"pay/us"}, ""},
		"a file holds one report":        {"a.xlsx", clashing, nil, "can hold one report"},
		"an only report needs no name":   {"a.xlsx", []string{"workers"}, nil, ""},
	} {
		t.Run(name, func(t *testing.T) {
			d, err := NewDestination(c.output, "")
			check(t, err)
			expectRefusal(t, d.Check(c.reports, c.chosen), c.refusal)
		})
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v, want %q", err, want)
	}
}
