package vectors

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/akin/akin/internal/table"
)

var (
	listNames    = []string{"embedding", "embeddings", "vector"}
	errNotNumber = errors.New("not a number")
)

// rows are a table's vectors in the file's order.
type rows struct {
	Matrix
	lines []int
	// keys holds the column of ids, if hasIDColumn is true. Otherwise it holds a data frame's index or the first column.
	keys        []string
	hasIDColumn bool
	// isKeySeparate says that keys cannot be the vectors' first numbers.
	isKeySeparate bool
	keyColumn     int
}

func readTable(file *table.File, ids []string, options Options) (*Matrix, error) {
	idNames := []string{"id"}
	if options.ID != "" {
		idNames = []string{strings.ToLower(options.ID), "id"}
	}
	r, err := openTable(file, options.Options, idNames)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	all, err := readRows(r, r.Column(idNames...), options.Options)
	if err != nil {
		return nil, err
	}
	m, isByID, err := all.match(ids)
	if err != nil {
		return nil, err
	}
	matchedBy := matchedByOrder
	if isByID {
		matchedBy = strconv.Quote(r.Columns[all.keyColumn])
	}
	options.Report(r.Summarize(m.describe(matchedBy)))
	return m, nil
}

// openTable opens a file with a bare list on each line, or a table with or without a header.
func openTable(file *table.File, options table.Options, idNames []string) (*table.Reader, error) {
	layout := table.Layout{Known: slices.Concat(idNames, listNames), Positional: true, Vectors: true}
	if lines, err := file.OpenLines(options, layout, listNames[0]); err == nil {
		hasBareLists := lines.Next() && isList(lines.Row()[0])
		if lines.Close(); hasBareLists {
			return file.OpenLines(options, layout, listNames[0])
		}
	}
	r, err := file.Open(options, layout)
	if err == nil {
		return r, nil
	}
	if r, err = file.Open(options, table.Layout{Known: layout.Known, Vectors: true}); err == nil || options.Separator != "" {
		return r, err
	}
	// Where commas and semicolons both could separate numbers, the commas are decimal.
	options.Separator, options.NoHeader = ";", true
	if r, semicolonErr := file.Open(options, layout); semicolonErr == nil {
		if r.Separator == ';' && len(r.Columns) > 1 {
			return r, nil
		}
		r.Close()
	}
	return nil, err
}

func isList(cell string) bool {
	return strings.HasPrefix(cell, "[") && strings.HasSuffix(cell, "]") && !strings.ContainsAny(cell[1:], `[{"'`)
}

func isListDelimiter(r rune) bool { return r == ',' || r == '[' || r == ']' || unicode.IsSpace(r) }

func readRows(r *table.Reader, idColumn int, options table.Options) (*rows, error) {
	listColumn, indexColumn := r.Column(listNames...), slices.IndexFunc(r.Columns, table.IsDataFrameIndex)
	if r.Headless {
		indexColumn = -1
	}
	keyColumn := idColumn
	if keyColumn < 0 {
		keyColumn = max(indexColumn, 0)
	}
	all := &rows{hasIDColumn: idColumn >= 0, keyColumn: keyColumn, isKeySeparate: indexColumn >= 0}
	var cells []string
	var vector []float32
	for isFirst := true; r.Next(); isFirst = false {
		row := r.Row()
		if isFirst && r.Headless && isDefaultHeader(row) {
			all.isKeySeparate = row[0] == ""
			continue
		}
		if isFirst && listColumn < 0 {
			listColumn = slices.IndexFunc(row, isList)
		}
		cells, vector = cells[:0], vector[:0]
		switch {
		case listColumn < 0:
			for column, cell := range row {
				if column != keyColumn && column != indexColumn {
					cells = append(cells, cell)
				}
			}
		case r.GetFloats(listColumn) != nil:
			vector = r.GetFloats(listColumn)
		default:
			cells = slices.AppendSeq(cells, strings.FieldsFuncSeq(row[listColumn], isListDelimiter))
		}
		var err error
		if vector, err = parseNumbers(vector, cells); err == nil {
			err = all.add(vector)
		}
		if errors.Is(err, errNotNumber) && listColumn < 0 {
			err = fmt.Errorf("%w: leave out other columns with %s, or give a list in a column named embedding", err, options.Flag("ignore"))
		}
		if err != nil {
			return nil, r.Errorf("%w", err)
		}
		all.lines = append(all.lines, r.Line())
		if keyColumn != listColumn {
			all.keys = append(all.keys, strings.Clone(row[keyColumn]))
		}
	}
	all.isKeySeparate = all.isKeySeparate || listColumn >= 0
	return all, r.Err()
}

// isDefaultHeader is true of the header that pandas gives to an array: 0, 1, 2 and so on.
func isDefaultHeader(row []string) bool {
	if row[0] == "" {
		row = row[1:]
	}
	return len(row) > 1 && countsFrom(0, row)
}

func countsFrom(start int, cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(start+i) {
			return false
		}
	}
	return true
}

func parseNumbers(to []float32, cells []string) ([]float32, error) {
	for _, cell := range cells {
		if cell == "" {
			return nil, errors.New("the vector lacks a number: all must have the same length")
		}
		v, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 32)
		if errors.Is(err, strconv.ErrSyntax) {
			return nil, fmt.Errorf("%.40q is %w", cell, errNotNumber)
		}
		to = append(to, float32(v))
	}
	return to, nil
}
