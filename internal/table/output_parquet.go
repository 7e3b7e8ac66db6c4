package table

import (
	"io"

	"github.com/parquet-go/parquet-go"
)

// maxRowGroupRows bounds the rows that the writer buffers.
const maxRowGroupRows = 1 << 17

var parquetNodes = map[ColumnType]parquet.Node{
	Text:    parquet.String(),
	Integer: parquet.Int(64),
	Float:   parquet.Leaf(parquet.DoubleType),
	Boolean: parquet.Leaf(parquet.BooleanType),
}

// orderedGroup keeps its fields in the given order, where parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

// writeParquet writes an optional column for each of the table's. An empty cell is null.
func (o Output) writeParquet(w io.Writer) error {
	group := orderedGroup{Group: parquet.Group{}}
	for i, name := range NameColumns(o.Header) {
		group.Group[name] = parquet.Optional(parquetNodes[o.Types[i]])
		group.fields = append(group.fields, parquet.Group{name: group.Group[name]}.Fields()...)
	}
	writer := parquet.NewWriter(w, parquet.NewSchema("table", group),
		parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(maxRowGroupRows))
	batch := []parquet.Row{make(parquet.Row, len(o.Header))}
	for row := range o.Rows {
		for i, cell := range row {
			definitionLevel := min(len(cell), 1)
			batch[0][i] = parquet.ValueOf(convertCell(cell, o.Types[i])).Level(0, definitionLevel, i)
		}
		if _, err := writer.WriteRows(batch); err != nil {
			return err
		}
	}
	return writer.Close()
}
