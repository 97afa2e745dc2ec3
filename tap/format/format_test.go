package format

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/format/csv"
	"tap-workday-raas/tap/internal/charset"
	"tap-workday-raas/tap/internal/rowtest"
)

func TestJSONFilesAreToldFromCSV(t *testing.T) {
	body := "\n" + rowtest.Report(`{"V":"é"}`)
	for _, content := range []string{body, charset.BOM + body, rowtest.UTF16(unicode.UseBOM, body)} {
		rowtest.Read(t, Detect(csv.Options{}), rowtest.LayoutOf(rowtest.Text), strings.NewReader(content)).WantRows(t, `{"V":"é"}`)
	}
	names, isJSON, err := ColumnNames(t.Context(), rowtest.After(`{"Report_Entry":[{"B":[{"C":1}]},`, `{"A":"abcdefghijklmnopqrstuvwxyz"},`), csv.Options{}, nil)
	if err != nil || !isJSON || !slices.Equal(names, []string{"A", "B"}) {
		t.Errorf("got %q, error %v", names, err)
	}
}

func TestErrorsInAJSONFileSpeakOfAFile(t *testing.T) {
	for name, content := range map[string]string{
		"a bare list":      `[{"ID":"1"}]`,
		"an error":         `{"error":"no"}`,
		"no rows":          `{"Other":[]}`,
		"rows twice":       `{"Report_Entry":[],"Report_Entry":[]}`,
		"two files joined": rowtest.Report() + rowtest.Report(),
		"not a row":        rowtest.Report(`1`),
		"a broken row":     rowtest.Report(`{"ID":}`),
	} {
		t.Run(name, func(t *testing.T) {
			_, _, sampling := ColumnNames(t.Context(), strings.NewReader(content), csv.Options{}, nil)
			for _, err := range []error{sampling, rowtest.Read(t, Detect(csv.Options{}), rowtest.People, strings.NewReader(content)).Err} {
				got := fault.From(err)
				if got == nil || got.Code != fault.Response || strings.Contains(got.Cause, "answer") || !strings.Contains(got.Fix, "remove this file") {
					t.Errorf("got %#v", got)
				}
			}
		})
	}
}
