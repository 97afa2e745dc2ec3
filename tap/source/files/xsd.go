package files

import (
	"errors"
	"io"
	"os"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/workday/xsd"
)

const saveSchema = "save the report's ?xsds URL to a file, and give its path"

// readSchema gives the columns in xsd_file, or nil if that is not set.
func readSchema(path string) ([]catalog.Column, error) {
	if path == "" {
		return nil, nil
	}
	doc, err := readXSD(path)
	if err != nil {
		return nil, fault.Config.Errorf("%v", err).WithFix(saveSchema)
	}
	definition, err := xsd.Parse(doc)
	if errors.Is(err, fault.Response) {
		return nil, fault.From(err).WithFix(saveSchema)
	}
	return definition.Columns, err
}

func readXSD(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, xsd.MaxSize+1)) // one byte more, for Parse to refuse
}
