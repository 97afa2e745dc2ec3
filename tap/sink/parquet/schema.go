package parquet

import (
	"cmp"
	"slices"

	"github.com/parquet-go/parquet-go"

	"tap-workday-raas/tap/sink/internal/table"
)

// orderedGroup keeps the report's order, where a parquet.Group sorts its columns by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func groupOf(columns []table.Column) parquet.Node {
	group, position := parquet.Group{}, map[string]int{}
	for i, c := range columns {
		group[c.Name], position[c.Name] = parquet.Optional(nodeOf(c)), i
	}
	fields := group.Fields()
	slices.SortFunc(fields, func(a, b parquet.Field) int { return cmp.Compare(position[a.Name()], position[b.Name()]) })
	return orderedGroup{group, fields}
}

func nodeOf(c table.Column) parquet.Node {
	switch c.Kind {
	case table.Group:
		return parquet.List(groupOf(c.Group.Columns))
	case table.Decimal:
		return parquet.Decimal(scale, precision, parquet.FixedLenByteArrayType(decimalSize))
	case table.Boolean:
		return parquet.Leaf(parquet.BooleanType)
	case table.Date:
		return parquet.Date()
	case table.Instant:
		return parquet.Timestamp(parquet.Microsecond)
	}
	return parquet.Encoded(parquet.String(), &parquet.Plain) // older Spark refuses the library's default
}
