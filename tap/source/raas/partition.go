package raas

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/row"
	"tap-workday-raas/tap/workday"
)

// Workday's smallest quota is 15,000 requests an hour.
const maxPartitions = 50_000

// readValues lists the distinct values in a column of another report.
func readValues(ctx context.Context, client *workday.Client, from config.ValuesFrom, fetcher *fetch.Fetcher) ([]string, error) {
	list := client.Report(from.URL, fetcher)
	columns, _, err := list.Columns(ctx)
	if err != nil {
		return nil, err
	}
	column, err := catalog.Find(columns, from.Column)
	if err != nil {
		return nil, err
	}
	only := row.Layout{Columns: []catalog.Column{{Name: column.Name, As: "value", Type: catalog.Text}}}
	e, err := fetcher.Fetch(ctx, list.Part(nil), row.NewEncoder(only))
	if err != nil {
		return nil, err
	}
	defer e.Close()

	values := map[string]bool{}
	err = e.EachBatch(false, func(rows []byte, _ []row.Key) error {
		for line := range bytes.Lines(rows) {
			values[gjson.GetBytes(line, "value").Str] = true
		}
		if len(values) > maxPartitions {
			return fault.Limit.Errorf("%s has more than %d values", column.Name, maxPartitions).WithFix("partition by something coarser")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	// A blank prompt turns its filter off, and no values would empty the table.
	if delete(values, ""); len(values) == 0 {
		return nil, fault.Access.Errorf("no row has a value in %s", column.Name)
	}
	sorted := slices.Sorted(maps.Keys(values))
	if slices.ContainsFunc(sorted, func(value string) bool { return strings.Contains(value, "!") }) {
		return nil, fault.Prompt.Errorf(`a value in %s holds a "!", which Workday reads as the separator of two values`, column.Name).
			WithFix("point values_from at a column of IDs that have none, such as the Workday ID, and name that type in the partition's prompt")
	}
	return sorted, nil
}
