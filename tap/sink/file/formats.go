package file

import (
	"io"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/sink/internal/table"
	"tap-workday-raas/tap/sink/parquet"
	"tap-workday-raas/tap/sink/xlsx"
)

const defaultFormat = "parquet"

// formats starts a file in each format, whose name is also its extension.
var formats = map[string]func(io.Writer, catalog.Stream) table.Writer{
	"parquet": parquet.NewWriter,
	"xlsx":    xlsx.NewWriter,
	"jsonl":   func(out io.Writer, _ catalog.Stream) table.Writer { return jsonLines{out} },
}

// jsonLines writes the rows as the engine encodes them.
type jsonLines struct{ out io.Writer }

func (j jsonLines) Write(rows []byte) error {
	_, err := j.out.Write(rows)
	return err
}

func (jsonLines) Finish(table.Run) ([]string, error) { return nil, nil }
func (jsonLines) Close()                             {}
