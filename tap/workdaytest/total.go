package workdaytest

import (
	"fmt"
	"iter"
	"slices"

	"github.com/cockroachdb/apd/v3"
)

// The columns of a report with a Total, beside the one it is grouped by.
const (
	CountColumn = "Count"
	SumPrefix   = "Total_" // followed by the summed column's name
)

// Total turns a report into the count and exact sums of the rows that pass its
// prompts and that the account may see. With By and date prompts, it is a report
// that sums over its range.
type Total struct {
	Of   string // the report whose rows and Trim apply; empty: its own
	By   string // one row for each value of this column; empty: one row in all
	Sums []string
}

// Control returns a report that counts and sums another under the same
// prompts. Set its Prompts to nil for a control that has none.
func Control(name string, of Report, sums ...string) Report {
	return Report{Name: name, Prompts: slices.Clone(of.Prompts), Total: &Total{Of: of.Name, Sums: sums}}
}

func (t *Total) columns() []Column {
	var columns []Column
	if t.By != "" {
		columns = append(columns, Column{Name: t.By})
	}
	columns = append(columns, Column{Name: CountColumn, Type: Decimal})
	for _, name := range t.Sums {
		columns = append(columns, Column{Name: SumPrefix + name, Type: Decimal})
	}
	return columns
}

type groupTotal struct {
	count int
	sums  []apd.Decimal
}

func (t *Total) rows(source *Report, records iter.Seq[Record]) ([]Row, error) {
	var keys []string
	totals := map[string]*groupTotal{}
	totalOf := func(key string) *groupTotal {
		if totals[key] == nil {
			keys = append(keys, key)
			totals[key] = &groupTotal{sums: make([]apd.Decimal, len(t.Sums))}
		}
		return totals[key]
	}
	if t.By == "" {
		totalOf("")
	}
	by := source.column(t.By)
	for r := range records {
		if err := totalOf(string(r.appendText(nil, by))).add(r, t.Sums); err != nil {
			return nil, err
		}
	}
	rows := make([]Row, len(keys))
	for i, key := range keys {
		rows[i] = t.row(key, totals[key])
	}
	return rows, nil
}

func (t *Total) row(key string, groupTotal *groupTotal) Row {
	row := Row{t.By: key, CountColumn: groupTotal.count}
	for i, name := range t.Sums {
		sum, _ := new(apd.Decimal).Reduce(&groupTotal.sums[i])
		row[SumPrefix+name] = sum.Text('f')
	}
	return row
}

func (t *groupTotal) add(r Record, columns []string) error {
	t.count++
	for i, name := range columns {
		text := r.Text(name)
		if text == "" {
			continue
		}
		var value apd.Decimal
		_, _, err := value.SetString(text)
		if err == nil {
			_, err = apd.BaseContext.Add(&t.sums[i], &t.sums[i], &value)
		}
		if err != nil {
			return fmt.Errorf("column %s cannot be summed", name)
		}
	}
	return nil
}
